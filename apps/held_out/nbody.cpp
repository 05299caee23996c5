// The pull of gravity on each body from all the others, softened at short range.
#include "reference.h"

#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr float softening = 0.01f, gravity = 1e-3f;

struct Nbody : Generator<Nbody> {
    Input<Buffer<float, 2>> bodies{"bodies"};  // Body; three coordinates and the mass.
    Output<Buffer<float, 2>> output{"output"}; // Body, axis.
    Func pull{"pull"};
    Var i{"i"}, axis{"axis"}, ii{"ii"}, ti{"ti"}, part{"part"};
    RDom other;

    void generate() {
        other = RDom(0, bodies.width());
        auto apart = [&](int d) { return bodies(other, d) - bodies(i, d); };
        Expr square = apart(0) * apart(0) + apart(1) * apart(1) + apart(2) * apart(2) + softening;
        Expr strength = bodies(other, 3) / (square * sqrt(square));
        pull(i) = {0.0f, 0.0f, 0.0f};
        pull(i) += Tuple(strength * apart(0), strength * apart(1), strength * apart(2));
        output(i, axis) = gravity * mux(axis, {pull(i)[0], pull(i)[1], pull(i)[2]});
        output.dim(1).set_bounds(0, 3);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        output.reorder(axis, i).unroll(axis);
        if (get_target().has_gpu_feature()) {
            // The bodies alone are too few to fill the device.
            const RVar chunk("chunk"), step("step");
            Func parts = pull.update().split(other, chunk, step, 256).rfactor(chunk, part);
            parts.in().compute_root().split(i, i, ii, 4).unroll(ii).gpu_tile(i, ti, 128).gpu_blocks(part);
            parts.compute_at(parts.in(), ti).unroll(i).update().reorder(i, step).unroll(i).unroll(step, 4);
            output.gpu_tile(i, ti, 64);
            pull.compute_at(output, ti).update().unroll(chunk, 8);
            return;
        }
        const int lanes = natural_vector_size<float>();
        output.split(i, i, ii, 2 * lanes).vectorize(ii).parallel(i);
        pull.compute_at(output, i).vectorize(i).update().reorder(i, other).vectorize(i);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto bodies = Planes<double>::of<float>(setting.inputs[0], inputs[0]);
    Planes<double> output(bodies.width, 3);
    for (int i = 0; i < bodies.width; i++) {
        for (int other = 0; other < bodies.width; other++) {
            double apart[3], square = softening;
            for (int d = 0; d < 3; d++) {
                apart[d] = bodies(other, d) - bodies(i, d);
                square += apart[d] * apart[d];
            }
            const double strength = gravity * bodies(other, 3) / (square * std::sqrt(square));
            for (int d = 0; d < 3; d++) output(i, d) += strength * apart[d];
        }
    }
    return table(std::move(output));
}

Setting sized(int count, int /*height*/) {
    return {{{Float(32), {count, 4}}}, {Float(32), {count, 3}}};
}

} // namespace

Workload nbody() {
    return image_app("nbody", sized, 8192, 1, reference, {1e-3});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Nbody, nbody)
