// The small classes that Runtime::Buffer is made with.
#pragma once

#include <heddle/error.h>
#include <heddle/halide_abi.h>

#include <cstdio>
#include <initializer_list>
#include <string>
#include <type_traits>

namespace heddle::Runtime {

using AllocateFunction = void *(*)(size_t);
using DeallocateFunction = void (*)(void *);

enum class BufferDeviceOwnership : int {
    Allocated = HEDDLE_HALIDE_ALLOCATED,
    WrappedNative = HEDDLE_HALIDE_WRAPPED,
    Unmanaged,
    AllocatedDeviceAndHost,
    Cropped = HEDDLE_HALIDE_CROPPED,
};

/// Throws RuntimeError, with the runtime's message, if `status` from the C ABI is an error.
inline void check_status(int status) {
    if (status < 0) throw RuntimeError(static_cast<ErrorKind>(-1 - status), heddle_last_error());
}

/// A halide_buffer_t in the form that the C ABI takes, for the length of a call. It borrows from the buffer.
class NativeView {
public:
    NativeView() {} // NOLINT(modernize-use-equals-default): leaves the large shape uninitialised.
    explicit NativeView(const halide_buffer_t *buffer, bool for_device = false, heddle_context *context = nullptr) {
        bind(buffer, for_device, context);
    }
    NativeView(const NativeView &) = delete;
    NativeView &operator=(const NativeView &) = delete;

    /// `for_device` says that the call may use a GPU.
    heddle_buffer *bind(const halide_buffer_t *buffer, bool for_device = false, heddle_context *context = nullptr) {
        source_ = const_cast<halide_buffer_t *>(buffer);
        view_.dim = shape_;
        check_status(heddle_buffer_from_halide(context, source_, for_device, &view_));
        return &view_;
    }
    heddle_buffer *get() { return &view_; }

    /// After a pipeline's call: hands back the answer to a bounds query, and the dirty flag.
    void finish() { check_status(heddle_buffer_to_halide(nullptr, &view_, source_)); }

private:
    halide_buffer_t *source_;
    heddle_buffer view_;
    heddle_dimension shape_[HEDDLE_MAX_DIMENSIONS];
};

namespace detail {

// Messages are made without std::string, whose code every program that uses a buffer would have to compile.

/// Each % in `format` takes the next value.
[[noreturn]] __attribute__((cold, noinline)) inline void fail(ErrorKind kind, const char *format,
                                                              std::initializer_list<long long> values = {}) {
    constexpr int longest_number = 21;
    char text[256] = {};
    const long long *value = values.begin();
    for (char *end = text; *format && end + longest_number < text + sizeof text; ++format) {
        if (*format == '%')
            end += std::snprintf(end, longest_number, "%lld", *value++);
        else
            *end++ = *format;
    }
    throw RuntimeError(kind, text);
}

struct TypeName {
    char text[12] = "bool";

    explicit TypeName(halide_type_t type) {
        const char *names[] = {"int", "uint", "float", "handle", "bfloat"};
        if (type.bits != 1)
            std::snprintf(text, sizeof text, "%.7s%d", type.code <= halide_type_bfloat ? names[type.code] : "unknown",
                          type.bits);
    }
};

inline std::string type_name(halide_type_t type) {
    return TypeName(type).text;
}

[[noreturn]] __attribute__((cold, noinline)) inline void fail_type(halide_type_t held, halide_type_t wanted) {
    char text[160];
    std::snprintf(text, sizeof text,
                  "A buffer of %s cannot be used as one of %s.\n"
                  "Declare the Buffer with the type that it holds, or cast in the pipeline.",
                  TypeName(held).text, TypeName(wanted).text);
    throw RuntimeError(ErrorKind::Argument, text);
}

class BufferDimension {
public:
    explicit BufferDimension(const halide_dimension_t &dimension) : dimension_(dimension) {}
    int min() const { return dimension_.min; }
    int extent() const { return dimension_.extent; }
    int max() const { return dimension_.min + (dimension_.extent - 1); }
    int64_t wide_stride() const { return dimension_.wide_stride(); }
    /// Throws if it needs more than 32 bits.
    int stride() const {
        if (dimension_.flags)
            fail(ErrorKind::Resource, "The stride % does not fit an int.\nCall wide_stride().", {wide_stride()});
        return dimension_.stride;
    }

    /// `for (int x : buffer.dim(0))` visits the coordinates.
    struct iterator {
        int64_t coordinate;
        int operator*() const { return static_cast<int>(coordinate); }
        bool operator!=(const iterator &other) const { return coordinate != other.coordinate; }
        iterator &operator++() {
            ++coordinate;
            return *this;
        }
    };
    iterator begin() const { return {min()}; }
    iterator end() const { return {int64_t{min()} + extent()}; }

private:
    halide_dimension_t dimension_;
};

/// One for the process, whichever library allocates.
struct HEDDLE_EXPORT DefaultAllocator {
    static inline AllocateFunction allocate = nullptr;
    static inline DeallocateFunction deallocate = nullptr;
};

/// What a device method takes last: a heddle_context, a JITUserContext, or a pointer of the program's own, as Halide
/// allows, which means the defaults.
class ContextArgument {
public:
    ContextArgument(heddle_context *context = nullptr) : given_(context) {}
    template <typename User, std::enable_if_t<!std::is_convertible_v<User *, heddle_context *>, int> = 0>
    ContextArgument(User *user) {
        take_stream(user, 0);
    }

    /// Null unless something was chosen, so that inside an extern function the running call's stream is used.
    heddle_context *get() { return given_ || (!own_.stream && own_.device_ordinal == 0) ? given_ : &own_; }
    /// A copy for `device`, unless that is null.
    heddle_context on(const heddle_device_interface *device) {
        heddle_context result = given_ ? *given_ : own_;
        if (device) result.device_interface = device;
        return result;
    }

private:
    template <typename User>
    auto take_stream(User *user, int) -> decltype(void(user->stream), void(user->device_ordinal)) {
        if (!user) return;
        own_.stream = user->stream;
        own_.device_ordinal = user->device_ordinal;
    }
    void take_stream(const void *, long) {}

    heddle_context *given_ = nullptr;
    heddle_context own_{};
};

} // namespace detail
} // namespace heddle::Runtime
