// An unsharp mask for a colour image of floats in [0, 1]. The difference between the brightness and its Gaussian blur
// is added to the brightness, and all three channels are scaled alike, which keeps the hue. The result is not clamped.
#include "workload.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr int radius = 3;
constexpr double sigma = 1.5;
constexpr float darkest = 1.0f / 256; // The smallest divisor, so that black stays black.

/// The Gaussian's weights, by distance from the centre.
std::array<float, radius + 1> gaussian() {
    auto bell = [](int distance) { return std::exp(-distance * distance / (2 * sigma * sigma)); };
    double total = 0;
    for (int i = -radius; i <= radius; i++) total += bell(i);
    std::array<float, radius + 1> weights{};
    for (int i = 0; i <= radius; i++) weights[i] = static_cast<float>(bell(i) / total);
    return weights;
}

Expr smooth(const std::function<Expr(int offset)> &tap) {
    auto weights = gaussian();
    Expr total = weights[0] * tap(0);
    for (int i = 1; i <= radius; i++) total += weights[i] * (tap(-i) + tap(i));
    return total;
}

enum class Plan { Best, Columns, None };

struct Unsharp : Generator<Unsharp> {
    GeneratorParam<Plan> plan{
        "plan", Plan::Best, {{"best", Plan::Best}, {"columns", Plan::Columns}, {"none", Plan::None}}};
    GeneratorParam<int> tile_width{"tile_width", 128}, tile_rows{"tile_rows", 32}; // Of strips and of columns.
    Input<Buffer<float, 3>> input{"input"};
    Output<Buffer<float, 3>> output{"output"};
    Func grey{"grey"}, down{"down"}, ratio{"ratio"};
    Var x{"x"}, y{"y"}, c{"c"}, xi{"xi"}, yi{"yi"}, yo{"yo"}, ty{"ty"};

    template <typename Image>
    Expr brightness(const Image &image) const {
        return luma[0] * image(x, y, 0) + luma[1] * image(x, y, 1) + luma[2] * image(x, y, 2);
    }

    void generate() {
        Func extended = BoundaryConditions::repeat_edge(input);
        grey(x, y) = brightness(extended);
        down(x, y) = smooth([&](int i) -> Expr { return grey(x, y + i); });
        Expr blurred = smooth([&](int i) -> Expr { return down(x + i, y); });
        Expr centre = brightness(input);
        ratio(x, y) = 1.0f + (centre - blurred) / max(centre, darkest);
        output(x, y, c) = ratio(x, y) * input(x, y, c);
    }

    void schedule() {
        if (using_autoscheduler() || plan == Plan::None) return;
        if (plan == Plan::Columns) return columns(tile_width, tile_rows);
        get_target().has_gpu_feature() ? staged(64, 16, 4) : strips(tile_rows);
    }

    /// Parallel strips, down which the brightness slides. The rest is made a row or a vector at a time.
    void strips(int rows) {
        int lanes = natural_vector_size<float>();
        output.bound(c, 0, 3).split(y, y, yi, rows).split(x, x, xi, lanes).reorder(xi, c, x, yi, y);
        output.vectorize(xi).unroll(c).parallel(y);
        grey.store_at(output, y).compute_at(output, yi).vectorize(x, lanes);
        down.store_at(output, y).compute_at(output, yi).vectorize(x, lanes);
        ratio.compute_at(output, x).vectorize(x);
    }

    /// Each thread takes a column of a tile: it blurs it downwards in registers, then shares it with its neighbours.
    void columns(int width, int rows) {
        output.bound(c, 0, 3).tile(x, y, xi, yi, width, rows).reorder(c, yi, xi, x, y);
        output.unroll(c).unroll(yi).gpu_threads(xi).gpu_blocks(x, y);
        down.compute_at(output, x).reorder(y, x).unroll(y).gpu_threads(x);
        grey.compute_at(down, x).unroll(y);
        ratio.compute_at(output, yi);
    }

    /// Both the brightness and its downward blur are staged in shared memory. A thread takes `rows` rows of each.
    void staged(int width, int height, int rows) {
        output.bound(c, 0, 3).tile(x, y, xi, yo, width, height).split(yo, ty, yi, rows).reorder(c, yi, xi, ty, x, y);
        output.unroll(c).unroll(yi).gpu_threads(xi, ty).gpu_blocks(x, y);
        down.compute_at(output, x).split(y, ty, yi, rows).reorder(yi, x, ty).unroll(yi).gpu_threads(x, ty);
        int threads = height / rows, grey_rows = (height + 2 * radius + threads - 1) / threads;
        grey.compute_at(output, x).split(y, ty, yi, grey_rows).reorder(yi, x, ty).unroll(yi).gpu_threads(x, ty);
        ratio.compute_at(output, yi);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto *input = static_cast<const float *>(inputs[0]);
    int width = setting.output.extents[0], height = setting.output.extents[1];
    size_t plane = static_cast<size_t>(width) * height;
    auto at = [&](int x, int y) {
        return static_cast<size_t>(std::clamp(y, 0, height - 1)) * width + std::clamp(x, 0, width - 1);
    };
    auto weights = gaussian();
    std::vector<double> grey(plane), down(plane), output(3 * plane);
    for (size_t i = 0; i < 3 * plane; i++) grey[i % plane] += double{luma[i / plane]} * input[i];
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++)
            for (int i = -radius; i <= radius; i++) down[at(x, y)] += weights[std::abs(i)] * grey[at(x, y + i)];
        for (int x = 0; x < width; x++) {
            double centre = grey[at(x, y)], blurred = 0;
            for (int i = -radius; i <= radius; i++) blurred += weights[std::abs(i)] * down[at(x + i, y)];
            double ratio = 1 + (centre - blurred) / std::max<double>(centre, darkest);
            for (size_t i = at(x, y); i < 3 * plane; i += plane) output[i] = ratio * input[i];
        }
    }
    return table(std::move(output));
}

Setting sized(int width, int height) {
    Shape image{Float(32), {width, height, 3}};
    return {{image}, image};
}

} // namespace

Workload unsharp() {
    Workload app = image_app("unsharp", sized, 1536, 2560, reference, {1e-4});
    app.cpu.variants.push_back(generated("unsharp", "strips64", {{"tile_rows", "64"}}));
    for (const auto &[width, rows] : {std::pair("128", "8"), {"128", "4"}, {"256", "8"}, {"128", "16"}}) {
        app.cuda.variants.push_back(generated("unsharp", std::string("columns") + width + 'x' + rows,
                                              {{"plan", "columns"}, {"tile_width", width}, {"tile_rows", rows}}));
    }
    app.cuda.variants[1].is_finalist = true;
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Unsharp, unsharp)
