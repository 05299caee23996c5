#include "autoschedule/reach.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::autoschedule {

using namespace ir;

namespace {

constexpr double rounding_slack = 1e-3;

double limited(double value) {
    return std::isnan(value) ? 0 : std::clamp(value, -far, far);
}

/// No bound stays no bound.
double scaled_bound(double bound, double factor) {
    return std::abs(bound) >= far && factor != 0 ? std::copysign(far, bound * factor) : limited(bound * factor);
}

double added_bound(double a, double b) {
    return std::abs(a) >= far ? a : std::abs(b) >= far ? b : limited(a + b);
}

Reach between(double low, double high) {
    return {.low = limited(low), .high = limited(high)};
}

double least(const Reach &reach) {
    return reach.slopes.empty() ? reach.low : reach.floor;
}

double greatest(const Reach &reach) {
    return reach.slopes.empty() ? reach.high : reach.ceiling;
}

void inherit(Reach &reach, const Reach &part) {
    reach.scrambled |= part.scrambled;
    reach.inexact |= part.inexact;
    reach.has_parameter |= part.has_parameter;
    reach.has_parameter_limit |= part.has_parameter_limit;
    if (!reach.unknown) reach.unknown = part.unknown;
}

Reach scaled(Reach reach, double factor) {
    for (Reach::Slope &slope : reach.slopes) slope.step = limited(slope.step * factor);
    for (double *bound : {&reach.low, &reach.high, &reach.floor, &reach.ceiling}) *bound = scaled_bound(*bound, factor);
    if (factor < 0) {
        std::swap(reach.low, reach.high);
        std::swap(reach.floor, reach.ceiling);
    }
    return reach;
}

Reach sum(Reach a, const Reach &b) {
    const double floor = added_bound(least(a), least(b)), ceiling = added_bound(greatest(a), greatest(b));
    for (const Reach::Slope &slope : b.slopes) {
        auto *at = llvm::lower_bound(a.slopes, slope.axis, [](const auto &own, int axis) { return own.axis < axis; });
        if (at == a.slopes.end() || at->axis != slope.axis) at = a.slopes.insert(at, {slope.axis, 0});
        at->step += slope.step;
    }
    a.low = added_bound(a.low, b.low);
    a.high = added_bound(a.high, b.high);
    if (!a.slopes.empty()) std::tie(a.floor, a.ceiling) = std::pair(floor, ceiling);
    inherit(a, b);
    return a;
}

/// To a whole number, by up to `down` and `up`.
Reach rounded(Reach reach, double down, double up) {
    if (!reach.slopes.empty()) return sum(std::move(reach), between(-down, up));
    reach.low = up > 0 ? std::ceil(reach.low) : std::floor(reach.low);
    reach.high = up > 0 ? std::ceil(reach.high) : std::floor(reach.high);
    return reach;
}

Reach extreme(Reach a, Reach b, bool is_min) {
    auto pick = [&](double first, double second) { return is_min ? std::min(first, second) : std::max(first, second); };
    if (a.slopes.empty() && (!b.slopes.empty() || (a.unknown && b.scrambled))) std::swap(a, b);
    if (a.slopes == b.slopes) {
        a.low = pick(a.low, b.low);
        a.high = pick(a.high, b.high);
        inherit(a, b);
    } else if (b.slopes.empty()) {
        // A clamp changes little, so it can do without an estimate.
        if (!b.unknown && is_min) a.ceiling = std::min(a.ceiling, b.high);
        if (!b.unknown && !is_min) a.floor = std::max(a.floor, b.low);
        a.has_parameter_limit |= b.has_parameter;
        a.scrambled |= b.scrambled;
    } else {
        a.floor = pick(a.floor, b.floor);
        a.ceiling = pick(a.ceiling, b.ceiling);
        for (const Reach::Slope &slope : b.slopes) a.scrambled |= bit(slope.axis);
    }
    return a;
}

} // namespace

