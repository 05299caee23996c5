// A schedule as a list of directives. It names Funcs and loops by position, so it fits any copy of its pipeline. The
// same list is applied, printed and stored, so those three agree.
#pragma once

#include "autoschedule/freedom.h"

#include <heddle/func.h>

#include <set>

namespace heddle::autoschedule {

/// Results files hold these by their names.
enum class Verb : uint8_t {
    ComputeRoot,
    ComputeAt,
    StoreAt,
    Split,
    Fuse,
    Reorder,
    Vectorize,
    Unroll,
    Parallel,
    GpuBlocks,
    GpuThreads,
    GpuSingleThread,
    Atomic,
    TensorCore,
    Rfactor,
};

/// As the method is spelled.
const char *name_of(Verb verb);
std::optional<Verb> verb_named(std::string_view name);

struct LoopName {
    enum class Kind : uint8_t { Dimension, RVar, Partial };

    Kind kind;
    int position;
    char suffix = 0; ///< Tells apart the loops that splits make. The outermost keeps the plain name.

    auto operator<=>(const LoopName &) const = default;
};

struct StageName {
    /// The Func itself, or the one that rfactor() or in() makes of it.
    enum class Role : uint8_t { Own, Partial, Wrapper };

    int func; ///< In scripted_functions().
    int stage = 0;
    Role role = Role::Own;

    auto operator<=>(const StageName &) const = default;
};

struct Directive {
    StageName subject;
    Verb verb;
    std::vector<LoopName> loops = {};
    int factor = 0; ///< 0 for none.
    bool is_guarded = false;
    StageName host = {-1}; ///< For ComputeAt and StoreAt: whose loop is named.

    auto operator<=>(const Directive &) const = default;
};

using Script = std::vector<Directive>;

/// Gives the loops of a pipeline's Funcs their names. Those of new loops differ from all that it has.
class LoopNames {
public:
    explicit LoopNames(const Functions &functions);

    /// Refuses a loop that the stage does not have.
    VarOrRVar operator()(const StageName &stage, const LoopName &loop) const;

    /// The user's name for the loop's Var if that is a plain word, and otherwise one that tells its position.
    static std::string stem_of(const std::string &name, const LoopName &loop);

private:
    struct Names {
        std::vector<std::string> dimensions;
        std::vector<std::vector<RVar>> rvars; ///< By stage.
    };

    std::vector<Names> funcs_;
    std::set<std::string> taken_;
};

void apply(const Script &script, const Functions &functions, SourceLocation where);

} // namespace heddle::autoschedule
