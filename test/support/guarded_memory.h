// Memory between two pages that fault on any access.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace heddle::test {

/// Which of the two guard pages the memory touches. Only a whole number of pages can touch both.
enum class Against : uint8_t { Start, End };

class GuardedMemory {
public:
    /// Fills the memory, and the slack between it and the other guard page, with a canary.
    GuardedMemory(size_t size, Against side);
    ~GuardedMemory();
    GuardedMemory(const GuardedMemory &) = delete;
    GuardedMemory &operator=(const GuardedMemory &) = delete;

    static constexpr std::byte canary{0xa5};

    /// Never null, even with a size of 0.
    std::byte *data() const { return data_; }
    /// All that lies between the guard pages.
    std::span<std::byte> accessible() const { return accessible_; }

private:
    std::span<std::byte> mapping_, accessible_;
    std::byte *data_;
};

} // namespace heddle::test
