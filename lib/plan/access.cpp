#include "plan/access.h"

#include "arith/build.h"
#include "ir/walk.h"
#include "plan/extern_stage.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

[[noreturn]] void refuse_unbounded(const Nest &nest, const Func &func, size_t dimension, const Interval &found) {
    refuse(ErrorKind::Bounds, nest.stage->source->where,
           fmt::format("{} accesses {} at an unbounded coordinate: dimension {} has no {} bound.", nest.stage->name,
                       func.name, dimension,
                       found.min   ? "upper"
                       : found.max ? "lower"
                                   : "lower or upper"),
           "Wrap the coordinate in clamp(value, lowest, highest), or cast it to an 8- or 16-bit type.");
}

} // namespace

Accesses::Accesses(const Program &program, const Nest &nest, const Region &box, Prover &prover, const Region *inner)
    : nest_(nest), prover_(prover), box_(box), used_(box.used) {
    SymbolIntervals intervals;
    size_t dimensions = nest.stage->coordinates.size();
    for (size_t i = 0; i < box.dimensions.size(); i++) {
        if (!box.dimensions[i].bounded()) continue;
        variables_.push_back(i < dimensions ? program.variables[i] : program.reduction_variables[i - dimensions]);
        Interval range = box.dimensions[i];
        if (inner && range.min == range.max && inner->dimensions[i].min != inner->dimensions[i].max) {
            stand_ins_.emplace_back(used_.arena().new_symbol("last"), range.max);
            range.max = stand_ins_.back().first->expr;
        }
        intervals[variables_.back()] = range;
    }
    whole_.emplace(intervals);
    std::vector<Expr> at_most_zero;
    for (Expr condition : nest.stage->conditions) {
        if (is_invariant(condition)) {
            used_ = both(used_, condition);
        } else if ((condition.op() == Op::Le || condition.op() == Op::Eq) && condition[0].type().is_index()) {
            at_most_zero.push_back(condition[0]);
            if (condition.op() == Op::Eq) at_most_zero.push_back(0 - condition[0]);
        }
    }
    // What limits one variable goes first, as it may limit others through the rest: r.x <= r.y && r.y < 12.
    std::ranges::partition(at_most_zero, [&](Expr e) {
        return llvm::count_if(variables_, [&](const Symbol *v) { return e->depends_on(v); }) == 1;
    });
    for (Expr e : at_most_zero) narrow_by(e, intervals);
    for (Expr e : at_most_zero) add_change_of_variable(e, intervals);
    narrowed_.emplace(std::move(intervals));
}

/// A predicate on several variables, such as 8*u + r < E, narrows none of them. But it does narrow their sum, so
/// coordinates are also bounded with that sum standing in for one of them.
void Accesses::add_change_of_variable(Expr at_most_zero, SymbolIntervals &intervals) {
    for (const Symbol *variable : llvm::reverse(variables_)) {
        int64_t scale = Linear(at_most_zero).coefficient_of(variable->expr);
        Expr rest = at_most_zero - variable->expr * scale;
        if (std::abs(scale) != 1 || rest->depends_on(variable) || is_invariant(rest)) continue;
        Interval range = IntervalAnalysis(intervals)(at_most_zero);
        if (!range.bounded()) return;
        const Symbol *sum = used_.arena().new_symbol("predicate");
        intervals[sum] = {range.min, range.min == range.max ? range.max : min(range.max, 0)};
        changes_.emplace_back(variable, (sum->expr - rest) * scale);
        return;
    }
}

bool Accesses::is_invariant(Expr e) const {
    return !e->varies_in_time && llvm::none_of(variables_, [&](const Symbol *v) { return e->depends_on(v); });
}

void Accesses::narrow_by(Expr at_most_zero, SymbolIntervals &intervals) {
    for (const Symbol *variable : variables_) {
        int64_t scale = Linear(at_most_zero).coefficient_of(variable->expr);
        Expr rest = at_most_zero - variable->expr * scale;
        if (scale == 0 || rest->depends_on(variable)) continue;
        Expr least = IntervalAnalysis(intervals)(rest).min;
        if (!least) continue;
        Interval &range = intervals[variable];
        Expr limit = scale > 0 ? (0 - least) / scale : ceil_div(least, least.arena().index(-scale));
        if (Expr has_points = scale > 0 ? le(range.min, limit) : le(limit, range.max); !prover_.proves(has_points))
            used_ = both(used_, has_points);
        if (range.min == range.max) continue;
        if (scale > 0)
            range.max = prover_.least(range.max, limit);
        else
            range.min = prover_.greatest(range.min, limit);
    }
}

