// What every parameter has, and its description as an Argument.
#include "lang/define.h"
#include "lang/parameter_data.h"

#include <algorithm>

namespace heddle {

using namespace lang;

namespace {

bool are_alike(const Expr &a, const Expr &b) {
    if (!a.defined() || !b.defined()) return a.defined() == b.defined();
    const auto text = [](const Expr &expr) { return to_string(Handles::node(expr), 1 << 20); };
    return a.same_as(b) || (a.type() == b.type() && text(a) == text(b));
}

} // namespace

heddle::Parameter::Parameter(Type type, bool is_buffer, int dimensions, const std::string &name, SourceLocation where) {
    if (dimensions < 0 || dimensions > HEDDLE_MAX_DIMENSIONS)
        refuse_definition(where, fmt::format("A buffer cannot have {} dimensions.", dimensions),
                          fmt::format("Give from 0 to {}.", HEDDLE_MAX_DIMENSIONS));
    if (!is_buffer && dimensions != 0)
        refuse_definition(where, "A scalar Parameter cannot have dimensions.", "Give 0, or make it a buffer.");
    parameter_ = make_parameter(checked_type(type, where), is_buffer, dimensions, name, where);
}

const std::string &heddle::Parameter::name() const {
    return data_of(*this).name;
}
Type heddle::Parameter::type() const {
    return to_public(data_of(*this).type);
}
bool heddle::Parameter::is_buffer() const {
    return data_of(*this).is_buffer;
}
int heddle::Parameter::dimensions() const {
    return static_cast<int>(data_of(*this).dimensions.size());
}

Argument::Argument(const heddle::Parameter &parameter)
    : Argument(parameter.name(),
               !parameter.is_buffer()         ? InputScalar
               : data_of(parameter).is_output ? OutputBuffer
                                              : InputBuffer,
               parameter.type(), parameter.dimensions(), parameter.get_argument_estimates()) {}

ArgumentEstimates heddle::Parameter::get_argument_estimates() const {
    ArgumentEstimates estimates;
    for (int i = 0; i < dimensions(); i++)
        estimates.buffer_estimates.emplace_back(min_constraint_estimate(i), extent_constraint_estimate(i));
    if (is_buffer()) return estimates;
    const ir::Type own = data_of(*this).type;
    estimates.scalar_def = Handles::expr(make_constant(own, 0));
    estimates.scalar_min = min_value();
    estimates.scalar_max = max_value();
    estimates.scalar_estimate = estimate();
    return estimates;
}

bool ArgumentEstimates::operator==(const ArgumentEstimates &other) const {
    return are_alike(scalar_def, other.scalar_def) && are_alike(scalar_min, other.scalar_min) &&
           are_alike(scalar_max, other.scalar_max) && are_alike(scalar_estimate, other.scalar_estimate) &&
           std::ranges::equal(buffer_estimates, other.buffer_estimates, [](const Range &a, const Range &b) {
               return are_alike(a.min, b.min) && are_alike(a.extent, b.extent);
           });
}

} // namespace heddle
