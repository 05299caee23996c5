// Finds what a pipeline takes, and puts it in order.
#pragma once

#include "driver/machine.h"
#include "plan/request.h"

#include <heddle/pipeline.h>

namespace heddle::driver {

using Parameters = std::vector<std::shared_ptr<lang::Parameter>>;

/// Checks the outputs. The inputs are all that they and the requirements use: buffers first, and each kind in order
/// of name.
plan::Request make_request(const Pipeline &pipeline, SourceLocation where);

/// Moves the features that ask for tracing from the target to the request.
Target take_tracing(plan::Request &request, Target target);

/// Makes the inputs those that are `listed`, used or not, followed by the embedded Buffers that are not listed.
void order_inputs(plan::Request &request, const std::vector<Argument> &listed, SourceLocation where);

void set_machine(plan::Request &request, const Machine &machine);

/// A pointer to the halide_buffer_t or scalar now bound to each input. Throws if an ImageParam has no buffer.
std::vector<const void *> bound_values(const Parameters &inputs, SourceLocation where);

/// "a 2-dimensional buffer of uint8", "a scalar of float32". Any of the type and the dimensions may be unknown.
std::string describe_argument(bool is_buffer, halide_type_t type, int dimensions);

} // namespace heddle::driver
