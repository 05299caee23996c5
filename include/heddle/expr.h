// Expressions, and the small aggregates of them.
#pragma once

#include <heddle/error.h>
#include <heddle/float16.h>
#include <heddle/type.h>

#include <iosfwd>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace heddle {

namespace lang {
struct Domain;
struct ExprNode;
struct Function;
struct Handles;
struct Level;
struct Parameter;
} // namespace lang

class FuncRef;
class Parameter;
class RDom;
class RVar;
class ScalarParam;
class Var;

/// An immutable, typed expression. Copies share it.
///
/// A handle remembers the user's line on which it was last made or copied. The language's functions and operators take
/// their operands by value, so their errors can name the caller's line.
class HEDDLE_EXPORT Expr {
public:
    Expr() = default;
    Expr(const Expr &other, SourceLocation where = SourceLocation::here())
        : node_(other.node_), where_(where.file ? where : other.where_) {}
    Expr(Expr &&) noexcept = default;
    Expr &operator=(const Expr &) = default;
    Expr &operator=(Expr &&) noexcept = default;
    ~Expr() = default;

    Expr(int32_t value, SourceLocation where = SourceLocation::here());
    Expr(float value, SourceLocation where = SourceLocation::here());
    Expr(float16_t value, SourceLocation where = SourceLocation::here());
    Expr(bfloat16_t value, SourceLocation where = SourceLocation::here());
    explicit Expr(double value, SourceLocation where = SourceLocation::here());
    explicit Expr(int8_t value, SourceLocation where = SourceLocation::here());
    explicit Expr(int16_t value, SourceLocation where = SourceLocation::here());
    explicit Expr(int64_t value, SourceLocation where = SourceLocation::here());
    explicit Expr(uint8_t value, SourceLocation where = SourceLocation::here());
    explicit Expr(uint16_t value, SourceLocation where = SourceLocation::here());
    explicit Expr(uint32_t value, SourceLocation where = SourceLocation::here());
    explicit Expr(uint64_t value, SourceLocation where = SourceLocation::here());
    /// Text, for print(), require() and extern functions, which get a `const char *`.
    Expr(const std::string &text, SourceLocation where = SourceLocation::here());

    Expr(const Var &var, SourceLocation where = SourceLocation::here());
    Expr(const RVar &var, SourceLocation where = SourceLocation::here());
    Expr(const RDom &one_dimensional, SourceLocation where = SourceLocation::here());
    Expr(const ScalarParam &param, SourceLocation where = SourceLocation::here());

    bool defined() const { return node_ != nullptr; }
    bool same_as(const Expr &other) const { return node_ == other.node_; }
    Type type(SourceLocation where = SourceLocation::here()) const;

private:
    friend struct lang::Handles;

    std::shared_ptr<const lang::ExprNode> node_;
    SourceLocation where_;
};

HEDDLE_EXPORT std::ostream &operator<<(std::ostream &stream, const Expr &expr);

namespace detail {
template <typename To, typename... From>
using if_all_convert = std::enable_if_t<(std::is_convertible_v<From, To> && ...), int>;

HEDDLE_EXPORT SourceLocation line_of(const Expr &value);

/// Forwards an argument of a variadic function. An Expr becomes a copy made at `where`.
template <typename T>
decltype(auto) forward_at([[maybe_unused]] SourceLocation where, T &&value) {
    if constexpr (std::is_same_v<std::decay_t<T>, Expr>) {
        return Expr(value, where);
    } else {
        return std::forward<T>(value);
    }
}

/// Unlike a braced list, this moves `first`, which keeps the caller's line.
template <typename... Rest>
std::vector<Expr> collect(Expr first, Rest &&...rest) {
    std::vector<Expr> all;
    all.reserve(1 + sizeof...(rest));
    all.push_back(std::move(first));
    (all.push_back(std::forward<Rest>(rest)), ...);
    return all;
}
} // namespace detail

/// The coordinates from `min` to `min + extent - 1`.
struct Range {
    Expr min, extent;

    Range() = default;
    Range(Expr first, Expr count) : min(std::move(first)), extent(std::move(count)) {}
};

using Region = std::vector<Range>;

/// The values of a Func that has several.
class HEDDLE_EXPORT Tuple {
public:
    explicit Tuple(Expr only) : elements_(detail::collect(std::move(only))) {}
    template <typename... Rest, detail::if_all_convert<Expr, Rest...> = 0>
    Tuple(Expr a, Expr b, Rest &&...rest)
        : elements_(detail::collect(std::move(a), std::move(b), std::forward<Rest>(rest)...)) {}
    explicit Tuple(std::vector<Expr> elements, SourceLocation where = SourceLocation::here());
    Tuple(const FuncRef &call);

    size_t size() const { return elements_.size(); }
    Expr &operator[](size_t index);
    Expr operator[](size_t index) const;
    const std::vector<Expr> &as_vector() const { return elements_; }

private:
    std::vector<Expr> elements_;
};

HEDDLE_EXPORT std::ostream &operator<<(std::ostream &stream, const Tuple &tuple);

} // namespace heddle
