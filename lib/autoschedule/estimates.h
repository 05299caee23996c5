// The sizes and values that a schedule is made for, from wherever the user gave them.
#pragma once

#include "autoschedule/reach.h"
#include "plan/plan.h"

namespace heddle::autoschedule {

/// `plan` is of a copy of `original`, whose bound buffers stand in for estimates of inputs.
void set_estimates(const plan::Request &original, plan::Plan &plan, ReachAnalysis &reach, SourceLocation where);

/// Refuses, naming the parameter, if `needed` lacks one's estimate.
void require_estimate(const Reach &needed, const std::string &user, const plan::Plan &plan, SourceLocation where);

/// What the caller will ask of an output.
Region output_region(const plan::Func &output, plan::Plan &plan, ReachAnalysis &reach);

} // namespace heddle::autoschedule
