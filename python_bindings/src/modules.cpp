// Compiling ahead of time, to files.
#include "conversions.h"
#include "generator/command_line.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

namespace heddle::python {

namespace {

using Source = const Like<Pipeline> &;
using Path = const std::filesystem::path &;
using Paths = const std::map<OutputFileType, std::filesystem::path> &;
using Name = const std::string &;
using Arguments = const std::vector<Argument> &;

std::string text_of(Path path) {
    if (path.native().find('\0') != std::string::npos) throw nb::value_error("A path has a null character.");
    return path;
}

std::map<OutputFileType, std::string> texts_of(Paths paths) {
    std::map<OutputFileType, std::string> texts;
    for (const auto &[type, path] : paths) texts[type] = text_of(path);
    return texts;
}

/// Everything that a compile_to method has from Python. The GIL is released for as long as it lives.
struct Job {
    Job(Source source, Many<Argument> listed, OptionalTarget given)
        : pipeline(source.get()), arguments(all(listed)),
          target(given && !given->get().has_unknowns() ? given->get() : get_target_from_environment(where)) {}

    Reading reading;
    SourceLocation where = here();
    Pipeline pipeline;
    std::vector<Argument> arguments;
    Target target;
    nb::gil_scoped_release released;
};

using FileMethod = void (Pipeline::*)(Name, Arguments, Name, const Target &, SourceLocation);

void add_file_method(nb::handle type, const char *name, FileMethod method, const char *path_name, const char *doc) {
    const auto write = [method](Source self, Path path, Many<Argument> listed, Name function, OptionalTarget target) {
        Job job(self, listed, target);
        (job.pipeline.*method)(text_of(path), job.arguments, function, job.target, job.where);
    };
    add_method(type, name, write, nb::arg(path_name), "arguments"_a, "fn_name"_a = "", "target"_a = nb::none(), doc);
    add_method(
        type, name,
        [write](Source self, Path path, Many<Argument> listed, const Target &target) {
            Like<Target> given;
            given.take(nb::cast(target));
            write(self, path, listed, "", given);
        },
        nb::arg(path_name), "arguments"_a, "target"_a);
}

/// `build(name, target, autoscheduler, settings, function)` gives a generator's Module.
int run_generators(const std::vector<std::string> &words, const std::vector<std::string> &names,
                   const nb::callable &build) {
    const generator::Catalogue catalogue{
        [&] { return names; },
        [&](Name name, const GeneratorContext &context, const GeneratorParamsMap &settings, Name function) {
            const nb::gil_scoped_acquire held;
            return nb::cast<Module>(build(name, context.target(), context.autoscheduler_params(), settings, function));
        }};
    const nb::gil_scoped_release released;
    return generator::run_command(words, catalogue);
}

} // namespace

void add_file_outputs(nb::handle type) {
    const auto target = "target"_a = nb::none();
    add_file_method(type, "compile_to_file", &Pipeline::compile_to_file, "filename_prefix",
                    "Writes PREFIX.o and PREFIX.h.");
    add_file_method(type, "compile_to_static_library", &Pipeline::compile_to_static_library, "filename_prefix",
                    "Writes PREFIX.a and PREFIX.h.");
    add_file_method(type, "compile_to_header", &Pipeline::compile_to_header, "filename", "Writes the C header.");
    add_file_method(type, "compile_to_object", &Pipeline::compile_to_object, "filename", "Writes an object file.");
    add_file_method(type, "compile_to_bitcode", &Pipeline::compile_to_bitcode, "filename", "Writes LLVM bitcode.");
    add_file_method(type, "compile_to_assembly", &Pipeline::compile_to_assembly, "filename",
                    "Writes assembly, and any PTX.");
    add_file_method(type, "compile_to_llvm_assembly", &Pipeline::compile_to_llvm_assembly, "filename",
                    "Writes LLVM IR.");
    add_method(
        type, "compile_to",
        [](Source self, Paths paths, Many<Argument> listed, Name function, OptionalTarget to) {
            Job job(self, listed, to);
            job.pipeline.compile_to(texts_of(paths), job.arguments, function, job.target, job.where);
        },
        "outputs"_a, "arguments"_a, "fn_name"_a, target, "Writes a file of each kind.");
    add_method(
        type, "compile_to_lowered_stmt",
        [](Source self, Path path, Many<Argument> listed, StmtOutputFormat format, OptionalTarget to) {
            Job job(self, listed, to);
            job.pipeline.compile_to_lowered_stmt(text_of(path), job.arguments, format, job.target, job.where);
        },
        "filename"_a, "arguments"_a, "fmt"_a = Text, target);
    add_method(
        type, "compile_to_module",
        [](Source self, Many<Argument> listed, Name function, OptionalTarget to, LinkageType linkage) {
            Job job(self, listed, to);
            return job.pipeline.compile_to_module(job.arguments, function, job.target, linkage, job.where);
        },
        "arguments"_a, "fn_name"_a = "", target, "linkage"_a = LinkageType::ExternalPlusMetadata);
    add_method(
        type, "compile_to_multitarget_static_library",
        [](Source self, Path prefix, Many<Argument> listed, Many<Target> targets) {
            const std::vector<Target> known = all(targets);
            Job job(self, listed, std::nullopt);
            job.pipeline.compile_to_multitarget_static_library(text_of(prefix), job.arguments, known, job.where);
        },
        "filename_prefix"_a, "arguments"_a, "targets"_a,
        "One function that runs the first target that the processor has.");
    add_method(
        type, "compile_to_multitarget_object_files",
        [](Source self, Path prefix, Many<Argument> listed, Many<Target> targets,
           const std::vector<std::string> &suffixes) {
            const std::vector<Target> known = all(targets);
            Job job(self, listed, std::nullopt);
            job.pipeline.compile_to_multitarget_object_files(text_of(prefix), job.arguments, known, suffixes,
                                                             job.where);
        },
        "filename_prefix"_a, "arguments"_a, "targets"_a, "suffixes"_a);
}

void bind_modules(nb::module_ &module) {
    nb::class_<Module>(module, "Module", "Pipelines that are ready to be written out for one target.")
        .def(nb::init<std::string, const Target &>(), "name"_a, "target"_a)
        .def("name", &Module::name)
        .def("target", &Module::target, nb::rv_policy::copy)
        .def(
            "compile",
            [](const Module &self, Paths paths) {
                const Reading reading;
                const SourceLocation where = here();
                const nb::gil_scoped_release released;
                self.compile(texts_of(paths), where);
            },
            "outputs"_a, "Writes a file of each kind. If any cannot be made, none is changed.");
    module.def(
        "link_modules",
        [](Name name, const std::vector<Module> &modules) { return link_modules(name, modules, here()); }, "name"_a,
        "modules"_a, "One Module with the functions of all.");
    module.def(
        "compile_standalone_runtime",
        [](Path path, const Like<Target> &target) { compile_standalone_runtime(text_of(path), target, here()); },
        "filename"_a, "target"_a, "The runtime alone, for code that was compiled with no_runtime.");
    module.def(
        "compile_standalone_runtime",
        [](Paths paths, const Like<Target> &target) {
            return compile_standalone_runtime(texts_of(paths), target, here());
        },
        "outputs"_a, "target"_a);
    module.def("_run_generators", run_generators,
               nb::sig("def _run_generators(words: list[str], names: list[str], build: collections.abc.Callable[..., "
                       "Module], /) -> int"));
}

} // namespace heddle::python
