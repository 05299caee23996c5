#include "lang/stage_editor.h"

#include "lang/checks.h"
#include "lang/define.h"
#include "lang/revision.h"

#include <algorithm>

namespace heddle::lang {

size_t find_loop(const StageSchedule &schedule, const std::string &name, const std::string &what,
                 SourceLocation where) {
    std::vector<std::string> names;
    for (const Loop &loop : schedule.loops) {
        const std::string &candidate = schedule.variables[loop.variable].name;
        if (candidate == name) return names.size();
        names.push_back(candidate == Var::outermost().name() ? "Var::outermost()" : candidate);
    }
    refuse(ErrorKind::Schedule, where, fmt::format("{} names the loop {}, which the stage does not have.", what, name),
           fmt::format("Its loops, from the innermost, are: {}.", join(names)));
}

StageEditor::StageEditor(const Stage &stage, const char *directive, SourceLocation where)
    : function_(*Handles::function(stage)), stage_(Handles::index(stage)), branch_(Handles::branch(stage)),
      what_(fmt::format("{}.{}()", stage.name(), directive)), where_(where) {
    require_defined(function_, what_, ErrorKind::Schedule, where);
    schedule_ = edited();
}

StageSchedule &StageEditor::edited() {
    Definition &definition = function_.stages[stage_];
    return branch_ < 0 ? definition.schedule : definition.specializations[branch_].schedule;
}

void StageEditor::split(const std::string &whole, const std::string &outer, const std::string &inner,
                        const Expr &factor, TailStrategy tail) {
    const size_t place = find_loop(schedule_, whole, what_, where_);
    const Node size = parameter_index(factor, ErrorKind::Schedule, "The factor of " + what_, where_);
    if (size->op == ir::Op::Const && size->value < 1)
        refuse(fmt::format("splits {} by {}", whole, size->value), "Give a factor of at least 1.");
    if (outer == inner) refuse(fmt::format("calls both new loops {}", inner), "Give them different names.");
    if (outer != whole) check_unused(outer);
    if (inner != whole) check_unused(inner);

    const Loop old = schedule_.loops[place];
    const bool is_reduction = schedule_.variables[old.variable].is_reduction;
    const Split step{
        old.variable, add_variable(outer, is_reduction), add_variable(inner, is_reduction), size, checked_tail(tail),
        where_};
    schedule_.steps.emplace_back(step);
    schedule_.loops[place] = {step.outer, old.kind, where_, old.partitioning};
    schedule_.loops.insert(schedule_.loops.begin() + static_cast<ptrdiff_t>(place),
                           {step.inner, old.kind, where_, old.partitioning, old.in_extern});
}

void StageEditor::fuse(const std::string &inner, const std::string &outer, const std::string &fused) {
    const size_t inner_place = find_loop(schedule_, inner, what_, where_);
    const size_t outer_place = find_loop(schedule_, outer, what_, where_);
    if (inner == outer) refuse(fmt::format("fuses {} with itself", inner), "Name two different loops.");
    if (fused != inner && fused != outer) check_unused(fused);

    const int first = schedule_.loops[inner_place].variable, second = schedule_.loops[outer_place].variable;
    const bool is_reduction = schedule_.variables[first].is_reduction || schedule_.variables[second].is_reduction;
    const Fuse step{first, second, add_variable(fused, is_reduction), where_};
    schedule_.steps.emplace_back(step);
    schedule_.loops[inner_place].variable = step.fused;
    schedule_.loops[inner_place].where = where_;
    schedule_.loops[inner_place].in_extern = false;
    schedule_.loops.erase(schedule_.loops.begin() + static_cast<ptrdiff_t>(outer_place));
}

void StageEditor::rename(const std::string &old_name, const std::string &new_name) {
    const size_t place = find_loop(schedule_, old_name, what_, where_);
    if (new_name != old_name) check_unused(new_name);
    schedule_.variables[schedule_.loops[place].variable].name = new_name;
}

void StageEditor::reorder(const std::vector<std::string> &innermost_first) {
    std::vector<size_t> places;
    std::vector<Loop> moved;
    for (const std::string &name : innermost_first) {
        const size_t place = find_loop(schedule_, name, what_, where_);
        if (std::ranges::count(places, place) != 0) refuse(fmt::format("names {} twice", name), "Name each loop once.");
        places.push_back(place);
        moved.push_back(schedule_.loops[place]);
    }
    std::ranges::sort(places);
    for (size_t i = 0; i < places.size(); i++) {
        if (schedule_.loops[places[i]].variable != moved[i].variable) moved[i].where = where_;
        schedule_.loops[places[i]] = moved[i];
    }
}

void StageEditor::set_kind(const std::string &loop, ir::LoopKind kind) {
    Loop &found = schedule_.loops[find_loop(schedule_, loop, what_, where_)];
    found.kind = kind;
    found.in_extern = false;
    found.where = where_;
}

void StageEditor::add_outer_loop(const std::string &name, ir::LoopKind kind) {
    const int variable = add_variable(unused_name(name), false);
    schedule_.variables[variable].origin = LoopVariable::Origin::Outermost;
    schedule_.loops.insert(schedule_.loops.end() - 1, {variable, kind, where_});
}

void StageEditor::check_device(DeviceAPI device) const {
    if (device != DeviceAPI::Default_GPU && device != DeviceAPI::CUDA)
        refuse("names a device API other than CUDA, which is the only one that Heddle has",
               "Use DeviceAPI::CUDA or DeviceAPI::Default_GPU.");
}

std::string StageEditor::unused_name(const std::string &wanted) const {
    std::string name = wanted;
    for (int number = 2; has_loop(name); number++) name = wanted + std::to_string(number);
    return name;
}

void StageEditor::refuse(const std::string &cause, const std::string &remedy) const {
    heddle::refuse(ErrorKind::Schedule, where_, fmt::format("{} {}.", what_, cause), remedy);
}

void StageEditor::commit() {
    const std::string outermost = Var::outermost().name();
    if (!has_loop(outermost)) { // It has been split, fused or renamed.
        const int variable = add_variable(outermost, false);
        schedule_.variables[variable].origin = LoopVariable::Origin::Outermost;
        schedule_.loops.push_back({variable, ir::LoopKind::Serial, where_});
    }
    if (schedule_.variables[schedule_.loops.back().variable].name != outermost)
        refuse("puts Var::outermost() inside another loop", "Leave it outermost.");
    schedule_.touched = true;
    edited() = std::move(schedule_);
    function_.revision = next_revision();
}

bool StageEditor::has_loop(const std::string &name) const {
    return std::ranges::any_of(schedule_.loops,
                               [&](const Loop &loop) { return schedule_.variables[loop.variable].name == name; });
}

void StageEditor::check_unused(const std::string &name) const {
    if (has_loop(name))
        refuse(fmt::format("makes a loop called {}, but the stage already has one", name), "Use a new Var for it.");
}

int StageEditor::add_variable(const std::string &name, bool is_reduction) {
    schedule_.variables.push_back({.name = name, .is_reduction = is_reduction});
    return static_cast<int>(schedule_.variables.size()) - 1;
}

Tail StageEditor::checked_tail(TailStrategy tail) const {
    switch (tail) {
    case TailStrategy::Auto: return Tail::Auto;
    case TailStrategy::RoundUp: return Tail::RoundUp;
    case TailStrategy::GuardWithIf: return Tail::GuardWithIf;
    // Each of these two masks one kind of access and leaves the other open, so masking both keeps its promise.
    case TailStrategy::PredicateLoads:
    case TailStrategy::PredicateStores:
    case TailStrategy::Predicate: return Tail::Predicate;
    case TailStrategy::ShiftInwards: return Tail::ShiftInwards;
    case TailStrategy::ShiftInwardsAndBlend: return Tail::ShiftInwardsAndBlend;
    case TailStrategy::RoundUpAndBlend: return Tail::RoundUpAndBlend;
    }
    refuse("names no TailStrategy", "Use one of its enumerators.");
}

} // namespace heddle::lang
