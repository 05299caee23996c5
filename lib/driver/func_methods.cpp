// Func's ways of compiling and running, each that of the Pipeline whose one output it is.
#include <heddle/pipeline.h>

namespace heddle {

Realization Func::realize(const std::vector<int32_t> &sizes, const Target &target, Where where) {
    return Pipeline::of(*this).realize(sizes, target, where);
}

Realization Func::realize(JITUserContext *context, const std::vector<int32_t> &sizes, const Target &target,
                          Where where) {
    return Pipeline::of(*this).realize(context, sizes, target, where);
}

void Func::realize(const RealizationArg &outputs, const Target &target, Where where) {
    Pipeline::of(*this).realize(outputs, target, where);
}

void Func::realize(JITUserContext *context, const RealizationArg &outputs, const Target &target, Where where) {
    Pipeline::of(*this).realize(context, outputs, target, where);
}

void Func::compile_jit(const Target &target, Where where) {
    Pipeline::of(*this).compile_jit(target, where);
}

Callable Func::compile_to_callable(const std::vector<Argument> &arguments, const Target &target, Where where) {
    return Pipeline::of(*this).compile_to_callable(arguments, target, where);
}

JITHandlers &Func::jit_handlers() {
    return Pipeline::of(*this).jit_handlers();
}

void Func::infer_input_bounds(const std::vector<int32_t> &sizes, const Target &target, Where where) {
    Pipeline::of(*this).infer_input_bounds(sizes, target, where);
}

void Func::infer_input_bounds(const RealizationArg &outputs, const Target &target, Where where) {
    Pipeline::of(*this).infer_input_bounds(outputs, target, where);
}

void Func::infer_input_bounds(JITUserContext *context, const std::vector<int32_t> &sizes, const Target &target,
                              Where where) {
    Pipeline::of(*this).infer_input_bounds(context, sizes, target, where);
}

void Func::infer_input_bounds(JITUserContext *context, const RealizationArg &outputs, const Target &target,
                              Where where) {
    Pipeline::of(*this).infer_input_bounds(context, outputs, target, where);
}

std::vector<Argument> Func::infer_arguments(Where where) const {
    return Pipeline::of(*this).infer_arguments(where);
}

void Func::print_loop_nest(Where where) {
    Pipeline::of(*this).print_loop_nest(where);
}

Module Func::compile_to_module(const std::vector<Argument> &arguments, const std::string &function_name,
                               const Target &target, Where where) {
    return Pipeline::of(*this).compile_to_module(arguments, function_name, target, LinkageType::ExternalPlusMetadata,
                                                 where);
}

void Func::compile_to(const std::map<OutputFileType, std::string> &files, const std::vector<Argument> &arguments,
                      const std::string &function_name, const Target &target, Where where) {
    Pipeline::of(*this).compile_to(files, arguments, function_name, target, where);
}

void Func::compile_to_header(const std::string &filename, const std::vector<Argument> &arguments,
                             const std::string &function_name, const Target &target, Where where) {
    Pipeline::of(*this).compile_to_header(filename, arguments, function_name, target, where);
}

void Func::compile_to_file(const std::string &prefix, const std::vector<Argument> &arguments,
                           const std::string &function_name, const Target &target, Where where) {
    Pipeline::of(*this).compile_to_file(prefix, arguments, function_name, target, where);
}

void Func::compile_to_multitarget_static_library(const std::string &prefix, const std::vector<Argument> &arguments,
                                                 const std::vector<Target> &targets, Where where) {
    Pipeline::of(*this).compile_to_multitarget_static_library(prefix, arguments, targets, where);
}

void Func::compile_to_multitarget_object_files(const std::string &prefix, const std::vector<Argument> &arguments,
                                               const std::vector<Target> &targets,
                                               const std::vector<std::string> &suffixes, Where where) {
    Pipeline::of(*this).compile_to_multitarget_object_files(prefix, arguments, targets, suffixes, where);
}

void Func::compile_to_static_library(const std::string &prefix, const std::vector<Argument> &arguments,
                                     const std::string &function_name, const Target &target, Where where) {
    Pipeline::of(*this).compile_to_static_library(prefix, arguments, function_name, target, where);
}

void Func::compile_to_object(const std::string &filename, const std::vector<Argument> &arguments,
                             const std::string &function_name, const Target &target, Where where) {
    Pipeline::of(*this).compile_to_object(filename, arguments, function_name, target, where);
}

void Func::compile_to_object(const std::string &filename, const std::vector<Argument> &arguments, const Target &target,
                             Where where) {
    compile_to_object(filename, arguments, "", target, where);
}

void Func::compile_to_bitcode(const std::string &filename, const std::vector<Argument> &arguments,
                              const std::string &function_name, const Target &target, Where where) {
    Pipeline::of(*this).compile_to_bitcode(filename, arguments, function_name, target, where);
}

void Func::compile_to_bitcode(const std::string &filename, const std::vector<Argument> &arguments, const Target &target,
                              Where where) {
    compile_to_bitcode(filename, arguments, "", target, where);
}

void Func::compile_to_lowered_stmt(const std::string &filename, const std::vector<Argument> &arguments,
                                   StmtOutputFormat format, const Target &target, Where where) {
    Pipeline::of(*this).compile_to_lowered_stmt(filename, arguments, format, target, where);
}

void Func::compile_to_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                               const std::string &function_name, const Target &target, Where where) {
    Pipeline::of(*this).compile_to_assembly(filename, arguments, function_name, target, where);
}

void Func::compile_to_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                               const Target &target, Where where) {
    compile_to_assembly(filename, arguments, "", target, where);
}

void Func::compile_to_llvm_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                                    const std::string &function_name, const Target &target, Where where) {
    Pipeline::of(*this).compile_to_llvm_assembly(filename, arguments, function_name, target, where);
}

void Func::compile_to_llvm_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                                    const Target &target, Where where) {
    compile_to_llvm_assembly(filename, arguments, "", target, where);
}

} // namespace heddle