Region Accesses::region_of(const Func &func, const std::vector<llvm::ArrayRef<Expr>> &accesses) {
    // A regrouped reduction stores its total even where the predicate let nothing through.
    bool narrows = !nest_.regrouping || &func != nest_.instance->func;
    Region all = unused_region(func.dimensions, used_.arena());
    for (llvm::ArrayRef<Expr> coordinates : accesses) {
        Region region{{}, narrows ? used_ : box_.used};
        for (Expr coordinate : coordinates) {
            Interval found = (narrows ? *narrowed_ : *whole_)(coordinate), plain = found;
            if (!found.bounded()) refuse_unbounded(nest_, func, region.dimensions.size(), found);
            for (const auto &[variable, value] : changes_) {
                if (!narrows || !coordinate->depends_on(variable)) continue;
                Interval other = (*narrowed_)(substitute(coordinate, variable, value));
                if (other.min) found.min = prover_.greatest(found.min, other.min);
                if (other.max) found.max = prover_.least(found.max, other.max);
            }
            if (Expr has_points = le(found.min, found.max); found != plain && !prover_.proves(has_points))
                region.used = both(region.used, has_points);
            region.dimensions.push_back(found);
        }
        for (const auto &[symbol, value] : stand_ins_) {
            for (Interval &range : region.dimensions)
                range = {substitute(range.min, symbol, value), substitute(range.max, symbol, value)};
            region.used = substitute(region.used, symbol, value);
        }
        all = hull(all, region, prover_);
    }
    return all;
}

Region Accesses::reads(const Func &callee) {
    if (nest_.stage->external) return BoundsQuery(*nest_.stage, box_).input(callee, prover_);
    std::vector<llvm::ArrayRef<Expr>> accesses;
    for (Expr call : nest_.stage->calls)
        if (call->callee == callee.id) accesses.push_back(call->operands);
    return region_of(callee, accesses);
}

Region Accesses::writes() {
    std::vector<llvm::ArrayRef<Expr>> accesses{nest_.stage->coordinates};
    for (const PointStore &store : nest_.stage->earlier_stores) accesses.emplace_back(store.coordinates);
    return region_of(*nest_.instance->func, accesses);
}

Region unused_region(size_t dimensions, Arena &arena) {
    return {std::vector<Interval>(dimensions, {arena.index(0), arena.index(0)}), arena.boolean(false)};
}

Region hull(const Region &a, const Region &b, Prover &prover) {
    if (is_false(a.used) || is_false(b.used)) return is_false(a.used) ? b : a;
    Arena &arena = a.used.arena();
    std::vector<Expr> common, only_a, only_b = conjuncts(b.used);
    for (Expr part : conjuncts(a.used)) {
        (llvm::is_contained(only_b, part) ? common : only_a).push_back(part);
        llvm::erase(only_b, part);
    }
    Expr has_a = all_of(only_a, arena), has_b = all_of(only_b, arena);
    auto merge = [&](Expr of_a, Expr of_b, Expr of_both) { return select(has_a, select(has_b, of_both, of_a), of_b); };
    Region result{{}, both(all_of(common, arena), either(has_a, has_b))};
    for (const auto &[x, y] : llvm::zip_equal(a.dimensions, b.dimensions))
        result.dimensions.push_back(
            {merge(x.min, y.min, prover.least(x.min, y.min)), merge(x.max, y.max, prover.greatest(x.max, y.max))});
    return result;
}

bool follows_extern(const Region &region, llvm::ArrayRef<Level *> loops) {
    std::vector<Expr> bounds;
    for (const Interval &range : region.dimensions)
        if (range.bounded()) llvm::append_values(bounds, range.min, range.max);
    bool found = false;
    auto moves = [&](Expr e) {
        return llvm::any_of(loops, [&](const Level *loop) { return e->depends_on(loop->counter); });
    };
    post_order(bounds, moves, [&](Expr e) { found |= e.op() == Op::Query; });
    return found;
}

Region over_all_iterations(Region region, llvm::ArrayRef<Level *> loops) {
    Arena &arena = region.used.arena();
    for (Level *loop : loops) {
        IntervalAnalysis analysis({{loop->counter, {arena.index(0), loop->extent - 1}}});
        for (Interval &range : region.dimensions) {
            if (!range.bounded()) continue;
            Interval own = std::exchange(range, {analysis(range.min).min, analysis(range.max).max});
            if (!range.bounded() && follows_extern({{own}}, loop))
                refuse(ErrorKind::Bounds, loop->where,
                       fmt::format("a size must hold for every iteration of {}, but it follows from what an extern "
                                   "stage asks for in each.",
                                   loop->name()),
                       "Fix it with bound_storage, or leave that Func's storage inside the loop.");
            if (!range.bounded())
                refuse(ErrorKind::Bounds, loop->where,
                       fmt::format("the regions that the iterations of {} touch have no common bound.", loop->name()),
                       "Clamp the coordinates, or use TailStrategy::GuardWithIf.");
        }
        std::vector<Expr> parts = conjuncts(region.used);
        llvm::erase_if(parts, [&](Expr part) { return part->depends_on(loop->counter); });
        // What was known to hold around the loop is not in `region.used`.
        if (loop == loop->nest->loops.front()) llvm::append_range(parts, conjuncts(loop->nest->box.used));
        region.used = all_of(parts, arena);
    }
    return region;
}

} // namespace heddle::plan
