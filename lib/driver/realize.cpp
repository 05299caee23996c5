#include "driver/realize.h"

#include "driver/shapes.h"
#include "lang/handles.h"
#include "runtime/profile.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::driver {

namespace {

struct Output {
    const lang::Parameter *parameter;
    Shape shape;
    Runtime::Buffer<> buffer;
};

std::vector<Output> describe_outputs(const std::vector<Func> &funcs, const std::vector<int32_t> &sizes,
                                     SourceLocation where) {
    Shape shape;
    for (const int32_t size : sizes) {
        if (size < 0) {
            throw RuntimeError(ErrorKind::Argument,
                               fmt::format("Func \"{}\" cannot be realized with the size {}.\nEach must be 0 or more.",
                                           funcs[0].name(), size),
                               where);
        }
        shape.emplace_back(0, size, 0);
    }
    std::vector<Output> outputs;
    for (const Func &func : funcs) {
        const lang::Function &function = *lang::Handles::function(func);
        if (function.variables.size() != sizes.size()) {
            throw RuntimeError(ErrorKind::Argument,
                               fmt::format("Func \"{}\" has {} dimensions, but realize() was given {} sizes.\nGive one "
                                           "size for each dimension, or pass the output buffers themselves.",
                                           function.name, function.variables.size(), sizes.size()),
                               where);
        }
        for (const auto &parameter : function.output_buffers) outputs.push_back({parameter.get(), shape, {}});
    }
    return outputs;
}

/// Makes new buffers of the outputs' shapes, with any constant strides that the program demands.
std::vector<halide_buffer_t *> make_buffers(std::vector<Output> &outputs, bool allocate, SourceLocation where) {
    std::vector<halide_buffer_t *> buffers;
    for (Output &output : outputs) {
        std::vector<std::optional<int64_t>> strides;
        for (const lang::DimensionConstraint &dimension : output.parameter->dimensions) {
            const bool is_fixed = dimension.stride && dimension.stride->op == ir::Op::Const;
            strides.push_back(is_fixed ? std::optional(dimension.stride->value) : std::nullopt);
        }
        choose_strides(output.shape, strides, output.parameter->name, where);
        output.buffer = Runtime::Buffer<>(lang::to_public(output.parameter->type), nullptr, output.shape);
        if (allocate) output.buffer.allocate();
        buffers.push_back(output.buffer.raw_buffer());
    }
    return buffers;
}

void grow_to_answer(Output &output) {
    for (auto [d, dimension] : llvm::enumerate(output.shape)) {
        const auto answer = output.buffer.dim(static_cast<int>(d));
        const int64_t min = std::min(dimension.min, answer.min());
        const int64_t end =
            std::max(int64_t{dimension.min} + dimension.extent, int64_t{answer.min()} + answer.extent());
        // A region that no buffer can have is left for the pipeline to refuse.
        if (end - min <= INT32_MAX) dimension = {static_cast<int32_t>(min), static_cast<int32_t>(end - min), 0};
    }
}

/// Such an input would make the call a bounds query, and the result would be memory that nothing wrote.
void refuse_queries(const Parameters &inputs, SourceLocation where) {
    for (const auto &input : inputs) {
        const Buffer<> buffer = lang::Handles::bound_buffer(*input);
        if (buffer.defined() && buffer.raw_buffer()->is_bounds_query()) {
            throw RuntimeError(ErrorKind::Argument,
                               fmt::format("The buffer of the input \"{}\" has no memory.\nAllocate it; for a bounds "
                                           "query, pass realize() an output buffer instead of sizes.",
                                           input->name),
                               where);
        }
    }
}

void check_count(const CompiledPipeline &compiled, llvm::ArrayRef<halide_buffer_t *> outputs, SourceLocation where) {
    const size_t expected = compiled.slots().size() - compiled.input_count();
    if (outputs.size() != expected) {
        throw RuntimeError(
            ErrorKind::Argument,
            fmt::format("The pipeline \"{}\" fills {} buffers, but realize() was given {}.\nPass one for "
                        "each output and Tuple element, as a Realization.",
                        compiled.name(), expected, outputs.size()),
            where);
    }
}

/// The ImageParams that have no buffer, each with a query whose answer is its shape so far.
using Queries = std::map<const lang::Parameter *, Runtime::Buffer<>>;

/// Returns whether any shape has changed.
bool query_inputs(const Realizer &realizer, CallContext &context, llvm::ArrayRef<halide_buffer_t *> outputs,
                  Queries &queries, SourceLocation where) {
    std::vector<const void *> values;
    for (const auto &input : realizer.inputs) {
        const auto query = queries.find(input.get());
        values.push_back(query != queries.end() ? query->second.raw_buffer() : bound_values({input}, where)[0]);
    }
    llvm::append_range(values, outputs);
    auto current_shapes = [&] {
        Shapes shapes;
        for (const auto &[parameter, value] : llvm::zip(
                 llvm::concat<const std::shared_ptr<lang::Parameter>>(realizer.inputs, realizer.outputs), values)) {
            if (!parameter->is_buffer || !value) continue;
            const auto *buffer = static_cast<const halide_buffer_t *>(value);
            shapes[parameter.get()].assign(buffer->dim, buffer->dim + buffer->dimensions);
        }
        return shapes;
    };
    const Shapes before = current_shapes();
    realizer.compiled.run(context, values.data(), where);
    Shapes after = current_shapes();
    for (const auto &input : realizer.inputs) {
        const auto query = queries.find(input.get());
        if (query == queries.end()) continue;
        meet_constraints(*input, after, where);
        query->second = Runtime::Buffer<>(query->second.type(), nullptr, after[input.get()]);
    }
    return after != before;
}

} // namespace

