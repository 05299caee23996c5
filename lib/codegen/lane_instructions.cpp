#include "codegen/lane_instructions.h"

#include "codegen/operations.h"

#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/IR/IntrinsicsX86.h>

namespace heddle::codegen {
namespace {

namespace id = llvm::Intrinsic;
using Operands = llvm::ArrayRef<Value *>;

/// Applies `instruction` to each `width` lanes of the operands, padding the last. It may give fewer lanes than it
/// takes.
Value *by_register(Builder &b, Operands operands, int width, llvm::function_ref<Value *(Operands)> instruction) {
    const int lanes = lanes_of(operands[0]);
    llvm::SmallVector<Value *> results;
    for (int first = 0; first < lanes; first += width) {
        llvm::SmallVector<Value *, 2> parts;
        for (Value *operand : operands) parts.push_back(b.slice(operand, first, width));
        results.push_back(instruction(parts));
    }
    return b.slice(b.concatenate(results), 0, lanes * lanes_of(results[0]) / width);
}

/// `forms` are for registers of 128, 256 and 512 bits.
Value *x86(Builder &b, std::array<id::ID, 3> forms, Value *x, Value *y) {
    const int bits = lanes_of(x) * bits_of(x);
    const int form = b.traits.avx512 && bits > 256 ? 2 : b.traits.avx2 && bits > 128 ? 1 : 0;
    return by_register(b, {x, y}, (128 << form) / bits_of(x),
                       [&](Operands parts) { return call_intrinsic(b, forms[form], parts); });
}

/// An instruction whose operands and result have one type.
Value *neon(Builder &b, id::ID instruction, Value *x, Value *y) {
    const int bits = lanes_of(x) * bits_of(x) <= 64 ? 64 : 128;
    return by_register(b, {x, y}, bits / bits_of(x),
                       [&](Operands parts) { return b.CreateIntrinsic(instruction, {parts[0]->getType()}, parts); });
}

Value *neon_narrowing(Builder &b, id::ID instruction, Value *x) {
    return by_register(b, x, 128 / bits_of(x), [&](Operands parts) {
        return b.CreateIntrinsic(instruction, {shaped_like(parts[0], b.getIntNTy(bits_of(x) / 2))}, parts);
    });
}

Value *pmulhrsw(Builder &b, Value *x, Value *y) {
    return x86(b, {id::x86_ssse3_pmul_hr_sw_128, id::x86_avx2_pmul_hr_sw, id::x86_avx512_pmul_hr_sw_512}, x, y);
}

Value *shift_right(Builder &b, Value *x, int count, bool is_signed) {
    return is_signed ? b.CreateAShr(x, count) : b.CreateLShr(x, count);
}

/// (x + y + 1) >> 1, without overflow, on x86.
Value *rounding_average(Builder &b, Value *x, Value *y, bool is_signed) {
    if (!is_signed && bits_of(x) == 8) {
        return x86(b, {id::x86_sse2_pavg_b, id::x86_avx2_pavg_b, id::x86_avx512_pavg_b_512}, x, y);
    }
    if (!is_signed && bits_of(x) == 16) {
        return x86(b, {id::x86_sse2_pavg_w, id::x86_avx2_pavg_w, id::x86_avx512_pavg_w_512}, x, y);
    }
    Value *either = b.CreateOr(x, y);
    return b.CreateSub(either, shift_right(b, b.CreateXor(x, y), 1, is_signed));
}

} // namespace

Value *halving_difference(Builder &b, Value *x, Value *y, bool is_signed) {
    if (b.traits.x86) return b.CreateSub(x, rounding_average(b, x, y, is_signed));
    return neon(b, is_signed ? id::aarch64_neon_shsub : id::aarch64_neon_uhsub, x, y);
}

Value *rounding_shift(Builder &b, Value *x, int count, bool is_signed) {
    if (!b.traits.x86) return rounding_shift_left(b, x, integer_like(x, -count), is_signed);
    if (b.traits.ssse3 && is_signed && bits_of(x) == 16 && count < 16) {
        return pmulhrsw(b, x, integer_like(x, 1 << (15 - count)));
    }
    return rounding_average(b, shift_right(b, x, count - 1, is_signed), integer_like(x, 0), is_signed);
}

Value *rounding_shift_left(Builder &b, Value *x, Value *counts, bool is_signed) {
    if (b.traits.x86) return nullptr;
    return neon(b, is_signed ? id::aarch64_neon_srshl : id::aarch64_neon_urshl, x, counts);
}

Value *fraction_product(Builder &b, Value *x, Value *y, bool rounds, Overflow overflow) {
    if (!b.traits.x86) {
        if (bits_of(x) == 8 || overflow == Overflow::Wraps) return nullptr;
        return neon(b, rounds ? id::aarch64_neon_sqrdmulh : id::aarch64_neon_sqdmulh, x, y);
    }
    if (!b.traits.ssse3 || !rounds || bits_of(x) != 16) return nullptr;
    Value *product = pmulhrsw(b, x, y);
    if (overflow != Overflow::Saturates) return product;
    // Only the overflow gives the lowest value.
    return b.CreateXor(product, b.resize(b.CreateICmpEQ(product, integer_like(x, INT16_MIN)), 16));
}

Value *saturating_narrow(Builder &b, Value *x, ir::Type from, ir::Type to) {
    if (b.traits.x86 || from.bits == to.bits || (to.is_signed() && !from.is_signed())) {
        return b.resize(saturate(b, from, to, x), to.bits);
    }
    const id::ID like_to_like = from.is_signed() ? id::aarch64_neon_sqxtn : id::aarch64_neon_uqxtn;
    while (bits_of(x) > 2 * to.bits) x = neon_narrowing(b, like_to_like, x);
    return neon_narrowing(b, from.code == to.code ? like_to_like : id::ID{id::aarch64_neon_sqxtun}, x);
}

bool has_pair_sums(const Traits &traits, ir::Type type) {
    if (!traits.x86) return type.bits < 64;
    return type.bits == 8 ? traits.ssse3 : type.bits == 16 && type.is_signed();
}

Value *pair_sums(Builder &b, Value *x, bool is_signed) {
    if (!b.traits.x86) {
        return by_register(b, x, 128 / bits_of(x), [&](Operands parts) {
            llvm::Type *sums = vector_of(b.getIntNTy(2 * bits_of(x)), 64 / bits_of(x));
            return b.CreateIntrinsic(is_signed ? id::aarch64_neon_saddlp : id::aarch64_neon_uaddlp,
                                     {sums, parts[0]->getType()}, parts);
        });
    }
    Value *ones = integer_like(x, 1);
    if (bits_of(x) == 16) return pair_products(b, x, ones);
    // The first operand is taken as unsigned, and the second as signed.
    return x86(b, {id::x86_ssse3_pmadd_ub_sw_128, id::x86_avx2_pmadd_ub_sw, id::x86_avx512_pmaddubs_w_512},
               is_signed ? ones : x, is_signed ? x : ones);
}

Value *sums_of_distances(Builder &b, Value *x, Value *y) {
    return x86(b, {id::x86_sse2_psad_bw, id::x86_avx2_psad_bw, id::x86_avx512_psad_bw_512}, x, y);
}

Value *pair_products(Builder &b, Value *x, Value *y) {
    return x86(b, {id::x86_sse2_pmadd_wd, id::x86_avx2_pmadd_wd, id::x86_avx512_pmaddw_d_512}, x, y);
}

} // namespace heddle::codegen
