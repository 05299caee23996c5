// Type and Target.
#include "conversions.h"

#include <fmt/core.h>

#include <sstream>

namespace heddle::python {

namespace {

std::string name_of(const Type &type) {
    std::ostringstream text;
    text << type;
    return text.str();
}

Type make_type(halide_type_code_t code, int bits, int lanes) {
    if (bits < 0 || bits > UINT8_MAX || lanes < 0 || lanes > UINT16_MAX) {
        fail(ErrorKind::Definition, fmt::format("No type has {} bits and {} lanes.", bits, lanes),
             "Use 8, 16, 32 or 64 bits.");
    }
    return {code, bits, lanes};
}

void bind_type(nb::module_ &module) {
    nb::class_<Type> type(module, "Type", "The type of a value, such as UInt(8) or Float(32).");
    type.def(nb::init())
        .def(
            "__init__",
            [](Type *self, halide_type_code_t code, int bits, int lanes) {
                new (self) Type(make_type(code, bits, lanes));
            },
            "code"_a, "bits"_a, "lanes"_a = 1)
        .def("code", &Type::code)
        .def("bits", &Type::bits)
        .def("bytes", &Type::bytes)
        .def("lanes", &Type::lanes)
        .def("with_code", &Type::with_code, "code"_a)
        .def(
            "with_bits", [](Type self, int bits) { return make_type(self.code(), bits, self.lanes()); }, "bits"_a)
        .def(
            "with_lanes", [](Type self, int lanes) { return make_type(self.code(), self.bits(), lanes); }, "lanes"_a)
        .def("element_of", &Type::element_of)
        .def("widen", &Type::widen)
        .def("narrow", &Type::narrow)
        .def("is_bool", &Type::is_bool)
        .def("is_int", &Type::is_int)
        .def("is_uint", &Type::is_uint)
        .def("is_float", &Type::is_float)
        .def("is_bfloat", &Type::is_bfloat)
        .def("is_handle", &Type::is_handle)
        .def("is_scalar", &Type::is_scalar)
        .def("is_vector", &Type::is_vector)
        .def("can_represent", nb::overload_cast<Type>(&Type::can_represent, nb::const_), "other"_a)
        .def("is_max", nb::overload_cast<uint64_t>(&Type::is_max, nb::const_), "value"_a)
        .def("is_min", nb::overload_cast<int64_t>(&Type::is_min, nb::const_), "value"_a)
        .def("min", [](Type self) { return self.min(here()); })
        .def("max", [](Type self) { return self.max(here()); })
        .def(
            "__eq__", [](Type a, Type b) { return a == b; }, nb::is_operator())
        .def("__hash__", [](Type self) { return self.code() + 256 * (self.bits() + 256 * self.lanes()); })
        .def("__reduce__",
             [](nb::pointer_and_handle<Type> self) {
                 return nb::make_tuple(self.h.type(), nb::make_tuple(self.p->code(), self.p->bits(), self.p->lanes()));
             })
        .def("__str__", name_of)
        .def("__repr__", [](Type self) { return fmt::format("<heddle.Type {}>", name_of(self)); });

    for (const auto &[name, code] :
         {std::pair{"Int", Type::Int}, {"UInt", Type::UInt}, {"Float", Type::Float}, {"BFloat", Type::BFloat}}) {
        module.def(name, [code](int bits, int lanes) { return make_type(code, bits, lanes); }, "bits"_a, "lanes"_a = 1);
    }
    module.def("Bool", [](int lanes) { return make_type(Type::UInt, 1, lanes); }, "lanes"_a = 1);
    module.def("Handle", [](int lanes) { return make_type(Type::Handle, 64, lanes); }, "lanes"_a = 1);
}

void bind_target(nb::module_ &module) {
    using Features = const std::vector<Target::Feature> &;
    nb::class_<Target>(module, "Target", "The machine to compile for, such as \"host\" or \"host-cuda\".")
        .def(nb::init())
        .def("__init__", [](Target *self, const Like<Target> &text) { new (self) Target(text.get()); })
        .def(nb::init<Target::OS, Target::Arch, int, Features>(), "os"_a, "arch"_a, "bits"_a,
             "features"_a = nb::tuple())
        .def(nb::init<Target::OS, Target::Arch, int, Target::Processor, Features>(), "os"_a, "arch"_a, "bits"_a,
             "processor_tune"_a, "features"_a = nb::tuple())
        .def_rw("os", &Target::os)
        .def_rw("arch", &Target::arch)
        .def_rw("bits", &Target::bits)
        .def_rw("processor_tune", &Target::processor_tune)
        .def("to_string", &Target::to_string)
        .def("has_feature", nb::overload_cast<Target::Feature>(&Target::has_feature, nb::const_), "feature"_a)
        .def("features_any_of", &Target::features_any_of, "features"_a)
        .def("features_all_of", &Target::features_all_of, "features"_a)
        .def("set_feature", &Target::set_feature, "f"_a, "value"_a = true)
        .def("set_features", &Target::set_features, "features"_a, "value"_a = true)
        .def("with_feature", &Target::with_feature, "feature"_a)
        .def("without_feature", &Target::without_feature, "feature"_a)
        .def("has_gpu_feature", &Target::has_gpu_feature)
        .def("has_large_buffers", &Target::has_large_buffers)
        .def("maximum_buffer_size", &Target::maximum_buffer_size)
        .def("supported", &Target::supported)
        .def("supports_type", &Target::supports_type, "type"_a, "device"_a = DeviceAPI::None)
        .def("supports_device_api", &Target::supports_device_api, "device"_a)
        .def(
            "natural_vector_size", [](const Target &self, Type type) { return self.natural_vector_size(type, here()); },
            "type"_a, "How many values of the type fill a vector register.")
        .def_static("validate_target_string", &Target::validate_target_string, "name"_a)
        .def(
            "__eq__", [](const Target &a, const Target &b) { return a == b; }, nb::is_operator())
        .def("__reduce__",
             [](nb::pointer_and_handle<Target> self) {
                 return nb::make_tuple(self.h.type(), nb::make_tuple(self.p->to_string()));
             })
        .def("__str__", &Target::to_string)
        .def("__repr__", [](const Target &self) { return fmt::format("<heddle.Target {}>", self.to_string()); });

    module.def("get_host_target", get_host_target, "This machine, without its GPU.");
    module.def(
        "get_target_from_environment", [] { return get_target_from_environment(here()); },
        "HEDDLE_TARGET, else HL_TARGET, else the host.");
    module.def(
        "get_jit_target_from_environment", [] { return get_jit_target_from_environment(here()); },
        "HEDDLE_TARGET, else HL_JIT_TARGET, else HL_TARGET, else the host.");
    module.def(
        "host_supports_target_device", [](const Like<Target> &target) { return host_supports_target_device(target); },
        "Whether the target's device, if it has one, can be used on this machine.");
    module.def("target_feature_for_device_api", target_feature_for_device_api);
}

} // namespace

void bind_types(nb::module_ &module) {
    bind_type(module);
    bind_target(module);
}

} // namespace heddle::python
