#include "driver/metadata.h"

#include "lang/nodes.h"

#include <heddle/filter_metadata.h>

#include <bit>

namespace heddle::driver {

namespace {

std::optional<double> real_value(const lang::Node &node) {
    if (const std::optional<int64_t> integer = lang::integer_value(node)) {
        return node->type.is_signed() ? static_cast<double>(*integer)
                                      : static_cast<double>(static_cast<uint64_t>(*integer));
    }
    if (node->op == ir::Op::Const && node->type.is_float()) return std::bit_cast<double>(node->value);
    return std::nullopt;
}

/// The bytes of a constant, or of one cast to a float, as a halide_scalar_value_t holds them.
std::optional<uint64_t> bytes_of(const lang::Node &node) {
    if (!node) return std::nullopt;
    const ir::Type type = node->type;
    if (!type.is_float()) {
        const std::optional<int64_t> integer = node->op == ir::Op::Const ? node->value : lang::integer_value(node);
        return integer ? std::optional(*integer & (UINT64_MAX >> (64 - type.bits))) : std::nullopt;
    }
    const std::optional<double> real = real_value(node->op == ir::Op::Cast ? node->operands[0] : node);
    if (!real) return std::nullopt;
    if (type.code == ir::TypeCode::BFloat) return bfloat16_t(*real).to_bits();
    if (type.bits == 16) return float16_t(*real).to_bits();
    return type.bits == 32 ? std::bit_cast<uint32_t>(static_cast<float>(*real)) : std::bit_cast<uint64_t>(*real);
}

llvm::Constant *address_or_null(Constants &constants, std::optional<uint64_t> value) {
    return value ? constants.global(constants.int64(*value)) : constants.null();
}

/// An output's estimates may be on its Func instead.
llvm::Constant *buffer_estimates(Constants &constants, const lang::Parameter &buffer, const lang::Function *output) {
    std::vector<llvm::Constant *> addresses;
    for (size_t d = 0; d < buffer.dimensions.size(); d++) {
        const lang::Estimate &own = buffer.dimensions[d].estimate;
        const lang::Estimate &estimate =
            output && !own.extent && d < output->estimates.size() ? output->estimates[d] : own;
        for (const lang::Node &node : {estimate.min, estimate.extent}) {
            addresses.push_back(address_or_null(constants, node ? lang::integer_value(node) : std::nullopt));
        }
    }
    if (llvm::all_of(addresses, [](const llvm::Constant *address) { return address->isNullValue(); }))
        return constants.null();
    return constants.global(constants.record(addresses));
}

llvm::Constant *describe(Constants &constants, const Argument &argument, const lang::Parameter &parameter,
                         const lang::Function *output) {
    static_assert(static_cast<int>(Argument::InputBuffer) == halide_argument_kind_input_buffer &&
                  static_cast<int>(Argument::OutputBuffer) == halide_argument_kind_output_buffer);
    // A pointer's value would differ from one run to the next.
    const bool has_value = argument.is_scalar() && !argument.type.is_handle();
    auto scalar = [&](std::optional<uint64_t> bytes) {
        return address_or_null(constants, has_value ? bytes : std::nullopt);
    };
    return constants.record({constants.text(argument.name), constants.int32(argument.kind),
                             constants.int32(argument.dimensions), constants.type(argument.type),
                             scalar(parameter.scalar), scalar(bytes_of(parameter.min_value)),
                             scalar(bytes_of(parameter.max_value)), scalar(bytes_of(parameter.estimate)),
                             buffer_estimates(constants, parameter, output)});
}

} // namespace

llvm::Constant *emit_metadata(Constants &constants, const ExportedPipeline &pipeline) {
    const plan::Request &request = pipeline.source.request();
    std::vector<llvm::Constant *> arguments;
    auto add = [&](const lang::Parameter &parameter, const lang::Function *output) {
        arguments.push_back(describe(constants, pipeline.function.args[arguments.size()], parameter, output));
    };
    if (pipeline.takes_user_context) add({}, nullptr);
    for (size_t i = 0; i < pipeline.input_count; i++) add(*request.inputs[i], nullptr);
    for (const auto &output : request.outputs) {
        for (const auto &buffer : output->output_buffers) add(*buffer, output.get());
    }
    return constants.global(
        constants.record({constants.int32(halide_filter_metadata_t::VERSION), constants.int32(arguments.size()),
                          constants.global(constants.record(arguments)), constants.text(pipeline.target),
                          constants.text(pipeline.function.name)}));
}

} // namespace heddle::driver
