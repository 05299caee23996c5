#include "plan/reductions.h"

#include "arith/build.h"
#include "arith/prover.h"
#include "ir/walk.h"
#include "plan/host_features.h"
#include "plan/scans.h"
#include "plan/splits.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

constexpr int64_t max_private_accumulators = 512;

/// Sets of RVars, with the bits of origins_of_variables.
class Dependences {
public:
    Dependences(const Program &program, const Nest &nest) : program_(program), nest_(nest), stage_(*nest.stage) {}

    uint64_t all() const { return ((uint64_t{1} << stage_.domain.size()) - 1) << stage_.coordinates.size(); }

    uint64_t in_coordinates() const {
        uint64_t found = 0;
        for (Expr coordinate : stage_.coordinates) found |= used_by(coordinate);
        return found;
    }

    /// Those for which points with different values never touch an element that the other stores.
    uint64_t race_free() const {
        uint64_t found = 0;
        for (size_t d = 0; stage_.earlier_stores.empty() && d < stage_.coordinates.size(); d++) {
            auto is_harmless = [&](Expr call) {
                return call->callee != nest_.instance->func->id || call[d] == stage_.coordinates[d] ||
                       is_never_stored(call);
            };
            if (llvm::all_of(stage_.calls, is_harmless)) found |= determined_by(stage_.coordinates[d]);
        }
        for (size_t r = 0; r < stage_.domain.size(); r++)
            if (stage_.domain[r].min == stage_.domain[r].max) found |= bit(r);
        return found;
    }

private:
    uint64_t bit(size_t r) const { return uint64_t{1} << (stage_.coordinates.size() + r); }

    uint64_t used_by(Expr e) const {
        uint64_t found = 0;
        for (size_t r = 0; r < stage_.domain.size(); r++)
            if (e->depends_on(program_.reduction_variables[r])) found |= bit(r);
        return found;
    }

    /// The RVars of a coordinate, if they are its digits: each step is larger than all the smaller ones can add up to.
    uint64_t determined_by(Expr coordinate) const {
        std::vector<std::pair<int64_t, size_t>> digits;
        Expr rest = coordinate;
        for (size_t r = 0; r < stage_.domain.size(); r++) {
            Expr variable = program_.reduction_variables[r]->expr;
            int64_t step = Linear(coordinate).coefficient_of(variable);
            if (step != 0) digits.emplace_back(std::abs(step), r);
            rest = rest - variable * step;
        }
        if (used_by(rest) || rest->varies_in_time) return 0;
        llvm::sort(digits);
        Range span{0, 0};
        for (auto [step, r] : digits) {
            if (step <= span.max) return 0;
            span = span + (stage_.domain[r].max - stage_.domain[r].min)->range * Range{step, step};
        }
        return used_by(coordinate);
    }

    bool is_never_stored(Expr call) const {
        SymbolIntervals domain;
        for (size_t r = 0; r < stage_.domain.size(); r++) domain[program_.reduction_variables[r]] = stage_.domain[r];
        IntervalAnalysis analysis(std::move(domain));
        Prover prover;
        for (auto [read, stored] : llvm::zip_equal(call->operands, stage_.coordinates)) {
            if ((read->congruence + stored->congruence * Congruence{0, -1}).remainder != 0) return true;
            Interval a = analysis(read), b = analysis(stored);
            if (a.bounded() && b.bounded() && (prover.proves(lt(a.max, b.min)) || prover.proves(lt(b.max, a.min))))
                return true;
        }
        return false;
    }

    const Program &program_;
    const Nest &nest_;
    const Stage &stage_;
};

/// The loops over `ordered` RVars, and how many of them, from the outermost, are the domain's leading digits in order.
struct Order {
    std::vector<Level *> loops;
    size_t kept = 0;
};

