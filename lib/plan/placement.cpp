#include "plan/placement.h"

#include "plan/pairing.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using ir::LoopKind;
using Kind = lang::Level::Kind;

namespace {

bool matches(const Level &level, const lang::Level &wanted) {
    if (!level.nest || wanted.kind != Kind::Loop) return !level.nest && wanted.kind == Kind::Root;
    auto is_named = [&](const Nest *nest) {
        return nest->instance->func->source == wanted.function.lock().get() &&
               (wanted.stage < 0 || int(nest->stage->definition) == wanted.stage);
    };
    return !level.shared && !level.in_extern && level.variable_name() == wanted.variable &&
           (is_named(level.nest) || llvm::any_of(level.members, is_named));
}

Level *enclosing(Level *from, const lang::Level &wanted) {
    while (from && !matches(*from, wanted)) from = from->parent;
    return from;
}

/// The name of the directive that takes a loop.
std::string at_loop(const std::string &verb) {
    return verb == "hoist_storage" ? verb : verb + "_at";
}

/// The directives, such as "compute_at(g, x)", that name a level enclosing each of `uses`.
std::string legal_levels(const std::vector<Level *> &uses, const char *verb) {
    std::vector<std::string> legal;
    for (Level *level = uses[0]; level->nest; level = level->parent) {
        const Func &owner = *level->nest->instance->func;
        auto is_alike = [&](const Level *other) {
            return other->nest->instance->func == &owner && other->variable_name() == level->variable_name();
        };
        bool encloses_all = llvm::all_of(uses, [&](Level *use) {
            return llvm::any_of(levels_between(use, nullptr),
                                [&](Level *other) { return other->nest && is_alike(other); });
        });
        if (encloses_all && level != level->nest->loops.front()->real() && !level->shared && !level->in_extern)
            legal.push_back(fmt::format("{}({}, {})", at_loop(verb), owner.name, level->variable_name()));
    }
    legal.push_back(fmt::format("{}_root()", verb));
    return join(legal);
}

std::string describe(const lang::Level &level, const char *verb) {
    if (level.kind != Kind::Loop) return fmt::format("{}_{}()", verb, level.kind == Kind::Root ? "root" : "inline");
    return fmt::format("{}({}, {})", at_loop(verb), level.function_name, level.variable);
}

/// An inline Func has no loops and no storage, so nothing can be said of them.
void check_inlined(const Func &func) {
    const lang::FuncSchedule &schedule = func.source->schedule;
    auto reject = [&](SourceLocation where, const std::string &what) {
        refuse(ErrorKind::Schedule, where, fmt::format("{} is inlined, so {}.", func.name, what),
               fmt::format("Add {0}.compute_root() or {0}.compute_at(...), or remove the directive.", func.name));
    };
    const lang::StageSchedule &loops = func.source->stages[0].schedule;
    for (const lang::Specialization &branch : func.source->stages[0].specializations)
        reject(branch.where, "it has no loops to specialize");
    if (schedule.hoist) reject(schedule.hoist_where, "it has no storage to hoist");
    if (loops.streaming.any()) reject(loops.streaming.where, "it has no loads or stores of its own to stream");
    if (schedule.is_async) reject(schedule.async_where, "it has no computation of its own to make async");
    if (schedule.is_memoized) reject(schedule.memoize_where, "it has no stored values to memoize");
    if (schedule.ring) reject(schedule.ring_where, "it has no storage for ring_buffer");
    if (!schedule.debug_file.empty()) reject(schedule.debug_where, "it has no stored values for debug_to_file");
    for (const lang::Prefetch &prefetch : loops.prefetches) reject(prefetch.where, "it has no loop to prefetch in");
    if (!schedule.storage_order.empty()) reject(schedule.order_where, "it has no storage to reorder");
    for (const lang::Loop &loop : loops.loops)
        if (loop.partitioning != lang::Partitioning::Auto)
            reject(func.source->stages[0].where, "it has no loops to partition");
    for (const lang::Loop &loop : loops.loops)
        if (loop.kind != LoopKind::Serial)
            reject(loop.where, fmt::format("it has no loop over {} that could be {}",
                                           loops.variables[loop.variable].name, to_string(loop.kind)));
    for (const auto &step : loops.steps)
        reject(std::visit([](const auto &each) { return each.where; }, step), "it has no loops to split or fuse");
    if (schedule.store && schedule.store->kind != Kind::Inline)
        reject(schedule.store_where, "it has no storage to place");
    if (schedule.storage != lang::Storage::Auto) reject(schedule.storage_where, "it has no storage for store_in");
    for (const lang::DimensionSchedule &dimension : schedule.dimensions)
        if (dimension.shapes_region() || dimension.shapes_storage())
            reject(dimension.where, "it has no region to bound or align");
}

void check_output(const Func &func) {
    const lang::FuncSchedule &schedule = func.source->schedule;
    auto reject = [&](SourceLocation where, const std::string &what) {
        refuse(ErrorKind::Schedule, where,
               fmt::format("{} is an output, and is computed whole into the caller's buffer, so it cannot take {}.",
                           func.name, what),
               "Remove the directive, or make the output a copy of this Func.");
    };
    if (schedule.compute && schedule.compute->kind == Kind::Loop)
        reject(schedule.compute_where, describe(*schedule.compute, "compute"));
    if (schedule.store && schedule.store->kind == Kind::Loop)
        reject(schedule.store_where, describe(*schedule.store, "store"));
    if (schedule.storage != lang::Storage::Auto) reject(schedule.storage_where, "store_in");
    for (const lang::DimensionSchedule &dimension : schedule.dimensions)
        if (dimension.shapes_storage()) reject(dimension.where, "align_storage, bound_storage or fold_storage");
    if (schedule.hoist && schedule.hoist->kind == Kind::Loop) reject(schedule.hoist_where, "hoist_storage");
    if (schedule.is_memoized) reject(schedule.memoize_where, "memoize");
    if (schedule.ring) reject(schedule.ring_where, "ring_buffer");
    if (!std::ranges::is_sorted(schedule.storage_order)) reject(schedule.order_where, "reorder_storage");
}

class Placer {
public:
    explicit Placer(Plan &plan) : plan_(plan), users_(plan.program.funcs.size()) { plan.levels.emplace_back(); }

