// Makes each kind of file from a Module.
#include <heddle/module.h>

#include "driver/library_code.h"
#include "driver/module_parts.h"
#include "driver/pipeline_state.h"
#include "driver/runtime_object.h"
#include "driver/schedule_page.h"
#include "support/diagnostics.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace heddle {

namespace {

using enum OutputFileType;

/// Makes what several files share once, and only if one of them needs it.
class Outputs {
public:
    Outputs(const Module &module, const std::vector<driver::TargetChoice> &choices, SourceLocation where)
        : module_(module), pipelines_(driver::ModuleParts::pipelines(module)), choices_(choices), where_(where) {}

    std::string contents(OutputFileType type, const std::string &filename) {
        switch (type) {
        case c_header: return driver::c_header(pipelines_);
        case registration: return driver::registration_source(pipelines_);
        case schedule: return driver::schedule_header(pipelines_);
        case stmt: return statements();
        case stmt_html: return driver::schedule_page(module_.name(), pipelines_, machine());
        case device_code: return code().ptx();
        case assembly: return with_ptx(code().assembly(), module_.target().arch == Target::X86 ? "##" : "//");
        case llvm_assembly: return with_ptx(code().llvm_assembly(), ";");
        case bitcode: check_linkable(); return code().bitcode();
        case object: return objects().size() == 1 ? objects()[0].bytes : driver::merge_objects(objects(), false);
        case static_library: return driver::make_archive(objects());
        default:
            refuse(ErrorKind::Argument, where_,
                   fmt::format("Heddle cannot write the kind of file that \"{}\" is asked for as.", filename),
                   "Ask for assembly, bitcode, c_header, device_code, llvm_assembly, object, registration, schedule, "
                   "static_library, stmt or stmt_html.");
        }
    }

private:
    std::string statements() const {
        std::string text;
        for (const auto &pipeline : pipelines_) text += pipeline->statements;
        return text;
    }

    driver::Machine machine() const {
        plan::Request none;
        return driver::machine_for_text(driver::take_tracing(none, module_.target()), where_);
    }

    const driver::LibraryCode &code() {
        if (!code_) code_ = std::make_unique<driver::LibraryCode>(pipelines_, choices_, machine().options, where_);
        return *code_;
    }

    std::string with_ptx(std::string listing, const char *comment) {
        if (code().ptx().empty()) return listing;
        listing += fmt::format("\n{} The PTX of the fastest variant, which is embedded above:\n", comment);
        for (const llvm::StringRef line : llvm::split(code().ptx(), '\n')) {
            listing += fmt::format("{} {}\n", comment, std::string_view(line));
        }
        return listing;
    }

    void check_linkable() {
        if (!module_.target().has_feature(Target::Emulate) || code().ptx().empty()) return;
        refuse(ErrorKind::Target, where_,
               fmt::format("Cannot compile for \"{}\" ahead of time: the emulator is part of the JIT.",
                           module_.target().to_string()),
               "Remove emulate from the target. Compiling for cuda needs no GPU.");
    }

    const std::vector<driver::ObjectFile> &objects() {
        if (!objects_.empty()) return objects_;
        check_linkable();
        if (!module_.target().has_feature(Target::NoRuntime))
            objects_.push_back(driver::runtime_object(module_.target(), where_));
        objects_.insert(objects_.begin(), {codegen::sanitize_symbol(module_.name()) + ".o", code().object()});
        return objects_;
    }

    const Module &module_;
    const driver::ExportedPipelines &pipelines_;
    const std::vector<driver::TargetChoice> &choices_;
    SourceLocation where_;
    std::unique_ptr<driver::LibraryCode> code_;
    std::vector<driver::ObjectFile> objects_;
};

} // namespace

