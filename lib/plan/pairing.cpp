#include "plan/pairing.h"

#include "arith/build.h"
#include "lang/walk.h"
#include "plan/access.h"
#include "plan/kernels.h"
#include "plan/splits.h"
#include "support/diagnostics.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

/// An unset LoopLevel, like an inlined one, names no partner.
const lang::Level *partner_level(const lang::StageSchedule &schedule) {
    const lang::Level *level = schedule.pairing.level.get();
    return level && level->kind != lang::Level::Kind::Inline ? level : nullptr;
}

[[noreturn]] void reject(const std::string &stage, const lang::Pairing &pairing, const std::string &reason,
                         const std::string &remedy) {
    refuse(ErrorKind::Schedule, pairing.where,
           fmt::format("{} cannot be computed with {}: {}.", stage, pairing.level->function_name, reason), remedy);
}

[[noreturn]] void reject(const Stage &stage, const std::string &reason, const std::string &remedy) {
    reject(stage.name, stage.source->schedule.pairing, reason, remedy);
}

/// Blames the compute_with of some member.
[[noreturn]] void reject(const Level &shared, const std::string &reason, const std::string &remedy) {
    const Nest *follower = *llvm::find_if(shared.members, [](const Nest *nest) { return bool(nest->stage->partner); });
    reject(*follower->stage, reason, remedy);
}

const lang::Loop &loop_at(const Stage &stage, size_t position) {
    return stage.source->schedule.loops.rbegin()[ptrdiff_t(position)];
}

const std::string &name_at(const Stage &stage, size_t position) {
    return stage.source->schedule.variables[loop_at(stage, position).variable].name;
}

void match_loops(const Stage &stage, const Stage &other, size_t count) {
    for (size_t position = 0; position < count; position++) {
        const std::string &name = name_at(stage, position);
        if (position >= other.source->schedule.loops.size() || name_at(other, position) != name)
            reject(stage, fmt::format("{} does not have the loop {} in the same place", other.name, name),
                   "Split, rename and reorder both alike, from the outermost loop down to the one named.");
        if (loop_at(other, position).kind != loop_at(stage, position).kind)
            reject(stage,
                   fmt::format("its loop {} is {}, and that of {} is {}", name,
                               to_string(loop_at(stage, position).kind), other.name,
                               to_string(loop_at(other, position).kind)),
                   "Give the loops that they share the same kind.");
    }
}

void find_partner(Program &program, Func &func, Stage &stage, const lang::Level &level) {
    const lang::StageSchedule &schedule = stage.source->schedule;
    const lang::Function *wanted = level.function.lock().get();
    auto other = llvm::find_if(program.funcs, [&](const Func &each) { return wanted && each.source == wanted; });
    if (other == program.funcs.end())
        reject(stage, "it names no loop of a Func in this pipeline", "Name a stage that the same outputs need.");
    if (&*other == &func) reject(stage, "they are stages of one Func", "Name a stage of another Func.");
    for (const Func *each : {&func, &*other}) {
        const lang::FuncSchedule &own = each->source->schedule;
        if (each->is_inlined)
            reject(stage, each->name + " is inlined", "Compute both at the same level, as with compute_root().");
        if (each->is_extern() || own.is_async || own.is_memoized)
            reject(stage, each->name + " is extern, async or memoized, and so runs apart", "Remove one of the two.");
    }
    if (!func.source->stages[stage.definition].specializations.empty())
        reject(stage, "it has specializations of its own", "Specialize only the stage that it is computed with.");
    size_t definition = level.stage < 0 ? wanted->stages.size() - 1 : size_t(level.stage);
    if (definition >= wanted->stages.size())
        reject(stage, fmt::format("that Func has no stage {}", definition), "Stage 0 is the pure definition.");

    std::string what = stage.name + ".compute_with()";
    size_t count = schedule.loops.size() - lang::find_loop(schedule, level.variable, what, schedule.pairing.where);
    for (const auto &[loop, alignment] : schedule.pairing.by_loop)
        lang::find_loop(schedule, loop, what, schedule.pairing.where);
    stage.partner = {other->id, definition, count};
    stage.shared_loops = std::max(stage.shared_loops, count);
    for (Stage &branch : other->stages) {
        if (branch.definition != definition) continue;
        match_loops(stage, branch, count);
        branch.shared_loops = std::max(branch.shared_loops, count);
    }
}

