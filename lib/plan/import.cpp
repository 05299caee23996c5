#include "plan/import.h"

#include "arith/build.h"
#include "ir/walk.h"
#include "lang/nodes.h"
#include "plan/effects.h"
#include "plan/undefined.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace heddle::plan {

using namespace ir;

namespace {

/// A larger factor is a hash that means to wrap, so it stays int32 arithmetic.
constexpr int64_t largest_coordinate_factor = 1 << 16;

bool is_const_in(Expr e, int64_t least, int64_t most) {
    return is_const(e) && e->value >= least && e->value <= most;
}

/// Whether `e` has an index form, given that int32 arithmetic does not overflow. What is computed from data stays
/// in 32 bits, which is what its vectors want.
bool has_index_form(Expr e) {
    if (e.type() != int32_type) return false;
    if (e->varies_in_time)
        return (e.op() == Op::Add || e.op() == Op::Sub) && !(e[0]->varies_in_time && e[1]->varies_in_time);
    switch (e.op()) {
    case Op::Add:
    case Op::Sub:
    case Op::Div:
    case Op::Mod:
    case Op::Min:
    case Op::Max:
    case Op::Select: return true;
    case Op::Mul: return !is_const(e[1]) || is_const_in(e[1], -largest_coordinate_factor, largest_coordinate_factor);
    case Op::Shl: return is_const_in(e[1], 0, 16);
    case Op::Shr: return is_const_in(e[1], 0, 31);
    case Op::And:
        return is_const(e[1]) && std::has_single_bit(uint64_t(e[1]->value < 0 ? -e[1]->value : e[1]->value + 1));
    default: return false;
    }
}

bool is_marked_likely(const lang::Node &node) {
    return node->op == Op::Likely || (node->op == Op::Cast && node->operands[0]->op == Op::Likely);
}

bool rounds_to_whole(const lang::Node &node) {
    return node->op == Op::Floor || node->op == Op::Ceil || node->op == Op::Round || node->op == Op::Trunc ||
           ((node->op == Op::Cast || node->op == Op::SaturatingCast) && node->type.is_integer());
}

/// Whether an operation on signed constants of 32 or 64 bits has a result that its type cannot hold.
bool overflows(Op op, llvm::ArrayRef<Expr> operands) {
    if ((op != Op::Add && op != Op::Sub && op != Op::Mul) || !is_const(operands[0]) || !is_const(operands[1]))
        return false;
    Type type = operands[0].type();
    if (type.code != TypeCode::Int || type.bits < 32) return false;
    int64_t a = operands[0]->value, b = operands[1]->value, exact = 0;
    bool wraps = op == Op::Add   ? __builtin_add_overflow(a, b, &exact)
                 : op == Op::Sub ? __builtin_sub_overflow(a, b, &exact)
                                 : __builtin_mul_overflow(a, b, &exact);
    return wraps || (type.bits == 32 && exact != int32_t(exact));
}

Expr strict_copy(Expr /*original*/, Expr e) {
    bool has_flag =
        e.op() < Op::Call && e.op() != Op::Cast && e.op() != Op::SaturatingCast && e.op() != Op::Reinterpret;
    return has_flag && !e->operands.empty() && e->operands.back().type().is_float() ? build(e.op(), e->operands, true)
                                                                                    : e;
}

} // namespace

Importer::Importer(Signature &signature, Resolver resolve, bool strict_float)
    : signature_(signature), resolve_(std::move(resolve)), strict_float_(strict_float),
      make_strict_([](Expr e) { return e.op() != Op::Call && !e.type().is_index(); }, strict_copy) {}

Expr Importer::value(const lang::Node &node) {
    return values_(node, [&](const lang::Node &each, std::vector<Expr> operands) {
        Expr defined = strip_undefined(each->op, operands);
        Expr result = convert(each, std::move(operands));
        return defined ? defined_where(defined, result) : result;
    });
}

Expr Importer::index(const lang::Node &node) {
    Expr integer = value(node);
    return integer.op() == Op::Undef ? defined_where(integer[1], to_index(integer[0])) : to_index(integer);
}

