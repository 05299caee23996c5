#include "lease.h"

#include "runtime/cuda_streams.h"

#include <fmt/core.h>
#include <nanobind/stl/pair.h>

#include <bit>

namespace heddle::python {

namespace {

[[noreturn]] void refuse_array(std::string_view name, const std::string &fault, const std::string &remedy) {
    fail(ErrorKind::Argument, fmt::format("The array{} {}.", name.empty() ? "" : fmt::format(" \"{}\"", name), fault),
         remedy);
}

/// `kind` is one of NumPy's letters.
Type element_type(char kind, int64_t bytes, std::string_view spelling, std::string_view name) {
    const bool is_usual = bytes > 0 && bytes <= 8 && std::has_single_bit(static_cast<uint64_t>(bytes));
    const int bits = is_usual ? static_cast<int>(8 * bytes) : 0;
    if (kind == 'b' && bits == 8) return Bool();
    if (kind == 'i' && bits) return Int(bits);
    if (kind == 'u' && bits) return UInt(bits);
    if (kind == 'f' && bits >= 16) return Float(bits);
    refuse_array(name, fmt::format("has elements of the format \"{}\"", spelling),
                 "Convert it to bool, an integer type, float16, float32 or float64, in this machine's byte order.");
}

Type buffer_type(const Py_buffer &buffer, std::string_view name) {
    const std::string_view format = buffer.format ? buffer.format : "B";
    const std::string_view code = format.substr(std::min(format.find_first_not_of("@=<"), format.size()));
    const auto is_one_of = [&](std::string_view codes) {
        return code.size() == 1 && codes.find(code[0]) != codes.npos;
    };
    const char kind = is_one_of("BHILQN")   ? 'u'
                      : is_one_of("efd")    ? 'f'
                      : is_one_of("bhilqn") ? 'i'
                      : code == "?"         ? 'b'
                                            : 0;
    return element_type(kind, buffer.itemsize, format, name);
}

Type tensor_type(nb::dlpack::dtype type, std::string_view name) {
    using enum dlpack::Code;
    const auto code = static_cast<dlpack::Code>(type.code);
    if (type.lanes == 1 && code == Bfloat && type.bits == 16) return BFloat(16);
    const char kind = code == Float ? 'f' : code == UInt ? 'u' : code == Int ? 'i' : code == Bool ? 'b' : 0;
    const bool is_plain = type.lanes == 1 && type.bits % 8 == 0;
    return element_type(is_plain ? kind : 0, type.bits / 8, code == Complex ? "complex" : "of another library", name);
}

const dlpack::Exchange *exchange_of(nb::handle array) {
    static const nb::handle attribute = PyUnicode_InternFromString("__dlpack_c_exchange_api__");
    // Asking a class for what it lacks formats an exception, which takes longer than the rest of a call.
    static PyTypeObject *last_without = nullptr;
    if (Py_TYPE(array.ptr()) == last_without) return nullptr;
    const nb::object capsule = nb::getattr(array.type(), attribute, nb::none());
    if (!PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api")) {
        last_without = Py_TYPE(array.ptr()); // Should its address be reused, the other protocols still serve.
        return nullptr;
    }
    const auto *api = static_cast<dlpack::Exchange *>(PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
    while (api && api->version.major != 1) api = api->older;
    return api;
}

/// None unless the array is on a GPU. Libraries raise all kinds of errors when it is not.
nb::object cuda_interface_of(nb::handle array) {
    static const nb::handle attribute = PyUnicode_InternFromString("__cuda_array_interface__");
    return nb::getattr(array, attribute, nb::none());
}

/// None if it is absent.
nb::object entry_of(nb::handle interface, const char *key) {
    if (!PyDict_CheckExact(interface.ptr())) return interface.attr("get")(key);
    PyObject *value = PyDict_GetItemString(interface.ptr(), key);
    return value ? nb::borrow(value) : nb::none();
}

template <typename Managed>
Managed *consume(nb::handle capsule) {
    if (!PyCapsule_IsValid(capsule.ptr(), Managed::capsule)) return nullptr;
    void *pointer = PyCapsule_GetPointer(capsule.ptr(), Managed::capsule);
    PyCapsule_SetName(capsule.ptr(), Managed::used_capsule);
    return static_cast<Managed *>(pointer);
}

} // namespace

bool is_array(nb::handle object) {
    if (PyObject_CheckBuffer(object.ptr())) return nb::hasattr(object, "__len__");
    return nb::hasattr(object.type(), "__dlpack__") || !cuda_interface_of(object).is_none();
}

Lease::~Lease() {
    if (buffer_.obj) PyBuffer_Release(&buffer_);
    if (managed_ && managed_->deleter) managed_->deleter(managed_);
    if (versioned_ && versioned_->deleter) versioned_->deleter(versioned_);
}

void Lease::borrow(nb::handle array, std::string_view name) {
    array_ = nb::borrow(array);
    std::string refusal;
    if (PyObject_CheckBuffer(array.ptr())) {
        if (PyObject_GetBuffer(array.ptr(), &buffer_, PyBUF_RECORDS_RO) == 0) return borrow_buffer(name);
        buffer_.obj = nullptr;
        refusal = nb::str(nb::python_error().value()).c_str();
    }
    try {
        exchange_ = exchange_of(array);
        if (exchange_) {
            if (exchange_->export_managed(array.ptr(), &versioned_) != 0) throw nb::python_error();
            is_read_only = versioned_->flags & (dlpack::read_only | dlpack::is_copied);
            return describe(versioned_->tensor, name);
        }
        if (const nb::object interface = cuda_interface_of(array); !interface.is_none())
            return borrow_cuda_array(interface, name);
        if (nb::hasattr(array, "__dlpack__")) return borrow_capsule(name);
    } catch (nb::python_error &error) {
        if (!error.matches(PyExc_Exception)) throw;
        if (refusal.empty()) refusal = nb::str(error.value()).c_str();
    } catch (const nb::cast_error &) {
        refusal = "it describes itself wrongly";
    }
    if (!refusal.empty()) refuse_array(name, "cannot be shared: " + refusal.substr(0, refusal.find('\n')), "");
    fail(ErrorKind::Argument,
         fmt::format("\"{}\" must be a Buffer or an array, but is {}.", name, nb::inst_name(array).c_str()),
         "Pass an object with the buffer protocol, DLPack or the CUDA array interface.");
}

void Lease::borrow_for_one_call(nb::handle array, std::string_view name) {
    is_for_one_call_ = true;
    borrow(array, name);
}

void Lease::borrow_buffer(std::string_view name) {
    is_read_only = buffer_.readonly;
    describe(buffer_.buf, buffer_type(buffer_, name), buffer_.ndim, buffer_.shape, buffer_.strides, 1, name);
}

void Lease::borrow_cuda_array(nb::handle interface, std::string_view name) {
    has_cuda_interface_ = true;
    if (uintptr_t named = 0; is_for_one_call_ && nb::try_cast(entry_of(interface, "stream"), named))
        stream_when_borrowed_ = reinterpret_cast<void *>(named);
    if (!entry_of(interface, "mask").is_none()) refuse_array(name, "has a mask", "Fill in its masked elements.");
    const auto [address, read_only] = nb::cast<std::pair<uintptr_t, bool>>(interface["data"]);
    const auto shape = nb::cast<std::vector<int64_t>>(interface["shape"]);
    const auto strides = nb::cast<std::optional<std::vector<int64_t>>>(entry_of(interface, "strides"));
    const auto format = nb::cast<std::string>(interface["typestr"]);
    if (strides && strides->size() != shape.size()) throw nb::cast_error();
    const bool is_plain = format.size() == 3 && format[0] != '>';
    const Type type = element_type(is_plain ? format[1] : 0, is_plain ? format[2] - '0' : 0, format, name);
    describe(reinterpret_cast<void *>(address), type, static_cast<int>(shape.size()), shape.data(),
             strides ? strides->data() : nullptr, 1, name);
    is_read_only = read_only;
    device = 0;
    if (address) Runtime::check_status(heddle_rt_cuda_device_of(address, &device));
    if (device < 0) refuse_array(name, "claims to be on a GPU, but CUDA does not know its address", "");
}

void Lease::borrow_capsule(std::string_view name) {
    nb::dict options;
    // The producer makes that stream wait for its own.
    if (nb::int_(array_.attr("__dlpack_device__")()[0]).equal(nb::int_(dlpack::cuda)))
        options["stream"] = dlpack::legacy_stream;
    nb::object capsule;
    try {
        capsule = array_.attr("__dlpack__")("max_version"_a = nb::make_tuple(1, 1), **options);
    } catch (nb::python_error &error) {
        if (!error.matches(PyExc_TypeError)) throw;
        capsule = array_.attr("__dlpack__")(**options);
    }
    managed_ = consume<dlpack::Managed>(capsule);
    if (managed_) return describe(managed_->tensor, name);
    versioned_ = consume<dlpack::Versioned>(capsule);
    if (!versioned_ || versioned_->version.major != 1) throw nb::cast_error();
    is_read_only = versioned_->flags & (dlpack::read_only | dlpack::is_copied);
    describe(versioned_->tensor, name);
}

void Lease::describe(const dlpack::Tensor &tensor, std::string_view name) {
    const int kind = tensor.device.device_type;
    if (kind == dlpack::cuda || kind == dlpack::cuda_managed) {
        device = tensor.device.device_id;
    } else if (kind != dlpack::cpu && kind != dlpack::cuda_host) {
        refuse_array(name, fmt::format("is on a device of DLPack's type {}", kind), "Move it to the CPU or to CUDA.");
    }
    const Type type = tensor_type(tensor.dtype, name);
    describe(tensor.data ? static_cast<char *>(tensor.data) + tensor.byte_offset : nullptr, type, tensor.ndim,
             tensor.shape, tensor.strides, type.bytes(), name);
}

void Lease::describe(void *data, Type type, int axes, const int64_t *shape, const int64_t *strides, int stride_unit,
                     std::string_view name) {
    if (axes < 0 || axes > HEDDLE_MAX_DIMENSIONS)
        refuse_array(name, fmt::format("has {} axes, and the limit is {}", axes, HEDDLE_MAX_DIMENSIONS), "Reshape it.");
    const int per_element = type.bytes() / stride_unit;
    int64_t packed = 1;
    bool is_empty = false;
    for (int d = 0, axis = axes - 1; d < axes; d++, axis--) {
        const int64_t extent = shape[axis];
        if (extent < 0 || extent > INT32_MAX) {
            refuse_array(name,
                         fmt::format("has {} elements along axis {}, and the limit is {}", extent, axis, INT32_MAX),
                         "Reshape it.");
        }
        // Libraries leave anything in the stride of an axis that is never stepped along.
        const bool has_stride = strides && extent > 1;
        if (has_stride && strides[axis] % per_element != 0) {
            refuse_array(name,
                         fmt::format("steps by {} bytes along axis {}, which is no whole number of elements",
                                     strides[axis], axis),
                         "Copy it.");
        }
        shape_[d] = {0, static_cast<int32_t>(extent), has_stride ? strides[axis] / per_element : packed};
        if (__builtin_mul_overflow(shape_[d].stride, std::max<int64_t>(extent, 1), &packed))
            refuse_array(name, "spans more than 2^63 elements", "");
        is_empty |= extent == 0;
    }
    alignas(128) static char nothing; // A null pointer would make a bounds query.
    if (is_empty) data = &nothing;
    if (!data) refuse_array(name, "has no memory", "Pass one that holds data.");
    if (reinterpret_cast<uintptr_t>(data) % type.bytes() != 0)
        refuse_array(name, "is not aligned to its elements", "Copy it.");
    view = {.host = data,
            .type = {static_cast<uint8_t>(type.code()), static_cast<uint8_t>(type.bits()), 1},
            .dimensions = axes,
            .dim = shape_};
}

std::optional<void *> Lease::stream() const {
    void *stream = stream_when_borrowed_;
    if (exchange_) {
        if (exchange_->current_stream(dlpack::cuda, device, &stream) != 0) throw nb::python_error();
    } else if (!stream) {
        const nb::object named =
            nb::module_::import_("heddle._streams").attr("current_stream")(array_, has_cuda_interface_);
        if (named.is_none()) return std::nullopt;
        stream = reinterpret_cast<void *>(nb::cast<uintptr_t>(named));
    }
    return reinterpret_cast<intptr_t>(stream) == dlpack::legacy_stream ? nullptr : stream;
}

} // namespace heddle::python
