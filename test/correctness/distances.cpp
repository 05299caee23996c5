// The distance between unsigned numbers whose order shows in their bits, however it is spelled.
#include "correctness/checks.h"
#include "correctness/instruction_sets.h"
#include "support/c_program.h"

using namespace heddle;
using namespace heddle::test;

namespace {

/// Each spelling of a distance, between values made from `first` and `second` of which one is plainly the larger.
std::vector<Expr> ordered_distances(const Expr &first, const Expr &second) {
    const Type wide = Int(std::min(2 * first.type().bits(), 64));
    std::vector<Expr> distances;
    auto add = [&](const auto &spelling) {
        // Operands of its own keep one spelling from being merged with another.
        const int salt = int(distances.size());
        const Expr a = (first + salt) | 16, b = (second + salt) & 15;
        distances.push_back(spelling(a, b));
        distances.push_back(spelling(b ^ 1, a ^ 1));
    };
    using Operand = const Expr &;
    add([](Operand a, Operand b) { return absd(a, b); });
    add([](Operand a, Operand b) { return max(a, b) - min(a, b); });
    add([](Operand a, Operand b) { return min(a, b) - max(b, a); });
    add([](Operand a, Operand b) { return select(a < b, b - a, a - b); });
    add([](Operand a, Operand b) { return select(a <= b, a - b, b - a); });
    add([](Operand a, Operand b) { return saturating_sub(a, b) | saturating_sub(b, a); });
    if (wide.bits() > first.type().bits())
        add([&](Operand a, Operand b) { return abs(cast(wide, a) - cast(wide, b)); });
    return distances;
}

} // namespace

TEST_CASE("a distance keeps its top bit") {
    const Target target = GENERATE(from_range(targets_and_instruction_sets()));
    const int bits = GENERATE(8, 16, 32, 64), lanes = GENERATE(1, 2, 4, 8);
    CAPTURE(target.to_string(), bits, lanes);
    ImageParam in(UInt(bits), 2, "in");
    in.set(noise(UInt(bits), {{0, 32}, {0, 2}}));
    Func out("out");
    out(x) = Tuple(ordered_distances(in(x, 0), in(x, 1)));
    if (lanes > 1) out.vectorize(x, lanes);
    spread(out, x, target);
    verify(out, target, {{0, 32}});
}

TEST_CASE_METHOD(CProgram, "a distance keeps its top bit on AArch64") {
    need("qemu-aarch64");
    const Param<uint64_t> first("first"), second("second");
    Func out("out");
    out(x) = cast<uint64_t>(0);
    for (int i = 0; const Expr &distance : ordered_distances(first, second)) out(i++) = distance;
    out.compile_to_static_library(path("all"), {first, second}, "all", Target("arm-64-linux"));
    const char *caller = R"(
        #include "all.h"
        int main(void) {
            unsigned long long out[16];
            halide_buffer_t buffer = buffer_of(out, 0, 16, 1);
            buffer.type = (halide_type_t){halide_type_uint, 64, 1};
            if (all(0xf000000000000123, 77, &buffer)) return 1;
            for (int i = 0; i < 16; i++) printf("%llu ", out[i]);
        })";
    REQUIRE(build(caller, "all.a -static -Wl,--no-fatal-warnings 2>/dev/null", "aarch64-linux-gnu-gcc").empty());

    Buffer<uint64_t> values(16);
    out.compile_to_callable({first, second}, host())(uint64_t{0xf000000000000123}, uint64_t{77}, values);
    std::string expected;
    for (int i = 0; i < 16; i++) expected += std::to_string(values(i)) + " ";
    CHECK(shell("qemu-aarch64 ./program") == expected);
}
