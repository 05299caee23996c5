// vectorize on a reduction variable: a reduction within one thread.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

/// Whole numbers from -3 to 3, so that sums are exact in any order and any type.
Buffer<> small_numbers(Type type, int width, int height) {
    Func f;
    f(x, y) = cast(type, (x * x + 5 * y + x / 3) % 7 - 3);
    return f.realize({width, height}, host());
}

TEST_CASE("a whole reduction of any length is one vector") {
    const Target target = each_target();
    const Type type = GENERATE(Float(16), Float(32), Int(32));
    const int length = GENERATE(1, 2, 3, 7, 8, 17, 32);
    CAPTURE(type, length);
    const RDom r(0, length);
    Func f("f");
    f(y) += small_numbers(type, length, 4)(r, y);
    f.update().vectorize(r);
    spread(f.update(), y, target);
    const ir::Module module = verify(f, target, {{0, 4}}).module();
    if (length > 1) CHECK(vector_widths(module).contains(length));
}

TEST_CASE("a reduction in vectors takes any length at run time") {
    const Target target = each_target();
    const Type type = GENERATE(UInt(8), BFloat(16), Float(64), Int(64));
    const int lanes = GENERATE(3, 8);
    CAPTURE(type, lanes);
    ImageParam in(type, 2, "in");
    const RDom r(0, in.width());
    Func f("f");
    f(y) = Tuple(cast(type, 1), type.min(), type.max());
    f(y) = Tuple(f(y)[0] + in(r, y), max(f(y)[1], in(r, y) - 4), min(f(y)[2], in(r, y) + 4));
    f.update().vectorize(r, lanes);
    spread(f.update(), y, target);
    const Buffer<> numbers = small_numbers(type, 2 * lanes + 1, 4);
    for (int length = 0; length <= 2 * lanes + 1; length++) {
        CAPTURE(length);
        in.set(numbers.cropped(0, 0, length).copy());
        verify(f, target, {{0, 4}});
    }
}

TEST_CASE("an argmax in vectors keeps the first of equals") {
    const Target target = each_target();
    const RDom r(0, 29);
    Func best("best"), f("f");
    f(y) = argmax(small_numbers(Float(32), 29, 4)(r, y), best);
    best.compute_root().update().vectorize(r, 4);
    spread(best.update(), y, target);
    CHECK(vector_widths(verify(f, target, {{0, 4}}).module()).contains(4));
}

TEST_CASE("a thread's reduction loads 16 bytes at once, and adds 16-bit floats in pairs") {
    const Target target = each_gpu_target();
    const Type type = GENERATE(Float(16), BFloat(16), Float(32));
    CAPTURE(type);
    ImageParam in(type, 2, "in");
    in.dim(0).set_bounds(0, 64).dim(1).set_stride(64);
    const RDom r(0, 64);
    Func f("f");
    f(y) += in(r, y);
    f.update().vectorize(r, 16 / type.bytes());
    spread(f.update(), y, target);
    in.set(small_numbers(type, 64, 4));
    const std::string ptx = verify(f, target, {{0, 4}}).ptx();
    INFO(ptx);
    CHECK(has_match(ptx, "ld\\.global\\S*\\.(v4\\.[bfu]32|v2\\.[bu]64)"));
    if (type.bits() == 16) CHECK(has_match(ptx, "(add|fma)\\S*\\.b?f16x2"));
}

TEST_CASE("a float sum in vectors uses vector additions, and stays close to float64") {
    const Buffer<float> in = noise(Float(32), {{0, 10007}});
    const RDom r(0, 10007);
    Func total("total");
    total() += abs(in(r));
    total.update().vectorize(r, 8);
    double exact = 0;
    for (const float value : in) exact += std::abs(value);
    const Buffer<float> out = Buffer<float>::make_scalar();
    CHECK(has_match(Verified(total, host(), Realization(out), 256).assembly(), "addps|fadd\\s+v"));
    CHECK(out() == Approx(exact).epsilon(1e-5));
}

TEST_CASE("a recurrence that is not associative cannot be vectorized") {
    const RDom r(0, 16);
    Func decay("decay");
    decay() = 0;
    decay() = decay() / 2 + r;
    require_error(ErrorKind::Schedule, {"decay", "associative"}, [&] {
        decay.update().vectorize(r, 4);
        decay.compile_jit(host());
    });
}

} // namespace
} // namespace heddle::test
