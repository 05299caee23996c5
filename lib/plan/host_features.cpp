#include "plan/host_features.h"

#include "ir/walk.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

void check_kernel_stage(const Program &program, const Nest &nest) {
    Stage stage = *nest.stage;
    auto reject = [&](const std::string &what) {
        refuse(ErrorKind::Schedule, stage.source->where,
               fmt::format("{} runs in a GPU kernel, where it cannot {}.", stage.name, what),
               "Compute it on the host, or do that in a Func that is.");
    };
    if (!stage.effects.empty() || !stage.early_effects.empty()) reject("use print() or require()");
    if (nest.instance->func->tracing.stores) reject("trace its stores");
    for (Expr call : stage.calls)
        if (program.funcs[call->callee].tracing.loads) reject("trace its loads of " + program.funcs[call->callee].name);
    std::vector<Expr> roots;
    for (const Expr *e : stage.results()) roots.push_back(*e);
    for (const Expr *e : stage.stored_coordinates()) roots.push_back(*e);
    for (Expr call : find_all(roots, Op::Extern)) reject("call the extern function " + call.arena().text_of(call[0]));
}

void check_extern_loops(const Plan &plan, const Nest &nest) {
    for (const Level *loop : nest.loops)
        if (loop->kind != LoopKind::Parallel && !loop->is_sequential())
            refuse(ErrorKind::Schedule, loop->where,
                   fmt::format("{} cannot be a {} loop: an extern stage is a call on the host.", loop->name(),
                               to_string(loop->kind)),
                   "Split it, and leave the outer loop serial or parallel.");
    bool inside = false;
    for (const Level *loop : nest.loops) {
        if (inside && !loop->in_extern)
            refuse(ErrorKind::Schedule, loop->where,
                   fmt::format("{} is inside a loop that the extern function runs itself.", loop->name()),
                   "Reorder it outside the Vars that are not split.");
        inside = loop->in_extern;
    }
    if (nest.on_device() && plan.request.cuda_capability == 0)
        refuse(ErrorKind::Target, nest.stage->source->where,
               fmt::format("The extern stage {} works on a GPU, but the target has no GPU feature.", nest.stage->name),
               "Use a target such as host-cuda.");
}

void check_instance(const Plan &plan, const Instance &instance) {
    const Func &func = *instance.func;
    const lang::FuncSchedule &schedule = func.source->schedule;
    const Level *around = enclosing_kernel_or_vector(instance.compute);
    auto needs_host = [&](bool is_used, SourceLocation where, const char *what) {
        if (is_used && around)
            refuse(ErrorKind::Schedule, where,
                   fmt::format("{} is computed inside the {} loop {}, so it cannot {}.", func.name,
                               to_string(around->kind), around->name(), what),
                   "Compute it outside that loop.");
    };
    needs_host(func.is_extern(), func.source->where, "be an extern stage");
    // A vector's lanes share one thread, which cannot run ahead by a different number of iterations for each.
    needs_host(schedule.is_async && (instance.compute->kernel || instance.hoist != instance.compute),
               schedule.async_where, instance.compute->kernel ? "be async" : "be async and stored further out");
    needs_host(schedule.is_memoized, schedule.memoize_where, "be memoized");
    needs_host(schedule.transfer.has_value(), schedule.transfer_where, "be a copy between host and device");
    needs_host(!schedule.debug_file.empty(), schedule.debug_where, "be written to a file");
    needs_host(func.tracing.realizations, func.source->where, "trace its realizations");
    if (schedule.transfer == Side::Device && plan.request.cuda_capability == 0)
        refuse(ErrorKind::Target, schedule.transfer_where,
               fmt::format("{} is copied to a GPU, but the target has no GPU feature.", func.name),
               "Use a target such as host-cuda, or host-cuda-emulate to run it without a GPU.");
    for (const Nest &nest : instance.nests) {
        if (func.is_extern()) check_extern_loops(plan, nest);
        if (nest.loops.back()->kernel) check_kernel_stage(plan.program, nest);
    }
}

} // namespace

const Level *enclosing_kernel_or_vector(const Level *level) {
    while (level && level->kind != LoopKind::Vectorized && level->kind != LoopKind::GpuBlock) level = level->parent;
    return level;
}

void check_host_features(Plan &plan) {
    for (const Instance &instance : plan.instances)
        if (!instance.func->is_input()) check_instance(plan, instance);
}

} // namespace heddle::plan
