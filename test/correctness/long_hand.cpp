// Integer arithmetic as users write it, which vectors do in narrower lanes and by fixed-point instructions.
#include "correctness/extremes.h"
#include "correctness/instruction_sets.h"
#include "lang/handles.h"

#include <random>

namespace heddle::test {
namespace {

using namespace ConciseCasts;

/// Half of them are extremes, so that all pairs of those meet.
Buffer<> operands(Type type, int count, int seed) {
    std::mt19937_64 engine(seed);
    const Values edges = extremes(type);
    Values values;
    for (int i = 0; i < count; i++) {
        const reference::Scalar any = reference::from_bits(lang::to_ir(type), engine());
        values.push_back(engine() % 2 == 0 ? edges[engine() % edges.size()] : any);
    }
    return buffer_of(values);
}

/// Fixed-point operations written out, and near misses of them, on two buffers of one type of up to 32 bits.
std::vector<Expr> long_hand_forms(const Buffer<> &first, const Buffer<> &second) {
    const Type type = first.type(), other = type.with_code(type.is_int() ? Type::UInt : Type::Int);
    const int bits = type.bits();
    const Type wide = Int(bits == 32 ? 64 : 32), narrow = type.with_bits(std::max(8, bits / 2));
    const Expr a = cast(wide, first(x)), b = cast(wide, second(x));
    const Expr even = cast(wide, first(2 * x)), odd = cast(wide, first(2 * x + 1));
    const Expr low = cast(wide, type.min()), high = cast(wide, type.max());
    std::vector<Expr> exact{a + b,
                            a - b,
                            a + 100,
                            a - 100,
                            a + -100,
                            100 - a,
                            (a + b) / 2,
                            (a + b + 1) / 2,
                            (a - b) / 2,
                            (a + 8) >> 4,
                            (a + 7) >> 4,
                            (a + 1) / 2,
                            even + odd,
                            b + even + odd,
                            abs(a - b),
                            (5 * a - b) / 3,
                            (a + 2 * b + odd + 2) / 4,
                            (a - b) % 7,
                            select(a < b + 1, a, b - 1)};
    if (type.is_int() || bits == 8) {
        const Expr half = cast(wide, 1 << (bits - 2));
        exact.insert(exact.end(), {(a * b + half) >> (bits - 1), (a * b) >> (bits - 1), (a * 99 + half) >> (bits - 1),
                                   a * 77 + b * -35, even * 3 + odd * 1000 + a * 9});
    }
    std::vector<Expr> forms;
    for (const Expr &e : exact) {
        const Expr value = cast(wide, e);
        forms.insert(forms.end(), {value, saturating_cast(type, value), saturating_cast(other, value),
                                   saturating_cast(narrow, value), cast(UInt(bits), value)});
    }
    forms.insert(forms.end(),
                 {min(a + b, high), max(a - b, low), clamp(a + b, low, high), clamp(a + b, low, high - 1),
                  clamp(a - b, low + 1, high), min(max(a + b, high), low), widening_mul(first(x), second(x)),
                  rounding_shift_right(first(x), cast(UInt(bits), second(x)))});
    if (bits < 32) forms.push_back(rounding_shift_right(first(x), cast(Int(bits), second(x))));
    return forms;
}

TEST_CASE("long-hand fixed-point arithmetic keeps its values in vectors") {
    const Target target = GENERATE(from_range(instruction_sets()));
    const Type type = GENERATE(UInt(8), Int(8), UInt(16), Int(16), UInt(32), Int(32));
    const int lanes = target == host() && GENERATE(false, true) ? 6 : target.natural_vector_size(type);
    CAPTURE(type, lanes);
    constexpr int count = 768;
    const std::vector<Expr> forms = long_hand_forms(operands(type, 2 * count, 1), operands(type, 2 * count, 2));
    std::vector<Func> outputs;
    for (const Expr &form : forms) {
        Func &f = outputs.emplace_back("f");
        f(x) = form;
        f.bound(x, 0, count).vectorize(x, lanes);
    }
    verify(Pipeline(outputs), target, {{0, count}});
}

TEST_CASE("sums over vector lanes keep their values when neighbours are added first") {
    const Target target = GENERATE(from_range(instruction_sets()));
    const int lanes = GENERATE(6, 8, 32);
    const RDom r(0, 205);
    const auto of = [&](Type type, int seed) { return Expr(operands(type, 220, seed)(r + x)); };
    const Expr a = of(UInt(8), 1), b = of(UInt(8), 2), c = of(Int(8), 3), d = of(Int(16), 4), e = of(UInt(16), 5);
    const std::vector<Expr> terms{u32(absd(a, b)), u16(abs(i16(a) - b)), u64(a),     i32(c),    i16(c), i64(d),
                                  u32(e),          i32(a) * c,           u32(a) * b, i32(d) * 9};
    std::vector<Expr> zeros, sums;
    for (const Expr &term : terms) zeros.push_back(cast(term.type(), 0));
    Func f("f");
    f(x) = Tuple(zeros);
    for (int i = 0; i < std::ssize(terms); i++) sums.push_back(f(x)[i] + terms[i]);
    f(x) = Tuple(sums);
    f.update().atomic().vectorize(r, lanes);
    // Lanes that belong to different points must stay apart.
    if (lanes == 8 && GENERATE(false, true)) f.update().vectorize(x, 2);
    verify(f, target, {{0, 5}});
}

} // namespace
} // namespace heddle::test
