// Buffer.
#include "conversions.h"
#include "exports.h"
#include "loans.h"
#include "scalars.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <nanobind/stl/pair.h>

#include <numeric>

namespace heddle::python {

namespace {

using Ints = const std::vector<int> &;
using Box = const std::vector<std::pair<int, int>> &;
using Name = const std::string &;
using Image = Buffer<>;

Type checked(Type type) {
    check_element_type(type);
    return type;
}

Image with_reversed_axes(const Image &buffer) {
    std::vector<int> order(buffer.dimensions());
    std::iota(order.rbegin(), order.rend(), 0);
    return {buffer.get()->transposed(order), buffer.name()};
}

void for_each_address(const Image &buffer, int dimensions, char *first, llvm::function_ref<void(char *)> visit) {
    if (dimensions == 0) return visit(first);
    const halide_dimension_t outer = buffer.raw_buffer()->dim[dimensions - 1];
    for (int64_t i = 0; i < outer.extent; i++)
        for_each_address(buffer, dimensions - 1, first + i * outer.wide_stride() * buffer.type().bytes(), visit);
}

/// Calls `visit` with a list of coordinates, the first fastest.
void for_each_element(const Image &self, const nb::callable &visit) {
    const Runtime::Buffer<> shape = *self.get();
    std::vector<int> point;
    for (int d = 0; d < shape.dimensions(); d++) point.push_back(shape.min(d));
    for (size_t left = shape.number_of_elements(); left > 0; left--) {
        visit(point);
        int d = 0;
        for (; d < shape.dimensions() && point[d] == shape.dim(d).max(); d++) point[d] = shape.min(d);
        if (d < shape.dimensions()) point[d]++;
    }
}

/// Nothing if any of them is an expression.
std::optional<std::vector<int>> integer_coordinates(nb::handle subscript) {
    std::vector<int> point;
    for (const nb::handle coordinate : is_list(subscript) ? nb::tuple(subscript) : nb::make_tuple(subscript)) {
        if (!is_integer(coordinate)) return std::nullopt;
        if (!nb::try_cast(nb::int_(coordinate), point.emplace_back()))
            throw nb::index_error("A coordinate is too large.");
    }
    return point;
}

char *element_at(const Image &buffer, Ints point, bool writes) {
    if (std::ssize(point) != buffer.dimensions()) {
        throw nb::index_error(fmt::format("The Buffer has {} dimensions, but was given {} coordinates.",
                                          buffer.dimensions(), point.size())
                                  .c_str());
    }
    int64_t offset = 0;
    for (int d = 0; d < buffer.dimensions(); d++) {
        if (point[d] < buffer.min(d) || point[d] > buffer.dim(d).max()) {
            throw nb::index_error(fmt::format("In dimension {}, {} is outside the Buffer's [{}, {}].", d, point[d],
                                              buffer.min(d), buffer.dim(d).max())
                                      .c_str());
        }
        offset += (int64_t{point[d]} - buffer.min(d)) * buffer.raw_buffer()->dim[d].wide_stride();
    }
    return static_cast<char *>(begin_host_access(buffer, writes)) + offset * buffer.type().bytes();
}

void add_constructors(nb::class_<Image> &type) {
    type.def(nb::init())
        .def(nb::init<const Image &>())
        .def(
            "__init__", [](Image *self, Type t, Ints sizes, Name name) { new (self) Image(checked(t), sizes, name); },
            "type"_a, "sizes"_a, "name"_a = "", "New, uninitialised memory.")
        .def(
            "__init__",
            [](Image *self, Type t, Ints sizes, Ints order, Name name) {
                new (self) Image(checked(t), sizes, order, name);
            },
            "type"_a, "sizes"_a, "storage_order"_a, "name"_a = "")
        .def(
            "__init__",
            [](Image *self, nb::handle array, Name name, bool reverse_axes) {
                if (!is_array(array)) throw nb::next_overload();
                const Image wrapped = wrap_array(array, name, Tracking::ByUser);
                new (self) Image(reverse_axes ? wrapped : with_reversed_axes(wrapped));
            },
            "buffer"_a, "name"_a = "", "reverse_axes"_a = true,
            nb::sig("def __init__(self, buffer: ArrayLike, name: str = '', reverse_axes: bool = True) -> None"),
            "Shares an array's memory, on the CPU or a GPU. Its last axis is dimension 0.")
        .def_static(
            "make_bounds_query", [](Type t, Ints sizes, Name name) { return Image(checked(t), nullptr, sizes, name); },
            "type"_a, "sizes"_a, "name"_a = "",
            "A shape with no memory, which a call replaces by the region that it needs.")
        .def_static(
            "make_scalar", [](Type t, Name name) { return Image::make_scalar(checked(t), name); }, "type"_a,
            "name"_a = "")
        .def_static(
            "make_interleaved",
            [](Type t, int width, int height, int channels, Name name) {
                return Image::make_interleaved(checked(t), width, height, channels, name);
            },
            "type"_a, "width"_a, "height"_a, "channels"_a, "name"_a = "")
        .def_static(
            "make_with_shape_of",
            [](const Like<Image> &other, Name name) { return Image::make_with_shape_of(other.get(), name); }, "src"_a,
            "name"_a = "");
}

void add_shape_methods(nb::class_<Image> &type) {
#define HEDDLE_QUERY(name) .def(#name, [](const Image &self) { return self.name(); })
    // clang-format off
    type HEDDLE_QUERY(name) HEDDLE_QUERY(defined) HEDDLE_QUERY(type) HEDDLE_QUERY(dimensions) HEDDLE_QUERY(width)
        HEDDLE_QUERY(height) HEDDLE_QUERY(channels) HEDDLE_QUERY(left) HEDDLE_QUERY(right) HEDDLE_QUERY(top)
        HEDDLE_QUERY(bottom) HEDDLE_QUERY(number_of_elements) HEDDLE_QUERY(size_in_bytes) HEDDLE_QUERY(is_bounds_query)
        HEDDLE_QUERY(has_device_allocation) HEDDLE_QUERY(host_dirty) HEDDLE_QUERY(device_dirty);
    // clang-format on
#undef HEDDLE_QUERY
    type.def("set_name", &Image::set_name, Edits())
        .def(
            "same_as", [](const Image &self, const Image &other) { return self.same_as(other); }, "other"_a)
        .def(
            "dim", [](const Image &self, int d) { return self.dim(d); }, "dimension"_a)
        .def(
            "contains", [](const Image &self, Ints point) { return self.contains(point); }, "coords"_a)
        .def(
            "set_min", [](Image &self, Ints mins) { self.set_min(mins); }, "mins"_a, Edits())
        .def(
            "add_dimension", [](Image &self) { self.add_dimension(); }, Edits())
        .def("reverse_axes", with_reversed_axes, "A view with the dimensions in the opposite order.")
        .def(
            "crop", [](Image &self, int d, int min, int extent) { self.crop(d, min, extent); }, "dimension"_a, "min"_a,
            "extent"_a, Edits())
        .def(
            "crop", [](Image &self, Box box) { self.crop(box); }, "rect"_a, Edits())
        .def(
            "cropped", [](const Image &self, int d, int min, int extent) { return self.cropped(d, min, extent); },
            "dimension"_a, "min"_a, "extent"_a)
        .def(
            "cropped", [](const Image &self, Box box) { return self.cropped(box); }, "rect"_a)
        .def(
            "embed", [](Image &self, int d, int at) { self.embed(d, at); }, "dimension"_a, "pos"_a = 0, Edits())
        .def("embedded", &Image::embedded, "dimension"_a, "pos"_a = 0)
        .def(
            "slice", [](Image &self, int d, std::optional<int> at) { self.slice(d, at.value_or(self.min(d))); },
            "dimension"_a, "pos"_a = nb::none(), Edits())
        .def(
            "sliced",
            [](const Image &self, int d, std::optional<int> at) { return self.sliced(d, at.value_or(self.min(d))); },
            "dimension"_a, "pos"_a = nb::none())
        .def(
            "translate", [](Image &self, int d, int delta) { self.translate(d, delta); }, "dimension"_a, "dx"_a,
            Edits())
        .def(
            "translate", [](Image &self, Ints deltas) { self.translate(deltas); }, "delta"_a, Edits())
        .def(
            "translated", [](const Image &self, int d, int delta) { return self.translated(d, delta); }, "dimension"_a,
            "dx"_a)
        .def(
            "translated", [](const Image &self, Ints deltas) { return self.translated(deltas); }, "delta"_a)
        .def(
            "transpose", [](Image &self, int a, int b) { self.transpose(a, b); }, "d1"_a, "d2"_a, Edits())
        .def(
            "transpose", [](Image &self, Ints order) { self.transpose(order); }, "order"_a, Edits())
        .def(
            "transposed", [](const Image &self, int a, int b) { return self.transposed(a, b); }, "d1"_a, "d2"_a)
        .def("transposed", [](const Image &self, Ints order) { return self.transposed(order); }, "order"_a);
}

void add_memory_methods(nb::class_<Image> &type) {
    const auto to_device = [](Image &self, DeviceAPI device, OptionalTarget target) {
        self.copy_to_device(device, target ? target->get() : get_jit_target_from_environment(here()));
    };
    for (const char *name : {"copy_to_device", "device_malloc"}) {
        type.def(
                name, [=](Image &self, OptionalTarget target) { to_device(self, DeviceAPI::Default_GPU, target); },
                "target"_a = nb::none(), Edits())
            .def(name, to_device, "device_api"_a, "target"_a = nb::none(), Edits());
    }
    for (const char *name : {"device_free", "device_deallocate", "device_detach_native"}) {
        type.def(
            name,
            [](Image &self) {
                if (const Loan *loan = loan_of(*self.raw_buffer()); loan && loan->lease.device != Lease::host)
                    fail(ErrorKind::Argument, "The Buffer wraps an array on a GPU, which it cannot leave.",
                         "Use a copy().");
                self.device_free();
            },
            Edits());
    }
    type.def(
            "allocate", [](Image &self) { self.allocate(); }, Edits())
        .def(
            "deallocate", [](Image &self) { self.deallocate(); }, Edits())
        .def("copy_to_host", [](const Image &self) { begin_host_access(self, false); })
        .def("device_sync",
             [](const Image &self) {
                 const Runtime::Buffer<> held = *self.get();
                 const nb::gil_scoped_release released;
                 held.device_sync();
             })
        .def(
            "set_host_dirty", [](Image &self, bool dirty) { self.set_host_dirty(dirty); }, "dirty"_a = true, Edits(),
            "Says that the host memory was written through an array since the Buffer's last use on a device.")
        .def(
            "set_device_dirty", [](Image &self, bool dirty) { self.set_device_dirty(dirty); }, "dirty"_a = true,
            Edits());
}

void add_element_methods(nb::class_<Image> &type) {
    type.def(
            "__getitem__",
            [](const Image &self, Subscript subscript) {
                if (const auto point = integer_coordinates(subscript.object))
                    return read_scalar(self.type(), element_at(self, *point, false));
                return nb::cast(self(convert_each<Expr>(subscript.object), here()));
            },
            nb::sig(
                "def __getitem__(self, coordinates: ExprLike | collections.abc.Sequence[ExprLike], /) -> typing.Any"),
            "With integers, an element. With expressions, a read by a pipeline.")
        .def("__setitem__",
             [](const Image &self, Subscript subscript, nb::handle value) {
                 const auto point = integer_coordinates(subscript.object);
                 if (!point)
                     throw nb::type_error("An element of a Buffer is set at integers. To compute it, define a Func.");
                 const uint64_t bits = scalar_bits(self.type(), value, self.name());
                 std::memcpy(element_at(self, *point, true), &bits, self.type().bytes());
                 end_host_write(self);
             })
        .def(
            "fill",
            [](const Image &self, nb::handle value) {
                const uint64_t bits = scalar_bits(self.type(), value, self.name());
                const size_t bytes = self.type().bytes();
                for_each_address(self, self.dimensions(), static_cast<char *>(begin_host_access(self, true)),
                                 [&](char *element) { std::memcpy(element, &bits, bytes); });
                end_host_write(self);
            },
            "value"_a)
        .def(
            "all_equal",
            [](const Image &self, nb::handle value) {
                const uint64_t bits = scalar_bits(self.type(), value, self.name());
                const nb::object wanted = read_scalar(self.type(), &bits);
                bool equal = true;
                for_each_address(
                    self, self.dimensions(), static_cast<char *>(begin_host_access(self, false)),
                    [&](char *element) { equal = equal && read_scalar(self.type(), element).equal(wanted); });
                return equal;
            },
            "value"_a)
        .def("for_each_element", for_each_element, "f"_a,
             nb::sig("def for_each_element(self, f: collections.abc.Callable[[list[int]], object]) -> None"))
        .def("copy", [](const Image &self) { return begin_host_access(self, false), self.copy(); })
        .def(
            "copy_from",
            [](Image &self, const Like<Image> &given) {
                const Image source = given;
                begin_host_access(source, false);
                begin_host_access(self, true);
                self.copy_from(source);
                end_host_write(self);
            },
            "Copies the elements whose coordinates lie in both.");
}

std::string describe(const Image &self) {
    if (!self.defined()) return "<heddle.Buffer (undefined)>";
    std::vector<std::string> ranges;
    for (int d = 0; d < self.dimensions(); d++)
        ranges.push_back(fmt::format("[{}, {}]", self.min(d), self.dim(d).max()));
    return fmt::format("<heddle.Buffer '{}' of {}: {}>", self.name(), Runtime::detail::type_name(self.type()),
                       join(ranges, " x "));
}

} // namespace

void bind_buffers(nb::module_ &module) {
    using Axis = Runtime::Buffer<>::Dimension;
    nb::class_<Axis>(module, "BufferDimension", "One dimension of a Buffer.")
        .def("min", &Axis::min)
        .def("max", &Axis::max)
        .def("extent", &Axis::extent)
        .def("stride", &Axis::stride);

    nb::class_<Image> type(
        module, "Buffer", nb::type_slots(buffer_protocol),
        "An array that pipelines read and write. As another library's array, its axes are reversed.");
    add_constructors(type);
    add_shape_methods(type);
    add_memory_methods(type);
    add_element_methods(type);
    add_array_protocols(type);
    forbid_iteration(type);
    type.def("__repr__", describe)
        .def("_repr_png_", [](nb::handle self) { return nb::module_::import_("heddle._picture").attr("to_png")(self); })
        .def("__reduce__",
             [](nb::handle self) { return nb::module_::import_("heddle._transport").attr("reduce_buffer")(self); })
        .def("_viewed_as", [](const Image &self, Type other) {
            if (other.bytes() != self.type().bytes()) throw nb::value_error("The types differ in size.");
            Runtime::Buffer<> view = *self.get();
            view.raw_buffer()->type = checked(other);
            return Image(view, self.name());
        });
}

} // namespace heddle::python
