// Extern functions and extern stages.
#include "lang/checks.h"
#include "lang/define.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace heddle {

using namespace lang;
using ir::Op;

namespace {

Node checked_name(const std::string &name, SourceLocation where) {
    const auto continues = [](char c) { return llvm::isAlnum(c) || c == '_'; };
    if (name.empty() || llvm::isDigit(name[0]) || !llvm::all_of(name, continues))
        refuse_definition(where, fmt::format("The extern function {:?} does not have the name of a C function.", name),
                          "Declare it extern \"C\", and give that name.");
    if (name.starts_with("heddle_rt_") || name == "heddle_entry")
        refuse_definition(where, fmt::format("The name {} belongs to Heddle's runtime.", name),
                          "Give the extern function another.");
    return make_text(name);
}

/// C passes 16-bit floats in no portable way.
void check_passable(ir::Type type, const std::string &name, SourceLocation where) {
    if (type.is_float() && type.bits == 16)
        refuse_definition(where, fmt::format("The extern function {} takes or returns a {}.", name, to_string(type)),
                          "Pass a float32, or reinterpret the bits as a uint16.");
}

std::vector<Node> origin_of(size_t dimensions) {
    return {dimensions, make_constant(ir::int32_type, 0)};
}

void add_argument(std::vector<Node> &operands, const ExternFuncArgument &argument, const std::string &name,
                  SourceLocation where) {
    if (const std::shared_ptr<Function> &function = Handles::function(argument)) {
        require_defined(*function, "define_extern()", ErrorKind::Definition, where);
        for (size_t i = 0; i < function->types.size(); i++)
            operands.push_back(make_call(function, origin_of(function->variables.size()), static_cast<int>(i)));
    } else if (const std::shared_ptr<lang::Parameter> &buffer = Handles::parameter(argument)) {
        auto read = make_node(Op::CallBuffer, buffer->type, origin_of(buffer->dimensions.size()));
        read->parameter = buffer;
        operands.push_back(std::move(read));
    } else {
        const std::string what = fmt::format("An argument of the extern stage {}", name);
        const Node &value = defined_node(Handles::value(argument), what, where);
        if (value->type != ir::handle_type || !value->operands.empty())
            parameter_expression(Handles::value(argument), ErrorKind::Definition, what, where);
        check_passable(value->type, name, where);
        operands.push_back(value);
    }
}

ir::Side side_of(DeviceAPI device, SourceLocation where) {
    if (device == DeviceAPI::Host || device == DeviceAPI::None) return ir::Side::Host;
    if (device != DeviceAPI::CUDA && device != DeviceAPI::Default_GPU)
        refuse_definition(where, "define_extern() names a device API other than CUDA, the only one that Heddle has.",
                          "Use DeviceAPI::Host, CUDA or Default_GPU.");
    return ir::Side::Device;
}

} // namespace

ExternFuncArgument::ExternFuncArgument(const Func &func) : function_(Handles::function(func)) {}

ExternFuncArgument::ExternFuncArgument(const ImageParam &image) : buffer_(Handles::parameter(image)) {}

ExternFuncArgument::ExternFuncArgument(const heddle::Parameter &parameter) {
    if (!parameter.defined() || parameter.is_buffer()) {
        buffer_ = Handles::parameter(parameter);
        return;
    }
    auto value = make_node(Op::Param, Handles::parameter(parameter)->type);
    value->parameter = Handles::parameter(parameter);
    value_ = Handles::expr(std::move(value));
}

ExternFuncArgument::ExternFuncArgument(const Buffer<> &buffer) {
    if (buffer.defined()) buffer_ = Handles::node(buffer(std::vector<Expr>(buffer.dimensions(), 0)))->parameter;
}

bool ExternFuncArgument::is_buffer() const {
    return buffer_ && buffer_->is_embedded;
}

bool ExternFuncArgument::is_image_param() const {
    return buffer_ && !buffer_->is_embedded;
}

