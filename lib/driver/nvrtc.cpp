#include "driver/nvrtc.h"

#include "support/diagnostics.h"

#include <cstdlib>
#include <dlfcn.h>
#include <filesystem>

namespace heddle::driver {

namespace {

constexpr const char *file_names[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"};

void add_toolkit(std::vector<std::string> &places, const std::string &root) {
    for (const char *folder : {"/lib64/", "/lib/"}) {
        for (const char *name : file_names) places.push_back(root + folder + name);
    }
}

std::string up_to_terminator(const std::string &text) {
    return text.substr(0, text.find('\0'));
}

} // namespace

std::vector<std::string> Nvrtc::usual_places() {
    std::vector<std::string> places;
    for (const char *variable : {"CUDA_HOME", "CUDA_PATH"}) {
        const char *root = std::getenv(variable);
        if (root && *root) add_toolkit(places, root);
    }
    places.insert(places.end(), std::begin(file_names), std::end(file_names));
    add_toolkit(places, "/usr/local/cuda");
    return places;
}

const Nvrtc &Nvrtc::shared(SourceLocation where) {
    // Never destroyed, so that the destructor of a static object may still compile.
    static const Nvrtc *const nvrtc = new Nvrtc(usual_places(), where);
    return *nvrtc;
}

Nvrtc::Nvrtc(const std::vector<std::string> &places, SourceLocation where) {
    for (const std::string &place : places) {
        void *library = dlopen(place.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (!library) continue;
        if (bind(library)) {
            find_companions();
            return;
        }
        dlclose(library);
    }
    refuse(
        ErrorKind::Target, where,
        fmt::format("Compiling CUDA source needs NVRTC, and none of these could be opened as it: {}.", join(places)),
        "Install the CUDA toolkit, version 12 or later, or set CUDA_HOME to the folder that holds its lib64 or lib.");
}

bool Nvrtc::bind(void *library) {
    const auto find = [&]<typename Function>(Function &function, const char *symbol) {
        function = reinterpret_cast<Function>(dlsym(library, symbol));
        return function != nullptr;
    };
    return find(version_, "nvrtcVersion") && find(describe_, "nvrtcGetErrorString") &&
           find(create_, "nvrtcCreateProgram") && find(destroy_, "nvrtcDestroyProgram") &&
           find(add_name_, "nvrtcAddNameExpression") && find(compile_, "nvrtcCompileProgram") &&
           find(lowered_name_, "nvrtcGetLoweredName") && find(log_.size, "nvrtcGetProgramLogSize") &&
           find(log_.copy, "nvrtcGetProgramLog") && find(ptx_.size, "nvrtcGetPTXSize") &&
           find(ptx_.copy, "nvrtcGetPTX") && find(cubin_.size, "nvrtcGetCUBINSize") &&
           find(cubin_.copy, "nvrtcGetCUBIN");
}

void Nvrtc::find_companions() {
    Dl_info library{};
    int major = 0, minor = 0;
    if (dladdr(reinterpret_cast<void *>(version_), &library) == 0 || version_(&major, &minor) != 0) return;
    const std::filesystem::path folder = std::filesystem::path(library.dli_fname).parent_path();
    // NVRTC asks the loader for its builtins by name alone, which finds those beside it only if they are open already.
    dlopen((folder / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)).c_str(), RTLD_NOW | RTLD_LOCAL);
    for (const char *headers : {"../include", "../include/cccl"}) {
        std::error_code absent;
        if (is_directory(folder / headers, absent)) include_flags_.push_back("-I" + (folder / headers).string());
    }
}

std::string Nvrtc::Text::of(Program program) const {
    size_t bytes = 0;
    if (size(program, &bytes) != 0 || bytes == 0) return {};
    std::string text(bytes, '\0');
    return copy(program, text.data()) == 0 ? text : std::string();
}

Nvrtc::Output Nvrtc::compile(const std::string &source, const std::string &name, std::vector<std::string> flags) const {
    flags.insert(flags.end(), include_flags_.begin(), include_flags_.end());
    std::vector<const char *> options;
    options.reserve(flags.size());
    for (const std::string &flag : flags) options.push_back(flag.c_str());

    Program program = nullptr;
    int status = create_(&program, source.c_str(), "source.cu", 0, nullptr, nullptr);
    if (status != 0) return {.log = describe_(status)};
    auto destroy = [this](auto *made) { destroy_(made); };
    const std::unique_ptr<decltype(program), decltype(destroy)> owner(&program, destroy);
    if (!name.empty()) status = add_name_(program, name.c_str());
    if (status == 0) status = compile_(program, static_cast<int>(options.size()), options.data());

    Output output{.compiled = status == 0, .log = up_to_terminator(log_.of(program))};
    if (!output.compiled) {
        if (output.log.empty()) output.log = describe_(status);
        return output;
    }
    output.ptx = up_to_terminator(ptx_.of(program));
    output.cubin = cubin_.of(program);
    const char *symbol = nullptr;
    if (!name.empty() && lowered_name_(program, name.c_str(), &symbol) == 0 && symbol) output.symbol = symbol;
    return output;
}

} // namespace heddle::driver
