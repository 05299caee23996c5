// What a generator executable is asked to do.
#pragma once

#include <heddle/generator.h>

#include <set>

namespace heddle::generator {

struct CommandLine {
    bool wants_help = false, is_verbose = false;
    std::string generator, function, file_base, runtime, folder;
    std::set<OutputFileType> outputs;
    std::vector<std::string> plugins;
    int timeout_seconds = 0; ///< 0 for none.
    std::vector<Target> targets;
    std::vector<std::string> target_texts; ///< As they were typed.
    AutoschedulerParams autoscheduler;
    GeneratorParamsMap settings;
};

/// Where a command finds its generators.
struct Catalogue {
    std::function<std::vector<std::string>()> names;
    std::function<Module(const std::string &name, const GeneratorContext &context, const GeneratorParamsMap &settings,
                         const std::string &function)>
        build;
};

/// Does what a generator executable does, and gives its exit status. The first word is the program. Throws on failure.
int run_command(const std::vector<std::string> &words, const Catalogue &catalogue);

CommandLine parse_command_line(const std::vector<std::string> &words);
std::string usage(const std::string &program);
/// With its dot.
const char *extension_of(OutputFileType type);

} // namespace heddle::generator
