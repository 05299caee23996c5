// Two steps of a lattice Boltzmann fluid (D2Q9, with BGK collisions). The input is two sites larger than the output on
// every side.
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int speeds = 9, steps = 2;
constexpr int east[speeds] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, north[speeds] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constexpr float relaxation = 0.8f;

/// What leaves a site along each speed, from what arrives.
template <typename Number>
std::vector<Number> collide(std::vector<Number> flows) {
    Number density = flows[0], u = flows[1], v = flows[2];
    for (int i = 1; i < speeds; i++) {
        density = density + flows[i];
        if (i > 2 && east[i] != 0) u = east[i] > 0 ? u + flows[i] : u - flows[i];
        if (i > 2 && north[i] != 0) v = north[i] > 0 ? v + flows[i] : v - flows[i];
    }
    u = u / density;
    v = v / density;
    for (int i = 0; i < speeds; i++) {
        const float weight = i == 0 ? 4.0f / 9 : i < 5 ? 1.0f / 9 : 1.0f / 36;
        const Number along = u * east[i] + v * north[i];
        const Number settled = weight * density * (1 + 3 * along + 4.5f * along * along - 1.5f * (u * u + v * v));
        flows[i] = flows[i] + relaxation * (settled - flows[i]);
    }
    return flows;
}

struct LatticeFlow : Generator<LatticeFlow> {
    Input<Buffer<float, 3>> input{"input"};
    Output<Buffer<float, 3>> output{"output"};
    Func first{"first"}, second{"second"};
    Var x{"x"}, y{"y"}, q{"q"}, yi{"yi"}, tx{"tx"}, ty{"ty"};

    void generate() {
        std::vector<Expr> arriving(speeds);
        for (int i = 0; i < speeds; i++) arriving[i] = input(x + 1 - east[i], y + 1 - north[i], i);
        first(x, y) = Tuple(collide(arriving));
        for (int i = 0; i < speeds; i++) arriving[i] = first(x + 1 - east[i], y + 1 - north[i])[i];
        second(x, y) = Tuple(collide(arriving));
        output(x, y, q) = mux(q, Tuple(second(x, y)).as_vector());
        output.dim(2).set_bounds(0, speeds);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        output.reorder(q, x, y).unroll(q);
        if (get_target().has_gpu_feature()) {
            output.gpu_tile(x, y, tx, ty, 62, 6);
            first.compute_at(output, x).gpu_threads(x, y);
            return;
        }
        const int lanes = natural_vector_size<float>();
        output.split(y, y, yi, 32).parallel(y).vectorize(x, lanes);
        first.store_at(output, y).compute_at(output, yi).vectorize(x, lanes);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    auto lattice = Planes<double>::of<float>(setting.inputs[0], inputs[0]);
    for (int step = 0; step < steps; step++) {
        Planes<double> next(lattice.width - 2, lattice.height - 2, speeds);
        std::vector<double> flows(speeds);
        for (int y = 0; y < next.height; y++) {
            for (int x = 0; x < next.width; x++) {
                for (int i = 0; i < speeds; i++) flows[i] = lattice(x + 1 - east[i], y + 1 - north[i], i);
                flows = collide(std::move(flows));
                for (int i = 0; i < speeds; i++) next(x, y, i) = flows[i];
            }
        }
        lattice = std::move(next);
    }
    return table(std::move(lattice));
}

Setting sized(int width, int height) {
    return {{{Float(32), {width + 2 * steps, height + 2 * steps, speeds}}}, {Float(32), {width, height, speeds}}};
}

} // namespace

Workload lattice_flow() {
    return image_app("lattice_flow", sized, 1200, 900, reference, {1e-4});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::LatticeFlow, lattice_flow)
