#include "plan/describe.h"

#include "plan/pairing.h"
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
    std::vector<LoopLine> lines;

    /// Returns the depth of what follows the level's producers.
    size_t describe_producers(const Level &level, size_t depth) {
        for (const Instance *instance : level.stored)
            if (instance->compute != &level)
                line(depth++, "store " + instance->func->name + ":", instance->func->source->schedule.store_where);
        for (llvm::ArrayRef<Instance *> cluster : clusters_of(level)) {
            size_t inner = depth;
            for (const Instance *instance : cluster)
                line(inner++, "produce " + instance->func->name + ":", instance->func->source->schedule.compute_where);
            for (const Nest *nest : running_order(cluster)) describe(*nest, 0, inner);
            for (const Instance *instance : cluster)
                if (!instance->consumers.empty()) line(depth++, "consume " + instance->func->name + ":");
        }
        return depth;
    }

private:
    void line(size_t depth, std::string text, SourceLocation where = {}) {
        lines.push_back({depth, std::move(text), where});
    }

    /// From the nest's loop at `position` inwards, with the stages that share it.
    void describe(const Nest &nest, size_t position, size_t depth) {
        if (position == nest.loops.size())
            return line(depth, nest.instance->func->name + "(...) = ...", nest.stage->source->where);
        const Level &loop = *nest.loops[position]->real();
        if (position > 0 || loop.kind != ir::LoopKind::Serial)
            line(depth++,
                 fmt::format("{} {}{}:", loop.in_extern ? "extern" : to_string(loop.kind), loop.variable_name(),
                             constant_range(loop)),
                 loop.where);
        depth = describe_producers(loop, depth);
        if (loop.members.empty()) return describe(nest, position + 1, depth);
        for (const Nest *member : members_in_order(loop, position)) describe(*member, position + 1, depth);
    }
};

} // namespace

std::vector<LoopLine> loop_lines(Plan &plan) {
    Describer describer;
    describer.describe_producers(plan.root(), 0);
    return std::move(describer.lines);
}

std::string describe_loops(Plan &plan) {
    std::string text;
    for (const LoopLine &line : loop_lines(plan)) text += std::string(2 * line.depth, ' ') + line.text + "\n";
    return text;
}

} // namespace heddle::plan
