#include "autoschedule/nest.h"
#include "plan/kernels.h"
#include "plan/matrix_tiles.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace heddle::autoschedule {

using enum ir::LoopKind;

namespace {

constexpr int steps_in_block = 16, most_unrolled_rows = 8, matrix_side = 128;

int fitted_threads(double wanted, double points) {
    return int(std::min<double>(wanted, std::bit_ceil(uint64_t(points))));
}

/// A tile that is wider than a region of unknown size takes the slow path, with masks.
int fitted_threads(double wanted, const NestBuilder &builder, int axis) {
    if (axis < 0 || builder.request.box[axis].is_steady) return fitted_threads(wanted, builder.left(axis));
    const double patches = std::floor(builder.request.box[axis].extent() / builder.nest.patch_extent(axis));
    return int(std::clamp(patches, 1.0, wanted));
}

void finish_as_blocks(NestBuilder &builder) {
    builder.mark(Site::Tile);
    for (const int axis : builder.request.stage.free_axes) builder.finish(axis, GpuBlock);
}

double wanted_blocks(const NestBuilder &builder) {
    return 8 * builder.request.hardware.gpu.multiprocessors;
}

/// A block's threads take neighbouring steps of the first RVar.
void spread(NestBuilder &builder, int threads) {
    const NestRequest &request = builder.request;
    const auto &axes = request.stage.ordered_axes;
    Nest &nest = builder.nest;
    const bool is_wide = nest.method != Spread;
    nest.across = axes[0];
    nest.lanes = request.choice.knobs[Lanes];
    if (request.setting == Setting::GpuRoot) threads = fitted_threads(threads, builder.left(axes[0]) / nest.lanes);
    nest.is_feasible &= threads >= plan::warp_size && nest.lanes * threads <= 2 * builder.left(axes[0]) &&
                        (request.setting == Setting::GpuRoot || !is_wide);
    builder.take(axes[0], nest.lanes, Vectorized, 'v');
    const size_t position = nest.loops.size();
    builder.take(axes[0], threads, GpuThread, 't');
    if (!nest.is_feasible) return;
    llvm::ArrayRef<int> shared_out = llvm::ArrayRef(axes).take_back(is_wide);
    if (is_wide && axes.size() == 1)
        builder.take(axes[0], int(std::min<double>(steps_in_block, builder.left(axes[0]))), Serial, 'i');
    else if (is_wide && builder.left(axes.back()) < request.hardware.gpu.multiprocessors)
        shared_out = builder.add_rvars_in_parts(wanted_blocks(builder));
    else
        for (const int axis : llvm::drop_end(axes, is_wide)) builder.finish(axis);
    // Each thread goes through all its steps before any are merged.
    std::rotate(nest.loops.begin() + position, nest.loops.begin() + position + 1, nest.loops.end());
    if (request.setting != Setting::GpuRoot) return;
    for (const int axis : shared_out) builder.finish(axis, GpuBlock);
    finish_as_blocks(builder);
}

/// Each block takes a part of one RVar, and all of the others.
void add_shared_bins(NestBuilder &builder, int threads) {
    const NestRequest &request = builder.request;
    const auto &axes = request.stage.ordered_axes;
    Nest &nest = builder.nest;
    double parts = wanted_blocks(builder) / 2 / request.choice.knobs[Rows];
    for (int axis = 0; axis < std::ssize(request.box.dimensions); axis++) {
        const bool is_free = llvm::is_contained(request.stage.free_axes, axis);
        if (is_free) parts /= builder.left(axis);
        nest.is_feasible &= is_free == request.stage.source->is_pure[axis] && (is_free || request.box[axis].is_fixed);
    }
    nest.across = axes[0];
    nest.lanes = request.choice.knobs[Lanes];
    threads = fitted_threads(threads, builder.left(axes[0]) / nest.lanes);
    nest.is_feasible &= request.setting == Setting::GpuRoot && threads >= plan::warp_size && parts >= 2 &&
                        llvm::all_of(request.stage.free_axes, [](int axis) { return axis < first_rvar; });
    if (!nest.is_feasible) return;
    builder.take(axes[0], nest.lanes, Vectorized, 'v');
    const size_t position = nest.loops.size();
    builder.take(axes[0], threads, GpuThread, 't');
    const llvm::ArrayRef<int> outer = builder.add_rvars_in_parts(parts);
    for (const int axis : outer.drop_front()) builder.finish(axis);
    std::rotate(nest.loops.begin() + position, nest.loops.begin() + position + 1, nest.loops.end());
    builder.finish(outer[0], GpuBlock);
    finish_as_blocks(builder);
}

void add_matrix_tile(NestBuilder &builder) {
    const NestRequest &request = builder.request;
    const auto &axes = request.stage.ordered_axes;
    Nest &nest = builder.nest;
    const int columns = request.stage.free_axes[0], rows = request.stage.free_axes[1];
    nest.is_feasible = request.hardware.gpu.capability >= 80 && request.setting != Setting::GpuThread;
    for (const int axis : {columns, rows}) {
        const double extent = builder.left(axis);
        if (request.setting == Setting::GpuRoot) {
            builder.take(axis, extent <= plan::warpgroup_rows ? plan::warpgroup_rows : matrix_side, Serial, 'i');
        } else {
            nest.is_feasible &=
                request.box[axis].is_steady && (extent == plan::warpgroup_rows || extent == matrix_side);
            builder.finish(axis);
        }
    }
    builder.take(axes[0], int(plan::panel_bytes) / request.stage.factor_bytes, Serial, 'i');
    for (const int axis : axes) builder.finish(axis);
    if (!nest.is_feasible) return;
    if (request.setting == Setting::GpuRoot) return finish_as_blocks(builder);
    const double needed = nest.loops[1].trips / plan::warpgroup_rows * plan::warpgroup_threads;
    nest.is_feasible = request.host_threads[0] * request.host_threads[1] == needed;
}

/// One thread loop of up to `count` threads. Where an axis is too short for them, it goes on into the next.
void fill_threads(NestBuilder &builder, int count, char suffix) {
    Nest &nest = builder.nest;
    llvm::SmallVector<int, 6> axes{nest.across, nest.down};
    llvm::append_range(axes, builder.others);
    bool is_first = true;
    for (const int axis : axes) {
        const int threads = int(std::min<double>(count, builder.left(axis)));
        if (threads <= 1) continue;
        builder.take(axis, threads, GpuThread, suffix);
        nest.loops.back().is_fused = !std::exchange(is_first, false);
        count = builder.is_done(axis) ? count / threads : 1;
    }
}

/// Such as the rows and columns of a block, or a few channels.
bool starts_short(const NestBuilder &builder) {
    const int axis = builder.nest.across;
    if (axis < 0 || axis >= first_rvar || builder.request.stage.free_axes.size() < 3) return false;
    const Span &whole = builder.request.node.whole[axis];
    return whole.is_steady && whole.extent() < plan::warp_size && builder.request.box[axis].is_steady;
}

void add_root_threads(NestBuilder &builder) {
    const auto &knobs = builder.request.choice.knobs;
    Nest &nest = builder.nest;
    const int threads = knobs[TileWidth] * knobs[TileHeight];
    if (starts_short(builder)) return fill_threads(builder, threads, 't');
    const int width = fitted_threads(nest.down < 0 ? threads : knobs[TileWidth], builder, nest.across);
    // The split stays even where it covers the whole axis, which leaves a loop for the block.
    for (const auto &[axis, count] : {std::pair(nest.across, width), std::pair(nest.down, threads / width)})
        builder.take(axis, fitted_threads(count, builder, axis), GpuThread, 't');
    if (nest.period > 1) nest.is_feasible &= width * nest.lanes % nest.period == 0;
}

/// For a few long sums side by side: each thread has one, and each block a part of them all.
void add_parts(NestBuilder &builder) {
    const NestRequest &request = builder.request;
    double blocks = 1.0 / (request.choice.knobs[TileWidth] * request.choice.knobs[TileHeight]);
    for (const int axis : request.stage.free_axes) blocks *= builder.left(axis);
    const double parts = wanted_blocks(builder) / std::ceil(blocks);
    builder.nest.is_feasible &= request.setting == Setting::GpuRoot && parts >= 2;
    const llvm::ArrayRef<int> shared_out = builder.add_rvars_in_parts(std::max(parts, 1.0));
    add_root_threads(builder);
    for (const int axis : shared_out) builder.finish(axis, GpuBlock);
    finish_as_blocks(builder);
}

/// A producer's tile is a little larger than its consumer's, and the block grows to fit its width.
void add_block_threads(NestBuilder &builder) {
    const auto [width, height] = builder.request.host_threads;
    Nest &nest = builder.nest;
    if (starts_short(builder)) {
        fill_threads(builder, width, 't');
        if (nest.trips_of(GpuThread) > 1 && builder.is_done(nest.across)) fill_threads(builder, height, 's');
        return;
    }
    const double columns = builder.left(nest.across);
    const double passes = std::max(1.0, std::round(columns / width));
    const int rows = int(std::ceil(builder.left(nest.down) / height));
    if (rows > 1 && rows <= most_unrolled_rows && nest.method == Sweep) builder.take(nest.down, rows, Serial, 'i');
    builder.take(nest.across, int(std::ceil(columns / passes)), GpuThread, 't');
    if (nest.trips_of(GpuThread) > 1)
        builder.take(nest.down, int(std::min<double>(height, builder.left(nest.down))), GpuThread, 't');
}

} // namespace

