#include "autoschedule/nest.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::autoschedule {

using enum ir::LoopKind;

namespace {

/// Enough to even out, and few enough that each is worth waking a thread for.
constexpr int tasks_per_core = 4;

/// From the outermost loop inwards, as far as `first`.
void make_parallel(NestBuilder &builder, int first) {
    const NestRequest &request = builder.request;
    if (first < 0 || !request.choice.knobs[Tasks] || request.node.needs_order) return;
    double tasks = 1;
    for (Loop &loop : llvm::reverse(llvm::drop_begin(builder.nest.loops, first))) {
        if (loop.trips == 1 || tasks >= 2 * tasks_per_core * request.hardware.cpu.cores) continue;
        loop.kind = Parallel;
        tasks *= loop.trips;
    }
}

void add_tasks_of_rvars(NestBuilder &builder) {
    const NestRequest &request = builder.request;
    builder.nest.is_feasible &= request.setting == Setting::CpuRoot && !request.node.needs_order;
    for (const int axis : builder.add_rvars_in_parts(tasks_per_core * request.hardware.cpu.cores))
        builder.finish(axis, Parallel);
}

/// rfactor keeps one loop, which is split from the last RVar that is long enough, or else from the longest.
void add_partial_histograms(NestBuilder &builder) {
    const NestRequest &request = builder.request;
    const double tasks = tasks_per_core * request.hardware.cpu.cores;
    int shared_out = -1;
    for (const int axis : request.stage.ordered_axes)
        if (builder.left(axis) >= std::min(tasks, builder.left(shared_out))) shared_out = axis;
    for (const int axis : request.stage.ordered_axes)
        if (axis != shared_out) builder.finish(axis);
    builder.take(shared_out, std::max(int(std::ceil(builder.left(shared_out) / tasks)), 2), Serial, 'i');
    double histograms = 1;
    for (const int axis : request.stage.free_axes) {
        histograms *= builder.left(axis);
        builder.finish(axis);
    }
    // Many histograms are tasks enough as they are.
    builder.nest.is_feasible =
        histograms <= request.hardware.cpu.cores && request.setting == Setting::CpuRoot && !request.node.needs_order;
    builder.finish(shared_out, Parallel);
}

void spread(NestBuilder &builder) {
    const NestRequest &request = builder.request;
    Nest &nest = builder.nest;
    const int first = request.stage.ordered_axes[0];
    nest.across = first;
    nest.lanes = request.choice.knobs[Lanes] * request.choice.knobs[Vectors];
    nest.is_feasible &= nest.lanes <= builder.left(first);
    builder.take(first, nest.lanes, Vectorized, 'v');
    if (nest.method == SpreadWide) return add_tasks_of_rvars(builder);
    for (const int axis : request.stage.ordered_axes) builder.finish(axis);
    if (request.setting != Setting::CpuRoot || request.stage.free_axes.empty()) return;
    const int rows = request.stage.free_axes[0];
    builder.take(rows, builder.even_part(rows, std::max(request.choice.knobs[TileHeight], 1)), Serial, 'i');
    builder.mark(Site::Tile);
    for (const int axis : request.stage.free_axes) builder.finish(axis);
    make_parallel(builder, nest.at(Site::Tile));
}

/// The loop over an axis's patches within one tile, of about `wanted` points or with 0, all.
void add_tile_loop(NestBuilder &builder, int axis, int wanted) {
    if (builder.is_done(axis)) return;
    const double patch = builder.request.box[axis].extent() / builder.left(axis);
    const int part = builder.even_part(axis, wanted / patch);
    if (builder.request.setting != Setting::CpuRoot || wanted == 0 || part == builder.left(axis))
        builder.finish(axis);
    else
        builder.take(axis, part, Serial, 'i');
}

} // namespace

void shape_for_cpu(NestBuilder &builder) {
    const NestRequest &request = builder.request;
    const auto &knobs = request.choice.knobs;
    Nest &nest = builder.nest;
    if (nest.method == Spread || nest.method == SpreadWide) return spread(builder);
    if (nest.method == Bins) return add_partial_histograms(builder);
    if (nest.method == Matrix) nest.is_feasible = false;
    if (request.node.needs_order) return;

    builder.add_patch(lanes_of(request.stage, request.choice));
    if (nest.method == Parts) return add_tasks_of_rvars(builder);
    if (nest.method == Accumulate) builder.add_rvars();
    builder.mark(Site::Point);
    add_tile_loop(builder, nest.across,
                  nest.down < 0 && knobs[TileWidth] == 0 ? 64 * knobs[TileHeight] : knobs[TileWidth]);
    if (knobs[OthersInside])
        for (const int axis : builder.others) builder.finish(axis);
    builder.mark(Site::Row);
    add_tile_loop(builder, nest.down, knobs[TileHeight]);
    if (nest.method == Sweep) builder.add_rvars();
    if (request.setting == Setting::CpuRoot) builder.mark(Site::Tile);
    builder.finish(nest.across);
    builder.finish(nest.down);
    for (const int axis : builder.others) builder.finish(axis);
    make_parallel(builder, nest.at(Site::Tile));
}

} // namespace heddle::autoschedule
