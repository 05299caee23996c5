#include "plan/blame.h"

#include "lang/walk.h"
#include "support/diagnostics.h"

#include <llvm/ADT/SetVector.h>

#include <set>

namespace heddle::plan {

namespace {

constexpr size_t most_listed = 4, longest_chain = 12;

using Texts = llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>;

std::string listed(const Texts &texts, const char *separator) {
    return join(texts.getArrayRef().take_front(most_listed), separator);
}

std::string at(SourceLocation where) {
    return where.file ? fmt::format(" at {}:{}", where.file, where.line) : "";
}

/// Inline Funcs included. Where several Funcs read one, it follows the first, which gives the longest way round.
std::vector<std::string> chain_from(const Plan &plan, const lang::Parameter &input) {
    std::vector<std::string> chain{input.name};
    const lang::Function *last = nullptr;
    for (const lang::Function *function : plan.functions) {
        bool reads = false;
        lang::Walk walk;
        for (const lang::Definition &stage : function->stages) {
            for (const lang::Node &root : lang::expressions_of(stage)) {
                walk(root, [&](const lang::Node &node) {
                    reads |= last ? node->op == ir::Op::Call && lang::resolve_call(*function, *node->function) == last
                                  : node->op == ir::Op::CallBuffer && node->parameter.get() == &input;
                });
            }
        }
        if (!reads) continue;
        chain.push_back(function->name);
        last = function;
    }
    if (chain.size() > longest_chain)
        *(chain.erase(chain.begin() + longest_chain / 2, chain.end() - longest_chain / 2)) = "...";
    return chain;
}

void add_widenings(const Instance &instance, Texts &found) {
    const Func &func = *instance.func;
    for (const auto &[d, shape] : llvm::enumerate(func.shapes)) {
        const char *directive = shape.bound.bounded()                      ? "bound"
                                : shape.bounds_modulus                     ? "align_bounds"
                                : func.is_output() && shape.extent         ? "bound_extent"
                                : func.is_output() && shape.extent_modulus ? "align_extent"
                                                                           : nullptr;
        if (directive)
            found.insert(fmt::format("{}.{}({}, ...){}", func.name, directive, func.source->variables[d],
                                     at(func.source->schedule.dimensions[d].where)));
    }
    for (const Nest &nest : instance.nests) {
        for (const auto &[i, step] : llvm::enumerate(nest.schedule().steps)) {
            const auto *split = std::get_if<lang::Split>(&step);
            if (!nest.overshoots || !split || !lang::overshoots(split->tail) || nest.tails[i] == Tail::None) continue;
            found.insert(fmt::format("the {} tail of {}'s split of {}{}",
                                     nest.tails[i] == Tail::Shift ? "ShiftInwards" : "RoundUp", nest.stage->name,
                                     nest.schedule().variables[split->whole].name, at(split->where)));
        }
    }
}

} // namespace

std::string who_requires(const Plan &plan, const Instance &instance) {
    Texts stages, widenings;
    for (const Nest *consumer : instance.consumers) stages.insert(consumer->stage->name);
    for (const Nest &nest : instance.nests) stages.insert(nest.stage->name);
    std::string text = listed(stages, ", ");

    const Func &func = *instance.func;
    if (func.is_input())
        text += fmt::format("\nIt is read by way of {}.",
                            join(chain_from(plan, plan.signature.parameter_of(func.argument)), " -> "));
    llvm::SetVector<const Instance *> downstream;
    downstream.insert(&instance);
    for (size_t i = 0; i < downstream.size(); i++) {
        add_widenings(*downstream[i], widenings);
        for (const Nest *consumer : downstream[i]->consumers) downstream.insert(consumer->instance);
    }
    if (!widenings.empty()) text += fmt::format("\nThe region may be widened by {}.", listed(widenings, ", and by "));
    if (!func.is_input()) return text + "\nPass a larger output, or loosen the bound, update or tail that enlarges it.";
    return text + "\nPass a larger input, ask for a smaller output, or add a boundary condition such as repeat_edge." +
           (widenings.empty() ? "" : " Or loosen that directive: a GuardWithIf tail widens nothing.");
}

} // namespace heddle::plan
