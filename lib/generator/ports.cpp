// A generator's Inputs and Outputs: what is known of them, and the handles that they become.
#include <heddle/generator.h>

#include "generator/text.h"
#include "lang/parameter_data.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::detail {

using generator::to_text;
using lang::Handles;

namespace {

constexpr int longest_array = 4096;

bool is_constrained(const std::shared_ptr<lang::Parameter> &buffer) {
    return buffer->host_alignment != 0 || llvm::any_of(buffer->dimensions, [](const lang::DimensionConstraint &d) {
               return d.min || d.extent || d.stride || d.any_stride;
           });
}

} // namespace

void GeneratorArgument::add(const Parameter &parameter) {
    if (parameter.is_buffer()) return add(ImageParam(parameter));
    scalars.push_back(parameter);
    exprs.push_back(lang::mention(ir::Op::Param, parameter, lang::to_ir(parameter.type()), 0, {}));
}

void GeneratorArgument::add(const ImageParam &image) {
    images.push_back(image);
    funcs.push_back(image);
}

void GeneratorArgument::add(const Buffer<> &buffer) {
    ImageParam image(buffer.type(), buffer.dimensions(), buffer.name());
    image.set(buffer);
    lang::data_of(image).is_embedded = true;
    add(image);
}

std::string GeneratorPort::title() const {
    return fmt::format("{} \"{}\"", is_input() ? "Input" : "Output", name_);
}

std::string GeneratorPort::element_name(size_t index) const {
    return is_array_ ? fmt::format("{}_{}", name_, index) : name_;
}

std::vector<Type> GeneratorPort::types(Where where) const {
    if (!types_.empty()) return types_;
    if (!funcs_.empty() && funcs_[0].defined()) return funcs_[0].types();
    refuse(ErrorKind::Argument, where, fmt::format("The type of the {} is not known.", title()),
           fmt::format("Declare it, call set_type() in configure(), or pass {}.type=TYPE.", name_));
}

Type GeneratorPort::type(Where where) const {
    const std::vector<Type> all = types(where);
    if (all.size() == 1) return all[0];
    refuse(ErrorKind::Definition, where, fmt::format("The {} has {} types.", title(), all.size()), "Call types().");
}

int GeneratorPort::dimensions(Where where) const {
    if (dimensions_ >= 0) return dimensions_;
    if (!funcs_.empty() && funcs_[0].defined()) return funcs_[0].dimensions();
    refuse(ErrorKind::Argument, where, fmt::format("The number of dimensions of the {} is not known.", title()),
           fmt::format("Declare it, call set_dimensions() in configure(), or pass {}.dim=COUNT.", name_));
}

size_t GeneratorPort::array_size(Where where) const {
    if (size_ >= 0) return size_;
    refuse(ErrorKind::Argument, where, fmt::format("The size of the array {} is not known.", title()),
           fmt::format("Declare it, {}or pass {}.size=COUNT.", is_input() ? "" : "call resize(), ", name_));
}

void GeneratorPort::check_settable(const char *what, const std::string &known, const std::string &wanted,
                                   Where where) const {
    if (!known.empty() && known != wanted) {
        refuse(ErrorKind::Argument, where,
               fmt::format("The {} of the {} is {}, and cannot be made {}.", what, title(), known, wanted),
               "Leave it out of the declaration, to choose it later.");
    }
    if (known.empty() && is_made_) {
        refuse(ErrorKind::Definition, where, fmt::format("The {} of the {} is set too late.", what, title()),
               "Set it in configure().");
    }
}

void GeneratorPort::set_type(const TypeList &types, Where where) {
    for (const Type &type : types.types) lang::checked_type(type, where);
    check_settable("type", to_text(types_), to_text(types.types), where);
    types_ = types.types;
}

void GeneratorPort::set_dimensions(int dimensions, Where where) {
    const std::string wanted = std::to_string(dimensions);
    generator::parse_count(wanted, HEDDLE_MAX_DIMENSIONS, "The number of dimensions of the " + title(), where);
    check_settable("number of dimensions", dimensions_ < 0 ? "" : std::to_string(dimensions_), wanted, where);
    dimensions_ = dimensions;
}

void GeneratorPort::set_array_size(int size, Where where) {
    const std::string wanted = std::to_string(size);
    generator::parse_count(wanted, longest_array, "The size of the " + title(), where);
    check_settable("size", size_ < 0 ? "" : std::to_string(size_), wanted, where);
    size_ = size;
}

