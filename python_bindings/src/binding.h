// What every part of the extension module shares.
#pragma once

#include <heddle/pipeline.h>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace heddle::python {

namespace nb = nanobind;
using namespace nb::literals;

/// The innermost Python line outside the heddle package.
SourceLocation here();

/// Throws what Python sees as a HeddleError.
[[noreturn]] void fail(ErrorKind kind, const std::string &cause, const std::string &remedy);

template <typename T>
T *instance_of(nb::handle object) {
    return nb::isinstance<T>(object) && nb::inst_ready(object) ? nb::inst_ptr<T>(object) : nullptr;
}

/// Indexing alone would make Python iterate over it without end.
inline void forbid_iteration(nb::handle type) {
    type.attr("__iter__") = nb::none();
}

// Each adds its classes and functions. One may use those before it as bases and as default values.
void bind_enums(nb::module_ &module);
void bind_types(nb::module_ &module);
void bind_expressions(nb::module_ &module);
void bind_functions(nb::module_ &module);
void bind_buffers(nb::module_ &module);
void bind_parameters(nb::module_ &module);
void bind_pipelines(nb::module_ &module);
void bind_callable(nb::module_ &module);
void bind_loops(nb::module_ &module);
void bind_funcs(nb::module_ &module);
void bind_modules(nb::module_ &module);
void bind_autoscheduler(nb::module_ &module);
void bind_profile(nb::module_ &module);

/// The bases of what has arithmetic operators, and of what compiles.
struct Operand {};
struct Compilable {};

/// What Func shares with Stage.
void add_loop_directives(nb::handle type);
void add_file_outputs(nb::handle compilable);

/// Adds a method to a class that is known only by its handle.
template <typename Body, typename... Extra>
void add_method(nb::handle type, const char *name, Body &&body, const Extra &...extra) {
    nb::cpp_function_def(std::forward<Body>(body), nb::scope(type), nb::name(name), nb::is_method(), extra...);
}

} // namespace heddle::python
