#include "language/meaning.h"

#include <cmath>
#include <set>

using namespace heddle;
using namespace heddle::ConciseCasts;
using namespace heddle::test;

TEST_CASE("the fast functions keep their stated bounds") {
    constexpr int count = 20000;
    const Var x;
    const Expr exponent = f32(x) * (175.0f / count) - 87.0f;
    const Expr positive = reinterpret<float>(0x00800000 + x * (0x7effffff / count));
    Func f;
    f(x) = {exponent, fast_exp(exponent), positive, fast_log(positive)};
    const std::vector<double> v = row(f, 0, count);
    double exp_error = 0, log_excess = -1;
    for (size_t i = 0; i < v.size(); i += 4) {
        exp_error = std::max(exp_error, std::abs(v[i + 1] / std::exp(v[i]) - 1));
        const double exact = std::log(v[i + 2]);
        log_excess = std::max(log_excess, std::abs(v[i + 3] - exact) - (1e-5 + 2e-7 * std::abs(exact)));
    }
    CHECK(exp_error < 5e-6);
    CHECK(log_excess < 0);

    CHECK(value_of(fast_exp(0.0f)) == 1);
    CHECK(value_of(fast_exp(-1e30f)) == 0);
    CHECK(value_of(fast_exp(1e30f)) == INFINITY);
    CHECK(value_of(fast_log(1.0f)) == 0);
    CHECK(value_of(fast_pow(0.0f, 2.5f)) == 0);
    CHECK(value_of(fast_pow(3.0f, 2.5f)) == Approx(std::pow(3, 2.5)).epsilon(3e-5));
}

TEST_CASE("fast_sin and fast_cos keep their stated bound") {
    const Var x;
    const Type type = GENERATE(Float(32), Float(64));
    const Expr angle = cast(type, x) * GENERATE(0.00137f, 0.731f);
    Func f;
    f(x) = {angle, fast_sin(angle), fast_cos(angle)};
    const std::vector<double> v = row(f, -2500, 2500);
    double excess = -1;
    for (size_t i = 0; i < v.size(); i += 3) {
        const double error = std::max(std::abs(v[i + 1] - std::sin(v[i])), std::abs(v[i + 2] - std::cos(v[i])));
        excess = std::max(excess, error - (2e-6 + 2e-7 * std::abs(v[i])));
    }
    CHECK(excess < 0);
    CHECK(f.types() == std::vector{type, type, type});
    CHECK(value_of(fast_sin(0)) == 0);
    CHECK(value_of(fast_cos(0)) == 1);
}

TEST_CASE("floats of every type are classified") {
    for (const Type type : {Float(16), BFloat(16), Float(32), Float(64)}) {
        const auto classes = [&](float value) {
            const Expr e = cast(type, value);
            return std::vector{value_of(is_nan(e)), value_of(is_inf(e)), value_of(is_finite(e))};
        };
        CHECK(classes(NAN) == std::vector<double>{1, 0, 0});
        CHECK(classes(-INFINITY) == std::vector<double>{0, 1, 0});
        CHECK(classes(-60000.0f) == std::vector<double>{0, 0, 1});
    }
}

TEST_CASE("lerp rounds to nearest, and an unsigned weight spans its type") {
    const Var x;
    std::vector<double> bytes, signed_bytes;
    for (int w = 0; w < 256; w++) {
        const int byte = (10 * (255 - w) + 251 * w + 127) / 255, biased = (228 * (255 - w) + w + 127) / 255;
        bytes.push_back(byte);
        signed_bytes.push_back(biased - 128);
    }
    CHECK(row(lambda(x, lerp(u8(10), u8(251), u8(x))), 0, 255) == bytes);
    CHECK(row(lambda(x, lerp(i8(100), i8(-127), u8(x))), 0, 255) == signed_bytes);
    CHECK(value_of(lerp(u32(0), UInt(32).max(), u8(255))) == 4294967295.0);
    CHECK(value_of(lerp(Int(32).min(), Int(32).max(), 1.0f)) == 2147483647.0);
    CHECK(value_of(lerp(u8(0), u8(255), 0.5f)) == 127);
    CHECK(value_of(lerp(i16(-1000), i16(2000), u8(77))) == -94);
    CHECK(value_of(lerp(u16(10), u16(60000), 0.3f)) == 18007);
    CHECK(value_of(lerp(u8(10), u8(200), u16(20000))) == 67);
    CHECK(value_of(lerp(-100000, 2000000, u16(20000))) == 540879);
    CHECK(value_of(lerp(2.0f, 4.0f, 1.5f)) == 5);
    CHECK(value_of(lerp(f16(2), f16(4), u16(65535))) == 4);
}

TEST_CASE("random values depend on the seed, the point and the call, and on nothing else") {
    const Var x;
    const auto make = [&](int seed) {
        Func noise, f;
        noise(x) = random_float(seed);
        const Expr reused = random_float(seed);
        f(x) = {noise(x), reused, reused, random_float(seed)};
        return std::pair(f, noise);
    };
    auto [f, noise] = make(1);
    const std::vector<double> v = row(f, 0, 1999);
    CHECK(v == row(make(1).first, 0, 1999));
    CHECK(v != row(make(2).first, 0, 1999));
    noise.in().in();
    CHECK(v == row(f, 0, 1999));

    const std::set<double> distinct(v.begin(), v.end());
    CHECK(v[1] == v[2]);
    CHECK(distinct.size() > 5990);
    CHECK(*distinct.begin() >= 0);
    CHECK(*distinct.rbegin() < 1);
    double mean = 0, covariance = 0;
    for (size_t i = 0; i < v.size(); i += 4) {
        mean += v[i] / 2000;
        covariance += (v[i] - 0.5) * (v[i + 1] - 0.5) / 2000;
    }
    CHECK(mean == Approx(0.5).margin(0.03));
    CHECK(covariance == Approx(0).margin(0.01));
}
