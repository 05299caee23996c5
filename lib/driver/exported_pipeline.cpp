#include "driver/exported_pipeline.h"

#include "ir/print.h"
#include "lang/handles.h"
#include "lower/lower.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::driver {

namespace {

Runtime::Buffer<> dense_copy(const lang::Parameter &embedded, SourceLocation where) {
    const Buffer<> original = lang::Handles::bound_buffer(embedded);
    if (original.raw_buffer()->is_bounds_query()) {
        refuse(ErrorKind::Argument, where, fmt::format("The Buffer \"{}\" has no memory to build in.", embedded.name),
               "Allocate it, or add it to the list of arguments.");
    }
    std::vector<int> mins, extents;
    for (int d = 0; d < original.dimensions(); d++) {
        mins.push_back(original.dim(d).min());
        extents.push_back(original.dim(d).extent());
    }
    Runtime::Buffer<> copy(original.type(), extents);
    copy.set_min(mins);
    copy.copy_from(*original.get());
    return copy;
}

Argument argument_for(const lang::Parameter &parameter, std::string name, Argument::Kind kind) {
    return {std::move(name), kind, lang::to_public(parameter.type), static_cast<int>(parameter.dimensions.size())};
}

} // namespace

ExportedPipeline::ExportedPipeline(const plan::Request &request, size_t listed_count,
                                   const std::vector<std::string> &output_names, const Target &target,
                                   const std::string &name, LinkageType linkage, SourceLocation where)
    : function{name, {}, linkage}, target(target.to_string()),
      takes_user_context(target.has_feature(Target::UserContext)), input_count(listed_count), source(request) {
    const ir::Module fastest = lower(0);
    llvm::for_each(fastest.warnings, warn);
    statements = ir::to_string(fastest);
    if (takes_user_context) function.args.emplace_back("__user_context", Argument::InputScalar, Handle(), 0);
    for (const auto [i, input] : llvm::enumerate(request.inputs)) {
        if (i >= listed_count) {
            built_in.push_back(dense_copy(*input, where));
        } else {
            function.args.push_back(
                argument_for(*input, input->name, input->is_buffer ? Argument::InputBuffer : Argument::InputScalar));
        }
    }
    for (const auto [position, output] : llvm::enumerate(request.outputs)) {
        const std::string &own = output_names.empty() ? output->name : output_names[position];
        for (const auto [i, buffer] : llvm::enumerate(output->output_buffers)) {
            const bool is_tuple = output->output_buffers.size() > 1;
            function.args.push_back(
                argument_for(*buffer, is_tuple ? fmt::format("{}.{}", own, i) : own, Argument::OutputBuffer));
        }
    }
}

ir::Module ExportedPipeline::lower(uint64_t dropped) const {
    plan::Request request = source.request();
    request.dropped_assumptions = dropped;
    return lower::lower(request);
}

std::vector<std::string> ExportedPipeline::symbols() const {
    std::vector<std::string> names{function.name};
    if (is_visible()) names.push_back(function.name + "_with_context");
    if (has_argv()) names.push_back(function.name + "_argv");
    if (has_metadata()) names.push_back(function.name + "_metadata");
    return names;
}

} // namespace heddle::driver
