// A temporary folder for tests of files.
#pragma once

#include "support/catch.h"

#include <HalideBuffer.h>
#include <halide_image_io.h>

#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace heddle::test {

struct Folder {
    const std::filesystem::path folder =
        std::filesystem::temp_directory_path() / ("heddle-images-" + std::to_string(getpid()));
    Folder() { create_directories(folder); }
    ~Folder() { remove_all(folder); }
    std::string at(const char *name) const { return folder / name; }
};

inline std::string contents(const std::string &path) {
    return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

inline Runtime::Buffer<> load_any(const std::string &path) {
    return Tools::load_image(path);
}

} // namespace heddle::test
