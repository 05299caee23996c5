// A point of the search space: where each Func is computed, and a few knobs that shape its loops.
//
// A Func at the root, with all that is computed inside its loops, is a group. A group's cost depends on no other.
#pragma once

#include "autoschedule/bodies.h"
#include "autoschedule/hardware.h"

namespace heddle::autoschedule {

/// A dimension this narrow holds colours, and is no place for vectors.
inline constexpr int widest_channel = 4;
inline constexpr int widest_gpu_access = 16; ///< In bytes.

/// The loops of a stage at which a producer may be computed.
enum class Site : uint8_t {
    Point, ///< Around one patch of vectors and unrolled points. On a GPU, one thread's.
    Row,   ///< Around one row of patches. Producers there slide if they can.
    Step,  ///< The innermost RVar.
    Tile,  ///< Around one task's or block's work.
};

struct Spot {
    int func = -1, stage = 0;
    Site site = Site::Tile;

    bool operator==(const Spot &) const = default;
};

enum class Place : uint8_t { Root, Inline, Nested };

/// How an update's RVars run.
enum Method : uint8_t {
    Accumulate, ///< Inside each patch.
    Sweep,      ///< Around all of a tile's patches.
    Spread,     ///< The first across lanes or threads.
    SpreadWide, ///< Also the last across tasks or blocks.
    Parts,      ///< The first inside each patch, and the last across tasks or blocks.
    Bins,       ///< A histogram: in partial ones, or on a GPU with atomics.
    Matrix,     ///< On the matrix units.
    SharedBins, ///< A histogram on a GPU: each block counts in shared memory, and adds that to the totals.
};

enum Knob : uint8_t {
    UpdateMethod,
    Lanes,
    Channels,      ///< Other dimensions up to this extent are unrolled in the patch.
    Phases,        ///< Whether the patch unrolls the body's periods.
    Vectors,       ///< The patch's width, in vectors.
    Rows,          ///< Its height.
    RowAxis,       ///< How many wide dimensions to pass over, after the first, in choosing that of the rows.
    ScalarUpdates, ///< Which updates go without vectors: a Scalars.
    OthersInside,  ///< Whether the remaining dimensions are inside each row, and not around the tiles.
    TileWidth,     ///< On a CPU, in points, and 0 for all. On a GPU, in threads.
    TileHeight,
    Tasks, ///< Whether tiles run side by side. On a GPU target, 0 means on the host.
    Steps, ///< Of the RVars, to unroll.
    KnobCount,
};

enum Scalars : uint8_t {
    NoUpdates,
    AllUpdates,
    RowScans, ///< Those that step along the first dimension, whose lanes would lie in a column. They also Accumulate.
};

struct Choice {
    Place place = Place::Root;
    Spot spot; ///< If it is nested.
    std::array<int, KnobCount> knobs{};

    bool operator==(const Choice &) const = default;
};

/// By Func id.
using Design = std::vector<Choice>;

/// All that stays the same while designs are compared.
struct Space {
    Space(Graph &graph, Bodies &bodies, const Hardware &hardware) : graph(graph), bodies(bodies), hardware(hardware) {}

    Graph &graph;
    Bodies &bodies;
    Hardware hardware;

    bool has_gpu() const { return hardware.gpu.capability > 0; }
};

/// What follows from a design's placements.
class Structure {
public:
    struct Use {
        int func, stage;
    };

    /// Moves outwards each Func of the design whose spot does not enclose all its uses.
    Structure(const Space &space, Design &design);

    const Body &body(int func, int stage) const { return expansions[func]->stages[stage]; }
    bool is_computed(int func) const { return group[func] >= 0; }
    /// Those that enclose every use of the Func, the innermost first.
    llvm::SmallVector<Spot, 8> legal_spots(int func) const;

    const Space &space;
    const Design &design;
    std::vector<const Expansion *> expansions;
    std::vector<llvm::SmallVector<Use, 2>> uses; ///< By Funcs that are computed, other than itself.
    std::vector<int> group;                      ///< Each Func's root; -1 if it is an input, inlined or unused.

private:
    llvm::SmallVector<Site, 4> sites_of(int func, int stage) const;
    llvm::SmallVector<Spot, 8> spots_around(Use use) const;
    void repair(int func, Choice &choice) const;
};

/// What a choice's method comes to in one stage, which may not be able to take it.
Method method_of(const Stage &stage, const Choice &choice);
int lanes_of(const Stage &stage, const Choice &choice);

} // namespace heddle::autoschedule
