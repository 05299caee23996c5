// Param, ImageParam and Argument.
#include "conversions.h"
#include "lang/handles.h"
#include "scalars.h"

#include <fmt/core.h>

namespace heddle::python {

namespace {

using Name = const std::string &;

void set_scalar(const Parameter &self, nb::handle value) {
    if (self.is_buffer())
        fail(ErrorKind::Argument, fmt::format("\"{}\" is a buffer.", self.name()), "Give it an array.");
    const uint64_t bits = scalar_bits(self.type(), value, self.name());
    const Editing editing;
    lang::Handles::parameter(self)->scalar = bits;
}

nb::object get_scalar(const Parameter &self) {
    if (self.is_buffer()) fail(ErrorKind::Argument, fmt::format("\"{}\" is a buffer.", self.name()), "");
    return read_scalar(self.type(), &lang::Handles::parameter(self)->scalar);
}

void make_param(Param<> *self, Type type, Name name, nb::handle value) {
    const Param<> made(type, name, here());
    if (!value.is_none()) set_scalar(made, value);
    new (self) Param<>(made);
}

std::string describe(const char *kind, const Parameter &parameter) {
    if (!parameter.defined()) return fmt::format("<heddle.{} (undefined)>", kind);
    return fmt::format("<heddle.{} '{}' of {}>", kind, parameter.name(), Runtime::detail::type_name(parameter.type()));
}

void bind_scalars(nb::module_ &module) {
    nb::class_<Param<>>(module, "Param", nb::type<Operand>(), "A scalar input. It is 0 until it is set.")
        .def("__init__", make_param, "type"_a, "name"_a = "", "value"_a = nb::none())
        .def(
            "__init__", [](Param<> *self, Type type, nb::handle value) { make_param(self, type, "", value); }, "type"_a,
            "value"_a)
        .def("name", [](const Param<> &self) { return self.name(); })
        .def("type", [](const Param<> &self) { return self.type(); })
        .def(
            "get", [](const Param<> &self) { return get_scalar(self); }, nb::sig("def get(self) -> typing.Any"))
        .def(
            "set", [](const Param<> &self, nb::handle value) { set_scalar(self, value); }, "value"_a)
        .def(
            "set_estimate", [](Param<> &self, int64_t value) { self.set_estimate(value, here()); }, "value"_a, Edits())
        .def(
            "set_estimate", [](Param<> &self, double value) { self.set_estimate(value, here()); }, "value"_a, Edits())
        .def(
            "set_range", [](Param<> &self, Value min, Value max) { self.set_range(min, max); }, Edits(),
            "A value outside the range is refused when the pipeline runs.")
        .def(
            "set_min_value", [](Param<> &self, Value min) { self.set_min_value(min); }, Edits())
        .def(
            "set_max_value", [](Param<> &self, Value max) { self.set_max_value(max); }, Edits())
        .def("min_value", [](const Param<> &self) { return self.min_value(); })
        .def("max_value", [](const Param<> &self) { return self.max_value(); })
        .def("parameter", [](const Param<> &self) { return self.parameter(); })
        .def("__repr__", [](const Param<> &self) { return describe("Param", self); });
}

void bind_images(nb::module_ &module) {
    nb::class_<Dimension>(module, "Dimension", "One dimension of an input or output. The setters constrain every call.")
        .def("min", [](const Dimension &self) { return self.min(here()); })
        .def("max", [](const Dimension &self) { return self.max(here()); })
        .def("extent", [](const Dimension &self) { return self.extent(here()); })
        .def("stride", [](const Dimension &self) { return self.stride(here()); })
        .def(
            "set_min", [](Dimension &self, Value min) { return self.set_min(min); }, "min"_a, Edits())
        .def(
            "set_extent", [](Dimension &self, Value extent) { return self.set_extent(extent); }, "extent"_a, Edits())
        .def(
            "set_stride",
            [](Dimension &self, const std::optional<Like<Expr>> &stride) {
                return self.set_stride(stride ? stride->get() : Expr());
            },
            "stride"_a.none(), Edits())
        .def(
            "set_bounds", [](Dimension &self, Value min, Value extent) { return self.set_bounds(min, extent); },
            "min"_a, "extent"_a, Edits())
        .def(
            "set_estimate", [](Dimension &self, Value min, Value extent) { return self.set_estimate(min, extent); },
            "min"_a, "extent"_a, Edits())
        .def("dim", [](const Dimension &self, int d) { return self.dim(d, here()); }, "dimension"_a);

    using Output = OutputImageParam;
    nb::class_<Output> output(module, "OutputImageParam",
                              "The buffer that a Func is realized into, as the pipeline sees it.");
    using Edge = Expr (Output::*)(SourceLocation) const;
    for (const auto &[name, edge] :
         std::initializer_list<std::pair<const char *, Edge>>{{"left", &Output::left},
                                                              {"right", &Output::right},
                                                              {"top", &Output::top},
                                                              {"bottom", &Output::bottom},
                                                              {"width", &Output::width},
                                                              {"height", &Output::height},
                                                              {"channels", &Output::channels}}) {
        output.def(name, [edge](const Output &self) { return (self.*edge)(here()); });
    }
    output.def(nb::init())
        .def("name", [](const Output &self) { return self.name(); })
        .def("type", [](const Output &self) { return self.type(); })
        .def("defined", [](const Output &self) { return self.defined(); })
        .def("dimensions", [](const Output &self) { return self.dimensions(); })
        .def(
            "dim", [](const Output &self, int d) { return self.dim(d, here()); }, "dimension"_a)
        .def("host_alignment", [](const Output &self) { return self.host_alignment(); })
        .def(
            "set_host_alignment",
            [](Self self, int bytes) { return self.as<Output>().set_host_alignment(bytes, here()), self; }, Edits())
        .def(
            "set_estimates",
            [](Self self, Many<Range> region) { return self.as<Output>().set_estimates(all(region), here()), self; },
            "estimates"_a, Edits())
        .def(
            "store_in", [](Self self, MemoryType memory) { return self.as<Output>().store_in(memory, here()), self; },
            "memory_type"_a, Edits())
        .def("parameter", [](const Output &self) { return self.parameter(); })
        .def("__repr__", [](const Output &self) { return describe("OutputImageParam", self); });

    nb::class_<ImageParam, Output> image(module, "ImageParam", "An input buffer that is given when the pipeline runs.");
    image.def(nb::init())
        .def(
            "__init__",
            [](ImageParam *self, Type type, int dimensions, Name name) {
                new (self) ImageParam(type, dimensions, name, here());
            },
            "type"_a, "dimensions"_a, "name"_a = "")
        .def(
            "set", [](ImageParam &self, const Like<Buffer<>> &buffer) { self.set(buffer, here()); }, Edits(),
            "Binds a Buffer or an array, without a copy, for realize().")
        .def("get", &ImageParam::get)
        .def("reset", &ImageParam::reset, Edits())
        .def("__getitem__",
             [](const ImageParam &self, Subscript at) { return self(convert_each<Expr>(at.object), here()); })
        .def(
            "in_", [](ImageParam &self) { return self.in(here()); }, Edits())
        .def(
            "in_", [](ImageParam &self, const Func &consumer) { return self.in(consumer, here()); }, Edits())
        .def(
            "in_", [](ImageParam &self, const std::vector<Func> &consumers) { return self.in(consumers, here()); },
            Edits())
        .def("trace_loads", &ImageParam::trace_loads, Edits())
        .def("__repr__", [](const ImageParam &self) { return describe("ImageParam", self); });
    forbid_iteration(image);
}

void bind_arguments(nb::module_ &module) {
    nb::class_<Parameter>(module, "Parameter", "What a Param, an ImageParam and an output buffer have in common.")
        .def("name", &Parameter::name)
        .def("type", &Parameter::type)
        .def("dimensions", &Parameter::dimensions)
        .def("is_buffer", &Parameter::is_buffer)
        .def("defined", &Parameter::defined)
        .def("same_as", &Parameter::same_as, "other"_a)
        .def("scalar", get_scalar)
        .def("set_scalar", set_scalar, "value"_a)
        .def("buffer", &Parameter::buffer)
        .def(
            "set_buffer", [](Parameter &self, const Like<Buffer<>> &buffer) { self.set_buffer(buffer, here()); },
            "buffer"_a, Edits())
        .def("get_argument_estimates", &Parameter::get_argument_estimates)
        .def("__repr__", [](const Parameter &self) { return describe("Parameter", self); });

    nb::class_<ArgumentEstimates>(module, "ArgumentEstimates", "What is known of an argument before a call.")
        .def_ro("scalar_def", &ArgumentEstimates::scalar_def)
        .def_ro("scalar_min", &ArgumentEstimates::scalar_min)
        .def_ro("scalar_max", &ArgumentEstimates::scalar_max)
        .def_ro("scalar_estimate", &ArgumentEstimates::scalar_estimate)
        .def_ro("buffer_estimates", &ArgumentEstimates::buffer_estimates);

    nb::class_<Argument>(module, "Argument", "An entry of a compiled pipeline's argument list.")
        .def(nb::init())
        .def("__init__", [](Argument *self, const Like<Argument> &source) { new (self) Argument(source.get()); })
        .def_ro("name", &Argument::name)
        .def_ro("kind", &Argument::kind)
        .def_ro("dimensions", &Argument::dimensions)
        .def_ro("type", &Argument::type)
        .def_ro("argument_estimates", &Argument::argument_estimates)
        .def("__repr__", [](const Argument &self) { return fmt::format("<heddle.Argument '{}'>", self.name); });
}

} // namespace

void bind_parameters(nb::module_ &module) {
    bind_scalars(module);
    bind_images(module);
    bind_arguments(module);
}

} // namespace heddle::python
