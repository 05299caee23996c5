#include "exports.h"

#include "loans.h"

#include <fmt/core.h>
#include <nanobind/stl/pair.h>

#include <bit>

namespace heddle::python {

namespace {

using Device = std::pair<int, int>; ///< DLPack's type, and the ordinal.

struct Export {
    /// Each stride counts `unit` bytes for an element.
    Export(const Buffer<> &source, int unit) : view(*source.get()) {
        for (int d = view.dimensions(); d-- > 0;) {
            shape.push_back(view.extent(d));
            strides.push_back(view.raw_buffer()->dim[d].wide_stride() * unit);
        }
        const Loan *loan = loan_of(*view.raw_buffer());
        is_read_only = loan && loan->lease.is_read_only;
    }

    Runtime::Buffer<> view;
    std::vector<int64_t> shape, strides;
    bool is_read_only;
};

/// Null for bfloat16, which has none.
const char *struct_format(Type type) {
    constexpr const char *formats[][4] = {{"b", "h", "i", "q"}, {"B", "H", "I", "Q"}, {nullptr, "e", "f", "d"}};
    if (type.is_bfloat()) return nullptr;
    if (type.is_bool()) return "?";
    return formats[type.is_handle() ? Type::UInt : type.code()][std::countr_zero(unsigned(type.bytes()))];
}

void fill_view(nb::handle object, Py_buffer &view, int flags) {
    const auto *buffer = instance_of<Buffer<>>(object);
    if (!buffer) fail(ErrorKind::Argument, "The Buffer is not initialised.", "");
    const Type type = buffer->type();
    if (!struct_format(type)) fail(ErrorKind::Argument, "The buffer protocol has no bfloat16.", "Use DLPack.");
    auto exported = std::make_unique<Export>(*buffer, type.bytes());
    const Loan *loan = loan_of(*buffer->raw_buffer());
    // Writes would reach only the host's copy of an array on a GPU.
    const bool is_read_only = exported->is_read_only || (loan && loan->lease.device != Lease::host);
    view = {.buf = begin_host_access(*buffer, !is_read_only),
            .len = static_cast<Py_ssize_t>(buffer->number_of_elements() * type.bytes()),
            .itemsize = type.bytes(),
            .readonly = is_read_only,
            .ndim = buffer->dimensions(),
            .format = flags & PyBUF_FORMAT ? const_cast<char *>(struct_format(type)) : nullptr,
            .shape = exported->shape.data(),
            .strides = exported->strides.data()};
    const auto wants = [&](int request) { return (flags & request) == request; };
    const bool wants_c_order = wants(PyBUF_C_CONTIGUOUS) || !wants(PyBUF_STRIDES);
    const char order = wants_c_order ? 'C' : wants(PyBUF_F_CONTIGUOUS) ? 'F' : wants(PyBUF_ANY_CONTIGUOUS) ? 'A' : 0;
    if ((order && !PyBuffer_IsContiguous(&view, order)) || (view.readonly && wants(PyBUF_WRITABLE)))
        fail(ErrorKind::Argument, "The Buffer is not contiguous, or not writable, as was asked.", "Use a copy().");
    if (!wants(PyBUF_STRIDES)) view.strides = nullptr;
    if (!wants(PyBUF_ND)) view.shape = nullptr, view.ndim = 1;
    view.internal = exported.release();
    view.obj = object.inc_ref().ptr();
}

int get_buffer(PyObject *object, Py_buffer *view, int flags) {
    try {
        fill_view(object, *view, flags);
        return 0;
    } catch (const std::exception &error) {
        view->obj = nullptr;
        PyErr_SetString(PyExc_BufferError, error.what());
        return -1;
    }
}

void release_buffer(PyObject * /*object*/, Py_buffer *view) {
    delete static_cast<Export *>(view->internal);
}

/// A Buffer that wraps an array is where that is. Any other is on the GPU once it has a copy there.
Device device_of(const Buffer<> &buffer) {
    const Loan *loan = loan_of(*buffer.raw_buffer());
    const int ordinal = loan ? loan->lease.device : heddle_rt_cuda_ordinal_of(buffer.raw_buffer()->storage());
    return ordinal < 0 ? Device{dlpack::cpu, 0} : Device{dlpack::cuda, ordinal};
}

/// Without a stream, waits until the values are there.
void *device_address(const Buffer<> &buffer, int ordinal, bool writes, std::optional<intptr_t> stream) {
    const bool is_named = stream && *stream > dlpack::legacy_stream;
    heddle_context context{.device_ordinal = ordinal, .stream = is_named ? reinterpret_cast<void *>(*stream) : nullptr};
    const Runtime::Buffer<> held = *buffer.get();
    Runtime::NativeView view(held.raw_buffer());
    void *address = nullptr;
    const nb::gil_scoped_release released;
    Runtime::check_status(heddle_buffer_acquire(&context, view.get(), HEDDLE_DEVICE, writes, &address));
    // The runtime orders only the uses of its own memory.
    if (!stream || (*stream >= 0 && loan_of(*held.raw_buffer())))
        Runtime::check_status(heddle_buffer_device_sync(&context, view.get()));
    return address;
}

template <typename Managed>
nb::object make_capsule(std::unique_ptr<Export> exported, void *address, Device device) {
    using enum dlpack::Code;
    const Type type = exported->view.type();
    const auto code = type.is_bool()     ? Bool
                      : type.is_bfloat() ? Bfloat
                      : type.is_float()  ? Float
                      : type.is_int()    ? Int
                                         : UInt;
    auto *managed = new Managed{};
    managed->tensor = {.data = address,
                       .device = {device.first, device.second},
                       .ndim = exported->view.dimensions(),
                       .dtype = {static_cast<uint8_t>(code), static_cast<uint8_t>(8 * type.bytes()), 1},
                       .shape = exported->shape.data(),
                       .strides = exported->strides.data()};
    if constexpr (std::is_same_v<Managed, dlpack::Versioned>) {
        managed->version = {1, 1};
        managed->flags = exported->is_read_only ? dlpack::read_only : 0;
    }
    managed->context = exported.release();
    managed->deleter = [](Managed *self) {
        delete static_cast<Export *>(self->context);
        delete self;
    };
    return nb::steal(PyCapsule_New(managed, Managed::capsule, [](PyObject *capsule) {
        if (!PyCapsule_IsValid(capsule, Managed::capsule)) return; // A consumer has taken it.
        auto *unused = static_cast<Managed *>(PyCapsule_GetPointer(capsule, Managed::capsule));
        unused->deleter(unused);
    }));
}

nb::object to_dlpack(const Buffer<> &self, std::optional<intptr_t> stream, std::optional<std::pair<int, int>> version,
                     std::optional<Device> wanted, std::optional<bool> copy) {
    const Device own = device_of(self), device = wanted.value_or(own);
    if (device != own && device.first != dlpack::cpu) throw nb::buffer_error("The Buffer is not on that device.");
    const bool must_copy = device != own && loan_of(*self.raw_buffer());
    if (must_copy && copy == false)
        throw nb::buffer_error("The Buffer wraps an array on a GPU, so the host needs a copy.");
    Buffer<> source = self;
    if (must_copy || copy == true) {
        begin_host_access(self, false);
        source = self.copy();
    }
    auto exported = std::make_unique<Export>(source, 1);
    const bool is_versioned = version && version->first >= 1, writes = !exported->is_read_only;
    if (!writes && !is_versioned) throw nb::buffer_error("DLPack before 1.0 cannot say that the Buffer is read-only.");
    void *address = device.first == dlpack::cpu
                        ? begin_host_access(source, writes)
                        : device_address(source, device.second, writes, stream.value_or(dlpack::legacy_stream));
    return (is_versioned ? make_capsule<dlpack::Versioned> : make_capsule<dlpack::Managed>)(std::move(exported),
                                                                                            address, device);
}

nb::dict cuda_array_interface(const Buffer<> &self) {
    if (!self.defined() || device_of(self).first != dlpack::cuda || self.type().is_bfloat())
        throw nb::attribute_error("The Buffer is not on a GPU, or holds bfloat16.");
    const Type type = self.type();
    const Export exported(self, type.bytes());
    const void *address = device_address(self, device_of(self).second, !exported.is_read_only, std::nullopt);
    const char kind = type.is_bool() ? 'b' : type.is_float() ? 'f' : type.is_int() ? 'i' : 'u';
    nb::dict interface;
    interface["version"] = 3;
    interface["typestr"] = fmt::format("<{}{}", kind, type.bytes());
    interface["shape"] = nb::tuple(nb::cast(exported.shape));
    interface["strides"] = nb::tuple(nb::cast(exported.strides));
    interface["data"] = nb::make_tuple(reinterpret_cast<uintptr_t>(address), exported.is_read_only);
    interface["stream"] = nb::none();
    return interface;
}

} // namespace

const PyType_Slot buffer_protocol[] = {{Py_bf_getbuffer, reinterpret_cast<void *>(get_buffer)},
                                       {Py_bf_releasebuffer, reinterpret_cast<void *>(release_buffer)},
                                       {0, nullptr}};

void add_array_protocols(nb::class_<Buffer<>> &type) {
    type.def("__dlpack__", to_dlpack, nb::kw_only(), "stream"_a = nb::none(), "max_version"_a = nb::none(),
             "dl_device"_a = nb::none(), "copy"_a = nb::none())
        .def("__dlpack_device__", device_of)
        .def_prop_ro("__cuda_array_interface__", cuda_array_interface,
                     nb::sig("def __cuda_array_interface__(self) -> dict[str, object]"));
}

} // namespace heddle::python
