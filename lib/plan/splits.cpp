#include "plan/splits.h"

#include "arith/build.h"
#include "ir/print.h"
#include "ir/walk.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;
using Origin = lang::LoopVariable::Origin;

namespace {

constexpr int64_t max_vector_lanes = 1024, max_unrolled_iterations = 4096;

bool is_update(const Nest &nest) {
    return nest.stage->definition != 0;
}

/// A region that shrinks by division, like a pyramid's upper level, is often smaller than a tile however large the
/// output is, and must not send the whole pipeline down the general path.
bool is_likely_large(Expr extent) {
    bool shrinks = false;
    post_order(extent, [](Expr) { return true; }, [&](Expr e) { shrinks |= e.op() == Op::Div || e.type().is_float(); });
    return !shrinks;
}

class TailChooser {
public:
    TailChooser(Plan &plan, Nest &nest, Prover &prover) : plan_(plan), nest_(nest), prover_(prover) {}

    /// `is_top` says that no other loop's iterations lie past the end of this variable.
    Tail choose(size_t step, Expr extent, Expr factor, bool is_top) {
        const auto &split = std::get<lang::Split>(nest_.schedule().steps[step]);
        const lang::LoopVariable &variable = nest_.schedule().variables[split.whole];
        bool divides = is_const(extent % factor, 0) || extent == factor;
        switch (split.tail) {
        case lang::Tail::Auto:
            if (divides) return Tail::None;
            return may_recompute() && holds_a_tile(extent, factor) ? Tail::Shift : Tail::Guard;
        case lang::Tail::ShiftInwards:
            if (is_update(nest_)) reject(split, "ShiftInwards", "it would update some points twice");
            if (divides) return Tail::None;
            if (nest_.instance->sharing == Sharing::Distributed)
                reject(split, "ShiftInwards", "each element in registers belongs to one thread");
            nest_.overshoots |= !prover_.proves(le(factor, extent));
            return Tail::Shift;
        case lang::Tail::RoundUp:
            if (variable.is_reduction) reject(split, "RoundUp", "it would go outside the reduction domain");
            if (divides) return Tail::None;
            if (is_update(nest_) && !is_top) reject(split, "RoundUp", "it would update points of the next tile twice");
            nest_.overshoots = true;
            return Tail::RoundUp;
        case lang::Tail::RoundUpAndBlend:
        case lang::Tail::ShiftInwardsAndBlend: {
            bool shifts = split.tail == lang::Tail::ShiftInwardsAndBlend;
            if (variable.is_reduction)
                reject(split, shifts ? "ShiftInwardsAndBlend" : "RoundUpAndBlend", "an RVar's tail must be masked");
            if (divides) return Tail::None;
            if (!may_blend(step, shifts || !is_top)) return Tail::Guard;
            nest_.blended.push_back(step);
            nest_.overshoots |= !shifts || !prover_.proves(le(factor, extent));
            return shifts ? Tail::Shift : Tail::RoundUp;
        }
        default: return divides ? Tail::None : Tail::Guard;
        }
    }

private:
    bool may_recompute() const {
        const Instance &instance = *nest_.instance;
        bool in_place = instance.func->is_output() && !plan_.assumptions.holds(Assumed::Disjoint);
        return !is_update(nest_) && !in_place && instance.sharing != Sharing::Distributed && !nest_.stage->external;
    }

    /// Writing back an old value is safe only where nothing else may be writing it; elsewhere a mask keeps it.
    /// `overlaps` says that the tail reaches into another tile.
    bool may_blend(size_t step, bool overlaps) const {
        const Stage &stage = *nest_.stage;
        const lang::StageSchedule &schedule = nest_.schedule();
        if (nest_.loops.back()->kernel || nest_.regrouping || nest_.scan || schedule.atomic ||
            schedule.allow_race_conditions || stage.external || !stage.earlier_stores.empty())
            return false;
        const auto &split = std::get<lang::Split>(schedule.steps[step]);
        std::vector<bool> within_tile(schedule.variables.size());
        within_tile[split.inner] = true;
        for (const auto &later : llvm::drop_begin(schedule.steps, step + 1)) {
            if (const auto *again = std::get_if<lang::Split>(&later))
                within_tile[again->outer] = within_tile[again->inner] = bool(within_tile[again->whole]);
        }
        std::vector<uint64_t> origins = origins_of_variables(nest_);
        // Through another tail of this dimension, two points of one tile may be the same element.
        for (size_t i = 0; i < schedule.steps.size(); i++) {
            const auto *other = std::get_if<lang::Split>(&schedule.steps[i]);
            if (i == step || !other || !(origins[other->whole] & origins[split.whole])) continue;
            if (i < step ? nest_.tails[i] == Tail::Shift || nest_.tails[i] == Tail::RoundUp
                         : lang::overshoots(other->tail) && !within_tile[other->whole])
                return false;
        }
        return !overlaps || llvm::all_of(nest_.loops, [&](Level *loop) {
            return loop->real()->is_sequential() || within_tile[loop->variable] ||
                   !(origins[loop->variable] & origins[split.whole]);
        });
    }

