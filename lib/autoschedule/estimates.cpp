#include "autoschedule/estimates.h"

#include "lang/handles.h"
#include "plan/import.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::autoschedule {

namespace {

class Estimator {
public:
    Estimator(plan::Plan &plan, ReachAnalysis &reach, SourceLocation where)
        : plan_(plan), reach_(reach), where_(where) {}

    void add_scalar(const lang::Parameter &parameter) {
        if (const std::optional<double> value = value_of(parameter.estimate))
            set(argument_of(parameter).scalar, *value);
    }

    void add_input(const lang::Parameter &parameter, const Buffer<> &bound) {
        for (const auto [d, fields] : llvm::enumerate(argument_of(parameter).dimensions)) {
            const lang::Estimate &given = parameter.dimensions[d].estimate;
            std::optional<double> min = value_of(given.min), extent = value_of(given.extent);
            if (!min && bound.defined()) min = bound.dim(int(d)).min();
            if (!extent && bound.defined()) extent = bound.dim(int(d)).extent();
            set(fields.min.assumed, min.value_or(0));
            if (extent) set(fields.extent.assumed, *extent);
        }
    }

    void add_output(const lang::Function &output) {
        for (size_t d = 0; d < output.variables.size(); d++) {
            const lang::DimensionConstraint &constraint = output.output_buffers[0]->dimensions[d];
            const lang::DimensionSchedule &bound = output.schedule.dimensions[d];
            const std::optional<double> min =
                first_of({output.estimates[d].min, constraint.estimate.min, bound.bound_min, constraint.min});
            const std::optional<double> extent = first_of(
                {output.estimates[d].extent, constraint.estimate.extent, bound.bound_extent, constraint.extent});
            if (!extent || *extent < 1)
                refuse(ErrorKind::Schedule, where_,
                       fmt::format("The autoscheduler needs an estimate of the output {}, and its dimension {} has {}.",
                                   output.name, output.variables[d], extent ? "an empty one" : "none"),
                       fmt::format("Call {}.set_estimate({}, min, extent) with a typical size.", output.name,
                                   output.variables[d]));
            for (const auto &buffer : output.output_buffers) {
                set(argument_of(*buffer).dimensions[d].min.assumed, min.value_or(0));
                set(argument_of(*buffer).dimensions[d].extent.assumed, *extent);
            }
        }
    }

private:
    const ir::Argument &argument_of(const lang::Parameter &parameter) const {
        return plan_.module.arguments[plan_.signature.argument_of(parameter)];
    }

    void set(const ir::Symbol *symbol, double value) {
        reach_.set_estimate(symbol, value);
        known_.emplace_back(symbol, value);
    }

    /// An estimate may use those that were set before it.
    std::optional<double> value_of(const lang::Node &node) {
        if (!node) return {};
        ReachAnalysis so_far(plan_.program);
        for (const auto &[symbol, value] : known_) so_far.set_estimate(symbol, value);
        const Reach value = so_far(plan::Importer(plan_.signature).value(node));
        return value.unknown || !value.is_constant() ? std::nullopt : std::optional(value.low);
    }

    std::optional<double> first_of(std::initializer_list<lang::Node> nodes) {
        for (const lang::Node &node : nodes)
            if (const std::optional<double> value = value_of(node)) return value;
        return {};
    }

    plan::Plan &plan_;
    ReachAnalysis &reach_;
    SourceLocation where_;
    std::vector<std::pair<const ir::Symbol *, double>> known_;
};

} // namespace

void set_estimates(const plan::Request &original, plan::Plan &plan, ReachAnalysis &reach, SourceLocation where) {
    Estimator estimator(plan, reach, where);
    for (const auto &input : plan.request.inputs)
        if (!input->is_buffer) estimator.add_scalar(*input);
    for (const auto [input, own] : llvm::zip_equal(plan.request.inputs, original.inputs))
        if (input->is_buffer) estimator.add_input(*input, lang::Handles::bound_buffer(*own));
    for (const auto &output : plan.request.outputs) estimator.add_output(*output);
}

void require_estimate(const Reach &needed, const std::string &user, const plan::Plan &plan, SourceLocation where) {
    if (!needed.unknown) return;
    auto reject = [&](const std::string &what, const std::string &call) {
        refuse(ErrorKind::Schedule, where,
               fmt::format("The autoscheduler needs an estimate of {}, on which the work of {} depends.", what, user),
               fmt::format("Call {} with a typical value.", call));
    };
    for (const ir::Argument &argument : plan.module.arguments) {
        if (argument.scalar == needed.unknown) reject(argument.name, argument.name + ".set_estimate(value)");
        for (const auto [d, fields] : llvm::enumerate(argument.dimensions))
            if (fields.extent.assumed == needed.unknown)
                reject(fmt::format("dimension {} of {}", d, argument.name),
                       fmt::format("{}.dim({}).set_estimate(min, extent)", argument.name, d));
    }
}

Region output_region(const plan::Func &output, plan::Plan &plan, ReachAnalysis &reach) {
    Region region;
    for (const auto [d, fields] : llvm::enumerate(plan.module.arguments[output.argument].dimensions)) {
        auto is_constant = [&, d = d](ir::Op field) {
            return is_const(plan.signature.field_of(*output.source->output_buffers[0], field, int(d)));
        };
        const double min = reach(fields.min.assumed->expr).low;
        const bool is_steady = is_constant(ir::Op::BufferExtent);
        region.push_back({min, min + reach(fields.extent.assumed->expr).low - 1, is_steady,
                          is_steady && is_constant(ir::Op::BufferMin)});
    }
    return region;
}

} // namespace heddle::autoschedule
