// Built against Heddle and against Halide. Prints the microseconds that a fresh process takes for each word in turn:
// `one_line` defines, compiles and runs a one-line pipeline, and an app's name defines and compiles it for the target.
//
//     compile_time TARGET WORD...
#include "workload.h"

#include <chrono>
#include <iostream>

namespace {

bool run_one_line() {
    Halide::Func f;
    Halide::Var x, y;
    f(x, y) = x + y;
    Halide::Buffer<int> result = f.realize({16, 16}, Halide::get_host_target());
    return result(15, 9) == 24;
}

bool compile_app(const std::string &name, const std::string &target_text) {
    const Halide::Target target(target_text);
    apps::Program program = apps::generated(name, "usual").build(target);
    return program.output.compile_to_callable(program.inputs, target).defined();
}

} // namespace

int main(int argc, char **argv) {
    if (apps::portable_workloads().empty()) return 1; // The mention links every app.
    for (int i = 2; i < argc; i++) {
        const auto start = std::chrono::steady_clock::now();
        if (!(argv[i] == std::string("one_line") ? run_one_line() : compile_app(argv[i], argv[1]))) return 1;
        std::cout << std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count()
                  << '\n';
    }
}
