// One stage's loops, as a choice shapes them. The cost model prices a Nest, and the directives are written from it, so
// the two cannot disagree.
//
//   CPU:  tiles (parallel) > rows > [other dimensions] > patches across > [RVars] > the patch (unrolled, vectors)
//   GPU:  blocks > threads > [RVars] > the patch
#pragma once

#include "autoschedule/design.h"

namespace heddle::autoschedule {

struct Loop {
    int axis;
    int size;  ///< 0 for the axis's most significant loop, which covers whatever is left.
    int digit; ///< 0 for its least significant.
    double trips;
    ir::LoopKind kind;
    char suffix;           ///< Of its name; 0 for the most significant.
    bool is_fused = false; ///< With the thread loop inside it.

    bool is_rolled() const { return kind != ir::LoopKind::Vectorized && kind != ir::LoopKind::Unrolled; }
};

struct Nest {
    llvm::SmallVector<Loop, 10> loops;           ///< Innermost first.
    std::array<int, 4> sites = {-1, -1, -1, -1}; ///< By Site: a position in `loops`, or -1.
    int across = -1, down = -1;                  ///< The axes of neighbouring lanes or threads, and of rows.
    int lanes = 1;
    int period = 1; ///< Of `across`, if the lanes lie within one.
    Unrollings unrollings;
    Unrollings copies; ///< Those, and also the lanes and the unrolled steps.
    Axes guarded = 0;  ///< Their tails must not shift, which would lose their phase.
    Method method = Accumulate;
    bool is_feasible = true;

    int at(Site site) const { return sites[size_t(site)]; }
    bool is_atomic() const { return method == Bins || method == SharedBins; }
    Across direction() const { return {across, period, period > 1 ? lanes : 1}; }
    /// How often the body of the loop at `position` runs, lanes and unrolled copies left out.
    double runs_of(int position) const;
    /// The points that the loops inside `position` cover.
    Box box_inside(int position, const Box &whole) const;
    /// The vector lanes and unrolled points along an axis.
    double patch_extent(int axis) const;
    double trips_of(ir::LoopKind kind) const;
    /// How many tasks or blocks each have a result of their own for one element.
    double partial_results() const;
    /// The extents of its two thread loops.
    std::array<int, 2> threads() const;
};

/// Where a stage runs.
enum class Setting : uint8_t {
    CpuRoot,
    CpuTile,
    Patch, ///< Inside a patch or a thread, and so small enough to unroll wholly.
    GpuRoot,
    GpuBlock,
    GpuThread,
};

struct NestRequest {
    const Node &node;
    const Stage &stage;
    const Body &body;
    const Choice &choice;
    const Box &box;
    Setting setting;
    std::array<int, 2> host_threads; ///< In a block.
    const Hardware &hardware;
};

Nest make_nest(const NestRequest &request);

/// Splits axes into loops, from the least significant digit of each.
class NestBuilder {
public:
    explicit NestBuilder(const NestRequest &request);

    /// The iterations of an axis that no loop covers yet.
    double left(int axis) const { return axis < 0 ? 1 : left_[axis]; }
    bool is_done(int axis) const { return axis < 0 || (done_ & bit(axis)); }
    /// A loop of `size` iterations, unless that is 1. If they are provably all that is left, it is the last.
    void take(int axis, int size, ir::LoopKind kind, char suffix);
    /// The axis's last loop.
    void finish(int axis, ir::LoopKind kind = ir::LoopKind::Serial);
    /// The next loop that is rolled becomes this site.
    void mark(Site site) { marks_.push_back(site); }

    /// The vectors and unrolled points that the knobs ask for.
    void add_patch(int lanes);
    /// A patch that is the whole box.
    void add_whole_patch(int lanes);
    void add_rvars();
    /// The RVars' serial loops, which leave about `parts` iterations in the last of them. Returns those RVars.
    llvm::ArrayRef<int> add_rvars_in_parts(double parts);
    /// The size of the equal parts, of about `wanted`, that what is left of the axis divides into.
    int even_part(int axis, double wanted) const;

    const NestRequest &request;
    Nest nest;
    llvm::SmallVector<int, 4> others; ///< The free axes besides `across` and `down`.

private:
    void push(int axis, int size, double trips, ir::LoopKind kind, char suffix);
    void unroll(int axis, int count);
    void add_phases();
    /// Keeps the patch quick to compile. On a GPU, lanes are copies too.
    void check_size();

    std::array<double, size_t{2} * first_rvar> left_{};
    Axes done_ = 0;
    llvm::SmallVector<Site, 3> marks_;
};

void shape_for_cpu(NestBuilder &builder);
void shape_for_gpu(NestBuilder &builder);

} // namespace heddle::autoschedule
