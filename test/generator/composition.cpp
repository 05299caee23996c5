// Generators that call one another, and the registry.
#include "generators.h"
#include "support/c_program.h"

HEDDLE_REGISTER_GENERATOR(heddle::test::Window, window)
HEDDLE_REGISTER_GENERATOR_ALIAS(wide_window, window, {{"radius", "2"}})

namespace heddle::test {
namespace {

struct Mix : Generator<Mix> {
    Input<Func[]> parts{"parts"};
    Input<float> weight{"weight"};
    Output<Func> mixed{"mixed"};

    void generate() {
        Expr total = 0;
        for (const Func &part : parts) total += part(x);
        mixed(x) = cast(parts.type(), total * weight);
    }
};

struct Outer : Generator<Outer> {
    Input<Buffer<int, 1>> input{"input"};
    Input<int> gain{"gain"};
    Output<Buffer<int, 1>> output{"output"};

    void generate() {
        const auto narrow = create<Window>();
        narrow->radius.set(0);
        narrow->apply(input, gain + 1);
        const auto of_table = apply<Window>(ramp(8), 1);
        narrow->output.compute_root();
        of_table->output.compute_root();
        output = apply<Mix>(std::vector<Func>{narrow->output, of_table->output}, 2)->mixed;
    }
};

TEST_CASE_METHOD(CProgram, "a generator passes its Inputs, Exprs, Funcs and Buffers to others") {
    Buffer<int> out(3);
    Outer::create(on_host)->compile_to_callable()(evens(3), 4, out);
    CHECK(values_of(out) == std::vector{6, 32, 58});

    Outer::create(on_host)->build_module("outer").compile(
        {{OutputFileType::object, path("outer.o")}, {OutputFileType::c_header, path("outer.h")}});
    CHECK(run(R"(
        #include "outer.h"
        int main(void) {
            int in[] = {0, 2, 4}, out[3];
            const int status = outer(&buffer_of(in, 0, 3, 1), 4, &buffer_of(out, 0, 3, 1));
            printf("%d %d %s\n", status, out[2], outer_metadata()->arguments[2].name);
        })",
              "outer.o") == "0 58 output\n");
}

TEST_CASE("a wrong value for another generator's Input is refused") {
    auto refusal = [](ErrorKind kind, const auto &...inputs) {
        return message_of(kind, [&] { on_host.apply<Window>(inputs...); });
    };
    CHECK_THAT(refusal(ErrorKind::Argument, ramp(4)), ContainsSubstring("Give, in order: input, gain."));
    CHECK_THAT(refusal(ErrorKind::Argument, lambda(x, x), 1), ContainsSubstring("Input<Func>"));
    CHECK_THAT(refusal(ErrorKind::Argument, ramp(4), 1.5), ContainsSubstring("\"gain\" is of int32"));
    CHECK_THAT(refusal(ErrorKind::Argument, ramp(4), ramp(4)), ContainsSubstring("a number or an Expr"));
    CHECK_THAT(refusal(ErrorKind::Definition, Buffer<float>(4), 1), ContainsSubstring("is of float32"));
    CHECK_THAT(refusal(ErrorKind::Definition, Buffer<int>(4, 4), 1), ContainsSubstring("has 1 dimension"));
}

TEST_CASE("a generator is made by name, and its Inputs are bound by name") {
    Buffer<int> out(2);
    create_callable_from_generator(Target("host"), "wide_window")(ramp(6), 1, out);
    CHECK(values_of(out) == std::vector{10, 15});

    const auto generator = GeneratorRegistry::create("window", on_host);
    Parameter input(Int(32), true, 1);
    Param<int> gain("g", 3);
    input.set_buffer(ramp(4));
    generator->bind_input("input", std::vector{input});
    generator->bind_input("gain", std::vector<Parameter>{gain});
    CHECK(values_of(generator->realize({2})) == std::vector{9, 18});
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { generator->output_func("out"); }),
               ContainsSubstring("It has: output."));
}

TEST_CASE("an unknown or repeated name of a generator is refused") {
    auto create = [] { GeneratorRegistry::create("mix", on_host); };
    CHECK_THAT(message_of(ErrorKind::Argument, create), ContainsSubstring("wide_window, window"));
    GeneratorRegistry::register_factory("mix", [](const GeneratorContext &context) { return Mix::create(context); });
    CHECK_NOTHROW(create());
    GeneratorRegistry::register_factory("mix", [](const GeneratorContext &context) { return Window::create(context); });
    CHECK_THAT(message_of(ErrorKind::Definition, create), ContainsSubstring("2 generators"));
    GeneratorRegistry::unregister_factory("mix");
}

} // namespace
} // namespace heddle::test
