// GeneratorParam: a setting of a generator, which is fixed when its pipeline is compiled.
#pragma once

#include <heddle/func.h>
#include <heddle/operators.h>

namespace heddle {

class GeneratorBase;

namespace detail {

/// `value` points to one of `type`.
HEDDLE_EXPORT Expr constant_at(Type type, const void *value);
template <typename T>
Expr constant_of(T value) {
    return constant_at(type_of<T>(), &value);
}

/// A GeneratorParam, Input or Output. It belongs to the generator whose data member it is.
class HEDDLE_EXPORT GeneratorMember {
public:
    GeneratorMember(const GeneratorMember &) = delete;
    GeneratorMember &operator=(const GeneratorMember &) = delete;
    virtual ~GeneratorMember() = default;

    const std::string &name() const { return name_; }

protected:
    friend class heddle::GeneratorBase;
    GeneratorMember(std::string name, SourceLocation where);

    std::string name_;
    SourceLocation where_;
    GeneratorBase *owner_ = nullptr;
};

class HEDDLE_EXPORT GeneratorParamBase : public GeneratorMember {
protected:
    friend class heddle::GeneratorBase;
    using GeneratorMember::GeneratorMember;

    virtual void set_from_text(const std::string &text) = 0;
    void check_readable() const;
    void check_writable() const;

    /// `value` points to one of `type`.
    void parse_number(const std::string &text, Type type, void *value) const;
    Type parse_type(const std::string &text) const;
    /// Returns its position.
    size_t parse_choice(const std::string &text, const std::vector<std::string> &choices) const;
    [[noreturn]] void refuse_range(const Expr &value, const Expr &min, const Expr &max) const;
    /// Refuses a number that an integer `type` cannot hold.
    void convert(const Expr &number, Type type, void *value) const;
};

} // namespace detail

/// `T` is a number, bool, an enum, std::string, Type, Target or LoopLevel. It can be read from configure() on, and
/// set until generate() begins; a LoopLevel, at any time.
template <typename T>
class GeneratorParam : public detail::GeneratorParamBase {
    using Where = SourceLocation;
    static constexpr bool is_number = std::is_arithmetic_v<T>, is_level = std::is_same_v<T, LoopLevel>;
    struct Nothing {};
    using Limit = std::conditional_t<is_number, T, Nothing>;

public:
    using type = T; // NOLINT(readability-identifier-naming): Halide's name.

    template <typename U = T, std::enable_if_t<!std::is_enum_v<U>, int> = 0>
    GeneratorParam(const std::string &name, const T &value, Where where = Where::here())
        : GeneratorParamBase(name, where) {
        assign(value);
    }
    GeneratorParam(const std::string &name, const T &value, Limit min, Limit max, Where where = Where::here())
        : GeneratorParamBase(name, where), is_limited_(true), min_(min), max_(max) {
        assign(value);
    }
    GeneratorParam(const std::string &name, const T &value, const std::map<std::string, T> &choices,
                   Where where = Where::here())
        : GeneratorParamBase(name, where) {
        for (const auto &[choice_name, choice] : choices) {
            choice_names_.push_back(choice_name);
            choices_.push_back(choice);
        }
        assign(value);
    }

    const T &value() const {
        if constexpr (!is_level) check_readable();
        return value_;
    }
    operator T() const { return value(); }
    template <typename U = T, std::enable_if_t<std::is_arithmetic_v<U>, int> = 0>
    operator Expr() const {
        return detail::constant_of(value());
    }

    /// Takes a value, or its text as the command line has it.
    template <typename Value>
    void set(const Value &value) {
        if constexpr (!is_level) check_writable();
        if constexpr (std::is_convertible_v<Value, std::string>) {
            set_from_text(value);
        } else if constexpr (is_number && std::is_arithmetic_v<Value>) {
            T converted{};
            convert(detail::constant_of(value), type_of<T>(), &converted);
            assign(converted);
        } else {
            assign(value);
        }
    }

private:
    void assign(const T &value) {
        if constexpr (is_number) {
            if (is_limited_ && !(value >= min_ && value <= max_))
                refuse_range(detail::constant_of(value), detail::constant_of(min_), detail::constant_of(max_));
        }
        if constexpr (is_level) {
            value_.set(value); // Schedules that already name it follow.
        } else {
            value_ = value;
        }
    }

    void set_from_text(const std::string &text) override {
        if (!choices_.empty()) return assign(choices_[parse_choice(text, choice_names_)]);
        if constexpr (is_number) {
            T number{};
            parse_number(text, type_of<T>(), &number);
            assign(number);
        } else if constexpr (is_level) {
            assign(parse_choice(text, {"inlined", "root"}) == 0 ? LoopLevel::inlined() : LoopLevel::root());
        } else if constexpr (std::is_same_v<T, Type>) {
            assign(parse_type(text));
        } else if constexpr (std::is_enum_v<T>) {
            parse_choice(text, {});
        } else {
            assign(T(text));
        }
    }

