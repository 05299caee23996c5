// The work of a generator executable. It makes every file in memory first, so a failure changes none.
#include "driver/c_interface.h"
#include "driver/module_parts.h"
#include "driver/multitarget.h"
#include "generator/command_line.h"
#include "support/diagnostics.h"

#include <filesystem>
#include <future>
#include <iostream>

namespace heddle {

namespace {

using generator::Catalogue;
using generator::CommandLine;
using Filenames = std::map<OutputFileType, std::string>;

/// Ends the process if it outlives its time. It must not live while files are written.
class Deadline {
public:
    explicit Deadline(int seconds) {
        if (seconds == 0) return;
        watcher_ = std::thread([seconds, met = met_.get_future()] {
            if (met.wait_for(std::chrono::seconds(seconds)) == std::future_status::ready) return;
            std::cerr << "The generator did not finish in " << seconds << " s.\nRaise -t, or give 0 for no limit.\n";
            std::_Exit(1);
        });
    }
    ~Deadline() {
        met_.set_value();
        if (watcher_.joinable()) watcher_.join();
    }
    Deadline(const Deadline &) = delete;
    Deadline &operator=(const Deadline &) = delete;

private:
    std::promise<void> met_;
    std::thread watcher_;
};

std::string path_of(const CommandLine &line, const std::string &base, OutputFileType type) {
    return (std::filesystem::path(line.folder) / (base + generator::extension_of(type))).string();
}

std::string chosen_generator(const CommandLine &line, const Catalogue &catalogue) {
    if (!line.generator.empty() || !line.runtime.empty()) return line.generator;
    const std::vector<std::string> names = catalogue.names();
    if (names.size() == 1) return names[0];
    refuse(ErrorKind::Argument, {}, "No generator is named.",
           fmt::format("Pass -g and one of: {}.", names.empty() ? "none is registered" : join(names)));
}

std::vector<driver::File> runtime_files(const CommandLine &line) {
    Filenames filenames;
    for (const OutputFileType type : {OutputFileType::object, OutputFileType::static_library}) {
        if (line.outputs.contains(type)) filenames[type] = path_of(line, line.runtime, type);
    }
    if (filenames.empty())
        refuse(ErrorKind::Argument, {}, "-r has no file to write.", "Add object or static_library to -e.");
    return driver::runtime_files(filenames, line.targets.back(), {});
}

std::vector<driver::File> pipeline_files(const CommandLine &line, const std::string &name, const Catalogue &catalogue) {
    const auto factory = [&](const std::string &function, const Target &target) {
        return catalogue.build(name, GeneratorContext(target, line.autoscheduler), line.settings, function);
    };
    const std::string function = driver::choose_function_name(line.function, name, {});
    Filenames filenames;
    for (const OutputFileType type : line.outputs)
        filenames[type] = path_of(line, line.file_base.empty() ? function : line.file_base, type);
    return driver::multitarget_files(function, filenames, line.targets, line.target_texts, factory, {});
}

void run(const CommandLine &line, const Catalogue &catalogue) {
    std::vector<driver::File> files;
    {
        const Deadline deadline(line.timeout_seconds);
        for (const std::string &plugin : line.plugins) load_plugin(plugin);
        const std::string name = chosen_generator(line, catalogue);
        if (name.empty() && !line.settings.empty()) {
            refuse(ErrorKind::Argument, {},
                   fmt::format("\"{}\" is set, but no generator is named.", line.settings.begin()->first), "Pass -g.");
        }
        if (!name.empty()) files = pipeline_files(line, name, catalogue);
        if (!line.runtime.empty()) std::ranges::move(runtime_files(line), std::back_inserter(files));
    }
    std::error_code reported_below;
    std::filesystem::create_directories(line.folder, reported_below);
    driver::write_files(files, {});
    for (const driver::File &file : files) {
        if (line.is_verbose) std::cout << file.name << '\n';
    }
}

Module build_registered(const std::string &name, const GeneratorContext &context, const GeneratorParamsMap &settings,
                        const std::string &function) {
    const auto generator = GeneratorRegistry::create(name, context, {});
    generator->set_generatorparam_values(settings, {});
    return generator->build_module(function, {});
}

} // namespace

int generator::run_command(const std::vector<std::string> &words, const Catalogue &catalogue) {
    const CommandLine line = parse_command_line({words.begin() + !words.empty(), words.end()});
    if (line.wants_help) {
        (words.size() > 1 ? std::cout : std::cerr) << usage(words.empty() ? "generator" : words[0]) << std::flush;
        return words.size() > 1 ? 0 : 1;
    }
    run(line, catalogue);
    return 0;
}

int generate_filter_main(int argc, char **argv) {
    try {
        return generator::run_command({argv, argv + argc}, {GeneratorRegistry::enumerate, build_registered});
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}

} // namespace heddle
