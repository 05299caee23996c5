#include "arith/build.h"
#include "codegen/held_values.h"
#include "codegen/idioms.h"
#include "codegen/integer_forms.h"
#include "codegen/lane_instructions.h"
#include "codegen/values.h"

namespace heddle::codegen {
namespace {

constexpr ir::Type uint8_type{ir::TypeCode::UInt, 8};

Value *sums_of_bytes(Context &cx, Expr term) {
    if (!is_held_in(cx, term, uint8_type)) return nullptr;
    const bool is_distance =
        term.op() == Op::AbsDiff && is_held_in(cx, term[0], uint8_type) && is_held_in(cx, term[1], uint8_type);
    Value *first = held_as(cx, is_distance ? term[0] : term, uint8_type);
    return sums_of_distances(cx.b, first, is_distance ? held_as(cx, term[1], uint8_type) : integer_like(first, 0));
}

/// Fewer lanes of `bits` bits that have the same total as `term`, or null.
Value *condensed(Context &cx, Expr term, int bits) {
    Builder &b = cx.b;
    if (b.traits.x86 && bits == 32 && is_short_product(cx, term)) {
        Value *first = held_as(cx, term[0], int16_type);
        return pair_products(b, first, held_as(cx, term[1], int16_type));
    }
    if (Value *sums = b.traits.x86 && bits > 8 && cx.shape.lanes % 8 == 0 ? sums_of_bytes(cx, term) : nullptr) {
        return b.CreateBitCast(sums, vector_of(b.getIntNTy(bits), lanes_of(sums) * 64 / bits));
    }
    std::optional<ir::Type> type = holding_type(cx, term, 8, bits / 2);
    if (!type) return nullptr;
    Value *sums = held_as(cx, term, *type);
    for (; type->bits < bits && lanes_of(sums) % 2 == 0 && has_pair_sums(b.traits, *type); type->bits *= 2) {
        sums = pair_sums(b, sums, type->is_signed());
    }
    return b.resize(sums, bits, type->is_signed());
}

} // namespace

Value *compute_partial_sum(Context &cx, const ir::Write &write) {
    const Expr sum = write.value;
    if (!write.buffer->only_total_matters || cx.b.traits.gpu || cx.mask || cx.shape.lanes % 2 != 0) return nullptr;
    if (sum.op() != Op::Add || !is_plain_integer(sum.type()) || !cx.is_vector(write.offset)) return nullptr;
    const Expr old = ir::load(write.buffer, write.offset);
    if (sum[0] != old && sum[1] != old) return nullptr;
    Value *terms = condensed(cx, as_distance(unwrapped(sum[sum[0] == old ? 1 : 0])), sum.type().bits);
    return terms ? cx.b.CreateAdd(evaluate(cx, old), cx.b.slice(terms, 0, cx.shape.lanes)) : nullptr;
}

} // namespace heddle::codegen
