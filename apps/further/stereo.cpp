// Depth from two views by block matching: of 32 shifts, the first with the least sum of absolute differences over 7x7.
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int window = 7, shifts = 32;

struct Stereo : Generator<Stereo> {
    Input<Buffer<uint8_t, 2>> left{"left"}, right{"right"};
    Output<Buffer<uint8_t, 2>> output{"output"};
    Func difference{"difference"}, columns{"columns"}, best{"best"};
    Var x{"x"}, y{"y"}, d{"d"}, xi{"xi"}, yi{"yi"}, tx{"tx"}, ty{"ty"};
    RDom shift{0, shifts};

    void generate() {
        difference(x, y, d) = cast<uint16_t>(absd(left(x, y), right(x + d, y)));
        Expr down = difference(x, y, d);
        for (int j = 1; j < window; j++) down += difference(x, y + j, d);
        columns(x, y, d) = down;
        Expr cost = columns(x, y, shift);
        for (int i = 1; i < window; i++) cost += columns(x + i, y, shift);
        best(x, y) = {UInt(16).max(), cast<uint16_t>(0)};
        best(x, y) = {min(cost, best(x, y)[0]), select(cost < best(x, y)[0], cast<uint16_t>(shift), best(x, y)[1])};
        output(x, y) = cast<uint8_t>(best(x, y)[1]);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        if (get_target().has_gpu_feature()) {
            // Each thread keeps a patch in registers, whose windows share their differences.
            output.tile(x, y, xi, yi, 4, 4).unroll(xi).unroll(yi).gpu_tile(x, y, tx, ty, 32, 4);
            best.compute_at(output, tx).unroll(x).unroll(y).update().reorder(x, y, shift).unroll(x).unroll(y);
            columns.compute_at(best, shift).unroll(x).unroll(y);
            return;
        }
        const int lanes = natural_vector_size<uint16_t>();
        output.tile(x, y, xi, yi, 128, 16).parallel(y).vectorize(xi, 2 * lanes);
        best.compute_at(output, x).vectorize(x, lanes).update().reorder(x, y, shift).vectorize(x, lanes);
        columns.compute_at(best, shift).vectorize(x, lanes).reorder(y, x).unroll(y);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto left = Planes<int>::of<uint8_t>(setting.inputs[0], inputs[0]);
    const auto right = Planes<int>::of<uint8_t>(setting.inputs[1], inputs[1]);
    const int width = setting.output.extents[0], height = setting.output.extents[1];
    Planes<int> least(width, height), chosen(width, height);
    for (int shift = 0; shift < shifts; shift++) {
        const auto rows = tabulate<int>(width, left.height, 1, [&](int x, int y, int) {
            const int *one = &left.samples[left.offset(x, y, 0)],
                      *other = &right.samples[right.offset(x + shift, y, 0)];
            int total = 0;
            for (int i = 0; i < window; i++) total += std::abs(one[i] - other[i]);
            return total;
        });
        for (size_t at = 0; at < least.samples.size(); at++) {
            int cost = 0;
            for (size_t j = 0; j < window; j++) cost += rows.samples[at + j * width];
            if (shift > 0 && cost >= least.samples[at]) continue;
            least.samples[at] = cost;
            chosen.samples[at] = shift;
        }
    }
    return table(chosen);
}

Setting sized(int width, int height) {
    return {{{UInt(8), {width + window - 1, height + window - 1}, 256},
             {UInt(8), {width + window + shifts - 2, height + window - 1}, 256}},
            {UInt(8), {width, height}, shifts}};
}

} // namespace

Workload stereo() {
    return image_app("stereo", sized, 1536, 2560, reference, {});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Stereo, stereo)