Expr Importer::to_index(Expr integer) {
    auto index_of = [&](Expr e) { return has_index_form(e) ? indices_.at(e) : cast(index_type, e); };
    auto index_form = [&](Expr e) {
        if (e.op() == Op::Select) return select(e[0], index_of(e[1]), index_of(e[2]));
        Expr a = index_of(e[0]), b = index_of(e[1]);
        switch (e.op()) {
        case Op::Shl: return a * (int64_t{1} << b->value);
        case Op::Shr: return a / (int64_t{1} << b->value);
        case Op::And: return b->value < 0 ? a / -b->value * -b->value : a % (b->value + 1);
        default: return build(e.op(), {a, b});
        }
    };
    // A chain of factors that leaves all range means to wrap too, and its coefficients must not overflow.
    constexpr Range plausible{-(int64_t{1} << 46), int64_t{1} << 46};
    auto is_plausible = [&](Expr index) {
        return index.op() != Op::Sum ||
               (Range{index->value, index->value}.within(plausible) &&
                llvm::all_of(index->coefficients, [](int64_t c) { return Range{c, c}.fits(int32_type); }));
    };
    post_order(
        integer, [&](Expr e) { return !indices_.contains(e) && has_index_form(e); },
        [&](Expr e) {
            Expr index = index_form(e);
            indices_[e] = is_plausible(index) ? index : cast(index_type, e);
        });
    return index_of(integer);
}

/// A comparison of coordinates is made on indices, so that it can narrow a region or bound a loop.
Expr Importer::compare(Op op, Expr a, Expr b) {
    if (a.type() == int32_type && !a->varies_in_time && !b->varies_in_time) {
        constexpr Range few_coordinates{-(int64_t{1} << 56), int64_t{1} << 56};
        Expr first = to_index(a), second = to_index(b);
        if (first->range.within(few_coordinates) && second->range.within(few_coordinates))
            return build(op, {first, second});
    }
    return build(op, {a, b}, strict_float_);
}

Expr Importer::convert(const lang::Node &node, std::vector<Expr> operands) {
    Arena &arena = signature_.arena();
    // Bounds inference repeats the arithmetic that turns coordinates into whole numbers, and must get the same ones.
    if (rounds_to_whole(node) && !operands[0]->varies_in_time) operands[0] = make_strict_(operands[0]);
    switch (node->op) {
    case Op::Const:
        return node->type.is_float() ? arena.real(node->type, std::bit_cast<double>(node->value))
                                     : arena.integer(node->type, node->value);
    case Op::Param: return signature_.value_of(*node->parameter);
    case Op::BufferMin:
    case Op::BufferExtent:
    case Op::BufferStride: return cast(int32_type, signature_.field_of(*node->parameter, node->op, int(node->value)));
    case Op::Call:
    case Op::CallBuffer:
    case Op::CallSelf:
        for (Expr &coordinate : operands) coordinate = to_index(coordinate);
        [[fallthrough]];
    case Op::Var:
    case Op::RVar:
    case Op::Placeholder:
    case Op::Random:
    case Op::Extern:
        if (!resolve_)
            refuse(ErrorKind::Definition, {},
                   "a bound, split factor or constraint uses a Var or reads a Func or buffer.",
                   "Write it with constants, Params and the dimensions of buffers.");
        return resolve_(node, operands);
    case Op::Text: return arena.text(node->name);
    case Op::UserContext: return opaque(arena, Op::UserContext, handle_type);
    case Op::Undef: return defined_where(arena.boolean(false), zero_of(arena, node->type));
    case Op::MemoizeTag: return operands[0];
    case Op::Print:
    case Op::Require: {
        Expr effect = opaque(arena, node->op, node->type, operands);
        if (resolve_) return effect;
        signature_.add_check(effect_statement(effect));
        return operands[0];
    }
    case Op::StrictFloat: return make_strict_(operands[0]);
    case Op::Likely: return node->type.is_bool() ? build(Op::Likely, operands) : operands[0];
    case Op::Select: {
        bool first = is_marked_likely(node->operands[1]), second = is_marked_likely(node->operands[2]);
        if (first == second) return build(Op::Select, operands);
        if (first) return select(build(Op::Likely, operands[0]), operands[1], operands[2]);
        return select(build(Op::Likely, negate(operands[0])), operands[2], operands[1]);
    }
    case Op::Cast:
    case Op::SaturatingCast:
    case Op::Reinterpret: return ir::convert(node->op, node->type, operands[0]);
    case Op::Eq:
    case Op::Lt:
    case Op::Le: return compare(node->op, operands[0], operands[1]);
    default: break;
    }
    Expr result = build(node->op, operands, strict_float_);
    if (!overflows(node->op, operands)) return result;
    Expr marked = overflowed(result, lang::to_string(node));
    if (!resolve_) refuse_overflow(marked, {});
    return marked;
}

} // namespace heddle::plan