void shape_for_gpu(NestBuilder &builder) {
    const NestRequest &request = builder.request;
    const auto &knobs = request.choice.knobs;
    Nest &nest = builder.nest;
    const bool is_root = request.setting == Setting::GpuRoot;
    if (nest.method == Matrix) return add_matrix_tile(builder);
    if (request.setting == Setting::GpuThread) {
        nest.is_feasible = nest.method == Accumulate;
        builder.add_rvars();
        return builder.mark(Site::Point);
    }
    if (nest.is_atomic()) {
        // Floats would be added in an order that varies from run to run.
        nest.is_feasible = !request.node.func->types[0].is_float() && !request.node.func->types[0].is_bool();
        if (nest.method == SharedBins) return add_shared_bins(builder, knobs[TileWidth] * knobs[TileHeight]);
        if (!is_root) nest.method = Spread;
        spread(builder, is_root ? knobs[TileWidth] * knobs[TileHeight] : request.host_threads[0]);
        nest.method = Bins;
        return;
    }
    if (nest.method == Spread || nest.method == SpreadWide)
        return spread(builder, is_root ? knobs[TileWidth] * knobs[TileHeight] : request.host_threads[0]);

    builder.add_patch(lanes_of(request.stage, request.choice));
    if (nest.method == Parts) return add_parts(builder);
    if (nest.method == Accumulate) builder.add_rvars();
    if (knobs[OthersInside])
        for (const int axis : builder.others) builder.finish(axis);
    builder.mark(Site::Point);
    is_root ? add_root_threads(builder) : add_block_threads(builder);
    if (!is_root) {
        builder.finish(nest.across);
        builder.finish(nest.down);
    }
    if (nest.method == Sweep) builder.add_rvars();
    if (is_root) finish_as_blocks(builder);
}

} // namespace heddle::autoschedule
