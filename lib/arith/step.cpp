#include "arith/step.h"

#include "arith/build.h"
#include "arith/linear.h"
#include "arith/prover.h"
#include "ir/walk.h"

namespace heddle::ir {
namespace {

constexpr Direction unknown{true, true};
constexpr int max_solve_depth = 8;

Direction operator|(Direction a, Direction b) {
    return {a.rises || b.rises, a.falls || b.falls};
}

/// The direction after multiplying or dividing by a value in `factor`.
Direction scaled(Direction a, Range factor) {
    Direction flipped{a.falls, a.rises};
    return factor.min >= 0 ? a : factor.max <= 0 ? flipped : a | flipped;
}

Range sign_range(Expr e) {
    if (!e.type().is_float()) return e->range;
    return !is_const(e) ? Range{} : e->float_value() < 0 ? Range{-1, -1} : Range{1, 1};
}

Solution intersection(const Solution &a, const Solution &b) {
    if (!a.provided || !b.provided) return {};
    auto tighter = [](Op op, Expr x, Expr y) { return x && y ? build(op, {x, y}) : x ? x : y; };
    return {{tighter(Op::Max, a.counter.min, b.counter.min), tighter(Op::Min, a.counter.max, b.counter.max)},
            both(a.provided, b.provided)};
}

Solution solve_at_most_zero(Expr e, const Symbol *counter, int depth) {
    if (!e->depends_on(counter)) return {{}, le(e, 0)};
    auto [moving, fixed] = split_sum(e, [&](Expr atom) { return atom->depends_on(counter); });
    if (depth > max_solve_depth) return {};
    auto [atom, scale] = Linear(moving).terms.back();
    Expr rest = e - atom * scale, always = e.arena().boolean(true);
    auto with = [&, scale = scale](Expr value) { return solve_at_most_zero(rest + value * scale, counter, depth + 1); };
    switch (atom.op()) {
    case Op::Symbol:
        if (rest != fixed) return {};
        if (scale > 0) return {{{}, (0 - rest) / scale}, always};
        return {{(rest - scale - 1) / -scale, {}}, always};
    case Op::Min:
    case Op::Max:
        if ((atom.op() == Op::Max) == (scale > 0)) return intersection(with(atom[0]), with(atom[1]));
        return with(atom[atom[0]->depends_on(counter) ? 0 : 1]);
    case Op::Div: {
        if (!is_const(atom[1]) || rest != fixed) return {};
        Expr divisor = atom[1];
        if (scale > 0) return solve_at_most_zero(atom[0] - ((0 - rest) / scale + 1) * divisor + 1, counter, depth + 1);
        return solve_at_most_zero((rest - scale - 1) / -scale * divisor - atom[0], counter, depth + 1);
    }
    default: return {};
    }
}

} // namespace

Direction direction_of(Expr index, const Symbol *counter) {
    llvm::DenseMap<Expr, Direction> found;
    auto analyse = [&](Expr e) -> Direction {
        auto operand = [&](size_t i) { return found.lookup(e[i]); };
        auto is_fixed = [&](size_t i) { return !e[i]->depends_on(counter); };
        bool wraps = e.type().is_integer() && !e.type().is_index();
        switch (e.op()) {
        case Op::Symbol: return {true, false};
        case Op::Sum: {
            Direction all;
            for (size_t i = 0; i < e->operands.size(); i++)
                all = all | scaled(operand(i), {e->coefficients[i], e->coefficients[i]});
            return all;
        }
        case Op::Add: return wraps ? unknown : operand(0) | operand(1);
        case Op::Sub: return wraps ? unknown : operand(0) | scaled(operand(1), {-1, -1});
        case Op::Mul:
            if (!wraps && is_fixed(0)) return scaled(operand(1), sign_range(e[0]));
            [[fallthrough]];
        case Op::Div: return !wraps && is_fixed(1) ? scaled(operand(0), sign_range(e[1])) : unknown;
        case Op::Min:
        case Op::Max: return operand(0) | operand(1);
        case Op::Select: return is_fixed(0) ? operand(1) | operand(2) : unknown;
        case Op::Floor:
        case Op::Ceil:
        case Op::Round:
        case Op::Trunc: return operand(0);
        case Op::Cast: {
            bool keeps_order =
                !wraps || e[0]->range.fits(e.type()) || (e[0].type().is_index() && e.type() == int32_type);
            return keeps_order || (e[0].type().is_float() && !e.type().is_bool()) ? operand(0) : unknown;
        }
        default: return unknown;
        }
    };
    post_order(
        index, [&](Expr e) { return e->depends_on(counter); },
        [&](Expr e) {
            Direction direction = analyse(e);
            found[e] = direction;
        });
    return found.lookup(index);
}

Solution solve(Expr condition, const Symbol *counter) {
    Solution all{{}, condition.arena().boolean(true)};
    for (Expr part : conjuncts(condition)) {
        if (part->varies_in_time) return {};
        if (!part->depends_on(counter)) {
            all = intersection(all, {{}, part});
            continue;
        }
        if ((part.op() != Op::Le && part.op() != Op::Eq) || !part[0].type().is_index()) return {};
        all = intersection(all, solve_at_most_zero(part[0], counter, 0));
        if (part.op() == Op::Eq) all = intersection(all, solve_at_most_zero(0 - part[0], counter, 0));
    }
    return all;
}

} // namespace heddle::ir