    void place(const Func &func) {
        if (func.is_inlined) return check_inlined(func);
        if (func.is_output()) check_output(func);
        Instance *at_root = func.argument >= 0 ? add_instance(func, &plan_.root()) : nullptr;
        llvm::SmallDenseMap<Level *, Instance *> instances;
        for (Nest *user : users_[func.id]) {
            Instance *instance = at_root;
            if (!instance) {
                Level *level = compute_level(func, *user);
                if (!instances.contains(level)) instances[level] = add_instance(func, level);
                instance = instances[level];
            }
            instance->consumers.push_back(user);
            user->producers[func.id] = instance;
        }
    }

private:
    Level *compute_level(const Func &func, const Nest &user) {
        const lang::FuncSchedule &schedule = func.source->schedule;
        if (!schedule.compute || schedule.compute->kind == Kind::Inline) return user.innermost()->real();
        if (Level *level = enclosing(user.loops.back(), *schedule.compute)) return level;
        std::vector<Level *> uses;
        for (const Nest *each : users_[func.id]) uses.push_back(each->loops.back());
        refuse(ErrorKind::Schedule, schedule.compute_where,
               fmt::format("{}.{} is not possible: {} uses {} outside any such loop.", func.name,
                           describe(*schedule.compute, "compute"), user.stage->name, func.name),
               "The legal choices are " + legal_levels(uses, "compute") + ".");
    }