void GeneratorPort::set_from_text(const std::string &property, const std::string &text) {
    const std::string what = name_ + "." + property;
    if (property == "dim")
        return set_dimensions(generator::parse_count(text, HEDDLE_MAX_DIMENSIONS, what, where_), where_);
    if (property == "size") return set_array_size(generator::parse_count(text, longest_array, what, where_), where_);
    std::vector<Type> parsed;
    for (const std::string &part : generator::split(text, ','))
        parsed.push_back(generator::parse_type(part, what, where_));
    set_type(parsed, where_);
}

void GeneratorPort::resize_array(size_t size, Where where) {
    const bool is_waiting = size_ < 0 && is_made_;
    if (is_waiting) is_made_ = false;
    set_array_size(static_cast<int>(std::min<size_t>(size, INT_MAX)), where);
    if (is_waiting) make();
}

void GeneratorPort::check_made(Where where) const {
    if (!owner_) {
        refuse(ErrorKind::Definition, where, fmt::format("The {} belongs to no generator.", title()),
               "Make it a data member of the class T that derives from Generator<T>.");
    }
    if (!is_made_) {
        refuse(ErrorKind::Definition, where, fmt::format("The {} is used before generate().", title()),
               "Use it in generate() or schedule().");
    }
    array_size(where);
}

size_t GeneratorPort::checked_index(size_t index, Where where) const {
    check_made(where);
    if (index < array_size(where)) return index;
    refuse(ErrorKind::Definition, where,
           fmt::format("The {} has {}, so it has no element {}.", title(), lang::count_of(size_, "element"), index),
           "Elements are numbered from 0.");
}

void GeneratorPort::check_fits(const Func &func, Where where) const {
    if (!func.defined()) {
        refuse(ErrorKind::Definition, where,
               fmt::format("The {} is given the Func {}, which has no definition.", title(), func.name()),
               "Define it first.");
    }
    if (!types_.empty() && func.types() != types_) {
        refuse(ErrorKind::Definition, where,
               fmt::format("The {} is of {}, but {} is of {}.", title(), to_text(types_), func.name(),
                           to_text(func.types())),
               "Cast the value, or change the declaration.");
    }
    if (dimensions_ >= 0 && func.dimensions() != dimensions_) {
        refuse(ErrorKind::Definition, where,
               fmt::format("The {} has {}, but {} has {}.", title(), lang::count_of(dimensions_, "dimension"),
                           func.name(), func.dimensions()),
               "Make the two agree.");
    }
}

void GeneratorPort::bind(const GeneratorArgument &argument, Where where) {
    if (is_made_) {
        refuse(ErrorKind::Argument, where, fmt::format("The {} already has its value.", title()),
               "Give it one once, before generate().");
    }
    const bool is_scalar = kind_ == ArgInfoKind::Scalar, is_buffer = kind_ == ArgInfoKind::Buffer;
    const size_t count = argument.exprs.size() + argument.funcs.size();
    if (count != (is_scalar ? argument.exprs.size() : is_buffer ? argument.images.size() : argument.funcs.size())) {
        refuse(ErrorKind::Argument, where, fmt::format("The {} is given the wrong kind of value.", title()),
               is_scalar   ? "Give it a number or an Expr."
               : is_buffer ? "Give it a Buffer, an ImageParam or another Input<Buffer>; or declare it as Input<Func>."
                           : "Give it a Func, a Buffer or an ImageParam.");
    }
    set_array_size(static_cast<int>(count), where);
    for (const Func &func : argument.funcs) {
        check_fits(func, where);
        types_ = func.types();
        dimensions_ = func.dimensions();
    }
    std::vector<Expr> values;
    for (const Expr &given : argument.exprs) {
        if (types_.empty()) types_ = {given.type(where)};
        lang::Node node = Handles::node(given);
        if (given.type(where) != types_[0])
            node = node->op == ir::Op::Const ? lang::converted_constant(lang::to_ir(types_[0]), node) : nullptr;
        if (!node) {
            refuse(ErrorKind::Argument, where,
                   fmt::format("The {} is of {}, and cannot take {}, which is of {}.", title(), to_text(types_),
                               lang::to_string(Handles::node(given)), to_text({given.type()})),
                   "Cast the value.");
        }
        values.push_back(Handles::expr(node));
    }
    exprs_ = std::move(values);
    funcs_ = argument.funcs;
    images_ = argument.images;
    for (const ImageParam &image : images_) {
        if (!lang::data_of(image).is_embedded) parameters_.push_back(image);
    }
    llvm::append_range(parameters_, argument.scalars);
    is_made_ = true;
    publish();
}

