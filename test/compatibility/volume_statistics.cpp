// Statistics of a four-dimensional scan through reshaped views of one buffer, with reductions factored for parallelism.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

namespace {

// Sums away the first dimension of a buffer of any type, rank and layout.
Runtime::Buffer<> project(Runtime::Buffer<> data) {
    const Buffer<> view(std::move(data)); // NOLINT(performance-move-const-arg): Halide needs it.
    ImageParam input(view.type(), view.dimensions());
    input.dim(0).set_stride(Expr());
    RDom r(input.dim(0).min(), input.dim(0).extent());
    const Type wide = view.type().is_float() ? Float(64) : view.type().widen();
    Func total;
    total(_) = sum(cast(wide, input(r, _)));
    if (total.dimensions() > 0) total.vectorize(total.args()[0], 4, TailStrategy::GuardWithIf);
    if (total.dimensions() > 1) total.parallel(total.args().back());

    std::vector<int> sizes, mins;
    for (int d = 1; d < view.dimensions(); d++) {
        sizes.push_back(view.dim(d).extent());
        mins.push_back(view.dim(d).min());
    }
    Buffer<> result(total.type(), sizes);
    result.translate(mins);
    input.set(view);
    total.realize(result);
    return *result.get();
}

} // namespace

int main() {
    Buffer<int16_t> scan(std::vector<int>{29, 23, 11, 5}, std::vector<int>{1, 0, 2, 3});
    scan.transpose(0, 1);
    fill_noise(scan, 60, -1000, 3000);
    scan.set_min(-11, -14, 0, 100);
    std::printf("strides %d %d %d %d, %zu elements\n", scan.stride(0), scan.stride(1), scan.stride(2), scan.stride(3),
                scan.number_of_elements());
    confirm("it contains its corner", scan.contains(-11, -14, 0, 100) && !scan.contains(-12, 0, 0, 100));

    const Runtime::Buffer<int16_t> &raw = *scan.get();
    digest("along_x", project(raw));
    digest("along_time", project(scan.transposed(0, 3)));
    digest("slab", project(raw.cropped({{-3, 7}, {0, 9}, {2, 5}, {101, 2}}).sliced(1, 4)));
    digest("line", project(raw.sliced(3, 102).sliced(0, 0).sliced(0, 0)));
    digest("embedded", project(project(scan.sliced(3).embedded(1, 7))));

    RDom r(scan);
    Expr voxel = scan(r.x, r.y, r.z, r.w);
    Var u("u"), v("v"), lane("lane");
    RVar outer("outer"), inner("inner"), plane("plane");

    Func moments("moments");
    moments() = {i64(0), i64(0), Int(16).max(), Int(16).min()};
    moments() = {moments()[0] + voxel, moments()[1] + widening_mul(voxel, voxel), min(moments()[2], voxel),
                 max(moments()[3], voxel)};
    Func planes = moments.update().rfactor({{r.z, u}, {r.w, v}});
    planes.compute_root().update().parallel(v);
    Func lanes = planes.update().split(r.x, outer, inner, 8).rfactor(inner, lane);
    lanes.compute_at(planes, u).vectorize(lane).update().vectorize(lane);

    // The brightest voxel within a ball: its value, and its index.
    RDom ball(scan);
    ball.where(ball.x * ball.x + ball.y * ball.y + 4 * (ball.z - 5) * (ball.z - 5) < 90);
    Expr index = ((ball.w * 11 + ball.z) * 29 + ball.y) * 23 + ball.x;
    Expr key = i32(scan(ball.x, ball.y, ball.z, ball.w)) * 65536 + index % 65536; // No two keys are equal.
    Func brightest("brightest");
    brightest() = {Int(32).min(), 0};
    brightest() = {max(brightest()[0], key), select(key < brightest()[0], brightest()[1], index)};
    brightest.update().rfactor(ball.w, u).compute_root().update().parallel(u);

    // The total rotation of a phase that each voxel of one frame turns a little, as a complex product.
    RDom frame(-11, 23, -14, 29, "frame");
    Expr angle = f64(scan(frame.x, frame.y, 3, 101)) / 100000;
    Func phase("phase");
    phase() = {f64(1), f64(0)};
    phase() = {phase()[0] * cos(angle) - phase()[1] * sin(angle), phase()[0] * sin(angle) + phase()[1] * cos(angle)};
    Func growth("growth");
    growth() *= 1 + angle / 10;
    growth.update().fuse(frame.x, frame.y, plane).split(plane, outer, inner, 50);
    growth.update().rfactor(outer, u).compute_root().update().parallel(u);

    Realization all = Pipeline({moments, brightest, phase, growth}).realize();
    std::printf("sum %lld, squares %lld, range %d to %d\n", static_cast<long long>(all[0].as<int64_t>()()),
                static_cast<long long>(all[1].as<int64_t>()()), all[2].as<int16_t>()(), all[3].as<int16_t>()());
    std::printf("brightest %d at %d\n", all[4].as<int>()() >> 16, all[5].as<int>()());
    show("cosine", all[6].as<double>()());
    show("sine", all[7].as<double>()());
    show("growth", all[8].as<double>()());
    show("growth_inline", evaluate_may_gpu<double>(product(1 + angle / 10)));
    return 0;
}