Span hull(const Span &a, const Span &b) {
    return {std::min(a.min, b.min), std::max(a.max, b.max), a.is_steady && b.is_steady && a.is_fixed == b.is_fixed,
            a.is_fixed && b.is_fixed, a.is_in_phase && b.is_in_phase};
}

double points_in(const Region &region) {
    double points = 1;
    for (const Span &span : region) points *= span.extent();
    return points;
}

void include(Region &region, const Region &more) {
    if (region.empty()) region = more;
    for (size_t d = 0; d < more.size(); d++) region[d] = hull(region[d], more[d]);
}

double Reach::step_along(int axis) const {
    for (const Slope &slope : slopes)
        if (slope.axis == axis) return slope.step;
    return 0;
}

Span Reach::over(const Box &box) const {
    Span span{low, high, !has_parameter || high - low < 2, !has_parameter && !has_parameter_limit};
    for (const auto &[axis, step] : slopes) {
        const Span &along = box[axis];
        span.min += step * (step < 0 ? along.max : along.min);
        span.max += step * (step < 0 ? along.min : along.max);
        span.is_steady &= along.is_steady && (!(inexact & bit(axis)) || along.is_fixed || along.extent() == 1);
        span.is_fixed &= along.is_fixed;
    }
    if (slopes.size() == 1 && box[slopes[0].axis].is_in_phase) {
        span.min = std::ceil(span.min - rounding_slack);
        span.max = std::max(span.min, std::floor(span.max + rounding_slack));
        span.is_in_phase = slopes[0].step == 1 && low == 0 && high == 0;
    }
    span.min = std::max(floor, std::min(span.min, ceiling));
    span.max = std::max(floor, std::min(span.max, ceiling));
    return span;
}

void Reach::widen(const Reach &other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    floor = std::min(floor, other.floor);
    ceiling = std::max(ceiling, other.ceiling);
    inherit(*this, other);
}

Region over(const Reaches &coordinates, const Box &box) {
    Region region;
    for (const Reach &coordinate : coordinates) region.push_back(coordinate.over(box));
    return region;
}

ReachAnalysis::ReachAnalysis(const plan::Program &program) : program_(program) {
    for (const auto [d, symbol] : llvm::enumerate(program.variables)) axes_[symbol] = int(d);
    for (const auto [r, symbol] : llvm::enumerate(program.reduction_variables)) axes_[symbol] = first_rvar + int(r);
}

const Symbol *ReachAnalysis::symbol_of(int axis) const {
    return axis < first_rvar ? program_.variables[axis] : program_.reduction_variables[axis - first_rvar];
}

Axes ReachAnalysis::axes_of(Expr e) const {
    Axes axes = 0;
    for (const Symbol *symbol : e->free_symbols)
        if (const auto found = axes_.find(symbol); found != axes_.end()) axes |= bit(found->second);
    return axes;
}

Reach ReachAnalysis::operator()(Expr e) {
    post_order(
        e,
        [&](Expr part) {
            if (part.op() == Op::Call) reaches_.try_emplace(part, anywhere(part));
            return !reaches_.contains(part);
        },
        [&](Expr part) { reaches_.try_emplace(part, analyse(part)); });
    return reaches_.find(e)->second;
}

Reaches ReachAnalysis::operator()(llvm::ArrayRef<Expr> coordinates) {
    Reaches reaches;
    for (Expr coordinate : coordinates) reaches.push_back((*this)(coordinate));
    return reaches;
}

Reach ReachAnalysis::anywhere(Expr e) const {
    Reach reach = e.type().is_float() ? between(-far, far) : between(double(e->range.min), double(e->range.max));
    reach.scrambled = axes_of(e);
    return reach;
}

Reach ReachAnalysis::of_symbol(const Symbol *symbol) const {
    if (const auto axis = axes_.find(symbol); axis != axes_.end()) return {.slopes = {{axis->second, 1}}};
    Reach reach = between(estimates_.lookup(symbol), estimates_.lookup(symbol));
    reach.has_parameter = true;
    if (!estimates_.contains(symbol)) reach.unknown = symbol;
    return reach;
}

