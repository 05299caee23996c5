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

void add_tasks_of_last_rvar(NestBuilder &builder) {
    const auto &axes = builder.request.stage.ordered_axes;
    for (const int axis : llvm::drop_end(axes)) builder.finish(axis);
    const double tasks = tasks_per_core * builder.request.hardware.cpu.cores;
    const int steps = int(std::ceil(builder.left(axes.back()) / tasks));
    builder.take(axes.back(), builder.nest.method == Bins ? std::max(steps, 2) : steps, Serial, 'i');
    builder.nest.is_feasible &= builder.request.setting == Setting::CpuRoot && !builder.is_done(axes.back()) &&
                                !builder.request.node.needs_order;
    builder.finish(axes.back(), Parallel);
}

void spread(NestBuilder &builder) {
    const NestRequest &request = builder.request;
    Nest &nest = builder.nest;
    const int first = request.stage.ordered_axes[0];
    nest.across = first;
    nest.lanes = request.choice.knobs[Lanes] * request.choice.knobs[Vectors];
    nest.is_feasible &= nest.lanes <= builder.left(first);
    builder.take(first, nest.lanes, Vectorized, 'v');
    if (nest.method == SpreadWide) return add_tasks_of_last_rvar(builder);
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
    if (nest.method == Bins) {
        nest.is_feasible = request.stage.free_axes.empty();
        return add_tasks_of_last_rvar(builder);
    }
    if (nest.method == Matrix) nest.is_feasible = false;
    if (request.node.needs_order) return;

    builder.add_patch(knobs[ScalarUpdates] && request.stage.source->definition > 0 ? 1 : knobs[Lanes]);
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
