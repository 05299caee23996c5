#include "plan/secure_coordinates.h"

#include "arith/build.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

/// Whether some stage may compute values that nothing needs, from points that nothing wrote.
bool may_read_unwritten(const Program &program) {
    auto overshoots = [](const auto &step) {
        const auto *split = std::get_if<lang::Split>(&step);
        return split && lang::overshoots(split->tail);
    };
    return llvm::any_of(program.funcs, [&](const Func &func) {
        if (func.has_gaps) return true;
        if (func.source &&
            llvm::any_of(func.source->schedule.dimensions, [](const auto &each) { return each.pads_region(); }))
            return true;
        return llvm::any_of(func.stages, [&](const Stage &stage) {
            return !stage.needed_when.empty() || llvm::any_of(stage.source->schedule.steps, overshoots);
        });
    });
}

Expr clamp_to(Expr value, const Interval &bounds) {
    constexpr Range roomy{-(int64_t{1} << 60), int64_t{1} << 60};
    Range limits = intersect(Range::of(value.type()), roomy);
    for (const auto &[op, bound] : {std::pair(Op::Min, bounds.max), std::pair(Op::Max, bounds.min)})
        if (bound && bound->range.within(roomy))
            value = build(op, {value, cast(value.type(), max(min(bound, limits.max), limits.min))});
    return value;
}

bool reads_memory(Expr e) {
    return e->varies_in_time;
}

class Securer {
public:
    explicit Securer(const Program &program)
        : program_(program), freezes_(may_read_unwritten(program)),
          anywhere_(unbounded_variables(program), [this](Expr call) { return values_of(call); }),
          here_(SymbolIntervals(), [this](Expr call) { return values_of(call); }),
          coordinate_(reads_memory, [this](Expr original, Expr rebuilt) { return bounded(original, rebuilt); }),
          value_(reads_memory, [this](Expr, Expr rebuilt) { return with_secure_operands(rebuilt); }) {}

    /// Call for producers first: the ranges of their values come from the definitions as they then stand.
    void secure(Stage &stage) {
        for (Expr *coordinate : stage.stored_coordinates()) *coordinate = coordinate_(value_(*coordinate));
        for (Expr *result : stage.results()) *result = value_(*result);
        if (freezes_ && reads_memory(stage.data_condition))
            stage.data_condition = build(Op::Freeze, stage.data_condition);
    }

private:
    static SymbolIntervals unbounded_variables(const Program &program) {
        SymbolIntervals intervals;
        for (const Symbol *variable : program.variables) intervals[variable] = {};
        return intervals;
    }

    Interval values_of(Expr call) {
        const Func &callee = program_.funcs[call->callee];
        if (callee.is_input() || callee.is_extern() || callee.has_gaps || callee.source->stages.size() != 1)
            return interval_of_type(call.type(), call.arena());
        return anywhere_(callee.pure_values[call->value]);
    }

    Expr with_secure_operands(Expr e) {
        if (e.op() != Op::Call) return e;
        llvm::SmallVector<Expr, 4> coordinates;
        for (Expr coordinate : e->operands) coordinates.push_back(coordinate_(coordinate));
        return rebuild(e, coordinates);
    }

    Expr bounded(Expr original, Expr rebuilt) {
        bool from_float = (original.op() == Op::Cast || original.op() == Op::SaturatingCast) &&
                          original[0].type().is_float() && original.type().is_integer();
        if (original.op() != Op::Call && !from_float) return rebuilt;
        Expr value = freezes_ ? build(Op::Freeze, original) : original;
        return value.type().is_integer() && !value.type().is_bool() ? clamp_to(value, here_(original)) : value;
    }

    const Program &program_;
    bool freezes_;
    IntervalAnalysis anywhere_, here_;
    Rewriter coordinate_, value_;
};

} // namespace

void secure_coordinates(Program &program) {
    Securer securer(program);
    for (Func &func : program.funcs)
        for (Stage &stage : func.stages)
            if (!func.is_inlined) securer.secure(stage);
}

} // namespace heddle::plan