Reach ReachAnalysis::product(Expr e) const {
    const bool is_swapped = operand(e, 0).is_constant();
    const Reach &a = operand(e, is_swapped), &b = operand(e, !is_swapped);
    const auto [low, high] = std::minmax({scaled_bound(least(a), least(b)), scaled_bound(least(a), greatest(b)),
                                          scaled_bound(greatest(a), least(b)), scaled_bound(greatest(a), greatest(b))});
    Reach reach = b.is_constant() ? scaled(a, b.low) : between(low, high);
    if (!b.is_constant()) reach.scrambled = axes_of(e);
    inherit(reach, a);
    inherit(reach, b);
    return reach;
}

Reach ReachAnalysis::quotient(Expr e) const {
    const Reach &a = operand(e, 0), &b = operand(e, 1);
    const bool is_remainder = e.op() == Op::Mod || e.op() == Op::ModTrunc;
    const double divisor = e.op() == Op::Shr ? std::exp2(b.low) : b.low;
    Reach reach = anywhere(e);
    if (b.is_constant() && is_remainder) {
        reach.low = 0;
        reach.high = std::max(std::abs(divisor) - 1, 0.0);
    } else if (b.is_constant()) {
        reach = scaled(a, divisor == 0 ? 0 : 1 / divisor);
        if (!e.type().is_float()) reach = rounded(reach, 1 - 1 / std::max(std::abs(divisor), 1.0), 0);
    }
    inherit(reach, b);
    return reach;
}

Reach ReachAnalysis::choice(Expr e) const {
    Reach a = operand(e, 1), b = operand(e, 2);
    if (e[0].op() == Op::Likely) return a;
    if (a.slopes.empty()) std::swap(a, b);
    if (a.slopes == b.slopes) a.widen(b);
    a.scrambled |= axes_of(e[0]);
    return a;
}

Reach ReachAnalysis::analyse(Expr e) const {
    switch (e.op()) {
    case Op::Const: {
        const double value = e.type().is_float() ? e->float_value() : double(e->value);
        return between(value, value);
    }
    case Op::Symbol: return of_symbol(e->symbol);
    case Op::Sum: {
        Reach total = between(double(e->value), double(e->value));
        for (const auto [i, coefficient] : llvm::enumerate(e->coefficients))
            total = sum(std::move(total), scaled(operand(e, i), double(coefficient)));
        return total;
    }
    case Op::Add: return sum(operand(e, 0), operand(e, 1));
    case Op::Sub: return sum(operand(e, 0), scaled(operand(e, 1), -1));
    case Op::Neg: return scaled(operand(e, 0), -1);
    case Op::Mul: return product(e);
    case Op::Div:
    case Op::DivTrunc:
    case Op::Mod:
    case Op::ModTrunc:
    case Op::Shr: return quotient(e);
    case Op::Min:
    case Op::Max: return extreme(operand(e, 0), operand(e, 1), e.op() == Op::Min);
    case Op::Select: return choice(e);
    case Op::Floor:
    case Op::Trunc: return rounded(operand(e, 0), 0.99, 0);
    case Op::Ceil: return rounded(operand(e, 0), 0, 0.99);
    case Op::Round: return rounded(operand(e, 0), 0.5, 0.49);
    case Op::Cast:
    case Op::SaturatingCast: {
        Reach reach = operand(e, 0);
        if (e.type().is_float()) return reach;
        if (e[0].type().is_float()) {
            reach = rounded(reach, 0.99, 0);
            reach.inexact = axes_of(e);
        }
        const Reach range = anywhere(e);
        return reach.slopes.empty() && (reach.low < range.low || reach.high > range.high) ? range : reach;
    }
    default: return anywhere(e);
    }
}

} // namespace heddle::autoschedule
