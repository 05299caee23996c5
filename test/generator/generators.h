// What the generators' tests share.
#pragma once

#include "driver/checks.h"

namespace heddle::test {

inline const Var x("x"), y("y");
inline const GeneratorContext on_host(Target("host"));

/// A sum over a window, scaled.
struct Window : Generator<Window> {
    GeneratorParam<int> radius{"radius", 1, 0, 8};
    Input<Buffer<int, 1>> input{"input"};
    Input<int> gain{"gain", 2, -10, 10};
    Output<Buffer<int, 1>> output{"output"};

    void generate() {
        const RDom r(0, 2 * radius + 1);
        output(x) = gain * sum(input(x + r));
    }
    void schedule() { output.vectorize(x, natural_vector_size<int>()); }
};

/// The text of the error that making and building a `T` with these settings throws.
template <typename T>
std::string refusal_of(ErrorKind kind, const GeneratorParamsMap &settings = {}) {
    return message_of(kind, [&] {
        const auto generator = T::create(on_host);
        generator->set_generatorparam_values(settings);
        generator->build_pipeline();
    });
}

} // namespace heddle::test
