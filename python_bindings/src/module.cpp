// The extension module, and how its errors reach Python.
#include "binding.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace heddle::python {

namespace {

constexpr const char *kind_names[] = {"definition", "schedule", "bounds", "argument", "target",
                                      "device",     "resource", "file",   "internal"};

/// Kept for good, as definitions hold pointers to them.
std::set<std::string, std::less<>> &file_names() {
    static auto *names = new std::set<std::string, std::less<>>;
    return *names;
}

bool is_own(PyFrameObject *frame) {
    const nb::object globals = nb::steal(PyFrame_GetGlobals(frame));
    PyObject *package = PyDict_GetItemString(globals.ptr(), "__package__");
    return package && PyUnicode_Check(package) && PyUnicode_CompareWithASCIIString(package, "heddle") == 0;
}

bool names_python_line(std::string_view message) {
    return std::ranges::any_of(file_names(), [&](const std::string &name) { return message.starts_with(name + ':'); });
}

/// An error that has no line, or one in C++, gets the Python line that is running.
std::string located(const Error &error) {
    std::string message = error.what();
    if (names_python_line(message)) return message;
    if (const SourceLocation given = error.location(); given.file)
        message.erase(0, fmt::formatted_size("{}:{}: ", given.file, given.line));
    const SourceLocation running = here();
    return running.file ? fmt::format("{}:{}: {}", running.file, running.line, message) : message;
}

void translate(const std::exception_ptr &thrown, void *type) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Error &error) {
        const std::string message = located(error);
        const nb::object text = nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace"));
        const nb::object raised = nb::handle(static_cast<PyObject *>(type))(text);
        raised.attr("kind") = kind_names[static_cast<int>(error.kind())];
        PyErr_SetObject(static_cast<PyObject *>(type), raised.ptr());
    }
}

} // namespace

SourceLocation here() {
    for (nb::object held = nb::borrow(reinterpret_cast<PyObject *>(PyEval_GetFrame())); held.is_valid();) {
        auto *frame = reinterpret_cast<PyFrameObject *>(held.ptr());
        if (is_own(frame)) {
            held = nb::steal(reinterpret_cast<PyObject *>(PyFrame_GetBack(frame)));
            continue;
        }
        const nb::object code = nb::steal(reinterpret_cast<PyObject *>(PyFrame_GetCode(frame)));
        const char *name = PyUnicode_AsUTF8(reinterpret_cast<PyCodeObject *>(code.ptr())->co_filename);
        if (!name) {
            PyErr_Clear();
            name = "<script>";
        }
        auto known = file_names().find(name);
        if (known == file_names().end()) known = file_names().emplace(name).first;
        return {known->c_str(), PyFrame_GetLineNumber(frame)};
    }
    return {};
}

void fail(ErrorKind kind, const std::string &cause, const std::string &remedy) {
    throw RuntimeError(kind, remedy.empty() ? cause : cause + '\n' + remedy);
}

} // namespace heddle::python

NB_MODULE(_core, module) { // NOLINT(performance-unnecessary-value-param)
    using namespace heddle::python;
    nb::set_leak_warnings(false);
    module.attr("__version__") = HEDDLE_VERSION;
    module.attr("_runtime_identity") = HEDDLE_RUNTIME_IDENTITY;
    nb::object error = nb::module_::import_("heddle._errors").attr("HeddleError");
    nb::register_exception_translator(translate, error.release().ptr());

    bind_enums(module);
    bind_types(module);
    bind_expressions(module);
    bind_functions(module);
    bind_buffers(module);
    bind_parameters(module);
    bind_pipelines(module);
    bind_callable(module);
    bind_loops(module);
    bind_funcs(module);
    bind_modules(module);
    bind_autoscheduler(module);
    bind_profile(module);
}
