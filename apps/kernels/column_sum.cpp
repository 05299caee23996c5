// The sum of each column of a float matrix.
#include "kernels/sweep.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int lanes = 4;

/// A block's threads, and how many rows each loads at once.
struct Block {
    int across, down, steps;
};

struct ColumnSum {
    ImageParam input{Float(32), 2, "input"};
    Func total{"total"};
    Var x{"x"}, tx{"tx"}, lane{"lane"};
    RDom r{0, input.height(), "r"};
    RVar band{"band"}, pass{"pass"}, step{"step"}, ty{"ty"};

    ColumnSum() {
        start_at_zero(input);
        total(x) = 0.0f;
        total(x) += input(x, r);
    }

    Stage spread_columns(Stage stage, Block block) const {
        return stage.split(x, x, tx, lanes * block.across).split(tx, tx, lane, lanes).vectorize(lane).gpu_threads(tx);
    }

    Stage spread_update(const RVar &rows, Block block) {
        Stage update = spread_columns(total.update(), block);
        update.split(rows, pass, step, block.down * block.steps).split(step, step, ty, block.down);
        return update.reorder(lane, step, pass, tx, ty, x).unroll(step).gpu_threads(ty);
    }

    /// One kernel, in which a block takes a few whole columns.
    Program strips(Block block) {
        Func output = total.in();
        spread_columns(output, block).gpu_blocks(x);
        spread_columns(total.compute_at(output, x), block);
        spread_update(r.x, block);
        return {{input}, output};
    }

    /// A block takes a band of rows, and a second kernel sums the bands.
    Program bands(Block block, int rows) {
        RVar row("row");
        spread_columns(total, block).gpu_blocks(x);
        total.update().split(r, band, row, rows).reorder(x, band);
        spread_update(row, block).gpu_blocks(x, band);
        return {{input}, total};
    }

    /// Each band adds its sums to the totals itself, so the rounding varies from run to run.
    Program atomic_bands(Block block, int rows) {
        total.update().atomic();
        return bands(block, rows);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto *input = static_cast<const float *>(inputs[0]);
    std::vector<double> totals(setting.output.extents[0]);
    for (int y = 0; y < setting.inputs[0].extents[1]; y++)
        for (double &total : totals) total += *input++;
    return table(std::move(totals));
}

Setting sized(int width, int height) {
    return {{{Float(32), {width, height}}}, {Float(32), {width}}};
}

} // namespace

Workload column_sum() {
    Setting cuda = sized(4096, 16384);
    cuda.peers = {"torch"};
    cuda.variants = {
        variant("strips8x64", &ColumnSum::strips, {8, 64, 16}),
        variant("strips8x128", &ColumnSum::strips, {8, 128, 8}),
        variant("strips4x128", &ColumnSum::strips, {4, 128, 8}),
        variant("bands32x8", &ColumnSum::bands, {32, 8, 8}, 512),
        variant("bands32x16", &ColumnSum::bands, {32, 16, 8}, 128),
        variant("atomic32x8", &ColumnSum::atomic_bands, {32, 8, 8}, 256),
        variant("atomic64x8", &ColumnSum::atomic_bands, {64, 8, 8}, 128),
    };
    return {"column_sum", {}, cuda, sized, reference, {1e-5}};
}

} // namespace apps
