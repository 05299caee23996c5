#include "lang/revision.h"

#include "lang/walk.h"

#include <atomic>

namespace heddle::lang {

namespace {

std::atomic<uint64_t> &counter() {
    static std::atomic<uint64_t> revisions{0};
    return revisions;
}

/// Every expression of a Func's definitions and schedule. Some are null.
std::vector<Node> all_expressions(const Function &function) {
    std::vector<Node> all{function.schedule.ring, function.schedule.eviction_key};
    for (const Definition &stage : function.stages) {
        for (Node &root : expressions_of(stage)) all.push_back(std::move(root));
        if (stage.domain)
            for (const DomainVariable &variable : stage.domain->variables)
                all.insert(all.end(), {variable.min, variable.extent});
        const auto add_factors = [&](const StageSchedule &schedule) {
            for (const auto &step : schedule.steps)
                if (const auto *split = std::get_if<Split>(&step)) all.push_back(split->factor);
            for (const Prefetch &prefetch : schedule.prefetches) all.push_back(prefetch.offset);
        };
        add_factors(stage.schedule);
        for (const Specialization &branch : stage.specializations) {
            all.push_back(branch.condition);
            add_factors(branch.schedule);
        }
    }
    for (const DimensionSchedule &dimension : function.schedule.dimensions)
        for (const Node *node : DimensionSchedule::expressions(dimension)) all.push_back(*node);
    return all;
}

std::vector<std::shared_ptr<Parameter>> parameters_of(const std::vector<const Function *> &outputs,
                                                      const std::vector<const Function *> &functions) {
    std::vector<std::shared_ptr<Parameter>> found;
    llvm::DenseSet<const Parameter *> seen;
    const auto add = [&](const std::shared_ptr<Parameter> &parameter) {
        if (parameter && seen.insert(parameter.get()).second) found.push_back(parameter);
    };
    Walk walk;
    for (const Function *function : functions)
        for (const Node &root : all_expressions(*function)) walk(root, [&](const Node &node) { add(node->parameter); });
    for (const Function *output : outputs)
        for (const auto &buffer : output->output_buffers) add(buffer);

    for (size_t next = 0; next < found.size();) {
        // A constraint's mention owns nothing, but whatever owns the constrained parameter owns that one too.
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): `found` grows below.
        const std::shared_ptr<Parameter> owner = found[next++];
        std::vector<Node> constraints{owner->min_value, owner->max_value};
        for (const DimensionConstraint &dimension : owner->dimensions)
            constraints.insert(constraints.end(), {dimension.min, dimension.extent, dimension.stride});
        for (const Node &root : constraints) walk(root, [&](const Node &node) { add({owner, node->parameter.get()}); });
    }
    return found;
}

} // namespace

uint64_t next_revision() {
    return ++counter();
}

uint64_t latest_revision() {
    return counter();
}

uint64_t pipeline_revision(const std::vector<const Function *> &outputs) {
    const std::vector<const Function *> functions = reachable_functions(outputs);
    uint64_t newest = 0;
    for (const Function *function : functions) {
        newest = std::max(newest, function->revision);
        for (const auto &level : {function->schedule.compute, function->schedule.store, function->schedule.hoist})
            if (level) newest = std::max(newest, level->revision);
        for (const Definition &stage : function->stages)
            if (const auto &level = stage.schedule.pairing.level) newest = std::max(newest, level->revision);
    }
    for (const auto &parameter : parameters_of(outputs, functions)) newest = std::max(newest, parameter->revision);
    return newest;
}

std::vector<std::shared_ptr<Parameter>> pipeline_parameters(const std::vector<const Function *> &outputs) {
    return parameters_of(outputs, reachable_functions(outputs));
}

} // namespace heddle::lang
