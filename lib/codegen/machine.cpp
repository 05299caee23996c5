#include "codegen/machine.h"

#include "codegen/async_copies.h"
#include "codegen/codegen.h"
#include "codegen/device_module.h"
#include "codegen/llvm_versions.h"
#include "codegen/mask_moves.h"
#include "codegen/matrix_units.h"
#include "codegen/passes.h"
#include "codegen/wide_distances.h"
#include "codegen/wrapping_ptx.h"
#include "support/diagnostics.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <mutex>

namespace heddle::codegen {
namespace {

constexpr const char *device_triple = "nvptx64-nvidia-cuda";

const llvm::Target &find_target(const llvm::Triple &triple) {
    // LLVM's registry is one unguarded list, and registering twice is harmless.
    static std::mutex registry;
    const std::scoped_lock lock(registry);
    static bool x86 = false, arm = false, ptx = false;
    if (triple.getArch() == llvm::Triple::x86_64 && !std::exchange(x86, true)) {
        LLVMInitializeX86TargetInfo();
        LLVMInitializeX86Target();
        LLVMInitializeX86TargetMC();
        LLVMInitializeX86AsmPrinter();
        // AMD's models ask for this pass, whose time is quadratic in a block. Those cores reorder by themselves.
        if (llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup("post-RA-scheduler"))
            option->addOccurrence(1, option->ArgStr, "false");
    } else if (triple.getArch() == llvm::Triple::aarch64 && !std::exchange(arm, true)) {
        LLVMInitializeAArch64TargetInfo();
        LLVMInitializeAArch64Target();
        LLVMInitializeAArch64TargetMC();
        LLVMInitializeAArch64AsmPrinter();
    } else if (triple.getArch() == llvm::Triple::nvptx64 && !std::exchange(ptx, true)) {
        LLVMInitializeNVPTXTargetInfo();
        LLVMInitializeNVPTXTarget();
        LLVMInitializeNVPTXTargetMC();
        LLVMInitializeNVPTXAsmPrinter();
    }
    std::string error;
    const llvm::Target *target = llvm::TargetRegistry::lookupTarget(as_argument(triple), error);
    if (!target || !triple.isArch64Bit()) {
        refuse(ErrorKind::Target, {}, fmt::format("Heddle cannot generate code for \"{}\".", triple.str()),
               "Use an x86-64 or arm-64 target.");
    }
    return *target;
}

std::unique_ptr<llvm::TargetMachine> create_machine(const llvm::Triple &triple, const std::string &cpu,
                                                    const std::string &features) {
    llvm::TargetOptions settings;
    // Only an instruction's own `contract` flag may allow fusing.
    settings.AllowFPOpFusion = llvm::FPOpFusion::Standard;
    settings.MCOptions.AsmVerbose = !triple.isNVPTX();
    return std::unique_ptr<llvm::TargetMachine>(
        find_target(triple).createTargetMachine(as_argument(triple), cpu, features, settings, llvm::Reloc::PIC_,
                                                llvm::CodeModel::Small, llvm::CodeGenOptLevel::Default));
}

std::string cpu_name(const Options &options) {
    if (!options.cpu.empty()) return options.cpu;
    return llvm::Triple(options.triple).isX86() ? "x86-64" : "generic";
}

std::unique_ptr<llvm::TargetMachine> create_host_machine(const Options &options) {
    const llvm::Triple triple(options.triple);
    std::string features = options.features;
    // Emission asks for a gather only where it wants the instruction.
    if (triple.isX86()) features += features.empty() ? "+fast-gather" : ",+fast-gather";
    return create_machine(triple, cpu_name(options), features);
}

/// The newest architecture that the capability includes, with the oldest PTX that can name it.
std::unique_ptr<llvm::TargetMachine> create_device_machine(int capability, bool uses_warpgroups) {
    if (uses_warpgroups) return create_machine(llvm::Triple(device_triple), "sm_90a", "+ptx84");
    static constexpr std::pair<int, int> ptx_versions[] = {{120, 87}, {100, 86}, {90, 78}, {89, 78},
                                                           {86, 71},  {80, 70},  {75, 63}, {70, 60},
                                                           {61, 60},  {60, 60},  {53, 60}, {50, 60}};
    for (auto [architecture, ptx] : ptx_versions) {
        if (architecture > capability || (architecture > 90 && LLVM_VERSION_MAJOR < 22)) continue;
        return create_machine(llvm::Triple(device_triple), fmt::format("sm_{}", architecture),
                              fmt::format("+ptx{}", ptx));
    }
    refuse(ErrorKind::Target, {}, fmt::format("CUDA capability {}.{} is too old.", capability / 10, capability % 10),
           "Use capability 5.0 or later.");
}

std::string run_back_end(llvm::Module &module, llvm::TargetMachine &machine, llvm::CodeGenFileType type) {
    if (!triple_of(module).isNVPTX()) {
        for (llvm::Function &function : module) respell_wide_distances(function, machine);
        cut_long_blocks(module);
    }
    llvm::SmallString<0> bytes;
    llvm::raw_svector_ostream stream(bytes);
    BackEndPasses passes;
    const bool unsupported = machine.addPassesToEmitFile(passes, stream, nullptr, type);
    invariant(!unsupported, "the back end writes this kind of file");
    run_with_room(passes, module);
    return std::string(bytes);
}

void remove_shared_lifetimes(llvm::Module &device) {
    llvm::Function *marker = device.getFunction(shared_lifetime_name);
    if (!marker) return;
    while (!marker->use_empty()) llvm::cast<llvm::Instruction>(marker->user_back())->eraseFromParent();
    marker->eraseFromParent();
}

} // namespace

Options Options::host() {
    static const Options detected = [] {
        std::vector<std::string> features;
        for (const auto &feature : llvm::sys::getHostCPUFeatures()) {
            features.push_back((feature.second ? "+" : "-") + feature.first().str());
        }
        std::ranges::sort(features);
        const std::string cpu = llvm::sys::getHostCPUName().str();
        return Options{llvm::sys::getProcessTriple(), cpu == "generic" ? "" : cpu, join(features, ",")};
    }();
    return detected;
}

Traits prepare_host_module(llvm::Module &module, const Options &options) {
    const llvm::Triple triple(options.triple);
    const llvm::Target &target = find_target(triple);
    set_target(module, triple);

    Traits traits{
        .x86 = triple.isX86(), .half_conversions = true, .fused_multiply_add = true, .fast_math = options.fast_math};
    if (!traits.x86) return traits;
    const std::unique_ptr<llvm::MCSubtargetInfo> cpu(
        target.createMCSubtargetInfo(as_argument(triple), cpu_name(options), options.features));
    auto has = [&](llvm::StringRef name) {
        return std::ranges::any_of(cpu->getAllProcessorFeatures(), [&](const llvm::SubtargetFeatureKV &feature) {
            return name == feature.Key && cpu->hasFeature(feature.Value);
        });
    };
    traits.fused_multiply_add = has("fma") || has("fma4");
    traits.ssse3 = has("ssse3");
    traits.avx2 = has("avx2");
    traits.avx512 = has("avx512bw") && has("avx512vl");
    traits.byte_permutes = traits.avx512 && has("avx512vbmi");
    // Gathers are microcoded on AMD's cores, and slowed by a security fix on Intel's before Alder Lake.
    traits.quick_gathers = has("avxvnni") && !has("sse4a");
    traits.half_conversions = has("f16c");
    traits.vector_bytes = traits.avx512 ? 64 : has("avx") ? 32 : 16;
    return traits;
}

Traits prepare_device_module(llvm::Module &module, const Options &options) {
    const llvm::Triple triple(device_triple);
    if (LLVM_VERSION_MAJOR < 22) find_target(triple);
    set_target(module, triple);
    return {.gpu = true,
            .half_conversions = true,
            .bfloat_rounding = options.cuda_capability >= 80,
            .fused_multiply_add = true,
            .fast_math = options.fast_math,
            .async_copies = options.cuda_capability >= 80};
}

std::string compile_to_ptx(llvm::Module &device, const Options &options) {
    const auto machine = create_device_machine(options.cuda_capability, device.getNamedMetadata(warpgroups_metadata));
    choose_hardware(device, true);
    start_copies_early(device);
    remove_shared_lifetimes(device);
    link_libdevice(device, options.fast_math);
    run_passes(device, *machine);
    return with_wrapping_signs(run_back_end(device, *machine, llvm::CodeGenFileType::AssemblyFile));
}

HostCompiler::HostCompiler(const Options &options, Effort effort) : machine_(create_host_machine(options)) {
    if (effort == Effort::Least) machine_->setOptLevel(llvm::CodeGenOptLevel::None);
}

HostCompiler::~HostCompiler() = default;

void HostCompiler::adopt(llvm::Module &module) const {
    module.setTargetTriple(as_argument(machine_->getTargetTriple()));
    module.setDataLayout(machine_->createDataLayout());
}

void HostCompiler::optimize(llvm::Module &module) const {
    run_passes(module, *machine_);
}

std::string HostCompiler::object(llvm::Module &module) const {
    return run_back_end(module, *machine_, llvm::CodeGenFileType::ObjectFile);
}

std::string HostCompiler::assembly(llvm::Module &module) const {
    return run_back_end(module, *machine_, llvm::CodeGenFileType::AssemblyFile);
}

std::string to_text(const llvm::Module &module) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    module.print(stream, nullptr);
    return text;
}

} // namespace heddle::codegen
