// Targets as strings.
#include "support/diagnostics.h"

#include <heddle/target.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>

namespace heddle {

namespace {

// These three are in the order of their enums.
constexpr std::string_view os_names[] = {"os_unknown", "linux", "windows", "osx",     "android",
                                         "ios",        "qurt",  "noos",    "fuchsia", "wasmrt"};
constexpr std::string_view arch_names[] = {"arch_unknown", "x86", "arm", "hexagon", "powerpc", "wasm", "riscv"};
constexpr std::string_view processor_names[] = {"tune_generic", "tune_k8",     "tune_k8_sse3", "tune_amdfam10",
                                                "tune_btver1",  "tune_bdver1", "tune_bdver2",  "tune_bdver3",
                                                "tune_bdver4",  "tune_btver2", "tune_znver1",  "tune_znver2",
                                                "tune_znver3",  "tune_znver4", "tune_znver5"};

constexpr std::pair<Target::Feature, std::string_view> feature_names[] = {
    {Target::JIT, "jit"},
    {Target::Debug, "debug"},
    {Target::NoAsserts, "no_asserts"},
    {Target::NoBoundsQuery, "no_bounds_query"},
    {Target::NoRuntime, "no_runtime"},
    {Target::UserContext, "user_context"},
    {Target::Profile, "profile"},
    {Target::LargeBuffers, "large_buffers"},
    {Target::StrictFloat, "strict_float"},
    {Target::FastMath, "fast_math"},
    {Target::Emulate, "emulate"},
    {Target::SSE41, "sse41"},
    {Target::AVX, "avx"},
    {Target::AVX2, "avx2"},
    {Target::AVXVNNI, "avxvnni"},
    {Target::FMA, "fma"},
    {Target::FMA4, "fma4"},
    {Target::F16C, "f16c"},
    {Target::AVX512, "avx512"},
    {Target::AVX512_KNL, "avx512_knl"},
    {Target::AVX512_Skylake, "avx512_skylake"},
    {Target::AVX512_Cannonlake, "avx512_cannonlake"},
    {Target::AVX512_SapphireRapids, "avx512_sapphirerapids"},
    {Target::AVX512_Zen4, "avx512_zen4"},
    {Target::AVX512_Zen5, "avx512_zen5"},
    {Target::AVX10_1, "avx10_1"},
    {Target::X86APX, "x86apx"},
    {Target::ARMv7s, "armv7s"},
    {Target::NoNEON, "no_neon"},
    {Target::ARMDotProd, "arm_dot_prod"},
    {Target::ARMFp16, "arm_fp16"},
    {Target::SVE, "sve"},
    {Target::SVE2, "sve2"},
    {Target::SME2, "sme2"},
    {Target::SME_SVL128, "sme_svl128"},
    {Target::SME_SVL256, "sme_svl256"},
    {Target::SME_SVL512, "sme_svl512"},
    {Target::SME_SVL1024, "sme_svl1024"},
    {Target::SME_SVL2048, "sme_svl2048"},
    {Target::ARMv8a, "armv8a"},
    {Target::ARMv81a, "armv81a"},
    {Target::ARMv82a, "armv82a"},
    {Target::ARMv83a, "armv83a"},
    {Target::ARMv84a, "armv84a"},
    {Target::ARMv85a, "armv85a"},
    {Target::ARMv86a, "armv86a"},
    {Target::ARMv87a, "armv87a"},
    {Target::ARMv88a, "armv88a"},
    {Target::ARMv89a, "armv89a"},
    {Target::CUDA, "cuda"},
    {Target::CUDACapability30, "cuda_capability_30"},
    {Target::CUDACapability32, "cuda_capability_32"},
    {Target::CUDACapability35, "cuda_capability_35"},
    {Target::CUDACapability50, "cuda_capability_50"},
    {Target::CUDACapability61, "cuda_capability_61"},
    {Target::CUDACapability70, "cuda_capability_70"},
    {Target::CUDACapability75, "cuda_capability_75"},
    {Target::CUDACapability80, "cuda_capability_80"},
    {Target::CUDACapability86, "cuda_capability_86"},
    {Target::CUDACapability89, "cuda_capability_89"},
    {Target::CUDACapability90, "cuda_capability_90"},
    {Target::CUDACapability100, "cuda_capability_100"},
    {Target::CUDACapability120, "cuda_capability_120"},
    {Target::OpenCL, "opencl"},
    {Target::CLDoubles, "cl_doubles"},
    {Target::CLHalf, "cl_half"},
    {Target::CLAtomics64, "cl_atomics64"},
    {Target::Metal, "metal"},
    {Target::D3D12Compute, "d3d12compute"},
    {Target::WebGPU, "webgpu"},
    {Target::EGL, "egl"},
    {Target::SPIRV, "spirv"},
    {Target::Vulkan, "vulkan"},
    {Target::VulkanInt8, "vk_int8"},
    {Target::VulkanInt16, "vk_int16"},
    {Target::VulkanInt64, "vk_int64"},
    {Target::VulkanFloat16, "vk_float16"},
    {Target::VulkanFloat64, "vk_float64"},
    {Target::VulkanV10, "vk_v10"},
    {Target::VulkanV12, "vk_v12"},
    {Target::VulkanV13, "vk_v13"},
    {Target::HexagonDma, "hexagon_dma"},
    {Target::HVX, "hvx"},
    {Target::HVX_v62, "hvx_v62"},
    {Target::HVX_v65, "hvx_v65"},
    {Target::HVX_v66, "hvx_v66"},
    {Target::HVX_v68, "hvx_v68"},
    {Target::VSX, "vsx"},
    {Target::POWER_ARCH_2_07, "power_arch_2_07"},
    {Target::RVV, "rvv"},
    {Target::WasmMvpOnly, "wasm_mvponly"},
    {Target::WasmSimd128, "wasm_simd128"},
    {Target::WasmThreads, "wasm_threads"},
    {Target::WasmBulkMemory, "wasm_bulk_memory"},
    {Target::TraceLoads, "trace_loads"},
    {Target::TraceStores, "trace_stores"},
    {Target::TraceRealizations, "trace_realizations"},
    {Target::TracePipeline, "trace_pipeline"},
    {Target::ProfileByTimer, "profile_by_timer"},
    {Target::CheckUnsafePromises, "check_unsafe_promises"},
    {Target::CPlusPlusMangling, "c_plus_plus_name_mangling"},
    {Target::EnableBacktraces, "enable_backtraces"},
    {Target::EmbedBitcode, "embed_bitcode"},
    {Target::EnableLLVMLoopOpt, "enable_llvm_loop_opt"},
    {Target::LLVMLargeCodeModel, "llvm_large_code_model"},
    {Target::FuzzFloatStores, "fuzz_float_stores"},
    {Target::SoftFloatABI, "soft_float_abi"},
    {Target::MSAN, "msan"},
    {Target::TSAN, "tsan"},
    {Target::ASAN, "asan"},
    {Target::SanitizerCoverage, "sanitizer_coverage"},
    {Target::Semihosting, "semihosting"},
    {Target::Simulator, "simulator"}};
static_assert(std::size(feature_names) == Target::FeatureEnd);

std::optional<int> index_in(std::span<const std::string_view> names, std::string_view word) {
    const auto found = std::ranges::find(names, word);
    return found == names.end() ? std::nullopt : std::optional(static_cast<int>(found - names.begin()));
}

std::string listed(std::span<const std::string_view> names) {
    return join({names.begin() + 1, names.end()});
}

std::optional<int> vector_bits_in(std::string_view word) {
    constexpr std::string_view prefix = "vector_bits_";
    if (!word.starts_with(prefix)) return std::nullopt;
    int bits = 0;
    const char *end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data() + prefix.size(), end, bits);
    return error == std::errc() && stop == end && bits >= 0 ? std::optional(bits) : std::nullopt;
}

class Parser {
public:
    Parser(const std::string &text, SourceLocation where) : text_(text), where_(where) {}

