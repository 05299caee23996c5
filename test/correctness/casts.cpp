// Conversions between every pair of types.
#include "correctness/extremes.h"
#include "lang/handles.h"

namespace heddle::test {
namespace {

/// The type's extremes, and values just around the limits and rounding ties of other types.
Values sources(Type type) {
    Values values = extremes(type);
    if (type.is_bool()) return values;
    const ir::Type own = lang::to_ir(type);
    for (const int power : {7, 8, 11, 15, 16, 24, 31, 32, 53, 63}) {
        const uint64_t limit = uint64_t{1} << power;
        // The last two lie just past a tie, so rounding twice gives the wrong value.
        for (const uint64_t n : {limit - 1, limit, limit + 1, limit + (limit >> 8) + 1, limit + (limit >> 24) + 1}) {
            const auto real = static_cast<long double>(n);
            values.push_back(type.is_float() ? reference::from_real(own, real) : reference::from_bits(own, n));
            values.push_back(type.is_float() ? reference::from_real(own, -real) : reference::from_bits(own, -n));
        }
    }
    if (type.is_float()) {
        for (const long double real :
             {0x1p64L, 65519.9L, 65520.0L, -0.9L, 0x1.002000001p0L, 0x1.010000001p0L, 0x1.1p-25L}) {
            values.push_back(reference::from_real(own, real));
        }
    }
    return values;
}

std::vector<Expr> conversions(const Expr &value) {
    std::vector<Expr> all;
    for (const Type &type : all_types()) {
        all.push_back(cast(type, value));
        if (type.is_int_or_uint() && !type.is_bool()) all.push_back(saturating_cast(type, value));
    }
    return all;
}

TEST_CASE("casts at run time") {
    const Target target = each_target();
    const Type type = GENERATE(from_range(all_types()));
    CAPTURE(type);
    const Buffer<> in = buffer_of(sources(type));
    std::vector<Expr> values = conversions(in(x));
    for (const Type &other : all_types()) {
        if (other.bits() == type.bits()) values.push_back(reinterpret(other, in(x)));
    }
    Func scalar("scalar"), vector("vector");
    scalar(x) = Tuple(values);
    vector(x) = Tuple(values);
    vector.vectorize(x, 2);
    spread(scalar, x, target);
    spread(vector, x, target);
    CHECK(vector_widths(verify(Pipeline({scalar, vector}), target, {{0, in.width()}}).module()).contains(2));
}

TEST_CASE("casts of constants") {
    const Type type = GENERATE(from_range(all_types()));
    for (const reference::Scalar value : sources(type)) require_folded(conversions(literal(value)));
}

TEST_CASE("a chain of casts keeps each narrowing") {
    const Target target = each_target();
    using namespace ConciseCasts;
    const Expr a = x * 37 - 700;
    Func f("f");
    f(x) = Tuple(i32(u8(a)), i32(i8(a)), u32(i16(u8(a))), i64(u32(a)), i32(f16(a * 9)), f32(bf16(a)), i32(u8_sat(a)));
    spread(f, x, target);
    verify(f, target, {{0, 40}});
}

} // namespace
} // namespace heddle::test
