#include "plan/async.h"

#include "arith/build.h"
#include "arith/step.h"
#include "plan/kernels.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace heddle::plan {

using namespace ir;

namespace {

constexpr int64_t longest_lead = 64;

bool is_async(const Instance &instance) {
    return !instance.func->is_input() && instance.func->source->schedule.is_async;
}

Level *fork_of(const Instance &instance) {
    return instance.func->ring ? instance.hoist : instance.store;
}

bool is_strictly_within(const Level *inner, const Level *outer) {
    return inner != outer && inner->is_within(outer);
}

/// The loops with more than one iteration from `inner` up to but without `outer`.
std::vector<Level *> real_loops(Level *inner, const Level *outer) {
    std::vector<Level *> loops = levels_between(inner, outer);
    llvm::erase_if(loops, [](const Level *loop) { return loop->shared || is_const(loop->value); });
    return loops;
}

/// Numbers the iterations of `inner` within one of `outer`, in order but with gaps. Each number is below `count`.
struct Numbering {
    Expr number, count;
};

Numbering number_iterations(Level *inner, const Level *outer, const Level *bounded_over, Arena &arena) {
    Numbering all{arena.index(0), arena.index(1)};
    for (Level *loop : real_loops(inner, outer)) {
        Expr most = max(bound_over_loops(loop->trip_count, loop->parent, bounded_over, 0), 1);
        all = {all.number + loop->value * all.count, all.count * most};
    }
    return all;
}

/// The Instance computed at `level` whose loops hold `inner`; null if `inner` is in the level's own stage.
const Instance *holder_at(const Level *level, const Level *inner) {
    if (inner == level) return nullptr;
    while (inner->parent != level) inner = inner->parent;
    return inner->nest->instance->compute == level ? inner->nest->instance : nullptr;
}

[[noreturn]] void reject(const Instance &instance, const std::string &reason, const std::string &remedy) {
    refuse(ErrorKind::Schedule, instance.func->source->schedule.async_where,
           fmt::format("{} cannot be async: {}.", instance.func->name, reason), remedy);
}

/// A copy between host and device takes the whole allocation, so it must not meet a write.
bool is_used_on_device(const Instance &instance) {
    return llvm::any_of(instance.nests, [](const Nest &nest) { return nest.on_device(); }) ||
           llvm::any_of(instance.consumers, [](const Nest *nest) { return nest->on_device(); });
}

/// By how many iterations of `loop` the producer may lead its readers; nothing if by any number of any loop.
std::optional<int64_t> lead_of(const Instance &instance, const Level &loop, const Region &touched) {
    const Func &func = *instance.func;
    bool stays_in_region = llvm::none_of(instance.nests, [](const Nest &nest) { return nest.overshoots; });
    bool rewrites_same_values = stays_in_region && func.source->stages.size() == 1 && !func.is_extern();
    if (rewrites_same_values && llvm::none_of(instance.folds, [](Expr fold) { return bool(fold); })) return {};
    if (!stays_in_region) return 0;

    Expr counter = loop.counter->expr;
    auto earlier = [&](Expr e, int64_t by) { return substitute(e, loop.counter, counter - by); };
    for (const auto &[d, range] : llvm::enumerate(touched.dimensions)) {
        Direction low = direction_of(range.min, loop.counter), high = direction_of(range.max, loop.counter);
        bool rises = !low.falls && !high.falls, falls = !low.rises && !high.rises;
        if (rises == falls) continue;
        Prover prover;
        prover.assume(le(1, counter));
        const Interval &written = instance.region.dimensions[d];
        bool writes_only_new =
            func.stages.size() ==
                size_t(llvm::count_if(func.stages, [d = d](const Stage &stage) { return stage.is_pure[d]; })) &&
            prover.proves(rises ? lt(earlier(range.max, 1), prover.simplify(written.min))
                                : lt(prover.simplify(written.max), earlier(range.min, 1)));
        auto is_other_fold = [&, d = d](size_t other) {
            const Interval &moved = touched.dimensions[other];
            return other != d && instance.folds[other] &&
                   (moved.min->depends_on(loop.counter) || moved.max->depends_on(loop.counter));
        };
        if ((!rewrites_same_values && !writes_only_new) || llvm::any_of(llvm::seq(func.dimensions), is_other_fold))
            continue;
        int64_t lead = 0;
        for (; lead < longest_lead; lead++) {
            Expr span = rises ? range.max - earlier(range.min, lead + 1) : earlier(range.max, lead + 1) - range.min;
            if (instance.folds[d] && !prover.proves(lt(span, instance.folds[d]))) break;
        }
        return lead;
    }
    return 0;
}

/// What the readers' counters must have reached.
Expr room_for(const Instance &instance, Regions &regions, Arena &arena) {
    const Async &async = *instance.async;
    if (real_loops(instance.compute, async.fork).empty()) return {};
    Expr in_step = async.iteration + 1;
    if (is_used_on_device(instance)) return in_step;
    if (std::vector<Level *> loops = real_loops(instance.compute, instance.store); !loops.empty())
        if (std::optional<int64_t> lead = lead_of(instance, *loops[0], regions.touched(instance, *instance.compute)))
            return in_step - min(loops[0]->value, *lead);
    if (!instance.func->ring) return {};
    Numbering within = number_iterations(instance.compute, instance.store, async.fork, arena);
    return in_step - within.number - (instance.func->ring - 1) * within.count;
}

bool holds(const Instance &instance, const Level *level) {
    return llvm::any_of(instance.nests, [&](const Nest &nest) { return level->is_within(nest.loops[0]); });
}

/// The thread cannot see what another computes, or starts, in the loops that it has a copy of.
void check_producers(const Plan &plan, const Instance &instance) {
    const Level *fork = fork_of(instance);
    for (const Level *loop : levels_between(instance.compute, fork))
        if (loop->nest->regrouping || loop->nest->scan)
            reject(instance, fmt::format("{} has an RVar that is not serial", loop->nest->stage->name),
                   "Store it where it is computed.");
    for (const Instance &producer : plan.instances) {
        auto is_read_here = [&](const Nest *consumer) { return holds(instance, consumer->loops.back()); };
        if (llvm::none_of(producer.consumers, is_read_here)) continue;
        const Level *start = is_async(producer) ? fork_of(producer) : producer.compute;
        if (is_strictly_within(start, fork) && !holds(instance, start))
            reject(instance,
                   fmt::format("it reads {}, which is {} between the levels where {} is stored and computed",
                               producer.func->name, is_async(producer) ? "stored" : "computed", instance.func->name),
                   fmt::format("Compute {} outside that storage or inside the loops of {}, or make it async and store "
                               "it at least as far out.",
                               producer.func->name, instance.func->name));
    }
}

void find_readers(Instance &instance) {
    Async &async = *instance.async;
    const Level *compute = instance.compute;
    auto position = [&](const Instance *holder) { return llvm::find(compute->computed, holder); };
    for (const Nest *consumer : instance.consumers) {
        const Instance *thread = thread_of(consumer->loops.back());
        while (thread && is_strictly_within(fork_of(*thread), compute)) thread = thread_of(fork_of(*thread));
        // A thread that lasts one iteration may start too late to say that the one before is over.
        const Instance *reader = thread && fork_of(*thread) == compute ? thread_of(compute) : thread;
        if (!llvm::is_contained(async.readers, reader)) async.readers.push_back(reader);

        const Instance *before = holder_at(compute, consumer->loops.back());
        auto wait = llvm::find_if(async.waits, [&](const Async::Wait &each) { return each.thread == thread; });
        if (wait == async.waits.end())
            async.waits.push_back({thread, before});
        else if (position(before) < position(wait->before))
            wait->before = before;
    }
}

} // namespace

