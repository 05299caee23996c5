// The buffers that a pipeline's outputs are written to.
#pragma once

#include <heddle/buffer.h>

namespace heddle {

/// One buffer for each tuple element of each output.
class HEDDLE_EXPORT Realization {
public:
    explicit Realization(const Buffer<> &only) : buffers_{only} {}
    explicit Realization(std::initializer_list<Buffer<>> buffers) : buffers_(buffers) {}
    explicit Realization(std::vector<Buffer<>> buffers) : buffers_(std::move(buffers)) {}

    size_t size() const { return buffers_.size(); }
    Buffer<> &operator[](size_t index);
    const Buffer<> &operator[](size_t index) const;
    /// For a Realization of one buffer.
    template <typename T, int Dims>
    operator Buffer<T, Dims>() const {
        return only();
    }
    int device_sync(Runtime::detail::ContextArgument context = {}) const;

private:
    const Buffer<> &only() const;

    std::vector<Buffer<>> buffers_;
};

/// Whatever realize() can write into. It borrows the buffers for the length of that call.
struct RealizationArg {
    RealizationArg(const Realization &realization) {
        for (size_t i = 0; i < realization.size(); i++) add(realization[i]);
    }
    template <typename T, int Dims, typename... Rest>
    RealizationArg(const Buffer<T, Dims> &first, const Rest &...rest) {
        add(first);
        (add(rest), ...);
    }
    template <typename T, int Dims, typename... Rest>
    RealizationArg(const Runtime::Buffer<T, Dims> &first, const Rest &...rest) {
        add(first);
        (add(rest), ...);
    }
    /// A template, so that `realize({0})` still means a size.
    template <typename Raw, std::enable_if_t<std::is_same_v<Raw, halide_buffer_t>, int> = 0>
    RealizationArg(Raw *raw) : buffers{raw} {}

    size_t size() const { return buffers.size(); }

    std::vector<halide_buffer_t *> buffers; ///< Null for an undefined Buffer.

private:
    template <typename T, int Dims>
    void add(const Runtime::Buffer<T, Dims> &buffer) {
        static_assert(!std::is_const_v<T>, "cannot realize into const elements");
        buffers.push_back(const_cast<halide_buffer_t *>(buffer.raw_buffer()));
    }
    template <typename T, int Dims>
    void add(const Buffer<T, Dims> &buffer) {
        buffer.defined() ? add(*buffer.get()) : buffers.push_back(nullptr);
    }
};

} // namespace heddle
