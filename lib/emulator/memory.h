// The emulated device's memory: bytes, each with its Poison, at addresses that mean nothing to the host.
#pragma once

#include "emulator/program.h"

#include <memory>

namespace heddle::emulator {

struct Storage {
    uint64_t address = 0;
    std::vector<uint8_t> bytes;
    std::vector<Poison> poison;

    Storage() = default;
    explicit Storage(uint64_t size) : bytes(size, junk), poison(size, unwritten) {}

    uint64_t size() const { return bytes.size(); }
    void forget(uint64_t offset, uint64_t count);

    /// What unwritten memory holds. Not zero, which is too often the right answer.
    static constexpr uint8_t junk = 0xcd;
};

/// The most that one allocation, or one allocation's race records, may take of the host's memory. Past it the
/// emulator fails by itself, as the system would promise the memory and then kill the process for touching it.
uint64_t host_memory_budget();

// Global memory. Safe on any thread. An address is never given out twice, so a stale one finds nothing.

/// Throws std::bad_alloc.
uint64_t allocate_global(uint64_t bytes);
void free_global(uint64_t address);
/// The allocation that holds `address` or ends at it; null if there is none.
std::shared_ptr<Storage> find_global(uint64_t address);
size_t count_global_allocations();

} // namespace heddle::emulator
