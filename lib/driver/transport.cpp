// Takes a CompiledPipeline apart, and puts it together in another process.
#include "driver/compiled_pipeline.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace heddle::driver {

namespace {

void check_machine(const CompiledPipeline::Parts &parts, const Machine &machine) {
    const std::string present = codegen::Options::host().features;
    for (const llvm::StringRef feature : llvm::split(parts.cpu_features, ',')) {
        if (!feature.starts_with("+") || llvm::is_contained(llvm::split(present, ','), feature)) continue;
        refuse(ErrorKind::Target, {},
               fmt::format("\"{}\" was compiled for a processor with {}, which this one lacks.", parts.name,
                           feature.drop_front().str()),
               "Compile for a target that every machine has, such as x86-64-linux-avx2.");
    }
    if (parts.uses_device && parts.cuda_capability > machine.options.cuda_capability) {
        refuse(ErrorKind::Target, {},
               fmt::format("\"{}\" was compiled for a GPU of capability {}, and this one has {}.", parts.name,
                           parts.cuda_capability, machine.options.cuda_capability),
               "Name the oldest GPU's capability in the target, as in host-cuda-cuda_capability_80.");
    }
}

} // namespace

CompiledPipeline::Parts CompiledPipeline::parts() const {
    if ((device_ && machine_.device == Device::Emulator) || !externs_.empty()) {
        refuse(ErrorKind::Target, {},
               fmt::format("\"{}\" cannot leave this process: emulated kernels and JIT externs are addresses in it.",
                           name_),
               "Compile it for the CPU or a real GPU, with extern functions that each process exports.");
    }
    variant_without(all_assumptions, HeapAlignment::Malloc);
    Parts parts{name_,
                slots_,
                input_count_,
                built_in_,
                device_ != nullptr,
                machine_.options.features,
                machine_.options.cuda_capability};
    for (const Variant &variant :
         llvm::ArrayRef(variants_).take_front(variant_count_.load(std::memory_order_acquire))) {
        if ((variant.heap == HeapAlignment::Malloc) == (variant.dropped == all_assumptions))
            parts.variants.emplace_back(variant.dropped, variant.code->code());
    }
    return parts;
}

CompiledPipeline::CompiledPipeline(Parts parts, Machine machine)
    : machine_(std::move(machine)), name_(parts.name), slots_(parts.slots), built_in_(parts.built_in),
      input_count_(parts.input_count),
      buffer_count_(built_in_.size() + std::ranges::count(slots_, true, &Slot::is_buffer)),
      device_(parts.uses_device ? machine_.device_interface() : nullptr), variant_count_(parts.variants.size()) {
    check_machine(parts, machine_);
    invariant(parts.variants.size() <= max_variants &&
                  llvm::is_contained(llvm::make_first_range(parts.variants), all_assumptions),
              "the parts of a pipeline include its general variant");
    machine_.options.features = parts.cpu_features;
    machine_.options.cuda_capability = parts.cuda_capability;
    for (auto [variant, given] : llvm::zip(variants_, parts.variants)) {
        variant = {given.first, given.first == all_assumptions ? HeapAlignment::Malloc : HeapAlignment::Full,
                   std::make_unique<Executable>(std::move(given.second))};
    }
}

} // namespace heddle::driver
