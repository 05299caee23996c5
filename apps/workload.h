// What an app gives the demo and the benchmark. Those in this folder use Halide's API alone, so one source builds
// against both.
#pragma once

#include <Halide.h>

#include <functional>
#include <string>
#include <vector>

namespace apps {

struct Program {
    std::vector<Halide::Argument> inputs;
    Halide::Func output;
};

// Schedules that use Heddle's own directives stand under this.
#if __has_include(<heddle/heddle.h>)
#define APPS_HAVE_HEDDLE 1
#endif

/// One schedule of an app. The name becomes part of a symbol.
struct Variant {
    std::string name;
    std::function<Program(const Halide::Target &)> build;
    bool heddle_only = false; ///< Halide does not compile it.
    bool is_finalist = false; ///< It may be either side's best, so it is always timed.
};

/// A dense array, innermost dimension first.
struct Shape {
    Halide::Type type;
    std::vector<int> extents;
    double limit = 1;        ///< Samples lie in [0, limit), which in a picture is from black to white.
    double random_share = 1; ///< Of that range, what random inputs cover.
    bool is_signed = false;  ///< Random inputs reach as far below 0.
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

/// How an app's arrays hold a picture: as (x, y[, c]), as a Bayer mosaic in the input, or as (c, x, y, n).
enum class Layout { Planar, Mosaic, Features };

struct Workload {
    std::string name;
    Setting cpu, cuda;
    /// The shapes for an output of another size, with no variants or peers. Tests use small, awkward sizes.
    std::function<Setting(int width, int height)> sized;
    /// Computed in plain C++ from the inputs' data, which must outlive the result.
    std::function<Expected(const Setting &, const std::vector<const void *> &inputs)> reference;
    Tolerance tolerance;

    Layout layout = Layout::Planar;
    double shrinks_by = 1; ///< The input's size over the output's.
    /// The output sizes that tests give the emulator, which is slow.
    std::vector<std::pair<int, int>> emulated_sizes = {{1, 1}, {5, 3}, {256, 32}, {301, 70}};
};

/// The weights of red, green and blue in brightness.
inline constexpr float luma[] = {0.299f, 0.587f, 0.114f};

/// The registered generator of that name, with these settings.
Variant generated(const std::string &generator, const std::string &name,
                  const Halide::GeneratorParamsMap &settings = {});
/// Named by its plan, and always timed.
Variant finalist(const std::string &generator, const std::string &plan, bool heddle_only = false,
                 Halide::GeneratorParamsMap settings = {});
Program build_program(Halide::Internal::AbstractGenerator &generator);

/// The app's algorithm, scheduled by an autoscheduler for the setting's sizes.
Program autoscheduled(const Workload &app, const Setting &setting, const Halide::Target &target,
                      const Halide::AutoschedulerParams &params, std::string *source = nullptr);

/// The app whose generator is registered as `name`, with its default settings on both targets.
Workload image_app(const std::string &name, decltype(Workload::sized) sized, int width, int height,
                   decltype(Workload::reference) reference, Tolerance tolerance);

/// The name of a variant's function in the library that Halide builds.
inline std::string halide_symbol(const Workload &workload, bool cuda, const Variant &variant) {
    return workload.name + (cuda ? "_cuda_" : "_cpu_") + variant.name;
}

Workload blur();
Workload unsharp();
Workload harris();
Workload equalize();
Workload bilateral_grid();
Workload local_laplacian();
Workload camera_pipe();
Workload nl_means();
Workload iir_blur();
Workload max_filter();
Workload stencil_chain();
Workload resize();
Workload conv_layer();

inline std::vector<Workload> portable_workloads() {
    return {blur(),     unsharp(),  harris(),     equalize(),      bilateral_grid(), local_laplacian(), camera_pipe(),
            nl_means(), iir_blur(), max_filter(), stencil_chain(), resize(),         conv_layer()};
}

Workload edges();
Workload guided_filter();
Workload stereo();
Workload separable_conv();
Workload dct_shrink();
Workload yuv_to_rgb();
Workload optical_flow();
Workload deconvolve();
Workload undistort();
Workload perceptron();
Workload ssim();
Workload hog();
Workload backproject();
Workload lattice_flow();
Workload column_fft();

/// More kinds of pipeline for the autoscheduler. Like the apps, they have served to adjust its cost model.
inline std::vector<Workload> further_workloads() {
    return {edges(),      guided_filter(), stereo(),      separable_conv(), dct_shrink(),
            yuv_to_rgb(), optical_flow(),  deconvolve(),  undistort(),      perceptron(),
            ssim(),       hog(),           backproject(), lattice_flow(),   column_fft()};
}

Workload nbody();
Workload wavelet();
Workload heat();
Workload clahe();
Workload attention();

/// The autoscheduler's fair test. One that its cost model is adjusted on must move to further_workloads().
inline std::vector<Workload> held_out_workloads() {
    return {nbody(), wavelet(), heat(), clahe(), attention()};
}

/// Those that are also timed with the autoscheduler's schedules.
inline std::vector<Workload> automatic_workloads() {
    std::vector<Workload> all = portable_workloads();
    for (const Workload &further : further_workloads()) all.push_back(further);
    for (const Workload &held_out : held_out_workloads()) all.push_back(held_out);
    return all;
}

} // namespace apps
