#include "support/guarded_buffer.h"

#include <algorithm>

namespace heddle::test {
namespace {

size_t bytes_spanned(Type type, const Shape &shape) {
    size_t elements = 1;
    for (const halide_dimension_t &d : shape) {
        if (d.extent == 0) return 0;
        elements += static_cast<size_t>(d.extent - 1) * std::abs(d.stride);
    }
    return elements * type.bytes();
}

} // namespace

Shape dense(const std::vector<std::pair<int, int>> &box) {
    Shape shape;
    int stride = 1;
    for (const auto &[min, extent] : box) {
        shape.emplace_back(min, extent, stride);
        stride *= std::max(extent, 1);
    }
    return shape;
}

GuardedBuffer::GuardedBuffer(Type type, const Shape &shape, Against side)
    : size_(bytes_spanned(type, shape)), memory_(size_, side) {
    std::byte *origin = memory_.data();
    for (const halide_dimension_t &d : shape) {
        if (d.stride < 0 && size_ > 0) origin -= int64_t{d.stride} * (d.extent - 1) * type.bytes();
    }
    buffer_ = Buffer<>(type, origin, static_cast<int>(shape.size()), shape.data());
}

bool GuardedBuffer::canaries_are_whole() const {
    buffer_.copy_to_host();
    const std::span<std::byte> all = memory_.accessible();
    std::vector<std::byte> rest(all.begin(), all.end());
    const int bytes = buffer_.type().bytes();
    for_each_element(buffer_, [&](const std::vector<int32_t> &, const std::byte *element) {
        std::fill_n(rest.begin() + (element - all.data()), bytes, GuardedMemory::canary);
    });
    return std::ranges::count(rest, GuardedMemory::canary) == std::ssize(rest);
}

void for_each_element(const Buffer<> &buffer,
                      const std::function<void(const std::vector<int32_t> &, const std::byte *)> &visit) {
    const Runtime::Buffer<const void> view = *buffer.get();
    const auto *origin = static_cast<const std::byte *>(view.data());
    std::vector<int32_t> point(view.dimensions());
    for (size_t i = 0, count = view.number_of_elements(); i < count; i++) {
        int64_t offset = 0;
        size_t rest = i;
        for (int d = 0; d < view.dimensions(); rest /= view.extent(d++)) {
            const auto position = static_cast<int32_t>(rest % view.extent(d));
            point[d] = view.min(d) + position;
            offset += position * view.dim(d).wide_stride();
        }
        visit(point, origin + offset * view.type().bytes());
    }
}

} // namespace heddle::test
