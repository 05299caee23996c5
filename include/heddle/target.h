// The machine to compile for.
#pragma once

#include <heddle/type.h>

#include <bitset>
#include <string>
#include <vector>

enum halide_target_feature_t : int; // In HalideRuntime.h.

namespace heddle {

/// Only CUDA can be compiled for. The others have names so that programs may mention them.
enum class DeviceAPI {
    None,
    Host,
    Default_GPU,
    CUDA,
    OpenCL,
    Metal,
    Hexagon,
    HexagonDma,
    D3D12Compute,
    Vulkan,
    WebGPU
};

inline constexpr DeviceAPI all_device_apis[] = {DeviceAPI::None,    DeviceAPI::Host,       DeviceAPI::Default_GPU,
                                                DeviceAPI::CUDA,    DeviceAPI::OpenCL,     DeviceAPI::Metal,
                                                DeviceAPI::Hexagon, DeviceAPI::HexagonDma, DeviceAPI::D3D12Compute,
                                                DeviceAPI::Vulkan,  DeviceAPI::WebGPU};

struct HEDDLE_EXPORT Target {
    enum OS { OSUnknown, Linux, Windows, OSX, Android, IOS, QuRT, NoOS, Fuchsia, WebAssemblyRuntime };
    enum Arch { ArchUnknown, X86, ARM, Hexagon, POWERPC, WebAssembly, RISCV };
    // clang-format off
    enum Processor {
        ProcessorGeneric, K8, K8_SSE3, AMDFam10, BtVer1, BdVer1, BdVer2, BdVer3, BdVer4, BtVer2,
        ZnVer1, ZnVer2, ZnVer3, ZnVer4, ZnVer5,
    };
    enum Feature {
        JIT, Debug, NoAsserts, NoBoundsQuery, NoRuntime, UserContext, Profile, LargeBuffers, StrictFloat,
        FastMath, ///< Assume that floats are finite, and allow reordering and approximation.
        Emulate,  ///< Run GPU kernels on the CPU, checked.

        SSE41, AVX, AVX2, AVXVNNI, FMA, FMA4, F16C, AVX512, AVX512_KNL, AVX512_Skylake, AVX512_Cannonlake,
        AVX512_SapphireRapids, AVX512_Zen4, AVX512_Zen5, AVX10_1, X86APX,

        ARMv7s, NoNEON, ARMDotProd, ARMFp16, SVE, SVE2, SME2,
        SME_SVL128, SME_SVL256, SME_SVL512, SME_SVL1024, SME_SVL2048,
        ARMv8a, ARMv81a, ARMv82a, ARMv83a, ARMv84a, ARMv85a, ARMv86a, ARMv87a, ARMv88a, ARMv89a,

        CUDA, CUDACapability30, CUDACapability32, CUDACapability35, CUDACapability50, CUDACapability61,
        CUDACapability70, CUDACapability75, CUDACapability80, CUDACapability86, CUDACapability89, CUDACapability90,
        CUDACapability100, CUDACapability120,

        OpenCL, CLDoubles, CLHalf, CLAtomics64, Metal, D3D12Compute, WebGPU, EGL, SPIRV, Vulkan, VulkanInt8,
        VulkanInt16, VulkanInt64, VulkanFloat16, VulkanFloat64, VulkanV10, VulkanV12, VulkanV13,
        HexagonDma, HVX, HVX_v62, HVX_v65, HVX_v66, HVX_v68, VSX, POWER_ARCH_2_07, RVV,
        WasmMvpOnly, WasmSimd128, WasmThreads, WasmBulkMemory,

        TraceLoads, TraceStores, TraceRealizations, TracePipeline, ProfileByTimer, CheckUnsafePromises,
        CPlusPlusMangling, EnableBacktraces, EmbedBitcode, EnableLLVMLoopOpt, LLVMLargeCodeModel, FuzzFloatStores,
        SoftFloatABI, MSAN, TSAN, ASAN, SanitizerCoverage, Semihosting, Simulator,

        FeatureEnd,
        HVX_128 = HVX,
    };
    // clang-format on

    OS os = OSUnknown;
    Arch arch = ArchUnknown;
    int bits = 0;
    int vector_bits = 0;
    Processor processor_tune = ProcessorGeneric;

