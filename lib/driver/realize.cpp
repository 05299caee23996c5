#include "driver/realize.h"

#include "lang/handles.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace heddle::driver {

namespace {

using Shape = std::vector<halide_dimension_t>;

struct Output {
    const lang::Parameter *parameter;
    Shape shape;
    Runtime::Buffer<> buffer;
};

/// Gives `shape` the constant strides that the program demands, and packs the other dimensions around them, the first
/// innermost.
void choose_strides(Shape &shape, const lang::Parameter &output, SourceLocation where) {
    auto span = [&](size_t d, int64_t stride) {
        int64_t elements = 0;
        if (llvm::MulOverflow<int64_t>(std::abs(stride), std::max(shape[d].extent, 1), elements)) {
            throw RuntimeError(ErrorKind::Resource,
                               fmt::format("The output \"{}\" would have more than 2^63 elements.", output.name),
                               where);
        }
        return elements;
    };
    std::vector<size_t> fixed, free;
    for (size_t d = 0; d < shape.size(); d++) {
        const lang::Node &stride = output.dimensions[d].stride;
        const bool is_fixed = stride && stride->op == ir::Op::Const;
        (is_fixed ? fixed : free).push_back(d);
        if (is_fixed) shape[d] = {shape[d].min, shape[d].extent, stride->value};
    }
    auto stride_of = [&](size_t d) { return std::abs(shape[d].wide_stride()); };
    std::ranges::sort(fixed, {}, [&](size_t d) { return std::pair(stride_of(d), d); });

    int64_t taken = 1; // By the dimensions placed so far.
    auto next_free = free.begin();
    auto place_free = [&] {
        halide_dimension_t &dimension = shape[*next_free];
        dimension = {dimension.min, dimension.extent, taken};
        taken = span(*next_free++, taken);
    };
    for (const size_t d : fixed) {
        if (shape[d].extent <= 1) continue;
        while (next_free != free.end() && span(*next_free, taken) <= stride_of(d)) place_free();
        if (stride_of(d) < taken) {
            throw RuntimeError(ErrorKind::Argument,
                               fmt::format("At these sizes, the stride {} that is set for dimension {} of \"{}\" makes "
                                           "its elements overlap.\nChange the sizes or the strides.",
                                           shape[d].wide_stride(), d, output.name),
                               where);
        }
        taken = span(d, stride_of(d));
    }
    while (next_free != free.end()) place_free();
}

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

/// Runs on new buffers of the outputs' shapes; if they get no memory, as a bounds query.
void run(const Realizer &realizer, const JITUserContext *context, std::vector<Output> &outputs, bool allocate,
         SourceLocation where) {
    std::vector<halide_buffer_t *> buffers;
    for (Output &output : outputs) {
        choose_strides(output.shape, *output.parameter, where);
        output.buffer = Runtime::Buffer<>(lang::to_public(output.parameter->type), nullptr, output.shape);
        if (allocate) output.buffer.allocate();
        buffers.push_back(output.buffer.raw_buffer());
    }
    realize_into(realizer, context, buffers, where);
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

} // namespace

void realize_into(const Realizer &realizer, const JITUserContext *context, llvm::ArrayRef<halide_buffer_t *> outputs,
                  SourceLocation where) {
    const CompiledPipeline &compiled = realizer.compiled;
    const size_t expected = compiled.slots().size() - compiled.input_count();
    if (outputs.size() != expected) {
        throw RuntimeError(
            ErrorKind::Argument,
            fmt::format("The pipeline \"{}\" fills {} buffers, but realize() was given {}.\nPass one for "
                        "each output and Tuple element, as a Realization.",
                        compiled.name(), expected, outputs.size()),
            where);
    }
    std::vector<const void *> values = bound_values(realizer.inputs, where);
    llvm::append_range(values, outputs);
    compiled.run(context, values.data(), where);
}

std::vector<Buffer<>> realize_sizes(const Realizer &realizer, const std::vector<Func> &funcs,
                                    const JITUserContext *context, const std::vector<int32_t> &sizes,
                                    SourceLocation where) {
    std::vector<Output> outputs = describe_outputs(funcs, sizes, where);
    refuse_queries(realizer.inputs, where);
    if (realizer.compiled.may_outgrow_outputs()) {
        run(realizer, context, outputs, false, where);
        llvm::for_each(outputs, grow_to_answer);
    }
    run(realizer, context, outputs, true, where);

    heddle_context copy_context{};
    if (context) {
        copy_context.device_ordinal = context->device_ordinal;
        copy_context.stream = context->stream;
    }
    std::vector<Buffer<>> results;
    for (Output &output : outputs) {
        output.buffer.copy_to_host(&copy_context);
        for (const auto [d, size] : llvm::enumerate(sizes)) output.buffer.crop(static_cast<int>(d), 0, size);
        results.emplace_back(std::move(output.buffer));
    }
    return results;
}

} // namespace heddle::driver
