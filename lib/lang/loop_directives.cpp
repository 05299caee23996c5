// The directives of Func and Stage, in terms of StageEditor's steps.
#include "lang/checks.h"
#include "lang/specialize.h"
#include "lang/stage_editor.h"

#include <algorithm>

namespace heddle {

using ir::LoopKind;
using lang::StageEditor;

namespace {

using Named = const std::vector<VarOrRVar> &;

/// Applies `steps(StageEditor &)`, or if any is refused, nothing.
template <typename Self, typename Steps>
Self &edit(LoopDirectives<Self> &directives, const char *directive, SourceLocation where, const Steps &steps) {
    auto &self = static_cast<Self &>(directives);
    StageEditor editor(self, directive, where);
    steps(editor);
    editor.commit();
    return self;
}

SourceLocation first_location(Named loops) {
    return loops.empty() ? SourceLocation() : loops[0].location;
}

std::vector<std::string> names_of(Named loops) {
    std::vector<std::string> names;
    for (const VarOrRVar &loop : loops) names.push_back(loop.name());
    return names;
}

void tile_loops(StageEditor &editor, Named wholes, Named outers, Named inners, const std::vector<Expr> &factors,
                const std::vector<TailStrategy> &tails) {
    const size_t count = wholes.size();
    if (outers.size() != count || inners.size() != count || factors.size() != count || tails.size() != count)
        editor.refuse("is given lists of different lengths", "Give each list one entry for each loop that is tiled.");
    for (size_t i = 0; i < count; i++)
        editor.split(wholes[i].name(), outers[i].name(), inners[i].name(), factors[i], tails[i]);
    std::vector<std::string> order = names_of(inners);
    for (const VarOrRVar &outer : outers) order.push_back(outer.name());
    editor.reorder(order);
}

void bind_to_gpu(StageEditor &editor, Named blocks, Named threads, DeviceAPI device) {
    editor.check_device(device);
    std::vector<std::string> seen;
    for (const auto &[loops, kind] :
         {std::pair(&blocks, LoopKind::GpuBlock), std::pair(&threads, LoopKind::GpuThread)}) {
        for (const VarOrRVar &loop : *loops) {
            if (std::ranges::count(seen, loop.name()) != 0)
                editor.refuse(fmt::format("names {} twice", loop.name()), "Name each loop once.");
            seen.push_back(loop.name());
            editor.set_kind(loop.name(), kind);
        }
    }
}

template <typename Self>
Self &mark(LoopDirectives<Self> &self, const char *directive, const VarOrRVar &loop, LoopKind kind) {
    return edit(self, directive, loop.location, [&](StageEditor &editor) { editor.set_kind(loop.name(), kind); });
}

/// The outer loop keeps the name. It is the one that runs in parallel; other kinds go to the inner loop.
template <typename Self>
Self &split_and_mark(LoopDirectives<Self> &self, const char *directive, const VarOrRVar &loop, const Expr &factor,
                     TailStrategy tail, LoopKind kind) {
    return edit(self, directive, loop.location, [&](StageEditor &editor) {
        const std::string inner = editor.unused_name(loop.name() + ".inner");
        editor.split(loop.name(), loop.name(), inner, factor, tail);
        editor.set_kind(kind == LoopKind::Parallel ? loop.name() : inner, kind);
    });
}

template <typename Self>
Self &mark_gpu(LoopDirectives<Self> &self, const char *directive, Named blocks, Named threads, DeviceAPI device) {
    return edit(self, directive, first_location(blocks.empty() ? threads : blocks),
                [&](StageEditor &editor) { bind_to_gpu(editor, blocks, threads, device); });
}

template <typename Self>
Self &tile_for_gpu(LoopDirectives<Self> &self, Named wholes, Named blocks, Named threads,
                   const std::vector<Expr> &sizes, TailStrategy tail, DeviceAPI device) {
    return edit(self, "gpu_tile", first_location(wholes), [&](StageEditor &editor) {
        tile_loops(editor, wholes, blocks, threads, sizes, std::vector(wholes.size(), tail));
        bind_to_gpu(editor, blocks, threads, device);
    });
}

/// With no list, all loops.
template <typename Self>
Self &set_partitioning(LoopDirectives<Self> &self, const char *directive, const std::vector<VarOrRVar> *loops,
                       Partition policy, SourceLocation where) {
    using enum lang::Partitioning;
    const lang::Partitioning chosen = policy == Partition::Never ? Never : policy == Partition::Always ? Always : Auto;
    return edit(self, directive, where, [&](StageEditor &editor) {
        lang::StageSchedule &schedule = editor.schedule();
        const std::string what = fmt::format("{}.{}()", static_cast<Self &>(self).name(), directive);
        if (!loops)
            for (lang::Loop &loop : schedule.loops) loop.partitioning = chosen;
        else
            for (const VarOrRVar &loop : *loops)
                schedule.loops[lang::find_loop(schedule, loop.name(), what, where)].partitioning = chosen;
    });
}

} // namespace

template <typename Self>
Self &LoopDirectives<Self>::split(Loop whole, Loop outer, Loop inner, const Expr &factor, Tail tail) {
    return edit(*this, "split", whole.location,
                [&](StageEditor &editor) { editor.split(whole.name(), outer.name(), inner.name(), factor, tail); });
}

template <typename Self>
Self &LoopDirectives<Self>::fuse(Loop inner, Loop outer, Loop fused) {
    return edit(*this, "fuse", inner.location,
                [&](StageEditor &editor) { editor.fuse(inner.name(), outer.name(), fused.name()); });
}

template <typename Self>
Self &LoopDirectives<Self>::rename(Loop old_name, Loop new_name) {
    return edit(*this, "rename", old_name.location,
                [&](StageEditor &editor) { editor.rename(old_name.name(), new_name.name()); });
}

template <typename Self>
Self &LoopDirectives<Self>::reorder(Loops loops) {
    return edit(*this, "reorder", first_location(loops), [&](StageEditor &editor) { editor.reorder(names_of(loops)); });
}

template <typename Self>
Self &LoopDirectives<Self>::tile(Loops wholes, Loops outers, Loops inners, const std::vector<Expr> &factors,
                                 const std::vector<Tail> &tails) {
    return edit(*this, "tile", first_location(wholes),
                [&](StageEditor &editor) { tile_loops(editor, wholes, outers, inners, factors, tails); });
}

template <typename Self>
Self &LoopDirectives<Self>::tile(Loops wholes, Loops outers, Loops inners, const std::vector<Expr> &factors,
                                 Tail tail) {
    return tile(wholes, outers, inners, factors, std::vector(wholes.size(), tail));
}

template <typename Self>
Self &LoopDirectives<Self>::tile(Loops wholes, Loops inners, const std::vector<Expr> &factors, Tail tail) {
    return tile(wholes, wholes, inners, factors, tail);
}

template <typename Self>
Self &LoopDirectives<Self>::tile(Loop x, Loop y, Loop xo, Loop yo, Loop xi, Loop yi, const Expr &x_factor,
                                 const Expr &y_factor, Tail tail) {
    return tile(std::vector{x, y}, std::vector{xo, yo}, std::vector{xi, yi}, std::vector{x_factor, y_factor}, tail);
}

template <typename Self>
Self &LoopDirectives<Self>::tile(Loop x, Loop y, Loop xi, Loop yi, const Expr &x_factor, const Expr &y_factor,
                                 Tail tail) {
    return tile(x, y, x, y, xi, yi, x_factor, y_factor, tail);
}

template <typename Self>
Self &LoopDirectives<Self>::serial(Loop loop) {
    return mark(*this, "serial", loop, LoopKind::Serial);
}

template <typename Self>
Self &LoopDirectives<Self>::parallel(Loop loop) {
    return mark(*this, "parallel", loop, LoopKind::Parallel);
}

template <typename Self>
Self &LoopDirectives<Self>::vectorize(Loop loop) {
    return mark(*this, "vectorize", loop, LoopKind::Vectorized);
}

template <typename Self>
Self &LoopDirectives<Self>::unroll(Loop loop) {
    return mark(*this, "unroll", loop, LoopKind::Unrolled);
}

template <typename Self>
Self &LoopDirectives<Self>::parallel(Loop loop, const Expr &task_size, Tail tail) {
    return split_and_mark(*this, "parallel", loop, task_size, tail, LoopKind::Parallel);
}

template <typename Self>
Self &LoopDirectives<Self>::vectorize(Loop loop, const Expr &factor, Tail tail) {
    return split_and_mark(*this, "vectorize", loop, factor, tail, LoopKind::Vectorized);
}

template <typename Self>
Self &LoopDirectives<Self>::unroll(Loop loop, const Expr &factor, Tail tail) {
    return split_and_mark(*this, "unroll", loop, factor, tail, LoopKind::Unrolled);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu_blocks(Loop x, DeviceAPI device) {
    return mark_gpu(*this, "gpu_blocks", {x}, {}, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu_blocks(Loop x, Loop y, DeviceAPI device) {
    return mark_gpu(*this, "gpu_blocks", {x, y}, {}, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu_blocks(Loop x, Loop y, Loop z, DeviceAPI device) {
    return mark_gpu(*this, "gpu_blocks", {x, y, z}, {}, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu_threads(Loop x, DeviceAPI device) {
    return mark_gpu(*this, "gpu_threads", {}, {x}, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu_threads(Loop x, Loop y, DeviceAPI device) {
    return mark_gpu(*this, "gpu_threads", {}, {x, y}, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu_threads(Loop x, Loop y, Loop z, DeviceAPI device) {
    return mark_gpu(*this, "gpu_threads", {}, {x, y, z}, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu(Loop bx, Loop tx, DeviceAPI device) {
    return mark_gpu(*this, "gpu", {bx}, {tx}, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu(Loop bx, Loop by, Loop tx, Loop ty, DeviceAPI device) {
    return mark_gpu(*this, "gpu", {bx, by}, {tx, ty}, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu(Loop bx, Loop by, Loop bz, Loop tx, Loop ty, Loop tz, DeviceAPI device) {
    return mark_gpu(*this, "gpu", {bx, by, bz}, {tx, ty, tz}, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu_tile(Loop x, Loop bx, Loop tx, const Expr &x_size, Tail tail, DeviceAPI device) {
    return tile_for_gpu(*this, {x}, {bx}, {tx}, {x_size}, tail, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu_tile(Loop x, Loop tx, const Expr &x_size, Tail tail, DeviceAPI device) {
    return tile_for_gpu(*this, {x}, {x}, {tx}, {x_size}, tail, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu_tile(Loop x, Loop y, Loop bx, Loop by, Loop tx, Loop ty, const Expr &x_size,
                                     const Expr &y_size, Tail tail, DeviceAPI device) {
    return tile_for_gpu(*this, {x, y}, {bx, by}, {tx, ty}, {x_size, y_size}, tail, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu_tile(Loop x, Loop y, Loop tx, Loop ty, const Expr &x_size, const Expr &y_size,
                                     Tail tail, DeviceAPI device) {
    return tile_for_gpu(*this, {x, y}, {x, y}, {tx, ty}, {x_size, y_size}, tail, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu_tile(Loop x, Loop y, Loop z, Loop bx, Loop by, Loop bz, Loop tx, Loop ty, Loop tz,
                                     const Expr &x_size, const Expr &y_size, const Expr &z_size, Tail tail,
                                     DeviceAPI device) {
    return tile_for_gpu(*this, {x, y, z}, {bx, by, bz}, {tx, ty, tz}, {x_size, y_size, z_size}, tail, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu_tile(Loop x, Loop y, Loop z, Loop tx, Loop ty, Loop tz, const Expr &x_size,
                                     const Expr &y_size, const Expr &z_size, Tail tail, DeviceAPI device) {
    return tile_for_gpu(*this, {x, y, z}, {x, y, z}, {tx, ty, tz}, {x_size, y_size, z_size}, tail, device);
}

template <typename Self>
Self &LoopDirectives<Self>::gpu_lanes(Loop x, DeviceAPI device) {
    return edit(*this, "gpu_lanes", x.location, [&](StageEditor &editor) {
        editor.check_device(device);
        editor.set_kind(x.name(), LoopKind::GpuLane);
    });
}

template <typename Self>
Self &LoopDirectives<Self>::gpu_single_thread(DeviceAPI device, Where where) {
    return edit(*this, "gpu_single_thread", where, [&](StageEditor &editor) {
        editor.check_device(device);
        editor.add_outer_loop("single_thread", LoopKind::GpuThread);
        editor.add_outer_loop("single_block", LoopKind::GpuBlock);
    });
}

template <typename Self>
Self &LoopDirectives<Self>::atomic(bool override_associativity_test, Where where) {
    return edit(*this, "atomic", where, [&](StageEditor &editor) {
        editor.schedule().atomic = true;
        editor.schedule().override_associativity_test = override_associativity_test;
    });
}

template <typename Self>
Self &LoopDirectives<Self>::allow_race_conditions(Where where) {
    return edit(*this, "allow_race_conditions", where,
                [&](StageEditor &editor) { editor.schedule().allow_race_conditions = true; });
}

template <typename Self>
Self &LoopDirectives<Self>::partition(Loop loop, Partition policy) {
    const std::vector loops{loop};
    return set_partitioning(*this, "partition", &loops, policy, loop.location);
}

template <typename Self>
Self &LoopDirectives<Self>::never_partition(Loops loops) {
    return set_partitioning(*this, "never_partition", &loops, Partition::Never, first_location(loops));
}

template <typename Self>
Self &LoopDirectives<Self>::always_partition(Loops loops) {
    return set_partitioning(*this, "always_partition", &loops, Partition::Always, first_location(loops));
}

template <typename Self>
Self &LoopDirectives<Self>::never_partition_all(Where where) {
    return set_partitioning(*this, "never_partition_all", nullptr, Partition::Never, where);
}

template <typename Self>
Self &LoopDirectives<Self>::always_partition_all(Where where) {
    return set_partitioning(*this, "always_partition_all", nullptr, Partition::Always, where);
}

template <typename Self>
Stage LoopDirectives<Self>::specialize(const Expr &condition, Where where) {
    return lang::specialize(static_cast<Self &>(*this), condition, where);
}

template <typename Self>
void LoopDirectives<Self>::specialize_fail(const std::string &message, Where where) {
    lang::specialize_fail(static_cast<Self &>(*this), message, where);
}

template class LoopDirectives<Func>;
template class LoopDirectives<Stage>;

std::string Stage::name() const {
    return lang::stage_name(*function_, index_);
}

Stage &Stage::scan(SourceLocation where) {
    return edit(*this, "scan", where, [&](StageEditor &editor) { editor.schedule().scan = where; });
}

Stage &Stage::tensor_core(const VarOrRVar &columns, const VarOrRVar &rows, const VarOrRVar &depth, int stages) {
    constexpr int most_stages = 8;
    return edit(*this, "tensor_core", columns.location, [&](StageEditor &editor) {
        if (stages < 2 || stages > most_stages)
            editor.refuse(fmt::format("asks for {} stages", stages), fmt::format("Give 2 to {}.", most_stages));
        lang::StageSchedule &schedule = editor.schedule();
        schedule.matrix_tile = {{columns.name(), rows.name(), depth.name()}, stages, columns.location};
        std::vector<std::string> order(schedule.matrix_tile->loops.begin(), schedule.matrix_tile->loops.end());
        for (const lang::Loop &loop : schedule.loops)
            if (const std::string &name = schedule.variables[loop.variable].name; !std::ranges::count(order, name))
                order.push_back(name);
        editor.reorder(order);
    });
}

void Stage::unscheduled(SourceLocation where) {
    StageEditor editor(*this, "unscheduled", where);
    if (editor.schedule().touched)
        editor.refuse("is called on a stage that has a schedule", "Remove one or the other.");
}

} // namespace heddle