void GeneratorPort::make() {
    if (is_made_) return;
    for (size_t i = 0; i < (is_input() || size_ >= 0 ? array_size(where_) : 0); i++) {
        if (!is_input()) {
            funcs_.emplace_back(types_, dimensions_, element_name(i));
        } else if (types(where_).size() != 1) {
            refuse(ErrorKind::Argument, where_, fmt::format("The {} is a Tuple, which no buffer holds.", title()),
                   "Declare an Input for each element. Only another generator can pass a Tuple.");
        } else if (kind_ == ArgInfoKind::Scalar) {
            Param<> param(type(), element_name(i), where_);
            if (initial_.defined()) lang::data_of(param).scalar = lang::constant_bytes(*Handles::node(initial_));
            param.set_range(min_, max_);
            parameters_.push_back(param);
            exprs_.emplace_back(param, where_);
        } else {
            const ImageParam &image = images_.emplace_back(type(), dimensions(where_), element_name(i), where_);
            parameters_.push_back(image);
            funcs_.push_back(image);
        }
    }
    is_made_ = true;
    publish();
}

void GeneratorPort::assign_output(const Func &func, Where where) {
    check_made(where);
    if (funcs_[0].defined()) {
        refuse(ErrorKind::Definition, where, fmt::format("The {} is assigned a Func, but is already defined.", title()),
               "Either define it or assign to it, once.");
    }
    check_fits(func, where);
    // What was said of its buffer before stays true.
    const auto &earlier = Handles::function(funcs_[0])->output_buffers;
    auto &own = Handles::function(func)->output_buffers;
    if (!earlier.empty() && llvm::any_of(own, is_constrained)) {
        refuse(ErrorKind::Definition, where,
               fmt::format("The buffers of both the {} and {} were described before one was assigned to the other.",
                           title(), func.name()),
               "Assign first, and then describe the Output's buffer.");
    }
    if (!earlier.empty()) own = earlier;
    funcs_[0] = func;
    publish();
}

void GeneratorPort::check_defined() const {
    check_made(where_);
    for (const auto [i, func] : llvm::enumerate(funcs_)) {
        if (func.defined()) {
            check_fits(func, where_);
            continue;
        }
        refuse(ErrorKind::Definition, where_, fmt::format("The Output \"{}\" has no definition.", element_name(i)),
               "Define it in generate().");
    }
}

// An estimate for a value that the caller gave is not needed: the caller's own inputs have theirs.

void GeneratorPort::estimate_scalar(size_t index, const Expr &value, Where where) {
    checked_index(index, where);
    if (parameters_.size() != exprs_.size()) return;
    const lang::Node &given = Handles::node(value);
    lang::Node estimate =
        given && given->op == ir::Op::Const ? lang::converted_constant(lang::to_ir(type()), given) : nullptr;
    if (!estimate) {
        refuse(ErrorKind::Schedule, where, fmt::format("The estimate for the {} does not fit it.", title()),
               fmt::format("Give a number of type {}.", to_text(types_)));
    }
    lang::data_of(parameters_[index]).estimate = std::move(estimate);
}

void GeneratorPort::estimate_dimension(const Var &dimension, const Expr &min, const Expr &extent, Where where) {
    check_made(where);
    for (Func &func : funcs_) func.set_estimate(dimension, min, extent, where);
    for (const auto [func, image] : llvm::zip(funcs_, images_)) {
        const std::vector<Var> own = func.args();
        const auto found = llvm::find_if(own, [&](const Var &var) { return var.same_as(dimension); });
        image.dim(static_cast<int>(found - own.begin())).set_estimate(min, extent);
    }
}

void GeneratorPort::estimate_region(const Region &estimates, Where where) {
    check_made(where);
    for (ImageParam &image : images_) image.set_estimates(estimates, where);
    for (Func &func : funcs_) {
        if (func.defined()) {
            func.set_estimates(estimates, where);
        } else {
            for (OutputImageParam &buffer : func.output_buffers(where)) buffer.set_estimates(estimates, where);
        }
    }
}

} // namespace heddle::detail
