// What one iteration of a stage does, given which Funcs are inlined into it and which of its loops are unrolled. The
// compiler's own builder does the inlining, so shared values count once, and selects that fold do not count.
#pragma once

#include "autoschedule/thread_effort.h"

#include <map>

namespace heddle::autoschedule {

/// Neighbouring points of one axis that an iteration computes together.
struct Unrolling {
    enum class Kind : uint8_t {
        Shifted, ///< x + i * step
        Phased,  ///< count * x + i
        Whole,   ///< first + i
    };

    int axis, count;
    Kind kind;
    int64_t first = 0, step = 1;

    auto operator<=>(const Unrolling &) const = default;
};

using Unrollings = llvm::SmallVector<Unrolling, 4>;

/// The direction of neighbouring lanes or threads.
struct Across {
    int axis = -1;
    int period = 1, lanes = 1; ///< Above 1, so many lanes lie within one period of the axis.

    auto operator<=>(const Across &) const = default;
};

/// How an access moves through memory from one lane or thread to the next.
struct Access {
    int func, bytes;
    double stride; ///< In elements: 0 if it does not move, and `scattered` if not evenly.
    bool is_aligned;
    Axes axes;
    int count = 1;
    bool is_clamped = false; ///< In the direction of the lanes.
    int sharing_offsets = 0; ///< How many of `count` find their lanes' offsets already worked out.

    static constexpr double scattered = 1e6;
};

struct Arithmetic {
    Axes axes;
    double operations = 0, bytes = 0; ///< `bytes` weighs each operation by the size of its type.
};

struct Effort {
    llvm::SmallVector<Arithmetic, 6> arithmetic;
    llvm::SmallVector<Access, 6> loads, stores;
    /// How many uses of values come 2^i operations after the last, which a register would have to bridge.
    std::array<int, 10> reuses{};
};

struct Body {
    std::vector<ir::Expr> roots; ///< As in Stage.
    Reads reads;
    int size = 0;                        ///< In nodes.
    double chain = 0;                    ///< The cycles from a read of its own Func to the value.
    std::array<int, 2> periods = {1, 1}; ///< Of the tests that it makes on the first two dimensions, such as x % 2.
    mutable std::map<std::pair<Across, Unrollings>, Effort> efforts;
    mutable std::map<Unrollings, ThreadEffort> thread_efforts;
};

/// The bodies of a Func's stages.
struct Expansion {
    int id;
    llvm::SmallVector<Body, 1> stages;
};

class Bodies {
public:
    explicit Bodies(Graph &graph) : graph_(graph), known_(graph.nodes.size()) {}

    /// `inlined` has, for each of the Func's callees, its expansion if it is inlined and otherwise null.
    const Expansion &expand(int func, llvm::ArrayRef<const Expansion *> inlined);
    const Effort &effort(int func, int stage, const Body &body, Across across, const Unrollings &unrollings);
    const ThreadEffort &thread_effort(int func, int stage, const Body &body, const Unrollings &copies);

    /// How many nodes have been built or visited, which stands for time in the search's budget.
    int64_t work() const { return work_; }

private:
    Body make_body(std::vector<ir::Expr> roots);
    std::vector<std::vector<ir::Expr>> unrolled(const Body &body, const Unrollings &unrollings);
    Access &add_access(llvm::SmallVectorImpl<Access> &accesses, int func, int bytes,
                       llvm::ArrayRef<ir::Expr> coordinates, Across across);
    std::optional<double> step_within_period(ir::Expr coordinate, Across across);

    Graph &graph_;
    std::vector<std::vector<std::pair<llvm::SmallVector<const Expansion *, 4>, const Expansion *>>> known_;
    std::deque<Expansion> expansions_;
    int64_t work_ = 0;
};

} // namespace heddle::autoschedule