    /// The level that `wanted` names, at or outside `inner`; or without a wish, `inner` itself.
    static Level *storage_level(const Func &func, Level *inner, const lang::Level *wanted, const char *verb,
                                SourceLocation where) {
        if (func.argument >= 0 || !wanted || wanted->kind == Kind::Inline) return inner;
        std::string directive = func.name + "." + describe(*wanted, verb);
        Level *outer = enclosing(inner, *wanted);
        if (!outer)
            refuse(ErrorKind::Schedule, where,
                   fmt::format("{} is not possible: storage must be at or outside the level where {} is computed{}.",
                               directive, func.name, std::string_view(verb) == "store" ? "" : " and stored"),
                   "The legal choices are " + legal_levels({inner}, verb) + ".");
        for (const Level *level : levels_between(inner, outer))
            if (!level->is_sequential())
                refuse(ErrorKind::Schedule, where,
                       fmt::format("{} would race: {} is computed inside the {} loop {}, whose iterations would share "
                                   "its storage.",
                                   directive, func.name, to_string(level->kind), level->name()),
                       fmt::format("Use {}.{}({}, {}) or a level inside it.", func.name, at_loop(verb),
                                   level->nest->instance->func->name, level->variable_name()));
        return outer;
    }

    Level *add_level(Level *parent, Nest &nest, const lang::Loop &loop) {
        return &plan_.levels.emplace_back(
            Level{parent, &nest, loop.variable, loop.kind, loop.where, parent->depth + 1, loop.partitioning});
    }

    void add_loops(Nest &nest) {
        Level *parent = nest.instance->compute;
        std::vector<Level *> shared;
        for (const lang::Loop &loop : llvm::reverse(nest.schedule().loops)) {
            if (shared.size() == nest.stage->shared_loops) break;
            Level *&found = shared_[{parent, leader_of(plan_.program, nest, shared.size())}];
            if (!found) found = add_level(parent, nest, loop);
            found->members.push_back(&nest);
            if (loop.partitioning != lang::Partitioning::Auto) found->partitioning = loop.partitioning;
            shared.push_back(parent = found);
        }
        for (const lang::Loop &loop : llvm::reverse(nest.schedule().loops)) {
            parent = add_level(parent, nest, loop);
            parent->in_extern = loop.in_extern;
            if (nest.loops.size() < shared.size()) {
                parent->shared = shared[nest.loops.size()];
                parent->kind = LoopKind::Serial;
            }
            nest.loops.push_back(parent);
        }
    }

    Instance *add_instance(const Func &func, Level *compute) {
        Instance &instance = plan_.instances.emplace_back(Instance{&func, compute, compute, compute});
        instance.folds.resize(func.dimensions);
        if (func.is_input()) return &instance;
        const lang::FuncSchedule &schedule = func.source->schedule;
        instance.store = storage_level(func, compute, schedule.store.get(), "store", schedule.store_where);
        instance.hoist =
            storage_level(func, instance.store, schedule.hoist.get(), "hoist_storage", schedule.hoist_where);
        if (instance.hoist != instance.store) instance.hoist->hoisted.push_back(&instance);
        compute->computed.push_back(&instance);
        instance.store->stored.push_back(&instance);
        for (const Stage &stage : func.stages) {
            Nest &nest = instance.nests.emplace_back(&instance, &stage);
            add_loops(nest);
            nest.producers[func.id] = &instance;
            for (ir::Expr call : stage.calls)
                if (nest.producers.try_emplace(call->callee).second) users_[call->callee].push_back(&nest);
        }
        return &instance;
    }

    Plan &plan_;
    std::vector<std::vector<Nest *>> users_;
    llvm::DenseMap<std::pair<const Level *, const lang::Definition *>, Level *> shared_;
};

} // namespace

void place_funcs(Plan &plan) {
    Placer placer(plan);
    for (const Func &func : llvm::reverse(plan.program.funcs)) placer.place(func);
    for (Level &level : plan.levels) {
        std::reverse(level.computed.begin(), level.computed.end());
        std::reverse(level.stored.begin(), level.stored.end());
    }
    check_partners(plan);
}

} // namespace heddle::plan
