// Local contrast by the fast local Laplacian filter of Aubry, Paris, Hasinoff, Kautz and Durand (2014). The brightness
// is remapped around each of a few tones, and each coefficient of the result comes from the pyramids of the nearest
// two.
#include "reference.h"

#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr int levels = 8, tones = 8;
constexpr int steps = 256; // Entries of the remapping table between two tones.
constexpr float boost = 1.0f / (tones - 1), darkest = 0.01f, white = 65535;

struct LocalLaplacian : Generator<LocalLaplacian> {
    Input<Buffer<uint16_t, 3>> input{"input"};
    Output<Buffer<uint16_t, 3>> output{"output"};
    Func remap{"remap"}, grey{"grey"};
    std::vector<Func> plain, remapped, collapsed; ///< By level.
    std::vector<Func> halved_down;                ///< The first half of each step down the remapped pyramid.
    Var x{"x"}, y{"y"}, c{"c"}, k{"k"}, xi{"xi"}, yi{"yi"}, yo{"yo"};

    Func reduce(const Func &source, const std::string &name, Func down = Func()) {
        Func result(name);
        down(x, y, _) =
            source(x, 2 * y - 1, _) + source(x, 2 * y + 2, _) + 3 * (source(x, 2 * y, _) + source(x, 2 * y + 1, _));
        result(x, y, _) =
            (down(2 * x - 1, y, _) + down(2 * x + 2, y, _) + 3 * (down(2 * x, y, _) + down(2 * x + 1, y, _))) *
            (1.0f / 64);
        return result;
    }
    Func expand(const Func &source) {
        Func across, result;
        across(x, y, _) = lerp(source((x + 1) / 2, y, _), source((x - 1) / 2, y, _), (x % 2 * 2 + 1) * 0.25f);
        result(x, y, _) = lerp(across(x, (y + 1) / 2, _), across(x, (y - 1) / 2, _), (y % 2 * 2 + 1) * 0.25f);
        return result;
    }

    void generate() {
        Expr distance = x * (1.0f / steps);
        remap(x) = boost * distance * exp(distance * distance * -0.5f);
        Func extended = BoundaryConditions::repeat_edge(input);
        grey(x, y) = (luma[0] / white) * extended(x, y, 0) + (luma[1] / white) * extended(x, y, 1) +
                     (luma[2] / white) * extended(x, y, 2);

        plain = {grey};
        remapped = {Func("remapped0")};
        Expr entry = clamp(cast<int>(grey(x, y) * ((tones - 1) * steps)), 0, (tones - 1) * steps);
        remapped[0](x, y, k) = grey(x, y) + remap(entry - steps * k);
        for (int j = 1; j < levels; j++) {
            plain.push_back(reduce(plain.back(), "plain" + std::to_string(j)));
            remapped.push_back(reduce(remapped.back(), "remapped" + std::to_string(j), halved_down.emplace_back()));
        }

        for (int j = 0; j < levels; j++) collapsed.emplace_back("collapsed" + std::to_string(j));
        for (int j = levels - 1; j >= 0; j--) {
            const bool is_top = j == levels - 1;
            Func detail;
            detail(x, y, k) =
                is_top ? Expr(remapped[j](x, y, k)) : remapped[j](x, y, k) - expand(remapped[j + 1])(x, y, k);
            Expr tone = plain[j](x, y) * (tones - 1), lower = clamp(cast<int>(tone), 0, tones - 2);
            Expr chosen = lerp(detail(x, y, lower), detail(x, y, lower + 1), tone - lower);
            collapsed[j](x, y) = is_top ? chosen : chosen + expand(collapsed[j + 1])(x, y);
        }
        Expr ratio = (collapsed[0](x, y) + darkest) / (grey(x, y) + darkest);
        output(x, y, c) = cast<uint16_t>(clamp(input(x, y, c) * ratio, 0.0f, white));
    }

    void schedule() {
        output.bound(c, 0, 3);
        if (using_autoscheduler()) return;
        remap.compute_root();
        get_target().has_gpu_feature() ? on_gpu() : on_cpu();
    }

    void on_gpu() {
        remap.gpu_tile(x, xi, 256);
        grey.compute_root().gpu_tile(x, y, xi, yi, 32, 8);
        output.reorder(c, x, y).unroll(c).gpu_tile(x, y, xi, yi, 32, 8);
        for (int j = 1; j < levels; j++) {
            const int width = j < 5 ? 32 : 8;
            remapped[j].reorder(_0, x, y);
            if (j == 1) remapped[j].bound(_0, 0, tones).unroll(_0);
            for (Func stage : {plain[j], remapped[j], collapsed[j]})
                stage.compute_root().gpu_tile(x, y, xi, yi, width, 4);
        }
    }

