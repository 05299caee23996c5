// Math functions, within their error bounds.
#include "correctness/extremes.h"
#include "lang/handles.h"

#include <cmath>

namespace heddle::test {
namespace {

/// The type's extremes, and values of both signs from 2^-10 to about 90.
Buffer<> arguments(Type type) {
    Values values = extremes(type);
    for (int i = 0; i < 120; i++) {
        values.push_back(reference::from_real(lang::to_ir(type), (i % 2 == 0 ? 1 : -1) * std::exp2(i / 7.2 - 10)));
    }
    return buffer_of(values);
}

TEST_CASE("math functions") {
    const Target target = each_target();
    const Type type = GENERATE(Float(32), Float(64), Float(16), BFloat(16));
    const bool vectorized = type == Float(32) && GENERATE(false, true);
    CAPTURE(type, vectorized);
    const Buffer<> in = arguments(type);
    const Expr a = in(x);
    const Expr b = in(x * 7 % in.width());
    Func f("f");
    f(x) = Tuple(exp(a), log(a), pow(a, b), sin(a), cos(a), tan(a), asin(a), acos(a), atan(a), atan2(a, b), sinh(a),
                 cosh(a), tanh(a), asinh(a), acosh(a), atanh(a), erf(a));
    if (vectorized) f.vectorize(x, 2);
    spread(f, x, target);
    verify(f, target, {{0, in.width()}}, f.types()[0].bits() == 16 ? 1 : 5);
}

TEST_CASE("pow on the CPU is exact where it can be, and has C's special cases") {
    const float values[] = {0, -0.0f, 1, -1, 2, -2, 4, -4, 0.25f, -0.25f, 0x1p127f, INFINITY, -INFINITY, NAN};
    const float powers[] = {0, -0.0f, 1, -1, 2, 3, -3, 127, -149, 0x1p24f - 1, INFINITY, -INFINITY, NAN};
    const Buffer<const float> base(values), power(powers);
    Func f("f");
    f(x, y) = pow(base(x), power(y));
    if (GENERATE(false, true)) f.vectorize(x, 8);
    const Buffer<float> out = f.realize({base.width(), power.width()}, host());
    out.for_each_element([&](int i, int j) {
        const float expected = std::pow(base(i), power(j));
        CAPTURE(base(i), power(j), out(i, j));
        CHECK((std::isnan(expected) ? std::isnan(out(i, j))
                                    : out(i, j) == expected && std::signbit(out(i, j)) == std::signbit(expected)));
    });
}

TEST_CASE("fast reciprocals are good to eleven bits") {
    const Target target = each_target();
    Func f("f");
    const Expr a = cast<float>(x * x + 1) / 64;
    f(x) = Tuple(fast_inverse(a), fast_inverse_sqrt(a));
    f.vectorize(x, 8);
    spread(f, x, target);
    verify(f, target, {{0, 256}}, 1 << (24 - 11));
}

TEST_CASE("functions that are defined by arithmetic") {
    const Target target = each_target().with_feature(Target::StrictFloat);
    const Buffer<> reals = arguments(Float(32));
    const Buffer<> bytes = noise(UInt(8), {{0, reals.width() + 2}});
    const Expr a = reals(x);
    Func f("f");
    f(x) = Tuple(is_nan(a), is_inf(a), is_finite(a), fract(a), pow(a, 3), lerp(a, 2.0f, 0.25f),
                 lerp(bytes(x), bytes(x + 1), bytes(x + 2)), clamp(bytes(x), 200, 100), mux(x - 2, {a, a + 1, a + 2}));
    spread(f, x, target);
    verify(f, target, {{0, reals.width()}});
}

TEST_CASE("random values do not depend on the schedule or the target") {
    const Target target = each_target();
    Func g("g"), f("f");
    g(x, y) = random_uint();
    f(x, y) = Tuple(g(x, y) ^ g(x + 1, y), random_float(), random_int(3));
    if (GENERATE(false, true)) g.compute_root().vectorize(x, 4);
    spread(f, y, target);
    verify(f, target, {{-3, 9}, {0, 5}});
}

} // namespace
} // namespace heddle::test
