#include "fuzz/draw_terms.h"

namespace heddle::fuzz {
namespace {

using ir::TypeCode;

constexpr ir::Type uint8_type{TypeCode::UInt, 8};

Term parameter(Parameter which) {
    const ir::Type type = which == byte_parameter    ? uint8_type
                          : which == float_parameter ? ir::float32_type
                                                     : ir::int32_type;
    return {Form::Param, type, {}, which};
}

Term cast(ir::Type type, Term term) {
    return term.type == type ? term : Term{Form::Cast, type, {std::move(term)}};
}

/// Abs and AbsDiff of integers are unsigned.
Term magnitude(Form form, std::vector<Term> operands) {
    const ir::Type type = operands[0].type;
    return {form, type.is_float() ? type : ir::Type{TypeCode::UInt, type.bits}, std::move(operands)};
}

} // namespace

Term operation(Form form, std::vector<Term> operands) {
    const ir::Type type = operands[0].type;
    return {form, type, std::move(operands)};
}

Term comparison(Form form, Term a, Term b) {
    return {form, ir::bool_type, {std::move(a), std::move(b)}};
}

Term selection(Term condition, Term a, Term b) {
    const ir::Type type = a.type;
    return {Form::Select, type, {std::move(condition), std::move(a), std::move(b)}};
}

Term plus(Term term, int offset) {
    return offset == 0 ? term : operation(Form::Add, {std::move(term), number(offset)});
}

ir::Type TermDrawer::integer_type() {
    return {random.one_of({TypeCode::Int, TypeCode::UInt}), random.one_of<uint8_t>({8, 8, 16, 16, 32, 32, 32, 64})};
}

ir::Type TermDrawer::type() {
    if (random.percent(78)) return integer_type();
    if (options.has("half") && random.percent(35)) return {random.one_of({TypeCode::Float, TypeCode::BFloat}), 16};
    return {TypeCode::Float, random.one_of<uint8_t>({32, 32, 32, 64})};
}

Term TermDrawer::variable() {
    if (!reduction_variables.empty() && random.percent(40)) return random.one_of(reduction_variables);
    return random.one_of(axes);
}

Term TermDrawer::coordinate(const Term &axis) {
    if (random.percent(62)) return axis;
    switch (random.below(14)) {
    case 0:
    case 1: return operation(Form::Mul, {axis, number(random.one_of({2, 2, 3}))});
    case 2:
    case 3:
    case 4: return operation(Form::Div, {plus(axis, random.between(-1, 1)), number(random.one_of({2, 2, 3, 4}))});
    case 5: return operation(Form::Sub, {number(random.between(-2, 9)), axis});
    case 6: return operation(Form::Add, {axis, parameter(offset_parameter)});
    case 7: return axis == axes[0] ? axis : operation(random.one_of({Form::Add, Form::Sub}), {axis, axes[0]});
    case 8: return operation(Form::Mod, {axis, number(random.between(2, 7))});
    case 9: {
        const Term capped = operation(Form::Min, {axis, number(random.between(3, 14))});
        return operation(Form::Max, {capped, number(random.between(-3, 3))});
    }
    case 10: return selection(comparison(Form::Less, axis, number(random.between(0, 9))), axis, plus(axis, 2));
    case 11: return number(random.between(-1, 2));
    default: return bounded_index();
    }
}

std::vector<Term> TermDrawer::stencil(const Source &source) {
    std::vector<Term> order = axes;
    if (random.percent(12)) random.shuffle(order);
    std::vector<Term> centre;
    for (size_t d = 0; d < static_cast<size_t>(source.dimensions); d++) {
        Term at = d < order.size() ? coordinate(order[d]) : random.percent(60) ? number(0) : variable();
        if (d < reduction_variables.size() && random.percent(85)) {
            at = random.percent(25) ? reduction_variables[d] : operation(Form::Add, {at, reduction_variables[d]});
        }
        centre.push_back(std::move(at));
    }
    std::vector<Term> taps;
    for (int count = random.one_of({1, 1, 2, 2, 2, 3}); count > 0; count--) {
        const int element = random.below(source.types.size());
        Term tap{source.form, source.types[element], centre, source.index, element};
        for (Term &at : tap.operands) {
            if (random.percent(55)) at = plus(at, random.between(-2, 2));
        }
        taps.push_back(std::move(tap));
    }
    return taps;
}

Term TermDrawer::read() {
    const Source source = random.one_of(sources);
    const int element = random.below(source.types.size());
    Term term{source.form, source.types[element], {}, source.index, element};
    for (size_t d = 0; d < static_cast<size_t>(source.dimensions); d++) {
        const bool reduces = d < reduction_variables.size();
        const Term axis = reduces ? reduction_variables[d] : d < axes.size() ? axes[d] : number(0);
        term.operands.push_back(plus(axis, random.one_of({0, 0, 0, 1, -1})));
    }
    return term;
}

Term TermDrawer::bounded_index() {
    const Term data = random.percent(85) ? read() : operation(Form::Xor, {variable(), number(2)});
    if (random.percent(15)) return operation(Form::Div, {cast(ir::int32_type, cast(uint8_type, data)), number(32)});
    const Term index = converted(data, ir::int32_type);
    switch (random.below(3)) {
    case 0: return operation(Form::And, {index, number(random.one_of({1, 3, 7}))});
    case 1: return operation(Form::Mod, {index, number(random.between(2, 9))});
    default: return operation(Form::Clamp, {index, number(random.between(-3, 1)), number(random.between(2, 8))});
    }
}

Term TermDrawer::condition() {
    const Form form = random.one_of({Form::Less, Form::Less, Form::LessEqual, Form::Equal, Form::NotEqual});
    switch (random.below(5)) {
    case 0: return comparison(form, variable(), number(0));
    case 1: {
        const Term left = variable();
        const Term right = random.one_of(axes);
        return comparison(form, left, left == right ? number(7) : plus(right, 3));
    }
    case 2: return {form, ir::bool_type, {operation(Form::Mod, {variable(), number(3)}), number(1)}};
    case 3: return {form, ir::bool_type, {variable(), parameter(count_parameter)}};
    default: return comparison(form, bounded_index(), number(1));
    }
}

Term TermDrawer::constant(ir::Type type) {
    if (type.is_float()) return number(random.one_of({-10, -3, 1, 2, 3, 5, 7, 13}), type);
    const int value = random.percent(80) ? random.between(1, 9) : random.between(10, 127);
    return number(type.is_signed() && random.percent(25) ? -value : value, type);
}

Term TermDrawer::converted(Term term, ir::Type to) {
    if (term.type == to) return term;
    // A value that does not fit is undefined in an int32.
    const bool may_not_fit = to == ir::int32_type && term.type.is_integer() && term.type.bits >= 32;
    if (may_not_fit) return cast(to, cast({TypeCode::Int, 16}, std::move(term)));
    if (to.is_integer() && to.bits < 32 && random.percent(8)) return {Form::SaturatingCast, to, {std::move(term)}};
    return cast(to, std::move(term));
}

Term TermDrawer::varied(Term term) {
    const ir::Type type = term.type;
    if (random.percent(55)) return term;
    switch (random.below(9)) {
    case 0: return operation(Form::Div, {term, constant(type)});
    case 1: return type.is_float() || type.is_signed() ? operation(Form::Neg, {term}) : operation(Form::Not, {term});
    case 2: return type.is_float() || type.is_signed() ? converted(magnitude(Form::Abs, {term}), type) : term;
    case 3:
        if (type.is_float()) return type.bits == 16 ? term : operation(Form::Floor, {term});
        return operation(Form::Shr, {term, number(random.between(1, 4), type)});
    case 4:
        if (type.is_float()) return type.bits == 16 ? term : operation(Form::Sqrt, {magnitude(Form::Abs, {term})});
        return operation(Form::Shl, {term, number(random.between(1, 3), type)});
    case 5:
        if (type.is_float()) return term;
        return random.percent(25) ? operation(Form::Popcount, {term}) : operation(Form::Mod, {term, constant(type)});
    default: return operation(Form::Mul, {term, constant(type)});
    }
}

Term TermDrawer::fixed_point(const Term &a, const Term &b) {
    const ir::Type type = a.type, count_type{TypeCode::UInt, type.bits};
    const Term count = number(random.one_of({1, 2, 4, type.bits - 1, int{type.bits}}), count_type);
    switch (random.below(type.bits == 64 ? 4 : 7)) {
    case 0: return operation(random.one_of({Form::SaturatingAdd, Form::SaturatingSub}), {a, b});
    case 1: return operation(random.one_of({Form::HalvingAdd, Form::HalvingSub, Form::RoundingHalvingAdd}), {a, b});
    case 2: return operation(random.one_of({Form::MulShiftRight, Form::RoundingMulShiftRight}), {a, b, count});
    case 3: {
        const Term varying = operation(Form::And, {cast(count_type, b), number(7, count_type)});
        return operation(Form::Xor,
                         {operation(Form::RoundingShiftRight, {a, random.percent(70) ? count : varying}), b});
    }
    case 4: return operation(Form::FastIntegerDivide, {a, cast(uint8_type, b)});
    default: break;
    }
    const Form form = random.one_of({Form::WideningAdd, Form::WideningSub, Form::WideningMul});
    const ir::Type wide_type{form == Form::WideningSub ? TypeCode::Int : type.code,
                             static_cast<uint8_t>(2 * type.bits)};
    const Term wide = varied({form, wide_type, {a, b}});
    return random.percent(70) ? Term{Form::SaturatingCast, type, {wide}} : Term{Form::ExtractBits, type, {wide, count}};
}

Term TermDrawer::combined(const Term &a, const Term &b) {
    const ir::Type type = a.type;
    if (type.is_integer() && random.percent(25)) return fixed_point(a, b);
    if (random.percent(60)) {
        const Form form = random.one_of({Form::Add, Form::Add, Form::Sub, type.is_float() ? Form::Add : Form::Xor});
        return operation(form, {a, b});
    }
    switch (random.below(7)) {
    case 0: return operation(Form::Min, {a, b});
    case 1: return operation(Form::Max, {a, b});
    case 2: return converted(magnitude(Form::AbsDiff, {a, b}), type);
    case 3: return operation(type == ir::int32_type ? Form::Sub : Form::Mul, {a, b});
    case 4: {
        const Form form = random.one_of({Form::And, Form::Or, Form::Div, Form::Mod});
        return operation(type.is_float() ? Form::Div : form, {a, b});
    }
    default: return selection(condition(), a, b);
    }
}

Term TermDrawer::mixture(std::vector<Term> leaves, ir::Type result) {
    if (leaves.empty() || random.percent(25)) leaves.push_back(variable());
    if (random.percent(12)) leaves.push_back(parameter(static_cast<Parameter>(random.below(parameter_count))));
    const ir::Type working = random.percent(70) ? result : type();
    random.shuffle(leaves);
    Term value = varied(converted(leaves[0], working));
    for (size_t i = 1; i < leaves.size(); i++) {
        Term next = varied(converted(leaves[i], working));
        value = combined(value, next);
    }
    return converted(std::move(value), result);
}

} // namespace heddle::fuzz
