// Func: its definitions, and where it is computed and stored.
#include "conversions.h"
#include "lang/handles.h"
#include "lang/walk.h"
#include "pending_update.h"

#include <fmt/core.h>

namespace heddle::python {

namespace {

using Name = const std::string &;
using Loop = const Like<VarOrRVar> &;

bool is_same_point(const FuncRef &a, const FuncRef &b) {
    return lang::Handles::function(a) == lang::Handles::function(b) &&
           std::ranges::equal(lang::Handles::coordinates(a), lang::Handles::coordinates(b),
                              [](const Expr &x, const Expr &y) {
                                  return lang::equal(lang::Handles::node(x), lang::Handles::node(y));
                              });
}

template <typename Operand>
void update(FuncRef &point, char operation, const Operand &operand) {
    switch (operation) {
    case '+': point += operand; break;
    case '-': point -= operand; break;
    case '*': point *= operand; break;
    default: point /= operand;
    }
}

void define(const Func &self, Subscript at, nb::handle value) {
    FuncRef point = self(convert_each<Expr>(at.object), here());
    const auto *pending = instance_of<PendingUpdate>(value);
    const bool is_compound = pending && is_same_point(pending->call, point);
    const Tuple values = is_compound ? pending->values : convert<Tuple>(value);
    const Editing editing;
    if (!is_compound) {
        point = values;
    } else if (values.size() == 1) {
        update(point, pending->operation, values[0]);
    } else {
        update(point, pending->operation, values);
    }
}

void bind_calls(nb::module_ &module) {
    nb::class_<FuncRef>(module, "FuncRef", nb::type<Operand>(),
                        "f[x, y]. If f has a Tuple, this is a sequence of its elements.")
        .def("size", &FuncRef::size)
        .def("type", &FuncRef::type)
        .def("types", &FuncRef::types)
        .def("__len__", &FuncRef::size)
        .def("__getitem__",
             [](const FuncRef &self, int index) {
                 const int size = static_cast<int>(self.size());
                 if (index < -size || index >= size) throw nb::index_error("The Func has no such Tuple element.");
                 return self[index < 0 ? index + size : index];
             })
        .def(
            "__setitem__", [](const FuncRef &self, int index, Value value) { self[index] = value.get(); }, Edits())
        .def("__repr__", [](const FuncRef &self) {
            return fmt::format("<heddle.FuncRef of '{}'>", lang::Handles::function(self)->name);
        });
    nb::class_<FuncTupleElementRef>(module, "FuncTupleElementRef", nb::type<Operand>(), "f[x, y][i].")
        .def("index", &FuncTupleElementRef::index)
        .def("type", [](const FuncTupleElementRef &self) { return Expr(self).type(); });
}

void add_definitions(nb::class_<Func> &type) {
    const auto index = "idx"_a = 0;
    type.def(nb::init())
        .def(nb::init<Name>(), "name"_a)
        .def(nb::init<const Type &, int, Name>(), "required_type"_a, "required_dimensions"_a, "name"_a)
        .def(nb::init<const std::vector<Type> &, int, Name>(), "required_types"_a, "required_dimensions"_a, "name"_a)
        .def("__init__", [](Func *self, const Like<Func> &other) { new (self) Func(other.get()); })
        .def(
            "__init__", [](Func *self, const Buffer<> &buffer) { new (self) Func(buffer); }, Edits())
        .def(
            "__init__", [](Func *self, Value value) { new (self) Func(value.get()); }, Edits())
        .def("__getitem__", [](const Func &self, Subscript at) { return self(convert_each<Expr>(at.object), here()); })
        .def("__setitem__", define,
             nb::sig("def __setitem__(self, at: ExprLike | collections.abc.Sequence[ExprLike], value: TupleLike, /) -> "
                     "None"),
             "The first assignment defines the Func, and each later one updates it.")
        .def("name", &Func::name)
        .def("defined", &Func::defined)
        .def("same_as", &Func::same_as)
        .def("args", &Func::args)
        .def("dimensions", [](const Func &self) { return self.dimensions(here()); })
        .def("outputs", [](const Func &self) { return self.outputs(here()); })
        .def("type", [](const Func &self) { return self.type(here()); })
        .def("types", [](const Func &self) { return self.types(here()); })
        .def("value", [](const Func &self) { return self.value(here()); })
        .def("values", [](const Func &self) { return to_tuple(self.values(here())); })
        .def("has_update_definition", &Func::has_update_definition)
        .def("num_update_definitions", &Func::num_update_definitions)
        .def(
            "update", [](Func &self, int i) { return self.update(i, here()); }, index, "An update, to be scheduled.")
        .def(
            "update_args", [](const Func &self, int i) { return self.update_args(i, here()); }, index)
        .def(
            "update_value", [](const Func &self, int i) { return self.update_value(i, here()); }, index)
        .def(
            "update_values", [](const Func &self, int i) { return to_tuple(self.update_values(i, here())); }, index)
        .def(
            "rvars", [](const Func &self, int i) { return self.rvars(i, here()); }, index)
        .def("output_buffer", [](const Func &self) { return self.output_buffer(here()); })
        .def("output_buffers", [](const Func &self) { return self.output_buffers(here()); })
        .def("is_extern", &Func::is_extern)
        .def("extern_function_name", &Func::extern_function_name)
        .def("__repr__", [](const Func &self) { return fmt::format("<heddle.Func '{}'>", self.name()); });
    forbid_iteration(type);
}

template <typename Types, typename Shape>
void add_extern_definition(nb::class_<Func> &type, const char *types_name, const char *shape_name) {
    type.def(
        "define_extern",
        [](Func &self, Name name, Many<ExternFuncArgument> arguments, const Types &types, const Shape &shape,
           NameMangling mangling,
           DeviceAPI device) { self.define_extern(name, all(arguments), types, shape, mangling, device, here()); },
        "function_name"_a, "params"_a, nb::arg(types_name), nb::arg(shape_name), "mangling"_a = NameMangling::Default,
        "device_api"_a = DeviceAPI::Host, Edits());
}

/// Binds a method of Func whose last parameter is its location, as one that returns the Python object.
template <typename... Arguments, typename Method, typename... Extra>
void add_directive(nb::class_<Func> &type, const char *name, Method method, const Extra &...extra) {
    type.def(
        name,
        [method](Self self, Arguments... arguments) {
            (self.as<Func>().*method)(arguments..., here());
            return self;
        },
        Edits(), extra...);
}

void add_level_directive(nb::class_<Func> &type, const char *name,
                         Func &(Func::*method)(const LoopLevel &, SourceLocation), const char *doc) {
    type.def(
        name,
        [method](Self self, const Func &consumer, Loop loop) {
            (self.as<Func>().*method)(LoopLevel(consumer, loop), here());
            return self;
        },
        "f"_a, "var"_a, Edits(), doc);
    add_directive<const LoopLevel &>(type, name, method, "loop_level"_a);
}

void add_placement(nb::class_<Func> &type) {
    using Axis = const Var &;
    add_directive(type, "compute_root", &Func::compute_root, "Computes all that is needed of it before its consumers.");
    add_directive(type, "compute_inline", &Func::compute_inline, "Computes each value where it is used.");
    add_directive(type, "store_root", &Func::store_root);
    add_directive(type, "hoist_storage_root", &Func::hoist_storage_root);
    add_directive(type, "async_", &Func::async, "Computes it on a thread of its own, ahead of its consumers.");
    add_level_directive(type, "compute_at", &Func::compute_at,
                        "Computes what each iteration of a consumer's loop needs.");
    add_level_directive(type, "store_at", &Func::store_at, "Allocates in that loop, and reuses values within it.");
    add_level_directive(type, "hoist_storage", &Func::hoist_storage, "Allocates in that loop, and reuses no values.");
    add_directive<MemoryType>(type, "store_in", &Func::store_in, "memory_type"_a);
    add_directive<Value>(type, "ring_buffer", &Func::ring_buffer, "extent"_a);
    add_directive<const EvictionKey &>(type, "memoize", &Func::memoize, "eviction_key"_a = EvictionKey(),
                                       "Keeps its values across calls.");
    add_directive<Axis, Value, Value>(type, "bound", &Func::bound, "var"_a, "min"_a, "extent"_a,
                                      "Fixes the region computed.");
    add_directive<Axis, Value>(type, "bound_extent", &Func::bound_extent, "var"_a, "extent"_a);
    add_directive<Axis, Value>(type, "bound_storage", &Func::bound_storage, "dim"_a, "extent"_a);
    add_directive<Axis, Value, Value>(type, "align_bounds", &Func::align_bounds, "var"_a, "modulus"_a,
                                      "remainder"_a = 0);
    add_directive<Axis, Value>(type, "align_extent", &Func::align_extent, "var"_a, "modulus"_a);
    add_directive<Axis, Value>(type, "align_storage", &Func::align_storage, "dim"_a, "alignment"_a);
    add_directive<Axis, Value, bool>(type, "fold_storage", &Func::fold_storage, "dim"_a, "extent"_a,
                                     "fold_forward"_a = true);
    add_directive<Axis, Value, Value>(type, "set_estimate", &Func::set_estimate, "var"_a, "min"_a, "extent"_a);
    type.def(
            "set_estimates",
            [](Self self, Many<Range> region) { return self.as<Func>().set_estimates(all(region), here()), self; },
            "estimates"_a, Edits())
        .def(
            "reorder_storage",
            [](Self self, const nb::args &given) {
                std::vector<Var> axes;
                for (const VarOrRVar &axis : convert_arguments<VarOrRVar>(given)) axes.emplace_back(axis.name());
                const Editing editing;
                return self.as<Func>().reorder_storage(axes, here()), self;
            },
            nb::sig("def reorder_storage(self, *dims: Var | collections.abc.Sequence[Var]) -> typing.Self"),
            "Innermost first.");
}

void add_wrappers_and_tracing(nb::class_<Func> &type) {
    using Consumers = const std::vector<Func> &;
    type.def(
            "in_", [](Func &self) { return self.in(here()); }, Edits(),
            "A copy, to be scheduled apart, which the consumers read instead.")
        .def(
            "in_", [](Func &self, const Func &consumer) { return self.in(consumer, here()); }, "f"_a, Edits())
        .def(
            "in_", [](Func &self, Consumers consumers) { return self.in(consumers, here()); }, "fs"_a, Edits())
        .def(
            "clone_in", [](Func &self, const Func &consumer) { return self.clone_in(consumer, here()); }, "f"_a,
            Edits())
        .def(
            "clone_in", [](Func &self, Consumers consumers) { return self.clone_in(consumers, here()); }, "fs"_a,
            Edits())
        .def(
            "copy_to_device", [](Func &self, DeviceAPI device) { return self.copy_to_device(device, here()); },
            "device_api"_a = DeviceAPI::Default_GPU, Edits())
        .def(
            "copy_to_host", [](Func &self) { return self.copy_to_host(here()); }, Edits())
        .def(
            "trace_loads", [](Self self) { return self.as<Func>().trace_loads(), self; }, Edits())
        .def(
            "trace_stores", [](Self self) { return self.as<Func>().trace_stores(), self; }, Edits())
        .def(
            "trace_realizations", [](Self self) { return self.as<Func>().trace_realizations(), self; }, Edits())
        .def(
            "add_trace_tag", [](Self self, Name tag) { return self.as<Func>().add_trace_tag(tag), self; },
            "trace_tag"_a, Edits())
        .def("debug_to_file", [](Func &self, Name path) { self.debug_to_file(path, here()); }, "filename"_a, Edits());
}

} // namespace

void bind_funcs(nb::module_ &module) {
    bind_calls(module);
    nb::class_<EvictionKey>(module, "EvictionKey", "Names the cached values of a memoized Func.")
        .def("__init__", [](EvictionKey *self, Value key) { new (self) EvictionKey(key.get()); });

    nb::class_<Func> type(module, "Func", nb::type<Compilable>(),
                          "A function over an infinite integer grid: a pure definition, then any number of updates.");
    add_definitions(type);
    add_extern_definition<std::vector<Type>, std::vector<Var>>(type, "types", "arguments");
    add_extern_definition<std::vector<Type>, int>(type, "types", "dimensionality");
    add_extern_definition<Type, std::vector<Var>>(type, "type", "arguments");
    add_extern_definition<Type, int>(type, "type", "dimensionality");
    add_placement(type);
    add_wrappers_and_tracing(type);
    add_loop_directives(type);
}

} // namespace heddle::python