Module driver::ModuleParts::make(const Pipeline &pipeline, plan::Request &request,
                                 const std::vector<Argument> &arguments, const std::vector<std::string> &output_names,
                                 const std::string &function_name, const Target &target, LinkageType linkage,
                                 SourceLocation where) {
    order_inputs(request, arguments, where);
    set_machine(request, machine_for_text(take_tracing(request, target), where));
    Module module(choose_function_name(function_name, request.name, where), target);
    const auto exported = std::make_shared<ExportedPipeline>(request, arguments.size(), output_names, target,
                                                             module.name(), linkage, where);
    exported->autoscheduled = PipelineState::of(pipeline, where).autoscheduled;
    module.pipelines_.push_back(exported);
    module.functions_.push_back(module.pipelines_[0]->function);
    return module;
}

std::vector<driver::File> driver::module_files(const Module &module, const Filenames &filenames, SourceLocation where,
                                               const std::vector<TargetChoice> &choices) {
    Outputs outputs(module, choices, where);
    std::vector<File> made;
    for (const auto &[type, filename] : filenames) made.push_back({filename, outputs.contents(type, filename)});
    return made;
}

std::vector<driver::File> driver::runtime_files(const Filenames &filenames, const Target &target,
                                                SourceLocation where) {
    const ObjectFile runtime = runtime_object(target, where);
    std::vector<File> made;
    for (const auto &[type, filename] : filenames) {
        if (type != object && type != static_library) {
            refuse(
                ErrorKind::Argument, where,
                fmt::format("The runtime cannot be written as the kind of file that \"{}\" is asked for as.", filename),
                "Ask for an object or a static_library. Its header is <heddle/runtime.h>.");
        }
        made.push_back({filename, type == object ? runtime.bytes : make_archive({runtime})});
    }
    return made;
}

ModuleFunction Module::get_function_by_name(const std::string &name, SourceLocation where) const {
    std::vector<std::string> names;
    for (const ModuleFunction &function : functions_) {
        if (function.name == name) return function;
        names.push_back('"' + function.name + '"');
    }
    refuse(ErrorKind::Argument, where, fmt::format("The Module \"{}\" has no function \"{}\".", name_, name),
           fmt::format("It has: {}.", names.empty() ? "none" : join(names)));
}

const AutoSchedulerResults *Module::get_auto_scheduler_results() const {
    for (const auto &pipeline : pipelines_)
        if (pipeline->autoscheduled) return pipeline->autoscheduled.get();
    return nullptr;
}

void Module::compile(const std::map<OutputFileType, std::string> &files, SourceLocation where) const {
    driver::write_files(driver::module_files(*this, files, where), where);
}

Module link_modules(const std::string &name, const std::vector<Module> &modules, SourceLocation where) {
    if (modules.empty())
        refuse(ErrorKind::Argument, where, "link_modules() was given no Module.", "Give it one or more.");
    Module linked(name, modules[0].target());
    for (const Module &module : modules) {
        if (module.target() != linked.target()) {
            refuse(ErrorKind::Target, where,
                   fmt::format("The Module \"{}\" is for \"{}\", but \"{}\" is for \"{}\".", modules[0].name(),
                               linked.target().to_string(), module.name(), module.target().to_string()),
                   "Compile them for one target, or each to its own library.");
        }
        llvm::append_range(linked.functions_, module.functions_);
        llvm::append_range(linked.pipelines_, module.pipelines_);
    }
    llvm::StringSet<> symbols;
    for (const auto &pipeline : linked.pipelines_) {
        for (const std::string &symbol : pipeline->symbols()) {
            if (symbols.insert(symbol).second) continue;
            refuse(ErrorKind::Argument, where, fmt::format("Two of the Modules define \"{}\".", symbol),
                   "Give each function its own name.");
        }
    }
    return linked;
}

void compile_standalone_runtime(const std::string &object_filename, const Target &target, SourceLocation where) {
    compile_standalone_runtime({{object, object_filename}}, target, where);
}

std::map<OutputFileType, std::string> compile_standalone_runtime(const std::map<OutputFileType, std::string> &files,
                                                                 const Target &target, SourceLocation where) {
    driver::write_files(driver::runtime_files(files, target, where), where);
    return files;
}

} // namespace heddle