Order order_of(const Nest &nest, uint64_t ordered) {
    constexpr int scrambled = -1;
    const lang::StageSchedule &schedule = nest.schedule();
    std::vector<uint64_t> origins = origins_of_variables(nest);
    std::vector<int> digits;
    for (size_t v = 0; v < origins.size(); v++)
        if (schedule.variables[v].origin == lang::LoopVariable::Origin::Reduction && (origins[v] & ordered))
            digits.push_back(int(v));
    llvm::sort(digits, [&](int a, int b) { return origins[a] > origins[b]; });
    for (const auto &step : schedule.steps) {
        if (const auto *split = std::get_if<lang::Split>(&step)) {
            if (auto at = llvm::find(digits, split->whole); at != digits.end()) {
                *at = split->inner;
                digits.insert(at, split->outer);
            }
            continue;
        }
        const auto &fuse = std::get<lang::Fuse>(step);
        auto outer = llvm::find(digits, fuse.outer), inner = llvm::find(digits, fuse.inner);
        bool has_both = (origins[fuse.outer] & ordered) && (origins[fuse.inner] & ordered);
        if (has_both && outer != digits.end() && inner != digits.end() && outer + 1 == inner) {
            *outer = fuse.fused;
            digits.erase(inner);
            continue;
        }
        for (auto at : {outer, inner})
            if (at != digits.end()) *at = has_both ? scrambled : fuse.fused;
    }
    Order order;
    for (Level *loop : nest.loops)
        if (origins[loop->variable] & ordered) order.loops.push_back(loop);
    while (order.kept < order.loops.size() && order.loops[order.kept]->variable == digits[order.kept]) order.kept++;
    return order;
}

/// Elements of a Tuple that read one another are updated under a lock, which only the host's scalar code can take.
bool is_one_step(const Nest &nest) {
    const Stage &stage = *nest.stage;
    int own = nest.instance->func->id;
    auto is_elsewhere = [&](Expr call) {
        return call->callee == own && call->operands != llvm::ArrayRef(stage.coordinates);
    };
    if (!stage.earlier_stores.empty() || llvm::any_of(stage.calls, is_elsewhere)) return false;
    for (const auto &[element, value] : llvm::enumerate(stage.values))
        for (Expr call : find_all(value, Op::Call))
            if (call->callee == own && call->value != int64_t(element))
                return !enclosing_kernel_or_vector(nest.loops.back());
    return true;
}

[[noreturn]] void refuse_race(const Program &program, const Nest &nest, const Level &loop) {
    const Stage &stage = *nest.stage;
    std::string start = fmt::format("{} cannot be a {} loop: ", loop.name(), to_string(loop.kind));
    if (!stage.reduction)
        refuse(
            ErrorKind::Schedule, loop.where,
            start +
                "its iterations may touch the same element, and the update is not associative, so their order matters.",
            is_recurrence(program, nest) ? fmt::format("It is a running total: call {}.scan().", stage.name)
                                         : "Leave this RVar serial, and schedule a pure Var of the update instead.");
    refuse(ErrorKind::Schedule, loop.where,
           start + "the stored coordinates depend on it, and two iterations may race to update the same element.",
           fmt::format("Use {}.rfactor(...){}.", stage.name,
                       is_one_step(nest) ? " or atomic()" : "; atomic() cannot make this update one step here"));
}

[[noreturn]] void refuse_order(const Nest &nest, const Level &loop) {
    refuse(
        ErrorKind::Schedule, loop.where.file ? loop.where : nest.stage->source->where,
        fmt::format("the schedule of {} changes the order of its RVars at {}, and the result depends on that order.",
                    nest.stage->name, loop.variable_name()),
        "Keep the RVars nested as the RDom lists them. Only an associative and commutative update may reorder them.");
}

bool is_task(const Level *loop) {
    return loop->kind == LoopKind::Parallel || loop->kind == LoopKind::GpuBlock;
}

void settle_tasks(Nest &nest) {
    Regrouping &regrouping = *nest.regrouping;
    auto position = [&](auto matches) { return size_t(llvm::find_if(nest.loops, matches) - nest.loops.begin()); };
    for (size_t i = 0; i < nest.loops.size(); i++)
        if (nest.loops[i]->is_reduced && is_task(nest.loops[i]) && !nest.may_use_atomics)
            regrouping.end_of_tasks = i + 1;
    if (regrouping.end_of_tasks == 0) return;
    const Level *first = nest.loops[position([](const Level *loop) { return loop->is_reduced && is_task(loop); })];
    if (first->kind == LoopKind::Parallel && nest.loops.back()->kernel)
        refuse(ErrorKind::Schedule, first->where,
               fmt::format("{} cannot be parallel: its iterations would launch kernels that update the same elements.",
                           first->name()),
               "Use gpu_blocks for this RVar, or leave it serial.");
    regrouping.first_task =
        position([&](const Level *loop) { return loop == first || (first->kernel && loop->kernel); });
    for (size_t i = 0; i < nest.loops.size(); i++)
        if (nest.loops[i]->kind == LoopKind::GpuBlock) regrouping.end_of_tasks = i + 1;
}