    Target parse() {
        if (text_.empty()) return get_host_target();
        for (size_t start = 0; start <= text_.size();) {
            const size_t end = std::min(text_.find('-', start), text_.size());
            take(text_.substr(start, end - start), start == 0);
            start = end + 1;
        }
        const Target host = get_host_target();
        target_.arch = static_cast<Target::Arch>(arch_.value_or(host.arch));
        target_.os = static_cast<Target::OS>(os_.value_or(host.os));
        target_.bits = bits_.value_or(host.bits);
        target_.processor_tune = static_cast<Target::Processor>(processor_.value_or(target_.processor_tune));
        return target_;
    }

private:
    void take(const std::string &word, bool is_first) {
        if (word == "host") {
            if (!is_first) fail("has host after its start", "Put host first.");
            target_ = get_host_target();
        } else if (word == "32" || word == "64" || word == "0") {
            set_once(bits_, std::stoi(word), "word sizes");
        } else if (const auto arch = index_in(arch_names, word)) {
            set_once(arch_, *arch, "architectures");
        } else if (const auto os = index_in(os_names, word)) {
            set_once(os_, *os, "operating systems");
        } else if (const auto processor = index_in(processor_names, word)) {
            set_once(processor_, *processor, "processors");
        } else if (const auto width = vector_bits_in(word)) {
            target_.vector_bits = *width;
        } else if (word == "trace_all") {
            target_.set_features({Target::TraceLoads, Target::TraceStores, Target::TraceRealizations});
        } else if (const Target::Feature feature = Target::feature_from_name(word); feature != Target::FeatureEnd) {
            target_.set_feature(feature);
        } else {
            fail(fmt::format("has the unknown part \"{}\"", word), choices());
        }
    }

