#include "plan/plan.h"

#include "arith/build.h"
#include "lang/walk.h"
#include "plan/entry_checks.h"
#include "plan/kernels.h"
#include "plan/placement.h"
#include "plan/reductions.h"
#include "plan/sliding.h"
#include "plan/splits.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

std::vector<const lang::Function *> functions_of(const Request &request) {
    std::vector<const lang::Function *> outputs;
    outputs.reserve(request.outputs.size());
    for (const auto &output : request.outputs) outputs.push_back(output.get());
    return lang::reachable_functions(outputs);
}

int widest_gpu_vector(const std::vector<const lang::Function *> &functions) {
    constexpr int64_t widest_access = 16;
    int64_t widest = 1;
    bool has_kernel = false;
    for (const lang::Function *function : functions) {
        std::vector<const lang::StageSchedule *> schedules;
        for (const lang::Definition &stage : function->stages) {
            schedules.push_back(&stage.schedule);
            for (const lang::Specialization &branch : stage.specializations) schedules.push_back(&branch.schedule);
        }
        for (const lang::StageSchedule *schedule : schedules) {
            for (const lang::Loop &loop : schedule->loops) {
                has_kernel |= loop.kind == LoopKind::GpuBlock;
                if (loop.kind != LoopKind::Vectorized) continue;
                int64_t lanes = widest_access;
                for (const auto &step : schedule->steps)
                    if (const auto *split = std::get_if<lang::Split>(&step);
                        split && split->inner == loop.variable && split->factor->op == Op::Const)
                        lanes = split->factor->value;
                widest = std::max(widest, std::min(lanes & -lanes, widest_access));
            }
        }
    }
    return has_kernel ? int(widest) : 1;
}

/// Goes down the tree with what is known at each level, giving each stage its box and then its loops.
class Settler {
public:
    Settler(Plan &plan, Regions &regions) : plan_(plan), regions_(regions) {}

    void settle(Level &level) {
        for (Instance *instance : llvm::reverse(level.computed)) {
            for (size_t d = 0; d < instance->folds.size(); d++) instance->folds[d] = instance->func->shapes[d].fold;
            std::optional<Region> window;
            if (instance->store != &level)
                window = slide_window(*instance, regions_.required(*instance, level), prover_);
            regions_.settle_boxes(*instance, window);
            for (Nest &nest : instance->nests) settle(nest);
        }
    }

private:
    void settle(Nest &nest) {
        Prover::Scope scope(prover_);
        prover_.assume(nest.box.used);
        for (const Interval &range : nest.box.dimensions)
            if (range.bounded()) prover_.assume(le(range.min, range.max));
        shape_loops(plan_, nest, prover_);
        if (nest.regrouping) settle_regrouping(plan_.program, nest);
        for (Level *loop : nest.loops) {
            prover_.assume(lt(loop->value, loop->extent));
            for (Expr guard : loop->guards) prover_.assume(guard);
            if (loop->computed.empty() && loop->stored.empty()) continue;
            regions_.set_own_box(*loop, box_within(nest, loop, prover_));
            settle(*loop);
        }
    }

    Plan &plan_;
    Regions &regions_;
    Prover prover_;
};

} // namespace

const std::string &Level::variable_name() const {
    return nest->schedule().variables[variable].name;
}

std::string Level::name() const {
    return nest->stage->name + "." + variable_name();
}

std::vector<Level *> levels_between(Level *inner, const Level *outer) {
    std::vector<Level *> levels;
    for (; inner != outer; inner = inner->parent) levels.push_back(inner);
    return levels;
}

Plan::Plan(const Request &request, Module &module)
    : request(request), module(module), arena(*module.arena), functions(functions_of(request)),
      gpu_vector(widest_gpu_vector(functions)), assumptions(module, request.dropped_assumptions),
      signature(request, module, assumptions, gpu_vector), program(import_program(request, functions, signature)) {}

void make_plan(Plan &plan) {
    place_funcs(plan);
    for (Instance &instance : plan.instances)
        for (Nest &nest : instance.nests) check_reduction_loops(plan.program, nest);
    find_kernels(plan);

    Regions regions(plan);
    // Consumers first, so that a long pipeline never recurses deeply.
    for (const Instance &instance : plan.instances)
        if (!instance.func->is_input()) regions.required(instance, plan.root());
    Settler(plan, regions).settle(plan.root());
    for (Instance &instance : plan.instances) instance.allocated = regions.touched(instance, *instance.store);

    size_kernels(plan);
    add_entry_checks(plan, regions);
}

} // namespace heddle::plan
