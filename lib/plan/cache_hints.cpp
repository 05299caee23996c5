#include "plan/cache_hints.h"

#include "arith/build.h"
#include "plan/import.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

/// Whether `func` is what the directive names, or what stands in for that: its wrapper, or an ImageParam's buffer.
bool is_source(const Plan &plan, const Nest &nest, const lang::Source &wanted, const Func &func) {
    const lang::Function *function = wanted.function.lock().get();
    const lang::Parameter *buffer = wanted.buffer.lock().get();
    if (!func.is_input())
        return function &&
               (func.source == function || func.source == lang::resolve_call(*nest.instance->func->source, *function));
    if (function && function->stages.size() == 1 && function->stages[0].values[0]->op == Op::CallBuffer)
        buffer = function->stages[0].values[0]->parameter.get();
    return &plan.signature.parameter_of(func.argument) == buffer;
}

void add_prefetch(Plan &plan, Regions &regions, const Nest &nest, const lang::Prefetch &wanted) {
    std::string what = fmt::format("{}.prefetch({}, ...)", nest.stage->name, wanted.source.name);
    auto reject = [&](const std::string &reason, const std::string &remedy) {
        refuse(ErrorKind::Schedule, wanted.where, fmt::format("{} is not possible: {}.", what, reason), remedy);
    };
    auto loop_named = [&](const std::string &name) {
        return nest.loops.rbegin()[ptrdiff_t(lang::find_loop(nest.schedule(), name, what, wanted.where))]->real();
    };
    Level *at = loop_named(wanted.at), *from = loop_named(wanted.from);
    if (!at->is_within(from))
        reject(fmt::format("{} is inside {}", wanted.from, wanted.at),
               "Name first the loop to prefetch in, and then that loop or one outside it.");
    if (at->in_extern || at->kernel)
        reject(at->name() + " is in a GPU kernel or an extern function", "Name a loop outside that.");

    Expr offset = Importer(plan.signature).index(wanted.offset);
    size_t before = at->prefetches.size();
    for (const Instance &source : plan.instances) {
        auto reads_here = [&](const Nest *consumer) {
            return consumer->loops.back()->is_within(at) && !consumer->on_device();
        };
        if (!is_source(plan, nest, wanted.source, *source.func) || source.store->is_within(at) ||
            llvm::none_of(source.consumers, reads_here))
            continue;
        Region region = regions.read_within(source, *at);
        Rewriter ahead = substitution({{from->counter, from->counter->expr + offset}});
        for (Interval &range : region.dimensions) range = {ahead(range.min), ahead(range.max)};
        at->prefetches.push_back({&source, {region.dimensions, ahead(region.used)}, wanted.bounds});
    }
    // A specialization may have no use for the source.
    if (at->prefetches.size() == before && is_true(nest.stage->taken))
        reject(fmt::format("the host reads no storage of {} in {} that exists before that loop", wanted.source.name,
                           at->name()),
               "Name an input, or a Func that is not inlined and is stored outside the loop.");
}

void find_streamed(const Plan &plan, Nest &nest) {
    const lang::Streaming &streaming = nest.schedule().streaming;
    auto reject = [&](const std::string &reason, const std::string &remedy) {
        refuse(ErrorKind::Schedule, streaming.where, fmt::format("{} cannot stream: {}.", nest.stage->name, reason),
               remedy);
    };
    if (nest.loops.back()->kernel || nest.stage->external)
        reject("it is a GPU kernel or an extern stage", "Remove stream_loads and stream_stores.");
    std::vector<bool> is_read(streaming.loads.size());
    for (Expr call : nest.stage->calls) {
        const Instance *source = nest.producers.at(call->callee);
        bool is_named = false;
        for (const auto &[i, wanted] : llvm::enumerate(streaming.loads))
            if (source != nest.instance && is_source(plan, nest, wanted, *source->func)) is_read[i] = is_named = true;
        if (is_named || (streaming.all_loads && source != nest.instance)) nest.streamed.push_back(source);
    }
    for (const auto &[i, wanted] : llvm::enumerate(streaming.loads))
        if (!is_read[i] && is_true(nest.stage->taken))
            reject("it does not load " + wanted.name, "Name only its inputs, and other Funcs that are not inlined.");
}

} // namespace

void plan_cache_hints(Plan &plan, Regions &regions) {
    for (Instance &instance : plan.instances) {
        for (Nest &nest : instance.nests) {
            for (const lang::Prefetch &wanted : nest.schedule().prefetches) add_prefetch(plan, regions, nest, wanted);
            if (nest.schedule().streaming.any()) find_streamed(plan, nest);
        }
    }
}

} // namespace heddle::plan
