#include "plan/describe.h"

#include "support/diagnostics.h"

namespace heddle::plan {
namespace {

/// " in [0, 7]" for the inner loop of a split by a constant.
std::string constant_range(const Level &loop) {
    const auto &steps = loop.nest->schedule().steps;
    for (size_t i = 0; i < steps.size(); i++) {
        const auto *split = std::get_if<lang::Split>(&steps[i]);
        ir::Expr factor = loop.nest->stage->factors[i];
        if (split && split->inner == loop.variable && is_const(factor))
            return fmt::format(" in [0, {}]", factor->value - 1);
    }
    return "";
}

class Describer {
public:
    std::string text;

    /// Returns the depth of what follows the level's producers.
    size_t describe_producers(const Level &level, size_t depth) {
        for (const Instance *instance : level.stored)
            if (instance->compute != &level) line(depth++, "store " + instance->func->name + ":");
        for (const Instance *instance : level.computed) {
            line(depth, "produce " + instance->func->name + ":");
            for (const Nest &nest : instance->nests) describe(nest, depth + 1);
            if (!instance->consumers.empty()) line(depth++, "consume " + instance->func->name + ":");
        }
        return depth;
    }

private:
    void line(size_t depth, const std::string &content) { text += std::string(2 * depth, ' ') + content + "\n"; }

    void describe(const Nest &nest, size_t depth) {
        for (const Level *loop : nest.loops) {
            if (loop != nest.loops.front() || loop->kind != ir::LoopKind::Serial)
                line(depth++,
                     fmt::format("{} {}{}:", to_string(loop->kind), loop->variable_name(), constant_range(*loop)));
            depth = describe_producers(*loop, depth);
        }
        line(depth, nest.instance->func->name + "(...) = ...");
    }
};

} // namespace

std::string describe_loops(Plan &plan) {
    Describer describer;
    describer.describe_producers(plan.root(), 0);
    return describer.text;
}

} // namespace heddle::plan
