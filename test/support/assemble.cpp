#include "support/assemble.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>

#include <fstream>
#include <regex>

namespace heddle::test {
namespace {

const std::string &ptxas_path() {
    static const std::string path = [] {
        auto found = llvm::sys::findProgramByName("ptxas");
        if (!found) found = llvm::sys::findProgramByName("ptxas", {"/usr/local/cuda/bin"});
        return found ? *found : "";
    }();
    return path;
}

std::string temporary_file(const char *suffix) {
    llvm::SmallString<128> path;
    if (const std::error_code error = llvm::sys::fs::createTemporaryFile("heddle", suffix, path)) {
        throw std::system_error(error);
    }
    return std::string(path);
}

/// The one that the PTX names, unless that is too old for recent assemblers.
std::string architecture_for(const std::string &ptx) {
    std::smatch match;
    const bool is_named = std::regex_search(ptx, match, std::regex(R"(\.target sm_(\d+)(a?))"));
    return "-arch=sm_" + std::to_string(std::max(75, is_named ? std::stoi(match[1]) : 0)) + match.str(2);
}

} // namespace

bool has_ptxas() {
    return !ptxas_path().empty();
}

std::string ptxas_errors(const std::string &ptx) {
    if (!has_ptxas()) return "";
    const std::string source = temporary_file("ptx");
    const std::string log = temporary_file("log");
    const llvm::FileRemover remove_source(source);
    const llvm::FileRemover remove_log(log);
    std::ofstream(source) << ptx;
    const int status =
        llvm::sys::ExecuteAndWait(ptxas_path(), {"ptxas", architecture_for(ptx), "-O0", "-o", "/dev/null", source},
                                  std::nullopt, {std::nullopt, log, log});
    if (status == 0) return "";
    std::ifstream messages(log);
    return "ptxas failed:\n" + std::string(std::istreambuf_iterator<char>(messages), {});
}

} // namespace heddle::test
