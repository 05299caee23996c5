// The enumerations.
#include "binding.h"

#include <llvm/ADT/StringExtras.h>

namespace heddle::python {

namespace {

/// `names` is the text of `values`.
template <typename Enum>
nb::enum_<Enum> bind_enum(nb::module_ &module, const char *name, const char *doc, llvm::StringRef names,
                          std::initializer_list<Enum> values) {
    nb::enum_<Enum> bound(module, name, doc);
    const Enum *value = values.begin();
    for (const llvm::StringRef word : llvm::split(names, ',')) bound.value(word.trim().str().c_str(), *value++);
    return bound;
}

#define HEDDLE_ENUM(Enum, name, doc, ...)                                                                              \
    [&] {                                                                                                              \
        using enum Enum;                                                                                               \
        return bind_enum<Enum>(module, name, doc, #__VA_ARGS__, {__VA_ARGS__});                                        \
    }()

void bind_target_enums(nb::module_ &module) {
    HEDDLE_ENUM(Target::OS, "TargetOS", "An operating system.", OSUnknown, Linux, Windows, OSX, Android, IOS, QuRT,
                NoOS, Fuchsia)
        .value("wasmrt", Target::WebAssemblyRuntime);
    HEDDLE_ENUM(Target::Arch, "TargetArch", "An architecture.", ArchUnknown, X86, ARM, Hexagon, POWERPC, WebAssembly,
                RISCV);
    nb::enum_<Target::Processor>(module, "TargetProcessorTune", "A processor to tune for.")
        .value("TuneGeneric", Target::ProcessorGeneric)
#define HEDDLE_TUNE(name) .value("Tune" #name, Target::name)
        // clang-format off
        HEDDLE_TUNE(K8) HEDDLE_TUNE(K8_SSE3) HEDDLE_TUNE(AMDFam10) HEDDLE_TUNE(BdVer1) HEDDLE_TUNE(BdVer2)
        HEDDLE_TUNE(BdVer3) HEDDLE_TUNE(BdVer4) HEDDLE_TUNE(BtVer1) HEDDLE_TUNE(BtVer2) HEDDLE_TUNE(ZnVer1)
        HEDDLE_TUNE(ZnVer2) HEDDLE_TUNE(ZnVer3) HEDDLE_TUNE(ZnVer4) HEDDLE_TUNE(ZnVer5);
    HEDDLE_ENUM(Target::Feature, "TargetFeature", "What a Target has, or asks for.",
        JIT, Debug, NoAsserts, NoBoundsQuery, NoRuntime, UserContext, Profile, LargeBuffers, StrictFloat, FastMath,
        Emulate, SSE41, AVX, AVX2, AVXVNNI, FMA, FMA4, F16C, AVX512, AVX512_KNL, AVX512_Skylake, AVX512_Cannonlake,
        AVX512_SapphireRapids, AVX512_Zen4, AVX512_Zen5, AVX10_1, X86APX, ARMv7s, NoNEON, ARMDotProd, ARMFp16, SVE,
        SVE2, SME2, SME_SVL128, SME_SVL256, SME_SVL512, SME_SVL1024, SME_SVL2048, ARMv8a, ARMv81a, ARMv82a, ARMv83a,
        ARMv84a, ARMv85a, ARMv86a, ARMv87a, ARMv88a, ARMv89a, CUDA, CUDACapability30, CUDACapability32,
        CUDACapability35, CUDACapability50, CUDACapability61, CUDACapability70, CUDACapability75, CUDACapability80,
        CUDACapability86, CUDACapability89, CUDACapability90, CUDACapability100, CUDACapability120, OpenCL, CLDoubles,
        CLHalf, CLAtomics64, Metal, D3D12Compute, WebGPU, EGL, SPIRV, Vulkan, VulkanInt8, VulkanInt16, VulkanInt64,
        VulkanFloat16, VulkanFloat64, VulkanV10, VulkanV12, VulkanV13, HexagonDma, HVX, HVX_128, HVX_v62, HVX_v65,
        HVX_v66, HVX_v68, VSX, POWER_ARCH_2_07, RVV, WasmMvpOnly, WasmSimd128, WasmThreads, WasmBulkMemory, TraceLoads,
        TraceStores, TraceRealizations, TracePipeline, ProfileByTimer, CheckUnsafePromises, CPlusPlusMangling,
        EnableBacktraces, EmbedBitcode, EnableLLVMLoopOpt, LLVMLargeCodeModel, FuzzFloatStores, SoftFloatABI, MSAN,
        TSAN, ASAN, SanitizerCoverage, Semihosting, Simulator, FeatureEnd);
    // clang-format on
    HEDDLE_ENUM(DeviceAPI, "DeviceAPI", "A kind of device. Only CUDA can be compiled for.", Host, Default_GPU, CUDA,
                OpenCL, Metal, Hexagon, HexagonDma, D3D12Compute, Vulkan, WebGPU)
        .value("None_", DeviceAPI::None);
}

} // namespace

void bind_enums(nb::module_ &module) {
    bind_target_enums(module);
    nb::enum_<halide_type_code_t>(module, "TypeCode", "A kind of Type.")
        .value("Int", Type::Int)
        .value("UInt", Type::UInt)
        .value("Float", Type::Float)
        .value("BFloat", Type::BFloat)
        .value("Handle", Type::Handle);
    HEDDLE_ENUM(TailStrategy, "TailStrategy", "What a split does where its factor does not divide the extent.", RoundUp,
                GuardWithIf, Predicate, PredicateLoads, PredicateStores, ShiftInwards, ShiftInwardsAndBlend,
                RoundUpAndBlend, Auto);
    HEDDLE_ENUM(LoopAlignStrategy, "LoopAlignStrategy", "How compute_with lines up two loops.", AlignStart, AlignEnd,
                NoAlign, Auto);
    HEDDLE_ENUM(PrefetchBoundStrategy, "PrefetchBoundStrategy", "What prefetch does outside its buffer.", Clamp,
                GuardWithIf, NonFaulting);
    HEDDLE_ENUM(Partition, "Partition", "Whether a loop's steady state gets a body of its own.", Auto, Never, Always);
    HEDDLE_ENUM(MemoryType, "MemoryType", "Where a Func is stored.", Auto, Heap, Stack, Register, GPUShared, GPUTexture,
                LockedCache, VTCM, AMXTile);
    HEDDLE_ENUM(NameMangling, "NameMangling", "How an extern function is named.", Default, C, CPlusPlus);
    HEDDLE_ENUM(StmtOutputFormat, "StmtOutputFormat", "The format of lowered statements.", Text, HTML);
    HEDDLE_ENUM(Argument::Kind, "ArgumentKind", "A kind of Argument.", InputScalar, InputBuffer, OutputBuffer);
    HEDDLE_ENUM(LinkageType, "LinkageType", "Which entry points other objects can call.", External,
                ExternalPlusMetadata, ExternalPlusArgv, Internal);
    HEDDLE_ENUM(OutputFileType, "OutputFileType", "A kind of file that is compiled ahead of time.", assembly, bitcode,
                c_header, device_code, llvm_assembly, object, registration, schedule, static_library, stmt, stmt_html,
                c_source, compiler_log, conceptual_stmt, conceptual_stmt_html, cpp_stub, featurization,
                function_info_header, hlpipe, python_extension, pytorch_wrapper);
}

} // namespace heddle::python
