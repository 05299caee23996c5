#include "plan/signature.h"

#include "arith/build.h"
#include "plan/import.h"
#include "support/diagnostics.h"

namespace heddle::plan {

using namespace ir;

namespace {

// Far enough from 2^31 that sums of a few coordinates stay in 32 bits. Only a flat array is often longer.
constexpr int64_t small_coordinate = 1 << 24, small_flat_extent = 1 << 30;

Expr within(Expr e, Range range) {
    return both(le(range.min, e), le(e, range.max));
}

} // namespace

Signature::Signature(const Request &request, Module &module, Assumptions &assumptions, int gpu_vector, int output_grid)
    : module_(module), assumptions_(assumptions) {
    for (const auto &input : request.inputs) {
        if (input->is_buffer)
            add_buffer(*input, ArgumentKind::Input, input->name, gpu_vector, 1);
        else
            add_scalar(*input);
    }
    for (const auto &output : request.outputs) {
        size_t count = output->output_buffers.size();
        for (size_t i = 0; i < count; i++)
            add_buffer(*output->output_buffers[i], ArgumentKind::Output,
                       count == 1 ? output->name : fmt::format("{}.{}", output->name, i), gpu_vector, output_grid);
    }
    // A constraint is checked even if nothing reads that field.
    for (const lang::Parameter *parameter : parameters_) {
        if (!parameter->is_buffer) value_of(*parameter);
        for (size_t d = 0; d < parameter->dimensions.size(); d++)
            for (Op field : {Op::BufferMin, Op::BufferExtent, Op::BufferStride}) field_of(*parameter, field, int(d));
    }
    for (const lang::Node &requirement : request.requirements) Importer(*this).value(requirement);
}

void Signature::add_scalar(const lang::Parameter &parameter) {
    Argument argument{.kind = ArgumentKind::Scalar, .name = parameter.name, .type = parameter.type};
    argument.where = parameter.where;
    argument.scalar = parameter.type == int32_type
                          ? arena().new_symbol(parameter.name, index_type, Range::of(int32_type))
                          : arena().new_symbol(parameter.name, parameter.type);
    assumptions_.add_entry_symbol(argument.scalar, argument.scalar);
    arguments_[&parameter] = int(parameters_.size());
    parameters_.push_back(&parameter);
    buffers_.push_back(nullptr);
    module_.arguments.push_back(std::move(argument));
}

Field Signature::new_field(const std::string &name, Range possible, Range assumed, int multiple, int buffer,
                           Assumed multiple_bit) {
    const Symbol *raw = arena().new_symbol(name, index_type, possible);
    assumptions_.add_entry_symbol(raw, raw);
    if (!assumptions_.assume(Assumed::Small, within(raw->expr, {std::min<int64_t>(assumed.min, 0), assumed.max})))
        assumed = {assumed.min > 0 ? assumed.min : possible.min, possible.max};
    if (assumed.min > 0 && !assumptions_.assume(Assumed::NonEmpty, le(1, raw->expr))) assumed.min = 0;
    if (!assumptions_.assume(multiple_bit, eq(raw->expr % multiple, 0), buffer)) multiple = 1;
    const Symbol *symbol = arena().new_symbol(name, index_type, assumed, {multiple, 0});
    assumptions_.add_entry_symbol(symbol, raw);
    return {raw, symbol};
}

void Signature::add_buffer(const lang::Parameter &parameter, ArgumentKind kind, const std::string &name, int gpu_vector,
                           int grid) {
    int index = int(parameters_.size());
    Buffer *buffer = arena().new_buffer(name, parameter.type, Memory::Argument);
    Argument argument{.kind = kind, .name = name, .type = parameter.type, .where = parameter.where, .buffer = buffer};
    argument.overlap = arena().new_symbol(name + ".overlap", index_type, {0, 2});
    argument.misalignment = arena().new_symbol(name + ".misalignment", index_type, {0, 15});
    argument.is_query = arena().new_symbol(name + ".is_query", index_type, {0, 1});
    for (const Symbol *symbol : {argument.overlap, argument.misalignment})
        assumptions_.add_entry_symbol(symbol, symbol);

    int bytes = parameter.type.bytes();
    int vector = parameter.dimensions.empty() ? 1 : std::min(gpu_vector, 16 / bytes);
    if (vector > 1 &&
        assumptions_.assume(Assumed::Aligned, eq(argument.misalignment->expr % (int64_t{vector} * bytes), 0), index))
        buffer->alignment = vector * bytes;

    Range int32_range = Range::of(int32_type);
    Range extents{kind == ArgumentKind::Output,
                  parameter.dimensions.size() == 1 ? small_flat_extent : small_coordinate};
    Expr span = arena().index(0);
    for (size_t d = 0; d < parameter.dimensions.size(); d++) {
        auto field = [&](const char *part, Range possible, Range assumed, int multiple, Assumed bit) {
            return new_field(fmt::format("{}.{}{}", name, part, d), possible, assumed, multiple, index, bit);
        };
        ArgumentDimension dimension;
        dimension.min = field("min", int32_range, {-small_coordinate, small_coordinate},
                              std::max(grid, d == 0 ? vector : 1), Assumed::Aligned);
        dimension.extent = field("extent", {0, int32_range.max}, extents, d == 0 ? vector : 1, Assumed::WholeVectors);
        dimension.stride =
            field("stride", {}, {-small_offset_limit, small_offset_limit}, d > 0 ? vector : 1, Assumed::Aligned);
        Expr stride = dimension.stride.raw->expr;
        span = span + max(dimension.extent.raw->expr - 1, 0) * max(stride, 0 - stride);
        const lang::DimensionConstraint &constraint = parameter.dimensions[d];
        if (d == 0 && !constraint.stride && !constraint.any_stride &&
            assumptions_.assume(Assumed::Dense, eq(stride, 1), index))
            constrained_[dimension.stride.assumed] = arena().index(1);
        argument.dimensions.push_back(dimension);
    }
    buffer->small_offsets = assumptions_.assume(Assumed::Small, le(span, small_offset_limit));
    buffer->read_only = kind == ArgumentKind::Input;
    if (parameter.host_alignment > bytes) {
        SourceLocation where = parameter.where;
        std::string subject = where.file ? fmt::format("{}:{}: buffer {}", where.file, where.line, name) : name;
        add_check(make(Invoke{"heddle_rt_check_alignment",
                              {Expr(), arena().index(parameter.host_alignment), arena().text(subject)},
                              {{buffer}}}));
    }

    arguments_[&parameter] = index;
    parameters_.push_back(&parameter);
    buffers_.push_back(buffer);
    module_.arguments.push_back(std::move(argument));
}

int Signature::argument_of(const lang::Parameter &parameter) const {
    auto found = arguments_.find(&parameter);
    if (found == arguments_.end())
        refuse(ErrorKind::Argument, parameter.where,
               fmt::format("the pipeline uses {}, which is not one of its arguments.", parameter.name),
               "Add it to the argument list. A Func's output_buffer() can be used only where that Func is an output.");
    return found->second;
}

Expr Signature::value_of(const lang::Parameter &parameter) {
    const Symbol *symbol = module_.arguments[argument_of(parameter)].scalar;
    Expr given = cast(parameter.type, symbol->expr);
    if (auto [known, is_new] = constrained_.try_emplace(symbol, given); !is_new) return known->second;
    // Clamping changes no value that passes the check, and tells every analysis the range.
    Expr value = given;
    for (Op op : {Op::Max, Op::Min}) {
        const lang::Node &node = op == Op::Max ? parameter.min_value : parameter.max_value;
        if (!node) continue;
        Expr limit = cast(parameter.type, Importer(*this).value(node));
        std::string start = fmt::format("parameter {} is ", parameter.name),
                    side = op == Op::Max ? "minimum" : "maximum";
        std::string remedy = ".\n  Pass a value within the range given to set_range.";
        Expr holds = op == Op::Max ? le(limit, given) : le(given, limit);
        if (parameter.type.is_float())
            require(holds, ErrorKind::Argument, parameter.where, {start + "past its " + side + remedy});
        else
            require(holds, ErrorKind::Argument, parameter.where, {start, ", but its " + side + " is ", remedy},
                    {cast(index_type, given), cast(index_type, limit)});
        value = build(op, {value, limit});
    }
    return constrained_[symbol] = value;
}

Expr Signature::field_of(const lang::Parameter &parameter, Op field, int dimension) {
    if (is_answering_) return answered_field(argument_of(parameter), field, dimension);
    const Argument &argument = module_.arguments[argument_of(parameter)];
    const ArgumentDimension &given = argument.dimensions.at(dimension);
    const lang::DimensionConstraint &constraints = parameter.dimensions[dimension];
    bool is_min = field == Op::BufferMin, is_extent = field == Op::BufferExtent;
    const Symbol *symbol = (is_min ? given.min : is_extent ? given.extent : given.stride).assumed;
    const lang::Node &constraint = is_min ? constraints.min : is_extent ? constraints.extent : constraints.stride;
    // A constraint that mentions its own field, as in extent == extent / 8 * 8, finds the symbol here.
    if (auto [known, is_new] = constrained_.try_emplace(symbol, symbol->expr); !is_new || !constraint)
        return known->second;
    Expr wanted = Importer(*this).index(constraint);
    const char *part = is_min ? "min" : is_extent ? "extent" : "stride";
    require(eq(symbol->expr, wanted), ErrorKind::Argument, constraints.where,
            {fmt::format("dimension {} of buffer {} has {} ", dimension, argument.name, part),
             ", but it is constrained to ",
             fmt::format(".\n  Pass a buffer that meets the constraint, or remove the set_{}.", part)},
            {symbol->expr, wanted});
    return constrained_[symbol] = wanted;
}

Expr Signature::answered_field(int index, Op field, int dimension) {
    const Argument &argument = module_.arguments[index];
    const ArgumentDimension &own = argument.dimensions[dimension];
    const lang::DimensionConstraint &constraints = parameters_[index]->dimensions[dimension];
    bool is_min = field == Op::BufferMin, is_extent = field == Op::BufferExtent;
    const Symbol *given = (is_min ? own.min : is_extent ? own.extent : own.stride).assumed;
    if (auto known = answered_.find(given); known != answered_.end()) return known->second;

    Expr answer = arena().index(is_min || is_extent ? 0 : 1);
    if (argument.kind == ArgumentKind::Output && (is_min || is_extent)) answer = given->expr;
    answered_[given] = answer; // For constraints that depend on one another in a circle.
    if (!is_min && !is_extent && dimension > 0) {
        answer = answered_field(index, field, dimension - 1) *
                 max(answered_field(index, Op::BufferExtent, dimension - 1), 1);
    } else if (own.required_min && (is_min || is_extent)) {
        Expr is_needed = le(own.required_min, own.required_max);
        if (argument.used) is_needed = both(argument.used, is_needed);
        Expr needed =
            is_min ? own.required_min : max(own.required_max + 1 - answered_field(index, Op::BufferMin, dimension), 0);
        answer = select(is_needed, needed, answer);
    }
    Expr is_query = eq(argument.is_query->expr, 1);
    answered_[given] = select(is_query, answer, given->expr);
    if (const lang::Node &constraint = is_min ? constraints.min : is_extent ? constraints.extent : constraints.stride)
        answer = Importer(*this).index(constraint);
    return answered_[given] = select(is_query, answer, given->expr);
}

void Signature::answer_queries() {
    is_answering_ = true;
    for (int index = 0; index < int(parameters_.size()); index++) {
        auto is_constrained = [](const lang::DimensionConstraint &d) { return d.min || d.extent || d.stride; };
        if (std::ranges::none_of(parameters_[index]->dimensions, is_constrained)) continue;
        for (int d = 0; ArgumentDimension &dimension : module_.arguments[index].dimensions) {
            dimension.answered_min = answered_field(index, Op::BufferMin, d);
            dimension.answered_extent = answered_field(index, Op::BufferExtent, d);
            dimension.answered_stride = answered_field(index, Op::BufferStride, d++);
        }
    }
    is_answering_ = false;
}

void Signature::declare_external(const std::string &name, SourceLocation where) {
    std::vector<ExternalFunction> &known = module_.external_functions;
    if (std::ranges::find(known, name, &ExternalFunction::name) == known.end()) known.push_back({name, where});
}

void Signature::require(Expr condition, ErrorKind kind, SourceLocation where, std::vector<std::string> parts,
                        std::vector<Expr> values) {
    add_check(assertion(condition, kind, where, std::move(parts), std::move(values)));
}

Stmt assertion(Expr condition, ErrorKind kind, SourceLocation where, std::vector<std::string> parts,
               std::vector<Expr> values) {
    if (where.file) parts[0] = fmt::format("{}:{}: {}", where.file, where.line, parts[0]);
    return make(Assert{condition, kind, std::move(parts), std::move(values)});
}

} // namespace heddle::plan