    bool holds_a_tile(Expr extent, Expr factor) {
        Expr fits = le(factor, extent);
        if (prover_.proves(fits)) return true;
        return !prover_.disproves(fits) && is_likely_large(extent) &&
               plan_.assumptions.assume(Assumed::WholeTiles, fits);
    }

    [[noreturn]] void reject(const lang::Split &split, const char *tail, const char *reason) const {
        refuse(ErrorKind::Schedule, split.where,
               fmt::format("{} cannot split {} with TailStrategy::{}: {}.", nest_.stage->name,
                           nest_.schedule().variables[split.whole].name, tail, reason),
               "Use TailStrategy::GuardWithIf, or name no tail strategy.");
    }

    Plan &plan_;
    Nest &nest_;
    Prover &prover_;
};

/// Puts each guard at the outermost loop that can test it.
void add_guard(Nest &nest, Expr guard) {
    if (is_true(guard)) return;
    auto innermost =
        llvm::find_if(llvm::reverse(nest.loops), [&](Level *level) { return guard->depends_on(level->counter); });
    (innermost == nest.loops.rend() ? nest.loops.front() : *innermost)->guards.push_back(guard);
}

Expr tile_start(const Nest &nest, size_t step, Expr outer) {
    Expr factor = nest.stage->factors[step];
    int whole = std::get<lang::Split>(nest.schedule().steps[step]).whole;
    return nest.tails[step] == Tail::Shift ? min(outer * factor, nest.extents[whole] - factor) : outer * factor;
}

int64_t lead_of(const Nest &nest, const lang::LoopVariable &variable) {
    return nest.scan && variable.origin == Origin::Reduction ? nest.scan->lead : 0;
}

void bind_variables(Plan &plan, Nest &nest) {
    const lang::StageSchedule &schedule = nest.schedule();
    std::vector<Expr> values(schedule.variables.size());
    nest.is_new_point = plan.arena.boolean(true);
    for (Level *level : nest.loops) {
        values[level->variable] = level->value;
        if (level->shared) add_guard(nest, le(0, level->value));
        if (level->shared || level->trip_count != level->extent) add_guard(nest, lt(level->value, level->extent));
    }
    for (size_t i = schedule.steps.size(); i-- > 0;) {
        if (const auto *split = std::get_if<lang::Split>(&schedule.steps[i])) {
            values[split->whole] = tile_start(nest, i, values[split->outer]) + values[split->inner];
            if (nest.tails[i] == Tail::Guard) add_guard(nest, lt(values[split->whole], nest.extents[split->whole]));
            if (llvm::is_contained(nest.blended, i)) {
                Expr whole = values[split->whole];
                nest.is_new_point =
                    both(nest.is_new_point, nest.tails[i] == Tail::Shift
                                                ? le(values[split->outer] * nest.stage->factors[i], whole)
                                                : lt(whole, nest.extents[split->whole]));
            }
        } else {
            const auto &fuse = std::get<lang::Fuse>(schedule.steps[i]);
            Expr row = max(nest.extents[fuse.inner], 1);
            values[fuse.inner] = values[fuse.fused] % row;
            values[fuse.outer] = values[fuse.fused] / row;
        }
    }
    for (size_t v = 0; v < values.size(); v++) {
        const lang::LoopVariable &variable = schedule.variables[v];
        int position = position_of(nest, variable);
        if (position < 0) continue;
        const auto &symbols =
            variable.origin == Origin::Pure ? plan.program.variables : plan.program.reduction_variables;
        const int64_t lead = lead_of(nest, variable);
        if (lead) add_guard(nest, le(lead, values[v]));
        nest.bindings[symbols[variable.position]] = nest.box.dimensions[position].min + values[v] - lead;
    }
    Rewriter bind = substitution(nest.bindings);
    for (Expr condition : nest.stage->conditions) add_guard(nest, bind(condition));
}

} // namespace

int position_of(const Nest &nest, const lang::LoopVariable &variable) {
    if (variable.origin == Origin::Pure) return variable.position;
    return variable.origin == Origin::Reduction ? int(nest.stage->coordinates.size()) + variable.position : -1;
}

