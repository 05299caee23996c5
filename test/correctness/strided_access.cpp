// Strided, interleaved and repeated elements, between guard pages. test/codegen/idioms.cpp has the instructions.
#include "correctness/checks.h"
#include "correctness/instruction_sets.h"

namespace heddle::test {
namespace {

/// Runs `f` with `in` holding just the elements from `first` to `last`, against a guard page on each side in turn.
void verify_guarded(const Func &f, ImageParam in, int first, int last, const Box &box, const Target &target) {
    for (const Against side : {Against::Start, Against::End}) {
        const GuardedBuffer input(in.type(), dense({{first, last - first + 1}}), side);
        fill_with_noise(input.buffer());
        in.set(input.buffer());
        verify(f, target, box);
        in.reset();
    }
}

TEST_CASE("strided loads touch nothing outside their buffer") {
    const Target target = GENERATE(from_range(instruction_sets()));
    const Type type = GENERATE(UInt(8), Int(16), Float(32));
    const int lanes = target == host() && GENERATE(false, true) ? 6 : target.natural_vector_size(type);
    const int stride = target == host() ? GENERATE(2, 3, 4, 5, 8, -1, -2, -3) : GENERATE(2, 3, 4);
    // One element of each group, the first and the last, all but the last, and more than a group.
    const int size = std::abs(stride), width = 2 * lanes + 1, far = stride * (width - 1);
    std::vector<int> all_but_last(std::max(size - 1, 1));
    std::iota(all_but_last.begin(), all_but_last.end(), 0);
    for (const std::vector<int> &taps :
         std::set<std::vector<int>>{{0}, {0, size - 1}, all_but_last, {-1, 0, 1, size + 1}}) {
        CAPTURE(type, lanes, stride, taps);
        const ImageParam in(type, 1, "in");
        std::vector<Expr> values;
        for (const int tap : taps) values.push_back(in(stride * x + tap));
        Func f("f");
        f(x) = Tuple(values);
        f.vectorize(x, lanes);
        verify_guarded(f, in, std::min(far, 0) + taps.front(), std::max(far, 0) + taps.back(), {{0, width}}, target);
    }
}

TEST_CASE("upsampling touches nothing outside its buffer") {
    const Type type = GENERATE(UInt(8), Float(32));
    const int factor = GENERATE(2, 3, 4), phase = GENERATE(0, 1), lanes = host().natural_vector_size(type);
    CAPTURE(type, factor, phase);
    const ImageParam in(type, 1, "in");
    const Expr value = in((x + phase) / factor);
    Func f("f");
    f(x) = select(x % 2 == 0, value, -value);
    f.bound(x, 0, 3 * lanes).vectorize(x, lanes);
    verify_guarded(f, in, 0, (3 * lanes - 1 + phase) / factor, {{0, 3 * lanes}}, host());
}

TEST_CASE("a strided load sees the store before it, though its neighbour did not") {
    Func f("f");
    f(x, y) = cast<uint8_t>(x * 7 + y);
    const RDom r(0, 32);
    f(2 * r + 1, y) = f(2 * r, y) + 1;
    f(2 * r, y) = f(2 * r + 1, y) * 3;
    for (int i = 0; i < 2; i++) f.update(i).allow_race_conditions().vectorize(r);
    verify(f, host(), {{0, 64}, {0, 1}});
}

TEST_CASE("channels are exchanged between interleaved images") {
    const Type type = GENERATE(UInt(8), UInt(16), Float(32));
    const int channels = GENERATE(2, 3, 4), width = GENERATE(5, 37);
    CAPTURE(type, channels, width);
    const Shape shape{{0, width, channels}, {0, 3, width * channels}, {0, channels, 1}};
    ImageParam in(type, 3, "in");
    in.dim(0).set_stride(channels).dim(2).set_stride(1).set_bounds(0, channels);
    Func f("f");
    f(x, y, z) = in(x, y, channels - 1 - z);
    f.reorder(z, x, y).bound(z, 0, channels).unroll(z).vectorize(x, 16);
    f.output_buffer().dim(0).set_stride(channels).dim(2).set_stride(1);
    for (const Against side : {Against::Start, Against::End}) {
        const GuardedBuffer input(type, shape, side), output(type, shape, side);
        fill_with_noise(input.buffer());
        in.set(input.buffer());
        verify_into(f, host(), Realization({output.buffer()}));
        CHECK(output.canaries_are_whole());
        in.reset();
    }
}

} // namespace
} // namespace heddle::test
