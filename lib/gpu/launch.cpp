#include "gpu/launch.h"

#include "gpu/barriers.h"
#include "gpu/shared_memory.h"
#include "ir/arena.h"
#include "ir/walk.h"
#include "support/diagnostics.h"

namespace heddle::gpu {

using namespace ir;

namespace {

int64_t max_shared_bytes(int capability) {
    if (capability >= 120 || capability == 86 || capability == 89) return 99 << 10;
    if (capability >= 90) return 227 << 10;
    if (capability >= 80) return 163 << 10;
    if (capability >= 75) return 64 << 10;
    return capability >= 70 ? 96 << 10 : 48 << 10;
}

Stmt take_device_allocations(const Stmt &original, std::vector<Allocate> &taken) {
    Stmt stmt = map_children(original, [&](const Stmt &child) { return take_device_allocations(child, taken); });
    const auto *allocation = as<Allocate>(stmt);
    if (!allocation || allocation->buffer->memory != Memory::Device) return stmt;
    taken.push_back(*allocation);
    return allocation->body;
}

} // namespace

Stmt finish_launch(Launch launch, int capability, SourceLocation where) {
    Arena &arena = launch.threads[0].arena();
    for (size_t axis = 0; axis < 3; axis++) {
        if (launch.block_index[axis]) continue;
        launch.block_index[axis] = arena.new_symbol("block", index_type, {0, 0});
        launch.blocks[axis] = arena.index(1);
    }
    SharedMemory shared = place_shared_memory(launch.body, arena);
    launch.shared_bytes = shared.bytes;
    if (shared.bytes->range.min > max_shared_bytes(capability))
        refuse(ErrorKind::Schedule, where,
               fmt::format(
                   "the kernel of {} needs {} bytes of shared memory, for {}, but the limit at capability {}.{} is {}.",
                   launch.name, shared.bytes->range.min, join(shared.names), capability / 10, capability % 10,
                   max_shared_bytes(capability)),
               "Use a smaller tile, or compute those Funcs at the root or inside the thread loops.");

    std::vector<Allocate> scratch;
    launch.body = take_device_allocations(place_barriers(launch.body, shared), scratch);
    Stmt result = make(std::move(launch));
    for (Allocate &allocation : scratch) {
        allocation.body = result;
        result = make(allocation);
    }
    return result;
}

} // namespace heddle::gpu
