#include "driver/snapshot.h"

#include "lang/handles.h"
#include "lang/nodes.h"
#include "lang/walk.h"

#include <fmt/core.h>
#include <heddle/effects.h>
#include <heddle/operators.h>
#include <llvm/ADT/STLExtras.h>

#include <functional>

namespace heddle::driver {

namespace {

using namespace lang;
using lang::Parameter;

/// Null unless `node` asks for the shape of one of `wholes`.
Node whole_shape(const WholeBuffers &wholes, const Node &node) {
    using enum ir::Op;
    const auto whole =
        std::ranges::find_if(wholes, [&](const WholeBuffer &any) { return any.buffer == node->parameter; });
    if (whole == wholes.end()) return nullptr;
    if (node->op == BufferMin) return make_constant(node->type, 0);
    if (node->op == BufferExtent) return make_constant(node->type, whole->dimensions[node->value].extent);
    if (node->op != BufferStride) return nullptr;
    uint64_t stride = 1;
    for (int d = 0; d < node->value; d++) stride *= whole->dimensions[d].extent;
    return make_constant(node->type, static_cast<int64_t>(stride));
}

std::vector<Node> requirements_of(const WholeBuffer &whole) {
    std::vector<Node> requirements;
    for (size_t d = 0; d < whole.dimensions.size(); d++) {
        const DimensionConstraint &constraint = whole.buffer->dimensions[d];
        const auto demand = [&](const char *what, const Node &wanted, int actual) {
            if (!wanted) return;
            const Expr value = Handles::expr(wanted, constraint.where);
            const Expr text(fmt::format("\"{}\" has the {} {} in dimension {}, but must have", whole.buffer->name, what,
                                        actual, d));
            requirements.push_back(
                Handles::node(require(Handles::expr(wanted, constraint.where) == actual, {0, text, value})));
        };
        demand("min", constraint.min, 0);
        demand("extent", constraint.extent, whole.dimensions[d].extent);
    }
    return requirements;
}

void release_constraints(const WholeBuffer &whole, Parameter &piece) {
    piece.host_alignment = 0;
    for (size_t d = 0; d < whole.dimensions.size(); d++) {
        piece.dimensions[d].stride = nullptr;
        if (whole.dimensions[d].is_cut) piece.dimensions[d].min = piece.dimensions[d].extent = nullptr;
    }
}

/// Copies each object when it is first reached, and later, without recursing, makes the copy refer to copies.
class Copier {
public:
    explicit Copier(const WholeBuffers &wholes) : wholes_(wholes) {}

    template <typename T>
    std::shared_ptr<T> copy(const std::shared_ptr<T> &original) {
        if (!original) return nullptr;
        std::shared_ptr<void> &known = copies_[original.get()];
        if (known) return std::static_pointer_cast<T>(known);
        auto made = std::make_shared<T>(*original);
        known = made;
        pending_.emplace_back([this, made] { redirect(made); });
        return made;
    }

    void finish() {
        while (!pending_.empty()) {
            const std::function<void()> next = std::move(pending_.back());
            pending_.pop_back();
            next();
        }
        // These name Funcs without using them, so they must not draw any into the copy.
        for (const std::shared_ptr<Function> &function : functions) {
            redirect_level(function->schedule.compute);
            redirect_level(function->schedule.store);
            redirect_level(function->schedule.hoist);
            for (Definition &stage : function->stages) {
                redirect_names(stage.schedule);
                for (Specialization &branch : stage.specializations) redirect_names(branch.schedule);
            }
            for (auto &redirection : function->redirections) redirection.first = find(redirection.first).get();
            for (const Function *&callee : function->written_callees) callee = find(callee).get();
            std::erase(function->written_callees, nullptr);
            if (auto origin = find(function->factored_from.lock().get())) function->factored_from = origin;
        }
    }

    void redirect(Node &root) {
        root = rewrite_(root, [&](const Node &node) -> Node {
            if (!node->function && !node->parameter && !node->domain) return node;
            if (Node constant = whole_shape(wholes_, node)) return constant;
            auto made = std::make_shared<ExprNode>(*node);
            made->function = copy(node->function);
            made->parameter = copy(node->parameter);
            made->domain = copy(node->domain);
            return made;
        });
    }

    std::vector<std::shared_ptr<Function>> functions;
    std::vector<std::shared_ptr<Parameter>> parameters;

private:
    std::shared_ptr<Function> find(const Function *original) const {
        return std::static_pointer_cast<Function>(copies_.lookup(original));
    }

