// The instructions that typical image code turns into.
#include "harness.h"
#include "support/catch.h"

namespace heddle::test {

using ir::Expr;
using ir::LoopKind;
using ir::Op;

namespace {

/// out[y][x] = value(offset of x and y, stride), in vectors.
ir::Stmt image_loops(Program &p, Array &out, int lanes, const std::function<Expr(Expr, Expr)> &value) {
    const Expr stride = p.parameter(0), size = p.parameter(0);
    return p.loop(LoopKind::Serial, size, [&](Expr y) {
        return p.loop(LoopKind::Serial, size, [&](Expr x) {
            return p.vector(lanes, [&](Expr lane) {
                const Expr offset = y * stride + x * lanes + lane;
                return out.store(offset, value(offset, stride));
            });
        });
    });
}

} // namespace

TEST_CASE("a 16-bit blur divides by multiplying, in whole registers") {
    const auto [cpu, lanes, registers] =
        GENERATE(table<std::string, int, std::string>({{"x86-64-v3", 16, "ymm"}, {"skylake-avx512", 32, "zmm"}}));
    Program p;
    Array &in = p.input(u16, 1), &out = p.output(u16, 1);
    auto row = [&](Expr at) { return (in(at) + in(at + 1) + in(at + 2)) / 3; };
    auto blur = [&](Expr at, Expr stride) { return (row(at) + row(at + stride) + row(at + stride * 2)) / 3; };
    const std::string code = p.assembly(x86(cpu), image_loops(p, out, lanes, blur));
    INFO(code);
    CHECK(occurrences(code, "vpmulhuw") == 4);
    CHECK(occurrences(code, "vpaddw") == 8);
    CHECK(occurrences(code, registers) > 0);
}

TEST_CASE("floats saturate to bytes without leaving the vector registers") {
    const auto [cpu, lanes] = GENERATE(table<std::string, int>({{"x86-64-v3", 32}, {"skylake-avx512", 64}}));
    Program p;
    Array &in = p.input(u8, 1), &out = p.output(u8, 1);
    auto sharpen = [&](Expr at, Expr stride) {
        auto real = [&](Expr offset) { return ir::cast(f32, in(offset)); };
        return ir::cast(u8, real(at) * 3 - real(at + stride) - real(at - stride));
    };
    const std::string code = p.assembly(x86(cpu), image_loops(p, out, lanes, sharpen));
    INFO(code);
    CHECK(occurrences(code, "vcvttps2") == 4);
    CHECK(occurrences(code, "vfm") == 4);
    CHECK(occurrences(code, "vpinsr") == 0);
}

TEST_CASE("narrowing with saturation is one pack") {
    Program p;
    Array &in = p.input(i16, 1), &out = p.output(u8, 1);
    const ir::Stmt body =
        image_loops(p, out, 32, [&](Expr at, Expr) { return ir::convert(Op::SaturatingCast, u8, in(at)); });
    const std::string code = p.assembly(x86("x86-64-v3"), body);
    CHECK(occurrences(code, "vpackuswb") == 1);
    CHECK(occurrences(code, "vpmaxsw") == 0);
    CHECK(occurrences(p.assembly(arm(), body), "sqxtun") == 4);
}

TEST_CASE("an accumulator stays in a register during its loop") {
    Program p;
    Array &in = p.input(f32, 1), &out = p.output(f32, 1);
    const ir::Stmt body = p.loop(LoopKind::Serial, p.parameter(0), [&](Expr r) {
        return p.vector(8, [&](Expr x) { return out.store(x, out(x) + in(r * 8 + x)); });
    });
    const std::string code = p.assembly(x86("x86-64-v3"), body);
    const size_t start = code.find("Inner Loop Header");
    REQUIRE(start != std::string::npos);
    const std::string loop = code.substr(start, code.find("\tj", start) - start);
    INFO(loop);
    CHECK(occurrences(loop, "vaddps") == 1);
    CHECK(occurrences(loop, "vmov") == 0);
}

} // namespace heddle::test
