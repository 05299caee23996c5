#include "driver/source_kernel.h"

#include "driver/call_frame.h"
#include "driver/nvrtc.h"
#include "support/diagnostics.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace heddle::driver {

namespace {

using detail::CudaArgument;
using Given = CudaArgument::Kind;
using Wanted = PtxParameter::Kind;

/// The runtime's remedies speak of schedules and of the emulator, so only its cause is kept.
[[noreturn]] void throw_device_error(int status, SourceLocation where, const char *remedy) {
    const llvm::StringRef cause = llvm::StringRef(heddle_last_error()).split('\n').first;
    throw RuntimeError(static_cast<ErrorKind>(-1 - status), fmt::format("{}\n{}", cause.str(), remedy), where);
}

int capability_of(heddle_context *context, SourceLocation where) {
    int capability = 0;
    if (const int status = heddle_device_capability(context, &capability)) {
        throw_device_error(status, where,
                           "CUDA source runs only on a GPU: install NVIDIA's driver, or choose another device. To "
                           "compile without one, set CudaOptions::capability.");
    }
    return capability;
}

bool is_buffer(const CudaArgument &argument) {
    return argument.kind == Given::ReadBuffer || argument.kind == Given::WrittenBuffer;
}

bool fits(const CudaArgument &given, const PtxParameter &wanted) {
    if (given.size != wanted.size) return false;
    return wanted.kind == Wanted::Bytes ||
           (given.kind != Given::Object && (given.kind == Given::Float) == (wanted.kind == Wanted::Float));
}

std::string describe(const CudaArgument &given) {
    if (is_buffer(given)) return "a buffer";
    if (given.kind == Given::Pointer) return "a pointer";
    if (given.kind == Given::Object) return fmt::format("an object of {} bytes", given.size);
    return fmt::format("{} of {} bits", given.kind == Given::Float ? "a float" : "an integer", given.size * 8);
}

std::string describe(const PtxParameter &wanted) {
    if (wanted.kind == Wanted::Bytes) return fmt::format("a value of {} bytes", wanted.size);
    if (wanted.kind == Wanted::Float) return fmt::format("a float of {} bits", wanted.size * 8);
    return fmt::format("{}an integer of {} bits", wanted.size == sizeof(uint64_t) ? "a pointer or " : "",
                       wanted.size * 8);
}

bool names_architecture(const std::string &flag) {
    return flag.starts_with("-arch") || flag.starts_with("--gpu-architecture");
}

} // namespace

SourceKernel::SourceKernel(std::string name, std::string source, CudaOptions options, SourceLocation where)
    : name_(std::move(name)), source_(std::move(source)), options_(std::move(options)),
      capability_(options_.capability) {
    if (name_.empty() || std::ranges::any_of(name_, [](unsigned char c) { return c < ' '; })) {
        refuse(ErrorKind::Definition, where, "The name of a CUDA kernel is empty, or has a control character.",
               "Give the name of a __global__ function of the source.");
    }
    if (source_.find('\0') != std::string::npos) {
        refuse(ErrorKind::Definition, where,
               fmt::format("The source of the CUDA kernel \"{}\" has a zero byte.", name_),
               "Pass the text alone, with no terminator.");
    }
    heddle_context context{.device_ordinal = options_.device_ordinal};
    if (capability_ == 0) capability_ = capability_of(&context, where);
    compile(where);
    module_ = {cubin_.data(), cubin_.size()};
    kernel_ = {&module_, symbol_.c_str(), name_.c_str()};
}

SourceKernel::~SourceKernel() {
    heddle_rt_release_module(&module_);
}

void SourceKernel::compile(SourceLocation where) {
    // A cubin, since a driver refuses PTX from a toolkit that is newer than itself.
    std::vector<std::string> flags = options_.flags;
    if (std::ranges::none_of(flags, names_architecture)) flags.push_back(fmt::format("-arch=sm_{}", capability_));
    const Nvrtc &nvrtc = Nvrtc::shared(where);
    Nvrtc::Output output = nvrtc.compile(source_, name_, flags);
    std::string lookup_log;
    if (!output.compiled) {
        // The name alone may be at fault: unknown, or that of an extern "C" kernel and of a built-in function too.
        lookup_log = std::move(output.log);
        output = nvrtc.compile(source_, "", flags);
        output.symbol = name_;
    }
    if (!output.compiled) {
        refuse(ErrorKind::Definition, where,
               fmt::format("NVRTC could not compile \"{}\" with {}:\n{}", name_, join(flags, " "),
                           llvm::StringRef(output.log).rtrim().str()),
               "Correct the source or the options.");
    }

    const auto entries = read_entries(output.ptx);
    const auto found = entries.find(output.symbol);
    if (found == entries.end()) {
        std::vector<std::string> symbols;
        symbols.reserve(entries.size());
        for (const auto &entry : entries) symbols.push_back(entry.first);
        refuse(ErrorKind::Definition, where,
               fmt::format("The CUDA source gives no kernel \"{}\". Templates aside, it has: {}.\n{}", name_,
                           symbols.empty() ? "none" : join(symbols), llvm::StringRef(lookup_log).rtrim().str()),
               "Name one __global__ function, with its namespace and any template arguments.");
    }
    if (output.cubin.empty()) {
        refuse(ErrorKind::Target, where,
               fmt::format("NVRTC made no machine code for \"{}\" with {}.", name_, join(flags, " ")),
               "Name a real architecture, such as sm_90, or none.");
    }
    parameters_ = found->second;
    log_ = std::move(output.log);
    ptx_ = std::move(output.ptx);
    cubin_ = std::move(output.cubin);
    symbol_ = std::move(output.symbol);
}

