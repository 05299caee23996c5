#include "emulator/memory.h"

#include <algorithm>
#include <map>
#include <mutex>

#include <unistd.h>

namespace heddle::emulator {

namespace {

constexpr uint64_t alignment = 256;

struct Heap {
    std::mutex mutex;
    std::map<uint64_t, std::shared_ptr<Storage>> allocations;
    uint64_t next_address = uint64_t{1} << 62; // Outside every host's address space.
};

/// Never destroyed, as a static Buffer frees its device memory while the process exits.
Heap &heap() {
    static Heap &instance = *new Heap;
    return instance;
}

} // namespace

void Storage::forget(uint64_t offset, uint64_t count) {
    std::fill_n(bytes.data() + offset, count, junk);
    std::fill_n(poison.data() + offset, count, unwritten);
}

uint64_t host_memory_budget() {
    static const uint64_t budget = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 2;
    return budget;
}

uint64_t allocate_global(uint64_t bytes) {
    if (bytes > host_memory_budget() / (1 + sizeof(Poison))) throw std::bad_alloc();
    auto storage = std::make_shared<Storage>(bytes);
    const std::lock_guard lock(heap().mutex);
    storage->address = heap().next_address;
    heap().next_address += (bytes / alignment + 2) * alignment;
    heap().allocations.emplace(storage->address, storage);
    return storage->address;
}

void free_global(uint64_t address) {
    const std::lock_guard lock(heap().mutex);
    heap().allocations.erase(address);
}

std::shared_ptr<Storage> find_global(uint64_t address) {
    const std::lock_guard lock(heap().mutex);
    const auto after = heap().allocations.upper_bound(address);
    if (after == heap().allocations.begin()) return nullptr;
    const std::shared_ptr<Storage> &storage = std::prev(after)->second;
    return address - storage->address <= storage->size() ? storage : nullptr;
}

size_t count_global_allocations() {
    const std::lock_guard lock(heap().mutex);
    return heap().allocations.size();
}

} // namespace heddle::emulator
