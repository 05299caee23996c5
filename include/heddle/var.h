// The variables of definitions: Var for a Func's dimensions, RVar and RDom for the loops of an update.
#pragma once

#include <heddle/expr.h>

#include <string>

namespace heddle {

/// Vars with equal names are the same Var.
class HEDDLE_EXPORT Var {
public:
    Var();
    Var(std::string name) : name_(std::move(name)) {}

    const std::string &name() const { return name_; }
    bool same_as(const Var &other) const { return name_ == other.name_; }

    /// The `n`th of the Vars that `_` stands for.
    static Var implicit(int n) { return {"_" + std::to_string(n)}; }
    /// The `n` of an implicit Var, or -1.
    static int implicit_index(const std::string &name);
    int implicit_index() const { return implicit_index(name_); }
    static bool is_placeholder(const std::string &name) { return name == "_"; }
    bool is_placeholder() const { return is_placeholder(name_); }
    /// `_` counts too.
    static bool is_implicit(const std::string &name) { return is_placeholder(name) || implicit_index(name) >= 0; }
    bool is_implicit() const { return is_implicit(name_); }
    /// A loop of one iteration around all the others of a stage.
    static Var outermost() { return {"__outermost"}; }

private:
    std::string name_;
};

/// Among coordinates, `_` stands for as many of `_0`, `_1`, ... as are missing.
HEDDLE_EXPORT extern const Var _, _0, _1, _2, _3, _4, _5, _6, _7, _8, _9;

/// One dimension of an RDom, or just a name for a loop that a directive makes from one.
class HEDDLE_EXPORT RVar {
public:
    RVar();
    explicit RVar(std::string name) : name_(std::move(name)) {}

    const std::string &name() const { return name_; }
    Expr min(SourceLocation where = SourceLocation::here()) const;
    Expr extent(SourceLocation where = SourceLocation::here()) const;

private:
    friend struct lang::Handles;

    std::string name_;
    std::shared_ptr<lang::Domain> domain_;
    int dimension_ = 0;
};

namespace detail {
[[noreturn]] HEDDLE_EXPORT void refuse_undefined_image(SourceLocation where);

template <typename Image, typename = void>
inline constexpr bool may_be_undefined = false;
template <typename Image>
inline constexpr bool may_be_undefined<Image, decltype(void(std::declval<const Image &>().defined()))> = true;

template <typename Image>
void require_image([[maybe_unused]] const Image &image, [[maybe_unused]] SourceLocation where) {
    if constexpr (may_be_undefined<Image>)
        if (!image.defined()) refuse_undefined_image(where);
}

template <typename Image>
Region bounds_of(const Image &image, SourceLocation where) {
    require_image(image, where);
    Region bounds;
    for (int i = 0; i < image.dimensions(); i++) bounds.emplace_back(image.dim(i).min(), image.dim(i).extent());
    return bounds;
}

/// A Var argument that knows the caller's line, for a variadic function, which can have no default argument.
struct VarAt {
    template <typename T, if_all_convert<Var, T> = 0>
    VarAt(const T &given, SourceLocation line = SourceLocation::here()) : var(given), where(line) {}

    Var var;
    SourceLocation where;
};
} // namespace detail

/// A box of points that an update visits in order, `x` fastest.
class HEDDLE_EXPORT RDom {
    template <typename Image>
    using if_image = decltype(std::declval<const Image &>().dim(0).extent(), 0);

public:
    RDom() = default;
    RDom(const Region &region, const std::string &name = "", SourceLocation where = SourceLocation::here()) {
        initialize(region, name, where);
    }
    /// (min, extent) for each dimension, and optionally a name.
    template <typename... Rest>
    RDom(Expr min, Expr extent, Rest &&...rest) {
        Region region;
        gather(region, std::move(min), std::move(extent), std::forward<Rest>(rest)...);
    }
    /// Every point of a Buffer, an ImageParam or an output buffer.
    template <typename Image, if_image<Image> = 0>
    RDom(const Image &image, SourceLocation where = SourceLocation::here()) {
        initialize(detail::bounds_of(image, where), "", where);
    }

    bool defined() const { return domain_ != nullptr; }
    bool same_as(const RDom &other) const { return domain_ == other.domain_; }
    int dimensions() const;
    RVar operator[](int dimension) const;
    /// For a domain of one dimension.
    operator RVar() const;
    /// Leaves out the points where `predicate` is false. Calls accumulate, and must precede the domain's first use.
    void where(Expr predicate);

    RVar x{""}, y{""}, z{""}, w{""};

private:
    friend struct lang::Handles;

    /// Without a location, takes that of the first bound.
    void initialize(const Region &region, const std::string &name, SourceLocation where);
    void gather(Region &region, const std::string &name = "") { initialize(region, name, {}); }
    template <typename... Rest>
    void gather(Region &region, Expr min, Expr extent, Rest &&...rest) {
        region.emplace_back(std::move(min), std::move(extent));
        gather(region, std::forward<Rest>(rest)...);
    }

    std::shared_ptr<lang::Domain> domain_;
};

/// A loop, as a directive names it.
struct HEDDLE_EXPORT VarOrRVar {
    VarOrRVar(const Var &v, SourceLocation where = SourceLocation::here()) : var(v), location(where) {}
    VarOrRVar(const RVar &r, SourceLocation where = SourceLocation::here()) : rvar(r), is_rvar(true), location(where) {}
    VarOrRVar(const RDom &one_dimensional, SourceLocation where = SourceLocation::here());
    VarOrRVar(const std::string &name, bool reduction, SourceLocation where = SourceLocation::here())
        : var(name), rvar(name), is_rvar(reduction), location(where) {}

    const std::string &name() const { return is_rvar ? rvar.name() : var.name(); }

    Var var{""};
    RVar rvar{""};
    bool is_rvar = false;
    SourceLocation location;
};

HEDDLE_EXPORT std::ostream &operator<<(std::ostream &stream, const Var &var);
HEDDLE_EXPORT std::ostream &operator<<(std::ostream &stream, const RVar &var);
HEDDLE_EXPORT std::ostream &operator<<(std::ostream &stream, const RDom &domain);

} // namespace heddle
