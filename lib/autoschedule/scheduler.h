// One pipeline being scheduled for one target: its graph, its search space, and the compiler's word on each schedule.
#pragma once

#include "autoschedule/choose.h"
#include "autoschedule/design.h"
#include "autoschedule/settings.h"
#include "driver/snapshot.h"

namespace heddle::autoschedule {

class Scheduler {
public:
    Scheduler(const Pipeline &pipeline, const Target &target, const Settings &settings, SourceLocation where);

    const plan::Request &request() const { return request_; }
    const Space &space() const { return space_; }

    /// Applies it to a copy of request().
    plan::Request scheduled(const driver::Snapshot &copy, const Script &script) const;
    /// Whether every variant of the pipeline compiles under it, with no launch that could be past a limit.
    bool accepts(const Script &script) const;
    /// The model's regions are estimates, so it may ask for what the compiler cannot prove legal. The groups that do
    /// are then made plain. Throws the compiler's own error if not even the schedule as it stands is legal.
    Script legal_script(Design &design) const;
    /// The design's inlining and its reductions' methods, and otherwise the usual loops at the root.
    Design made_plain(const Design &design) const;
    Chosen with_source(Script script) const;

private:
    bool lowers(const Script &script) const;

    Target target_;
    SourceLocation where_;
    plan::Request request_;
    Graph graph_;
    Bodies bodies_;
    Space space_;
};

} // namespace heddle::autoschedule
