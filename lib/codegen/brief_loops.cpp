#include "codegen/brief_loops.h"

#include "arith/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::codegen {

using namespace ir;

namespace {

/// Counted in stores: of an iteration, and of a run that is not timed.
constexpr int64_t most_steps = 256, most_untimed_steps = 1 << 15;

/// How often the body runs in turn, or 0 if that is unknown, or too often.
int64_t turns_of(const For &loop) {
    if (loop.kind == LoopKind::Vectorized) return 1;
    const Expr extent = loop.end - loop.begin;
    const bool is_few = loop.kind == LoopKind::Serial && extent->range.max <= most_steps;
    return is_few ? std::max<int64_t>(extent->range.max, 0) : 0;
}

/// Takes those of `stmt`, `times` over, from `steps`, which it may leave negative.
void spend_steps(const Stmt &stmt, int64_t times, const std::vector<bool> &is_root_meter, int64_t &steps) {
    if (!stmt || steps < 0) return;
    if (const auto *loop = as<For>(stmt)) times *= turns_of(*loop);
    const auto *produce = as<Produce>(stmt);
    const bool starts_clock = produce && produce->meter >= 0 && is_root_meter[produce->meter];
    if (times == 0 || times > most_steps || starts_clock || as<Invoke>(stmt) || as<Launch>(stmt) || as<Fork>(stmt) ||
        as<Acquire>(stmt))
        steps = -1;
    if (as<Store>(stmt) || as<AtomicUpdate>(stmt)) steps -= times;
    for_each_child(stmt, [&](const Stmt &child) { spend_steps(child, times, is_root_meter, steps); });
}

bool is_timed(const Stmt &stmt) {
    const auto *produce = as<Produce>(stmt);
    return produce && produce->meter >= 0;
}

Stmt untimed(const Stmt &stmt) {
    if (!stmt) return stmt;
    Stmt result = map_children(stmt, untimed);
    if (!is_timed(result)) return result;
    Produce produce = *as<Produce>(result);
    produce.meter = -1;
    return make(std::move(produce));
}

class TallyTaker {
public:
    TallyTaker(const For &loop, std::vector<BriefLoop::RepeatedTally> &taken) : varying_{loop.counter}, taken_(taken) {}

    /// `stmt` runs exactly `times` in each iteration.
    Stmt take(const Stmt &stmt, int64_t times) {
        if (!stmt || as<If>(stmt)) return stmt;
        if (const auto *let = as<Let>(stmt)) varying_.push_back(let->symbol);
        if (const auto *loop = as<For>(stmt)) {
            if (loop->kind != LoopKind::Serial || !is_const(loop->end - loop->begin)) return stmt;
            varying_.push_back(loop->counter);
            times *= turns_of(*loop);
        }
        Stmt result = map_children(stmt, [&](const Stmt &child) { return take(child, times); });
        if (!as<Produce>(result)) return result;
        Produce produce = *as<Produce>(result);
        for (const Tally &tally : std::exchange(produce.tallies, {})) {
            if (varies(tally.amount))
                produce.tallies.push_back(tally);
            else
                taken_.push_back({tally, times});
        }
        return make(std::move(produce));
    }

private:
    bool varies(Expr amount) const {
        return amount->varies_in_time ||
               llvm::any_of(varying_, [&](const Symbol *symbol) { return amount->depends_on(symbol); });
    }

    std::vector<const Symbol *> varying_;
    std::vector<BriefLoop::RepeatedTally> &taken_;
};

} // namespace

std::optional<BriefLoop> as_brief_loop(const For &loop, const std::vector<bool> &is_root_meter) {
    int64_t steps = most_steps;
    spend_steps(loop.body, 1, is_root_meter, steps);
    if (steps < 0 || !any_stmt(loop.body, is_timed)) return std::nullopt;
    BriefLoop brief;
    brief.timed_body = TallyTaker(loop, brief.tallies).take(loop.body, 1);
    brief.untimed_body = untimed(brief.timed_body);
    brief.most_untimed_iterations = most_untimed_steps / std::max<int64_t>(most_steps - steps, 1);
    return brief;
}

} // namespace heddle::codegen
