// The Gray-Scott model on a torus. Each call fuses four time steps as a chain of sliding windows.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace compat;

int main() {
    const int width = 97, height = 83, fused_steps = 4;
    ImageParam u_in(Float(32), 2, "u_in"), v_in(Float(32), 2, "v_in");
    Param<float> feed("feed"), removal("removal");
    Var x("x"), y("y"), strip("strip"), row("row");

    Func start("start");
    start(x, y) = {BoundaryConditions::repeat_image(u_in)(x, y), BoundaryConditions::repeat_image(v_in)(x, y)};
    std::vector<Func> steps{start};
    for (int step = 0; step < fused_steps; step++) {
        Func before = steps.back(), after("step_" + std::to_string(step));
        auto laplacian = [&](int field) {
            return before(x - 1, y)[field] + before(x + 1, y)[field] + before(x, y - 1)[field] +
                   before(x, y + 1)[field] - 4 * before(x, y)[field];
        };
        Expr u = before(x, y)[0], v = before(x, y)[1], reaction = u * pow(v, 2);
        after(x, y) = {u + 0.16f * laplacian(0) - reaction + feed * (1 - u),
                       v + 0.08f * laplacian(1) + reaction - (feed + removal) * v};
        steps.push_back(after);
    }

    Func last = steps.back();
    last.split(y, strip, row, 24).parallel(strip).vectorize(x, 8);
    for (int step = 0; step < fused_steps; step++) {
        steps[step].store_at(last, strip).compute_at(last, row).vectorize(x, 8, TailStrategy::RoundUp);
        steps[step].align_storage(x, 8);
    }

    Buffer<float> u(width, height), v(width, height);
    u.fill(1.0f);
    v.fill([](int px, int py) { return (px + 5) % 31 < 9 && (py + 3) % 29 < 7 ? 0.5f : 0.0f; });
    u.for_each_value([](float &a, float b) { a -= b; }, v);
    Buffer<float> next_u = Buffer<float>::make_with_shape_of(u), next_v = Buffer<float>::make_with_shape_of(v);

    feed.set(0.035f);
    removal.set(0.06f);
    for (int call = 1; call <= 10; call++) {
        u_in.set(u);
        v_in.set(v);
        last.realize({next_u, next_v});
        std::swap(u, next_u);
        std::swap(v, next_v);
        if (call % 5 == 0) {
            digest("u", u);
            digest("v", v);
        }
    }
    return 0;
}