bool SourceKernel::was_made_from(const std::string &source, const CudaOptions &options) const {
    return source == source_ && options.device_ordinal == options_.device_ordinal &&
           options.capability == options_.capability && options.flags == options_.flags;
}

void SourceKernel::check_arguments(Arguments arguments, SourceLocation where) const {
    if (arguments.size() != parameters_.size()) {
        throw RuntimeError(
            ErrorKind::Argument,
            fmt::format("The CUDA kernel \"{}\" takes {} arguments, but was given {}.\nPass one for each "
                        "of its parameters, after the grid.",
                        name_, parameters_.size(), arguments.size()),
            where);
    }
    for (size_t i = 0; i < arguments.size(); i++) {
        const auto fail = [&](const std::string &problem) {
            throw RuntimeError(ErrorKind::Argument,
                               fmt::format("Argument {} of the CUDA kernel \"{}\" {}", i + 1, name_, problem), where);
        };
        if (!arguments[i].value) fail("is an undefined Buffer.\nAllocate it, or pass nullptr for a null pointer.");
        if (!fits(arguments[i], parameters_[i])) {
            fail(fmt::format("must be {}, but is {}.\nArguments are not converted: pass the parameter's own type.",
                             describe(parameters_[i]), describe(arguments[i])));
        }
    }
}

void SourceKernel::check_device(heddle_context *context, SourceLocation where) const {
    if (context->device_ordinal != device_ordinal()) {
        throw RuntimeError(ErrorKind::Argument,
                           fmt::format("The CUDA kernel \"{}\" is for device {}, but the context names device {}.\nSet "
                                       "the same device_ordinal in its CudaOptions and in the context.",
                                       name_, device_ordinal(), context->device_ordinal),
                           where);
    }
    const int present = capability_of(context, where);
    if (present / 10 != capability_ / 10 || present < capability_) {
        throw RuntimeError(ErrorKind::Device,
                           fmt::format("The CUDA kernel \"{}\" was compiled for capability {}, but the device has {}.\n"
                                       "Leave CudaOptions::capability at 0, which means the device's own.",
                                       name_, capability_, present),
                           where);
    }
}

void SourceKernel::launch(const heddle_device_interface *device, const JITUserContext *user, const CudaGrid &grid,
                          Arguments arguments) const {
    const auto &[blocks, threads, shared_bytes, where] = grid;
    const int64_t shape[] = {blocks.x, blocks.y, blocks.z, threads.x, threads.y, threads.z, shared_bytes};
    if (std::ranges::min(shape) < 0 || std::min({threads.x, threads.y, threads.z}) == 0) {
        throw RuntimeError(ErrorKind::Argument,
                           fmt::format("The grid for the CUDA kernel \"{}\" has a negative size, or blocks with no "
                                       "threads.\nFor no work, ask for 0 blocks.",
                                       name_),
                           where);
    }
    check_arguments(arguments, where);
    const JITUserContext own_device{.device_ordinal = device_ordinal()};
    CallContext context(user ? user : &own_device);
    CallFrame frame(context, device, std::ranges::count_if(arguments, is_buffer));
    check_device(frame.context(), where);
    if (std::min({blocks.x, blocks.y, blocks.z}) == 0) return;

    for (const CudaArgument &argument : arguments) frame.add(argument.value, is_buffer(argument));
    llvm::SmallVector<void *, 32> addresses(arguments.size());
    int status = HEDDLE_OK;
    for (size_t i = 0; i < arguments.size() && status == HEDDLE_OK; i++) {
        if (!is_buffer(arguments[i])) continue;
        const auto *buffer = static_cast<const heddle_buffer *>(frame.arguments()[i]);
        const std::string label = "argument " + std::to_string(i + 1);
        // Unlike a pipeline's output, a written buffer may be read too, or written only in part.
        status = heddle_rt_acquire(frame.context(), label.c_str(), buffer, HEDDLE_DEVICE, 0, &addresses[i]);
        if (status == HEDDLE_OK && arguments[i].kind == Given::WrittenBuffer) {
            status = heddle_rt_acquire(frame.context(), label.c_str(), buffer, HEDDLE_DEVICE, 1, &addresses[i]);
        }
        frame.arguments()[i] = static_cast<void *>(&addresses[i]);
    }
    if (status == HEDDLE_OK) {
        if (const int refused = heddle_rt_launch(frame.context(), &kernel_, shape, frame.arguments())) {
            throw_device_error(refused, where,
                               "Keep the grid within the limits, and use a toolkit no newer than the driver's major "
                               "version. If a kernel has faulted, find it with compute-sanitizer.");
        }
    }
    frame.finish(status, where);
}

} // namespace heddle::driver
