#include "plan/sliding.h"

#include "arith/build.h"
#include "arith/step.h"
#include "plan/splits.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace heddle::plan {

using namespace ir;

namespace {

constexpr int64_t max_fold_factor = 1024;

bool moves_with(const Interval &range, const Level *loop) {
    return range.min->depends_on(loop->counter) || range.max->depends_on(loop->counter);
}

/// Whether some stage may store outside the dimension's region, and so spoil what an earlier iteration left there.
bool may_stray(const Instance &instance, size_t dimension) {
    if (instance.func->source->schedule.dimensions[dimension].pads_region()) return true;
    return llvm::any_of(instance.nests, [&](const Nest &nest) {
        std::vector<uint64_t> origins = origins_of_variables(nest);
        return !nest.stage->is_pure[dimension] || llvm::any_of(nest.schedule().steps, [&](const auto &step) {
            const auto *split = std::get_if<lang::Split>(&step);
            return split && (origins[split->whole] >> dimension & 1) && lang::overshoots(split->tail);
        });
    });
}

/// Whether all that runs in one iteration of `loops.back()` also ran in the one before. `loops` go outwards to it.
bool repeats_earlier_work(llvm::ArrayRef<Level *> loops, Expr used) {
    const Symbol *counter = loops.back()->counter;
    std::vector<Expr> conditions = conjuncts(used);
    for (const Level *loop : loops) {
        // What is inside a memoized Func does not run when that is found in the cache.
        bool may_be_cached = loop->nest->instance != loops.back()->nest->instance &&
                             loop->nest->instance->func->source->schedule.is_memoized;
        if (loop->extent->depends_on(counter) || may_be_cached) return false;
        llvm::append_range(conditions, loop->guards);
        llvm::append_range(conditions, conjuncts(loop->nest->box.used));
    }
    return llvm::all_of(conditions, [&](Expr condition) {
        return !condition->depends_on(counter) || (condition.op() == Op::Le && condition[0].type().is_index() &&
                                                   !direction_of(condition[0], counter).falls);
    });
}

bool uses_vectors(const Nest &nest) {
    return llvm::any_of(nest.loops, [](const Level *loop) { return loop->kind == LoopKind::Vectorized; });
}

void fold(Instance &instance, const Region &required, size_t dimension, Prover &prover) {
    const Func &func = *instance.func;
    if (llvm::any_of(func.shapes, [](const Shape &shape) { return bool(shape.fold); })) return;
    const std::vector<size_t> &order = func.source->schedule.storage_order;
    // A vector that wraps round the fold would have to be gathered.
    bool vectorized = llvm::any_of(instance.nests, uses_vectors) ||
                      llvm::any_of(instance.consumers, [](const Nest *nest) { return uses_vectors(*nest); });
    const Interval &range = required.dimensions[dimension];
    int64_t most = prover.upper_bound(range.max - range.min + 1);
    bool meets_extern = func.is_extern() || llvm::any_of(instance.consumers, [](const Nest *nest) {
                            return nest->stage->external.has_value();
                        });
    bool can_fold = most <= max_fold_factor && !meets_extern && !func.shapes[dimension].storage_extent &&
                    !(dimension == (order.empty() ? 0 : order[0]) && vectorized);
    if (can_fold && func.source->schedule.is_async) most *= 2; // Room to run ahead.
    instance.folds.assign(instance.folds.size(), Expr());
    if (can_fold)
        instance.folds[dimension] =
            range.min.arena().index(int64_t(std::bit_ceil(uint64_t(std::max<int64_t>(most, 1)))));
}

} // namespace

