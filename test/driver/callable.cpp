#include "checks.h"

#include <atomic>
#include <thread>

namespace heddle::test {

namespace {

const Var x("x");
const Target host("host");

struct Scaled {
    ImageParam input{Int(32), 1, "input"};
    Param<int> scale{"scale"};
    Func f{"scaled"};
    Buffer<int> output{3};

    Scaled() { f(x) = input(x) * scale; }
    Callable compile(const Target &target = host) { return f.compile_to_callable({scale, input}, target); }
};

} // namespace

TEST_CASE_METHOD(Scaled, "a Callable takes every kind of buffer") {
    const Callable callable = compile();
    CHECK(callable(2, ramp(3), output) == 0);
    CHECK(values_of(output) == std::vector{0, 2, 4});

    const Runtime::Buffer<const int, 1> view = *ramp(3).get();
    callable(3, view, *output.get());
    CHECK(values_of(output) == std::vector{0, 3, 6});

    int memory[3] = {};
    halide_dimension_t shape(0, 3, 1);
    halide_buffer_t raw{0, nullptr, reinterpret_cast<uint8_t *>(memory), 0, Int(32), 1, &shape, nullptr};
    JITUserContext context;
    callable(&context, 4, view.raw_buffer(), &raw);
    CHECK(memory[2] == 8);
}

TEST_CASE_METHOD(Scaled, "a wrong argument to a Callable is named") {
    const Callable callable = compile();
    auto refusal = [&](const auto &...arguments) {
        return message_of<RuntimeError>(ErrorKind::Argument, [&] { callable(arguments...); });
    };
    CHECK_THAT(refusal(2, output), ContainsSubstring("takes 3 arguments") && ContainsSubstring("\"scale\", \"input\""));
    CHECK_THAT(refusal(2.0F, ramp(3), output),
               ContainsSubstring("\"scale\", must be a scalar of int32, but is a scalar of float32"));
    CHECK_THAT(refusal(ramp(3), 2, output), ContainsSubstring("Argument 1"));
    CHECK_THAT(refusal(2, Buffer<float>(3), output), ContainsSubstring("\"input\"") && ContainsSubstring("float32"));
    CHECK_THAT(refusal(2, Buffer<>(Float(32), 3), output), ContainsSubstring("input") && ContainsSubstring("float32"));
    CHECK_THAT(refusal(2, Buffer<int>(3, 3), output), ContainsSubstring("input"));
    CHECK_THAT(refusal(2, Buffer<int>(), output), ContainsSubstring("input"));
    CHECK_THAT(message_of(ErrorKind::Argument, [] { Callable()(); }), ContainsSubstring("undefined"));
}

TEST_CASE_METHOD(Scaled, "make_std_function checks the types first") {
    const Callable callable = compile();
    callable.make_std_function<int, const Buffer<int, 1> &, Buffer<int>>()(5, ramp(3), output);
    CHECK(output(2) == 10);
    callable.make_std_function<JITUserContext *, int, Buffer<int>, halide_buffer_t *>()(nullptr, 6, ramp(3),
                                                                                        output.raw_buffer());
    CHECK(output(2) == 12);
    CHECK_THROWS_AS((callable.make_std_function<int, Buffer<int, 2>, Buffer<int>>()), RuntimeError);
}

TEST_CASE_METHOD(Scaled, "the list of arguments is checked") {
    auto refusal = [&](const std::vector<Argument> &arguments) {
        return message_of<CompileError>(ErrorKind::Argument, [&] { f.compile_to_callable(arguments, host); });
    };
    CHECK_THAT(refusal({input}), ContainsSubstring("Param \"scale\", which is not in the list"));
    CHECK_THAT(refusal({input, scale, scale}), ContainsSubstring("Two arguments are named"));
    CHECK_THAT(refusal({input, Param<float>("scale")}), ContainsSubstring("listed as a scalar of float32"));

    f.compile_to_callable({Param<double>("spare"), input, ImageParam(UInt(8), 2), scale},
                          host)(0.5, ramp(3), Buffer<uint8_t>(1, 1), 2, output);
    CHECK(output(2) == 4);
}

TEST_CASE("a Buffer is built in unless it is listed") {
    const Buffer<int> table = ramp(3, "table");
    Func f;
    f(x) = table(x) + 1;
    Buffer<int> output(3);
    f.compile_to_callable({}, host)(output);
    CHECK(values_of(output) == std::vector{1, 2, 3});
    f.compile_to_callable({table}, host)(evens(3), output);
    CHECK(values_of(output) == std::vector{1, 3, 5});
}

TEST_CASE("a Callable takes more buffers than fit in its frame") {
    std::vector<Buffer<int>> tables;
    Expr total = 0;
    for (int i = 0; i < 40; i++) total += tables.emplace_back(ramp(2))(x);
    Buffer<int> output(2);
    lambda(x, total).compile_to_callable({}, host)(output);
    CHECK(output(1) == 40);
}

TEST_CASE_METHOD(Scaled, "a rare shape runs another variant, and the usual one still runs the first") {
    f.vectorize(x, 2);
    const Callable callable = compile();
    Buffer<int> wide(4);
    callable(1, evens(4), wide);
    CHECK(driver::last_variant() != 0);
    CHECK(values_of(wide) == std::vector{0, 2, 4, 6});
    callable(1, ramp(4), wide);
    CHECK(driver::last_variant() == 0);
    CHECK(values_of(wide) == std::vector{0, 1, 2, 3});
}

TEST_CASE("a late variant is of the pipeline as it was compiled") {
    Callable callable;
    {
        ImageParam input(Int(32), 1);
        input.dim(0).set_extent(input.dim(0).extent() / 2 * 2);
        const RDom r(0, input.width() / 2);
        Func g, f;
        g(x) = 0;
        g(x) += input(r) + x;
        f(x) = g(x);
        g.in().compute_at(f, x);
        callable = f.compile_to_callable({input}, host);
        g.bound(x, 0, 1);
        input.dim(0).set_min(7);
    }
    Buffer<int> output(2);
    callable(evens(6), output);
    CHECK(driver::last_variant() != 0);
    CHECK(values_of(output) == std::vector{6, 9});
}

TEST_CASE_METHOD(Scaled, "threads may share a Callable, and race to compile its variants") {
    const bool emulated = GENERATE(false, true);
    if (emulated) f.gpu_tile(x, Var(), 8);
    const Callable callable = compile(emulated ? Target("host-cuda-emulate") : host);
    const std::array<Buffer<int>, 2> inputs{ramp(16), evens(16)};
    std::atomic<int> wrong = 0;
    std::vector<std::thread> threads;
    for (int t = 0; t < 4; t++) {
        threads.emplace_back([&, t] {
            Buffer<int> own(16);
            for (int i = 0; i < 200; i++) {
                callable(t + i, inputs[i % 2], own);
                if (own(15) != 15 * (t + i) * (1 + i % 2)) wrong++;
            }
        });
    }
    for (std::thread &thread : threads) thread.join();
    CHECK(wrong == 0);
}

TEST_CASE_METHOD(Scaled, "the context chooses the device") {
    f.gpu_tile(x, Var(), 3);
    JITUserContext context;
    context.device_ordinal = 1;
    const Callable callable = compile(Target("host-cuda-emulate"));
    CHECK_THAT(message_of(ErrorKind::Device, [&] { callable(&context, 1, ramp(3), output); }),
               ContainsSubstring("no device 1"));
}

} // namespace heddle::test
