// The sum of each row of a float matrix.
#include "kernels/sweep.h"

#include <numeric>

namespace apps {

namespace {

using namespace Halide;

struct RowSum {
    ImageParam input{Float(32), 2, "input"};
    Func total{"total"}, output{"row_sums"};
    Var y{"y"}, row{"row"};
    RDom r{0, input.width(), "r"};

    RowSum() {
        start_at_zero(input);
        total(y) = 0.0f;
        total(y) += input(r, y);
        output(y) = total(y);
    }

    /// A block takes several rows, and `threads` of its threads sweep along each.
    Program swept(int threads, int steps, int rows) {
        output.gpu_tile(y, row, rows);
        total.compute_at(output, row);
        Sweep{4, threads, steps}.apply(total.update(), r.x);
        return {{input}, output};
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto *input = static_cast<const float *>(inputs[0]);
    size_t width = setting.inputs[0].extents[0];
    std::vector<double> totals(setting.output.extents[0]);
    for (size_t y = 0; y < totals.size(); y++)
        totals[y] = std::accumulate(input + y * width, input + (y + 1) * width, 0.0);
    return table(std::move(totals));
}

Setting sized(int width, int height) {
    return {{{Float(32), {width, height}}}, {Float(32), {height}}};
}

} // namespace

Workload row_sum() {
    Setting cuda = sized(4096, 16384);
    cuda.peers = {"torch"};
    cuda.variants = {
        variant("256x4", &RowSum::swept, 256, 4, 1),    variant("128x8", &RowSum::swept, 128, 8, 1),
        variant("512x2", &RowSum::swept, 512, 2, 1),    variant("128x4rows2", &RowSum::swept, 128, 4, 2),
        variant("32x8rows4", &RowSum::swept, 32, 8, 4), variant("32x4rows8", &RowSum::swept, 32, 4, 8),
    };
    return {"row_sum", {}, cuda, sized, reference, {1e-5}};
}

} // namespace apps
