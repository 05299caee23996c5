// For tests and tools: what a pipeline compiles to, and a way to run a module that was built or edited by hand.
//
// `dropped` selects a variant, as plan::Request::dropped_assumptions does. Nothing here but running needs a device:
// without one, plain `cuda` means capability 5.0, and with `emulate`, 9.0.
#pragma once

#include "ir/module.h"

#include <heddle/pipeline.h>

namespace heddle::driver {

/// Its arguments are those of Pipeline::infer_arguments(), and then the outputs.
ir::Module lowered_module(const Pipeline &pipeline, const Target &target, uint64_t dropped = 0);

/// What print_loop_nest() prints.
std::string loop_nest(const Pipeline &pipeline, SourceLocation where);

std::string host_assembly(const Pipeline &pipeline, const Target &target, uint64_t dropped = 0);

/// Empty if the pipeline has no kernel.
std::string ptx(const Pipeline &pipeline, const Target &target, uint64_t dropped = 0);

/// The assumptions that the variant run by this thread's last call had dropped; 0 for the fastest.
uint64_t last_variant();

/// Compiles `module`, without verifying it, and runs it once. arguments[i] points to a halide_buffer_t or a scalar.
/// A failed assumption is an error, as there is no other variant.
void run_module(const ir::Module &module, const Target &target, const std::vector<const void *> &arguments);

/// Likewise for what lowered_module() gave for `pipeline`, whose inputs take the values that are bound to them.
void run_module(const ir::Module &module, const Pipeline &pipeline, const Target &target,
                const RealizationArg &outputs);

} // namespace heddle::driver
