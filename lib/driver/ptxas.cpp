#include "driver/ptxas.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <fstream>

namespace heddle::driver {

namespace {

/// Recent assemblers know no older one.
constexpr int oldest_capability = 75;

std::string verbose_log(const std::string &ptx, int capability) {
    auto program = llvm::sys::findProgramByName("ptxas");
    if (!program) program = llvm::sys::findProgramByName("ptxas", {"/usr/local/cuda/bin"});
    llvm::SmallString<128> source, log;
    if (!program || llvm::sys::fs::createTemporaryFile("heddle", "ptx", source)) return "";
    const llvm::FileRemover remove_source(source);
    if (llvm::sys::fs::createTemporaryFile("heddle", "log", log)) return "";
    const llvm::FileRemover remove_log(log);
    std::ofstream(source.c_str()) << ptx;
    const std::string architecture = "-arch=sm_" + std::to_string(std::max(capability, oldest_capability)) +
                                     (llvm::StringRef(ptx).contains("\n.target sm_90a") ? "a" : "");
    if (llvm::sys::ExecuteAndWait(*program, {"ptxas", "-v", architecture, "-o", "/dev/null", source}, std::nullopt,
                                  {std::nullopt, log.str(), log.str()}) != 0)
        return "";
    const auto text = llvm::MemoryBuffer::getFile(log);
    return text ? (*text)->getBuffer().str() : "";
}

int number_before(llvm::StringRef text, llvm::StringRef words) {
    int number = 0;
    return llvm::to_integer(text.split(words).first.rsplit(' ').second, number) ? number : 0;
}

} // namespace

std::vector<KernelResources> measure_kernels(const std::string &ptx, int capability) {
    const std::string log = verbose_log(ptx, capability);
    std::vector<KernelResources> kernels;
    if (log.empty()) return kernels;
    for (const llvm::StringRef entry : llvm::drop_begin(llvm::split(ptx, ".entry "))) {
        const std::string heading = "Function properties for " + entry.split('(').first.str() + "\n";
        const llvm::StringRef report = llvm::StringRef(log).split(heading).second;
        kernels.push_back({number_before(report, " registers"), number_before(report, " bytes spill stores"),
                           number_before(report, " bytes stack frame")});
    }
    return kernels;
}

} // namespace heddle::driver
