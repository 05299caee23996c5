// Which thread holds which element of a Func that is kept in registers.
//
// The layout is the loop nest that computes the Func, read as a mixed-radix number. With
//     f.split(x, xo, xi, 32).gpu_lanes(xi).unroll(xo).unroll(y)      over 64 x 3 points
// the element at (x, y) is in lane x % 32, in slot x / 32 + 2*y. Any other stage may store only to its own thread's
// slots; a load from another lane is a shuffle.
#pragma once

#include "plan/plan.h"

namespace heddle::gpu {

struct Place {
    std::array<ir::Expr, 3> owner; ///< Null on an axis along which every thread has the element.
    ir::Expr slot;
    ir::Expr exists;       ///< False beyond the region that the layout covers.
    bool by_lanes = false; ///< Axis 0 is a gpu_lanes loop.
};

Place place_of(const plan::Nest &layout, llvm::ArrayRef<ir::Expr> coordinates);

/// Of the point that the layout's own loops are at.
Place own_place(const plan::Nest &layout);

} // namespace heddle::gpu
