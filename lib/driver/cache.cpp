#include "driver/cache.h"

#include "lang/handles.h"
#include "lang/revision.h"

#include <algorithm>

namespace heddle::driver {

std::shared_ptr<Cache> Cache::of(lang::Function &output) {
    const std::lock_guard lock(function_mutex);
    if (!output.compiled) output.compiled = std::make_shared<Cache>();
    return std::static_pointer_cast<Cache>(output.compiled);
}

void freeze_outputs(const plan::Request &request) {
    const std::lock_guard lock(function_mutex);
    for (const auto &output : request.outputs) {
        if (!output->frozen) output->frozen = true;
    }
}

void Cache::drop_if_stale(const std::vector<Func> &outputs) {
    const uint64_t latest = lang::latest_revision();
    if (latest == checked_at_) return;
    std::vector<const lang::Function *> functions;
    for (const Func &output : outputs) functions.push_back(lang::Handles::function(output).get());
    const uint64_t revision = lang::pipeline_revision(functions);
    if (revision != revision_) entries_.clear();
    revision_ = revision;
    checked_at_ = latest;
}

std::shared_ptr<const Realizer> Cache::get(const std::vector<Func> &outputs, const Target &target, int device_ordinal,
                                           SourceLocation where) {
    const std::lock_guard lock(mutex_);
    drop_if_stale(outputs);
    if (target.has_unknowns() && !entries_.empty()) return entries_.back();

    const Target wanted =
        (target.has_unknowns() ? get_jit_target_from_environment(where) : target).with_feature(Target::JIT);
    const auto found = std::ranges::find_if(entries_, [&](const auto &entry) { return entry->target == wanted; });
    if (found != entries_.end()) {
        std::iter_swap(found, entries_.end() - 1);
    } else {
        const plan::Request request = make_request(outputs, where);
        const Machine machine = machine_for_jit(wanted.without_feature(Target::JIT), device_ordinal, where);
        entries_.emplace_back(new Realizer{wanted, request.inputs, CompiledPipeline(request, machine)});
        freeze_outputs(request);
    }
    return entries_.back();
}

void Cache::clear() {
    const std::lock_guard lock(mutex_);
    entries_.clear();
}

} // namespace heddle::driver
