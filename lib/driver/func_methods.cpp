// Func's ways of compiling and running, each that of the Pipeline whose one output it is.
#include <heddle/pipeline.h>

namespace heddle {

Realization Func::realize(const std::vector<int32_t> &sizes, const Target &target, Where where) {
    return Pipeline(*this).realize(sizes, target, where);
}

Realization Func::realize(JITUserContext *context, const std::vector<int32_t> &sizes, const Target &target,
                          Where where) {
    return Pipeline(*this).realize(context, sizes, target, where);
}

void Func::realize(const RealizationArg &outputs, const Target &target, Where where) {
    Pipeline(*this).realize(outputs, target, where);
}

void Func::realize(JITUserContext *context, const RealizationArg &outputs, const Target &target, Where where) {
    Pipeline(*this).realize(context, outputs, target, where);
}

void Func::compile_jit(const Target &target, Where where) {
    Pipeline(*this).compile_jit(target, where);
}

Callable Func::compile_to_callable(const std::vector<Argument> &arguments, const Target &target, Where where) {
    return Pipeline(*this).compile_to_callable(arguments, target, where);
}

std::vector<Argument> Func::infer_arguments(Where where) const {
    return Pipeline(*this).infer_arguments(where);
}

void Func::print_loop_nest(Where where) {
    Pipeline(*this).print_loop_nest(where);
}

void Func::compile_to_lowered_stmt(const std::string &filename, const std::vector<Argument> &arguments,
                                   StmtOutputFormat format, const Target &target, Where where) {
    Pipeline(*this).compile_to_lowered_stmt(filename, arguments, format, target, where);
}

void Func::compile_to_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                               const std::string &function_name, const Target &target, Where where) {
    Pipeline(*this).compile_to_assembly(filename, arguments, function_name, target, where);
}

void Func::compile_to_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                               const Target &target, Where where) {
    compile_to_assembly(filename, arguments, "", target, where);
}

void Func::compile_to_llvm_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                                    const std::string &function_name, const Target &target, Where where) {
    Pipeline(*this).compile_to_llvm_assembly(filename, arguments, function_name, target, where);
}

void Func::compile_to_llvm_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                                    const Target &target, Where where) {
    compile_to_llvm_assembly(filename, arguments, "", target, where);
}

} // namespace heddle