    void redirect_level(std::shared_ptr<const Level> &level) const {
        if (!level) return;
        auto made = std::make_shared<Level>(*level);
        if (auto function = find(level->function.lock().get())) made->function = function;
        level = std::move(made);
    }

    void redirect_names(StageSchedule &schedule) const {
        redirect_level(schedule.pairing.level);
        const auto redirect_source = [&](Source &source) {
            source.function = find(source.function.lock().get());
            source.buffer = std::static_pointer_cast<lang::Parameter>(copies_.lookup(source.buffer.lock().get()));
        };
        for (Prefetch &prefetch : schedule.prefetches) redirect_source(prefetch.source);
        for (Source &source : schedule.streaming.loads) redirect_source(source);
    }

    void redirect(const std::shared_ptr<Domain> &domain) {
        for (DomainVariable &variable : domain->variables) {
            redirect(variable.min);
            redirect(variable.extent);
        }
        redirect(domain->predicate);
        domain->twin = copy(domain->twin);
    }

    void redirect(Estimate &estimate) {
        redirect(estimate.min);
        redirect(estimate.extent);
    }

    void redirect(const std::shared_ptr<Parameter> &parameter) {
        parameters.push_back(parameter);
        for (DimensionConstraint &dimension : parameter->dimensions) {
            for (Node *node : {&dimension.min, &dimension.extent, &dimension.stride}) redirect(*node);
            redirect(dimension.estimate);
        }
        for (Node *node : {&parameter->min_value, &parameter->max_value, &parameter->estimate}) redirect(*node);
        parameter->group.reset();
        if (!parameter->is_embedded) parameter->buffer = nullptr;
    }

    void redirect(StageSchedule &schedule) {
        for (auto &step : schedule.steps) {
            if (auto *split = std::get_if<Split>(&step)) redirect(split->factor);
        }
        for (Prefetch &prefetch : schedule.prefetches) redirect(prefetch.offset);
    }

    void redirect(Definition &definition) {
        for (Node &node : definition.coordinates) redirect(node);
        for (Node &node : definition.values) redirect(node);
        for (PointStore &store : definition.earlier_stores) {
            for (Node &node : store.coordinates) redirect(node);
            for (Node &node : store.values) redirect(node);
        }
        redirect(definition.predicate);
        definition.domain = copy(definition.domain);
        redirect(definition.schedule);
        for (Specialization &branch : definition.specializations) {
            redirect(branch.condition);
            redirect(branch.schedule);
        }
    }

    void redirect(const std::shared_ptr<Function> &function) {
        functions.push_back(function);
        for (Definition &stage : function->stages) redirect(stage);
        for (DimensionSchedule &dimension : function->schedule.dimensions) {
            for (Node *node : DimensionSchedule::expressions(dimension)) redirect(*node);
        }
        redirect(function->schedule.ring);
        redirect(function->schedule.eviction_key);
        for (Estimate &estimate : function->estimates) redirect(estimate);
        for (auto &buffer : function->output_buffers) buffer = copy(buffer);
        for (auto &redirection : function->redirections) redirection.second = copy(redirection.second);
        function->global_wrapper = copy(function->global_wrapper);
        function->compiled = nullptr;
    }

    const WholeBuffers &wholes_;
    Rewrite rewrite_;
    llvm::DenseMap<const void *, std::shared_ptr<void>> copies_;
    std::vector<std::function<void()>> pending_;
};

} // namespace

Snapshot::Snapshot(const plan::Request &original, const WholeBuffers &wholes) : request_(original) {
    for (const WholeBuffer &whole : wholes) llvm::append_range(request_.requirements, requirements_of(whole));
    const std::vector<Node> roots = request_.requirements; // They must outlive the copier.
    const std::lock_guard lock(function_mutex);
    Copier copier(wholes);
    for (const WholeBuffer &whole : wholes) release_constraints(whole, *copier.copy(whole.buffer));
    for (auto &output : request_.outputs) output = copier.copy(output);
    for (auto &input : request_.inputs) input = copier.copy(input);
    for (Node &requirement : request_.requirements) copier.redirect(requirement);
    copier.finish();
    functions_ = std::move(copier.functions);
    parameters_ = std::move(copier.parameters);
}

// Every reference between copies owns, so wrappers and constraints make cycles, which emptying them breaks.
Snapshot::~Snapshot() {
    for (const auto &function : functions_) *function = {};
    for (const auto &parameter : parameters_) *parameter = {};
}

} // namespace heddle::driver
