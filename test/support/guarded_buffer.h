// A Buffer whose memory lies against a guard page, with a canary in every byte that is not an element's.
#pragma once

#include "support/guarded_memory.h"

#include <heddle/buffer.h>

#include <functional>

namespace heddle::test {

using Shape = std::vector<halide_dimension_t>;

/// Densely packed, from (min, extent) pairs.
Shape dense(const std::vector<std::pair<int, int>> &box);

class GuardedBuffer {
public:
    GuardedBuffer(Type type, const Shape &shape, Against side);

    const Buffer<> &buffer() const { return buffer_; }
    /// From the element with the lowest address to that with the highest.
    std::span<std::byte> storage() const { return {memory_.data(), size_}; }
    /// Whether nothing but the elements has been written. Brings the data to the host first.
    bool canaries_are_whole() const;

private:
    size_t size_;
    GuardedMemory memory_;
    Buffer<> buffer_;
};

/// Visits each element, on the host, with its coordinates.
void for_each_element(const Buffer<> &buffer,
                      const std::function<void(const std::vector<int32_t> &, const std::byte *)> &visit);

} // namespace heddle::test
