// Each condition marks the interior with likely(), so that the steady state of a loop reads the source directly.
#include "lang/checks.h"
#include "lang/define.h"

#include <heddle/boundary_conditions.h>
#include <heddle/operators.h>

namespace heddle::BoundaryConditions {

using namespace lang;

namespace {

/// One bounded dimension.
struct Axis {
    Expr x, min, extent;

    Expr max() const { return min + (extent - 1); }
    Expr is_outside() const { return x < min || x > max(); }
    Expr clamped() const { return clamp(likely(x), min, max()); }
    /// Outside, `offset` from the min. The clamps bound the read for any extent, and vanish in the interior.
    Expr inside_or(const Expr &offset) const {
        return select(is_outside(), clamp(min + offset, min, max()), likely(clamped()));
    }
    /// Changes no mirrored offset, but shows bounds inference that it lies no further inside than `x` is outside.
    Expr near_edge(const Expr &mirrored) const {
        const Expr offset = x - min, reflected = 2 * (extent - 1) - offset;
        return heddle::max(heddle::min(mirrored, heddle::max(offset, -offset)), heddle::min(offset, reflected));
    }
};

/// One entry for each dimension of `source`; those that pass through have no bounds.
std::vector<Axis> axes_of(const Func &source, const Region &bounds, const std::string &name, SourceLocation where) {
    require_defined(*Handles::function(source), name, ErrorKind::Definition, where);
    std::vector<Axis> axes;
    for (const Var &var : source.args()) axes.push_back({var});
    if (bounds.size() > axes.size())
        refuse_definition(where,
                          fmt::format("{} is given {}, but {} has {}.", name, count_of(bounds.size(), "bound"),
                                      source.name(), count_of(axes.size(), "dimension")),
                          "Give at most one min and extent for each dimension.");
    for (size_t i = 0; i < bounds.size(); i++) {
        if (bounds[i].min.defined() != bounds[i].extent.defined())
            refuse_definition(where, fmt::format("{} is given only half of the bounds of dimension {}.", name, i),
                              "Give both the min and the extent, or neither.");
        if (!bounds[i].min.defined()) continue;
        const std::vector<Node> range =
            checked_coordinates({bounds[i].min, bounds[i].extent}, "the bounds for " + name, where);
        axes[i].min = Handles::expr(range[0]);
        axes[i].extent = Handles::expr(range[1]);
    }
    return axes;
}

template <typename Fold>
Tuple read_folded(const Func &source, const std::vector<Axis> &axes, const Fold &fold) {
    std::vector<Expr> coordinates;
    coordinates.reserve(axes.size());
    for (const Axis &axis : axes) coordinates.push_back(axis.min.defined() ? fold(axis) : axis.x);
    return source(coordinates);
}

Func define_like(const Func &source, const std::string &name, const Tuple &values, SourceLocation where) {
    Func result(name);
    result(source.args(), where) = values;
    return result;
}

template <typename Fold>
Func extend(const Func &source, const Region &bounds, const std::string &name, SourceLocation where, const Fold &fold) {
    return define_like(source, name, read_folded(source, axes_of(source, bounds, name, where), fold), where);
}

} // namespace

Func repeat_edge(const Func &source, const Region &bounds, SourceLocation where) {
    return extend(source, bounds, "repeat_edge", where, [](const Axis &axis) { return axis.clamped(); });
}

Func repeat_image(const Func &source, const Region &bounds, SourceLocation where) {
    return extend(source, bounds, "repeat_image", where,
                  [](const Axis &axis) { return axis.inside_or((axis.x - axis.min) % axis.extent); });
}

Func mirror_image(const Func &source, const Region &bounds, SourceLocation where) {
    return extend(source, bounds, "mirror_image", where, [](const Axis &axis) {
        const Expr period = 2 * axis.extent, phase = (axis.x - axis.min) % period;
        return axis.inside_or(axis.near_edge(min(phase, period - 1 - phase)));
    });
}

Func mirror_interior(const Func &source, const Region &bounds, SourceLocation where) {
    return extend(source, bounds, "mirror_interior", where, [](const Axis &axis) {
        const Expr period = 2 * (axis.extent - 1), phase = (axis.x - axis.min) % period;
        return axis.inside_or(axis.near_edge(min(phase, period - phase)));
    });
}

Func constant_exterior(const Func &source, const Tuple &value, const Region &bounds, SourceLocation where) {
    const std::string name = "constant_exterior";
    const std::vector<Axis> axes = axes_of(source, bounds, name, where);
    Tuple values = read_folded(source, axes, [](const Axis &axis) { return axis.clamped(); });
    if (value.size() != values.size())
        refuse_definition(where,
                          fmt::format("{} is given {}, but {} has {}.", name, count_of(value.size(), "value"),
                                      source.name(), values.size()),
                          "Give a Tuple with one value for each.");
    for (size_t i = 0; i < values.size(); i++) {
        const Expr outside = cast(values[i].type(), Expr(value[i], where));
        // One select for each dimension, so that each loop can be partitioned by itself.
        for (const Axis &axis : axes)
            if (axis.min.defined()) values[i] = select(axis.is_outside(), outside, likely(values[i]));
    }
    return define_like(source, name, values, where);
}

Func constant_exterior(const Func &source, const Expr &value, const Region &bounds, SourceLocation where) {
    return constant_exterior(source, Tuple(value), bounds, where);
}

} // namespace heddle::BoundaryConditions
