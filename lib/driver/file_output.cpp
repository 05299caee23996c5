// Pipeline's methods that write files or text.
#include <heddle/pipeline.h>

#include "driver/inspect.h"
#include "driver/module_parts.h"
#include "lower/lower.h"

#include <filesystem>
#include <iostream>

namespace heddle {

namespace {

void compile_for_targets(Pipeline &pipeline, const std::string &prefix, const driver::Filenames &files,
                         const std::vector<Argument> &arguments, const std::vector<Target> &targets,
                         const std::vector<std::string> &suffixes, SourceLocation where) {
    const auto factory = [&](const std::string &name, const Target &target) {
        return pipeline.compile_to_module(arguments, name, target, LinkageType::ExternalPlusMetadata, where);
    };
    const std::string name = driver::choose_function_name("", std::filesystem::path(prefix).filename(), where);
    compile_multitarget(name, files, targets, suffixes, factory, where);
}

} // namespace

std::string driver::loop_nest(const Pipeline &pipeline, SourceLocation where) {
    plan::Request request = make_request(pipeline, where);
    // The nest does not depend on the target, so any schedule is shown as if there were a GPU.
    request.cuda_capability = 90;
    return lower::describe_loop_nest(request);
}

void Pipeline::print_loop_nest(Where where) {
    std::cout << driver::loop_nest(*this, where) << std::flush;
}

Module Pipeline::compile_to_module(const std::vector<Argument> &arguments, const std::string &function_name,
                                   const Target &target, LinkageType linkage, Where where) {
    plan::Request request = driver::make_request(*this, where);
    return driver::ModuleParts::make(*this, request, arguments, {}, function_name, target, linkage, where);
}

void Pipeline::compile_to(const std::map<OutputFileType, std::string> &files, const std::vector<Argument> &arguments,
                          const std::string &function_name, const Target &target, Where where) {
    compile_to_module(arguments, function_name, target, LinkageType::ExternalPlusMetadata, where).compile(files, where);
}

void Pipeline::compile_to_file(const std::string &prefix, const std::vector<Argument> &arguments,
                               const std::string &function_name, const Target &target, Where where) {
    compile_to({{OutputFileType::object, prefix + ".o"}, {OutputFileType::c_header, prefix + ".h"}}, arguments,
               function_name, target, where);
}

void Pipeline::compile_to_static_library(const std::string &prefix, const std::vector<Argument> &arguments,
                                         const std::string &function_name, const Target &target, Where where) {
    compile_to({{OutputFileType::static_library, prefix + ".a"}, {OutputFileType::c_header, prefix + ".h"}}, arguments,
               function_name, target, where);
}

void Pipeline::compile_to_multitarget_static_library(const std::string &prefix, const std::vector<Argument> &arguments,
                                                     const std::vector<Target> &targets, Where where) {
    compile_for_targets(*this, prefix,
                        {{OutputFileType::static_library, prefix + ".a"}, {OutputFileType::c_header, prefix + ".h"}},
                        arguments, targets, {}, where);
}

void Pipeline::compile_to_multitarget_object_files(const std::string &prefix, const std::vector<Argument> &arguments,
                                                   const std::vector<Target> &targets,
                                                   const std::vector<std::string> &suffixes, Where where) {
    compile_for_targets(*this, prefix,
                        {{OutputFileType::object, prefix + ".o"}, {OutputFileType::c_header, prefix + ".h"}}, arguments,
                        targets, suffixes, where);
}

void Pipeline::compile_to_lowered_stmt(const std::string &filename, const std::vector<Argument> &arguments,
                                       StmtOutputFormat format, const Target &target, Where where) {
    compile_to({{format == HTML ? OutputFileType::stmt_html : OutputFileType::stmt, filename}}, arguments, "", target,
               where);
}

void Pipeline::compile_to_header(const std::string &filename, const std::vector<Argument> &arguments,
                                 const std::string &function_name, const Target &target, Where where) {
    compile_to({{OutputFileType::c_header, filename}}, arguments, function_name, target, where);
}

void Pipeline::compile_to_object(const std::string &filename, const std::vector<Argument> &arguments,
                                 const std::string &function_name, const Target &target, Where where) {
    compile_to({{OutputFileType::object, filename}}, arguments, function_name, target, where);
}

void Pipeline::compile_to_bitcode(const std::string &filename, const std::vector<Argument> &arguments,
                                  const std::string &function_name, const Target &target, Where where) {
    compile_to({{OutputFileType::bitcode, filename}}, arguments, function_name, target, where);
}

void Pipeline::compile_to_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                                   const std::string &function_name, const Target &target, Where where) {
    compile_to({{OutputFileType::assembly, filename}}, arguments, function_name, target, where);
}

void Pipeline::compile_to_llvm_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                                        const std::string &function_name, const Target &target, Where where) {
    compile_to({{OutputFileType::llvm_assembly, filename}}, arguments, function_name, target, where);
}

} // namespace heddle
