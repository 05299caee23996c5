// Another library's array, borrowed without a copy: by the buffer protocol, the CUDA array interface or DLPack.
#pragma once

#include "binding.h"
#include "dlpack.h"

namespace heddle::python {

/// Whether it offers any of the protocols. NumPy's scalars do not count.
bool is_array(nb::handle object);

/// Made, asked for its stream and destroyed with the GIL held.
class Lease {
public:
    static constexpr int host = -1;

    Lease() {} // NOLINT(modernize-use-equals-default): leaves the shape uninitialised.
    ~Lease();
    Lease(const Lease &) = delete;
    Lease &operator=(const Lease &) = delete;

    /// Call it once. `name` is for errors.
    void borrow(nb::handle array, std::string_view name);
    /// The same, when the library's current stream cannot change before stream() is asked.
    void borrow_for_one_call(nb::handle array, std::string_view name);

    /// The CUstream on which the array's library now works, if it says.
    std::optional<void *> stream() const;

    /// With the array's axes reversed. `host` is the address on `device`.
    heddle_buffer view{};
    int device = host;
    bool is_read_only = false;

private:
    void borrow_buffer(std::string_view name);
    void borrow_cuda_array(nb::handle interface, std::string_view name);
    void borrow_capsule(std::string_view name);
    void describe(const dlpack::Tensor &tensor, std::string_view name);
    /// Null strides mean a C array. Each of `strides` counts `stride_unit` bytes.
    void describe(void *data, Type type, int axes, const int64_t *shape, const int64_t *strides, int stride_unit,
                  std::string_view name);

    heddle_dimension shape_[HEDDLE_MAX_DIMENSIONS];
    nb::object array_;
    Py_buffer buffer_{};
    dlpack::Managed *managed_ = nullptr;
    dlpack::Versioned *versioned_ = nullptr;
    const dlpack::Exchange *exchange_ = nullptr;
    void *stream_when_borrowed_ = nullptr;
    bool has_cuda_interface_ = false, is_for_one_call_ = false;
};

} // namespace heddle::python
