// How the JIT finds the functions that a pipeline calls.
#include "checks.h"

extern "C" HEDDLE_EXPORT int driver_test_exported(int value) {
    return value + 1000;
}

namespace heddle::test {

namespace {

const Var x("x");
const Target host("host");

int squared(int value) {
    return value * value;
}

struct Tagged : JITUserContext {
    int tag = 0;
};

Func calling(const std::string &name, SourceLocation where = SourceLocation::here()) {
    return lambda(x, call_extern(Int(32), name, {x}, {Int(32)}, false, where));
}

/// `outer` reads an extern stage, "inner", which is `inner`: input(x + 1) * scale + table(0).
struct Nested {
    ImageParam input{Int(32), 1, "input"};
    Param<int> scale{"scale"};
    Func inner, source, stage, outer;

    Pipeline with_arguments(const std::vector<ExternFuncArgument> &arguments) {
        Buffer<int> table(1, "a_table");
        table(0) = 5;
        inner(x) = input(x + 1) * scale + table(0);
        stage.define_extern("inner", arguments, Int(32), 1);
        outer(x) = stage(x) - 5;
        stage.compute_root();
        Pipeline pipeline(outer);
        pipeline.set_jit_externs({{"inner", JITExtern(inner)}});
        return pipeline;
    }
    Nested() {
        source(x) = x;
        source.compute_root();
    }
};

} // namespace

TEST_CASE("a JIT extern comes before an exported function, for its own Pipeline only") {
    Func f = calling("driver_test_exported");
    Pipeline pipeline(f);
    CHECK(values_of(pipeline.realize({2}, host)) == std::vector{1000, 1001});
    pipeline.set_jit_externs({{"driver_test_exported", JITExtern(squared)}});
    CHECK(pipeline.get_jit_externs().at("driver_test_exported").extern_c_function().signature().arg_types() ==
          std::vector{Int(32)});
    CHECK(values_of(pipeline.realize({3}, host)) == std::vector{0, 1, 4});
    CHECK(values_of(f.realize({2}, host)) == std::vector{1000, 1001});

    const Callable callable = pipeline.compile_to_callable({}, host);
    pipeline.set_jit_externs({});
    const Buffer<int> strided = evens(3);
    callable(strided);
    CHECK(driver::last_variant() != 0);
    CHECK(values_of(strided) == std::vector{0, 1, 4});
}

TEST_CASE("a missing or mistyped extern function is refused where it is called") {
    Pipeline pipeline(calling("driver_test_missing", {"mine.cpp", 7}));
    auto refusal = [&] { return message_of<CompileError>(ErrorKind::Argument, [&] { pipeline.compile_jit(host); }); };
    CHECK_THAT(refusal(), ContainsSubstring("mine.cpp:7: ") && ContainsSubstring("\"driver_test_missing\"") &&
                              ContainsSubstring("-rdynamic"));
    pipeline.set_jit_externs({{"driver_test_missing", JITExtern(+[](float, void *) { return 0; })}});
    CHECK_THAT(refusal(), ContainsSubstring("called as int32(int32), but it is int32(float32, pointer)"));

    CHECK_THROWS_WITH(pipeline.set_jit_externs({{"a", JITExtern(ExternCFunction())}}), ContainsSubstring("is null"));
    CHECK_THROWS_WITH(pipeline.set_jit_externs({{"a", JITExtern(pipeline)}}), ContainsSubstring("call itself"));
}

TEST_CASE("an extern function is always given a context") {
    Pipeline pipeline(lambda(x, call_extern(Int(32), "tag", {user_context_value(), x}, {Handle(), Int(32)})));
    pipeline.set_jit_externs({{"tag", JITExtern(+[](JITUserContext *context, int own) {
                                   return own == 1 ? static_cast<Tagged *>(context)->tag : context->device_ordinal;
                               })}});
    CHECK(values_of(pipeline.realize({1}, host)) == std::vector{0});
    Tagged context;
    context.tag = 42;
    CHECK(values_of(pipeline.realize(&context, {2}, host)) == std::vector{0, 42});
}

TEST_CASE_METHOD(Nested, "a Func serves as an extern stage, and answers its bounds queries") {
    std::vector<ExternFuncArgument> arguments{source, 10};
    if (GENERATE(false, true)) arguments.emplace_back(user_context_value());
    Pipeline pipeline = with_arguments(arguments);
    CHECK(stage.function().has_extern_definition());
    CHECK(values_of(pipeline.realize({3}, host)) == std::vector{10, 20, 30});

    static int loops;
    loops = 0;
    pipeline.jit_handlers().custom_do_task = [](JITUserContext *context, JITHandlers::Task task, int index,
                                                uint8_t *closure) {
        if (index == 0) loops++;
        return task(context, index, closure);
    };
    inner.parallel(x);
    CHECK(values_of(pipeline.realize({3}, host)) == std::vector{10, 20, 30});
    CHECK(loops == 1);
}

TEST_CASE_METHOD(Nested, "the error of a Func that is an extern stage reaches the caller") {
    scale.set_range(0, 5);
    Pipeline pipeline = with_arguments({source, 10});
    CHECK_THAT(message_of<RuntimeError>(ErrorKind::Argument, [&] { pipeline.realize({3}, host); }),
               ContainsSubstring("scale is 10"));
}

TEST_CASE_METHOD(Nested, "a Func that is an extern stage must be given its inputs") {
    Pipeline pipeline = with_arguments({10, source});
    CHECK_THAT(message_of<CompileError>(ErrorKind::Argument, [&] { pipeline.compile_jit(host); }),
               ContainsSubstring("(\"input\", \"scale\")"));
}

} // namespace heddle::test