Expr call_extern(Type result, const std::string &name, const std::vector<Expr> &arguments,
                 const std::vector<Type> &argument_types, bool is_pure, SourceLocation where) {
    std::vector<Node> operands{checked_name(name, where)};
    if (arguments.size() != argument_types.size())
        refuse_definition(where,
                          fmt::format("The extern function {} takes {}, but is given {}.", name,
                                      count_of(argument_types.size(), "argument"), arguments.size()),
                          "Give one for each.");
    for (const auto &[i, argument] : llvm::enumerate(arguments)) {
        const Node &value = defined_node(argument, name + "()", where);
        if (value->type != to_ir(argument_types[i]))
            refuse_definition(either(location_of(argument), where),
                              fmt::format("Argument {} of the extern function {} must be a {}, but {} is a {}.", i + 1,
                                          name, to_string(to_ir(argument_types[i])), to_string(value),
                                          to_string(value->type)),
                              "Convert it with cast().");
        check_passable(value->type, name, where);
        operands.push_back(value);
    }
    const ir::Type type = checked_type(result, where);
    check_passable(type, name, where);
    return Handles::expr(make_node(Op::Extern, type, std::move(operands), is_pure), where);
}

Expr user_context_value() {
    return Handles::expr(make_node(Op::UserContext, ir::handle_type));
}

void Func::define_extern(const std::string &name, const std::vector<ExternFuncArgument> &arguments,
                         const std::vector<Type> &types, const std::vector<Var> &variables, NameMangling mangling,
                         DeviceAPI device, Where where) {
    if (defined())
        refuse_definition(where, fmt::format("{} is already defined, so it cannot be an extern stage.", this->name()),
                          "Use a new Func.");
    if (mangling == NameMangling::CPlusPlus)
        refuse_definition(where, "define_extern() asks for a C++ name, and Heddle calls only C functions.",
                          "Declare the function extern \"C\", and use NameMangling::C.");
    if (types.empty()) refuse_definition(where, "define_extern() is given no type.", "Give one for each output.");
    const ir::Side side = side_of(device, where);
    std::vector<Node> operands{checked_name(name, where)}, coordinates, values;
    for (const ExternFuncArgument &argument : arguments) add_argument(operands, argument, name, where);
    for (const Var &variable : variables) coordinates.push_back(make_var(variable.name()));
    for (const Type &type : types) values.push_back(make_node(Op::Extern, checked_type(type, where), operands));
    define(*function_, std::move(coordinates), std::move(values), where);
    function_->extern_side = side;
    for (lang::Loop &loop : llvm::drop_end(function_->stages[0].schedule.loops)) loop.in_extern = true;
}

void Func::define_extern(const std::string &name, const std::vector<ExternFuncArgument> &arguments, Type type,
                         const std::vector<Var> &variables, NameMangling mangling, DeviceAPI device, Where where) {
    define_extern(name, arguments, std::vector<Type>{type}, variables, mangling, device, where);
}

void Func::define_extern(const std::string &name, const std::vector<ExternFuncArgument> &arguments,
                         const std::vector<Type> &types, int dimensions, NameMangling mangling, DeviceAPI device,
                         Where where) {
    if (dimensions < 0 || dimensions > HEDDLE_MAX_DIMENSIONS)
        refuse_definition(where, fmt::format("define_extern() is given {} dimensions.", dimensions),
                          fmt::format("Give from 0 to {}.", HEDDLE_MAX_DIMENSIONS));
    std::vector<Var> variables;
    variables.reserve(dimensions);
    for (int d = 0; d < dimensions; d++) variables.push_back(Var::implicit(d));
    define_extern(name, arguments, types, variables, mangling, device, where);
}

void Func::define_extern(const std::string &name, const std::vector<ExternFuncArgument> &arguments, Type type,
                         int dimensions, NameMangling mangling, DeviceAPI device, Where where) {
    define_extern(name, arguments, std::vector<Type>{type}, dimensions, mangling, device, where);
}

bool Func::is_extern() const {
    return function_->extern_side.has_value();
}

const std::string &Func::extern_function_name() const {
    static const std::string none;
    return is_extern() ? function_->stages[0].values[0]->operands[0]->name : none;
}

} // namespace heddle
