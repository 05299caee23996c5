#include "language/meaning.h"

#include <cmath>

using namespace heddle;
using namespace heddle::ConciseCasts;
using namespace heddle::test;

TEST_CASE("operands are promoted by width and sign, never to int") {
    const Var x;
    CHECK((u8(x) + u8(x)).type() == UInt(8));
    CHECK((u8(x) * u16(x)).type() == UInt(16));
    CHECK((u32(x) + i8(x)).type() == Int(32));
    CHECK((u8(x) - i8(x)).type() == Int(8));
    CHECK((i64(x) + f16(x)).type() == Float(16));
    CHECK((f16(x) / f64(x)).type() == Float(64));
    CHECK((u8(x) + 255).type() == UInt(8));
    CHECK((u8(x) + Expr(1)).type() == Int(32));
    CHECK((f16(x) * 2).type() == Float(16));
    CHECK((f16(x) * 2.0f).type() == Float(32));
    CHECK((u8(x) & u16(x)).type() == UInt(16));
    CHECK((u8(x) << x).type() == UInt(32));
    CHECK((u8(x) << 3).type() == UInt(8));
    CHECK((x < 1.5f).type() == Bool());
    CHECK(abs(i16(x)).type() == UInt(16));
    CHECK(absd(i8(x), i16(x)).type() == UInt(16));
    CHECK(floor(x).type() == Float(32));
    CHECK(sin(f16(x)).type() == Float(16));
    CHECK(sin(bf16(x)).type() == Float(32));
    CHECK(round(bf16(x)).type() == BFloat(16));
    CHECK(pow(u8(x), 3).type() == UInt(8));
    CHECK(select(x > 0, 0, u16(x)).type() == UInt(16));
    CHECK(clamp(u8(x), 1, 200).type() == UInt(8));

    Expr sum = u8(x);
    sum += 1.5f;
    CHECK(sum.type() == UInt(8));
}

TEST_CASE("operators have their written meanings") {
    CHECK(value_of(Expr(-7) / 2) == -4);
    CHECK(value_of(Expr(-7) % -2) == 1);
    CHECK(value_of(div_round_to_zero(-7, 2)) == -3);
    CHECK(value_of(u8(200) + 100) == 44);
    CHECK(value_of(-u8(1)) == 255);
    CHECK(value_of(Expr(3) > 2 && Expr(3) >= 3 && Expr(3) != 4 && !(2 > Expr(3))) == 1);
    CHECK(value_of(u8(8) << -2) == 2);
    CHECK(value_of(u8(255) << 300) == 0);
    CHECK(value_of(i8(-128) >> 300) == -1);
    CHECK(value_of(u8_sat(300)) == 255);
    CHECK(value_of(clamp(5, 7, 3)) == 7);
    CHECK(value_of(min(Expr(4), 9, 2, 3)) == 2);
    CHECK(value_of(pow(Expr(3), 5)) == 243);
    CHECK(value_of(pow(2.0f, Expr(-2))) == 0.25);
    CHECK(value_of(fract(-1.25f)) == -0.25);
    CHECK(value_of(hypot(Expr(3), Expr(4))) == 5);

    const Var x;
    CHECK(row(lambda(x, mux(x, {10, 20, 30})), -1, 3) == std::vector<double>{30, 10, 20, 30, 30});
    CHECK(row(lambda(x, select(x < 0, 1, x < 2, 2, 3)), -1, 2) == std::vector<double>{1, 2, 2, 3});
}

TEST_CASE("arithmetic on bools is that of one-bit integers") {
    for (const int a : {0, 1}) {
        for (const int b : {0, 1}) {
            const Expr p = cast<bool>(a), q = cast<bool>(b);
            CHECK(value_of(p + q) == (a + b) % 2);
            CHECK(value_of(p * q) == a * b);
            CHECK(value_of(max(p, q)) == std::max(a, b));
            CHECK(value_of(p < q) == (a < b));
            CHECK(value_of(p >= q) == (a >= b));
        }
    }
}

TEST_CASE("ill-typed expressions are refused at the user's line") {
    const Var x("x");
    const Expr undefined, byte = u8(x), real = f32(x);
    CHECK_REFUSED("256 does not fit uint8", byte + 256);
    CHECK_REFUSED("-1 does not fit uint8", -1 * byte);
    CHECK_REFUSED("undefined Expr", x + undefined);
    CHECK_REFUSED("undefined Expr", sin(undefined));
    CHECK_REFUSED("uint8 and int32", byte & x);
    CHECK_REFUSED("needs an integer", real << 1);
    CHECK_REFUSED("needs a bool", x && x > 0);
    CHECK_REFUSED("needs a bool", select(x, 1, 2));
    CHECK_REFUSED("must have one type", select(x > 0, byte, real));
    CHECK_REFUSED("must have one type", mux(x, {byte, real}));
    CHECK_REFUSED("may not fit uint8", clamp(byte, 0, 300));
    CHECK_REFUSED("may not fit uint8", clamp(byte, 0, x));
    CHECK_REFUSED("widths differ", reinterpret<float>(byte));
    CHECK_REFUSED("no type int24", cast(Int(24), x));
    CHECK_REFUSED("4 lanes", cast(Int(32, 4), x));
    CHECK_REFUSED("is signed", lerp(real, real, x));
    CHECK_REFUSED("64-bit", lerp(i64(x), i64(x), 0.5f));
    CHECK_REFUSED("needs a float32", fast_exp(f64(x)));
    CHECK_REFUSED("needs a float", is_nan(x));
}

TEST_CASE("types know their ranges") {
    CHECK(value_of(Int(8).min()) == -128);
    CHECK(value_of(UInt(32).max()) == 4294967295.0);
    CHECK(value_of(Float(16).min()) == -INFINITY);
    CHECK(Int(16).can_represent(UInt(8)));
    CHECK_FALSE(UInt(16).can_represent(Int(8)));
    CHECK_FALSE(Float(32).can_represent(Int(32)));
    CHECK_FALSE(Float(16).can_represent(int64_t{2049}));
    CHECK(UInt(64).can_represent(UINT64_MAX));
    CHECK(type_of<bfloat16_t>() == BFloat(16));
    CHECK(type_of<const char *>() == Handle());
}

TEMPLATE_TEST_CASE("16-bit floats round to nearest even", "", float16_t, bfloat16_t) {
    int wrong = 0;
    for (uint16_t bits = 0; bits + 1 < TestType::exponent_mask; bits++) {
        const auto low = static_cast<double>(TestType::make_from_bits(bits));
        const double middle = (low + static_cast<double>(TestType::make_from_bits(bits + 1))) / 2;
        wrong += low != reference::to_real({lang::to_ir(type_of<TestType>()), bits});
        wrong += TestType(-low).to_bits() != (bits | 0x8000);
        wrong += TestType(middle).to_bits() != bits + bits % 2;
        wrong += TestType(std::nextafter(middle, 0.0)).to_bits() != bits;
        wrong += TestType(std::nextafter(middle, 1e300)).to_bits() != bits + 1;
    }
    CHECK(wrong == 0);
    CHECK(TestType(1e39).is_infinity());
    CHECK(TestType(NAN).is_nan());
}

TEST_CASE("expressions print as they were written, with what is shared named once") {
    const Var x("x");
    CHECK(text_of(select(x < 3, f32(x) * 2.0f, 0.5f)) == "select((x < 3), (float32(x) * 2.0f), 0.5f)");
    const Expr shared = x + 1;
    CHECK(text_of(shared * shared) == "(let t0 = (x + 1) in (t0 * t0))");
}
