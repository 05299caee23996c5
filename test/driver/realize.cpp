#include "checks.h"

#include <thread>

namespace heddle::test {

namespace {
const Var x("x"), y("y"), c("c");
const Target host("host");
} // namespace

TEST_CASE("realize takes the values that are bound at each call") {
    Param<int> scale("scale");
    ImageParam input(Int(32), 1, "input");
    Buffer<int> table = ramp(3);
    Func f;
    f(x) = input(x) * scale + table(x);

    CHECK_THAT(message_of<RuntimeError>(ErrorKind::Argument, [&] { f.realize({3}, host); }),
               ContainsSubstring("\"input\" has no buffer") && ContainsSubstring("realize.cpp"));
    input.set(ramp(3));
    scale.set(10);
    CHECK(values_of(f.realize({3}, host)) == std::vector{0, 11, 22});
    scale.set(100);
    table(1) = 7;
    CHECK(values_of(f.realize({3}, host)) == std::vector{0, 107, 202});
    CHECK_THAT(message_of<RuntimeError>(ErrorKind::Bounds, [&] { f.realize({4}, host); }),
               ContainsSubstring("input") || ContainsSubstring(table.name()));
}

TEST_CASE("parameters are found wherever they are mentioned") {
    Param<int> count("count"), factor("factor"), start("start"), limit("limit"), through("through");
    ImageParam input(Int(32), 1, "input");
    input.dim(0).set_min(start);
    const RDom r(0, count);
    Func g, f;
    g(x) = input(x) + through;
    f(x) = 0;
    f(x) += g(r);
    g.in().compute_root();
    f.split(x, x, y, factor);
    count.set_range(0, limit);

    std::vector<std::string> names;
    for (const Argument &argument : f.infer_arguments()) names.push_back(argument.name);
    CHECK(names == std::vector<std::string>{"input", "count", "factor", "limit", "start", "through"});
}

TEST_CASE("a Pipeline fills each output and Tuple element in order") {
    Func pair, single;
    pair(x) = Tuple(x, x * 2);
    single(x) = x + 5;
    Pipeline pipeline({pair, single});
    const Realization result = pipeline.realize({2}, host);
    REQUIRE(result.size() == 3);
    CHECK(values_of(result[1]) == std::vector{0, 2});
    CHECK(values_of(result[2]) == std::vector{5, 6});

    Buffer<int> a(2), b(2), other(3);
    other.set_min(-1);
    pipeline.realize({a, b, other}, host);
    CHECK(values_of(other) == std::vector{4, 5, 6});
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { pipeline.realize({a, b}, host); }),
               ContainsSubstring("3 buffers"));
}

TEST_CASE("realize refuses what cannot be realized") {
    Func f("refused"), undefined("never_defined");
    f(x, y) = x + y;
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { f.realize({4}, host); }), ContainsSubstring("2 dimensions"));
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { f.realize({4, -1}, host); }), ContainsSubstring("-1"));
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { f.realize(Buffer<float>(4, 4), host); }),
               ContainsSubstring("float32"));
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { f.realize(Buffer<int>(), host); }), ContainsSubstring("refused"));
    CHECK_THAT(message_of(ErrorKind::Definition, [&] { undefined.realize({4}, host); }),
               ContainsSubstring("never_defined"));
    CHECK_THAT(message_of(ErrorKind::Definition, [&] { Pipeline().realize({4}, host); }),
               ContainsSubstring("no output"));
    CHECK_THAT(message_of(ErrorKind::Definition, [&] { Pipeline({f, f}).realize({4, 4}, host); }),
               ContainsSubstring("twice"));
    CHECK_THAT(message_of(ErrorKind::Definition, [&] { f(x, y) += 1; }), ContainsSubstring("refused"));
}

TEST_CASE("a size of zero gives an empty buffer") {
    Func f;
    f(x) = x;
    CHECK(Buffer<int>(f.realize({0})).width() == 0);
}

TEST_CASE("realize allocates what a rounded-up schedule needs, and crops back") {
    Func f;
    f(x) = x * 3;
    f.vectorize(x, 4, TailStrategy::RoundUp);
    CHECK(values_of(f.realize({5}, host)) == std::vector{0, 3, 6, 9, 12});
    CHECK_THAT(message_of(ErrorKind::Bounds, [&] { f.realize(Buffer<int>(5), host); }), ContainsSubstring(f.name()));
}

TEST_CASE("realize gives an output the strides that are set for it") {
    Func f;
    f(x, y, c) = x + 10 * y + 100 * c;
    f.output_buffer().dim(0).set_stride(3).dim(2).set_stride(1);
    const Buffer<int> result = f.realize({4, 2, 3}, host);
    CHECK(result.stride(1) == 12);
    CHECK(result(3, 1, 2) == 213);
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { f.realize({4, 2, 4}, host); }), ContainsSubstring("overlap"));
}

TEST_CASE("an input with no memory makes a bounds query, but not with sizes") {
    ImageParam input(Int(32), 1, "input");
    Func f;
    f(x) = input(x - 1) + input(x + 2);
    Buffer<int> query(nullptr, 0);
    input.set(query);
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { f.realize({10}, host); }), ContainsSubstring("no memory"));
    f.realize(Buffer<int>(10), host);
    CHECK(query.min(0) == -1);
    CHECK(query.width() == 13);
}

TEST_CASE("a change anywhere in the pipeline recompiles it") {
    Func g, f;
    g(x) = x;
    f(x) = g(x) + 1;
    LoopLevel level = LoopLevel::root();
    g.compute_at(level);
    CHECK(values_of(f.realize({3}, host)) == std::vector{1, 2, 3});
    SECTION("a producer's schedule") {
        g.bound(x, 0, 2);
        CHECK_THROWS_AS(f.realize({3}, host), RuntimeError);
    }
    SECTION("a constraint") {
        f.output_buffer().dim(0).set_extent(4);
        CHECK_THROWS_AS(f.realize(Buffer<int>(3), host), RuntimeError);
    }
    SECTION("a LoopLevel") {
        level.set(LoopLevel(f, Var("missing")));
        CHECK_THROWS_AS(f.realize({3}, host), CompileError);
    }
}

TEST_CASE("with no target, realize uses the one last compiled for") {
    Func f;
    f(x) = x;
    f.gpu_tile(x, y, 4);
    f.compile_jit(Target("host-cuda-emulate"));
    const Buffer<int> result = f.realize({4});
    CHECK_FALSE(result.device_dirty());
    CHECK(values_of(result) == std::vector{0, 1, 2, 3});
}

TEST_CASE("several threads may realize one Func") {
    Func f;
    f(x) = x * x;
    std::array<int, 4> last{};
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++) {
        threads.emplace_back([&, i] { last[i] = values_of(f.realize({i + 1}, host)).back(); });
    }
    for (std::thread &thread : threads) thread.join();
    CHECK(last == std::array{0, 1, 4, 9});
}

TEST_CASE("evaluate runs an expression") {
    const Param<int> p("p", 6);
    CHECK(evaluate<int>(p * 7) == 42);
    CHECK(evaluate<bool>(p > 5));
    CHECK(evaluate_may_gpu<float>(sqrt(p + 10.0F)) == 4.0F);
    int first = 0;
    float second = 0;
    evaluate(Tuple(p + 1, p / 4.0F), &first, &second);
    CHECK(first == 7);
    CHECK(second == 1.5F);
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { evaluate<float>(p); }), ContainsSubstring("int32 as float32"));
}

} // namespace heddle::test
