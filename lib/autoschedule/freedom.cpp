#include "autoschedule/freedom.h"

#include "driver/pipeline_state.h"
#include "lang/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::autoschedule {

using namespace lang;
using ir::Op;

namespace {

using FunctionSet = llvm::DenseSet<const Function *>;

bool has_own_loops(const Function &function) {
    return function.extern_side || function.schedule.transfer ||
           llvm::any_of(function.stages, [](const Definition &stage) {
               return stage.schedule.touched || !stage.specializations.empty();
           });
}

/// Directives that mean something only at the level for which they were written.
bool is_tied_to_level(const Function &function) {
    const FuncSchedule &schedule = function.schedule;
    return schedule.store || schedule.hoist || schedule.storage != Storage::Auto || schedule.is_async ||
           schedule.is_memoized || schedule.ring || !schedule.debug_file.empty() || function.tracing.realizations ||
           llvm::any_of(schedule.dimensions, [](const DimensionSchedule &dimension) {
               return dimension.shapes_storage() || dimension.pads_region();
           });
}

bool has_shape(const Function &function) {
    return !function.schedule.storage_order.empty() ||
           std::ranges::any_of(function.schedule.dimensions, &DimensionSchedule::shapes_region);
}

/// Whether it matters at which points, or how often, the Func is evaluated.
bool is_observable(const Function &function, const FunctionSet &observable_inline) {
    bool found = false;
    Walk walk;
    for (const Definition &stage : function.stages) {
        for (const Node &root : expressions_of(stage)) {
            walk(root, [&](const Node &node) {
                found |= node->op == Op::Undef || node->op == Op::Print || node->op == Op::Require ||
                         node->op == Op::MemoizeTag ||
                         (node->op == Op::Extern && node->value == int64_t(ir::ExternKind::Impure)) ||
                         (node->function && observable_inline.contains(resolve_call(function, *node->function)));
            });
        }
    }
    return found;
}

class Commitments {
public:
    explicit Commitments(const std::vector<const Function *> &functions) {
        for (const Function *function : functions) {
            for (const auto &callee : callees_of(*function)) {
                const Function *producer = resolve_call(*function, *callee);
                consumers_[producer].push_back(function);
                if (function->extern_side) stored.insert(producer);
            }
        }
        for (const Function *function : functions) add(*function);
    }

    FunctionSet named;   ///< A directive names one of their loops.
    FunctionSet between; ///< They lie between a Func and the loop at which that is computed.
    FunctionSet stored;  ///< Something needs them to have storage.

private:
    void add(const Function &function) {
        const FuncSchedule &schedule = function.schedule;
        for (const auto &level : {schedule.compute, schedule.store, schedule.hoist})
            if (level && level->kind == Level::Kind::Loop) add_path(function, level->function.lock().get());
        for (const Definition &stage : function.stages) {
            if (const auto &partner = stage.schedule.pairing.level) named.insert(partner->function.lock().get());
            for (const Prefetch &prefetch : stage.schedule.prefetches)
                stored.insert(prefetch.source.function.lock().get());
            for (const Source &source : stage.schedule.streaming.loads) stored.insert(source.function.lock().get());
        }
    }

    void add_path(const Function &producer, const Function *host) {
        named.insert(host);
        FunctionSet seen{host};
        for (std::vector<const Function *> pending{&producer}; !pending.empty();) {
            const auto consumers = consumers_.lookup(pending.back());
            pending.pop_back();
            for (const Function *consumer : consumers) {
                if (!seen.insert(consumer).second) continue;
                between.insert(consumer);
                pending.push_back(consumer);
            }
        }
    }

    llvm::DenseMap<const Function *, llvm::SmallVector<const Function *, 2>> consumers_;
};

} // namespace

Functions scripted_functions(const plan::Request &request) {
    return driver::written_functions(request.outputs, driver::CalleeOrder::AsWritten);
}

std::vector<const Function *> reachable_functions(const plan::Request &request) {
    std::vector<const Function *> outputs;
    outputs.reserve(request.outputs.size());
    for (const auto &output : request.outputs) outputs.push_back(output.get());
    return lang::reachable_functions(outputs);
}

Freedoms find_freedoms(const plan::Request &request) {
    const std::vector<const Function *> functions = reachable_functions(request);
    const Commitments commitments(functions);
    FunctionSet scripted, outputs, observable_inline;
    for (const auto &function : scripted_functions(request)) scripted.insert(function.get());
    for (const auto &output : request.outputs) outputs.insert(output.get());

    Freedoms freedoms;
    for (const Function *function : functions) {
        const auto &level = function->schedule.compute;
        const bool is_output = outputs.contains(function), is_root = level && level->kind == Level::Kind::Root;
        const bool is_ours = scripted.contains(function) && (is_output || !commitments.between.contains(function));
        const bool keeps_loops = has_own_loops(*function) || commitments.named.contains(function);
        const bool needs_root = keeps_loops || is_tied_to_level(*function) || commitments.stored.contains(function);
        const bool is_plain = !is_output && function->stages.size() == 1 && !needs_root && !has_shape(*function);
        const bool observable = is_observable(*function, observable_inline);

        Freedom &freedom = freedoms[function];
        freedom.stays_inline = is_plain && (level ? level->kind == Level::Kind::Inline : observable || !is_ours);
        freedom.may_place = is_ours && !is_output && !level && !freedom.stays_inline;
        freedom.may_nest = freedom.may_place && !needs_root;
        freedom.may_inline = freedom.may_place && is_plain;
        freedom.may_arrange = is_ours && !keeps_loops && (freedom.may_place || is_output || is_root);
        if (freedom.stays_inline && observable) observable_inline.insert(function);
    }
    return freedoms;
}

} // namespace heddle::autoschedule