void realize_into(const Realizer &realizer, CallContext &context, llvm::ArrayRef<halide_buffer_t *> outputs,
                  SourceLocation where) {
    check_count(realizer.compiled, outputs, where);
    std::vector<const void *> values = bound_values(realizer.inputs, where);
    llvm::append_range(values, outputs);
    realizer.compiled.run(context, values.data(), where);
    if (realizer.target.has_feature(Target::Profile)) heddle_rt_profile_report_last(&context);
}

std::vector<Buffer<>> realize_sizes(const Realizer &realizer, const std::vector<Func> &funcs, CallContext &context,
                                    const std::vector<int32_t> &sizes, SourceLocation where, bool to_host) {
    std::vector<Output> outputs = describe_outputs(funcs, sizes, where);
    const int status = context.report_errors([&] {
        refuse_queries(realizer.inputs, where);
        if (realizer.compiled.may_outgrow_outputs()) {
            realize_into(realizer, context, make_buffers(outputs, false, where), where);
            llvm::for_each(outputs, grow_to_answer);
        }
        realize_into(realizer, context, make_buffers(outputs, true, where), where);
        if (!to_host) return;
        heddle_context copy_context{.device_ordinal = context.device_ordinal, .stream = context.stream};
        for (Output &output : outputs) output.buffer.copy_to_host(&copy_context);
    });

    std::vector<Buffer<>> results;
    for (Output &output : outputs) {
        if (status != HEDDLE_OK) {
            output.buffer = Runtime::Buffer<>(lang::to_public(output.parameter->type), sizes);
            std::fill_n(output.buffer.raw_buffer()->host, output.buffer.size_in_bytes(), 0);
        }
        for (const auto [d, size] : llvm::enumerate(sizes)) output.buffer.crop(static_cast<int>(d), 0, size);
        results.emplace_back(std::move(output.buffer));
    }
    return results;
}

void infer_input_bounds(const Realizer &realizer, CallContext &context, llvm::ArrayRef<halide_buffer_t *> outputs,
                        SourceLocation where) {
    check_count(realizer.compiled, outputs, where);
    Queries queries;
    for (const auto &input : realizer.inputs) {
        if (!input->is_buffer || input->buffer) continue;
        queries[input.get()] =
            Runtime::Buffer<>(lang::to_public(input->type), nullptr, Shape(input->dimensions.size(), {0, 0, 1}));
    }
    if (queries.empty()) return;

    // What is needed of one input may depend on the shape of another.
    constexpr int max_rounds = 16;
    for (int round = 1; query_inputs(realizer, context, outputs, queries, where); round++) {
        if (round < max_rounds) continue;
        throw RuntimeError(ErrorKind::Bounds,
                           fmt::format("The regions that \"{}\" needs of its inputs keep changing with their shapes.\n"
                                       "Call set() on each ImageParam whose shape it uses.",
                                       realizer.compiled.name()),
                           where);
    }
    for (auto &[input, buffer] : queries) buffer.allocate();
    for (const auto &input : realizer.inputs) {
        const auto query = queries.find(input.get());
        if (query != queries.end())
            lang::Handles::parameter_handle<ImageParam>(input).set(Buffer<>(query->second), where);
    }
}

void infer_input_bounds(const Realizer &realizer, const std::vector<Func> &funcs, CallContext &context,
                        const std::vector<int32_t> &sizes, SourceLocation where) {
    std::vector<Output> outputs = describe_outputs(funcs, sizes, where);
    infer_input_bounds(realizer, context, make_buffers(outputs, false, where), where);
}

} // namespace heddle::driver
