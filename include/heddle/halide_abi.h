// Halide's buffer structures, field for field, and their conversion to Heddle's. Valid C11 and C++17.
// docs/runtime.md explains how the two relate.
#pragma once

#include <heddle/runtime.h>

// A macro, so that `struct halide_device_interface_t` works too.
#define halide_device_interface_t heddle_device_interface

#ifdef __cplusplus
enum halide_type_code_t : uint8_t {
#else
enum halide_type_code_t {
#endif
    halide_type_int = HEDDLE_TYPE_INT,
    halide_type_uint = HEDDLE_TYPE_UINT,
    halide_type_float = HEDDLE_TYPE_FLOAT,
    halide_type_handle = HEDDLE_TYPE_HANDLE,
    halide_type_bfloat = HEDDLE_TYPE_BFLOAT,
};
typedef enum halide_type_code_t halide_type_code_t;

typedef struct halide_type_t {
#ifdef __cplusplus
    halide_type_code_t code = halide_type_int;
    uint8_t bits = 0;
    uint16_t lanes = 0;

    constexpr halide_type_t() = default;
    constexpr halide_type_t(halide_type_code_t code, uint8_t bits, uint16_t lanes = 1)
        : code(code), bits(bits), lanes(lanes) {}
    constexpr halide_type_t(heddle_type type)
        : halide_type_t(static_cast<halide_type_code_t>(type.code), type.bits, type.lanes) {}
    constexpr operator heddle_type() const { return {code, bits, lanes}; }

    constexpr int bytes() const { return (bits + 7) / 8; }
    constexpr halide_type_t with_lanes(uint16_t count) const { return {code, bits, count}; }
    constexpr halide_type_t element_of() const { return with_lanes(1); }
    constexpr uint32_t as_u32() const { return code + bits * 0x100U + lanes * 0x10000U; }
    constexpr bool operator==(const halide_type_t &other) const { return as_u32() == other.as_u32(); }
    constexpr bool operator!=(const halide_type_t &other) const { return as_u32() != other.as_u32(); }
    constexpr bool operator<(const halide_type_t &other) const { return as_u32() < other.as_u32(); }
#else
    uint8_t code, bits;
    uint16_t lanes;
#endif
} halide_type_t;

typedef struct halide_dimension_t {
#ifdef __cplusplus
    int32_t min = 0, extent = 0, stride = 0;
    uint32_t flags = 0; ///< In a Runtime::Buffer, the multiple of 2^32 by which the true stride exceeds `stride`.

    constexpr halide_dimension_t() = default;
    constexpr halide_dimension_t(int32_t min, int32_t extent, int64_t wide, uint32_t flags = 0)
        : min(min), extent(extent), stride(static_cast<int32_t>(wide)),
          flags(flags + static_cast<uint32_t>((static_cast<uint64_t>(wide) - static_cast<uint64_t>(stride)) >> 32)) {}

    constexpr int64_t wide_stride() const {
        return static_cast<int64_t>(static_cast<uint64_t>(stride) + (static_cast<uint64_t>(flags) << 32));
    }
    constexpr bool operator==(const halide_dimension_t &other) const {
        return min == other.min && extent == other.extent && wide_stride() == other.wide_stride();
    }
    constexpr bool operator!=(const halide_dimension_t &other) const { return !(*this == other); }
#else
    int32_t min, extent, stride;
    uint32_t flags;
#endif
} halide_dimension_t;

typedef enum { halide_buffer_flag_host_dirty = 1, halide_buffer_flag_device_dirty = 2 } halide_buffer_flags;

/// Set beside halide_buffer_flag_device_dirty when it was the runtime, not the caller, that set it.
#define HEDDLE_HALIDE_FLAG_REPORTED ((uint64_t)1 << 32)

typedef struct halide_buffer_t {
    uint64_t device; ///< A heddle_storage pointer, or 0. Never a device address.
    const struct halide_device_interface_t *device_interface; ///< With `device`, a heddle_halide_holder().
    uint8_t *host;
    uint64_t flags;
    halide_type_t type;
    int32_t dimensions;
    halide_dimension_t *dim;
    void *padding;

#ifdef __cplusplus
    heddle_storage *storage() const {
        return reinterpret_cast<heddle_storage *>(device); // NOLINT(performance-no-int-to-ptr)
    }
    /// Only for a buffer with storage().
    uint32_t freshness() const { return __atomic_load_n(reinterpret_cast<uint32_t *>(storage()), __ATOMIC_ACQUIRE); }

    bool get_flag(halide_buffer_flags flag) const {
        const bool of_host = flag == halide_buffer_flag_host_dirty;
        if ((flags & flag) && (of_host || !(flags & HEDDLE_HALIDE_FLAG_REPORTED))) return true;
        return device && freshness() == (of_host ? HEDDLE_HOST_NEWER : HEDDLE_DEVICE_NEWER);
    }
    void set_flag(halide_buffer_flags flag, bool value) {
        if (flag == halide_buffer_flag_device_dirty) flags &= ~HEDDLE_HALIDE_FLAG_REPORTED;
        flags = value ? flags | flag : flags & ~static_cast<uint64_t>(flag);
    }
    bool host_dirty() const { return get_flag(halide_buffer_flag_host_dirty); }
    bool device_dirty() const { return get_flag(halide_buffer_flag_device_dirty); }
    void set_host_dirty(bool value = true) { set_flag(halide_buffer_flag_host_dirty, value); }
    void set_device_dirty(bool value = true) { set_flag(halide_buffer_flag_device_dirty, value); }
    bool is_bounds_query() const { return !host && !device; }
    inline int device_sync(void *user_context = nullptr);

    size_t number_of_elements() const {
        size_t count = 1;
        for (int d = 0; d < dimensions; ++d) count *= static_cast<size_t>(dim[d].extent);
        return count;
    }
    /// In elements from `host`: the lowest address, and one past the highest. Both are 0 for an empty buffer.
    ptrdiff_t begin_offset() const { return number_of_elements() ? reach(false) : 0; }
    ptrdiff_t end_offset() const { return number_of_elements() ? reach(true) + 1 : 0; }
    uint8_t *begin() const { return host + begin_offset() * type.bytes(); }
    uint8_t *end() const { return host + end_offset() * type.bytes(); }
    size_t size_in_bytes() const { return static_cast<size_t>(end_offset() - begin_offset()) * type.bytes(); }
    uint8_t *address_of(const int *position) const {
        ptrdiff_t offset = 0;
        for (int d = 0; d < dimensions; ++d) offset += (ptrdiff_t{position[d]} - dim[d].min) * dim[d].wide_stride();
        return host + offset * type.bytes();
    }

private:
    ptrdiff_t reach(bool upwards) const {
        ptrdiff_t offset = 0;
        for (int d = 0; d < dimensions; ++d)
            if ((dim[d].wide_stride() > 0) == upwards) offset += (dim[d].extent - 1) * dim[d].wide_stride();
        return offset;
    }
#endif
} halide_buffer_t;

#ifdef __cplusplus
extern "C" {
#endif

/// The value of `device_interface` that says who holds the reference in `device`: a Runtime::Buffer, or else the
/// structure itself, until halide_device_free.
HEDDLE_API const heddle_device_interface *heddle_halide_holder(int is_runtime_buffer);

/// Before a call: fills `to`, whose `dim` must have room, and acts on the dirty flags that the caller has set. With
/// `for_device`, a buffer of plain host memory is first given storage. `to` borrows that storage.
HEDDLE_API int heddle_buffer_from_halide(heddle_context *context, halide_buffer_t *from, int for_device,
                                         heddle_buffer *to);

/// After a call: gives `to` the answer if it was a bounds query, and otherwise its device_dirty flag.
HEDDLE_API int heddle_buffer_to_halide(heddle_context *context, const heddle_buffer *from, halide_buffer_t *to);

// What halide_copy_to_host, halide_device_free and their like do. Each converts, calls the heddle_buffer_ function,
// and converts back.

HEDDLE_API int heddle_halide_copy(halide_buffer_t *buffer, int to_side, const heddle_device_interface *device);
HEDDLE_API int heddle_halide_wrap_device(halide_buffer_t *buffer, const heddle_device_interface *device,
                                         uint64_t address);
HEDDLE_API int heddle_halide_device_sync(halide_buffer_t *buffer);
/// Copies nothing back to a plain structure, whose host memory may already be gone.
HEDDLE_API int heddle_halide_device_free(halide_buffer_t *buffer);
/// Fills all of `to`, which `from` must cover, and leaves it on `device`, or with null on the host.
HEDDLE_API int heddle_halide_buffer_copy(halide_buffer_t *from, const heddle_device_interface *device,
                                         halide_buffer_t *to);
/// Makes the device copy current, and says where its element at the mins is. 0 if there is no such copy.
HEDDLE_API uint64_t heddle_halide_device_address(halide_buffer_t *buffer);
HEDDLE_API int heddle_halide_device_sync_all(const heddle_device_interface *device);

enum { HEDDLE_HALIDE_ALLOCATED = 0, HEDDLE_HALIDE_WRAPPED = 1, HEDDLE_HALIDE_CROPPED = 4 };
/// Whether the buffer's device copy is the runtime's, the caller's, or a part of either.
HEDDLE_API int heddle_halide_device_ownership(halide_buffer_t *buffer);

#ifdef __cplusplus
}

inline int halide_buffer_t::device_sync(void * /*user_context*/) {
    return heddle_halide_device_sync(this);
}
#endif
