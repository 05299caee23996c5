// Kernels written in CUDA C++, compiled while the program runs. docs/cuda_source.md is the reference.
#pragma once

#include <heddle/callable.h>

#include <string>
#include <vector>

namespace heddle {

namespace driver {
class SourceKernel;
}

struct CudaOptions {
    int device_ordinal = 0;         ///< The GPU that the kernel runs on.
    int capability = 0;             ///< Such as 90. With 0 it is the device's, so there must be one.
    std::vector<std::string> flags; ///< NVRTC's, such as "-DN=4".
};

/// The shape of one launch.
struct HEDDLE_EXPORT CudaGrid {
    struct Size {
        Size(int64_t x_size, int64_t y_size = 1, int64_t z_size = 1) : x(x_size), y(y_size), z(z_size) {}
        int64_t x, y, z;
    };

    CudaGrid(Size block_count, Size block_size, int64_t dynamic_shared_bytes = 0,
             SourceLocation location = SourceLocation::here())
        : blocks(block_count), threads(block_size), shared_bytes(dynamic_shared_bytes), where(location) {}

    /// The fewest blocks in x that cover `items`, if each thread takes `items_per_thread` of them.
    static CudaGrid cover(int64_t items, int block_size = 256, int items_per_thread = 1,
                          SourceLocation where = SourceLocation::here());

    Size blocks, threads;
    int64_t shared_bytes;
    SourceLocation where; ///< For the launch's errors.
};

namespace detail {

struct CudaArgument {
    enum class Kind : uint8_t { ReadBuffer, WrittenBuffer, Pointer, Integer, Float, Object };

    Kind kind;
    const void *value; ///< A halide_buffer_t, which is null for an undefined Buffer; or the value.
    size_t size = sizeof(uint64_t);
};

template <typename T>
CudaArgument cuda_argument(const T &value) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_array_v<T>,
                  "A kernel takes Buffers, and values that can be copied as bytes.");
    static_assert(!std::is_same_v<std::remove_cv_t<std::remove_pointer_t<T>>, halide_buffer_t>,
                  "Wrap the halide_buffer_t in a Buffer.");
    using Kind = CudaArgument::Kind;
    constexpr Kind kind = std::is_pointer_v<T> || std::is_null_pointer_v<T> ? Kind::Pointer
                          : std::is_floating_point_v<T>                     ? Kind::Float
                          : std::is_integral_v<T> || std::is_enum_v<T>      ? Kind::Integer
                                                                            : Kind::Object;
    return {kind, &value, sizeof(T)}; // NOLINT(bugprone-sizeof-expression): a pointer is passed as itself.
}
template <typename T>
CudaArgument cuda_buffer(const halide_buffer_t *buffer) {
    return {std::is_const_v<T> ? CudaArgument::Kind::ReadBuffer : CudaArgument::Kind::WrittenBuffer, buffer};
}
template <typename T, int Dims>
CudaArgument cuda_argument(const Buffer<T, Dims> &buffer) {
    return cuda_buffer<T>(buffer.defined() ? buffer.raw_buffer() : nullptr);
}
template <typename T, int Dims>
CudaArgument cuda_argument(const Runtime::Buffer<T, Dims> &buffer) {
    return cuda_buffer<T>(buffer.raw_buffer());
}

} // namespace detail

/// One `__global__` function, compiled by NVRTC for one device. It is immutable: copies share it, and any number of
/// threads may launch it at once.
class HEDDLE_EXPORT CudaKernel {
public:
    CudaKernel() = default;
    /// `name` is as C++ would spell it: "saxpy", or "blas::scale<float>".
    CudaKernel(const std::string &name, const std::string &source, const CudaOptions &options = {},
               SourceLocation where = SourceLocation::here());

    bool defined() const { return compiled_ != nullptr; }
    const std::string &name() const;
    int device_ordinal() const;
    /// NVRTC's warnings.
    const std::string &log() const;
    const std::string &ptx() const;

    /// Queues the kernel, and waits for no device. A buffer is passed as the device address of its element at the
    /// mins: a `Buffer<const T>` to be read, and any other to be read and written. All else is passed by value.
    template <typename... Args>
    void launch(const CudaGrid &grid, const Args &...arguments) const {
        launch(nullptr, grid, arguments...);
    }
    /// On the context's stream. Its device must be the kernel's.
    template <typename... Args>
    void launch(const JITUserContext *context, const CudaGrid &grid, const Args &...arguments) const {
        const std::array<detail::CudaArgument, sizeof...(Args)> described{detail::cuda_argument(arguments)...};
        run(context, grid, described.data(), described.size());
    }

private:
    friend class CudaKernelPool;

    const driver::SourceKernel &compiled(SourceLocation where = {}) const;
    void run(const JITUserContext *context, const CudaGrid &grid, const detail::CudaArgument *arguments,
             size_t count) const;

    std::shared_ptr<const driver::SourceKernel> compiled_;
};

/// Kernels by name and device. Copies share them, and any number of threads may use a pool at once.
class HEDDLE_EXPORT CudaKernelPool {
public:
    CudaKernelPool();
    CudaKernelPool(const CudaKernelPool &) = default;
    CudaKernelPool &operator=(const CudaKernelPool &) = default;
    ~CudaKernelPool() = default;

    /// The kernel that is kept, if it has this source and these options. Otherwise compiles one, and adds it.
    CudaKernel compile(const std::string &name, const std::string &source, const CudaOptions &options = {},
                       SourceLocation where = SourceLocation::here());
    /// Replaces any of the same name and device. A kernel that leaves the pool lives on in its other handles.
    void add(const CudaKernel &kernel, SourceLocation where = SourceLocation::here());
    /// Whether there was one.
    bool remove(const std::string &name, int device_ordinal = 0);

    /// Throws if there is none.
    CudaKernel get(const std::string &name, int device_ordinal = 0,
                   SourceLocation where = SourceLocation::here()) const;
    bool contains(const std::string &name, int device_ordinal = 0) const;
    size_t size(int device_ordinal = 0) const;

private:
    struct Contents;
    std::shared_ptr<Contents> contents_;
};

} // namespace heddle
