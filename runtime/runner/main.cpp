// Describes, runs and times any pipeline whose `registration` file is linked with it.
#include "call.h"

#include <heddle/benchmark.h>
#include <heddle/halide_handlers.h>

#include <iostream>
#include <mutex>
#include <unordered_map>

namespace heddle::runner {

namespace {

std::map<std::string, Registered> &registered() {
    static std::map<std::string, Registered> pipelines;
    return pipelines;
}

const Registered &choose(const std::string &name) {
    if (registered().empty())
        fail("No pipeline is linked into this runner.", "Compile and link its .registration.cpp file.");
    if (name.empty() && registered().size() == 1) return registered().begin()->second;
    if (registered().contains(name)) return registered().at(name);
    std::string names;
    for (const auto &[known, pipeline] : registered()) names += (names.empty() ? "" : ", ") + known;
    fail(name.empty() ? "This runner has several pipelines." : "There is no pipeline \"" + name + "\".",
         "Give --name= and one of: " + names + ".");
}

void describe(const halide_filter_metadata_t &metadata) {
    std::cout << metadata.name << ", for " << metadata.target << '\n';
    for (int i = 0; i < metadata.num_arguments; i++) {
        const Argument &argument = metadata.arguments[i];
        std::cout << (argument.kind == halide_argument_kind_output_buffer ? "  output " : "  input  ") << argument.name
                  << ": " << Runtime::detail::type_name(argument.type);
        if (argument.kind != halide_argument_kind_input_scalar) {
            std::cout << " buffer of " << argument.dimensions
                      << (argument.dimensions == 1 ? " dimension" : " dimensions");
            if (argument.dimensions > 0 && estimated_shape(argument))
                std::cout << ", estimate " << to_text(*estimated_shape(argument));
        }
        for (const auto &[label, value] :
             {std::pair("default", argument.scalar_def), std::pair("min", argument.scalar_min),
              std::pair("max", argument.scalar_max), std::pair("estimate", argument.scalar_estimate)}) {
            if (value) std::cout << ", " << label << ' ' << to_text(*value, argument.type);
        }
        std::cout << '\n';
    }
}

size_t peak_memory(Call &call) {
    static std::mutex mutex;
    static std::unordered_map<void *, size_t> sizes;
    static size_t now, peak;
    heddle_halide_set_custom_malloc([](void *user, size_t bytes) {
        void *memory = heddle_halide_default_malloc(user, bytes);
        const std::scoped_lock lock(mutex);
        if (memory) peak = std::max(peak, now += sizes[memory] = bytes);
        return memory;
    });
    heddle_halide_set_custom_free([](void *user, void *memory) {
        const std::scoped_lock lock(mutex);
        now -= sizes[memory];
        heddle_halide_default_free(user, memory);
    });
    call.run();
    heddle_halide_set_custom_malloc(nullptr);
    heddle_halide_set_custom_free(nullptr);
    return peak;
}

void report_time(Call &call, const std::string &name, const Options &options) {
    const Tools::BenchmarkResult result = Tools::benchmark(
        [&] {
            call.run();
            call.wait();
        },
        {options.least_seconds, 4 * options.least_seconds});
    const double megapixels = static_cast<double>(call.output_pixels()) / result.wall_time / (1 << 20);
    if (!options.parsable) {
        std::cout << name << ": " << result.wall_time * 1e3 << " ms, " << megapixels << " megapixels/s (the best of "
                  << result.samples << " samples)\n";
        return;
    }
    std::cout << name << " BEST_TIME_MSEC_PER_ITER " << result.wall_time * 1e3 << '\n'
              << name << " SAMPLES " << result.samples << '\n'
              << name << " ITERATIONS " << result.iterations << '\n'
              << name << " TIMING_ACCURACY " << result.accuracy << '\n'
              << name << " THROUGHPUT_MPIX_PER_SEC " << megapixels << '\n';
}

void run(const Options &options) {
    const Registered &pipeline = choose(options.name);
    const std::string name = pipeline.metadata->name;
    if (options.describe) return describe(*pipeline.metadata);
    Call call(pipeline, options);
    call.run();
    call.save_outputs(); // Before any more runs, which would change an output that is updated in place.
    if (options.track_memory) {
        const size_t bytes = peak_memory(call);
        std::cout << name << (options.parsable ? " PEAK_BYTES " : ": at most ") << bytes
                  << (options.parsable ? "\n" : " bytes\n");
    }
    if (options.benchmark) report_time(call, name, options);
    if (options.success) std::cout << "Success!\n";
}

} // namespace

} // namespace heddle::runner

void halide_register_argv_and_metadata(int (*call)(void **), const halide_filter_metadata_t *metadata,
                                       const char *const * /*extra_key_value_pairs*/) {
    heddle::runner::registered()[metadata->name] = {call, metadata};
}

int main(int argc, char **argv) {
    using namespace heddle::runner;
    try {
        const Options options = parse_options({argv + std::min(argc, 1), argv + argc});
        if (options.help) {
            std::cout << usage;
        } else {
            run(options);
        }
        return 0;
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
