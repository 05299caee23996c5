// Parameters, arguments, types and variables, through Halide's names.
#include "language/meaning.h"

#include <Halide.h>

using namespace Halide;
using Catch::Matchers::ContainsSubstring;
using heddle::test::row;
using heddle::test::value_of;

static_assert(HALIDE_VERSION_MAJOR == 21 && Param<float>::static_type() == Float(32));

TEST_CASE("a Parameter reaches what its Param holds") {
    Param<int16_t> gain("gain", 3, -5, 9);
    gain.set_estimate(4);
    Parameter same = gain.parameter();
    CHECK((same.name() == "gain" && same.type() == Int(16) && same.scalar<int16_t>() == 3));
    same.set_scalar<int16_t>(7);
    same.set_max_value(8);
    CHECK((gain.get() == 7 && value_of(gain.max_value()) == 8 && value_of(same.estimate()) == 4));

    const Argument argument = gain;
    CHECK((argument.is_scalar() && value_of(argument.argument_estimates.scalar_min) == -5));
    CHECK(value_of(argument.argument_estimates.scalar_def) == 0);
    CHECK(argument == Argument(gain));
    gain.set_estimate(5);
    CHECK_FALSE(argument == Argument(gain));

    CHECK_REFUSED("cannot be used as float32", same.scalar<float>());
    CHECK_REFUSED("is a scalar", same.set_buffer(Buffer<int16_t>::make_scalar()));
    CHECK_REFUSED("cannot have dimensions", Parameter(Int(8), false, 2));
}

TEST_CASE("a Parameter reaches what its ImageParam holds") {
    ImageParam image(UInt(16), 2, "image");
    image.dim(0).set_bounds(1, 8).dim(1).set_stride(16).set_estimate(2, 100);
    Parameter same = image.parameter();
    CHECK((value_of(same.min_constraint(0)) == 1 && value_of(same.extent_constraint(0)) == 8));
    CHECK((value_of(same.stride_constraint(1)) == 16 && !same.min_constraint(1).defined()));
    CHECK(value_of(Argument(image).argument_estimates.buffer_estimates[1].extent) == 100);

    const Buffer<uint16_t> pixels(8, 2);
    same.set_buffer(pixels);
    CHECK((image.get().same_as(pixels) && same.buffer().same_as(pixels)));
    image.reset();
    CHECK(!same.buffer().defined());

    CHECK(image.host_alignment() == 2);
    CHECK(image.set_host_alignment(64).store_in(MemoryType::Heap).host_alignment() == 64);
    CHECK(heddle::lang::Handles::parameter(image)->host_alignment == 64);
    CHECK_REFUSED("cannot be 48", image.set_host_alignment(48));
    CHECK_REFUSED("no textures", image.store_in(MemoryType::GPUTexture));
    CHECK_REFUSED("is a buffer", same.set_scalar(1));
    CHECK_REFUSED("no dimension 2", same.set_min_constraint(2, 0));
    CHECK_REFUSED("is an output", lambda(Expr(1)).output_buffer().set_buffer(Buffer<int>::make_scalar()));
}

TEST_CASE("an ImageParam describes the buffer that is bound") {
    Buffer<uint8_t> pixels(5, 4, 3);
    pixels.set_min(-2, 10);
    ImageParam image(UInt(8), 3);
    image.set(pixels);
    Func shape;
    shape() = Tuple(image.left(), image.right(), image.top(), image.bottom(), image.width(), image.height(),
                    image.channels(), image.dim(2).stride());
    CHECK(heddle::test::values_at(shape, {{}}) == std::vector<double>{-2, 2, 10, 13, 5, 4, 3, 20});
}

TEST_CASE("types know their limits") {
    CHECK((Int(8).is_max(int64_t{127}) && Int(8).is_min(int64_t{-128}) && !Int(8).is_min(int64_t{0})));
    CHECK((Int(64).is_min(INT64_MIN) && UInt(64).is_max(UINT64_MAX) && !UInt(64).is_max(int64_t{-1})));
    CHECK((UInt(16).is_min(uint64_t{0}) && Bool().is_max(uint64_t{1}) && !Float(32).is_min(uint64_t{0})));
    CHECK((Int(16).can_overflow_int() && UInt(32).can_overflow() && !Int(32).can_overflow() &&
           !Float(16).can_overflow()));
    CHECK((Int(8).with_bits(32).with_lanes(4).lanes() == 4 && Handle().is_handle() && type_of<int *>() == Handle()));
#ifdef __FLT16_MANT_DIG__
    CHECK(type_of<_Float16>() == Float(16));
    CHECK(float16_t(static_cast<_Float16>(float16_t(-1.5))).to_bits() == 0xbe00);
#endif
    CHECK((float16_t::make_infinity().to_bits() == 0x7c00 && float16_t::make_negative_infinity().to_bits() == 0xfc00));
    CHECK((float16_t::make_nan().is_nan() && float16_t::make_zero().is_zero() && bfloat16_t(1).to_bits() == 0x3f80));
}

TEST_CASE("implicit Vars are known by their names") {
    CHECK((Var::implicit(12).implicit_index() == 12 && _3.is_implicit() && _.is_implicit() && _.is_placeholder()));
    for (const char *name : {"x", "_1a", "_-1", "_99999999999", "", "__outermost"}) CHECK(!Var::is_implicit(name));
}

TEST_CASE("constant_exterior takes its bounds as a plain list") {
    const Var x;
    CHECK(row(BoundaryConditions::constant_exterior(lambda(x, x), -1, 1, 2), 0, 3) ==
          std::vector<double>{-1, 1, 2, -1});
}

TEST_CASE("a CompileTimeErrorReporter hears of each error before it is thrown") {
    struct Reporter : CompileTimeErrorReporter {
        std::vector<std::string> errors;
        bool throws = false;

        Reporter() { set_custom_compile_time_error_reporter(this); }
        ~Reporter() override { set_custom_compile_time_error_reporter(nullptr); }
        void warning(const char *) override {}
        void error(const char *message) override {
            errors.emplace_back(message);
            if (throws) throw std::logic_error("its own");
        }
    } reporter;
    CHECK(exceptions_enabled());
    CHECK(!Target::validate_target_string("hots"));
    CHECK_THROWS_AS(Target("hots"), CompileError);
    REQUIRE(reporter.errors.size() == 1);
    CHECK_THAT(reporter.errors[0], ContainsSubstring("unknown part \"hots\""));
    reporter.throws = true;
    CHECK_THROWS_WITH(Target("hots"), "its own");
}
