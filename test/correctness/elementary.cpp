// The float32 math functions on the CPU: their errors, their special values, and that they run on whole vectors.
#include "correctness/checks.h"
#include "correctness/instruction_sets.h"
#include "driver/inspect.h"

#include <bit>
#include <cmath>
#include <numbers>
#include <random>

namespace heddle::test {
namespace {

struct Function {
    const char *name;
    Expr (*build)(const Expr &a, const Expr &b);
    double (*exact)(double a, double b);
    double ulps; ///< As docs/arithmetic.md states.
};

#define UNARY(name, ulps)                                                                                              \
    {#name, [](const Expr &a, const Expr &) { return name(a); }, [](double a, double) { return std::name(a); }, ulps}
#define BINARY(name, ulps)                                                                                             \
    {#name, [](const Expr &a, const Expr &b) { return name(a, b); },                                                   \
     [](double a, double b) { return std::name(a, b); }, ulps}

constexpr Function functions[] = {UNARY(exp, 1.5), UNARY(log, 1.5), BINARY(pow, 1), UNARY(sin, 2),   UNARY(cos, 2),
                                  UNARY(tan, 4),   UNARY(asin, 3),  UNARY(acos, 2), UNARY(atan, 2),  BINARY(atan2, 3),
                                  UNARY(sinh, 3),  UNARY(cosh, 2),  UNARY(tanh, 2), UNARY(asinh, 3), UNARY(acosh, 3),
                                  UNARY(atanh, 3), UNARY(erf, 3)};

#undef BINARY
#undef UNARY

/// Every pair of special values, and then: any bits, moderate values, values near 1, and near multiples of pi / 2.
std::pair<Buffer<float>, Buffer<float>> arguments() {
    std::vector<float> specials;
    for (const float value : {0.0f, 0x1p-149f, 0x1p-126f, 0.5f, 0.625f, 1.0f, 2.0f, 3.0f, 88.5f, 89.4f, 4096.0f,
                              0x1p17f, 0x1p24f, 1e30f, 0x1.fffffep127f, INFINITY, NAN}) {
        specials.insert(specials.end(), {value, -value});
    }
    constexpr int count = 1 << 16;
    Buffer<float> first(count), second(count);
    std::mt19937 engine(count);
    const auto draw = [&](int kind) {
        const float unit = static_cast<float>(static_cast<int32_t>(engine())) * 0x1p-31f;
        if (kind == 0) return std::bit_cast<float>(static_cast<uint32_t>(engine()));
        if (kind == 1) return std::ldexp(unit, static_cast<int>(engine() % 10) - 2);
        if (kind == 2) return 1 + std::ldexp(unit, -static_cast<int>(engine() % 20));
        return static_cast<float>(std::round(unit * 90000) * std::numbers::pi / 2);
    };
    for (int i = 0; i < count; i++) {
        const size_t row = i / specials.size();
        first(i) = row < specials.size() ? specials[row] : draw(i % 4);
        second(i) = row < specials.size() ? specials[i % specials.size()] : draw(i / 4 % 4);
    }
    return {first, second};
}

/// Infinite if a NaN, an infinity or a zero is not matched exactly.
double error_in_ulps(float got, double exact) {
    const auto rounded = static_cast<float>(exact);
    if (std::isnan(exact) || std::isnan(got)) return std::isnan(exact) && std::isnan(got) ? 0 : INFINITY;
    if (std::signbit(got) != std::signbit(exact)) return INFINITY;
    if (exact == 0 || std::isinf(rounded)) return got == rounded ? 0 : INFINITY;
    return std::abs(got - exact) / std::ldexp(1, std::max(std::ilogb(exact), -126) - 23);
}

TEST_CASE("float32 math functions keep their bounds, and vectors agree with scalars") {
    const auto [first, second] = arguments();
    const Target target = GENERATE(from_range(instruction_sets()));
    const Function function = GENERATE(from_range(std::begin(functions), std::end(functions)));
    CAPTURE(target.to_string(), function.name);
    Func scalar("scalar"), vector("vector");
    scalar(x) = function.build(first(x), second(x));
    vector(x) = function.build(first(x), second(x));
    vector.vectorize(x, 8);
    const Realization out = Pipeline({scalar, vector}).realize({first.width()}, target);
    const Buffer<float> scalars = out[0], vectors = out[1];

    double worst = 0;
    int worst_at = 0, differences = 0;
    for (int i = 0; i < first.width(); i++) {
        const double error = error_in_ulps(vectors(i), function.exact(first(i), second(i)));
        if (error > worst) worst_at = i;
        worst = std::max(worst, error);
        const bool same = std::bit_cast<uint32_t>(scalars(i)) == std::bit_cast<uint32_t>(vectors(i));
        differences += same || (std::isnan(scalars(i)) && std::isnan(vectors(i))) ? 0 : 1;
    }
    CAPTURE(first(worst_at), second(worst_at), vectors(worst_at));
    CHECK(worst <= function.ulps);
    CHECK(differences == 0);
}

TEST_CASE("float32 math functions run on whole vectors") {
    const auto [target, instruction] = GENERATE(table<std::string, std::string>(
        {{"x86-64-linux-avx2", "vfmadd[0-9]+ps"}, {"arm-64-linux", "fmla\\sv[0-9]+\\.4s"}}));
    const ImageParam in(Float(32), 1);
    std::vector<Expr> values;
    for (const Function &function : functions) values.push_back(function.build(in(x), in(x + 1)));
    Func f("f");
    f(x) = Tuple(values);
    f.vectorize(x, 8);
    const std::string code = driver::host_assembly(f, Target(target));
    CHECK(has_match(code, instruction));
    // Only huge angles go to libm.
    CHECK_FALSE(has_match(code, "\\b(exp|log|pow|erf|atan2|a(sin|cos|tan)h?|(sin|cos|tan)h)f\\b"));
}

TEST_CASE("pow under fast_math keeps its bound") {
    const auto [first, second] = arguments();
    const Target target = GENERATE(from_range(instruction_sets())).with_feature(Target::FastMath);
    Func f("f");
    f(x) = pow(first(x), second(x));
    f.vectorize(x, 8);
    const Buffer<float> out = f.realize({first.width()}, target);
    for (int i = 0; i < first.width(); i++) {
        const double exact = std::pow(double{first(i)}, second(i)), size = std::abs(exact);
        const bool is_plain = (size > 0x1p-125 && size < 0x1p127) || (exact == 0 && first(i) == 0);
        if (!std::isfinite(first(i)) || !std::isfinite(second(i)) || !is_plain) continue;
        const double bound = exact == 0 ? 0 : 3 + 3 * std::abs(std::log2(size));
        if (error_in_ulps(out(i), exact) > bound) FAIL(first(i) << " to the " << second(i) << " is not " << out(i));
    }
    SUCCEED();
}

} // namespace
} // namespace heddle::test
