#include "plan/outline.h"

#include "arith/build.h"
#include "arith/prover.h"
#include "ir/print.h"
#include "lang/walk.h"
#include "plan/describe.h"

#include <fmt/core.h>
#include <llvm/ADT/SetVector.h>

namespace heddle::plan {

namespace {

using Role = Outline::Func::Role;

std::vector<Outline::Func> funcs_of(const Plan &plan) {
    std::vector<Outline::Func> all;
    llvm::DenseMap<const void *, size_t> positions;
    for (const Func &func : plan.program.funcs) {
        if (func.is_input()) {
            const lang::Parameter &input = plan.signature.parameter_of(func.argument);
            positions[&input] = all.size();
            all.push_back({func.name, Role::Input, input.where, {}});
            continue;
        }
        llvm::SetVector<size_t> producers;
        lang::Walk walk;
        for (const lang::Definition &stage : func.source->stages) {
            for (const lang::Node &root : lang::expressions_of(stage)) {
                walk(root, [&](const lang::Node &node) {
                    if (node->op == ir::Op::CallBuffer) producers.insert(positions.at(node->parameter.get()));
                    if (node->op == ir::Op::Call)
                        producers.insert(positions.at(lang::resolve_call(*func.source, *node->function)));
                });
            }
        }
        positions[func.source] = all.size();
        const Role role = func.is_output() ? Role::Output : func.is_inlined ? Role::Inline : Role::Computed;
        all.push_back({func.name, role, func.source->stages[0].where, {producers.begin(), producers.end()}});
    }
    return all;
}

std::string describe_extent(const Instance &instance, size_t d) {
    constexpr int64_t large = 1 << 16;
    constexpr size_t longest_text = 100;
    const ir::Interval &range = instance.region.dimensions[d];
    const ir::Expr extent = range.max - range.min + 1;
    std::string text = instance.func->source->variables[d] + ": ";
    if (const int64_t most = ir::Prover().upper_bound(extent); most < large)
        text += fmt::format("{}{}", is_const(extent) ? "" : "at most ", most);
    else if (const std::string formula = ir::to_string(extent); formula.size() <= longest_text)
        text += formula;
    else
        text += "known at run time";
    if (instance.folds[d]) text += ", folded by " + ir::to_string(instance.folds[d]);
    return text;
}

} // namespace

Outline outline_of(Plan &plan) {
    Outline outline{funcs_of(plan), loop_lines(plan), {}};
    auto name_of = [](const Level *level) { return level->nest ? level->name() : "root"; };
    for (const Instance &instance : llvm::reverse(plan.instances)) {
        if (instance.func->is_input()) continue;
        Outline::Placement &placement = outline.placements.emplace_back();
        placement = {instance.func->name,
                     name_of(instance.compute),
                     name_of(instance.store) + (instance.slides ? ", sliding" : ""),
                     {},
                     instance.func->source->schedule.compute_where};
        for (size_t d = 0; d < instance.func->dimensions; d++) placement.region.push_back(describe_extent(instance, d));
    }
    return outline;
}

} // namespace heddle::plan
