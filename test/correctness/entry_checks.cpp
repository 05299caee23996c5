// What is checked before a pipeline runs, and what the errors say.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

struct Stencil {
    ImageParam in{UInt(8), 2, "photo"};
    Func f{"blurred"};
    Target target = each_target();
    Buffer<uint8_t> out{8, 8};

    Stencil() {
        f(x, y) = in(x - 1, y) + in(x + 1, y + 2);
        spread(f, y, target);
        in.set(noise(UInt(8), {{-1, 10}, {0, 10}}));
        out.fill(uint8_t{7});
    }

    /// A refused call writes nothing.
    Error refuses(ErrorKind kind, const std::vector<std::string> &words) {
        Error error = require_error(kind, words, [&] { f.realize(out, target); });
        CHECK(out.all_equal(uint8_t{7}));
        return error;
    }
};

TEST_CASE_METHOD(Stencil, "an input that is one element short on any side is refused") {
    for (const Box &box : {Box{{0, 9}, {0, 10}}, Box{{-1, 9}, {0, 10}}, Box{{-1, 10}, {1, 9}}, Box{{-1, 10}, {0, 9}}}) {
        in.set(noise(UInt(8), box));
        refuses(ErrorKind::Bounds, {"photo", "blurred"});
    }
    in.set(noise(UInt(8), {{-1, 10}, {0, 10}}));
    verify_into(f, target, Realization(out));
}

TEST_CASE_METHOD(Stencil, "an error at run time names the user's file") {
    in.set(noise(UInt(8), {{0, 1}, {0, 1}}));
    refuses(ErrorKind::Bounds, {"entry_checks.cpp:"});
}

TEST_CASE_METHOD(Stencil, "a missing input is refused") {
    in.reset();
    refuses(ErrorKind::Argument, {"photo"});
}

TEST_CASE_METHOD(Stencil, "buffers of the wrong type or rank are refused") {
    const Callable callable = f.compile_to_callable({in}, target);
    require_error(ErrorKind::Argument, {"photo", "uint8", "int16"},
                  [&] { callable(noise(Int(16), {{-1, 10}, {0, 10}}), out); });
    require_error(ErrorKind::Argument, {"photo", "2", "1"}, [&] { callable(noise(UInt(8), {{-1, 10}}), out); });
    require_error(ErrorKind::Argument, {"blurred", "float32"}, [&] { f.realize(Buffer<float>(8, 8), target); });
    require_error(ErrorKind::Argument, {"blurred"}, [&] { f.realize(Buffer<uint8_t>(8, 8, 1), target); });
}

TEST_CASE_METHOD(Stencil, "constraints on a buffer are enforced") {
    in.dim(1).set_stride(10).set_min(0);
    verify(f, target, {{0, 8}, {0, 8}});
    for (const Box &box : {Box{{-1, 11}, {0, 10}}, Box{{-1, 10}, {-1, 11}}}) {
        in.set(noise(UInt(8), box));
        require_error(std::nullopt, {"photo"}, [&] { f.realize(out, target); });
    }
}

TEST_CASE("an update that stores outside the output is refused") {
    Func counts("counts");
    counts(x) = 0;
    counts(RDom(0, 10)) += 1;
    const Buffer<int> out(9);
    require_error(ErrorKind::Bounds, {"counts"}, [&] { counts.realize(out, host()); });
}

TEST_CASE("a schedule's error names the line of the directive") {
    Func ramp("ramp");
    ramp(x) = x;
    const int line = __LINE__ + 1;
    ramp.unroll(x);
    const Error error =
        require_error(ErrorKind::Schedule, {"ramp", "entry_checks.cpp"}, [&] { ramp.compile_jit(host()); });
    CHECK(error.location().line == line);
}

TEST_CASE("an allocation too large to make is an error, and the pipeline works afterwards") {
    Param<int> reach("reach");
    Func huge("huge"), f("f");
    huge(x, y, z) = x + y + z;
    f(x) = huge(x, 0, 0) + huge(x + reach, reach, reach);
    huge.compute_root();
    reach.set(1 << 29);
    require_error(ErrorKind::Resource, {"huge"}, [&] { f.realize({2}, host()); });
    reach.set(2);
    verify(f, host(), {{0, 2}});
}

} // namespace
} // namespace heddle::test
