#include "plan/warnings.h"

#include "ir/walk.h"
#include "plan/sliding.h"
#include "support/diagnostics.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

constexpr int64_t least_operations = 1000, least_growth = 8;

/// Neither count takes in the arithmetic of coordinates.
int64_t operations_in(llvm::ArrayRef<Expr> values) {
    int64_t count = 0;
    post_order(values, [](Expr e) { return !e.type().is_index() && !e->operands.empty(); }, [&](Expr) { count++; });
    return count;
}

/// What a stage's author wrote: its own operations, and those of each Func inlined into it, once.
struct Written {
    int64_t operations = 0;
    std::vector<const Func *> repeated; ///< The inlined ones that it has several calls of.
};

Written as_written(const Func &func, const Stage &stage,
                   const llvm::DenseMap<const lang::Function *, const Func *> &funcs) {
    Written written;
    llvm::DenseSet<const lang::ExprNode *> seen;
    llvm::DenseMap<const Func *, int> calls;
    std::vector<std::pair<const lang::Function *, const lang::ExprNode *>> pending;
    auto add = [&](const lang::Function *owner, const std::vector<lang::Node> &nodes) {
        for (const lang::Node &node : nodes)
            if (!node->operands.empty() && seen.insert(node.get()).second) pending.emplace_back(owner, node.get());
    };
    add(func.source, stage.source->values);
    while (!pending.empty()) {
        const auto [owner, node] = pending.back();
        pending.pop_back();
        written.operations++;
        if (node->op != Op::Call && node->op != Op::CallBuffer && node->op != Op::CallSelf) add(owner, node->operands);
        if (node->op != Op::Call) continue;
        const Func *callee = funcs.lookup(lang::resolve_call(*owner, *node->function));
        if (!callee->is_inlined) continue;
        if (++calls[callee] == 2) written.repeated.push_back(callee);
        add(callee->source, callee->source->stages[0].values);
    }
    return written;
}

void check_inlining(Plan &plan) {
    llvm::DenseMap<const lang::Function *, const Func *> funcs;
    for (const Func &func : plan.program.funcs) funcs[func.source] = &func;
    for (const Func &func : plan.program.funcs) {
        for (const Stage &stage : func.stages) {
            const int64_t operations = func.is_inlined ? 0 : operations_in(stage.values);
            if (operations < least_operations) continue;
            Written written = as_written(func, stage, funcs);
            if (written.repeated.empty() || operations < least_growth * written.operations) continue;
            // The best to keep is about halfway: the first that is large itself.
            llvm::sort(written.repeated, [](const Func *a, const Func *b) { return a->id < b->id; });
            const Func *kept =
                *std::find_if(written.repeated.begin(), written.repeated.end() - 1,
                              [&](const Func *each) { return 5 * operations_in(each->pure_values) >= operations; });
            plan.module.warnings.push_back(warning_text(
                kept->source->stages[0].where,
                fmt::format("inlining multiplies the work of {}: each point takes {} operations, from {} as written.",
                            stage.name, operations, written.operations),
                fmt::format("Keep the values of {0} with {0}.compute_at({1}, ...) or {0}.compute_root().", kept->name,
                            func.name)));
            break;
        }
    }
}

} // namespace

void find_wasted_work(Plan &plan, Regions &regions) {
    llvm::DenseSet<const Func *> reported;
    for (Instance &instance : plan.instances) {
        if (instance.func->is_input() || instance.store == instance.compute || instance.slides) continue;
        const std::string obstacle = obstacle_to_sliding(instance, regions.required(instance, *instance.compute));
        if (obstacle.empty() || !reported.insert(instance.func).second) continue;
        plan.module.warnings.push_back(warning_text(
            instance.func->source->schedule.store_where,
            fmt::format("the window of {} cannot slide, so each iteration computes all of it: {}.", instance.func->name,
                        obstacle),
            "Change that, or store it where it is computed. To allocate it just once, use hoist_storage."));
    }
    check_inlining(plan);
}

} // namespace heddle::plan
