#include "support/guarded_memory.h"

#include <algorithm>
#include <new>
#include <sys/mman.h>
#include <unistd.h>

namespace heddle::test {

GuardedMemory::GuardedMemory(size_t size, Against side) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    const size_t rounded = (size + page - 1) / page * page;
    void *start = mmap(nullptr, rounded + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    mapping_ = {static_cast<std::byte *>(start), rounded + 2 * page};
    accessible_ = mapping_.subspan(page, rounded);
    if (mprotect(accessible_.data(), rounded, PROT_READ | PROT_WRITE) != 0) {
        munmap(mapping_.data(), mapping_.size());
        throw std::bad_alloc();
    }
    std::ranges::fill(accessible_, canary);
    data_ = accessible_.data() + (side == Against::End ? rounded - size : 0);
}

GuardedMemory::~GuardedMemory() {
    munmap(mapping_.data(), mapping_.size());
}

} // namespace heddle::test