    void on_cpu() {
        const int lanes = natural_vector_size<float>();
        remap.vectorize(x, lanes);
        grey.compute_root().parallel(y, 32).vectorize(x, lanes);
        output.reorder(c, x, y).unroll(c).split(y, yo, y, 64).parallel(yo).vectorize(x, lanes);
        collapsed[0].compute_at(output, y).vectorize(x, lanes);
        for (int j = 1; j < levels; j++) {
            for (Func stage : {plain[j], remapped[j], collapsed[j]}) stage.compute_root().vectorize(x, lanes);
            remapped[j].reorder(x, _0, y);
            halved_down[j - 1].compute_at(remapped[j], y).vectorize(x, lanes);
            if (j > 4) continue;
            for (Func stage : {plain[j], remapped[j], collapsed[j]}) stage.parallel(y, 8);
        }
        halved_down[0].bound(_0, 0, tones).reorder(_0, x).unroll(_0);
    }
};

/// A level of a pyramid. The image's edges repeat for ever, so each level is kept with a margin, past which it is flat.
struct Level {
    static constexpr int margin = 4;
    Planes<float> stored;

    template <typename Sample>
    Level(int width, int height, int count, const Sample &sample)
        : stored(tabulate<float>(width + 2 * margin, height + 2 * margin, count,
                                 [&](int x, int y, int k) { return sample(x - margin, y - margin, k); })) {}

    int width() const { return stored.width - 2 * margin; }
    int height() const { return stored.height - 2 * margin; }
    double operator()(int x, int y, int k = 0) const { return stored(x + margin, y + margin, k); }

    Level reduced(int count) const {
        return {(width() + 1) / 2, (height() + 1) / 2, count, [&](int x, int y, int k) {
                    constexpr double weights[] = {0.125, 0.375, 0.375, 0.125};
                    double total = 0;
                    for (int i = 0; i < 16; i++)
                        total += weights[i % 4] * weights[i / 4] * (*this)(2 * x - 1 + i % 4, 2 * y - 1 + i / 4, k);
                    return total;
                }};
    }
    double expanded(int x, int y, int k = 0) const {
        auto row = [&](int j) { return mix((*this)(x >> 1, j, k), (*this)((x >> 1) + (x & 1 ? 1 : -1), j, k), 0.25); };
        return mix(row(y >> 1), row((y >> 1) + (y & 1 ? 1 : -1)), 0.25);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto input = Planes<uint16_t>::of(setting.inputs[0], inputs[0]);
    std::vector<Level> plain, remapped;
    plain.emplace_back(input.width, input.height, 1, [&](int x, int y, int) {
        return (luma[0] * input(x, y, 0) + luma[1] * input(x, y, 1) + luma[2] * input(x, y, 2)) / white;
    });
    remapped.emplace_back(input.width, input.height, tones, [&](int x, int y, int k) {
        const double distance = std::floor(plain[0](x, y) * (tones - 1) * steps) / steps - k;
        return plain[0](x, y) + boost * distance * std::exp(-distance * distance / 2);
    });
    for (int j = 1; j < levels; j++) {
        plain.push_back(plain.back().reduced(1));
        remapped.push_back(remapped.back().reduced(tones));
    }
    Level collapsed = plain.back();
    for (int j = levels - 1; j >= 0; j--) {
        const bool is_top = j == levels - 1;
        collapsed = Level(plain[j].width(), plain[j].height(), 1, [&](int x, int y, int) {
            auto detail = [&](int k) {
                return remapped[j](x, y, k) - (is_top ? 0 : remapped[j + 1].expanded(x, y, k));
            };
            const double tone = plain[j](x, y) * (tones - 1);
            const int lower = std::min(static_cast<int>(tone), tones - 2);
            return mix(detail(lower), detail(lower + 1), tone - lower) + (is_top ? 0 : collapsed.expanded(x, y));
        });
    }
    return table(tabulate<float>(input.width, input.height, 3, [&](int x, int y, int c) {
        return std::clamp<double>(input(x, y, c) * (collapsed(x, y) + darkest) / (plain[0](x, y) + darkest), 0, white);
    }));
}

Setting sized(int width, int height) {
    Shape image{UInt(16), {width, height, 3}, 65536};
    return {{image}, image};
}

} // namespace

Workload local_laplacian() {
    // Rounding can move a sample to the next entry of the table, which a saturated colour magnifies.
    Workload app = image_app("local_laplacian", sized, 1536, 2560, reference, {0.005, white});
    app.emulated_sizes = {{37, 21}};
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::LocalLaplacian, local_laplacian)