/// Totals are stored after the loops from `first` inwards have ended.
void check_coordinates_outlive(const Nest &nest, size_t first) {
    for (Expr call : find_all(nest.stage->coordinates, Op::Call)) {
        const Instance *producer = nest.producers.lookup(call->callee);
        if (first == nest.loops.size() || !producer || !producer->compute ||
            !producer->compute->is_within(nest.loops[first]))
            continue;
        refuse(ErrorKind::Schedule,
               nest.loops[first]->where.file ? nest.loops[first]->where : nest.stage->source->where,
               fmt::format(
                   "{} has an RVar that is not serial, so it stores its totals after the loop {}. But {}, which says "
                   "where they go, is computed inside that loop.",
                   nest.stage->name, nest.loops[first]->variable_name(), producer->func->name),
               fmt::format("Compute {} further out, or inline it.", producer->func->name));
    }
}

} // namespace

void check_reduction_loops(const Program &program, Nest &nest) {
    const Stage &stage = *nest.stage;
    const lang::StageSchedule &schedule = nest.schedule();
    Dependences dependences(program, nest);
    // A Tuple that is stored in one place is better served by partial results.
    bool is_worthwhile = stage.values.size() == 1 || dependences.in_coordinates() || !stage.reduction;
    nest.may_use_atomics = schedule.atomic && is_worthwhile && is_one_step(nest);
    if (stage.domain.empty()) return;
    uint64_t ordered = dependences.all() & ~dependences.race_free();
    uint64_t reducible = stage.reduction ? dependences.all() & ~dependences.in_coordinates() : 0;
    bool commutes = stage.reduction && stage.reduction->commutative;
    bool can_regroup = commutes || (stage.reduction && stage.reduction->key >= 0);
    std::vector<uint64_t> origins = origins_of_variables(nest);
    for (Level *loop : nest.loops) {
        loop->is_reduced = can_regroup && origins[loop->variable] && !(origins[loop->variable] & ~reducible);
        // Even over one point, since every thread may need the result.
        if (loop->is_reduced && loop->is_thread()) nest.regrouping.emplace();
    }

    Order order = order_of(nest, ordered);
    for (size_t i = 0; i < order.loops.size(); i++) {
        const Level &loop = *order.loops[i];
        bool in_order = i < order.kept || commutes;
        if (loop.is_reduced && !(loop.is_sequential() && in_order))
            nest.regrouping.emplace();
        else if (schedule.allow_race_conditions)
            continue;
        else if (!loop.is_sequential() &&
                 !(nest.may_use_atomics && (can_regroup || schedule.override_associativity_test)))
            refuse_race(program, nest, loop);
        else if (!in_order)
            refuse_order(nest, loop);
    }
}

void settle_regrouping(const Program &program, Nest &nest) {
    settle_tasks(nest);
    Regrouping &regrouping = *nest.regrouping;
    regrouping.first_private = nest.loops.size();
    int64_t accumulators = 1;
    const Level *obstacle = nullptr;
    for (size_t i = nest.loops.size(); i-- > regrouping.end_of_tasks;) {
        const Level *loop = nest.loops[i];
        if (!obstacle && !loop->is_thread() && (!loop->is_reduced || loop->kind == LoopKind::Vectorized)) {
            accumulators *= std::min(loop->counter->expr->range.max, max_private_accumulators) + 1;
            if (accumulators > max_private_accumulators && !loop->is_reduced) obstacle = loop;
        }
        if (!obstacle && is_task(loop)) obstacle = loop;
        if (!loop->is_reduced || is_task(loop)) continue;
        if (!obstacle)
            regrouping.first_private = i;
        else if (!loop->is_sequential() && !nest.may_use_atomics)
            refuse(ErrorKind::Schedule, loop->where,
                   fmt::format("{} cannot be a {} loop with {} inside it: that would take more than {} partial results "
                               "in registers.",
                               loop->name(), to_string(loop->kind), obstacle->variable_name(),
                               max_private_accumulators),
                   fmt::format("Reorder {} outside {}, or split it and keep only the inner part inside.",
                               obstacle->variable_name(), loop->variable_name()));
    }
    size_t first = regrouping.has_tasks() ? regrouping.first_task : regrouping.first_private;
    check_coordinates_outlive(nest, first);
    if (nest.stage->reduction->commutative) return;

    // Positions break ties only among partial results, so what is outside them must come in order.
    Dependences dependences(program, nest);
    Order order = order_of(nest, dependences.all() & ~dependences.race_free());
    for (size_t i = order.kept; i < order.loops.size(); i++)
        if (first == nest.loops.size() || order.loops[i]->depth < nest.loops[first]->depth)
            refuse_order(nest, *order.loops[i]);
}

} // namespace heddle::plan
