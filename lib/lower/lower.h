// The way from definitions and schedules to a verified module. lower.cpp lists the passes in order.
#pragma once

#include "ir/module.h"
#include "plan/outline.h"
#include "plan/request.h"

namespace heddle::lower {

/// Throws a CompileError for an illegal schedule or an unbounded index.
ir::Module lower(const plan::Request &request);

/// The text of Func::print_loop_nest.
std::string describe_loop_nest(const plan::Request &request);

plan::Outline outline(const plan::Request &request);

} // namespace heddle::lower
