#include "autoschedule/scheduler.h"

#include "autoschedule/knobs.h"
#include "autoschedule/source.h"
#include "autoschedule/write_script.h"
#include "driver/signature.h"
#include "ir/walk.h"
#include "lang/scratch_names.h"
#include "lower/lower.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::autoschedule {

namespace {

/// Each costs a compilation.
constexpr int most_groups_retried = 12;

plan::Request request_for(const Pipeline &pipeline, const Target &target, SourceLocation where) {
    plan::Request request = driver::make_request(pipeline, where);
    driver::set_machine(request, driver::machine_for_text(driver::take_tracing(request, target), where));
    return request;
}

Hardware hardware_for(const Target &target, const plan::Request &request, const Settings &settings,
                      SourceLocation where) {
    Hardware hardware;
    hardware.cpu.cores = settings.parallelism;
    hardware.cpu.last_cache = double(settings.last_level_cache_size);
    hardware.cpu.vector_bytes = target.natural_vector_size<uint8_t>(where);
    if (hardware.cpu.vector_bytes == 64 || target.arch == Target::ARM) hardware.cpu.vector_registers = 32;
    if (hardware.cpu.vector_bytes == 64) hardware.cpu.second_cache *= 2;
    hardware.gpu.capability = request.cuda_capability;
    if (request.cuda_capability < 90) hardware.gpu.shared_memory = 96 << 10;
    return hardware;
}

/// A size that is not a constant would be checked only when the pipeline runs.
bool has_unbounded_launch(const ir::Module &module) {
    return ir::any_stmt(module.body, [](const ir::Stmt &stmt) {
        const auto *launch = ir::as<ir::Launch>(stmt);
        return launch && (!is_const(launch->shared_bytes) ||
                          !llvm::all_of(launch->threads, [](ir::Expr count) { return is_const(count); }));
    });
}

} // namespace

Scheduler::Scheduler(const Pipeline &pipeline, const Target &target, const Settings &settings, SourceLocation where)
    : target_(target), where_(where), request_(request_for(pipeline, target, where)), graph_(request_, where),
      bodies_(graph_), space_(graph_, bodies_, hardware_for(target, request_, settings, where)) {}

plan::Request Scheduler::scheduled(const driver::Snapshot &copy, const Script &script) const {
    const lang::ScratchNames names;
    apply(script, scripted_functions(copy.request()), where_);
    return copy.request();
}

bool Scheduler::lowers(const Script &script) const {
    const driver::Snapshot copy(request_);
    plan::Request request = scheduled(copy, script);
    const bool is_all_ours = llvm::all_of(graph_.nodes, [](const Node &node) {
        return node.stages.empty() || node.freedom.may_arrange || node.freedom.stays_inline;
    });
    for (const uint64_t dropped : {uint64_t{0}, ~uint64_t{0}}) {
        request.dropped_assumptions = dropped;
        if (const ir::Module module = lower::lower(request); is_all_ours && has_unbounded_launch(module)) return false;
    }
    return true;
}

bool Scheduler::accepts(const Script &script) const {
    try {
        const Tentative tentative;
        return lowers(script);
    } catch (const CompileError &) {
        return false;
    }
}

Design Scheduler::made_plain(const Design &design) const {
    Design plain = design;
    for (const auto [choice, usual] : llvm::zip_equal(plain, usual_design(space_))) {
        if (choice.place == Place::Inline) continue;
        const int method = choice.knobs[UpdateMethod];
        const bool keeps_method = choice.place == Place::Root && method != Matrix;
        choice = usual;
        if (keeps_method) choice.knobs[UpdateMethod] = method == SharedBins ? Bins : method;
    }
    return plain;
}

Script Scheduler::legal_script(Design &design) const {
    Script script = write_script(space_, design);
    if (accepts(script)) return script;

    Design wanted = design;
    const Structure structure(space_, wanted);
    for (const Design &plain : {made_plain(wanted), usual_design(space_)}) {
        design = plain;
        script = write_script(space_, design);
        if (!accepts(script)) continue;
        int tries = plain == usual_design(space_) ? 0 : most_groups_retried;
        for (int root = int(wanted.size()); root-- > 0 && tries > 0;) {
            Design tried = design;
            for (size_t func = 0; func < wanted.size(); func++)
                if (structure.group[func] == root) tried[func] = wanted[func];
            if (tried == design) continue;
            tries--;
            if (Script better = write_script(space_, tried); accepts(better))
                std::tie(design, script) = std::pair(std::move(tried), std::move(better));
        }
        return script;
    }
    std::erase_if(script, [](const Directive &directive) { return directive.verb != Verb::ComputeRoot; });
    if (accepts(script)) return script;
    lowers({});
    return {};
}

Chosen Scheduler::with_source(Script script) const {
    AutoSchedulerResults results{
        target_, {"Heddle"}, to_source(script, request_, Language::Cpp), to_source(script, request_, Language::Python)};
    return {std::move(script), std::move(results)};
}

} // namespace heddle::autoschedule