std::optional<Region> slide_window(Instance &instance, const Region &required, Prover &prover) {
    std::vector<Level *> loops = levels_between(instance.compute, instance.store);
    auto moving_dimensions = [&](const Level *loop) {
        std::vector<size_t> found;
        for (size_t d = 0; d < required.dimensions.size(); d++)
            if (moves_with(required.dimensions[d], loop)) found.push_back(d);
        return found;
    };
    for (const Level *loop : loops)
        if (llvm::any_of(moving_dimensions(loop), [&](size_t d) { return may_stray(instance, d); })) return {};

    Region window = required;
    for (size_t i = 0; i < loops.size(); i++) {
        const Level *loop = loops[i];
        // Once a loop has gone round one of the user's folds, those outside it find nothing left to reuse.
        auto is_folded = [&](size_t d) { return bool(instance.func->shapes[d].fold); };
        if (i > 0 && llvm::any_of(moving_dimensions(loops[i - 1]), is_folded)) break;
        std::vector<size_t> moving = moving_dimensions(loop);
        if (moving.size() > 1 || is_const(loop->value) || loop->shared) continue;
        if (!repeats_earlier_work(llvm::ArrayRef(loops).take_front(i + 1), required.used)) continue;
        Expr counter = loop->counter->expr, is_first = le(counter, 0);
        if (moving.empty()) {
            // Nothing new is needed, unless a fold inside has since overwritten it or inner tiles strayed.
            if (llvm::any_of(instance.folds, [](Expr fold) { return bool(fold); })) continue;
            window.used = both(window.used, is_first);
            instance.slides = true;
            continue;
        }
        const Interval &range = required.dimensions[moving[0]];
        if (llvm::any_of(llvm::ArrayRef(loops).take_front(i),
                         [&](const Level *inner) { return moves_with(range, inner); }))
            continue;
        Interval &fresh = window.dimensions[moving[0]];
        auto earlier = [&](Expr e) { return substitute(e, loop->counter, counter - 1); };
        if (!direction_of(range.min, loop->counter).falls && range.max->depends_on(loop->counter)) {
            if (prover.proves(lt(earlier(range.max), range.min))) continue;
            fresh.min = select(is_first, range.min, prover.greatest(range.min, earlier(range.max) + 1));
        } else if (!direction_of(range.max, loop->counter).rises && range.min->depends_on(loop->counter)) {
            if (prover.proves(lt(range.max, earlier(range.min)))) continue;
            fresh.max = select(is_first, range.max, prover.least(range.max, earlier(range.min) - 1));
        } else {
            continue;
        }
        if (Expr has_points = le(fresh.min, fresh.max); !prover.proves(has_points))
            window.used = both(window.used, has_points);
        instance.slides = true;
        // Only the outermost sliding loop may fold: it reuses all that the inner ones computed.
        fold(instance, required, moving[0], prover);
    }
    if (instance.slides) return window;

    // Windows that do not overlap reuse nothing, but their storage can still be reused.
    for (const Level *loop : loops) {
        std::vector<size_t> moving = moving_dimensions(loop);
        if (moving.size() == 1) fold(instance, required, moving[0], prover);
    }
    return {};
}

std::string obstacle_to_sliding(const Instance &instance, const Region &required) {
    const std::vector<std::string> &variables = instance.func->source->variables;
    for (const Level *loop : levels_between(instance.compute, instance.store)) {
        if (is_const(loop->value)) continue;
        std::vector<size_t> moving;
        bool are_apart = false;
        for (const auto &[d, range] : llvm::enumerate(required.dimensions)) {
            if (!moves_with(range, loop)) continue;
            moving.push_back(d);
            auto earlier = [&](Expr e) { return substitute(e, loop->counter, loop->counter->expr - 1); };
            are_apart |= range.min == range.max || Prover().proves(lt(earlier(range.max), range.min)) ||
                         Prover().proves(lt(range.max, earlier(range.min)));
        }
        if (are_apart) continue;
        if (moving.size() > 1)
            return fmt::format("{} moves it along both {} and {}", loop->name(), variables[moving[0]],
                               variables[moving[1]]);
        if (loop->shared) return fmt::format("{} is shared by compute_with", loop->name());
        if (moving.empty()) return fmt::format("the iterations of {} differ in what they run", loop->name());
        if (may_stray(instance, moving[0]))
            return fmt::format("an update, a named tail or an alignment lets it store outside the window along {}",
                               variables[moving[0]]);
        return fmt::format("{} is not known to move it steadily one way along {}", loop->name(), variables[moving[0]]);
    }
    return "";
}

} // namespace heddle::plan
