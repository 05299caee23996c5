// What the autoscheduler may decide about each Func: all that the user has not, and that cannot change a result.
#pragma once

#include "plan/request.h"

#include <llvm/ADT/DenseMap.h>

namespace heddle::autoschedule {

struct Freedom {
    bool may_place = false;    ///< It has no compute level yet, and may be given one.
    bool may_nest = false;     ///< That may be a loop of a consumer.
    bool may_inline = false;   ///< It may also be left without one.
    bool may_arrange = false;  ///< Its loops may be changed, and producers computed in them.
    bool stays_inline = false; ///< It is part of its consumers, whatever is decided.
};

using Freedoms = llvm::DenseMap<const lang::Function *, Freedom>;
using Functions = std::vector<std::shared_ptr<lang::Function>>;

/// The Funcs that a Script can name, in an order that does not depend on their names.
Functions scripted_functions(const plan::Request &request);

/// For every Func that the outputs reach.
Freedoms find_freedoms(const plan::Request &request);

std::vector<const lang::Function *> reachable_functions(const plan::Request &request);

} // namespace heddle::autoschedule
