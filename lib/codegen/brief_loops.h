// Finds the loops of a profiled pipeline whose iterations are so short that a Func's bookkeeping in each would slow
// them: its stores fill the queue in which the loop's own wait for memory.
//
//     for x:                                   tally(f, 8 * iterations)
//         produce f, tally(f, 8): ...          if may hurry: for x: ...; out[x] = ...
//         out[x] = ...                         else: for x: produce f: ...; out[x] = ...
#pragma once

#include "ir/stmt.h"

#include <optional>

namespace heddle::codegen {

struct BriefLoop {
    struct RepeatedTally {
        ir::Tally tally;
        int64_t times; ///< In each iteration.
    };

    std::vector<RepeatedTally> tallies; ///< Those that every iteration has alike. Neither body has them any longer.
    ir::Stmt timed_body, untimed_body;
    int64_t most_untimed_iterations = 0; ///< A longer run might be all that the sampler gets to see.
};

/// Nothing unless the serial `loop` times a Func, and an iteration takes a few steps that involve no other thread.
std::optional<BriefLoop> as_brief_loop(const ir::For &loop, const std::vector<bool> &is_root_meter);

} // namespace heddle::codegen
