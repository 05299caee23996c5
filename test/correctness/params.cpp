// Scalar and buffer parameters, and Callables.
#include "correctness/extremes.h"

namespace heddle::test {
namespace {

TEST_CASE("Params of every type") {
    const Target target = each_target();
    Param<bool> flag("flag");
    Param<int8_t> i8("i8");
    Param<uint16_t> u16("u16");
    Param<int32_t> i32("i32");
    Param<uint64_t> u64("u64");
    Param<float16_t> f16("f16");
    Param<float> f32("f32");
    Param<double> f64("f64");
    Func f("f");
    f(x) = Tuple(select(flag, x, -x), i8, u16, i32, u64, f16, f32, f64);
    spread(f, x, target);
    for (const int sign : {1, -1}) {
        flag.set(sign > 0);
        i8.set(static_cast<int8_t>(sign * 127));
        u16.set(static_cast<uint16_t>(sign));
        i32.set(sign * INT32_MAX);
        u64.set(static_cast<uint64_t>(sign));
        f16.set(float16_t(sign * 0.1));
        f32.set(static_cast<float>(sign) * 1e-40f);
        f64.set(sign * 1e300);
        CHECK(verify(f, target, {{0, 4}}).module().arguments.size() == 16);
    }
}

TEST_CASE("a Param moves the region that a producer computes") {
    const Target target = each_target();
    Param<int> shift("shift");
    Func g("g"), f("f");
    g(x) = x * 3;
    f(x) = g(x) + g(x + shift);
    g.compute_root();
    spread(f, x, target);
    for (const int value : {0, 5, -9}) {
        shift.set(value);
        CHECK(verify(f, target, {{0, 8}}).execution()["g"].stores == 8 + std::abs(value));
    }
}

TEST_CASE("an ImageParam takes buffers of any size") {
    const Target target = each_target();
    ImageParam in(UInt(8), 2, "in");
    Func f("f");
    f(x, y) = in(in.left() + in.right() - x, y) + in.height() + in.dim(1).stride();
    spread(f, y, target);
    for (const Box &box : {Box{{0, 9}, {0, 4}}, Box{{-5, 3}, {7, 1}}}) {
        in.set(noise(UInt(8), box));
        verify(f, target, box);
    }
}

TEST_CASE("a Param outside its range is refused") {
    Param<int> radius("radius");
    radius.set_range(1, 4);
    Func f("f");
    f(x) = x + radius;
    radius.set(4);
    verify(f, host(), {{0, 3}});
    radius.set(5);
    require_error(ErrorKind::Argument, {"radius", "5", "4"}, [&] { f.realize({3}, host()); });
}

TEST_CASE("a Callable takes its arguments on each call") {
    const Target target = each_target();
    ImageParam in(Int(32), 1, "in");
    Param<int> scale("scale");
    Func f("f");
    f(x) = in(x)*scale;
    spread(f, x, target);
    const Callable callable = f.compile_to_callable({scale, in}, target);
    const Buffer<int> data = noise(Int(32), {{0, 10}});
    const Buffer<int> out(10);
    for (const int factor : {2, -7}) {
        callable(factor, data, out);
        for (int i = 0; i < 10; i++) CHECK(out(i) == data(i) * factor);
    }
}

} // namespace
} // namespace heddle::test
