// Develops a 10-bit Bayer mosaic (green, red; blue, green) into 8-bit colour, in fixed point: hot pixels are clamped,
// green is interpolated along edges, red and blue follow its differences, and a matrix and a gamma curve finish it.
#include "reference.h"

#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr int margin = 16, raw_white = 1023; // The input is larger than the output by `margin` on each side.
constexpr float exponent = 1 / 2.2f;
constexpr int colour_matrix[3][3] = {{400, -112, -32}, {-64, 368, -48}, {-16, -128, 400}}; // 256 is one.

bool is_green(int x, int y) {
    return ((x ^ y) & 1) == 0;
}

struct CameraPipe : Generator<CameraPipe> {
    Input<Buffer<uint16_t, 2>> input{"input"};
    Output<Buffer<uint8_t, 3>> output{"output"};
    Func calm{"calm"}, sites{"sites"}, greens{"greens"}, corrected{"corrected"}, curve{"curve"};
    Var x{"x"}, y{"y"}, c{"c"}, xi{"xi"}, yi{"yi"}, yo{"yo"}, tx{"tx"}, ty{"ty"};

    // In these, x and y count 2x2 quads, and (i, j) is a pixel's offset from its quad's corner.

    Expr raw(int i, int j) { return sites(x + (i >> 1), y + (j >> 1), (i & 1) + 2 * (j & 1)); }
    Expr green(int i, int j) { return is_green(i, j) ? raw(i, j) : Expr(greens(x + (i >> 1), y + (j >> 1), j & 1)); }
    static Expr mean(const Expr &a, const Expr &b) { return (a + b + 1) >> 1; }
    /// How far apart the samples are that lie a step of (di, dj) to each side.
    Expr gap(int i, int j, int di, int dj) { return absd(raw(i - di, j - dj), raw(i + di, j + dj)); }

    Expr green_between(int i, int j) {
        return select(gap(i, j, 1, 0) < gap(i, j, 0, 1), mean(raw(i - 1, j), raw(i + 1, j)),
                      mean(raw(i, j - 1), raw(i, j + 1)));
    }
    /// The colour whose own pixel in a quad is (own_i, own_j).
    Expr colour(int i, int j, int own_i, int own_j) {
        auto along = [&](int di, int dj) {
            return mean(raw(i - di, j - dj), raw(i + di, j + dj)) + green(i, j) -
                   mean(green(i - di, j - dj), green(i + di, j + dj));
        };
        const int di = i != own_i, dj = j != own_j;
        if (di != dj) return along(di, dj);
        return di ? select(gap(i, j, 1, 1) < gap(i, j, 1, -1), along(1, 1), along(1, -1)) : raw(i, j);
    }
    Expr interleave(const std::function<Expr(int, int)> &pixel) {
        Func quad[4];
        for (int i = 0; i < 4; i++) quad[i](x, y) = pixel(i % 2, i / 2);
        auto row = [&](int j) { return select(x % 2 == 0, quad[2 * j](x / 2, y / 2), quad[2 * j + 1](x / 2, y / 2)); };
        return select(y % 2 == 0, row(0), row(1));
    }

    void generate() {
        auto in = [&](int i, int j) { return input(x + margin + i, y + margin + j); };
        calm(x, y) = cast<int16_t>(min(in(0, 0), max(max(in(-2, 0), in(2, 0)), max(in(0, -2), in(0, 2)))));
        sites(x, y, c) =
            mux(c, {calm(2 * x, 2 * y), calm(2 * x + 1, 2 * y), calm(2 * x, 2 * y + 1), calm(2 * x + 1, 2 * y + 1)});
        greens(x, y, c) = select(c == 0, green_between(1, 0), green_between(0, 1));

        const Expr rgb[] = {interleave([&](int i, int j) { return colour(i, j, 1, 0); }),
                            interleave([&](int i, int j) { return green(i, j); }),
                            interleave([&](int i, int j) { return colour(i, j, 0, 1); })};
        std::vector<Expr> mixed;
        for (const auto &row : colour_matrix)
            mixed.push_back(row[0] * cast<int>(rgb[0]) + row[1] * cast<int>(rgb[1]) + row[2] * cast<int>(rgb[2]));
        corrected(x, y, c) = cast<int16_t>(mux(c, mixed) >> 8);
        curve(x) = cast<uint8_t>(255 * pow(x * (1.0f / raw_white), exponent) + 0.5f);
        output(x, y, c) = curve(clamp(cast<int>(corrected(x, y, c)), 0, raw_white));
    }

