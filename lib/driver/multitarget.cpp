#include "driver/multitarget.h"

#include "driver/runtime_object.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle {

namespace driver {

namespace {

using enum OutputFileType;

void check_targets(const std::vector<Target> &targets, const std::vector<std::string> &suffixes, SourceLocation where) {
    if (targets.empty()) refuse(ErrorKind::Target, where, "The list of targets is empty.", "Give one or more.");
    if (!suffixes.empty() && suffixes.size() != targets.size()) {
        refuse(ErrorKind::Argument, where,
               fmt::format("There are {} targets and {} suffixes.", targets.size(), suffixes.size()),
               "Give one for each, or none.");
    }
    for (const auto [i, later] : llvm::enumerate(targets)) {
        for (const Target &earlier : llvm::ArrayRef(targets).take_front(i)) {
            auto agree = [&](Target::Feature feature) {
                return earlier.has_feature(feature) == later.has_feature(feature);
            };
            if (earlier.arch != later.arch || earlier.bits != later.bits || earlier.os != later.os ||
                !agree(Target::UserContext) || !agree(Target::NoRuntime)) {
                refuse(
                    ErrorKind::Target, where,
                    fmt::format("\"{}\" and \"{}\" cannot share a function.", earlier.to_string(), later.to_string()),
                    "Make them agree in architecture, system, user_context and no_runtime.");
            }
            if ((earlier.get_features_bitset() & ~later.get_features_bitset()).none()) {
                refuse(ErrorKind::Target, where,
                       fmt::format("\"{}\" would never run, because \"{}\" comes before it and needs no more.",
                                   later.to_string(), earlier.to_string()),
                       "List the most demanding target first.");
            }
        }
    }
}

/// "out/blur.stmt.html" becomes "out/blurSUFFIX.stmt.html".
std::string with_suffix(std::string filename, const std::string &suffix) {
    const size_t dot = filename.find('.', filename.rfind('/') + 1);
    return filename.insert(std::min(dot, filename.size()), suffix);
}

bool is_per_target(OutputFileType type) {
    return type != c_header && type != registration && type != schedule && type != static_library;
}

void check_same_arguments(const Module &part, const Module &whole, SourceLocation where) {
    if (part.functions().size() == 1 && whole.functions().size() == 1 &&
        part.functions()[0].args == whole.functions()[0].args)
        return;
    refuse(ErrorKind::Argument, where,
           fmt::format("\"{}\" does not take the same arguments for \"{}\" as for \"{}\".", whole.name(),
                       part.target().to_string(), whole.target().to_string()),
           "Make one function, whose arguments do not depend on the target.");
}

} // namespace

std::vector<File> multitarget_files(const std::string &function_name, const Filenames &filenames,
                                    const std::vector<Target> &targets, const std::vector<std::string> &suffixes,
                                    const ModuleFactory &factory, SourceLocation where) {
    check_targets(targets, suffixes, where);
    if (targets.size() == 1) return module_files(factory(function_name, targets[0]), filenames, where);

    std::vector<File> files;
    std::vector<ObjectFile> objects;
    const bool makes_library = filenames.contains(static_library);
    auto add = [&](const Module &module, Filenames own, const std::vector<TargetChoice> &choices) {
        const bool keeps_object = own.contains(object);
        if (makes_library) own.emplace(object, "");
        const std::vector<File> made = module_files(module, own, where, choices);
        for (const auto [entry, file] : llvm::zip(own, made)) {
            if (entry.first == object) objects.push_back({module.name() + ".o", file.contents});
            if (entry.first != object || keeps_object) files.push_back(file);
        }
    };

    const Module whole = factory(function_name, targets.back().with_feature(Target::NoRuntime));
    std::vector<TargetChoice> choices;
    for (const auto [i, target] : llvm::enumerate(targets)) {
        const Module part =
            factory(fmt::format("{}_target{}", whole.name(), i), target.with_feature(Target::NoRuntime));
        check_same_arguments(part, whole, where);
        Filenames own;
        for (const auto &[type, filename] : filenames) {
            if (is_per_target(type))
                own[type] = with_suffix(filename, "-" + (suffixes.empty() ? target.to_string() : suffixes[i]));
        }
        add(part, own, {});
        choices.push_back({part.functions()[0].name, target});
    }

    Filenames shared;
    for (const auto &[type, filename] : filenames) {
        if (type == object) shared[type] = with_suffix(filename, "_wrapper");
        if (!is_per_target(type) && type != static_library) shared[type] = filename;
    }
    add(whole, shared, choices);
    if (!objects.empty() && !targets.back().has_feature(Target::NoRuntime)) {
        objects.push_back(runtime_object(targets.back(), where));
        if (filenames.contains(object))
            files.push_back({with_suffix(filenames.at(object), "_runtime"), objects.back().bytes});
    }
    if (makes_library) files.push_back({filenames.at(static_library), make_archive(objects)});
    return files;
}

} // namespace driver

void compile_multitarget(const std::string &function_name, const std::map<OutputFileType, std::string> &files,
                         const std::vector<Target> &targets, const std::vector<std::string> &suffixes,
                         const ModuleFactory &factory, SourceLocation where) {
    driver::write_files(driver::multitarget_files(function_name, files, targets, suffixes, factory, where), where);
}

} // namespace heddle
