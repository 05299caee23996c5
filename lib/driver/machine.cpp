#include "driver/machine.h"

#include "emulator/device.h"
#include "emulator/launch.h"
#include "support/diagnostics.h"

#include <llvm/Config/llvm-config.h>

#include <algorithm>
#include <span>

namespace heddle::driver {

namespace {

using enum Target::Feature;

constexpr int lowest_capability = 50;

/// A feature of the CPU, and what LLVM calls it. Of those that name a processor, the last that is present wins.
struct CpuFeature {
    Target::Feature feature;
    const char *processor;
    const char *attributes;
};

constexpr CpuFeature x86_features[] = {
    {SSE41, nullptr, "+sse4.1"},
    {AVX, "sandybridge", nullptr},
    {AVX2, "haswell", nullptr},
    {AVXVNNI, nullptr, "+avxvnni"},
    {FMA, nullptr, "+fma"},
    {FMA4, nullptr, "+fma4"},
    {F16C, nullptr, "+f16c"},
    {AVX512, "haswell", "+avx512f,+avx512cd"},
    {AVX512_KNL, "haswell", "+avx512f,+avx512cd"},
    {AVX512_Skylake, "skylake-avx512", nullptr},
    {AVX512_Cannonlake, "cannonlake", nullptr},
    {AVX512_Zen4, "znver4", nullptr},
    {AVX512_Zen5, "znver5", nullptr},
    {AVX512_SapphireRapids, "sapphirerapids", nullptr},
    {AVX10_1, nullptr, LLVM_VERSION_MAJOR >= 22 ? "+avx10.1" : "+avx10.1-512"},
    {X86APX, nullptr, "+egpr,+push2pop2,+ppx,+ndd"},
};

// SVE and SME are permitted but not used: vectors are NEON's.
constexpr CpuFeature arm_features[] = {
    {ARMDotProd, nullptr, "+dotprod"}, {ARMFp16, nullptr, "+fullfp16"}, {SVE, nullptr, nullptr},
    {SVE2, nullptr, nullptr},          {SME2, nullptr, nullptr},        {ARMv8a, nullptr, "+v8a"},
    {ARMv81a, nullptr, "+v8.1a"},      {ARMv82a, nullptr, "+v8.2a"},    {ARMv83a, nullptr, "+v8.3a"},
    {ARMv84a, nullptr, "+v8.4a"},      {ARMv85a, nullptr, "+v8.5a"},    {ARMv86a, nullptr, "+v8.6a"},
    {ARMv87a, nullptr, "+v8.7a"},      {ARMv88a, nullptr, "+v8.8a"},    {ARMv89a, nullptr, "+v8.9a"},
    {SME_SVL128, nullptr, nullptr},    {SME_SVL256, nullptr, nullptr},  {SME_SVL512, nullptr, nullptr},
    {SME_SVL1024, nullptr, nullptr},   {SME_SVL2048, nullptr, nullptr},
};

/// Each allows what Heddle need not do, or asks for what it always does.
constexpr Target::Feature permissions[] = {JIT,         NoAsserts,    NoBoundsQuery,    NoRuntime,
                                           UserContext, LargeBuffers, EnableLLVMLoopOpt};

std::span<const CpuFeature> cpu_features(Target::Arch arch) {
    if (arch == Target::X86) return x86_features;
    return arm_features;
}

bool is_capability(Target::Feature feature) {
    return feature >= CUDACapability30 && feature <= CUDACapability120;
}

bool is_accepted(Target::Feature feature) {
    auto is_listed = [&](std::span<const CpuFeature> table) {
        return std::ranges::find(table, feature, &CpuFeature::feature) != table.end();
    };
    return feature == StrictFloat || feature == FastMath || feature == Emulate || feature == CUDA ||
           is_capability(feature) || is_listed(x86_features) || is_listed(arm_features) ||
           std::ranges::count(permissions, feature) != 0;
}

bool names_capability(const Target &target) {
    for (int feature = CUDACapability30; feature <= CUDACapability120; feature++) {
        if (target.has_feature(static_cast<Target::Feature>(feature))) return true;
    }
    return false;
}

[[noreturn]] void refuse_target(const Target &target, SourceLocation where, const std::string &cause,
                                const std::string &remedy) {
    refuse(ErrorKind::Target, where, fmt::format("Cannot compile for \"{}\": {}.", target.to_string(), cause), remedy);
}

void check_supported(const Target &target, SourceLocation where) {
    if ((target.arch != Target::X86 && target.arch != Target::ARM) || target.bits != 64 || target.os != Target::Linux) {
        refuse_target(target, where, "Heddle has no back end for that architecture and system",
                      "Use host, x86-64-linux or arm-64-linux.");
    }
    for (int number = 0; number < FeatureEnd; number++) {
        const auto feature = static_cast<Target::Feature>(number);
        if (!target.has_feature(feature) || is_accepted(feature)) continue;
        const bool is_back_end = feature >= OpenCL && feature <= WasmBulkMemory;
        refuse_target(target, where,
                      fmt::format("Heddle {} {}", is_back_end ? "has no back end for" : "does not support the feature",
                                  Target::feature_to_name(feature)),
                      is_back_end ? "For a GPU, use cuda, or cuda-emulate to run its kernels on the CPU."
                                  : "Remove it from the target.");
    }
}

/// The host's own target also gets the processor's exact name, and features for which a Target has no word.
codegen::Options cpu_options(const Target &target) {
    const Target host = get_host_target();
    const std::span<const CpuFeature> table = cpu_features(target.arch);
    codegen::Options options;
    options.triple = target.arch == Target::X86 ? "x86_64-unknown-linux-gnu" : "aarch64-unknown-linux-gnu";
    std::vector<std::string> attributes;
    bool is_host = target.arch == host.arch && target.processor_tune == host.processor_tune;
    for (const CpuFeature &entry : table) {
        is_host &= target.has_feature(entry.feature) == host.has_feature(entry.feature);
        if (!target.has_feature(entry.feature)) continue;
        if (entry.processor) options.cpu = entry.processor;
        if (entry.attributes) attributes.emplace_back(entry.attributes);
    }
    options.features = join(attributes, ",");
    return is_host && target.has_feature(JIT) ? codegen::Options::host() : options;
}

void check_runs_here(const Target &target, SourceLocation where) {
    const Target host = get_host_target();
    const char *remedy = "Start from get_host_target() or \"host\", or write the code out with compile_to_assembly.";
    if (target.arch != host.arch) {
        refuse_target(target, where, fmt::format("its code cannot run on this machine, \"{}\"", host.to_string()),
                      remedy);
    }
    for (const CpuFeature &entry : cpu_features(target.arch)) {
        if (target.has_feature(entry.feature) && !host.has_feature(entry.feature)) {
            refuse_target(target, where, "this machine's processor lacks " + Target::feature_to_name(entry.feature),
                          remedy);
        }
    }
}

int present_capability(int device_ordinal, SourceLocation where) {
    heddle_context context{};
    context.device_ordinal = device_ordinal;
    int capability = 0;
    if (heddle_device_capability(&context, &capability) == HEDDLE_OK) return capability;
    throw RuntimeError(ErrorKind::Device, heddle_last_error(), where);
}

Machine describe(const Target &target, SourceLocation where) {
    check_supported(target, where);
    Machine machine{cpu_options(target)};
    machine.strict_float = target.has_feature(StrictFloat);
    machine.options.fast_math = target.has_feature(FastMath) && !machine.strict_float;
    if (target.has_feature(CUDA)) {
        machine.device = target.has_feature(Emulate) ? Device::Emulator : Device::Cuda;
        machine.options.cuda_capability = target.get_cuda_capability_lower_bound();
    }
    return machine;
}

} // namespace

const heddle_device_interface *Machine::device_interface() const {
    if (device == Device::None) return nullptr;
    return device == Device::Cuda ? heddle_cuda_interface() : emulator::device_interface();
}

Machine machine_for_text(const Target &target, SourceLocation where) {
    Machine machine = describe(target, where);
    if (machine.device != Device::None && machine.options.cuda_capability < lowest_capability) {
        refuse_target(target, where, "kernels need compute capability 5.0 or later", "Use cuda_capability_50.");
    }
    return machine;
}

Machine machine_for_jit(const Target &target, int device_ordinal, SourceLocation where) {
    Machine machine = describe(target.with_feature(JIT), where);
    check_runs_here(target, where);
    if (machine.device == Device::None) return machine;

    const int present =
        machine.device == Device::Cuda ? present_capability(device_ordinal, where) : emulator::limits::capability;
    int &capability = machine.options.cuda_capability;
    capability = std::max(names_capability(target) ? capability : present, lowest_capability);
    if (capability > present) {
        refuse_target(target, where,
                      fmt::format("it needs compute capability {}.{}, and the device has {}.{}", capability / 10,
                                  capability % 10, present / 10, present % 10),
                      "Name no capability, which means the device's own.");
    }
    return machine;
}

} // namespace heddle::driver
