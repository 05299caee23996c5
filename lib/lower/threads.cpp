#include "lower/threads.h"

#include "arith/build.h"
#include "ir/walk.h"
#include "plan/async.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;
using plan::Async;
using plan::Instance;
using plan::Level;

namespace {

Stmt on_counter(const char *routine, const Async &async, size_t counter, Expr value) {
    return make(Invoke{routine, {async.channel->expr, value.arena().index(int64_t(counter)), value}});
}

/// The waits of `thread` at `level` for which `is_here` holds.
Stmt waits(const Level &level, const Instance *thread, llvm::function_ref<bool(const Instance *before)> is_here) {
    std::vector<Stmt> all;
    for (const Instance *producer : level.computed) {
        if (!producer->async) continue;
        for (const Async::Wait &wait : producer->async->waits)
            if (wait.thread == thread && is_here(wait.before))
                all.push_back(on_counter("heddle_rt_await", *producer->async, 0, producer->async->iteration + 1));
    }
    return block(std::move(all));
}

/// The thread that allocates the Instance at `level`, which is outside its compute level.
const Instance *allocating_thread(const Instance &instance, const Level &level) {
    const Instance *thread = plan::thread_of(instance.compute);
    while (thread && thread->async->fork->is_within(&level)) thread = plan::thread_of(thread->async->fork);
    return thread;
}

Stmt producer_thread(StatementBuilder &builder, Instance &instance) {
    const Async &async = *instance.async;
    std::vector<Stmt> steps;
    for (size_t reader = 0; async.room && reader < async.readers.size(); reader++)
        steps.push_back(on_counter("heddle_rt_await", async, 1 + reader, async.room));
    Instance *const alone = &instance;
    llvm::append_values(steps, builder.produce(alone), on_counter("heddle_rt_advance", async, 0, async.iteration + 1));
    Stmt body = block(std::move(steps));

    auto anywhere = [](const Instance *) { return true; };
    for (Level *level : plan::levels_between(instance.compute, async.fork)) {
        for (const Instance *inner : level->stored)
            if (inner->compute != level && allocating_thread(*inner, *level) == &instance)
                body = builder.tracer.realization(*inner, body);
        for (const Instance *inner : llvm::concat<Instance *const>(level->stored, level->hoisted))
            if (inner->hoist == level && inner->compute != level && allocating_thread(*inner, *level) == &instance)
                body = builder.storage.allocate(*inner, body);
        body = block({announce_iteration(*level, &instance), waits(*level, &instance, anywhere), body});
        Loop loop = loop_for(*level);
        loop.level = nullptr;
        body = builder.wrap(loop, body, nullptr, *level->nest->stage);
        if (level == level->nest->loops.front()) body = guard(level->nest->box.used, body);
    }
    return block({waits(*async.fork, &instance, anywhere), body});
}

Stmt link(const Stmt &stmt, Expr parent) {
    const auto *fork = as<Fork>(stmt);
    if (!fork) return map_children(stmt, [&](const Stmt &child) { return link(child, parent); });
    Expr own = fork->channel->expr;
    return make(Fork{fork->channel, parent, fork->counters, link(fork->producer, own), link(fork->consumer, own)});
}

} // namespace

Stmt with_threads(StatementBuilder &builder, const Level &level, llvm::ArrayRef<Instance *> cluster, Stmt body) {
    auto is_here = [&](const Instance *before) {
        return before ? llvm::is_contained(cluster, before) : cluster.empty();
    };
    body = block({waits(level, plan::thread_of(&level), is_here), body});
    // Consumers are listed first, so each fork ends up inside those of its producers.
    for (Instance *instance : level.forked) {
        const Async &async = *instance->async;
        if (is_here(async.fork_before))
            body =
                make(Fork{async.channel, {}, 1 + int(async.readers.size()), producer_thread(builder, *instance), body});
    }
    return body;
}

Stmt announce_iteration(const Level &level, const Instance *thread) {
    std::vector<Stmt> all;
    for (const Instance *producer : level.computed) {
        const std::optional<Async> &async = producer->async;
        if (!async || !async->room) continue;
        if (auto reader = llvm::find(async->readers, thread); reader != async->readers.end())
            all.push_back(
                on_counter("heddle_rt_advance", *async, 1 + (reader - async->readers.begin()), async->iteration + 1));
    }
    return block(std::move(all));
}

bool belongs_to_another_thread(const Instance &instance, const Level &level) {
    return instance.compute != &level && allocating_thread(instance, level) != plan::thread_of(&level);
}

Stmt link_forks(const plan::Plan &plan, const Stmt &stmt) {
    bool any = llvm::any_of(plan.instances, [](const Instance &instance) { return bool(instance.async); });
    return any ? link(stmt, {}) : stmt;
}

} // namespace heddle::lower
