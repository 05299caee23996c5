// Integrates a softened gravitational n-body system, compiled once to a Callable, and reports its energy.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace compat;

int main() {
    const int bodies = 101;
    ImageParam position(Float(32), 2, "position"), velocity(Float(32), 2, "velocity"), mass(Float(32), 1, "mass");
    Param<float> dt("dt");
    Var i("i"), axis("axis"), block("block"), lane("lane");

    RDom j(0, mass.dim(0).extent(), "j");
    Expr delta[3], squared = 0.05f;
    for (int d = 0; d < 3; d++) {
        delta[d] = position(j, d) - position(i, d);
        squared += delta[d] * delta[d];
    }
    Expr pull = mass(j) / (bodies * squared * sqrt(squared));
    Func force("force"), kicked("kicked"), drifted("drifted");
    force(i) = {0.0f, 0.0f, 0.0f};
    force(i) += Tuple(pull * delta[0], pull * delta[1], pull * delta[2]);
    kicked(i, axis) = velocity(i, axis) + dt * mux(axis, Tuple(force(i)));
    drifted(i, axis) = position(i, axis) + dt * kicked(i, axis);

    kicked.compute_root().bound(axis, 0, 3).split(i, block, lane, 8).reorder(lane, axis, block);
    kicked.vectorize(lane).unroll(axis).parallel(block);
    force.compute_at(kicked, block).vectorize(i).update().reorder(i, j).vectorize(i);
    drifted.vectorize(i, 8);
    Callable step = Pipeline({kicked, drifted}).compile_to_callable({position, velocity, mass, dt});

    RDom pair(0, bodies, 0, bodies, "pair");
    pair.where(pair.x < pair.y);
    RDom each(0, bodies, 0, 3, "each");
    Expr separation = Expr(0.05);
    for (int d = 0; d < 3; d++) separation += pow(cast<double>(position(pair.x, d) - position(pair.y, d)), 2);
    Func energy("energy");
    energy() = sum(cast<double>(mass(each.x)) * pow(velocity(each.x, each.y), 2)) / 2;
    energy() -= mass(pair.x) * mass(pair.y) / (bodies * sqrt(separation));
    Callable measure = energy.compile_to_callable({position, velocity, mass});

    Buffer<float> p = noise<float>({bodies, 3}, 27, -2, 2), v = noise<float>({bodies, 3}, 28, -1, 1);
    Buffer<float> m = noise<float>({bodies}, 29, 1, 3), next_p(bodies, 3), next_v(bodies, 3);
    auto total = Buffer<double>::make_scalar();
    for (int tick = 0; tick <= 20; tick++) {
        if (tick % 10 == 0) {
            if (measure(p, v, m, total) != 0) return 1;
            show("energy", total());
        }
        if (step(p, v, m, 0.01f, next_v, next_p) != 0) return 1;
        std::swap(p, next_p);
        std::swap(v, next_v);
    }
    digest("position", p);
    digest("velocity", v);
    return 0;
}
