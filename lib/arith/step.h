// How an index moves with one loop counter.
#pragma once

#include "arith/interval.h"

namespace heddle::ir {

/// Neither flag means that it does not move; both, that nothing is known.
struct Direction {
    bool rises = false, falls = false;
};

Direction direction_of(Expr index, const Symbol *counter);

/// Counter values that are enough for `condition` to hold, provided that `provided` does.
struct Solution {
    Interval counter; ///< Either side may be open.
    Expr provided;    ///< Free of the counter. Null if nothing was found.
};

Solution solve(Expr condition, const Symbol *counter);

} // namespace heddle::ir
