// Pipeline's methods that write text for reading.
#include <heddle/pipeline.h>

#include "codegen/codegen.h"
#include "driver/executable.h"
#include "driver/signature.h"
#include "ir/print.h"
#include "lower/lower.h"
#include "support/diagnostics.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <iostream>

namespace heddle {

namespace {

namespace fs = llvm::sys::fs;

std::error_code write_and_close(llvm::raw_fd_ostream &stream, const std::string &text) {
    stream << text;
    stream.close();
    const std::error_code error = stream.error();
    stream.clear_error(); // LLVM aborts over one that is left.
    return error;
}

/// A failure leaves any old file whole. What is not an ordinary file, such as /dev/stdout, is written in place.
std::error_code replace_file(const std::string &filename, const std::string &text) {
    fs::file_status status;
    int descriptor = -1;
    if (!fs::status(filename, status, false) && !fs::is_regular_file(status)) {
        if (const std::error_code error = fs::openFileForWrite(filename, descriptor)) return error;
        llvm::raw_fd_ostream stream(descriptor, true);
        return write_and_close(stream, text);
    }
    llvm::SmallString<32> suffix;
    fs::createUniquePath(".%%%%%%%%.tmp", suffix, false);
    const std::string temporary = filename + suffix.c_str();
    if (const std::error_code error = fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew)) return error;
    llvm::raw_fd_ostream stream(descriptor, true);
    std::error_code error = write_and_close(stream, text);
    if (!error) error = fs::rename(temporary, filename);
    if (error) std::ignore = fs::remove(temporary);
    return error;
}

void write_file(const std::string &filename, const std::string &text, SourceLocation where) {
    if (const std::error_code error = replace_file(filename, text)) {
        refuse(ErrorKind::File, where, fmt::format("Cannot write \"{}\": {}.", filename, error.message()),
               "Name a file in a folder that exists and can be written.");
    }
}

ir::Module lower_with_arguments(const std::vector<Func> &outputs, const std::vector<Argument> &arguments,
                                const driver::Machine &machine, SourceLocation where) {
    plan::Request request = driver::make_request(outputs, where);
    driver::order_inputs(request, arguments, where);
    driver::set_machine(request, machine);
    return lower::lower(request);
}

std::string choose_entry_name(const std::string &function_name, const ir::Module &module, SourceLocation where) {
    if (function_name.empty()) return codegen::sanitize_symbol(module.name);
    auto is_word = [](char c) { return llvm::isAlnum(c) || c == '_'; };
    if (llvm::isDigit(function_name[0]) || !llvm::all_of(function_name, is_word)) {
        refuse(ErrorKind::Argument, where,
               fmt::format("The function name \"{}\" is not a C identifier.", function_name),
               "Use letters, digits and underscores, and do not start with a digit.");
    }
    return function_name;
}

std::string list_code(const std::vector<Func> &outputs, const std::vector<Argument> &arguments,
                      const std::string &function_name, const Target &target, driver::TextKind kind,
                      SourceLocation where) {
    const driver::Machine machine = driver::machine_for_text(target, where);
    const ir::Module module = lower_with_arguments(outputs, arguments, machine, where);
    driver::Listing listing =
        driver::compile_to_text(module, machine, choose_entry_name(function_name, module, where), kind);
    if (listing.ptx.empty()) return std::move(listing.host);
    const char *comment = kind == driver::TextKind::LlvmAssembly ? ";" : target.arch == Target::X86 ? "##" : "//";
    listing.host += fmt::format("\n{} The PTX that is embedded above:\n", comment);
    for (const llvm::StringRef line : llvm::split(listing.ptx, '\n')) {
        listing.host += fmt::format("{} {}\n", comment, std::string_view(line));
    }
    return std::move(listing.host);
}

} // namespace

void Pipeline::print_loop_nest(Where where) {
    plan::Request request = driver::make_request(outputs_, where);
    // The nest does not depend on the target, so any schedule is shown as if there were a GPU.
    request.cuda_capability = 90;
    std::cout << lower::describe_loop_nest(request) << std::flush;
}

void Pipeline::compile_to_lowered_stmt(const std::string &filename, const std::vector<Argument> &arguments,
                                       StmtOutputFormat format, const Target &target, Where where) {
    if (format != Text) {
        refuse(ErrorKind::Argument, where, "compile_to_lowered_stmt cannot write HTML.", "Ask for Text.");
    }
    const ir::Module module = lower_with_arguments(outputs_, arguments, driver::machine_for_text(target, where), where);
    write_file(filename, ir::to_string(module), where);
}

void Pipeline::compile_to_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                                   const std::string &function_name, const Target &target, Where where) {
    write_file(filename, list_code(outputs_, arguments, function_name, target, driver::TextKind::Assembly, where),
               where);
}

void Pipeline::compile_to_llvm_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                                        const std::string &function_name, const Target &target, Where where) {
    write_file(filename, list_code(outputs_, arguments, function_name, target, driver::TextKind::LlvmAssembly, where),
               where);
}

} // namespace heddle
