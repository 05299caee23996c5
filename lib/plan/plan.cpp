#include "plan/plan.h"

#include "arith/build.h"
#include "lang/walk.h"
#include "plan/async.h"
#include "plan/cache_hints.h"
#include "plan/entry_checks.h"
#include "plan/host_features.h"
#include "plan/kernels.h"
#include "plan/matrix_tiles.h"
#include "plan/memoize.h"
#include "plan/pairing.h"
#include "plan/placement.h"
#include "plan/reductions.h"
#include "plan/scans.h"
#include "plan/sliding.h"
#include "plan/splits.h"
#include "plan/staging.h"
#include "plan/warnings.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

std::vector<const lang::Function *> functions_of(const Request &request) {
    std::vector<const lang::Function *> outputs;
    outputs.reserve(request.outputs.size());
    for (const auto &output : request.outputs) outputs.push_back(output.get());
    return with_partners_adjacent(lang::reachable_functions(outputs));
}

std::vector<const lang::StageSchedule *> schedules_of(const lang::Function &function) {
    std::vector<const lang::StageSchedule *> schedules;
    for (const lang::Definition &stage : function.stages) {
        schedules.push_back(&stage.schedule);
        for (const lang::Specialization &branch : stage.specializations) schedules.push_back(&branch.schedule);
    }
    return schedules;
}

constexpr int widest_access = 16;

/// The elements in one copy to the matrix units, which may run along any dimension of an output; or 1.
int widest_matrix_piece(const std::vector<const lang::Function *> &functions) {
    int widest = 1;
    for (const lang::Function *function : functions)
        for (const lang::StageSchedule *schedule : schedules_of(*function))
            if (schedule->matrix_tile)
                widest = std::max(widest, widest_access / (function->types[0].is_float() ? 2 : 1));
    return widest;
}

int widest_gpu_vector(const std::vector<const lang::Function *> &functions) {
    int64_t widest = widest_matrix_piece(functions);
    bool has_kernel = false;
    for (const lang::Function *function : functions) {
        for (const lang::StageSchedule *schedule : schedules_of(*function)) {
            for (const lang::Loop &loop : schedule->loops) {
                has_kernel |= loop.kind == LoopKind::GpuBlock;
                if (loop.kind != LoopKind::Vectorized) continue;
                int64_t lanes = widest_access;
                for (const auto &step : schedule->steps)
                    if (const auto *split = std::get_if<lang::Split>(&step);
                        split && split->inner == loop.variable && split->factor->op == Op::Const)
                        lanes = split->factor->value;
                widest = std::max(widest, std::min<int64_t>(lanes & -lanes, widest_access));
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
            regions_.settle_boxes(*instance, std::move(window));
        }
        for (Instance *instance : llvm::reverse(level.computed)) {
            for (Nest &nest : instance->nests) {
                Level *shared = nest.loops[0]->shared;
                if (!shared)
                    settle(nest);
                else if (shared->nest == &nest)
                    settle_group(*shared);
            }
        }
    }

private:
    void assume_box(const Nest &nest) {
        prover_.assume(nest.box.used);
        for (const Interval &range : nest.box.dimensions)
            if (range.bounded()) prover_.assume(le(range.min, range.max));
    }

    void enter(const Level &loop) {
        prover_.assume(lt(loop.value, loop.extent));
        for (Expr guard : loop.guards) prover_.assume(guard);
    }

    static bool needs_box(const Level &loop) {
        return !loop.computed.empty() || !loop.stored.empty() || !loop.nest->schedule().prefetches.empty();
    }

    void settle(Nest &nest) {
        Prover::Scope scope(prover_);
        assume_box(nest);
        if (!nest.loops[0]->shared) choose_tails(plan_, nest, prover_);
        shape_loops(plan_, nest, prover_);
        if (nest.regrouping) settle_regrouping(plan_.program, nest);
        if (nest.scan) settle_scan(nest);
        if (nest.schedule().matrix_tile) settle_matrix_tile(plan_, nest);
        check_shared_loops(nest);
        for (Level *loop : nest.loops) {
            if (loop->in_extern) break;
            enter(*loop);
            if (loop->shared || !needs_box(*loop)) continue;
            regions_.set_own_box(*loop, nest, box_within(nest, loop, prover_));
            settle(*loop);
        }
    }

    void settle_group(Level &outermost) {
        for (Nest *member : outermost.members) {
            Prover::Scope scope(prover_);
            assume_box(*member);
            choose_tails(plan_, *member, prover_);
        }
        settle_shared(outermost, 0);
    }

    void settle_shared(Level &loop, size_t position) {
        Prover::Scope scope(prover_);
        shape_shared_loop(plan_, loop, position, prover_);
        enter(loop);
        for (const Nest *member : loop.members) {
            Region box = box_within(*member, member->loops[position], prover_);
            box.used = both(box.used, takes_part(*member, position));
            regions_.set_own_box(loop, *member, std::move(box));
        }
        settle(loop);
        for (Nest *member : loop.members) {
            Level *inner = next_shared(*member, position);
            if (!inner)
                settle(*member);
            else if (inner->nest == member)
                settle_shared(*inner, position + 1);
        }
    }

    Plan &plan_;
    Regions &regions_;
    Prover prover_;
};

} // namespace

bool Level::is_within(const Level *outer) const {
    const Level *level = this;
    while (level->depth > outer->depth) level = level->parent;
    return level == outer;
}

bool Level::belongs_to(const Nest &other) const {
    return nest == &other || llvm::is_contained(members, &other);
}

Level *Nest::innermost() const {
    return *llvm::find_if(llvm::reverse(loops), [](const Level *loop) { return !loop->in_extern; });
}

bool Nest::on_device() const {
    return loops.back()->kernel || (stage->external && stage->external->side == Side::Device);
}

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
      signature(request, module, assumptions, gpu_vector, widest_matrix_piece(functions)),
      program(import_program(request, functions, signature)) {}

void make_plan(Plan &plan) {
    place_funcs(plan);
    for (Instance &instance : plan.instances)
        for (Nest &nest : instance.nests)
            nest.schedule().scan ? find_scan(plan.program, nest) : check_reduction_loops(plan.program, nest);
    find_kernels(plan);
    check_host_features(plan);

    Regions regions(plan);
    // Consumers first, so that a long pipeline never recurses deeply.
    for (Instance &instance : plan.instances)
        if (!instance.func->is_input()) instance.whole = regions.required(instance, plan.root());
    Settler(plan, regions).settle(plan.root());
    for (Instance &instance : plan.instances) {
        instance.allocated = regions.touched(instance, *instance.store);
        if (instance.func->is_input()) instance.whole = instance.allocated;
    }

    size_kernels(plan);
    plan_cache_hints(plan, regions);
    plan_threads_and_rings(plan, regions);
    plan_staging(plan);
    find_memo_keys(plan, regions);
    add_entry_checks(plan, regions);
    if (plan.request.dropped_assumptions == 0) find_wasted_work(plan, regions);
}

} // namespace heddle::plan
