// async and ring_buffer. An async Func gets a thread that starts where its storage does, and runs a copy of the loops
// from there down to its compute level. Counters keep it ahead of its readers, but never so far that it would overwrite
// what they have yet to read.
//
//   before:  for y: { produce g; consume g }
//   after:   fork:       for y: { wait for room; produce g; advance }
//            meanwhile:  for y: { advance; wait for g; consume g }
//
// Every wait is for something that comes earlier in the serial order, so the threads cannot deadlock.
#pragma once

#include "plan/regions.h"

namespace heddle::plan {

/// Sets each Instance's `ring_slot` and `async`.
void plan_threads_and_rings(Plan &plan, Regions &regions);

/// The innermost async Instance whose loops `level` is in, or null.
const Instance *thread_of(const Level *level);

} // namespace heddle::plan
