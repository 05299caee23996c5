// A scratch folder in which C programs are built against compiled pipelines.
#pragma once

#include "support/catch.h"

#include <filesystem>
#include <fstream>
#include <sstream>

#include <unistd.h>

namespace heddle::test {

class CProgram {
public:
    CProgram() { std::filesystem::create_directory(folder_); }
    ~CProgram() { std::filesystem::remove_all(folder_); }

    std::string path(const std::string &name) const { return folder_ / name; }
    std::string read(const std::string &name) const {
        return (std::ostringstream() << std::ifstream(path(name)).rdbuf()).str();
    }
    size_t file_count() const { return std::distance(std::filesystem::directory_iterator(folder_), {}); }

    /// Its output, and then a last line if it failed.
    std::string shell(const std::string &command) const {
        // NOLINTNEXTLINE(bugprone-command-processor): the commands are the tests' own.
        const int status = std::system(("cd '" + path("") + "' && (" + command + ") >log 2>&1").c_str());
        return read("log") + (status == 0 ? "" : "failed\n");
    }

    void need(const std::string &program) const {
        if (shell("command -v " + program).ends_with("failed\n")) SKIP("there is no " + program);
    }

    /// Builds `source`, which may use buffer_of(), with those of the folder's files that `inputs` names; and runs it.
    std::string run(const std::string &source, const std::string &inputs) const {
        const std::string errors = build(source, inputs);
        return errors.empty() ? shell("./program") : errors;
    }
    /// Gives the compiler's output.
    std::string build(const std::string &source, const std::string &inputs, const std::string &compiler = "cc") const {
        if (!std::filesystem::exists(include_folder() / "heddle/runtime.h")) SKIP("Heddle's headers are not here");
        need(compiler);
        std::ofstream(path("main.c")) << prelude << source;
        return shell(compiler + " -std=c11 -Wall -Wextra -Werror -Wl,--fatal-warnings -I'" + include_folder().string() +
                     "' main.c " + inputs + " -lm -ldl -pthread -o program");
    }

    static std::filesystem::path include_folder() {
        // A relative __FILE__ is from the build folder. A pack has the sources in that folder's place.
        const auto build = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
        if (exists(build / "include/heddle")) return build / "include";
        return (build / __FILE__).parent_path() / "../../include";
    }

private:
    static constexpr const char *prelude = R"(
        #include <heddle/halide_abi.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #define buffer_of(data, ...) \
            (halide_buffer_t){.host = (uint8_t *)(data), .type = {halide_type_int, 32, 1}, .dimensions = 1, \
                              .dim = &(halide_dimension_t){__VA_ARGS__, 0}}
    )";

    std::filesystem::path folder_ = std::filesystem::temp_directory_path() / ("heddle-c-" + std::to_string(getpid()));
};

} // namespace heddle::test
