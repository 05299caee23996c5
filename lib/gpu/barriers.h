// Puts a barrier wherever one thread of a block could otherwise overtake another on the same physical storage: between
// a store and a later access, between a load and a later store, and on loop back edges.
//
// It runs while each stage is still one statement, because a statement never conflicts with itself: the plan gives
// all of an element's updates to one thread, and a shifted tail only stores the same value twice.
#pragma once

#include "gpu/shared_memory.h"

namespace heddle::gpu {

/// The barriers may be under guards that differ between threads, until converge_threads has run.
ir::Stmt place_barriers(const ir::Stmt &body, const SharedMemory &shared);

} // namespace heddle::gpu