/// Null if it is not among those that share the loop.
const Nest *partner_in(const Level &loop, const Partner &partner) {
    for (const Nest *nest : loop.members)
        if (nest->instance->func->id == partner.func && nest->stage->definition == partner.definition) return nest;
    return nullptr;
}

/// Whether the Func is computed at the loop of the same name in another stage of the same consumer.
bool is_in_sibling_stage(const Plan &plan, int func, const Level &loop) {
    return loop.nest && llvm::any_of(plan.instances, [&](const Instance &other) {
               const Nest *host = other.func->id == func && other.compute ? other.compute->nest : nullptr;
               return host && host != loop.nest && host->instance == loop.nest->instance &&
                      other.compute->variable_name() == loop.variable_name();
           });
}

lang::Alignment alignment_at(const Stage &stage, size_t position) {
    const lang::Pairing &pairing = stage.source->schedule.pairing;
    for (const auto &[loop, alignment] : pairing.by_loop)
        if (loop == name_at(stage, position)) return alignment;
    return pairing.alignment;
}

/// The iterations of the shared loop that the member takes, before they are made to start at 0.
Interval span_of(const Level &loop, const Nest &member, size_t position) {
    int variable = member.loops[position]->variable;
    Expr extent = member.extents[variable];
    int dimension = position_of(member, member.schedule().variables[variable]);
    Expr start = dimension < 0 ? extent.arena().index(0) : member.box.dimensions[dimension].min;
    const std::optional<Partner> &partner = member.stage->partner;
    lang::Alignment alignment = alignment_at(*member.stage, position);
    const Nest *other = partner && position < partner->loops ? partner_in(loop, *partner) : nullptr;
    if (other && alignment != lang::Alignment::None) {
        Interval theirs = span_of(loop, *other, position);
        Expr aligned = alignment == lang::Alignment::Start ? theirs.min : theirs.max - extent + 1;
        start = other->box.used == member.box.used ? aligned : select(other->box.used, aligned, start);
    }
    return {start, start + extent - 1};
}

} // namespace

std::vector<const lang::Function *> with_partners_adjacent(std::vector<const lang::Function *> functions) {
    llvm::EquivalenceClasses<const lang::Function *> ties;
    llvm::DenseMap<const lang::Function *, const lang::Pairing *> pairings;
    for (const lang::Function *function : functions) {
        for (const lang::Definition &stage : function->stages) {
            const lang::Level *level = partner_level(stage.schedule);
            if (!level || !llvm::is_contained(functions, level->function.lock().get())) continue;
            ties.unionSets(function, level->function.lock().get());
            pairings[function] = &stage.schedule.pairing;
        }
    }
    if (pairings.empty()) return functions;

    std::vector<const lang::Function *> order;
    llvm::DenseSet<const lang::Function *> done;
    auto is_ready = [&](const lang::Function *function) {
        return llvm::all_of(lang::callees_of(*function),
                            [&](const auto &callee) { return done.contains(lang::resolve_call(*function, *callee)); });
    };
    while (order.size() < functions.size()) {
        size_t before = order.size();
        for (const lang::Function *function : functions) {
            if (done.contains(function)) continue;
            std::vector<const lang::Function *> cluster;
            llvm::copy_if(ties.findLeader(function) != ties.member_end() ? llvm::ArrayRef(functions)
                                                                         : llvm::ArrayRef(function),
                          std::back_inserter(cluster),
                          [&](const lang::Function *other) { return ties.isEquivalent(function, other); });
            if (!llvm::all_of(cluster, is_ready)) continue;
            llvm::append_range(order, cluster);
            done.insert(cluster.begin(), cluster.end());
        }
        if (order.size() > before) continue;
        const lang::Function *stuck = *llvm::find_if(
            functions, [&](const lang::Function *each) { return !done.contains(each) && pairings.contains(each); });
        reject(stuck->name, *pairings[stuck], "one of the Funcs that would share loops needs the values of another",
               "Compute the producer at a loop of its consumer instead.");
    }
    return order;
}

