// A scratch folder in which C programs are built against compiled pipelines.
#pragma once

#include "checks.h"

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

    /// Builds `source`, which may use buffer_of(), with those of the folder's files that `inputs` names; and runs it.
    std::string run(const std::string &source, const std::string &inputs) const {
        if (!std::filesystem::exists(include_folder() / "heddle/runtime.h")) SKIP("Heddle's headers are not here");
        if (shell("cc --version").ends_with("failed\n")) SKIP("there is no C compiler");
        std::ofstream(path("main.c")) << prelude << source;
        return shell("cc -std=c11 -Wall -Wextra -Werror -Wl,--fatal-warnings -I'" + include_folder().string() +
                     "' main.c " + inputs + " -lm -ldl -pthread -o program && ./program");
    }

    static std::filesystem::path include_folder() {
        // A relative __FILE__ is from the build folder.
        const auto build = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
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
