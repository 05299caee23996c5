#include "generator/command_line.h"

#include "generator/text.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::generator {

namespace {

using enum OutputFileType;

struct OutputKind {
    OutputFileType type;
    const char *name, *extension, *short_name;
};

constexpr OutputKind output_kinds[] = {
    {assembly, "assembly", ".s", "s"},
    {bitcode, "bitcode", ".bc", "bc"},
    {c_header, "c_header", ".h", "h"},
    {device_code, "device_code", ".device_code", "ptx"},
    {llvm_assembly, "llvm_assembly", ".ll", "ll"},
    {object, "object", ".o", "o"},
    {registration, "registration", ".registration.cpp", "registration"},
    {schedule, "schedule", ".schedule.h", "schedule"},
    {static_library, "static_library", ".a", "a"},
    {stmt, "stmt", ".stmt", "stmt"},
    {stmt_html, "stmt_html", ".stmt.html", "html"},
};

std::string output_names() {
    std::vector<std::string> names;
    for (const OutputKind &kind : output_kinds) names.emplace_back(kind.name);
    return join(names);
}

[[noreturn]] void refuse_usage(const std::string &cause, const std::string &remedy = "See --help.") {
    refuse(ErrorKind::Argument, {}, cause, remedy);
}

OutputFileType parse_output(const std::string &name) {
    for (const OutputKind &kind : output_kinds) {
        if (name == kind.name || name == kind.short_name) return kind.type;
    }
    refuse_usage(fmt::format("Heddle cannot emit \"{}\".", name), fmt::format("Choose from: {}.", output_names()));
}

void apply_flag(CommandLine &line, char flag, const std::string &value) {
    switch (flag) {
    case 'g': line.generator = value; break;
    case 'f': line.function = value; break;
    case 'n': line.file_base = value; break;
    case 'r': line.runtime = value; break;
    case 'o': line.folder = value; break;
    case 'v': line.is_verbose = parse_count(value, INT_MAX, "-v", {}) != 0; break;
    case 't': line.timeout_seconds = parse_count(value, INT_MAX, "-t", {}); break;
    case 'p': llvm::append_range(line.plugins, split(value, ',')); break;
    case 'e':
        for (const std::string &name : split(value, ',')) {
            if (!name.empty()) line.outputs.insert(parse_output(name));
        }
        break;
    case 's': line.autoscheduler.name = value; break;
    default:
        if (value != "0") refuse_usage("Heddle cannot differentiate a pipeline.", "Leave out -d.");
    }
}

void apply_setting(CommandLine &line, const std::string &word) {
    const size_t equals = word.find('=');
    if (equals == std::string::npos || equals == 0)
        refuse_usage(fmt::format("\"{}\" is neither a flag nor NAME=VALUE.", word));
    const std::string name = word.substr(0, equals), value = word.substr(equals + 1), prefix = "autoscheduler.";
    if (name == "target") {
        line.target_texts = split(value, ',');
    } else if (name == "autoscheduler") {
        line.autoscheduler.name = value;
    } else if (name.starts_with(prefix)) {
        line.autoscheduler.extra[name.substr(prefix.size())] = value;
    } else {
        line.settings[name] = value;
    }
}

} // namespace

const char *extension_of(OutputFileType type) {
    return std::ranges::find(output_kinds, type, &OutputKind::type)->extension;
}

CommandLine parse_command_line(const std::vector<std::string> &words) {
    CommandLine line;
    line.wants_help = words.empty() || llvm::is_contained(words, "--help") || llvm::is_contained(words, "-h");
    if (line.wants_help) return line;
    for (size_t i = 0; i < words.size(); i++) {
        const std::string &word = words[i];
        if (!word.starts_with('-')) {
            apply_setting(line, word);
        } else if (word.size() != 2 || !llvm::is_contained(std::string_view("gfnrovtpesd"), word[1])) {
            refuse_usage(fmt::format("There is no flag {}.", word), "There are: -g -f -n -o -e -r -p -t -v --help.");
        } else if (++i == words.size()) {
            refuse_usage(fmt::format("{} needs a value.", word));
        } else {
            apply_flag(line, word[1], words[i]);
        }
    }
    if (line.folder.empty()) refuse_usage("No output folder is given.", "Pass -o FOLDER.");
    if (line.target_texts.empty() || llvm::is_contained(line.target_texts, ""))
        refuse_usage("No target is given.", "Pass target=host, or another such as target=x86-64-linux-avx2.");
    for (const std::string &text : line.target_texts) line.targets.emplace_back(text, SourceLocation());
    if (line.autoscheduler.name.empty() && !line.autoscheduler.extra.empty())
        refuse_usage("An autoscheduler has settings, but none is named.", "Pass autoscheduler=NAME.");
    if (line.outputs.empty()) line.outputs = {c_header, registration, static_library};
    return line;
}

std::string usage(const std::string &program) {
    return fmt::format(R"(Usage: {} -g GENERATOR -o FOLDER target=TARGET[,TARGET...] [FLAG VALUE]... [NAME=VALUE]...

  -g NAME     the generator, unless there is only one
  -o FOLDER   where the files go
  -f NAME     the C function (the generator's name)
  -n NAME     the files' name, before the extension (the function's)
  -e A,B      the files (c_header,registration,static_library), from:
              {}
  -r NAME     write the runtime alone under this name, for pipelines with no_runtime
  -p A,B      shared libraries to load first, which may register generators
  -t SECONDS  give up after this long
  -v 1        print the name of each file

Several targets make one function, which runs the first that the processor has. NAME is a GeneratorParam, or an Input or
Output with .type, .dim or .size.

Generators: {}
)",
                       program, output_names(), join(GeneratorRegistry::enumerate()));
}

} // namespace heddle::generator
