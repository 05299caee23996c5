// Corrects a lens's radial distortion and its darkening towards the corners, with bilinear interpolation.
#include "reference.h"

#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr float centre_x = 959.5f, centre_y = 539.5f, focal_length = 1100, bend = -0.12f, bend_squared = 0.02f,
                darkening = 0.3f;

struct Undistort : Generator<Undistort> {
    Input<Buffer<float, 3>> input{"input"};
    Output<Buffer<float, 3>> output{"output"};
    Func source{"source"};
    Var x{"x"}, y{"y"}, c{"c"}, tx{"tx"}, ty{"ty"}, yi{"yi"};

    void generate() {
        Expr dx = x - centre_x, dy = y - centre_y, squared = (dx * dx + dy * dy) * (1 / (focal_length * focal_length));
        Expr shift = squared * (bend + bend_squared * squared);
        source(x, y) = {x + dx * shift, y + dy * shift, 1 + darkening * squared};

        Func extended = BoundaryConditions::repeat_edge(
            input, {{input.dim(0).min(), input.width()}, {input.dim(1).min(), input.height()}});
        Expr u = source(x, y)[0], v = source(x, y)[1], left = cast<int>(floor(u)), top = cast<int>(floor(v));
        auto along = [&](const Expr &row) {
            return lerp(extended(left, row, c), extended(left + 1, row, c), u - floor(u));
        };
        output(x, y, c) = lerp(along(top), along(top + 1), v - floor(v)) * source(x, y)[2];
    }

    void schedule() {
        output.bound(c, 0, 3);
        if (using_autoscheduler()) return;
        // The channels share the coordinates.
        output.reorder(c, x, y).unroll(c);
        if (get_target().has_gpu_feature())
            output.split(y, y, yi, 2).reorder(c, yi, x, y).unroll(yi).gpu_tile(x, y, tx, ty, 32, 4);
        else
            output.vectorize(x, 2 * natural_vector_size<float>()).parallel(y, 8);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto input = Planes<double>::of<float>(setting.inputs[0], inputs[0]);
    return table(tabulate<double>(input.width, input.height, 3, [&](int x, int y, int c) {
        const double dx = x - double{centre_x}, dy = y - double{centre_y};
        const double squared = (dx * dx + dy * dy) / (double{focal_length} * focal_length);
        const double scale = 1 + bend * squared + bend_squared * squared * squared;
        const double u = centre_x + dx * scale, v = centre_y + dy * scale;
        const int left = int(std::floor(u)), top = int(std::floor(v));
        auto along = [&](int row) { return mix(input(left, row, c), input(left + 1, row, c), u - left); };
        return mix(along(top), along(top + 1), v - top) * (1 + darkening * squared);
    }));
}

Setting sized(int width, int height) {
    const Shape image{Float(32), {width, height, 3}};
    return {{image}, image};
}

} // namespace

Workload undistort() {
    // A float holds a coordinate only to about 1e-4, and neighbouring samples may differ by 1.
    return image_app("undistort", sized, 1920, 1080, reference, {1e-3});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Undistort, undistort)
