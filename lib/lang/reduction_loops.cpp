#include "lang/reduction_loops.h"

#include "lang/nodes.h"
#include "support/diagnostics.h"

#include <algorithm>

namespace heddle::lang {

namespace {

using ir::Op;

Node number(int64_t value) {
    return make_constant(ir::int32_type, value);
}

/// Keeps constant extents constants, and leaves out a zero min.
Node folded(Op op, const Node &a, const Node &b) {
    if ((op == Op::Add || op == Op::Sub) && b->op == Op::Const && b->value == 0) return a;
    Node result = make_binary(op, a, b);
    const std::optional<int64_t> value = integer_value(result);
    return value ? number(*value) : result;
}

} // namespace

ReductionLoops::ReductionLoops(const Definition &update, const std::string &what, SourceLocation where)
    : update_(update) {
    const std::vector<LoopVariable> &all = update.schedule.variables;
    variables_.resize(update.domain->variables.size());
    for (int v = 0; v < static_cast<int>(all.size()); v++) {
        if (all[v].origin != LoopVariable::Origin::Reduction) continue;
        variables_[all[v].position] = v;
        extents_[v] = folded(Op::Max, update.domain->variables[all[v].position].extent, number(0));
    }

    for (const auto &step : update.schedule.steps) {
        if (const auto *split = std::get_if<Split>(&step); split && all[split->whole].is_reduction) {
            if (split->tail == Tail::RoundUp || split->tail == Tail::ShiftInwards)
                refuse(ErrorKind::Schedule, where,
                       fmt::format("{} follows a split of the RVar {} whose tail would add or repeat points.", what,
                                   all[split->whole].name),
                       "Split it with TailStrategy::GuardWithIf, or with no tail strategy.");
            apply(*split);
        } else if (const auto *fuse = std::get_if<Fuse>(&step); fuse && all[fuse->fused].is_reduction) {
            if (all[fuse->inner].is_reduction != all[fuse->outer].is_reduction)
                refuse(ErrorKind::Schedule, where,
                       fmt::format("{} cannot separate {}, which fuses an RVar with a pure Var.", what,
                                   all[fuse->fused].name),
                       "Call rfactor() first, and fuse afterwards.");
            apply(*fuse);
        }
    }
}

void ReductionLoops::apply(const Split &split) {
    const Node factor = folded(Op::Max, split.factor, number(1));
    extents_[split.inner] = factor;
    extents_[split.outer] =
        folded(Op::Add, folded(Op::Div, folded(Op::Sub, extents_.at(split.whole), number(1)), factor), number(1));
    const auto place = std::ranges::find(variables_, split.whole);
    *place = split.outer;
    variables_.insert(place, split.inner);
}

void ReductionLoops::apply(const Fuse &fuse) {
    extents_[fuse.fused] = folded(Op::Mul, extents_.at(fuse.inner), extents_.at(fuse.outer));
    const auto inner = std::ranges::find(variables_, fuse.inner), outer = std::ranges::find(variables_, fuse.outer);
    keeps_order_ = keeps_order_ && outer == inner + 1;
    *inner = fuse.fused;
    variables_.erase(outer);
}

Node ReductionLoops::min_of(int variable) const {
    const LoopVariable &loop = update_.schedule.variables[variable];
    return loop.origin == LoopVariable::Origin::Reduction ? update_.domain->variables[loop.position].min : number(0);
}

DomainVariable ReductionLoops::range(int variable) const {
    const LoopVariable &loop = update_.schedule.variables[variable];
    const bool is_original = loop.origin == LoopVariable::Origin::Reduction;
    return {loop.name, min_of(variable),
            is_original ? update_.domain->variables[loop.position].extent : extents_.at(variable)};
}

ReductionLoops::Point ReductionLoops::point_at(std::map<int, Node> values) const {
    const StageSchedule &schedule = update_.schedule;
    Point point;
    const auto offset = [&](int variable) { return folded(Op::Sub, values.at(variable), min_of(variable)); };
    const auto set_offset = [&](int variable, const Node &value) {
        values[variable] = folded(Op::Add, value, min_of(variable));
    };

    for (size_t i = schedule.steps.size(); i-- > 0;) {
        if (const auto *split = std::get_if<Split>(&schedule.steps[i]); split && extents_.contains(split->whole)) {
            const Node &factor = extents_.at(split->inner), &extent = extents_.at(split->whole);
            const Node whole = folded(Op::Add, folded(Op::Mul, offset(split->outer), factor), offset(split->inner));
            set_offset(split->whole, whole);
            const bool divides =
                factor->op == Op::Const && extent->op == Op::Const && extent->value % factor->value == 0;
            if (!divides) point.is_inside = make_conjunction(point.is_inside, make_binary(Op::Lt, whole, extent));
        } else if (const auto *fuse = std::get_if<Fuse>(&schedule.steps[i]); fuse && extents_.contains(fuse->fused)) {
            set_offset(fuse->inner, folded(Op::Mod, offset(fuse->fused), extents_.at(fuse->inner)));
            set_offset(fuse->outer, folded(Op::Div, offset(fuse->fused), extents_.at(fuse->inner)));
        }
    }

    point.rvars.resize(update_.domain->variables.size());
    for (const auto &[variable, value] : values)
        if (schedule.variables[variable].origin == LoopVariable::Origin::Reduction)
            point.rvars[schedule.variables[variable].position] = value;
    return point;
}

} // namespace heddle::lang
