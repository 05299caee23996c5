// The instructions that fixed-point arithmetic and strided access turn into, from the language down.
#include "driver/inspect.h"
#include "harness.h"
#include "support/catch.h"

#include <heddle/heddle.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Config/llvm-config.h>

namespace heddle::test {
namespace {

namespace c = ConciseCasts;

const Var x("x"), channel("channel");

struct Selection {
    Expr value;
    /// An instruction of the loop. x86's has no "v", may list choices with "|", and is empty if there is none.
    std::string x86, neon;
};

struct Processor {
    std::string target;
    int bytes;

    bool is_arm() const { return target.starts_with("arm"); }
};

Processor each_processor() {
    return GENERATE(values<Processor>({{"x86-64-linux-sse41", 16},
                                       {"x86-64-linux-avx2", 32},
                                       {"x86-64-linux-avx512_skylake", 64},
                                       {"arm-64-linux", 16}}));
}

/// Inputs by number.
Func input(Type type, int number) {
    static std::map<std::tuple<int, int, int>, ImageParam> inputs;
    return inputs.try_emplace({type.code(), type.bits(), number}, type, 1).first->second;
}

void check_instructions(const Func &f, const Processor &processor, const Selection &selection) {
    const std::string wanted = processor.is_arm() ? selection.neon : selection.x86;
    if (wanted.empty()) return;
    const std::string code = driver::host_assembly(f, Target(processor.target));
    INFO(processor.target << ": " << selection.value << "\n" << code);
    const auto [first, second] = llvm::StringRef(wanted).split('|');
    CHECK(occurrences(code, first.str()) + (second.empty() ? 0 : occurrences(code, second.str())) > 0);
    // Nothing is put together or taken apart lane by lane.
    CHECK(occurrences(code, "pinsrb") + occurrences(code, "pinsrw") + occurrences(code, "pextrb") +
              occurrences(code, "gather") + occurrences(code, "\tld1\t") + occurrences(code, "\tst1\t") ==
          0);
}

void check_selections(const std::vector<Selection> &selections) {
    const Processor processor = each_processor();
    for (const Selection &selection : selections) {
        Func f("f");
        f(x) = selection.value;
        f.bound(x, 0, 1024).vectorize(x, processor.bytes / selection.value.type().bytes());
        check_instructions(f, processor, selection);
    }
}

/// LLVM 19 takes two instructions.
constexpr const char *round_and_narrow = LLVM_VERSION_MAJOR >= 22 ? "sqrshrun" : "sqxtun";

const Func bytes = input(UInt(8), 0), words = input(Int(16), 0);
const Expr a = bytes(x), b = input(UInt(8), 1)(x), p = words(x), q = input(Int(16), 1)(x);

TEST_CASE("fixed-point functions are single instructions") {
    const Expr u = input(UInt(16), 0)(x), v = input(UInt(16), 1)(x), w = input(Int(32), 0)(x);
    check_selections({
        {saturating_add(a, b), "paddusb", "uqadd"},
        {saturating_sub(u, v), "psubusw", "uqsub"},
        {saturating_sub(p, q), "psubsw", "sqsub"},
        {halving_add(a, b), "", "uhadd"},
        {halving_sub(a, b), "pavgb", "uhsub"},
        {rounding_halving_add(u, v), "pavgw", "urhadd"},
        {widening_add(a, b), "paddw", "uaddl"},
        {widening_mul(a, b), "pmullw", "umull"},
        {mul_shift_right(p, q, 16), "pmulhw", "smull"},
        {mul_shift_right(u, v, 16), "pmulhuw", "umull"},
        {mul_shift_right(p, q, 15), "", "sqdmulh"},
        {rounding_mul_shift_right(p, q, 15), "pmulhrsw", "sqrdmulh"},
        {rounding_mul_shift_right(w, w, 31), "", "sqrdmulh"},
        {rounding_shift_right(a, 3), "pavgb", "urshr"},
        {rounding_shift_right(p, q), "", "srshl"},
        {c::u8(rounding_shift_right(u, 4)), "pavgw", "rshrn"},
        {c::u8_sat(rounding_shift_right(p, 4)), "packuswb|pmovuswb", round_and_narrow},
        {c::i16_sat(w), "packssdw|pmovsdw", "sqxtn"},
        {absd(a, b), "pminub", "uabd"},
        {fast_integer_divide(u, a), "divps", "fdiv"},
    });
}

TEST_CASE("long-hand arithmetic finds the same instructions") {
    check_selections({
        {c::u8((c::u16(a) + b + 1) / 2), "pavgb", "urhadd"},
        {c::u8((c::i32(a) + b + 1) >> 1), "pavgb", "urhadd"},
        {c::u8_sat(c::i16(a) + b), "paddusb", "uqadd"},
        {c::u8(min(c::i32(a) + 40, 255)), "paddusb", "uqadd"},
        {c::u8(clamp(c::i32(a) - b, 0, 255)), "psubusb", "uqsub"},
        {c::i16((c::i32(p) * 12345 + 16384) >> 15), "pmulhrsw", "sqrdmulh"},
        {c::i32(p) * 77 + c::i32(q) * -35, "pmaddwd", "smlal"},
        {c::u8_sat((c::i32(p) + 8) / 16), "pmulhrsw", round_and_narrow},
        {c::u8(abs(c::i32(a) - b)), "pminub", "uabd"},
        {c::u8((c::i32(a) + 2 * c::i32(b) + bytes(x + 1)) / 3), "pmulhuw", "umull"},
    });
}

TEST_CASE("taps with the same weight share a multiplication") {
    const std::vector<int> weights{1234, -4321, 1234, 777, -4321, 1234};
    Buffer<int16_t> in(64 + static_cast<int>(weights.size()));
    in.for_each_element([&](int i) { in(i) = static_cast<int16_t>(i * 7919); });
    Expr sum = c::i16(0);
    for (int tap = 0; const int weight : weights) sum += weight * in(x + tap++);
    Func f("f");
    f(x) = sum;
    f.bound(x, 0, 64).vectorize(x, 64);
    CHECK(occurrences(driver::host_assembly(f, Target("x86-64-linux-avx2")), "pmullw") == 3 * 64 / 16);

    const Buffer<int16_t> out = f.realize({64}, get_host_target());
    for (int i = 0; i < 64; i++) {
        int expected = 0;
        for (int tap = 0; const int weight : weights) expected += weight * in(i + tap++);
        CHECK(out(i) == static_cast<int16_t>(expected));
    }
}

TEST_CASE("sums over vector lanes add neighbours first") {
    const Processor processor = each_processor();
    const RDom r(0, 1024);
    const Func more_bytes = input(UInt(8), 1);
    for (const Selection &selection : {Selection{c::u32(absd(bytes(r), more_bytes(r))), "psadbw", "uadalp"},
                                       Selection{c::i32(words(r)) * words(r + 1), "pmaddwd", "smlal"}}) {
        Func f("f");
        f() += selection.value;
        f.update().atomic().vectorize(r, processor.bytes);
        const std::string code = driver::host_assembly(f, Target(processor.target));
        INFO(code);
        CHECK(occurrences(code, processor.is_arm() ? selection.neon : selection.x86) > 0);
    }
}

TEST_CASE("strided and repeated elements are loaded densely") {
    check_selections({
        {bytes(2 * x), "mov", "ldr"},
        {bytes(3 * x), "mov", "tbl"},
        {bytes(8 * x), "mov", "tbl"},
        {words(5 * x), "mov", "tbl"},
        {bytes(-x), "pshufb", "rev64"},
        {bytes(x / 2), "mov", "ldr"},
        {bytes((x + 1) / 2), "mov", "st2"},
        {select(x % 2 == 0, bytes(x / 2), input(UInt(8), 1)(x / 2)), "mov", "ldr"},
        {c::u8((c::u16(bytes(2 * x)) + bytes(2 * x + 1) + 1) / 2), "pmaddubsw", "uaddlp"},
        {max(bytes(2 * x), bytes(2 * x + 1)), "pmaxub", "ld2"},
        {max(bytes(3 * x), bytes(3 * x + 1), bytes(3 * x + 2)), "pmaxub", "ld3"},
        {max(bytes(4 * x), bytes(4 * x + 3)), "pmaxub", "ld4"},
    });
}

TEST_CASE("unrolled channels are stored densely") {
    const Processor processor = each_processor();
    for (const int channels : {2, 3, 4}) {
        Func f("f");
        f(x, channel) = bytes(x + 100 * channel);
        f.reorder(channel, x).bound(channel, 0, channels).unroll(channel).bound(x, 0, 1024).vectorize(x, 16);
        f.output_buffer().dim(0).set_stride(channels).dim(1).set_stride(1);
        check_instructions(f, processor, {a, "mov", "st" + std::to_string(channels)});
    }
}

} // namespace
} // namespace heddle::test