    Target() = default;
    Target(OS system, Arch architecture, int word_bits, const std::vector<Feature> &features = {})
        : Target(system, architecture, word_bits, ProcessorGeneric, features) {}
    Target(OS system, Arch architecture, int word_bits, Processor tune, const std::vector<Feature> &features = {},
           int vector_width = 0);
    /// "host", "host-cuda", "x86-64-linux-avx2". What the string leaves out is the host's.
    explicit Target(const std::string &text, SourceLocation where = SourceLocation::here());
    explicit Target(const char *text, SourceLocation where = SourceLocation::here())
        : Target(std::string(text ? text : ""), where) {}

    static bool validate_target_string(const std::string &text);
    static std::string feature_to_name(Feature feature);
    /// FeatureEnd for an unknown name.
    static Feature feature_from_name(const std::string &name);
    /// FeatureEnd unless it is a power of two from 128 to 2048.
    static Feature sme_svl_feature_from_bits(int width);
    std::string to_string() const;

    bool has_unknowns() const { return os == OSUnknown || arch == ArchUnknown || bits == 0; }
    bool has_feature(Feature feature) const { return feature < FeatureEnd && features_[feature]; }
    bool has_feature(halide_target_feature_t feature) const { return has_feature(static_cast<Feature>(feature)); }
    const std::bitset<FeatureEnd> &get_features_bitset() const { return features_; }
    bool features_any_of(const std::vector<Feature> &features) const;
    bool features_all_of(const std::vector<Feature> &features) const;
    void set_feature(Feature feature, bool value = true);
    void set_features(const std::vector<Feature> &features, bool value = true);
    Target with_feature(Feature feature) const;
    Target without_feature(Feature feature) const;

    bool has_gpu_feature() const;
    bool has_large_buffers() const { return bits == 64; }
    /// In bytes.
    int64_t maximum_buffer_size() const { return has_large_buffers() ? INT64_MAX : INT32_MAX; }
    /// Whether Heddle has a back end for the architecture, the system and the device.
    bool supported() const;
    bool supports_type(const Type &type, DeviceAPI device = DeviceAPI::None) const;
    bool supports_device_api(DeviceAPI device) const;
    DeviceAPI get_required_device_api() const;
    /// 80 for capability 8.0, or -1 without CUDA. If no capability is named: 90 when emulated, else 50.
    int get_cuda_capability_lower_bound() const;
    /// 83 for ARMv8.3-A, or -1 if no version is named.
    int get_arm_v8_lower_bound() const;
    /// 12 for Vulkan 1.2, or -1 without Vulkan.
    int get_vulkan_capability_lower_bound() const;

    /// How many values of the type fill a vector register.
    int natural_vector_size(const Type &type, SourceLocation where = SourceLocation::here()) const;
    template <typename T>
    int natural_vector_size(SourceLocation where = SourceLocation::here()) const {
        return natural_vector_size(type_of<T>(), where);
    }

    bool operator==(const Target &other) const {
        return os == other.os && arch == other.arch && bits == other.bits && vector_bits == other.vector_bits &&
               processor_tune == other.processor_tune && features_ == other.features_;
    }
    bool operator!=(const Target &other) const { return !(*this == other); }

private:
    std::bitset<FeatureEnd> features_;
};

HEDDLE_EXPORT std::ostream &operator<<(std::ostream &stream, const Target &target);
HEDDLE_EXPORT std::ostream &operator<<(std::ostream &stream, DeviceAPI device);

HEDDLE_EXPORT Target get_host_target();
/// HEDDLE_TARGET, else HL_TARGET, else the host.
HEDDLE_EXPORT Target get_target_from_environment(SourceLocation where = SourceLocation::here());
/// HEDDLE_TARGET, else HL_JIT_TARGET, else HL_TARGET, else the host. Plain `cuda` gains the device's capability.
HEDDLE_EXPORT Target get_jit_target_from_environment(SourceLocation where = SourceLocation::here());
/// Whether the target's device, if it has one, can be used on this machine.
HEDDLE_EXPORT bool host_supports_target_device(const Target &target);
/// The one that DeviceAPI::Default_GPU stands for, or Host.
HEDDLE_EXPORT DeviceAPI get_default_device_api_for_target(const Target &target);
/// FeatureEnd for None, Host and Default_GPU.
HEDDLE_EXPORT Target::Feature target_feature_for_device_api(DeviceAPI device);
/// CUDA's, or with `emulate` the emulator's. If the target lacks that device it is null, or with `error_site`, which
/// names the caller, an error.
HEDDLE_EXPORT const heddle_device_interface *
get_device_interface_for_device_api(DeviceAPI device, const Target &target = get_jit_target_from_environment(),
                                    const char *error_site = nullptr, SourceLocation where = SourceLocation::here());

} // namespace heddle
