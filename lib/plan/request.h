// What the driver asks the compiler for.
#pragma once

#include "lang/function.h"

namespace heddle::plan {

/// Events that every Func reports, besides those that it asks for itself.
struct Tracing {
    bool loads = false, stores = false, realizations = false;
    bool pipeline = false; ///< Its beginning and its end, even if nothing else is traced.
    bool profile = false;  ///< No events, but what runtime/profile.h describes.
};

struct Request {
    std::string name;
    std::vector<std::shared_ptr<lang::Function>> outputs;
    std::vector<std::shared_ptr<lang::Parameter>> inputs; ///< In argument order; all that the outputs use.
    std::vector<lang::Node> requirements; ///< Op::Require nodes over parameters, which are checked on entry.
    Tracing tracing;
    bool strict_float = false;
    int cuda_capability = 0;          ///< 90 for 9.0; 0 for a target without a GPU.
    uint64_t dropped_assumptions = 0; ///< Bits of ir::Assumption. 0 gives the fastest variant, ~0 the general one.
};

} // namespace heddle::plan
