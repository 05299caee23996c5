// Inputs and Outputs of every kind, and the arguments that they become.
#include "generators.h"

namespace heddle::test {
namespace {

std::string signature_of(GeneratorBase &generator) {
    std::ostringstream text;
    const Module module = generator.build_module("f");
    for (const Argument &argument : module.functions()[0].args) {
        text << argument.name << ':' << argument.type;
        if (argument.is_buffer()) text << '/' << int{argument.dimensions};
        text << ' ';
    }
    return text.str();
}

struct Everything : Generator<Everything> {
    Input<Buffer<>> image{"image"};
    Output<int> first{"first"};
    Input<Func[]> layers{"layers", Int(32), 1};
    Input<Buffer<const int, 1>[2]> masks{"masks"};
    Input<float[]> weights{2, "weights", 1.0F, 0.0F, 4.0F};
    Input<Expr> bias{"bias"};
    Input<void *> unused{"unused"};
    Output<Func> pair{"pair", {Int(32), Float(32)}, 1};
    Output<Buffer<int, 1>[]> scaled{"scaled"};
    Output<Buffer<>> same{"same"};

    void configure() { bias.set_type(image.type()); }
    void generate() {
        first() = cast<int>(image(0) + bias);
        pair(x) = {masks[0](x) - masks.at(1)(x) + masks[0].width(), weights[0] * weights[1]};
        scaled.resize(layers.size());
        for (int i = 0; const Func &layer : layers) {
            scaled[i](x) = layer(x) * (i + 2);
            i++;
        }
        same = lambda(x, BoundaryConditions::repeat_edge(image)(x - 1));
    }
};
const GeneratorParamsMap settings{{"image.type", "int32"}, {"image.dim", "1"}, {"layers.size", "2"}};

TEST_CASE("Inputs and then Outputs become the arguments, in the order of their declarations") {
    const auto generator = Everything::create(on_host);
    generator->set_generatorparam_values(settings);
    CHECK(signature_of(*generator) ==
          "image:int32/1 layers_0:int32/1 layers_1:int32/1 masks_0:int32/1 masks_1:int32/1 "
          "weights_0:float32 weights_1:float32 bias:int32 unused:handle first:int32/0 "
          "pair.0:int32/1 pair.1:float32/1 scaled_0:int32/1 scaled_1:int32/1 same:int32/1 ");
    CHECK(generator->arginfos().back().types == std::vector{Int(32)});
    CHECK(generator->input_parameter("weights").size() == 2);
    CHECK(generator->output_func("same")[0].same_as(generator->same));

    Buffer<int> first = Buffer<int>::make_scalar(), difference(3), doubled(3), tripled(3), same(3);
    Buffer<float> product(3);
    const Callable callable = generator->compile_to_callable();
    auto call = [&](float weight) {
        callable(ramp(3), ramp(3), evens(3), evens(3), ramp(3), weight, 2.0F, 7, nullptr, first, difference, product,
                 doubled, tripled, same);
    };
    call(1.5F);
    CHECK(first() == 7);
    CHECK(values_of(difference) == std::vector{3, 4, 5});
    CHECK(product(1) == 3);
    CHECK(values_of(doubled) == std::vector{0, 2, 4});
    CHECK(values_of(tripled) == std::vector{0, 6, 12});
    CHECK(values_of(same) == std::vector{0, 0, 1});
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { call(5); }), ContainsSubstring("weights_0"));
}

TEST_CASE("what a declaration leaves open must be given, and what it fixes cannot be changed") {
    auto refusal = [](const std::string &name, const std::string &value) {
        GeneratorParamsMap changed = settings;
        changed[name] = value;
        if (value.empty()) changed.erase(name);
        return refusal_of<Everything>(ErrorKind::Argument, changed);
    };
    CHECK_THAT(refusal("image.type", ""), ContainsSubstring("image.type=TYPE"));
    CHECK_THAT(refusal("image.dim", ""), ContainsSubstring("image.dim=COUNT"));
    CHECK_THAT(refusal("layers.size", ""), ContainsSubstring("layers.size=COUNT"));
    CHECK_THAT(refusal("layers.size", "2000000000"), ContainsSubstring("from 0 to 4096"));
    CHECK_THAT(refusal("image.dim", "-1"), ContainsSubstring("from 0 to 32"));
    CHECK_THAT(refusal("masks.size", "3"), ContainsSubstring("is 2, and cannot be made 3"));
    CHECK_THAT(refusal("pair.type", "uint8"), ContainsSubstring("is int32, float32, and cannot"));
    CHECK_THAT(refusal("scaled.size", "3"), ContainsSubstring("is 3, and cannot be made 2"));
    CHECK_THAT(refusal("image.width", "3"), ContainsSubstring("same.type, same.dim"));
}