    T value_{};
    bool is_limited_ = false;
    Limit min_{}, max_{};
    std::vector<std::string> choice_names_;
    std::vector<T> choices_;
};

namespace detail {
template <typename T>
inline constexpr bool is_generator_param = false;
template <typename T>
inline constexpr bool is_generator_param<GeneratorParam<T>> = true;
template <typename Other>
using if_no_generator_param = std::enable_if_t<!is_generator_param<std::decay_t<Other>>, int>;

/// Two numbers give a number, and anything else an Expr.
template <bool Greater, typename A, typename B>
auto extreme(const A &a, const B &b) {
    if constexpr (is_generator_param<A>) {
        return extreme<Greater>(a.value(), b);
    } else if constexpr (is_generator_param<B>) {
        return extreme<Greater>(a, b.value());
    } else if constexpr (std::is_arithmetic_v<A> && std::is_arithmetic_v<B>) {
        const std::common_type_t<A, B> first = a, second = b;
        return (Greater ? first < second : second < first) ? second : first;
    } else {
        return Greater ? max(a, b) : min(a, b);
    }
}
} // namespace detail

// In an operation a GeneratorParam is its value. Without these, its two conversions would make that ambiguous.
// An Expr is taken by value, for the caller's line.
#define HEDDLE_GENERATOR_PARAM_OPERATOR(op)                                                                            \
    template <typename T, typename Other>                                                                              \
    auto operator op(const GeneratorParam<T> &a, const Other &b)->decltype(a.value() op b) {                           \
        return a.value() op b;                                                                                         \
    }                                                                                                                  \
    template <typename Other, typename T, detail::if_no_generator_param<Other> = 0>                                    \
    auto operator op(Other &&a, const GeneratorParam<T> &b)->decltype(std::forward<Other>(a) op b.value()) {           \
        return std::forward<Other>(a) op b.value();                                                                    \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    auto operator op(const GeneratorParam<T> &a, Expr b)->decltype(a.value() op b) {                                   \
        return a.value() op std::move(b);                                                                              \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    auto operator op(Expr a, const GeneratorParam<T> &b)->decltype(a op b.value()) {                                   \
        return std::move(a) op b.value();                                                                              \
    }
HEDDLE_GENERATOR_PARAM_OPERATOR(+)
HEDDLE_GENERATOR_PARAM_OPERATOR(-)
HEDDLE_GENERATOR_PARAM_OPERATOR(*)
HEDDLE_GENERATOR_PARAM_OPERATOR(/)
HEDDLE_GENERATOR_PARAM_OPERATOR(%)
HEDDLE_GENERATOR_PARAM_OPERATOR(<)
HEDDLE_GENERATOR_PARAM_OPERATOR(<=)
HEDDLE_GENERATOR_PARAM_OPERATOR(>)
HEDDLE_GENERATOR_PARAM_OPERATOR(>=)
HEDDLE_GENERATOR_PARAM_OPERATOR(==)
HEDDLE_GENERATOR_PARAM_OPERATOR(!=)
HEDDLE_GENERATOR_PARAM_OPERATOR(&&)
HEDDLE_GENERATOR_PARAM_OPERATOR(||)
HEDDLE_GENERATOR_PARAM_OPERATOR(&)
HEDDLE_GENERATOR_PARAM_OPERATOR(|)
HEDDLE_GENERATOR_PARAM_OPERATOR(^)
HEDDLE_GENERATOR_PARAM_OPERATOR(<<)
HEDDLE_GENERATOR_PARAM_OPERATOR(>>)
#undef HEDDLE_GENERATOR_PARAM_OPERATOR

template <typename T>
auto operator!(const GeneratorParam<T> &a) -> decltype(!a.value()) {
    return !a.value();
}
template <typename T>
auto operator-(const GeneratorParam<T> &a) -> decltype(-a.value()) {
    return -a.value();
}

template <typename T, typename Other>
auto min(const GeneratorParam<T> &a, const Other &b) {
    return detail::extreme<false>(a, b);
}
template <typename Other, typename T, detail::if_no_generator_param<Other> = 0>
auto min(const Other &a, const GeneratorParam<T> &b) {
    return detail::extreme<false>(a, b);
}
template <typename T, typename Other>
auto max(const GeneratorParam<T> &a, const Other &b) {
    return detail::extreme<true>(a, b);
}
template <typename Other, typename T, detail::if_no_generator_param<Other> = 0>
auto max(const Other &a, const GeneratorParam<T> &b) {
    return detail::extreme<true>(a, b);
}
template <typename T>
Expr min(const GeneratorParam<T> &a, Expr b) {
    return min(a.value(), std::move(b));
}
template <typename T>
Expr min(Expr a, const GeneratorParam<T> &b) {
    return min(std::move(a), b.value());
}
template <typename T>
Expr max(const GeneratorParam<T> &a, Expr b) {
    return max(a.value(), std::move(b));
}
template <typename T>
Expr max(Expr a, const GeneratorParam<T> &b) {
    return max(std::move(a), b.value());
}

} // namespace heddle