void find_partners(Program &program) {
    for (Func &func : program.funcs)
        for (Stage &stage : func.stages)
            if (const lang::Level *level = partner_level(stage.source->schedule))
                find_partner(program, func, stage, *level);
    // Partners are adjacent, so a cluster is a run of ids.
    for (const Func &func : program.funcs) {
        for (const Stage &stage : func.stages) {
            if (!stage.partner) continue;
            auto [first, last] = std::minmax(func.id, stage.partner->func);
            int cluster = program.funcs[first].cluster < 0 ? first : program.funcs[first].cluster;
            int absorbed = program.funcs[last].cluster;
            for (Func &each : program.funcs)
                if ((each.id >= first && each.id <= last) || (absorbed >= 0 && each.cluster == absorbed))
                    each.cluster = cluster;
        }
    }
}

const lang::Definition *leader_of(const Program &program, const Nest &nest, size_t position) {
    const Func *func = nest.instance->func;
    const Stage *stage = nest.stage;
    for (size_t steps = 0; stage->partner && position < stage->partner->loops; steps++) {
        if (steps > program.funcs.size())
            reject(*stage, "that stage is in turn computed with this one", "Leave one of them without compute_with.");
        size_t definition = stage->partner->definition;
        func = &program.funcs[stage->partner->func];
        stage = &*llvm::find_if(func->stages, [&](const Stage &each) { return each.definition == definition; });
    }
    return &func->source->stages[stage->definition];
}

void check_partners(const Plan &plan) {
    for (const Instance &instance : plan.instances) {
        for (const Nest &nest : instance.nests) {
            const std::optional<Partner> &partner = nest.stage->partner;
            if (!partner || partner_in(*nest.loops[0]->shared, *partner)) continue;
            // No result depends on it, as when it is multiplied by 0, so it takes none of the iterations.
            if (llvm::none_of(plan.instances, [&](const Instance &other) { return other.func->id == partner->func; }))
                continue;
            if (is_in_sibling_stage(plan, partner->func, *instance.compute))
                reject(*nest.stage, instance.compute->nest->stage->name + " computes it, but has no use for the other",
                       "Compute both outside the loops of " + instance.compute->nest->instance->func->name + ".");
            reject(*nest.stage, "they are not computed at the same level", "Give both the same compute_at.");
        }
    }
}

void check_shared_loops(const Nest &nest) {
    for (const Level *loop : nest.loops) {
        const Level *shared = loop->shared;
        if (!shared || shared->members.size() < 2) continue;
        bool is_reduction = nest.schedule().variables[loop->variable].is_reduction;
        if (is_reduction && !shared->is_sequential())
            reject(*shared, fmt::format("the RVar {} would be a shared {} loop", loop->name(), to_string(shared->kind)),
                   "Share only the loops outside it.");
        if (nest.regrouping && (loop->is_reduced || nest.regrouping->has_tasks() || shared->kernel))
            reject(*shared, nest.stage->name + " keeps partial results across a loop that they share",
                   "Share fewer loops, or use rfactor.");
        if (shared->is_thread() && nest.instance->store->kernel)
            reject(
                *shared,
                fmt::format("{} is stored inside the kernel whose threads they would share", nest.instance->func->name),
                "Share only the loops outside the thread loops.");
    }
    const Level *outermost = nest.loops[0]->shared;
    for (Level *loop : nest.loops) {
        const Level *real = loop->real();
        if (outermost && real->kind == LoopKind::GpuBlock && real->parent->kernel &&
            real->members.size() != kernel_start(loop)->members.size())
            reject(*outermost, "they share only some of a kernel's block loops", "Share all of them, or none.");
    }
}