    void schedule() {
        // Known parities let each pixel of an unrolled quad fold to its own formula.
        output.dim(0).set_min(0).dim(1).set_min(0);
        output.bound(c, 0, 3);
        if (using_autoscheduler()) return;
        curve.compute_root();
        if (get_target().has_gpu_feature()) {
            curve.gpu_tile(x, tx, 256);
            output.tile(x, y, xi, yi, 2, 2, TailStrategy::GuardWithIf)
                .reorder(xi, yi, c, x, y)
                .unroll(xi)
                .unroll(yi)
                .unroll(c);
            output.gpu_tile(x, y, tx, ty, 28, 12, TailStrategy::GuardWithIf);
            for (Func stage : {sites, greens}) stage.compute_at(output, x).reorder(c, x, y).unroll(c).gpu_threads(x, y);
            return;
        }
        const int lanes = natural_vector_size<int16_t>();
        output.tile(x, y, xi, yi, 2 * lanes, 2, TailStrategy::GuardWithIf)
            .split(y, yo, y, 16, TailStrategy::GuardWithIf);
        output.reorder(xi, c, yi, x, y, yo).vectorize(xi).unroll(c).parallel(yo);
        corrected.compute_at(output, x).align_bounds(x, 2).align_bounds(y, 2);
        corrected.tile(x, y, xi, yi, 2, 2).vectorize(x, lanes).reorder(c, xi, yi, x, y).unroll(c).unroll(xi).unroll(yi);
        for (Func stage : {sites, greens})
            stage.store_at(output, yo).compute_at(output, y).reorder(c, x, y).unroll(c).vectorize(x, lanes);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto in = Planes<int>::of<uint16_t>(setting.inputs[0], inputs[0]);
    const auto raw = tabulate<int>(in.width, in.height, 1, [&](int x, int y, int) {
        return std::min(in(x, y), std::max({in(x - 2, y), in(x + 2, y), in(x, y - 2), in(x, y + 2)}));
    });
    auto mean = [](const Planes<int> &of, int x, int y, int i, int j) {
        return (of(x - i, y - j) + of(x + i, y + j) + 1) / 2;
    };
    auto gap = [&](int x, int y, int i, int j) { return std::abs(raw(x - i, y - j) - raw(x + i, y + j)); };
    const auto green = tabulate<int>(in.width, in.height, 1, [&](int x, int y, int) {
        const bool across = gap(x, y, 1, 0) < gap(x, y, 0, 1);
        return is_green(x, y) ? raw(x, y) : mean(raw, x, y, across, !across);
    });
    const auto rgb = tabulate<int>(in.width, in.height, 3, [&](int x, int y, int c) {
        int i = x % 2 != (c == 0), j = y % 2 != (c == 2);
        if (i && j && gap(x, y, 1, 1) >= gap(x, y, 1, -1)) j = -1;
        return c == 1 ? green(x, y) : mean(raw, x, y, i, j) + green(x, y) - mean(green, x, y, i, j);
    });
    return table(tabulate<float>(setting.output.extents[0], setting.output.extents[1], 3, [&](int x, int y, int c) {
        int mixed = 0;
        for (int from = 0; from < 3; from++) mixed += colour_matrix[c][from] * rgb(x + margin, y + margin, from);
        return 255 * std::pow(std::clamp(mixed >> 8, 0, raw_white) / double{raw_white}, exponent);
    }));
}

Setting sized(int width, int height) {
    return {{{UInt(16), {width + 2 * margin, height + 2 * margin}, raw_white + 1}}, {UInt(8), {width, height, 3}, 256}};
}

} // namespace

Workload camera_pipe() {
    Workload app = image_app("camera_pipe", sized, 2560, 1936, reference, {0.51 / 255, 255});
    app.layout = Layout::Mosaic;
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::CameraPipe, camera_pipe)
