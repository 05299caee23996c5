// The statements that hand whole regions of storage to the runtime: extern stages, memoize, debug_to_file and the
// copies between host and device.
#pragma once

#include "lower/storage.h"

namespace heddle::lower {

/// One call of an extern stage's function, inside the loops that it does not run itself.
ir::Stmt call_extern_stage(plan::Plan &plan, const StorageMap &storage, const plan::Nest &nest);

/// For a memoized Instance, `production` runs only if the cache lacks its values, and then fills the cache.
ir::Stmt memoized(plan::Plan &plan, const StorageMap &storage, const plan::Instance &instance, ir::Stmt production);
/// Binds the hashes of the Buffers that memoized Funcs read.
ir::Stmt with_digests(plan::Plan &plan, const StorageMap &storage, ir::Stmt body);

/// debug_to_file and copy_to_device.
ir::Stmt after_production(const StorageMap &storage, const plan::Instance &instance);

} // namespace heddle::lower
