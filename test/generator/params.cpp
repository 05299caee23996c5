// GeneratorParams: their text, their limits, and their use as values.
#include "generators.h"

namespace heddle::test {
namespace {

enum class Edge { Zero, Repeat };

struct Settings : Generator<Settings> {
    GeneratorParam<int8_t> tiny{"tiny", -1};
    GeneratorParam<uint64_t> huge{"huge", 0};
    GeneratorParam<float> weight{"weight", 0.5F, 0.0F, 2.0F};
    GeneratorParam<double> precise{"precise", 0};
    GeneratorParam<int> width{"width", 4};
    GeneratorParam<bool> flag{"flag", false};
    GeneratorParam<Edge> edge{"edge", Edge::Zero, {{"zero", Edge::Zero}, {"repeat", Edge::Repeat}}};
    GeneratorParam<Type> type{"type", UInt(8)};
    GeneratorParam<std::string> label{"label", "none"};
    GeneratorParam<Target> other{"other", Target("host")};
    GeneratorParam<LoopLevel> level{"level", LoopLevel::inlined()};
    Output<Func> output{"output", 1};
    Func inner{"inner"};

    void generate() {
        inner(x) = cast(type, x * width);
        output(x) = inner(x);
        inner.compute_at(level);
    }
    Target own_target() const { return target; }
};

TEST_CASE("a GeneratorParam of each type is set from text") {
    const auto generator = Settings::create(on_host);
    generator->set_generatorparam_values({{"tiny", "-128"},
                                          {"huge", "18446744073709551615"},
                                          {"weight", "1.25f"},
                                          {"precise", "+1e-300"},
                                          {"flag", "True"},
                                          {"edge", "repeat"},
                                          {"type", "float64"},
                                          {"label", "a=b, \"c\""},
                                          {"other", "arm-64-linux"},
                                          {"level", "root"}});
    generator->width.set(3.0);
    CHECK(Buffer<double>(generator->realize({3}))(2) == 6);
    CHECK(generator->tiny.value() == -128);
    CHECK(generator->huge.value() == UINT64_MAX);
    CHECK(generator->weight.value() == 1.25F);
    CHECK(generator->precise.value() == 1e-300);
    CHECK(generator->flag.value());
    CHECK(generator->edge.value() == Edge::Repeat);
    CHECK(generator->label.value() == "a=b, \"c\"");
    CHECK(generator->other.value().arch == Target::ARM);
    CHECK(generator->level.value().is_root());
    CHECK(generator->own_target() == Target("host"));
}

TEST_CASE("a bad value for a GeneratorParam is refused with the good ones") {
    const auto [name, value, hint] = GENERATE(table<std::string, std::string, std::string>({
        {"tiny", "128", "int8"},
        {"tiny", "1.5", "int8"},
        {"tiny", "", "int8"},
        {"huge", "-1", "uint64"},
        {"huge", "18446744073709551616", "uint64"},
        {"width", "4x", "int32"},
        {"weight", "2.5", "from 0 to 2"},
        {"weight", "nan", "from 0 to 2"},
        {"flag", "yes", "false, true"},
        {"edge", "mirror", "repeat, zero"},
        {"type", "int7", "bool, int8, int16"},
        {"level", "x", "inlined, root"},
        {"size", "1", "tiny, huge, weight, precise, width, flag, edge, type, label, other, level, output.type."},
    }));
    const std::string message = refusal_of<Settings>(ErrorKind::Argument, {{name, value}});
    CHECK_THAT(message, ContainsSubstring('"' + name + '"') && ContainsSubstring(hint));
}

TEST_CASE("a GeneratorParam is its value in arithmetic and in expressions") {
    const GeneratorParam<int> three("three", 3), four("four", 4);
    const GeneratorParam<float> half("half", 0.5F);
    const GeneratorParam<bool> yes("yes", true);
    static_assert(std::is_same_v<decltype(three * half), float> && std::is_same_v<decltype(x + three), Expr>);
    CHECK(three * four - 1 == 11);
    CHECK((1 << three) == 8);
    CHECK(-three % 2 == -1);
    CHECK(min(three, four) + max(half, 0) + max(2, three) == 6.5F);
    CHECK((yes && !(three > four)));
    CHECK((std::ostringstream() << three).str() == "3");
    // As a bare number, it takes the other side's type.
    CHECK(evaluate<uint8_t>(cast<uint8_t>(254) + three) == 1);
    CHECK(evaluate<int>(select(yes, clamp(9, three, four), 0) + max(Expr(1), three)) == 7);
}

TEST_CASE("a GeneratorParam cannot be read too early or set too late") {
    const auto generator = Settings::create(on_host);
    CHECK_THAT(message_of(ErrorKind::Definition, [&] { generator->width.value(); }),
               ContainsSubstring("is read before"));
    CHECK_THAT(refusal_of<Settings>(ErrorKind::Argument, {{"target", "host"}}), ContainsSubstring("GeneratorContext"));
    generator->build_pipeline();
    CHECK_THAT(message_of(ErrorKind::Definition, [&] { generator->width.set(2); }),
               ContainsSubstring("after generate()"));
}

TEST_CASE("a LoopLevel that is set after generate() reaches the schedule") {
    const auto generator = Settings::create(on_host), untouched = Settings::create(on_host);
    generator->build_pipeline();
    generator->set_generatorparam_value("level", LoopLevel(generator->output, y));
    CHECK_THAT(message_of(ErrorKind::Schedule, [&] { generator->realize({4}); }), ContainsSubstring("inner"));
    generator->level.set(LoopLevel(generator->output, x));
    CHECK(Buffer<uint8_t>(generator->realize({4}))(3) == 12);
    CHECK(untouched->level.value().is_inlined());
}

} // namespace
} // namespace heddle::test
