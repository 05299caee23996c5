// What a program can ask of a pipeline without computing it.
#include "checks.h"

namespace heddle::test {

namespace {

const Var x("x"), y("y");
const Target host("host");

/// The min, extent and stride of each dimension.
std::vector<int> shape_of(const ImageParam &image) {
    std::vector<int> shape;
    const Buffer<> buffer = image.get();
    for (int d = 0; d < buffer.dimensions(); d++) {
        shape.insert(shape.end(),
                     {buffer.dim(d).min(), buffer.dim(d).extent(), static_cast<int>(buffer.dim(d).stride())});
    }
    return shape;
}

} // namespace

TEST_CASE("infer_input_bounds allocates the inputs that have no buffer") {
    ImageParam unbound(Int(32), 1), bound(Int(32), 1);
    Param<int> reach(2);
    Func f;
    f(x) = unbound(x - 1) + unbound(x + reach) + bound(x);
    const Buffer<int> given = ramp(20);
    bound.set(given);
    f.infer_input_bounds({10}, host);
    CHECK(shape_of(unbound) == std::vector{-1, 13, 1});
    CHECK(bound.get().data() == given.data());
    Buffer<int>(unbound.get()).fill(1);
    CHECK(values_of(f.realize({2}, host)) == std::vector{2, 3});

    Buffer<int> output(3);
    output.set_min(4);
    output.fill(-1);
    f.infer_input_bounds(output, host);
    CHECK(shape_of(unbound) == std::vector{-1, 13, 1});
    unbound.reset();
    JITUserContext context;
    Pipeline(f).infer_input_bounds(&context, output, host);
    CHECK(shape_of(unbound) == std::vector{3, 6, 1});
    CHECK(values_of(output) == std::vector{-1, -1, -1});
}

TEST_CASE("infer_input_bounds follows a tail that enlarges the output") {
    ImageParam input(Int(32), 1);
    Func f;
    f(x) = input(x - 1) + input(x + 2);
    f.vectorize(x, 4, TailStrategy::RoundUp);
    JITUserContext context;
    f.infer_input_bounds(&context, {10}, host);
    CHECK(shape_of(input) == std::vector{-1, 15, 1});

    input.reset();
    const Buffer<int> query(static_cast<int *>(nullptr), 10);
    f.infer_input_bounds(query, host);
    CHECK(query.width() == 12);
    CHECK(shape_of(input) == std::vector{-1, 15, 1});
}

TEST_CASE("infer_input_bounds meets the inputs' constraints") {
    ImageParam packed(Int(32), 2), padded(Int(32), 2);
    packed.dim(0).set_stride(3).dim(1).set_stride(1).set_bounds(0, 3);
    padded.dim(0).set_min(0).set_extent((padded.width() + 7) / 8 * 8);
    padded.dim(1).set_stride(padded.width() + packed.width());
    Func f;
    f(x, y) = packed(x, y) + padded(x + 1, y);
    f.infer_input_bounds({10, 2}, host);
    CHECK(shape_of(packed) == std::vector{0, 10, 3, 0, 3, 1});
    CHECK(shape_of(padded) == std::vector{0, 16, 1, 0, 2, 26});
    Buffer<int>(packed.get()).fill(1);
    Buffer<int>(padded.get()).fill(2);
    CHECK(values_of(f.realize({10, 2}, host)) == std::vector(20, 3));
}

TEST_CASE("infer_input_bounds refuses an input that needs more than it has, whatever that is") {
    ImageParam input(Int(32), 1);
    Func f;
    f(x) = input(0) + input(input.width());
    CHECK_THAT(message_of(ErrorKind::Bounds, [&] { f.infer_input_bounds({1}, host); }),
               ContainsSubstring("keep changing"));
    CHECK(!input.get().defined());
}

TEST_CASE("get_func counts producers first, and otherwise by name") {
    Func a("counted_a"), b("counted_b"), c("counted_c"), d("counted_d");
    b(x) = x;
    a(x) = x;
    c(x) = b(x) + a(x);
    d(x) = c(x) + a(x);
    const Pipeline pipeline(d);
    const std::vector<Func> expected{a, b, c, d};
    for (size_t i = 0; i < expected.size(); i++) CHECK(pipeline.get_func(i).same_as(expected[i]));
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { pipeline.get_func(4); }), ContainsSubstring("of 4 Funcs"));
}

TEST_CASE("function() gives a handle from which the Func can be made again") {
    Func f;
    const FuncHandle handle = f.function();
    CHECK(!handle.has_pure_definition());
    CHECK(handle.output_types().empty());
    Func{handle}(x, y) = Tuple(x, 0.5F);
    CHECK(f.defined());
    CHECK(handle.name() == f.name());
    CHECK(handle.same_as(f.function()));
    CHECK(!handle.same_as(Func().function()));
    CHECK((handle.dimensions() == 2 && handle.outputs() == 2));
    CHECK(handle.args() == std::vector<std::string>{"x", "y"});
    CHECK(handle.output_types() == std::vector{Int(32), Float(32)});
    CHECK((handle.has_pure_definition() && !handle.has_update_definition() && !handle.has_extern_definition()));
}

} // namespace heddle::test
