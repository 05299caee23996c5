// A finished plan as plain text and numbers, for a reader.
#pragma once

#include <heddle/error.h>

#include <vector>

namespace heddle::plan {

struct Plan;

struct LoopLine {
    size_t depth;
    std::string text;
    SourceLocation where;
};

struct Outline {
    struct Func {
        enum class Role : uint8_t { Input, Inline, Computed, Output };

        std::string name;
        Role role;
        SourceLocation where;
        std::vector<size_t> producers; ///< Positions in `funcs`, all before its own.
    };
    struct Placement {
        std::string func, computed_at, stored_at;
        std::vector<std::string> region; ///< What one iteration computes, by dimension.
        SourceLocation where;
    };

    std::vector<Func> funcs;
    std::vector<LoopLine> loops;
    std::vector<Placement> placements;
};

Outline outline_of(Plan &plan);

} // namespace heddle::plan
