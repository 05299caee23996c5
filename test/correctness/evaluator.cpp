// The reference evaluator, against values that are known without it. Every other test leans on it.
#include "evaluate/evaluator.h"

#include "correctness/checks.h"
#include "lang/handles.h"

#include <cmath>

namespace heddle::test {
namespace {

using namespace ConciseCasts;

class Evaluation {
public:
    explicit Evaluation(const Func &f) : function_(lang::Handles::function(f)), evaluator({function_.get()}) {}

    long double at(const reference::Point &point, int element = 0) {
        return to_real(evaluator.value_at(*function_, point).at(element));
    }

private:
    std::shared_ptr<lang::Function> function_;

public:
    reference::Evaluator evaluator;
};

long double value_of(const Expr &e) {
    Func f;
    f() = e;
    return Evaluation(f).at({});
}

TEST_CASE("the evaluator's integer arithmetic") {
    const Expr minus_seven = -7;
    CHECK(value_of(minus_seven / 2) == -4);
    CHECK(value_of(minus_seven / -2) == 4);
    CHECK(value_of(minus_seven % 2) == 1);
    CHECK(value_of(minus_seven % -2) == 1);
    CHECK(value_of(minus_seven / 0) == 0);
    CHECK(value_of(minus_seven % 0) == 0);
    CHECK(value_of(div_round_to_zero(minus_seven, 2)) == -3);
    CHECK(value_of(mod_round_to_zero(minus_seven, 2)) == -1);
    CHECK(value_of(i8(-128) / i8(-1)) == -128);
    CHECK(value_of(u8(200) + u8(100)) == 44);
    CHECK(value_of(abs(i8(-128))) == 128);
    CHECK(value_of(absd(i8(-128), i8(127))) == 255);
    CHECK(value_of(u64(-1) * u64(-1)) == 1);
    CHECK(value_of(u64(-1) / u64(2)) == INT64_MAX);
    CHECK(value_of(minus_seven >> 1) == -4);
    CHECK(value_of(i8(-7) >> i8(100)) == -1);
    CHECK(value_of(u8(7) << u8(8)) == 0);
    CHECK(value_of(i16(8) << i16(-2)) == 2);
    CHECK(value_of(count_leading_zeros(i16(0))) == 16);
    CHECK(value_of(count_trailing_zeros(u8(0))) == 8);
    CHECK(value_of(popcount(i8(-1))) == 8);
}

TEST_CASE("the evaluator's casts") {
    CHECK(value_of(u8(300.5f)) == 255);
    CHECK(value_of(i8(-1.9f)) == -1);
    CHECK(value_of(i64(1e30f)) == INT64_MAX);
    CHECK(value_of(u64(1e30f)) == UINT64_MAX);
    CHECK(value_of(i32(std::nanf(""))) == 0);
    CHECK(value_of(cast<bool>(2)) == 0);
    CHECK(value_of(cast<bool>(0.5f)) == 1);
    CHECK(value_of(i8_sat(u64(-1))) == 127);
    CHECK(value_of(reinterpret<uint32_t>(1.0f)) == 0x3f800000);
    CHECK(value_of(f32(Expr((uint64_t{1} << 63) + (uint64_t{1} << 39) + 1))) == 0x1.000002p63L);
}

TEST_CASE("the evaluator's floats") {
    CHECK(value_of(round(Expr(2.5f))) == 2);
    CHECK(value_of(Expr(-1.0f) % 3.0f) == 2);
    CHECK(value_of(min(Expr(std::nanf("")), 1.0f)) == 1);
    CHECK(std::isnan(value_of(min(1.0f, Expr(std::nanf(""))))));
    const Expr near_one = 1 + 0x1p-12f;
    CHECK(value_of(near_one * near_one - (1 + 0x1p-11f)) == 0);
    CHECK(value_of(fma(near_one, near_one, -(1 + 0x1p-11f))) == 0x1p-24L);
    CHECK(value_of(f16(2049)) == 2048);
    CHECK(value_of(f16(2051)) == 2052);
    CHECK(value_of(f16(65519)) == 65504);
    CHECK(std::isinf(value_of(f16(65520))));
    CHECK(value_of(f16(0x1p-25f)) == 0);
    CHECK(value_of(f16(0x1.1p-25f)) == 0x1p-24L);
    CHECK(value_of(bf16(257)) == 256);
    CHECK(value_of(reinterpret<uint16_t>(f16(-2))) == 0xc000);
}

TEST_CASE("every 16-bit float survives decoding and encoding") {
    int wrong = 0;
    for (uint64_t bits = 0; bits < 1 << 16; bits++) {
        for (const ir::TypeCode code : {ir::TypeCode::Float, ir::TypeCode::BFloat}) {
            const reference::Scalar value{{code, 16}, bits};
            wrong += !same_value(reference::from_real(value.type, to_real(value)), value);
        }
        const reference::Scalar widened{ir::float32_type, bits << 16};
        wrong += !same_value(reference::from_real(widened.type, reference::to_real({{ir::TypeCode::BFloat, 16}, bits})),
                             widened);
    }
    CHECK(wrong == 0);
}

TEST_CASE("the evaluator runs updates in order") {
    const RDom r(1, 4);
    Func f("f");
    f(x, y) = y;
    f(r, y) = f(r - 1, y) * 10 + r;
    f(x, 0) = f(x, 1) + f(x, 2);
    Evaluation evaluation(f);
    CHECK(evaluation.at({2, 0}) == 112 + 212);
    CHECK(evaluation.at({4, 7}) == 71234);
    CHECK(evaluation.at({5, 7}) == 7);
}

TEST_CASE("in the evaluator, an update reads everything before it stores") {
    Func f("f");
    f(x) = Tuple(x, 0);
    RDom r(0, 10);
    r.where(f(x)[0] < 8);
    f(x) = Tuple(f(x)[0] + 1, r + 1);
    f(x) = Tuple(f(x)[1], f(x)[0]);
    Evaluation evaluation(f);
    CHECK(evaluation.at({3}, 0) == 5);
    CHECK(evaluation.at({3}, 1) == 8);
}

TEST_CASE("the evaluator records what it reads, and reports a read outside an input") {
    ImageParam in(Int(32), 1, "photo");
    Buffer<int> data(10);
    data.fill(4);
    in.set(data);
    RDom r(0, 100);
    r.where(r < 3);
    Func f("f");
    f(x) += in(x + r);
    Evaluation evaluation(f);
    CHECK_FALSE(evaluation.evaluator.region_read(*lang::Handles::parameter(in)).has_value());
    CHECK(evaluation.at({2}) == 12);
    const reference::Region read = evaluation.evaluator.region_read(*lang::Handles::parameter(in)).value();
    CHECK((read.min[0] == 2 && read.max[0] == 4));
    for (int i = 0; i < 2; i++) require_error(ErrorKind::Bounds, {"photo(10)"}, [&] { evaluation.at({8}); });
}

TEST_CASE("the evaluator flags int32 overflow only where it shows") {
    const auto overflows = [](const std::function<Expr(const Expr &)> &use) {
        Func g("g"), f("f");
        g(x) = x * x;
        f(x) = use(g(x));
        Evaluation evaluation(f);
        evaluation.at({100000});
        return evaluation.evaluator.overflowed();
    };
    CHECK_FALSE(overflows([](const Expr &e) { return e + 1; }));
    CHECK_FALSE(overflows([](const Expr &e) { return u8(e) < 3; }));
    CHECK(overflows([](const Expr &e) { return e + 1 < 3; }));
    CHECK(overflows([](const Expr &e) { return i64(e); }));
    CHECK(overflows([](const Expr &e) { return Expr(lambda(x, x)(e)); }));
}

TEST_CASE("the evaluator survives deep expressions and long chains") {
    Expr e = x;
    for (int i = 0; i < 200000; i++) e = e + 1;
    Func f;
    f(x) = e;
    for (int i = 0; i < 20000; i++) {
        Func next;
        next(x) = f(x + 1);
        f = next;
    }
    CHECK(Evaluation(f).at({5}) == 220005);
}

} // namespace
} // namespace heddle::test
