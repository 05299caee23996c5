// Packs a kernel's shared buffers into one block of memory. Buffers that are never live together share a bank of it.
#pragma once

#include "ir/arena.h"
#include "ir/stmt.h"

#include <llvm/ADT/DenseMap.h>

namespace heddle::gpu {

struct SharedMemory {
    ir::Expr bytes;
    /// For each buffer, the first one that was given the same addresses.
    llvm::DenseMap<const ir::Buffer *, const ir::Buffer *> first_tenant;
    std::vector<std::string> names;
};

/// Sets each Shared buffer's offset.
SharedMemory place_shared_memory(const ir::Stmt &body, ir::Arena &arena);

} // namespace heddle::gpu
