// One level of the 9/7 wavelet of Cohen, Daubechies and Feauveau, by lifting, with its four bands left unscaled.
#include "reference.h"

#include <array>

namespace apps {

namespace {

using namespace Halide;

constexpr int steps = 4;
/// Each step adds so much of its two neighbours to the odd samples and to the even ones by turns.
constexpr float lifts[steps] = {-1.5861343f, -0.05298012f, 0.8829111f, 0.44350687f};

struct Wavelet : Generator<Wavelet> {
    Input<Buffer<float, 2>> input{"input"};
    Output<Buffer<float, 3>> output{"output"};
    Func halves{"halves"};
    std::vector<Func> lifted; ///< The steps down the columns come first.
    Var x{"x"}, y{"y"}, band{"band"}, xo{"xo"}, yi{"yi"}, tx{"tx"}, ty{"ty"};

    /// The low band and the high one, along (dx, dy).
    std::array<Func, 2> lift(const std::function<Expr(Expr, Expr)> &sample, int dx, int dy) {
        std::array<Func, 2> parity;
        for (const int odd : {0, 1}) parity[odd](x, y) = sample(x * (1 + dx) + odd * dx, y * (1 + dy) + odd * dy);
        for (int step = 0; step < steps; step++) {
            const int odd = 1 - step % 2, side = odd ? 1 : -1;
            const Func other = parity[1 - odd], next;
            next(x, y) = parity[odd](x, y) + lifts[step] * (other(x, y) + other(x + side * dx, y + side * dy));
            parity[odd] = lifted.emplace_back(next);
        }
        return parity;
    }

    void generate() {
        const Func edged = BoundaryConditions::repeat_edge(input);
        const auto [low, high] = lift([&](const Expr &i, const Expr &j) { return edged(i, j); }, 0, 1);
        halves(x, y) = {low(x, y), high(x, y)};
        std::vector<Expr> bands;
        for (const int half : {0, 1})
            for (const Func &part : lift([&](const Expr &i, const Expr &j) { return halves(i, j)[half]; }, 1, 0))
                bands.emplace_back(part(x, y));
        output(x, y, band) = mux(band, bands);
        output.dim(2).set_bounds(0, 4);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        output.reorder(band, x, y).unroll(band);
        if (get_target().has_gpu_feature()) {
            output.split(y, y, yi, 4).reorder(yi, x, y).unroll(yi).gpu_tile(x, y, tx, ty, 60, 2);
            halves.compute_at(output, x).split(y, y, yi, 8).split(x, xo, tx, 64).reorder(yi, tx, xo, y).unroll(yi);
            halves.gpu_threads(tx, xo);
            return;
        }
        const int lanes = natural_vector_size<float>();
        output.tile(x, y, xo, y, x, yi, 256, 32).parallel(y).vectorize(x, lanes);
        halves.compute_at(output, yi).vectorize(x, lanes);
        for (int step = 0; step < steps - 1; step++)
            lifted[step].store_at(output, xo).compute_at(output, yi).vectorize(x, lanes);
    }
};

/// The low band's or the high one's sample at `place`.
template <typename Sample>
double filtered(int place, int odd, const Sample &sample) {
    std::array<double, 2 * steps + 1> line{};
    for (int i = 0; i <= 2 * steps; i++) line[i] = sample(2 * place + i - steps);
    for (int step = 0; step < steps; step++)
        for (int i = step + 1; i < 2 * steps - step; i += 2) line[i] += lifts[step] * (line[i - 1] + line[i + 1]);
    return line[steps + odd];
}

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto input = Planes<double>::of<float>(setting.inputs[0], inputs[0]);
    const int width = setting.output.extents[0], height = setting.output.extents[1];
    const auto halves = tabulate<double>(input.width, height, 2, [&](int x, int y, int half) {
        return filtered(y, half, [&](int j) { return input(x, j); });
    });
    return table(tabulate<double>(width, height, 4, [&](int x, int y, int band) {
        return filtered(x, band % 2, [&](int i) { return halves(i, y, band / 2); });
    }));
}

Setting sized(int width, int height) {
    return {{{Float(32), {2 * width, 2 * height}}}, {Float(32), {width, height, 4}}};
}

} // namespace

Workload wavelet() {
    return image_app("wavelet", sized, 1920, 1080, reference, {1e-4});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Wavelet, wavelet)
