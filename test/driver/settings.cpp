// Requirements, and what is printed and traced.
#include "checks.h"

namespace heddle::test {

namespace {

const Var x("x");
const Target host("host");

struct Log : JITUserContext {
    std::string text;
    std::map<int, int> events;

    Log() {
        handlers.custom_print = [](JITUserContext *context, const char *line) {
            static_cast<Log *>(context)->text += line;
        };
        handlers.custom_trace = [](JITUserContext *context, const halide_trace_event_t *event) {
            return ++static_cast<Log *>(context)->events[event->event];
        };
    }
};

} // namespace

TEST_CASE("a requirement is checked before anything is written, by its own Pipeline only") {
    Param<int> count("count", 1);
    ImageParam shape(Int(32), 1, "shape");
    Func f = lambda(x, x);
    Pipeline pipeline(f);
    pipeline.compile_jit(host);
    pipeline.add_requirement(count > 0, "the count is", count);
    Pipeline(pipeline).add_requirement(shape.width() == f.output_buffer().width());
    REQUIRE(pipeline.infer_arguments().size() == 2);
    shape.set(ramp(2));
    CHECK(values_of(pipeline.realize({2}, host)) == std::vector{0, 1});
    CHECK_THROWS_AS(pipeline.realize({3}, host), RuntimeError);

    count.set(-4);
    const Buffer<int> output = evens(2);
    CHECK_THROWS_WITH(pipeline.realize(output, host),
                      ContainsSubstring("the count is -4") && ContainsSubstring("settings.cpp"));
    CHECK(values_of(output) == std::vector{0, 2});
    CHECK(values_of(f.realize({2}, host)) == std::vector{0, 1});

    const Callable callable = pipeline.compile_to_callable({count, shape}, host);
    CHECK(callable(1, ramp(2), output) == 0);
    CHECK_THROWS_WITH(callable(0, ramp(2), output), ContainsSubstring("the count is 0"));

    count.set(9);
    count.set_range(0, 5);
    CHECK_THROWS_WITH(pipeline.realize(output, host), ContainsSubstring("maximum is 5"));
}

TEST_CASE("a requirement may not vary") {
    const Func f = lambda(x, x);
    Pipeline pipeline(f);
    const Param<int> count;
    for (const Expr &varying : {Expr(x), Expr(RDom(0, 2).x), Expr(f(0)), random_int()}) {
        CHECK_THAT(message_of(ErrorKind::Definition, [&] { pipeline.add_requirement(varying > 0); }),
                   ContainsSubstring("cannot depend on"));
        CHECK_THROWS_AS(pipeline.add_requirement(count > 0, "at", varying), CompileError);
    }
    CHECK_THROWS_AS(pipeline.add_requirement(count), CompileError);
    CHECK_THROWS_WITH(Pipeline().add_requirement(count > 0), ContainsSubstring("no output"));
    CHECK(pipeline.infer_arguments().empty());
}

TEST_CASE("custom_print gets each line") {
    Log log;
    lambda(x, print(x, "of", 2)).realize(&log, {2}, host);
    CHECK(log.text == "0 of 2\n1 of 2\n");
}

TEST_CASE("trace_pipeline and the target's features choose what custom_trace gets") {
    Func g, f;
    g(x) = x;
    f(x) = g(x) + g(x + 1);
    g.compute_root();
    Pipeline pipeline(f);
    auto events = [&](const char *target) {
        Log log;
        CHECK(values_of(pipeline.realize(&log, {3}, Target(target))) == std::vector{1, 3, 5});
        return log.events;
    };
    const std::map<int, int> ends{{halide_trace_begin_pipeline, 1}, {halide_trace_end_pipeline, 1}};
    CHECK(events("host").empty());
    CHECK(events("host-trace_pipeline") == ends);
    CHECK(events("host-trace_stores")[halide_trace_store] == 7);
    CHECK(events("host-trace_stores")[halide_trace_load] == 0);
    CHECK(events("host-trace_loads")[halide_trace_load] == 6);
    CHECK(events("host-trace_realizations")[halide_trace_produce] == 2);
    pipeline.trace_pipeline();
    CHECK(events("host") == ends);
}

} // namespace heddle::test