void shape_shared_loop(Plan &plan, Level &loop, size_t position, Prover &prover) {
    Region all = unused_region(1, plan.arena);
    for (const Nest *member : loop.members)
        all = hull(all, {{span_of(loop, *member, position)}, member->box.used}, prover);
    const Interval &range = all.dimensions[0];
    loop.extent = range.max - range.min + 1;
    loop.guards.push_back(all.used);
    count_loop(plan, loop, prover);
    if (loop.trip_count != loop.extent) loop.guards.push_back(lt(loop.value, loop.extent));
    for (const Nest *member : loop.members) {
        Level &own = *member->loops[position];
        own.extent = own.trip_count = member->extents[own.variable];
        own.counter = plan.arena.new_symbol(own.name());
        own.value = loop.value + range.min - span_of(loop, *member, position).min;
    }
}

Expr takes_part(const Nest &member, size_t position) {
    Expr all = member.box.used;
    for (const Level *loop : llvm::ArrayRef(member.loops).take_front(position + 1))
        all = both(all, both(le(0, loop->value), lt(loop->value, loop->extent)));
    return all;
}

Level *next_shared(const Nest &member, size_t position) {
    return position + 1 < member.loops.size() ? member.loops[position + 1]->shared : nullptr;
}

std::vector<const Nest *> members_in_order(const Level &loop, size_t position) {
    std::vector<const Nest *> order;
    for (bool follows : {false, true}) {
        for (const Nest *member : llvm::reverse(loop.members)) {
            const Level *inner = next_shared(*member, position);
            if ((!inner || inner->nest == member) && member->stage->partner.has_value() == follows)
                order.push_back(member);
        }
    }
    return order;
}

std::vector<llvm::ArrayRef<Instance *>> clusters_of(const Level &level) {
    std::vector<llvm::ArrayRef<Instance *>> clusters;
    for (llvm::ArrayRef<Instance *> rest = level.computed; !rest.empty();
         rest = rest.drop_front(clusters.back().size())) {
        int cluster = rest[0]->func->cluster;
        clusters.push_back(cluster < 0 ? rest.take_front() : rest.take_while([&](const Instance *each) {
            return each->func->cluster == cluster;
        }));
    }
    return clusters;
}

std::vector<const Nest *> running_order(llvm::ArrayRef<Instance *> cluster) {
    std::vector<const Nest *> order;
    llvm::DenseSet<const Nest *> done;
    auto is_ready = [&](const Nest *nest) {
        return llvm::all_of(nest->instance->nests, [&](const Nest &earlier) {
            return earlier.stage->definition >= nest->stage->definition || done.contains(&earlier);
        });
    };
    for (const Level *blocked = nullptr;; blocked = nullptr) {
        size_t before = order.size();
        for (const Instance *instance : cluster) {
            for (const Nest &nest : instance->nests) {
                if (done.contains(&nest)) continue;
                const Level *shared = nest.loops[0]->shared;
                if (shared && !llvm::all_of(shared->members, is_ready)) {
                    blocked = shared;
                    break;
                }
                order.push_back(shared ? shared->nest : &nest);
                done.insert(&nest);
                if (shared) done.insert(shared->members.begin(), shared->members.end());
            }
        }
        if (!blocked) return order;
        if (order.size() == before)
            reject(*blocked, "the stages of one of the Funcs would run out of order",
                   "Pair earlier stages with earlier ones, and later with later.");
    }
}

} // namespace heddle::plan
