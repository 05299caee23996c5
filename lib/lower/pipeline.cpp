#include "lower/pipeline.h"

#include "arith/build.h"
#include "arith/rewrite.h"

namespace heddle::lower {

using namespace ir;

Stmt software_pipeline(const Pipeline &pipeline) {
    using What = Await::What;
    const Symbol *counter = pipeline.counter;
    Arena &arena = counter->expr.arena();
    const bool by_warpgroups = pipeline.accumulators != nullptr;
    // Given the room, one stage is spent on a product that is still running while the next is started.
    const int running = by_warpgroups && pipeline.stages >= 4, lead = pipeline.stages - 1 - running;
    auto fill = [&](Expr iteration) {
        return block({guard(lt(iteration, pipeline.trip_count), substitute(pipeline.fill, counter, iteration)),
                      make(Await{What::Nothing})});
    };
    auto await_products = [&](int pending) {
        return by_warpgroups ? make(Await{What::Products, pending, false, pipeline.accumulators}) : nullptr;
    };
    const Symbol *early = arena.new_symbol(counter->name + ".early", index_type, {0, lead - 1});
    const Stmt next = fill(counter->expr + lead), barrier = make(Barrier{});
    const Stmt step =
        block({make(Await{What::Copies, lead - 1, by_warpgroups}), pipeline.await_bulk, barrier,
               by_warpgroups ? block({pipeline.use, next}) : block({next, pipeline.use}), await_products(running)});
    // The first barrier is for an earlier run of the whole loop.
    return block({barrier, make(For{early, arena.index(0), arena.index(lead), LoopKind::Serial, fill(early->expr)}),
                  make(For{counter, arena.index(0), pipeline.trip_count, pipeline.kind, step}),
                  running ? await_products(0) : nullptr});
}

} // namespace heddle::lower