const Instance *thread_of(const Level *level) {
    while (level->nest && !is_async(*level->nest->instance)) level = level->parent;
    return level->nest ? level->nest->instance : nullptr;
}

void plan_threads_and_rings(Plan &plan, Regions &regions) {
    for (Instance &instance : plan.instances) {
        const Func &func = *instance.func;
        if (func.ring) {
            const lang::FuncSchedule &schedule = func.source->schedule;
            if (!schedule.hoist || instance.sharing == Sharing::Distributed)
                refuse(ErrorKind::Schedule, schedule.ring_where,
                       fmt::format("{}.ring_buffer() needs storage in memory that outlasts an iteration.", func.name),
                       "Add hoist_storage at a loop outside the one where it is stored.");
            instance.ring_slot =
                number_iterations(instance.store, instance.hoist, instance.hoist, plan.arena).number % func.ring;
        }
        if (!is_async(instance)) continue;
        check_producers(plan, instance);
        Level *fork = fork_of(instance);
        instance.async = {fork, fork == instance.compute ? &instance : holder_at(fork, instance.compute),
                          plan.arena.new_symbol(func.name + ".channel", handle_type),
                          number_iterations(instance.compute, fork, fork, plan.arena).number};
        instance.async->room = room_for(instance, regions, plan.arena);
        find_readers(instance);
        fork->forked.push_back(&instance);
    }
}

} // namespace heddle::plan
