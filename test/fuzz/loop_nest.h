// The fuzzer's model of one stage's loops, which is enough to draw directives that are legal for them.
#pragma once

#include "fuzz/draw.h"

namespace heddle::fuzz {

enum class LoopKind : uint8_t { Serial, Parallel, Vectorized, Unrolled, Block, Thread, Lane };

struct Loop {
    int func = 0;
    std::string name; ///< Empty for the inner loop of vectorize(x, n) and its like.
    LoopKind kind = LoopKind::Serial;
    bool is_reduction = false;
    bool is_original = true;   ///< No directive made it.
    bool is_fused = false;     ///< It is, or was split from, a fused loop.
    bool holds_funcs = true;   ///< A Func may be computed here. Not so between two block loops or two thread loops.
    int extent = 0;            ///< 0 unless it is a constant.
    std::array<int, 3> step{}; ///< At most how far one iteration moves each of the Func's dimensions.
};

/// The loops around a statement, outermost first.
using Path = std::vector<Loop>;

bool has_kind(const Path &path, std::initializer_list<LoopKind> kinds);

/// Where a stage's own GPU loops come from.
enum class GpuRole : uint8_t {
    None,
    Kernel,  ///< It has blocks and threads.
    InBlock, ///< It has threads, in its consumer's blocks.
};

struct StageSite {
    int func, stage;
    Path enclosing;
    GpuRole role = GpuRole::None;
};

/// Adds the directives of one stage to the case. Gives the loops in which it reads its producers.
Path draw_stage(Random &random, const DrawOptions &options, Case &c, const StageSite &site);

} // namespace heddle::fuzz