struct Configured : Generator<Configured> {
    GeneratorParam<int> count{"count", 1};
    Input<int> base{"base"};
    Output<Buffer<>> total{"total"};
    std::vector<Input<Buffer<>> *> terms;
    Input<bool> *negate = nullptr;
    Output<Func> *both = nullptr;

    void configure() {
        for (int i = 0; i < count; i++) terms.push_back(add_input<Buffer<>>("term" + std::to_string(i), Int(32), 1));
        negate = add_input<bool>("negate");
        both = add_output<Func>("both", {Int(32), Bool()}, 0);
        total.set_type(Int(32));
        total.set_dimensions(1);
    }
    void generate() {
        Expr sum = base;
        for (const auto *term : terms) sum += (*term)(x);
        total(x) = select(*negate, -sum, sum);
        (*both)() = {base, *negate};
        add_requirement(base >= 0, "the base is", base);
    }
};

TEST_CASE("configure() adds Inputs and Outputs") {
    const auto generator = Configured::create(on_host);
    generator->count.set(2);
    CHECK(signature_of(*generator) ==
          "base:int32 term0:int32/1 term1:int32/1 negate:bool total:int32/1 both.0:int32/0 both.1:bool/0 ");
    Buffer<int> total(3), base = Buffer<int>::make_scalar();
    const Buffer<bool> negated = Buffer<bool>::make_scalar();
    const Callable callable = generator->compile_to_callable();
    callable(10, ramp(3), evens(3), true, total, base, negated);
    CHECK(values_of(total) == std::vector{-10, -13, -16});
    CHECK_THROWS_WITH(callable(-1, ramp(3), evens(3), true, total, base, negated), ContainsSubstring("the base is -1"));
}

struct Constrained : Generator<Constrained> {
    Input<Buffer<int, 1>> input{"input"};
    Output<Buffer<int, 1>> output{"output"};

    void generate() {
        output.dim(0).set_min(0).set_extent(input.width());
        output.set_estimates({{0, 64}});
        input.set_estimate(_0, 0, 32);
        output = lambda(x, input(output.width() - 1 - x));
    }
};

TEST_CASE("what is said of an Output's buffer before it is defined stays true") {
    const auto generator = Constrained::create(on_host);
    const Callable reverse = generator->compile_to_callable();
    Buffer<int> out(3);
    reverse(ramp(3), out);
    CHECK(values_of(out) == std::vector{2, 1, 0});
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { reverse(ramp(4), out); }), ContainsSubstring("constrained to 4"));
    CHECK(evaluate<int>(generator->output.dim(0).extent_estimate() + generator->input.dim(0).extent_estimate()) == 96);
}

struct Faulty : Generator<Faulty> {
    GeneratorParam<std::string> fault{"fault", ""};
    Input<int[2]> values{"values"};
    Output<Buffer<int, 1>> output{"output"};

    bool has(const char *name) const { return fault.value() == name; }
    void configure() {
        if (has("early")) output.dim(0);
        if (has("twin")) add_input<int>("values_1");
        if (has("name")) add_input<int>("a b");
    }
    void generate() {
        if (has("late")) add_input<int>("more");
        if (has("index")) values[2];
        if (has("type")) output = lambda(x, 1.0F);
        if (has("dimensions")) output = lambda(x, y, 1);
        if (has("blank")) output = Func();
        if (!has("undefined")) output(x) = x;
        if (has("twice")) output = lambda(x, 1);
    }
};

TEST_CASE("each misuse of an Input or Output has its error") {
    const auto [fault, words] = GENERATE(table<std::string, std::string>({
        {"early", "used before generate()"},
        {"twin", "two members named \"values_1\""},
        {"name", "not a C identifier"},
        {"late", "outside configure()"},
        {"index", "no element 2"},
        {"type", "is of int32, but"},
        {"dimensions", "has 1 dimension, but"},
        {"blank", "which has no definition"},
        {"undefined", "\"output\" has no definition"},
        {"twice", "already defined"},
    }));
    CHECK_THAT(refusal_of<Faulty>(ErrorKind::Definition, {{"fault", fault}}), ContainsSubstring(words));
}

} // namespace
} // namespace heddle::test
