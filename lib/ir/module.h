// One lowered pipeline: what code generation compiles. A call goes through these steps, in order:
//
//  1. The runtime checks each buffer's type and dimensions, and finds overlaps. The arguments' symbols are bound.
//  2. If any assumption fails, the call does nothing but report the bits of those that failed. The caller then runs
//     the variant that was lowered without them.
//  3. If any buffer is a bounds query, each such buffer takes its `required` region or `answered` shape, and the call
//  returns.
//  4. `checks` runs, and then each buffer whose `used` holds must cover its `required` region.
//  5. `body` runs.
//
// Ranges and congruences of the arguments' symbols already include the assumptions, so an assumption's condition
// is written over `raw` symbols, which have none.
#pragma once

#include "ir/arena.h"
#include "ir/stmt.h"

namespace heddle::ir {

/// One field of an argument, under two names that are bound to the same value.
struct Field {
    const Symbol *raw = nullptr;     ///< For step 2.
    const Symbol *assumed = nullptr; ///< For steps 3 to 5.
};

struct ArgumentDimension {
    Field min, extent, stride;
    Expr required_min, required_max;
    /// For a buffer with constraints: what a bounds query gives, so that it meets them too.
    Expr answered_min, answered_extent, answered_stride;
};

enum class ArgumentKind : uint8_t { Scalar, Input, Output };

/// How a buffer's elements coincide with those of an output other than itself.
enum class Overlap : uint8_t { None, SamePositions, Other };

struct Argument {
    ArgumentKind kind;
    std::string name;
    Type type;
    SourceLocation where; ///< For error messages.

    const Symbol *scalar = nullptr; ///< Of `type`, except that an int32 is an index.

    const Buffer *buffer = nullptr; ///< Offset 0 is the element at the mins.
    std::vector<ArgumentDimension> dimensions;
    Expr used;
    std::string required_by;              ///< Names who needs the region, for the error when it is not covered.
    const Symbol *overlap = nullptr;      ///< An Overlap, as an index.
    const Symbol *misalignment = nullptr; ///< The device address of offset 0, modulo 16.
    const Symbol *is_query = nullptr;     ///< 0 or 1, as an index.
};

struct Assumption {
    int bit; ///< 0 to 63; several may share one.
    Expr condition;
};

/// A function of the user's program that the code calls, by its C name.
struct ExternalFunction {
    std::string name;
    SourceLocation where;
};

/// One place where a profiled pipeline computes a Func.
struct Meter {
    std::string name;
    int func; ///< The first meter of the same Func.
    int root; ///< The outermost one around it on the same thread, whose time is measured and not sampled.
    bool in_kernel;
};

struct Module {
    std::unique_ptr<Arena> arena = std::make_unique<Arena>();
    std::string name;
    std::vector<Argument> arguments; ///< Inputs in the caller's order, then one output per Func and tuple element.
    std::vector<Assumption> assumptions;
    std::vector<ExternalFunction> external_functions;
    bool may_outgrow_outputs = false; ///< An output's required region may be larger than the one asked for.
    bool uses_device = false;
    Stmt checks, body;
    std::vector<Meter> meters; ///< Empty unless it is profiled.
    std::vector<std::string> warnings;
};

} // namespace heddle::ir
