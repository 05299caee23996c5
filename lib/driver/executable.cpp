#include "driver/executable.h"

#include "codegen/codegen.h"
#include "driver/disk_cache.h"
#include "driver/linked_object.h"
#include "emulator/device.h"
#include "emulator/instrument.h"
#include "ir/module.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace heddle::driver {

struct EmulatedKernels {
    emulator::Program program;
    std::unique_ptr<LinkedObject> code;
};

namespace {

constexpr const char *jit_entry_name = "heddle_entry";

std::unique_ptr<EmulatedKernels> compile_emulated(llvm::Module &device, const ir::Module &module) {
    std::vector<std::string> outputs;
    for (const ir::Argument &argument : module.arguments) {
        if (argument.kind == ir::ArgumentKind::Output) outputs.push_back(argument.buffer->name);
    }
    // The time goes to the checks, so optimising would gain little; and it could hide a fault.
    codegen::Options options = codegen::Options::host();
    // x86's own conversions to bfloat16 flush denormals, which a GPU keeps.
    if (options.triple.starts_with("x86")) options.features += ",-avx512bf16,-avxneconvert";
    const codegen::HostCompiler compiler(options, codegen::HostCompiler::Effort::Least);
    compiler.adopt(device);
    auto kernels = std::make_unique<EmulatedKernels>();
    kernels->program = emulator::instrument(device, outputs);
    kernels->code = std::make_unique<LinkedObject>(compiler.object(device));
    for (emulator::Kernel &kernel : kernels->program.kernels) {
        kernel.entry = reinterpret_cast<emulator::KernelEntry>(kernels->code->find(kernel.symbol));
    }
    return kernels;
}

void limit_alignment(llvm::Module &host, llvm::Align limit) {
    for (llvm::Function &function : host) {
        for (llvm::Instruction &instruction : llvm::instructions(function)) {
            if (auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
                load->setAlignment(std::min(load->getAlign(), limit));
            } else if (auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
                store->setAlignment(std::min(store->getAlign(), limit));
            }
        }
    }
}

std::string bitcode_of(const llvm::Module *module) {
    std::string bytes;
    llvm::raw_string_ostream stream(bytes);
    if (module) llvm::WriteBitcodeToFile(*module, stream);
    return bytes;
}

/// The key is all that LLVM is given, so no change to a pipeline can be missed.
std::string through_cache(const codegen::Modules &modules, const codegen::Options &options,
                          llvm::function_ref<std::string()> compile) {
    const std::optional<DiskCache> cache = DiskCache::open();
    if (!cache) return compile();
    const std::string key = DiskCache::key_of(
        {options.triple, options.cpu, options.features, options.fast_math ? "fast" : "exact",
         std::to_string(options.cuda_capability), bitcode_of(modules.host.get()), bitcode_of(modules.device.get())});
    if (std::optional<std::string> kept = cache->read(key)) return std::move(*kept);
    std::string object = compile();
    cache->write(key, object);
    return object;
}

} // namespace

Executable::Executable(const ir::Module &module, const Machine &machine, const Externs &externs, HeapAlignment heap) {
    llvm::LLVMContext context;
    context.setDiscardValueNames(true);
    const codegen::Modules modules = codegen::emit(module, machine.options, context, jit_entry_name);
    const LinkedObject::Symbols symbols = externs.bind(module, *modules.host);
    if (heap == HeapAlignment::Malloc) limit_alignment(*modules.host, llvm::Align(16));
    if (modules.device && machine.device == Device::Emulator) emulated_ = compile_emulated(*modules.device, module);
    auto compile = [&] {
        if (modules.device) {
            codegen::embed_device_image(*modules.host, emulated_
                                                           ? emulator::image_of(emulated_->program)
                                                           : codegen::compile_to_ptx(*modules.device, machine.options));
            modules.host->getNamedGlobal(codegen::device_module_symbol)->setLinkage(llvm::GlobalValue::ExternalLinkage);
        }
        const codegen::HostCompiler compiler(machine.options);
        compiler.optimize(*modules.host);
        return compiler.object(*modules.host);
    };
    // An emulator's image is an address in this process.
    code_.object = emulated_ ? compile() : through_cache(modules, machine.options, compile);
    code_.has_kernels = modules.device != nullptr;
    for (const auto &[name, address] : symbols) code_.externs.push_back(name);
    link(symbols);
}

Executable::Executable(Code code) : code_(std::move(code)) {
    LinkedObject::Symbols symbols;
    for (const std::string &name : code_.externs) symbols[name] = exported_function(name, {});
    link(symbols);
}

void Executable::link(const LinkedObject::Symbols &externs) {
    linked_ = std::make_unique<LinkedObject>(code_.object, externs);
    entry_ = reinterpret_cast<heddle_rt_entry>(linked_->find(jit_entry_name));
    if (code_.has_kernels)
        device_module_ = static_cast<heddle_rt_module *>(linked_->find(codegen::device_module_symbol));
}

Executable::~Executable() {
    if (device_module_) heddle_rt_release_module(device_module_);
}

Listing compile_to_text(const ir::Module &module, const Machine &machine) {
    llvm::LLVMContext context;
    const codegen::Modules modules = codegen::emit(module, machine.options, context, "pipeline");
    Listing listing;
    if (modules.device) {
        listing.ptx = codegen::compile_to_ptx(*modules.device, machine.options);
        codegen::embed_device_image(*modules.host, listing.ptx);
    }
    const codegen::HostCompiler compiler(machine.options);
    compiler.optimize(*modules.host);
    listing.host = compiler.assembly(*modules.host);
    return listing;
}

} // namespace heddle::driver
