#include "arith/interval.h"

#include "arith/build.h"
#include "arith/linear.h"
#include "arith/special_values.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <cmath>
#include <utility>

namespace heddle::ir {
namespace {

/// A constant range beyond this is an accident of the type, and as a region it would only hide a missing clamp.
constexpr int64_t largest_meaningful_bound = int64_t{1} << 24;

constexpr Range roomy{-(int64_t{1} << 60), int64_t{1} << 60};
constexpr int max_cancelling_depth = 3;

bool overflows(Op op, Expr a, Expr b) {
    if (!a.type().is_index()) return false;
    if (op == Op::Add) return !Linear(a).try_add(Linear(b));
    if (op != Op::Mul || (!is_const(a) && !is_const(b))) return false;
    return is_const(b) ? !Linear().try_add(Linear(a), b->value) : !Linear().try_add(Linear(b), a->value);
}

Expr apply(Op op, Expr a, Expr b) {
    if (a && b && (op == Op::Min || op == Op::Max) && a.type().is_index() && !Linear(a).try_add(Linear(b), -1))
        return {};
    return a && b && !overflows(op, a, b) ? build(op, {a, b}, true) : Expr();
}

/// For the side of a min or max that either operand bounds.
Expr apply_to_present(Op op, Expr a, Expr b) {
    Expr of_both = apply(op, a, b);
    return of_both ? of_both : a ? a : b;
}

bool is_point(const Interval &a) {
    return a.min && a.min == a.max;
}

Interval hull(const Interval &a, const Interval &b) {
    return {apply(Op::Min, a.min, b.min), apply(Op::Max, a.max, b.max)};
}

Interval extremum(Op op, const Interval &a, const Interval &b) {
    if (op == Op::Min) return {apply(op, a.min, b.min), apply_to_present(op, a.max, b.max)};
    return {apply_to_present(op, a.min, b.min), apply(op, a.max, b.max)};
}

/// 1 if `e` is never negative, -1 if never positive, else 0.
int sign_of(Expr e) {
    if (e.type().is_float()) return !is_const(e) ? 0 : e->float_value() > 0 ? 1 : e->float_value() < 0 ? -1 : 0;
    return e->range.min >= 0 ? 1 : e->range.max <= 0 ? -1 : 0;
}

/// Mul, or Div by what does not change sign: monotone in each operand, so the extremes are at the corners.
Interval corners(Op op, const Interval &a, const Interval &b) {
    if (op == Op::Mul && is_point(a) && !is_point(b)) return corners(op, b, a);
    if (!is_point(b)) {
        if (!b.bounded()) return {};
        return hull(corners(op, a, {b.min, b.min}), corners(op, a, {b.max, b.max}));
    }
    Expr first = apply(op, a.min, b.min), last = apply(op, a.max, b.min);
    if (int sign = sign_of(b.min)) return sign > 0 ? Interval{first, last} : Interval{last, first};
    return {apply(Op::Min, first, last), apply(Op::Max, first, last)};
}

Interval negated(const Interval &a) {
    auto flip = [](Expr e) { return !e ? e : e.type().is_float() ? build(Op::Neg, e) : 0 - e; };
    return {flip(a.max), flip(a.min)};
}

Interval sum(const Interval &a, const Interval &b) {
    return {apply(Op::Add, a.min, b.min), apply(Op::Add, a.max, b.max)};
}

Interval absolute(const Interval &a, Expr zero) {
    Interval flipped = negated(a);
    return {apply_to_present(Op::Max, zero, apply_to_present(Op::Max, a.min, flipped.min)),
            apply(Op::Max, a.max, flipped.max)};
}

Interval choose(Expr condition, const Interval &a, const Interval &b) {
    if (is_const(condition)) return is_true(condition) ? a : b;
    return {a.min && b.min ? select(condition, a.min, b.min) : Expr(),
            a.max && b.max ? select(condition, a.max, b.max) : Expr()};
}

Interval quotient(const Interval &a, const Interval &b, Expr zero) {
    if (is_point(b)) return corners(Op::Div, a, b);
    Expr size = absolute(a, zero).max;
    if (!size) return {};
    Interval anywhere{b.min ? select(both(le(0, a.min), le(0, b.min)), zero, 0 - size) : 0 - size, size};
    return b.bounded() ? choose(le(1, b.min), corners(Op::Div, a, b), anywhere) : anywhere;
}

Interval truncated_quotient(const Interval &a, const Interval &b, Range dividend, Expr zero) {
    if (dividend.min >= 0) return quotient(a, b, zero);
    if (!is_point(b) || sign_of(b.min) <= 0) return sum(quotient(a, b, zero), {zero - 1, zero + 1});
    auto raised = [&](Expr bound) { return bound ? max(bound, min(bound + b.min - 1, 0)) : bound; };
    return corners(Op::Div, {raised(a.min), raised(a.max)}, b);
}

Interval product(Expr e, const Interval &a, const Interval &b, Expr zero) {
    if (e[0] != e[1]) return corners(Op::Mul, a, b);
    Interval size = absolute(a, zero);
    return {apply(Op::Mul, size.min, size.min), apply(Op::Mul, size.max, size.max)};
}

Interval intersection(const Interval &a, const Interval &b) {
    return {apply_to_present(Op::Max, a.min, b.min), apply_to_present(Op::Min, a.max, b.max)};
}

/// Or and Xor, where `mask` is the constant range of the operand that `b` bounds.
Interval set_or_flipped(Op op, const Interval &a, const Interval &b, Range mask, Expr zero) {
    Expr size = absolute(b, zero).max;
    if (!size) return {};
    Interval near = sum(a, {op == Op::Or ? zero : 0 - size, size});
    if (mask.min < 0) {
        // A negative mask also changes all of the high bits.
        Interval negative = op == Op::Or ? Interval{b.min, zero - 1} : sum(negated(a), {0 - size - 1, size - 1});
        return choose(le(0, b.min), near, mask.max < 0 ? negative : hull(near, negative));
    }
    if (!a.bounded() || mask.max >= largest_meaningful_bound) return near;
    auto group = int64_t(std::bit_ceil(uint64_t(mask.max) + 1));
    return intersection(near, {a.min / group * group, a.max / group * group + (group - 1)});
}

/// Whether `e` is never NaN, given its `point` if it has one, and the analysis's `results`. A Func's values are
/// believed if they are bounded, since a coordinate is clamped to what they imply.
Expr is_number(Expr e, Expr point, const auto &results) {
    Arena &arena = e.arena();
    if (!e.type().is_float()) return arena.boolean(true);
    if (point) return never_nan(point);
    if (e.op() == Op::Call) return arena.boolean(results.at(e).interval.bounded());
    auto found = results.find(eq(e, e));
    return found == results.end() ? arena.boolean(false) : cast(bool_type, found->second.interval.min);
}

/// Whether no bound that `a` has is infinite.
Expr is_finite(const Interval &a, Arena &arena) {
    return both(a.min ? never_infinite(a.min) : arena.boolean(true),
                a.max ? never_infinite(a.max) : arena.boolean(true));
}

/// The bounds of `e`, whose value before wrapping lies in `exact`.
Interval wrapped(Expr e, const Interval &exact) {
    Type type = e.type();
    Range limits = Range::of(type);
    if (type == int32_type && e.op() == Op::Cast) {
        // Arithmetic on int32 must not overflow, but a cast to it wraps, and a clamp of the result must still hold.
        if (!exact.bounded()) return {};
        Expr fits = both(le(limits.min, exact.min), le(exact.max, limits.max));
        return is_false(fits) ? Interval{}
                              : choose(fits, exact, {e.arena().index(limits.min), e.arena().index(limits.max)});
    }
    if (type.is_signed() && type.bits >= 32 && (e.op() != Op::Cast || exact.bounded())) return exact;
    Interval whole = interval_of_type(type, e.arena());
    // No select can choose an open bound, and the ranges of `exact` differ from one loop level to the next.
    if (!whole.bounded()) return e->range.bounded() ? exact : whole;
    if (!exact.bounded()) return whole;
    if (hull(exact.min->range, exact.max->range).fits(type)) return exact;
    return choose(both(le(limits.min, exact.min), le(exact.max, limits.max)), exact, whole);
}

/// A sum that is too small by at most `excess`.
struct Regrouped {
    Linear sum;
    int64_t excess = 0;
};

bool has_small_divisor(Expr atom, Op op) {
    return atom.op() == op && is_const(atom[1]) && atom[1]->value > 0 && atom[1]->value < largest_meaningful_bound;
}

/// Finds terms that move together: a - a % c is c * (a / c), and a / c - b / c is (a - b) / c or one more.
std::optional<Regrouped> regroup_divisions(const Linear &e) {
    for (const auto &[atom, scale] : e.terms) {
        if (std::abs(scale) >= largest_meaningful_bound) continue;
        Regrouped result{e};
        if (has_small_divisor(atom, Op::Mod)) {
            Linear dividend(atom[0]);
            auto cancels = [&, scale = scale](const Term &inner) {
                return std::abs(inner.coefficient) < largest_meaningful_bound &&
                       e.coefficient_of(inner.atom) == -scale * inner.coefficient;
            };
            Expr quotient = atom[0] / atom[1]->value;
            if (llvm::all_of(dividend.terms, cancels) && result.sum.try_add(Linear(atom), -scale) &&
                result.sum.try_add(dividend, scale) && result.sum.try_add(Linear(quotient), -scale * atom[1]->value) &&
                result.sum.terms.size() < e.terms.size())
                return result;
        } else if (has_small_divisor(atom, Op::Div) && scale > 0) {
            for (const auto &[other, other_scale] : e.terms) {
                if (other.op() != Op::Div || other[1] != atom[1] || other_scale != -scale) continue;
                Linear difference(atom[0]);
                size_t apart = difference.terms.size() + Linear(other[0]).terms.size();
                if (!difference.try_add(Linear(other[0]), -1) || difference.terms.size() == apart) continue;
                result.excess = scale;
                if (result.sum.try_add(Linear(atom), -scale) && result.sum.try_add(Linear(other), scale) &&
                    result.sum.try_add(Linear(difference.to_expr(atom.arena()) / atom[1]->value), scale) &&
                    result.sum.terms.size() < e.terms.size())
                    return result;
                break;
            }
        }
    }
    return std::nullopt;
}

} // namespace

Interval interval_of_type(Type type, Arena &arena) {
    if (!type.is_integer() || (type.is_signed() && type.bits >= 32)) return {};
    Range range = Range::of(type);
    return {arena.index(range.min), range.has_max() ? arena.index(range.max) : Expr()};
}

bool IntervalAnalysis::varies(Expr e) const {
    return e->varies_in_time || llvm::any_of(e->free_symbols, [&](const Symbol *s) { return symbols_.contains(s); });
}

Expr IntervalAnalysis::point_of(Expr e) const {
    auto found = results_.find(e);
    return found == results_.end() ? e : found->second.point;
}

Interval IntervalAnalysis::interval_of(Expr e) const {
    Expr point = point_of(e);
    if (!point) return results_.at(e).interval;
    if (e.type().is_integer()) {
        if (!e.type().is_signed() && !point->range.bounded() && !e->range.bounded())
            return interval_of_type(e.type(), e.arena());
        point = cast(index_type, point);
    }
    return {point, point};
}

Interval IntervalAnalysis::operator()(Expr root) {
    post_order(
        root, [&](Expr e) { return !results_.contains(e) && varies(e); },
        [&](Expr e) {
            Result result = analyse(e);
            results_[e] = result;
        });
    return interval_of(root);
}

IntervalAnalysis::Result IntervalAnalysis::analyse(Expr e) {
    Arena &arena = e.arena();
    if (e.op() == Op::Symbol) {
        Interval given = symbols_.at(e->symbol);
        return {is_point(given) ? given.min : Expr(), given};
    }
    if (e.op() == Op::Call && values_of_call_) return {{}, values_of_call_(e)};
    if (!e->varies_in_time && llvm::all_of(e->operands, [&](Expr operand) { return bool(point_of(operand)); })) {
        llvm::SmallVector<Expr, 4> points;
        for (Expr operand : e->operands) points.push_back(point_of(operand));
        return {rebuild(e, points), {}};
    }
    if (!e.type().is_integer()) return {{}, e->varies_in_time && !values_of_call_ ? Interval{} : float_rule(e)};
    Interval found = integer_rule(e);
    if (e.type().bits == 64 && !e.type().is_index()) {
        // The bounds of 64-bit values must not overflow, and must leave room for arithmetic on them.
        bool multiplies = e.op() == Op::Mul || e.op() == Op::Shl || (e.op() == Op::Shr && e[1]->range.min < 0);
        if (multiplies && !e->range.bounded()) found = {};
        for (Expr *bound : {&found.min, &found.max})
            if (*bound && is_const(*bound) && !(*bound)->range.within(roomy)) *bound = {};
    }
    Interval known{e->range.min > -largest_meaningful_bound ? arena.index(e->range.min) : Expr(),
                   e->range.max < largest_meaningful_bound ? arena.index(e->range.max) : Expr()};
    if (e.op() == Op::And || e.op() == Op::Or || e.op() == Op::Xor) return {{}, intersection(found, known)};
    return {{}, {found.min ? found.min : known.min, found.max ? found.max : known.max}};
}

/// The operations that give one of their operands.
Interval IntervalAnalysis::choice_rule(Expr e) {
    Interval a = interval_of(e[0]), b = interval_of(e->operands.back());
    switch (e.op()) {
    case Op::Min:
    case Op::Max: return extremum(e.op(), a, b);
    case Op::Select: return point_of(e[0]) ? choose(point_of(e[0]), interval_of(e[1]), b) : hull(interval_of(e[1]), b);
    default: return a;
    }
}

/// Bounding each term alone is loose where an atom hides one of the others, as in lo + 4 * ((hi - lo + 4) / 4). So
/// such an atom is also opened up, and the tighter answer kept.
Interval IntervalAnalysis::sum_rule(const Linear &e, Arena &arena, int depth) {
    Interval total{arena.index(e.constant), arena.index(e.constant)};
    for (const Term &term : e.terms) {
        Expr coefficient = arena.index(term.coefficient);
        total = sum(total, corners(Op::Mul, interval_of(term.atom), {coefficient, coefficient}));
    }
    if (std::optional<Regrouped> simpler = depth > 0 ? regroup_divisions(e) : std::nullopt) {
        Interval other = (*this)(simpler->sum.to_expr(arena));
        return intersection(total, sum(other, {arena.index(0), arena.index(simpler->excess)}));
    }
    for (const auto &[atom, scale] : llvm::reverse(e.terms)) {
        bool is_exact_division = atom.op() == Op::Div && is_const(atom[1]) && scale % atom[1]->value == 0;
        if (depth == 0 || !varies(atom) || (!is_exact_division && atom.op() != Op::Min && atom.op() != Op::Max))
            continue;
        int64_t factor = is_exact_division ? scale / atom[1]->value : scale;
        auto cancels = [&](Expr arm) {
            return llvm::any_of(Linear(arm).terms, [&](const Term &inner) {
                int64_t outer = e.coefficient_of(inner.atom);
                return outer != 0 && (outer > 0) != ((inner.coefficient > 0) == (factor > 0)) && varies(inner.atom);
            });
        };
        if (llvm::none_of(atom->operands, cancels)) continue;
        auto with = [&, atom = atom, scale = scale](Expr arm) {
            Linear opened = e;
            return opened.try_add(Linear(atom), -scale) && opened.try_add(Linear(arm), factor)
                       ? sum_rule(opened, arena, depth - 1)
                       : Interval{};
        };
        Interval other = with(atom[0]);
        if (is_exact_division) {
            Expr dropped = arena.index(factor - scale); // By rounding down, at most.
            other = sum(other, {min(dropped, 0), max(dropped, 0)});
        } else {
            other = extremum((atom.op() == Op::Min) == (scale > 0) ? Op::Min : Op::Max, other, with(atom[1]));
        }
        return intersection(total, other);
    }
    return total;
}

Interval IntervalAnalysis::integer_rule(Expr e) {
    Arena &arena = e.arena();
    Type type = e.type();
    Expr zero = arena.index(0);
    if (type.is_bool()) return {};
    Interval a = e->operands.empty() ? Interval{} : interval_of(e[0]);
    Interval b = e->operands.size() < 2 ? Interval{} : interval_of(e[1]);
    auto wrap = [&](const Interval &exact) { return wrapped(e, exact); };
    switch (e.op()) {
    case Op::Sum: return sum_rule(Linear(e), arena, max_cancelling_depth);
    case Op::Add: return wrap(sum(a, b));
    case Op::Sub: return wrap(sum(a, negated(b)));
    case Op::Mul: {
        if (type.is_signed() || type.bits != 32 || !a.bounded()) return wrap(product(e, a, b, zero));
        // The exact product of two uint32 values may not fit in an index.
        int64_t half = Range::of(int32_type).max;
        return choose(le(a.max, half), wrap(corners(Op::Mul, {min(a.min, half), min(a.max, half)}, b)),
                      interval_of_type(type, arena));
    }
    case Op::Div: return wrap(quotient(a, b, zero));
    case Op::DivTrunc: return wrap(truncated_quotient(a, b, e[0]->range, zero));
    case Op::Mod:
    case Op::ModTrunc: {
        Expr size = absolute(b, zero).max;
        Expr most = size ? max(size - 1, 0) : Expr();
        return {e.op() == Op::Mod || e[0]->range.min >= 0 ? zero : negated({most, most}).min, most};
    }
    case Op::Popcount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return {zero, arena.index(e[0].type().bits)};
    case Op::Abs: return absolute(a, zero);
    case Op::AbsDiff: return absolute(sum(a, negated(b)), zero);
    case Op::Not: return type.is_signed() ? sum(negated(a), {zero - 1, zero - 1}) : Interval{};
    case Op::And:
        if (is_const(e[1]) && e[1]->range.max < 0 && e[1]->range.bounded()) // Clears at most the bits of ~mask.
            return sum(a, {zero + e[1]->value + 1, zero});
        if (is_const(e[1]) && !type.is_signed() && type.bits < 64)
            return intersection(sum(a, {b.min - Range::of(type).max, zero}), {zero, b.max});
        if (point_of(e[1]) && b.bounded() && !is_const(e[1]) && a.bounded())
            return choose(le(0, b.min), {zero, b.max}, sum(a, {b.min + 1, zero}));
        return {};
    case Op::Or:
    case Op::Xor: return wrap(set_or_flipped(e.op(), a, b, e[1]->range, zero));
    case Op::Shl:
    case Op::Shr: {
        if (!b.bounded()) return {};
        auto power = [&](Expr n) {
            Type wide{TypeCode::Int, 64};
            return cast(index_type, build(Op::Shl, {arena.integer(wide, 1), cast(wide, min(max(n, 0), 31))}));
        };
        if (e.op() == Op::Shr && is_const(e[1]) && e[1]->range.within({0, 60}))
            return quotient(a, {zero + (int64_t{1} << e[1]->value), zero + (int64_t{1} << e[1]->value)}, zero);
        if (type.bits == 64 && !e[1]->range.within({-31, 31})) return {};
        // Counts past 31 leave only the sign, or overflow.
        Interval left = e.op() == Op::Shl ? b : negated(b);
        Interval raised = corners(Op::Mul, a, {power(left.min), power(left.max)});
        Interval result = corners(Op::Div, raised, {power(0 - left.max), power(0 - left.min)});
        if (e[1]->range.max > 31 || e[1]->range.min < -31)
            result = choose(both(le(-31, b.min), le(b.max, 31)), result, hull(result, {zero, zero}));
        return wrap(result);
    }
    case Op::Min:
    case Op::Max:
    case Op::Select:
    case Op::Freeze: return choice_rule(e);
    case Op::Cast:
    case Op::SaturatingCast: {
        Type from = e[0].type();
        if (from.is_float()) {
            if (!a.bounded() || type.bits == 64) return interval_of_type(type, arena);
            Interval numbers{cast(index_type, cast(type, a.min)), cast(index_type, cast(type, a.max))};
            return choose(is_number(e[0], point_of(e[0]), results_), numbers, hull(numbers, {zero, zero}));
        }
        if (type.is_index() || (from.is_index() && type == int32_type) || e[0]->range.fits(type)) return a;
        if (e.op() == Op::Cast) return wrapped(e, a);
        Interval whole = interval_of_type(type, arena), limits = whole;
        if (type == int32_type) limits = {zero + Range::of(type).min, zero + Range::of(type).max};
        auto saturate = [&](Expr bound, Expr fallback) {
            return bound ? apply_to_present(Op::Max, apply_to_present(Op::Min, bound, limits.max), limits.min)
                         : fallback;
        };
        return {saturate(a.min, whole.min), saturate(a.max, whole.max)};
    }
    default: return interval_of_type(type, arena);
    }
}

/// The bounds hold every value but NaN, and are NaN themselves only if every value is. Whether there may be a NaN is
/// recorded as the bounds of e == e.
Interval IntervalAnalysis::float_rule(Expr e) {
    Arena &arena = e.arena();
    Type type = e.type();
    if (!type.is_float()) return {};
    Expr first = e[e.op() == Op::Select ? 1 : 0], last = e->operands.back(), zero = arena.real(type, 0);
    Interval a = interval_of(first), b = interval_of(last);
    Expr a_is_number = is_number(first, point_of(first), results_),
         b_is_number = is_number(last, point_of(last), results_);
    auto result = [&](const Interval &bounds, Expr makes_no_nan) {
        Expr certain = both(both(a_is_number, b_is_number), makes_no_nan);
        results_[eq(e, e)] = {{}, {cast(index_type, certain), arena.index(1)}};
        return bounds;
    };
    Expr always = arena.boolean(true);
    // Arithmetic makes a NaN only of an infinity, or by dividing by zero.
    auto arithmetic = [&](const Interval &bounds) {
        if (is_ordinary_constant(last) || (is_ordinary_constant(first) && e.op() != Op::Div))
            return result(bounds, always);
        Expr a_finite = is_finite(a, arena), b_finite = is_finite(b, arena);
        bool adds = e.op() == Op::Add || e.op() == Op::Sub;
        if (adds && ((a.bounded() && is_true(a_finite)) || (b.bounded() && is_true(b_finite))))
            return result(bounds, always);
        Expr is_tame = both(a_finite, b_finite);
        if (e.op() == Op::Div && b.bounded()) is_tame = both(is_tame, negate(both(le(b.min, zero), le(zero, b.max))));
        return result(choose(is_tame, bounds, {arena.real(type, -INFINITY), arena.real(type, INFINITY)}),
                      both(is_tame, arena.boolean(a.bounded() && b.bounded())));
    };
    auto monotone = [&](auto map) { return Interval{a.min ? map(a.min) : Expr(), a.max ? map(a.max) : Expr()}; };
    switch (e.op()) {
    case Op::Add: return arithmetic(sum(a, b));
    case Op::Sub: return arithmetic({apply(Op::Sub, a.min, b.max), apply(Op::Sub, a.max, b.min)});
    case Op::Mul: return first == last ? result(product(e, a, b, zero), always) : arithmetic(corners(Op::Mul, a, b));
    case Op::Div: return arithmetic(corners(Op::Div, a, b));
    case Op::Neg: return result(negated(a), always);
    case Op::Abs: return result(absolute(a, zero), always);
    case Op::Min:
    case Op::Max: {
        // If the first is NaN, the result is the second.
        Interval bounds = choice_rule(e);
        return result(choose(std::exchange(a_is_number, always), bounds, hull(bounds, b)), always);
    }
    case Op::Select:
        if (Expr condition = point_of(e[0])) a_is_number = b_is_number = select(condition, a_is_number, b_is_number);
        if (point_of(e[0]) || !b.bounded()) return result(choice_rule(e), always);
        return result(choose(either(b_is_number, eq(b.min, b.min)), choice_rule(e), a), always);
    case Op::Freeze: return result(a, always);
    case Op::Sqrt: {
        Expr has_root = a.min ? le(zero, a.min) : negate(always);
        if (!a.min) a.min = zero;
        return result(monotone([&](Expr bound) { return build(Op::Sqrt, max(zero, bound), true); }), has_root);
    }
    case Op::Floor:
    case Op::Ceil:
    case Op::Round:
    case Op::Trunc: return result(monotone([&](Expr bound) { return build(e.op(), bound, true); }), always);
    case Op::Cast:
    case Op::SaturatingCast: return result(monotone([&](Expr bound) { return cast(type, bound); }), always);
    case Op::Exp:
    case Op::Log: {
        // The computed functions rise only to within their error, which differs between targets.
        auto widened = [&](Op outwards, Expr bound) {
            if (!bound) return bound;
            Expr value = build(e.op(), bound, true);
            return apply(outwards, apply(Op::Mul, value, arena.real(type, 1 - 0x1p-16)),
                         apply(Op::Mul, value, arena.real(type, 1 + 0x1p-16)));
        };
        if (e.op() == Op::Log)
            return result(
                {widened(Op::Min, apply(Op::Max, zero, a.min)), widened(Op::Max, apply(Op::Max, zero, a.max))},
                a.min ? le(zero, a.min) : negate(always));
        Expr least = a.min ? select(le(zero, a.min), arena.real(type, 1), zero) : zero;
        return result({apply_to_present(Op::Max, widened(Op::Min, a.min), least), widened(Op::Max, a.max)}, always);
    }
    case Op::Sin:
    case Op::Cos:
        return result({arena.real(type, -1), arena.real(type, 1)},
                      both(is_finite(a, arena), arena.boolean(a.bounded())));
    case Op::Tanh:
    case Op::Erf: return result({arena.real(type, -1), arena.real(type, 1)}, always);
    default: return {};
    }
}

} // namespace heddle::ir