void choose_tails(Plan &plan, Nest &nest, Prover &prover) {
    const lang::StageSchedule &schedule = nest.schedule();
    for (const lang::LoopVariable &variable : schedule.variables) {
        int position = position_of(nest, variable);
        const Interval *range = position < 0 ? nullptr : &nest.box.dimensions[position];
        nest.extents.push_back(range ? range->max - range->min + 1 + lead_of(nest, variable) : plan.arena.index(1));
    }
    std::vector<bool> is_top(schedule.variables.size(), true);
    TailChooser chooser(plan, nest, prover);
    for (size_t i = 0; i < schedule.steps.size(); i++) {
        if (const auto *split = std::get_if<lang::Split>(&schedule.steps[i])) {
            Expr extent = nest.extents[split->whole], factor = nest.stage->factors[i];
            nest.tails.push_back(chooser.choose(i, extent, factor, is_top[split->whole]));
            nest.extents[split->outer] = extent == factor ? plan.arena.index(1) : ceil_div(extent, factor);
            nest.extents[split->inner] = factor;
            is_top[split->outer] = is_top[split->whole];
            is_top[split->inner] = false;
        } else {
            const auto &fuse = std::get<lang::Fuse>(schedule.steps[i]);
            nest.tails.push_back(Tail::None);
            nest.extents[fuse.fused] = nest.extents[fuse.inner] * nest.extents[fuse.outer];
            is_top[fuse.fused] = is_top[fuse.outer];
        }
    }
}

static void check_nested_lanes(Level &level) {
    int64_t lanes = 1;
    for (const Level *loop : levels_between(&level, nullptr))
        if (loop->kind == LoopKind::Vectorized && loop->trip_count) lanes *= loop->trip_count->value;
    if (lanes > max_vector_lanes)
        refuse(ErrorKind::Schedule, level.where,
               fmt::format("cannot vectorize {}: with the vectors around it that makes {} lanes, and the limit is {}.",
                           level.name(), lanes, max_vector_lanes),
               "Use smaller factors, or unroll the outer loop instead.");
}

void count_loop(Plan &plan, Level &level, Prover &prover) {
    level.trip_count = level.extent;
    int64_t most = std::max<int64_t>(prover.upper_bound(level.extent), 1);
    bool is_vector = level.kind == LoopKind::Vectorized;
    if (is_vector || level.kind == LoopKind::Unrolled) {
        int64_t limit = is_vector ? max_vector_lanes : max_unrolled_iterations;
        const char *verb = is_vector ? "vectorize" : "unroll";
        if (most > limit)
            refuse(ErrorKind::Schedule, level.where,
                   fmt::format(
                       "cannot {} {}: its extent, {}, is not {} {}.", verb, level.name(), to_string(level.extent),
                       is_const(level.extent) ? "within the limit of" : "known to be a constant of at most", limit),
                   fmt::format("Give a factor, as in {}({}, 8), or fix the extent with bound().", verb,
                               level.variable_name()));
        level.trip_count = plan.arena.index(most);
        if (is_vector) check_nested_lanes(level);
    }
    level.counter = plan.arena.new_symbol(level.name(), index_type, {0, most == Range::no_max ? most : most - 1});
    level.value = most == 1 ? plan.arena.index(0) : level.counter->expr;
}

void shape_loops(Plan &plan, Nest &nest, Prover &prover) {
    for (Level *level : nest.loops) {
        if (level->shared) continue;
        level->extent = nest.extents[level->variable];
        count_loop(plan, *level, prover);
    }
    bind_variables(plan, nest);
    nest.computed = nest.overshoots ? box_within(nest, nullptr, prover) : nest.box;
    nest.computed.used = nest.box.used;
}

