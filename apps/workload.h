// What an app gives the demo and the benchmark. Those in this folder use Halide's API alone, so one source builds
// against both.
#pragma once

#include <Halide.h>

#include <functional>
#include <string>
#include <vector>

namespace apps {

struct Program {
    std::vector<Halide::ImageParam> inputs;
    Halide::Func output;

    std::vector<Halide::Argument> arguments() const { return {inputs.begin(), inputs.end()}; }
};

/// One schedule of an app. The name becomes part of a symbol.
struct Variant {
    std::string name;
    std::function<Program(const Halide::Target &)> build;
    bool heddle_only = false; ///< Halide does not compile it.
};

/// A dense array, innermost dimension first.
struct Shape {
    Halide::Type type;
    std::vector<int> extents;
    double limit = 1; ///< Random inputs lie in [0, limit).
};

/// A workload on one kind of target. Without variants, it is not run there.
struct Setting {
    std::vector<Shape> inputs;
    Shape output;
    std::vector<Variant> variants; ///< The first is the app's schedule; `tools/bench --variants` times the rest too.
    std::vector<std::string> peers;
};

/// The right value of each output element, by its offset. Many threads call it at once.
using Expected = std::function<double(size_t)>;

inline Expected table(std::vector<double> values) {
    return [values = std::move(values)](size_t i) { return values.at(i); };
}

/// An element may be off by `relative` times its magnitude, or times `least_magnitude` where that is larger.
struct Tolerance {
    double relative = 0, least_magnitude = 1;
};

struct Workload {
    std::string name;
    Setting cpu, cuda;
    /// The shapes for an output of another size, with no variants or peers. Tests use small, awkward sizes.
    std::function<Setting(int width, int height)> sized;
    /// Computed in plain C++ from the inputs' data, which must outlive the result.
    std::function<Expected(const Setting &, const std::vector<const void *> &inputs)> reference;
    Tolerance tolerance;
};

/// The name of a variant's function in the library that Halide builds.
inline std::string halide_symbol(const Workload &workload, bool cuda, const Variant &variant) {
    return workload.name + (cuda ? "_cuda_" : "_cpu_") + variant.name;
}

Workload blur();
Workload unsharp();

inline std::vector<Workload> portable_workloads() {
    return {blur(), unsharp()};
}

/// The unsharp mask with no schedule.
Program unsharp_algorithm();

} // namespace apps
