// At the root, each stage of a Func is a kernel that passes through memory. Inside a wrapper, as made by in(), they are
// one kernel and work in registers or shared memory. So the search is given wrappers as Funcs like any other. One that
// it leaves inlined is never made in the user's pipeline.
#pragma once

#include "autoschedule/freedom.h"

namespace heddle::autoschedule {

/// The Func of each wrapper.
using Wrapped = llvm::DenseMap<const lang::Function *, const lang::Function *>;

/// Wraps the Funcs with updates of a private copy of a pipeline for a GPU, and adds the wrappers to `freedoms`.
Wrapped wrap_updated_funcs(const plan::Request &copy, Freedoms &freedoms);

} // namespace heddle::autoschedule
