// Pipeline's methods that write files or text.
#include <heddle/pipeline.h>

#include "driver/c_interface.h"
#include "driver/exported_pipeline.h"
#include "lower/lower.h"

#include <iostream>

namespace heddle {

void Pipeline::print_loop_nest(Where where) {
    plan::Request request = driver::make_request(*this, where);
    // The nest does not depend on the target, so any schedule is shown as if there were a GPU.
    request.cuda_capability = 90;
    std::cout << lower::describe_loop_nest(request) << std::flush;
}

Module Pipeline::compile_to_module(const std::vector<Argument> &arguments, const std::string &function_name,
                                   const Target &target, LinkageType linkage, Where where) {
    plan::Request request = driver::make_request(*this, where);
    driver::order_inputs(request, arguments, where);
    const driver::Machine machine = driver::machine_for_text(driver::take_tracing(request, target), where);
    driver::set_machine(request, machine);
    Module module(driver::choose_function_name(function_name, request.name, where), target);
    module.pipelines_.push_back(
        std::make_shared<driver::ExportedPipeline>(request, arguments.size(), target, module.name(), linkage, where));
    module.functions_.push_back(module.pipelines_[0]->function);
    return module;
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
