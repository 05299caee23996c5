#include "driver/cache.h"

#include "driver/pipeline_state.h"
#include "lang/revision.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace heddle::driver {

void freeze_outputs(const plan::Request &request) {
    const std::lock_guard lock(function_mutex);
    for (const auto &output : request.outputs) {
        if (!output->frozen) output->frozen = true;
    }
}

void Cache::drop_if_stale(const Pipeline &pipeline) {
    const uint64_t latest = lang::latest_revision();
    if (latest == checked_at_) return;
    const uint64_t revision = revision_of(pipeline);
    if (revision != revision_) entries_.clear();
    revision_ = revision;
    checked_at_ = latest;
}

std::shared_ptr<const Realizer> Cache::get(const Pipeline &pipeline, const Target &target, int device_ordinal,
                                           SourceLocation where) {
    const std::lock_guard lock(mutex_);
    drop_if_stale(pipeline);
    if (target.has_unknowns() && !entries_.empty()) return entries_.back();

    const Target wanted =
        (target.has_unknowns() ? get_jit_target_from_environment(where) : target).with_feature(Target::JIT);
    const auto found = std::ranges::find_if(entries_, [&](const auto &entry) { return entry->target == wanted; });
    if (found != entries_.end()) {
        std::iter_swap(found, entries_.end() - 1);
    } else {
        plan::Request request = make_request(pipeline, where);
        const Machine machine =
            machine_for_jit(take_tracing(request, wanted.without_feature(Target::JIT)), device_ordinal, where);
        Externs externs(pipeline, machine, where);
        Parameters outputs;
        for (const auto &output : request.outputs) llvm::append_range(outputs, output->output_buffers);
        entries_.emplace_back(
            new Realizer{wanted, request.inputs, outputs, CompiledPipeline(request, machine, std::move(externs))});
        freeze_outputs(request);
    }
    return entries_.back();
}

void Cache::clear() {
    const std::lock_guard lock(mutex_);
    entries_.clear();
}

} // namespace heddle::driver
