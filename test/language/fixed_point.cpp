// The types of the fixed-point functions, and what they refuse. test/correctness/fixed_point.cpp has their values.
#include "language/meaning.h"

using namespace heddle;
using namespace heddle::ConciseCasts;
using namespace heddle::test;

TEST_CASE("fixed-point functions promote as Halide's do") {
    const Var x;
    CHECK(widening_add(u8(x), u8(x)).type() == UInt(16));
    CHECK(widening_add(u16(x), i8(x)).type() == Int(32));
    CHECK(widening_add(u8(x), 3).type() == Int(64));
    CHECK(widening_add(x > 0, x > 1).type() == UInt(8));
    CHECK(widening_sub(u8(x), u16(x)).type() == Int(32));
    CHECK(widening_mul(u8(x), i8(x)).type() == Int(16));
    CHECK(widening_mul(f32(x), u8(x)).type() == Float(64));
    CHECK(widening_shift_left(u8(x), 3).type() == UInt(16));
    CHECK(widening_shift_right(u8(x), i16(x)).type() == UInt(32));
    CHECK(rounding_shift_right(i8(x), -3).type() == Int(8));
    CHECK(rounding_shift_left(u8(x), Expr(3)).type() == UInt(32));
    CHECK(saturating_add(u8(x), 3).type() == Int(32));
    CHECK(halving_sub(u8(x), i8(x)).type() == Int(8));
    CHECK(mul_shift_right(u8(x), u16(x), 3).type() == UInt(16));
    CHECK(rounding_mul_shift_right(i16(x), i16(x), u32(x)).type() == Int(32));
    CHECK(fast_integer_divide(u8(x), 3).type() == UInt(8));
    CHECK(fast_integer_modulo(u8(x), 3).type() == Int(32));
    CHECK(fast_integer_modulo(i8(x), u8(x)).type() == Int(8));

    // A uint8 beside an int8 becomes an int8, except in a widening product.
    CHECK(value_of(widening_add(u8(200), i8(1))) == -55);
    CHECK(value_of(mul_shift_right(u8(200), i8(3), 2)) == -42);
    CHECK(value_of(widening_mul(u8(200), i8(-3))) == -600);
    CHECK(value_of(widen_right_add(u16(65535), u8(2))) == 1);
    CHECK(value_of(widen_right_sub(i16(5), i8(-128))) == 133);
    CHECK(value_of(widen_right_mul(i64(1 << 30), -8)) == -0x1p33);
}

TEST_CASE("bits are extracted and joined") {
    CHECK(value_of(extract_bits<int8_t>(u16(0xabcd), 8)) == -85);
    CHECK(value_of(extract_bits<uint8_t>(i16(-2), 12)) == 15);
    CHECK(value_of(extract_bits<uint16_t>(i8(-2), 0)) == 254);
    CHECK(value_of(extract_bits<uint16_t>(u8(0xab), Expr(1) - 5)) == 0xab0);
    CHECK(value_of(extract_bits<uint8_t>(1.0f, 23)) == 127);
    CHECK(value_of(extract_bits<bool>(u8(4), 2)) == 1);
    CHECK(value_of(concat_bits({i8(-1), i8(2)})) == 767);
    CHECK(value_of(concat_bits({i8(1), i8(-2)})) == -511);
    CHECK(value_of(concat_bits({u8(1), u8(2), u8(3), u8(4)})) == 0x04030201);
    CHECK(value_of(concat_bits({0.0f, 1.875f})) == 1);
}

TEST_CASE("saturating_sum clamps after each term") {
    const RDom r(0, 4);
    CHECK(value_of(saturating_sum(i8(select(r < 3, 100, -100)))) == 27);
    CHECK(value_of(saturating_sum(r, u8(100))) == 255);
    CHECK(value_of(saturating_sum(f32(r))) == 6);
}

TEST_CASE("fixed-point functions refuse what they have no meaning for") {
    const Var x;
    CHECK_REFUSED("cannot widen int64", widening_mul(i64(x), i64(x)));
    CHECK_REFUSED("cannot widen uint64", widening_shift_left(u64(x), 1));
    CHECK_REFUSED("uint16 and int8", widen_right_add(u16(x), i8(x)));
    CHECK_REFUSED("needs an integer", halving_add(f32(x), f32(x)));
    CHECK_REFUSED("is bool", rounding_shift_right(x > 0, 1));
    CHECK_REFUSED("is signed", mul_shift_right(i16(x), i16(x), i16(x)));
    CHECK_REFUSED("is negative", rounding_mul_shift_right(i16(x), i16(x), -1));
    CHECK_REFUSED("uint8 denominator", fast_integer_divide(x, u16(x)));
    CHECK_REFUSED("uint8 denominator", fast_integer_divide(x, 256));
    CHECK_REFUSED("8, 16 or 32 bits", fast_integer_modulo(i64(x), u8(x)));
    CHECK_REFUSED("one type", concat_bits({u8(x), i8(x)}));
    CHECK_REFUSED("24 bits", concat_bits({u8(x), u8(x), u8(x)}));
    CHECK_REFUSED("no values", concat_bits({}));
}