Region box_within(const Nest &nest, const Level *level, Prover &prover) {
    const lang::StageSchedule &schedule = nest.schedule();
    Arena &arena = nest.box.used.arena();
    Region box{std::vector<Interval>(nest.box.dimensions.size()), arena.boolean(true)};
    auto whole_range = [&](int variable) { return Interval{arena.index(0), nest.extents[variable] - 1}; };
    std::vector<Interval> ranges(schedule.variables.size());
    for (const Level *loop : nest.loops) {
        bool is_fixed = level && loop->depth <= level->depth;
        ranges[loop->variable] = is_fixed ? Interval{loop->value, loop->value} : whole_range(loop->variable);
    }
    for (size_t i = schedule.steps.size(); i-- > 0;) {
        if (const auto *split = std::get_if<lang::Split>(&schedule.steps[i])) {
            const Interval &outer = ranges[split->outer], &inner = ranges[split->inner];
            Interval all = whole_range(split->whole), &range = ranges[split->whole];
            range = {tile_start(nest, i, outer.min) + inner.min, tile_start(nest, i, outer.max) + inner.max};
            // Said outright, since rounding the number of tiles hides that they end where the region does.
            if (outer == whole_range(split->outer) && inner == whole_range(split->inner) &&
                nest.tails[i] != Tail::RoundUp) {
                range = {nest.tails[i] == Tail::Shift ? prover.least(range.min, all.min) : all.min, all.max};
                if (!nest.overshoots) range.min = all.min;
            } else if (nest.tails[i] == Tail::Guard) {
                if (Expr has_points = le(range.min, all.max); !prover.proves(has_points))
                    box.used = both(box.used, has_points);
                if (range.min != range.max) range.max = prover.least(range.max, all.max);
            }
        } else {
            const auto &fuse = std::get<lang::Fuse>(schedule.steps[i]);
            const Interval &fused = ranges[fuse.fused];
            Expr row = max(nest.extents[fuse.inner], 1);
            bool is_all = fused == whole_range(fuse.fused);
            ranges[fuse.outer] = is_all ? whole_range(fuse.outer) : Interval{fused.min / row, fused.max / row};
            bool in_one_row = !is_all && (fused.min == fused.max || fused.min / row == fused.max / row);
            ranges[fuse.inner] = in_one_row ? Interval{fused.min % row, fused.max % row} : whole_range(fuse.inner);
        }
    }
    for (size_t v = 0; v < ranges.size(); v++) {
        int position = position_of(nest, schedule.variables[v]);
        if (position < 0) continue;
        Expr start = nest.box.dimensions[position].min;
        if (const int64_t lead = lead_of(nest, schedule.variables[v])) {
            ranges[v] = {max(ranges[v].min - lead, 0), ranges[v].max - lead};
            box.used = both(box.used, le(0, ranges[v].max));
        }
        box.dimensions[position] = {start + ranges[v].min, start + ranges[v].max};
    }
    return box;
}

std::vector<Range> reach_of_tails(const Nest &nest) {
    const lang::StageSchedule &schedule = nest.schedule();
    std::vector<Range> reach(schedule.variables.size(), {0, 0}), by_position(nest.box.dimensions.size(), {0, 0});
    for (size_t i = schedule.steps.size(); i-- > 0;) {
        if (const auto *split = std::get_if<lang::Split>(&schedule.steps[i])) {
            Range factor = nest.stage->factors[i]->range, &whole = reach[split->whole];
            whole = reach[split->outer] * factor + reach[split->inner];
            if (nest.tails[i] == Tail::RoundUp) whole = whole + Range{0, factor.max - 1};
            if (nest.tails[i] == Tail::Shift && split->tail != lang::Tail::Auto)
                whole = whole + Range{1 - factor.max, 0};
            if (nest.tails[i] == Tail::Guard) whole.max = 0;
        } else {
            // A row has at least one point, and the inner variable wraps.
            const auto &fuse = std::get<lang::Fuse>(schedule.steps[i]);
            reach[fuse.outer] = reach[fuse.fused];
        }
    }
    for (size_t v = 0; v < reach.size(); v++)
        if (int position = position_of(nest, schedule.variables[v]); position >= 0) by_position[position] = reach[v];
    return by_position;
}

std::vector<Expr> variables_at(const Nest &nest, llvm::ArrayRef<Expr> coordinates) {
    const lang::StageSchedule &schedule = nest.schedule();
    std::vector<Expr> values;
    for (const lang::LoopVariable &variable : schedule.variables) {
        bool is_pure = variable.origin == Origin::Pure;
        values.push_back(is_pure ? coordinates[variable.position] - nest.box.dimensions[variable.position].min
                                 : nest.box.used.arena().index(0));
    }
    for (size_t i = 0; i < schedule.steps.size(); i++) {
        if (const auto *split = std::get_if<lang::Split>(&schedule.steps[i])) {
            values[split->outer] = values[split->whole] / nest.stage->factors[i];
            values[split->inner] = values[split->whole] % nest.stage->factors[i];
        } else {
            const auto &fuse = std::get<lang::Fuse>(schedule.steps[i]);
            values[fuse.fused] = values[fuse.outer] * nest.extents[fuse.inner] + values[fuse.inner];
        }
    }
    return values;
}

std::vector<uint64_t> origins_of_variables(const Nest &nest) {
    std::vector<uint64_t> origins;
    for (const lang::LoopVariable &variable : nest.schedule().variables) {
        int position = position_of(nest, variable);
        origins.push_back(position < 0 ? 0 : uint64_t{1} << position);
    }
    for (const auto &step : nest.schedule().steps) {
        if (const auto *split = std::get_if<lang::Split>(&step)) {
            origins[split->outer] = origins[split->inner] = origins[split->whole];
        } else {
            const auto &fuse = std::get<lang::Fuse>(step);
            origins[fuse.fused] = origins[fuse.inner] | origins[fuse.outer];
        }
    }
    return origins;
}

} // namespace heddle::plan
