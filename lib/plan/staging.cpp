#include "plan/staging.h"

#include "arith/build.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

/// Empty if there is none.
std::string obstacle_to_running_ahead(const Plan &plan, const Instance &instance) {
    const Func &func = *instance.func;
    Level *loop = instance.compute;
    const bool in_thread = llvm::any_of(levels_between(loop, nullptr), [](const Level *each) {
        return each->is_thread() || each->kind == LoopKind::Vectorized;
    });
    if (instance.sharing != Sharing::Block || func.source->schedule.storage == lang::Storage::Heap)
        return "it is not in shared memory";
    if (instance.store != loop || instance.hoist == loop || !loop->is_sequential() || in_thread ||
        !loop->members.empty() || loop->nest->regrouping || loop->nest->scan)
        return "it is not computed and stored at a serial loop of the whole block";
    if (!is_const(func.ring) || func.ring->value < 2) return "its ring is not a constant of at least 2";
    if (func.stages.size() > 1 || func.cluster >= 0) return "it has updates, specializations or compute_with";
    auto is_inside = [&](const Level *level) { return level->is_within(instance.nests[0].loops[0]); };
    for (const Instance &producer : plan.instances) {
        const bool is_read =
            llvm::any_of(producer.consumers, [&](const Nest *nest) { return is_inside(nest->loops.back()); });
        if (is_read && !producer.func->is_input() && producer.compute->is_within(loop) && !is_inside(producer.hoist))
            return fmt::format("it reads {}, which is computed in the same loop", producer.func->name);
    }
    return "";
}

} // namespace

void plan_staging(Plan &plan) {
    for (Instance &instance : plan.instances) {
        if (!instance.func->ring || !instance.store->kernel) continue;
        if (const std::string obstacle = obstacle_to_running_ahead(plan, instance); obstacle.empty()) {
            instance.runs_ahead = !is_const(instance.compute->value);
            if (instance.runs_ahead) instance.ring_slot = instance.compute->value % instance.func->ring;
        } else if (plan.request.dropped_assumptions == 0) {
            plan.module.warnings.push_back(warning_text(
                instance.func->source->schedule.ring_where,
                fmt::format("the ring of {} cannot be filled ahead of its use: {}.", instance.func->name, obstacle),
                "Change that, or remove ring_buffer()."));
        }
    }
}

} // namespace heddle::plan
