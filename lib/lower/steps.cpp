#include "lower/steps.h"

#include "arith/build.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;

namespace {

Expr identity_of(Op op, Expr like) {
    Arena &arena = like.arena();
    const Type type = like.type();
    if (op == Op::Mul || op == Op::And) return constant_like(like, op == Op::Mul ? 1 : -1);
    constexpr double infinity = std::numeric_limits<double>::infinity();
    // -0 + +0 would be +0.
    if (type.is_float()) return arena.real(type, op == Op::Add ? -0.0 : op == Op::Min ? infinity : -infinity);
    const auto highest = static_cast<int64_t>(~uint64_t{0} >> (64 - type.bits + type.is_signed()));
    return arena.integer(type, op == Op::Min ? highest : op == Op::Max && type.is_signed() ? ~highest : 0);
}

Expr step(const plan::Scan::Element &element, llvm::ArrayRef<Expr> stretch, Expr before) {
    if (element.scale) before = stretch[1] * before;
    return element.previous_is_first ? build(element.op, {before, stretch[0]})
                                     : build(element.op, {stretch[0], before});
}

} // namespace

Steps::Steps(const plan::Scan &scan) : elements_(scan.elements) {
    for (const plan::Scan::Element &element : elements_) {
        identity_.push_back(identity_of(element.op, element.term));
        point_.push_back(element.term);
        if (!element.scale) continue;
        identity_.push_back(identity_of(Op::Mul, element.term));
        point_.push_back(element.scale);
    }
}

Partial Steps::compose(const Partial &earlier, const Partial &later) const {
    Partial both;
    for (const plan::Scan::Element &element : elements_) {
        both.push_back(step(element, llvm::ArrayRef(later).drop_front(both.size()), earlier[both.size()]));
        if (element.scale) both.push_back(earlier[both.size()] * later[both.size()]);
    }
    return both;
}

Partial Steps::apply(const Partial &stretch, const Partial &state) const {
    Partial after;
    llvm::ArrayRef<Expr> rest = stretch;
    for (const auto &[element, before] : llvm::zip_equal(elements_, state)) {
        after.push_back(step(element, rest, before));
        rest = rest.drop_front(element.scale ? 2 : 1);
    }
    return after;
}

Partial select_each(Expr condition, Partial then_values, const Partial &else_values) {
    for (auto [value, other] : llvm::zip_equal(then_values, else_values)) value = select(condition, value, other);
    return then_values;
}

Partial shuffle_each(Partial values, Expr lane, int64_t group) {
    for (Expr &value : values) value = shuffle(value, lane, int(group));
    return values;
}

} // namespace heddle::lower