    static std::string choices() {
        std::vector<std::string> features;
        for (const auto &[feature, name] : feature_names) features.emplace_back(name);
        std::ranges::sort(features);
        return fmt::format("A target is host or ARCH-BITS-OS, and then any features, joined by dashes.\n"
                           "  Architectures: {}.\n  Bits: 32, 64.\n  Systems: {}.\n  Processors: {}.\n  Features: {}.",
                           listed(arch_names), listed(os_names), listed(processor_names), join(features));
    }

    void set_once(std::optional<int> &field, int value, const char *things) const {
        if (field) fail(fmt::format("names two {}", things), "Name one.");
        field = value;
    }

    [[noreturn]] void fail(const std::string &cause, const std::string &remedy) const {
        refuse(ErrorKind::Target, where_, fmt::format("The target \"{}\" {}.", text_, cause), remedy);
    }

    const std::string &text_;
    SourceLocation where_;
    Target target_;
    std::optional<int> arch_, os_, bits_, processor_;
};

} // namespace

Target::Target(const std::string &text, SourceLocation where) : Target(Parser(text, where).parse()) {}

bool Target::validate_target_string(const std::string &text) {
    try {
        const Tentative tentative;
        return !Target(text).has_unknowns();
    } catch (const CompileError &) {
        return false;
    }
}

std::string Target::feature_to_name(Feature feature) {
    for (const auto &[candidate, name] : feature_names)
        if (candidate == feature) return std::string(name);
    return "";
}

Target::Feature Target::feature_from_name(const std::string &name) {
    if (name == "hvx_128") return HVX;
    for (const auto &[feature, candidate] : feature_names)
        if (candidate == name) return feature;
    return FeatureEnd;
}

std::string Target::to_string() const {
    std::vector<std::string> features;
    for (const auto &[feature, name] : feature_names)
        if (has_feature(feature)) features.emplace_back(name);
    std::ranges::sort(features);

    std::string text = fmt::format("{}-{}-{}", arch_names[arch], bits, os_names[os]);
    if (processor_tune != ProcessorGeneric) text += fmt::format("-{}", processor_names[processor_tune]);
    for (const std::string &feature : features) text += "-" + feature;
    if (vector_bits != 0) text += fmt::format("-vector_bits_{}", vector_bits);
    return text;
}

} // namespace heddle
