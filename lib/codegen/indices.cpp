// Index arithmetic. Sums and products may be computed modulo 2^32; every other operation needs exact operands.
#include "arith/build.h"
#include "arith/linear.h"
#include "codegen/operations.h"
#include "codegen/values.h"

namespace heddle::codegen {
namespace {

using ir::Linear;
using ir::Range;
using ir::Term;

/// The terms that vary fastest, and the rest with the constant: vectors before scalars, then inner loops before outer.
std::pair<Linear, Linear> split_fastest(Context &cx, const Linear &sum) {
    const size_t vectors = llvm::count_if(sum.terms, [&](const Term &term) { return cx.is_vector(term.atom); });
    const bool mixed = vectors != 0 && vectors != sum.terms.size();
    auto speed = [&](const Term &term) { return mixed ? cx.is_vector(term.atom) : cx.placement(term.atom); };
    int top = 0;
    for (const Term &term : sum.terms) top = std::max(top, speed(term));
    Linear fast, slow;
    slow.constant = sum.constant;
    for (const Term &term : sum.terms) (speed(term) == top ? fast : slow).terms.push_back(term);
    return {fast, slow};
}

Linear negated(const Linear &sum) {
    Linear result;
    result.add(sum, -1);
    return result;
}

/// Whether an operation on values in these ranges is free of signed overflow.
bool never_wraps(int bits, std::initializer_list<Range> ranges) {
    return bits == 64 || llvm::all_of(ranges, [](Range range) { return range.fits(ir::int32_type); });
}

Value *compute_sum(Context &cx, Expr e, int bits) {
    Builder &b = cx.b;
    const bool is_vector = cx.is_vector(e);
    Value *total = nullptr;
    Range total_range{0, 0};
    auto add = [&](Expr part, int64_t coefficient) {
        Value *value = evaluate_index(cx, part, bits, is_vector);
        const Range scale{coefficient, coefficient}, range = part->range * scale, after = total_range + range;
        const bool exact = never_wraps(bits, {part->range, scale, range});
        const bool sum_exact = exact && never_wraps(bits, {total_range, after});
        if (total && coefficient == -1) {
            total = b.CreateSub(total, value, "", false, sum_exact);
        } else {
            if (coefficient != 1) value = b.CreateMul(value, integer_like(value, coefficient), "", false, exact);
            total = total ? b.CreateAdd(total, value, "", false, sum_exact) : value;
        }
        total_range = after;
    };

    Linear sum(e);
    if (const int64_t constant = std::exchange(sum.constant, 0)) {
        // Last, so that neighbours in a stencil share the rest.
        add(sum.to_expr(cx.arena), 1);
        add(cx.arena.index(constant), 1);
    } else if (auto [fast, slow] = split_fastest(cx, sum); !slow.terms.empty()) {
        add(slow.to_expr(cx.arena), 1);
        add(fast.to_expr(cx.arena), 1);
    } else {
        for (const Term &term : sum.terms) add(term.atom, term.coefficient);
    }
    return total;
}

} // namespace

Value *compute_index(Context &cx, Expr e, int bits) {
    if (e.op() == Op::Sum) return compute_sum(cx, e, bits);
    const bool is_vector = cx.is_vector(e);
    const bool keeps_low_bits = e.op() == Op::Mod && is_const(e[1]) && e[1]->value > 0 && fits_32_bits(e[1]) &&
                                llvm::isPowerOf2_64(e[1]->value);
    int width = bits;
    if (e.op() != Op::Mul && !keeps_low_bits) {
        width = exact_bits(cx, e) == 32 && llvm::all_of(e->operands, fits_32_bits) ? 32 : 64;
    }
    llvm::SmallVector<Value *, 2> operands;
    for (Expr operand : e->operands) operands.push_back(evaluate_index(cx, operand, width, is_vector));
    if (e.op() == Op::Mul) {
        const bool exact = never_wraps(bits, {e[0]->range, e[1]->range, e[0]->range * e[1]->range});
        return cx.b.CreateMul(operands[0], operands[1], "", false, exact);
    }
    return cx.b.resize(integer_operation(cx.b, e, operands), bits);
}

/// As `varying <= invariant`, so that a loop does nothing but compare.
Value *compute_index_comparison(Context &cx, Expr e) {
    Linear difference(e[0]);
    difference.add(Linear(e[1]), -1);
    auto [left, rest] = split_fastest(cx, difference);
    auto is_negative = [](const Term &term) { return term.coefficient < 0; };
    auto predicate = e.op() == Op::Eq   ? llvm::CmpInst::ICMP_EQ
                     : e.op() == Op::Le ? llvm::CmpInst::ICMP_SLE
                                        : llvm::CmpInst::ICMP_SLT;
    if (llvm::all_of(left.terms, is_negative)) {
        left = negated(left);
        rest = negated(rest);
        predicate = llvm::CmpInst::getSwappedPredicate(predicate);
    } else if (rest.terms.empty()) {
        llvm::copy_if(left.terms, std::back_inserter(rest.terms), is_negative);
        llvm::erase_if(left.terms, is_negative);
    }

    const Expr varying = left.to_expr(cx.arena);
    Expr limit = negated(rest).to_expr(cx.arena);
    const bool is_vector = cx.is_vector(e);
    const Range reach = varying->range + Range{-1, 1};
    int bits = exact_bits(cx, varying);
    if (bits == 32 && !fits_32_bits(limit)) {
        const bool is_slower = cx.is_vector(limit) != is_vector || cx.placement(limit) < cx.placement(varying);
        // Clamping the limit to just outside what it is compared with changes no result.
        if (is_slower && reach.fits(ir::int32_type)) limit = ir::max(ir::min(limit, reach.max), reach.min);
        if (!fits_32_bits(limit)) bits = 64;
    }
    Value *value = evaluate_index(cx, varying, bits, is_vector);
    return cx.b.CreateICmp(predicate, value, evaluate_index(cx, limit, bits, is_vector));
}

} // namespace heddle::codegen
