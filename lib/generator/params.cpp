// Reads, checks and converts the values of GeneratorParams.
#include <heddle/generator.h>

#include "generator/text.h"
#include "lang/parameter_data.h"

#include <llvm/ADT/StringExtras.h>

#include <charconv>

namespace heddle::detail {

namespace {

using lang::Handles;

template <typename T>
Expr parse_as(llvm::StringRef text) {
    T value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() ? constant_of(value) : Expr();
}

/// Undefined if it is no number of that kind.
Expr parse_constant(llvm::StringRef text, Type type) {
    text = text.trim();
    text.consume_front("+");
    if (!type.is_float()) return text.starts_with("-") ? parse_as<int64_t>(text) : parse_as<uint64_t>(text);
    if (!text.ends_with("inf")) text.consume_back("f"); // As in C++.
    return type.bits() == 32 ? parse_as<float>(text) : parse_as<double>(text);
}

std::string to_text(const Expr &constant) {
    const lang::Node &node = Handles::node(constant);
    if (node->type.is_float()) return fmt::format("{:g}", std::bit_cast<double>(node->value));
    return node->type.is_signed() ? std::to_string(node->value) : std::to_string(static_cast<uint64_t>(node->value));
}

} // namespace

Expr constant_at(Type type, const void *value) {
    return Handles::expr(lang::load_constant(lang::checked_type(type, {}), value));
}

void GeneratorParamBase::check_readable() const {
    if (!owner_ || owner_->phase_ != GeneratorBase::Phase::Made || this == &owner_->target) return;
    refuse(ErrorKind::Definition, where_,
           fmt::format("The GeneratorParam \"{}\" is read before it has been given its value.", name_),
           "Read it in configure(), generate() or schedule(), not in a constructor or an initializer.");
}

void GeneratorParamBase::check_writable() const {
    if (owner_ && this == &owner_->target && !owner_->get_target().has_unknowns()) {
        refuse(ErrorKind::Argument, {}, "A generator's target cannot be set.",
               "Create it from a GeneratorContext with that target.");
    }
    if (!owner_ || owner_->phase_ < GeneratorBase::Phase::Generating) return;
    refuse(ErrorKind::Definition, where_,
           fmt::format("The GeneratorParam \"{}\" is set after generate() has begun.", name_), "Set it before that.");
}

void GeneratorParamBase::parse_number(const std::string &text, Type type, void *value) const {
    if (type.is_bool()) {
        const std::string word = llvm::StringRef(text).lower();
        const bool is_true = word == "true" || word == "1";
        if (!is_true && word != "false" && word != "0") parse_choice(text, {"false", "true"});
        *static_cast<bool *>(value) = is_true;
        return;
    }
    const Expr number = parse_constant(text, type);
    if (number.defined()) return convert(number, type, value);
    refuse(ErrorKind::Argument, where_, fmt::format("The GeneratorParam \"{}\" cannot be \"{}\".", name_, text),
           fmt::format("Give a number of type {}.", generator::to_text({type})));
}

void GeneratorParamBase::convert(const Expr &number, Type type, void *value) const {
    const lang::Node converted = lang::converted_constant(lang::to_ir(type), Handles::node(number));
    if (!converted) {
        refuse(ErrorKind::Argument, where_,
               fmt::format("The GeneratorParam \"{}\" cannot be {}.", name_, to_text(number)),
               fmt::format("Give a number of type {}.", generator::to_text({type})));
    }
    const uint64_t bytes = lang::constant_bytes(*converted);
    std::memcpy(value, &bytes, type.bytes());
}

Type GeneratorParamBase::parse_type(const std::string &text) const {
    return generator::parse_type(text, fmt::format("The GeneratorParam \"{}\"", name_), where_);
}

size_t GeneratorParamBase::parse_choice(const std::string &text, const std::vector<std::string> &choices) const {
    const auto found = llvm::find(choices, text);
    if (found != choices.end()) return found - choices.begin();
    refuse(ErrorKind::Argument, where_, fmt::format("The GeneratorParam \"{}\" cannot be \"{}\".", name_, text),
           fmt::format("Give one of: {}.", join(choices)));
}

void GeneratorParamBase::refuse_range(const Expr &value, const Expr &min, const Expr &max) const {
    refuse(ErrorKind::Argument, where_, fmt::format("The GeneratorParam \"{}\" cannot be {}.", name_, to_text(value)),
           fmt::format("Give a number from {} to {}.", to_text(min), to_text(max)));
}

} // namespace heddle::detail
