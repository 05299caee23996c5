// What a Target implies, and the targets of this machine and of the environment.
#include "support/diagnostics.h"

#include <heddle/target.h>

#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <cstdlib>
#include <ostream>

namespace heddle {

namespace {

constexpr std::pair<Target::Feature, int> cuda_capabilities[] = {
    {Target::CUDACapability30, 30},  {Target::CUDACapability32, 32}, {Target::CUDACapability35, 35},
    {Target::CUDACapability50, 50},  {Target::CUDACapability61, 61}, {Target::CUDACapability70, 70},
    {Target::CUDACapability75, 75},  {Target::CUDACapability80, 80}, {Target::CUDACapability86, 86},
    {Target::CUDACapability89, 89},  {Target::CUDACapability90, 90}, {Target::CUDACapability100, 100},
    {Target::CUDACapability120, 120}};

constexpr std::pair<Target::Feature, DeviceAPI> devices[] = {
    {Target::CUDA, DeviceAPI::CUDA},     {Target::D3D12Compute, DeviceAPI::D3D12Compute},
    {Target::HVX, DeviceAPI::Hexagon},   {Target::HexagonDma, DeviceAPI::HexagonDma},
    {Target::Metal, DeviceAPI::Metal},   {Target::OpenCL, DeviceAPI::OpenCL},
    {Target::Vulkan, DeviceAPI::Vulkan}, {Target::WebGPU, DeviceAPI::WebGPU}};

/// The lowest that the target names, or 0.
int named_capability(const Target &target) {
    for (const auto &[feature, capability] : cuda_capabilities)
        if (target.has_feature(feature)) return capability;
    return 0;
}

/// 0 without a driver or a device.
int device_capability() {
    int capability = 0;
    heddle_context quiet{};
    quiet.on_error = [](heddle_context *, int, const char *) {}; // Asking is no failure for a handler to hear of.
    return heddle_device_capability(&quiet, &capability) == HEDDLE_OK ? capability : 0;
}

bool needs_other_device(const Target &target) {
    return std::ranges::any_of(
        devices, [&](const auto &device) { return device.first != Target::CUDA && target.has_feature(device.first); });
}

Target detect_host() {
    const llvm::StringMap<bool> cpu = llvm::sys::getHostCPUFeatures();
    Target host(Target::Linux, Target::ArchUnknown, 8 * sizeof(void *));
    const auto detect = [&](Target::Feature feature, std::initializer_list<const char *> needed) {
        host.set_feature(feature, std::ranges::all_of(needed, [&](const char *name) { return cpu.lookup(name); }));
    };
#if defined(__x86_64__) || defined(__i386__)
    host.arch = Target::X86;
    detect(Target::SSE41, {"sse4.1"});
    detect(Target::AVX, {"avx"});
    detect(Target::F16C, {"f16c"});
    detect(Target::FMA, {"fma"});
    detect(Target::AVX2, {"avx2", "fma", "f16c"});
    detect(Target::AVXVNNI, {"avxvnni"});
    detect(Target::AVX512, {"avx512f", "avx512cd"});
    detect(Target::AVX512_Skylake, {"avx512f", "avx512cd", "avx512vl", "avx512bw", "avx512dq"});
    detect(Target::AVX512_Cannonlake, {"avx512vl", "avx512bw", "avx512dq", "avx512ifma", "avx512vbmi"});
    detect(Target::AVX512_SapphireRapids, {"avx512vbmi", "avx512vnni", "avx512bf16", "avx512fp16", "amx-tile"});
#elif defined(__aarch64__) || defined(__arm__)
    host.arch = Target::ARM;
    detect(Target::ARMDotProd, {"dotprod"});
    detect(Target::ARMFp16, {"fullfp16"});
#endif
    return host;
}

Target from_environment(std::initializer_list<const char *> variables, SourceLocation where) {
    for (const char *variable : variables) {
        const char *text = std::getenv(variable); // NOLINT(concurrency-mt-unsafe): Heddle never sets one.
        if (!text || *text == '\0') continue;
        try {
            const Tentative tentative;
            return Target(text, {});
        } catch (const CompileError &error) {
            refuse(ErrorKind::Target, where, fmt::format("In the environment variable {}: {}", variable, error.what()),
                   "");
        }
    }
    return get_host_target();
}

} // namespace

Target::Target(OS system, Arch architecture, int word_bits, Processor tune, const std::vector<Feature> &features,
               int vector_width)
    : os(system), arch(architecture), bits(word_bits), vector_bits(vector_width), processor_tune(tune) {
    set_features(features);
}

bool Target::features_any_of(const std::vector<Feature> &features) const {
    return std::ranges::any_of(features, [&](Feature feature) { return has_feature(feature); });
}

bool Target::features_all_of(const std::vector<Feature> &features) const {
    return std::ranges::all_of(features, [&](Feature feature) { return has_feature(feature); });
}

void Target::set_feature(Feature feature, bool value) {
    if (feature < FeatureEnd) features_[feature] = value;
}

void Target::set_features(const std::vector<Feature> &features, bool value) {
    for (const Feature feature : features) set_feature(feature, value);
}

Target Target::with_feature(Feature feature) const {
    Target result = *this;
    result.set_feature(feature);
    return result;
}

Target Target::without_feature(Feature feature) const {
    Target result = *this;
    result.set_feature(feature, false);
    return result;
}

bool Target::has_gpu_feature() const {
    return features_any_of({CUDA, OpenCL, Metal, D3D12Compute, Vulkan, WebGPU});
}

bool Target::supported() const {
    return (arch == X86 || arch == ARM) && bits == 64 && os == Linux && !needs_other_device(*this);
}

bool Target::supports_type(const Type &type, DeviceAPI device) const {
    const bool is_sized = type.bits() == 8 || type.bits() == 16 || type.bits() == 32 || type.bits() == 64;
    const bool exists = type.is_bfloat() ? type.bits() == 16 : type.is_bool() || (is_sized && type != Float(8));
    return exists && supports_device_api(device);
}

bool Target::supports_device_api(DeviceAPI device) const {
    if (device == DeviceAPI::Default_GPU) return has_gpu_feature();
    for (const auto &[feature, api] : devices)
        if (api == device) return has_feature(feature);
    return true;
}

DeviceAPI Target::get_required_device_api() const {
    for (const auto &[feature, api] : devices)
        if (has_feature(feature)) return api;
    return DeviceAPI::None;
}

int Target::get_cuda_capability_lower_bound() const {
    if (!has_feature(CUDA)) return -1;
    if (const int capability = named_capability(*this)) return capability;
    return has_feature(Emulate) ? 90 : 50;
}

int Target::get_arm_v8_lower_bound() const {
    for (int minor = 0; minor <= ARMv89a - ARMv8a; minor++)
        if (has_feature(static_cast<Feature>(ARMv8a + minor))) return 80 + minor;
    return -1;
}

int Target::get_vulkan_capability_lower_bound() const {
    if (!has_feature(Vulkan)) return -1;
    if (has_feature(VulkanV10)) return 10;
    return has_feature(VulkanV12) ? 12 : has_feature(VulkanV13) ? 13 : 10;
}

Target::Feature Target::sme_svl_feature_from_bits(int width) {
    for (int step = 0; step <= SME_SVL2048 - SME_SVL128; step++)
        if (width == 128 << step) return static_cast<Feature>(SME_SVL128 + step);
    return FeatureEnd;
}

int Target::natural_vector_size(const Type &type, SourceLocation where) const {
    if (has_unknowns() || type.bits() == 0)
        refuse(ErrorKind::Target, where, "natural_vector_size() needs a complete Target and a Type.",
               "Start from get_host_target().");
    int bytes = 16;
    if (arch == X86) {
        const bool has_narrow_512 =
            features_any_of({AVX512_Skylake, AVX512_Cannonlake, AVX512_SapphireRapids, AVX512_Zen4, AVX512_Zen5});
        const bool has_512 = features_any_of({AVX512, AVX512_KNL});
        if (has_narrow_512 || (has_512 && type.is_float())) {
            bytes = 64;
        } else if (has_512 || has_feature(AVX2) || (has_feature(AVX) && type.is_float())) {
            bytes = 32;
        }
    } else if (arch == Hexagon && has_feature(HVX)) {
        bytes = 128;
    } else if (vector_bits != 0 && features_any_of({SVE, SVE2, RVV})) {
        bytes = vector_bits / 8;
    }
    return std::max(1, bytes / type.bytes());
}

Target get_host_target() {
    static const Target host = detect_host();
    return host;
}

Target get_target_from_environment(SourceLocation where) {
    return from_environment({"HEDDLE_TARGET", "HL_TARGET"}, where);
}

Target get_jit_target_from_environment(SourceLocation where) {
    Target target = from_environment({"HEDDLE_TARGET", "HL_JIT_TARGET", "HL_TARGET"}, where).with_feature(Target::JIT);
    if (!target.has_feature(Target::CUDA) || target.has_feature(Target::Emulate) || named_capability(target) != 0)
        return target;
    // Without a device the target stays as it is, and compiling for it says what is missing.
    const int present = device_capability();
    Target::Feature best = Target::FeatureEnd;
    for (const auto &[feature, capability] : cuda_capabilities)
        if (capability <= present) best = feature;
    return target.with_feature(best);
}

DeviceAPI get_default_device_api_for_target(const Target &target) {
    using enum DeviceAPI;
    for (const DeviceAPI device : {Metal, OpenCL, CUDA, Hexagon, HexagonDma, D3D12Compute, Vulkan, WebGPU})
        if (target.supports_device_api(device) && (device != Hexagon || target.arch != Target::Hexagon)) return device;
    return Host;
}

Target::Feature target_feature_for_device_api(DeviceAPI device) {
    for (const auto &[feature, api] : devices)
        if (api == device) return feature;
    return Target::FeatureEnd;
}

std::ostream &operator<<(std::ostream &stream, DeviceAPI device) {
    constexpr const char *names[] = {"",        "",          "<Default_GPU>", "<CUDA>",         "<OpenCL>",
                                     "<Metal>", "<Hexagon>", "<HexagonDma>",  "<D3D12Compute>", "<Vulkan>",
                                     "<WebGPU>"};
    static_assert(std::size(names) == std::size(all_device_apis));
    return stream << names[static_cast<int>(device)];
}

bool host_supports_target_device(const Target &target) {
    if (needs_other_device(target)) return false;
    if (!target.has_feature(Target::CUDA) || target.has_feature(Target::Emulate)) return true;
    return device_capability() >= target.get_cuda_capability_lower_bound();
}

} // namespace heddle
