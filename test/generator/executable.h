// Runs what a generator executable would, in a scratch folder.
#pragma once

#include "generators.h"
#include "support/c_program.h"

#include <iostream>

namespace heddle::test {

struct Executable : CProgram {
    /// All that it prints, and then a last line if it failed. The words are separated by spaces.
    std::string generate(const std::string &line) const {
        std::vector<std::string> words{"generator", "-o", path("out")};
        std::istringstream stream(line);
        for (std::string word; stream >> word;) words.push_back(word);
        std::vector<char *> pointers;
        for (std::string &word : words) pointers.push_back(word.data());
        std::ostringstream printed;
        auto *const output = std::cout.rdbuf(printed.rdbuf()), *const errors = std::cerr.rdbuf(printed.rdbuf());
        const int status = generate_filter_main(static_cast<int>(pointers.size()), pointers.data());
        std::cout.rdbuf(output);
        std::cerr.rdbuf(errors);
        return printed.str() + (status == 0 ? "" : "failed\n");
    }
    std::string files() const { return shell("LC_ALL=C ls out | xargs"); }
};

} // namespace heddle::test
