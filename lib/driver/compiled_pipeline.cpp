#include "driver/compiled_pipeline.h"

#include "driver/cache.h"
#include "driver/call_frame.h"
#include "lang/handles.h"
#include "lower/lower.h"
#include "support/diagnostics.h"

namespace heddle::driver {

namespace {

thread_local uint64_t last_dropped = 0;

plan::Request for_machine(plan::Request request, const Machine &machine) {
    set_machine(request, machine);
    return request;
}

CompiledPipeline::Slot slot_for(const lang::Parameter &parameter) {
    return {parameter.name, lang::to_public(parameter.type), static_cast<int>(parameter.dimensions.size()),
            parameter.is_buffer};
}

} // namespace

CompiledPipeline::CompiledPipeline(const plan::Request &request, Machine machine, Externs externs,
                                   size_t built_in_count, const WholeBuffers &wholes)
    : machine_(std::move(machine)), externs_(std::move(externs)),
      source_(std::in_place, for_machine(request, machine_), wholes), name_(request.name),
      input_count_(request.inputs.size() - built_in_count) {
    for (const auto &input : request.inputs) {
        if (slots_.size() < input_count_) {
            slots_.push_back(slot_for(*input));
        } else {
            built_in_.push_back(lang::Handles::bound_buffer(*input));
        }
    }
    for (const auto &output : request.outputs) {
        for (const auto &buffer : output->output_buffers) slots_.push_back(slot_for(*buffer));
    }
    buffer_count_ = built_in_count + std::ranges::count(slots_, true, &Slot::is_buffer);

    const ir::Module module = lower_variant(0);
    llvm::for_each(module.warnings, warn);
    may_outgrow_outputs_ = module.may_outgrow_outputs;
    // The fast variant's assumptions may rule out every kernel that a general one has.
    if (module.uses_device || (machine_.device != Device::None && lower_variant(all_assumptions).uses_device))
        device_ = machine_.device_interface();
    variants_[0].code = std::make_unique<Executable>(module, machine_, externs_);
}

ir::Module CompiledPipeline::lower_variant(uint64_t dropped) const {
    plan::Request request = source_->request();
    request.dropped_assumptions = dropped;
    return lower::lower(request);
}

const CompiledPipeline::Variant &CompiledPipeline::variant_without(uint64_t dropped, HeapAlignment heap) const {
    std::unique_lock lock(compiling_, std::defer_lock);
    for (;;) {
        const size_t count = variant_count_.load(std::memory_order_acquire);
        for (size_t i = 0; i < count; i++) {
            if (variants_[i].dropped == dropped && variants_[i].heap == heap) return variants_[i];
        }
        if ((count >= max_variants - 1 || !source_) && (dropped != all_assumptions || heap != HeapAlignment::Malloc)) {
            dropped = all_assumptions;
            heap = HeapAlignment::Malloc;
        } else if (!lock.owns_lock()) {
            lock.lock(); // Another thread may be compiling the same one, so look again.
        } else {
            variants_[count] = {dropped, heap,
                                std::make_unique<Executable>(lower_variant(dropped), machine_, externs_, heap)};
            variant_count_.store(count + 1, std::memory_order_release);
            return variants_[count];
        }
    }
}

void CompiledPipeline::run(CallContext &context, const void *const *values, SourceLocation where) const {
    CallFrame frame(context, device_, buffer_count_);
    for (size_t i = 0; i < input_count_; i++) frame.add(values[i], slots_[i].is_buffer);
    for (const Buffer<> &buffer : built_in_) frame.add(buffer.raw_buffer(), true);
    for (size_t i = input_count_; i < slots_.size(); i++) frame.add(values[i], true);

    const Variant *variant = context.allocate ? &variant_without(0, HeapAlignment::Malloc) : variants_.data();
    int status = 0;
    while ((status = (*variant->code)(frame.context(), frame.arguments())) == HEDDLE_RT_ASSUMPTIONS_FAILED) {
        const uint64_t dropped = variant->dropped | heddle_rt_failed_assumptions();
        invariant(dropped != variant->dropped, "a variant failed an assumption that it was lowered without");
        variant = &variant_without(dropped, variant->heap);
    }
    last_dropped = variant->dropped;
    frame.finish(status, where);
}

void CompiledPipeline::load(CallContext &context, SourceLocation where) const {
    CallFrame frame(context, device_, 0);
    frame.finish(variants_[0].code->load(frame.context()), where);
}

uint64_t CompiledPipeline::last_variant() {
    return last_dropped;
}

std::shared_ptr<const CompiledPipeline> compile_for_calls(const Pipeline &pipeline,
                                                          const std::vector<Argument> &arguments, const Target &target,
                                                          const WholeBuffers &wholes, SourceLocation where) {
    plan::Request request = make_request(pipeline, where);
    order_inputs(request, arguments, where);
    const Machine machine = machine_for_jit(take_tracing(request, target), 0, where);
    auto compiled = std::make_shared<CompiledPipeline>(request, machine, Externs(pipeline, machine, where),
                                                       request.inputs.size() - arguments.size(), wholes);
    freeze_outputs(request);
    return compiled;
}

} // namespace heddle::driver
