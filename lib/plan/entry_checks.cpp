#include "plan/entry_checks.h"

#include "arith/build.h"
#include "plan/blame.h"
#include "plan/extern_stage.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

void check_bounds_and_range(Plan &plan, Regions &regions, const Instance &instance) {
    const Func &func = *instance.func;
    Region needed = regions.demanded(instance, plan.root());
    const Region &computed =
        instance.store == &plan.root() ? instance.allocated : regions.required(instance, plan.root());
    for (size_t d = 0; d < func.dimensions; d++) {
        const Interval &need = needed.dimensions[d], &bound = func.shapes[d].bound, &range = computed.dimensions[d];
        const std::string &variable = func.source->variables[d];
        if (bound.bounded())
            plan.signature.require(either(negate(needed.used), both(le(bound.min, need.min), le(need.max, bound.max))),
                                   ErrorKind::Bounds, func.source->schedule.dimensions[d].where,
                                   {fmt::format("{}.bound({}, ...) covers [", func.name, variable), ", ",
                                    "], but the region required is [", ", ",
                                    "].\n  Widen the bound, or ask for a smaller output."},
                                   {bound.min, bound.max, need.min, need.max});
        if (func.is_output()) continue;
        Range limits = Range::of(int32_type);
        Expr fits =
            both(both(le(limits.min, range.min), le(range.max, limits.max)), lt(range.max - range.min, limits.max));
        plan.signature.require(either(negate(computed.used), fits), ErrorKind::Bounds, func.source->stages[0].where,
                               {fmt::format("{} is needed for {} in [", func.name, variable), ", ",
                                "], but coordinates and extents must fit in 32 bits.\n  Check the offsets and "
                                "parameters in the calls of it."},
                               {range.min, range.max});
    }
}

/// The sizes that the user fixed must hold the region in every iteration.
void check_sizes(Plan &plan, Regions &regions, Instance &instance) {
    const Func &func = *instance.func;
    for (size_t d = 0; d < func.dimensions; d++) {
        auto check = [&](const char *directive, Expr size, Level *level, const Region &region) {
            Expr extent = region.dimensions[d].max - region.dimensions[d].min + 1;
            if (Prover().proves(le(extent, size))) return;
            std::vector<Level *> loops = levels_between(level, &plan.root());
            bool is_answered = follows_extern(region, loops);
            Region all{{{extent, extent}}, region.used};
            if (!is_answered) all = over_all_iterations(all, loops);
            Expr most =
                min(all.dimensions[0].max, std::min(Prover().upper_bound(extent), Range::of(int32_type).max + 1));
            Stmt fits = assertion(
                either(negate(all.used), le(most, size)), ErrorKind::Bounds, func.source->schedule.dimensions[d].where,
                {fmt::format("{}.{}({}, ", func.name, directive, func.source->variables[d]),
                 ") is too small: the extent needed is ", ".\n  Give a larger size, or compute it at an inner loop."},
                {size, most});
            if (is_answered)
                instance.checks.push_back(fits);
            else
                plan.signature.add_check(fits);
        };
        const Shape &shape = func.shapes[d];
        if (shape.extent)
            check("bound_extent", shape.extent, instance.compute, regions.required(instance, *instance.compute));
        if (shape.fold)
            check("fold_storage", shape.fold, instance.compute, regions.touched(instance, *instance.compute));
        else if (shape.storage_extent)
            check("bound_storage", shape.storage_extent, instance.store, instance.allocated);
    }
}

void require_region(Plan &plan, const Instance &instance) {
    const Func &func = *instance.func;
    const lang::Parameter &first = plan.signature.parameter_of(func.argument);
    for (int element = 0; element < int(func.types.size()); element++) {
        Argument &argument = plan.module.arguments[func.argument + element];
        argument.used = instance.allocated.used;
        argument.required_by = who_requires(plan, instance);
        for (int d = 0; d < int(func.dimensions); d++) {
            const Interval &range = instance.allocated.dimensions[d];
            argument.dimensions[d].required_min = range.min;
            argument.dimensions[d].required_max = range.max;
            Expr start = plan.signature.field_of(first, Op::BufferMin, d),
                 extent = plan.signature.field_of(first, Op::BufferExtent, d);
            plan.module.may_outgrow_outputs |= func.is_output() && range != Interval{start, start + extent - 1};
            const lang::Parameter &own = plan.signature.parameter_of(func.argument + element);
            plan.signature.require(
                both(eq(plan.signature.field_of(own, Op::BufferMin, d), start),
                     eq(plan.signature.field_of(own, Op::BufferExtent, d), extent)),
                ErrorKind::Argument, argument.where,
                {fmt::format(
                    "the buffers of the Tuple {} differ in dimension {}.\n  Give them all the same mins and extents.",
                    func.name, d)});
        }
    }
}

/// The Funcs and inputs of which each point of the output reads only its own position, and only before it is stored.
std::vector<bool> find_pointwise(const Plan &plan) {
    const Program &program = plan.program;
    std::vector<bool> is_pointwise(program.funcs.size(), plan.request.outputs.size() == 1);
    for (const Instance &instance : plan.instances) {
        const Func &func = *instance.func;
        // Updates first: one that mixes positions also mixes what the earlier stages read.
        for (const Nest &nest : llvm::reverse(instance.nests)) {
            auto recomputes = [](const auto &step) {
                const auto *split = std::get_if<lang::Split>(&step);
                return split && lang::overshoots(split->tail);
            };
            bool is_late =
                func.is_output() && (nest.stage->definition != 0 || llvm::any_of(nest.schedule().steps, recomputes));
            for (Expr call : nest.stage->calls) {
                bool same_position = call->operands.size() == func.dimensions && !func.is_extern();
                for (size_t d = 0; same_position && d < func.dimensions; d++)
                    same_position = call[d] == program.variables[d]->expr;
                if (call->callee == func.id ? !same_position && !func.is_output()
                                            : !same_position || is_late || !is_pointwise[func.id])
                    is_pointwise[call->callee] = false;
            }
        }
    }
    return is_pointwise;
}

void check_overlaps(Plan &plan) {
    std::vector<bool> is_pointwise = find_pointwise(plan);
    std::string outputs =
        plan.request.outputs.size() == 1 ? "the output of " + plan.request.outputs[0]->name : "an output";
    for (const Func &func : plan.program.funcs) {
        if (func.argument < 0) continue;
        for (int index = func.argument; index < func.argument + int(func.types.size()); index++) {
            const Argument &argument = plan.module.arguments[index];
            Buffer &buffer = *plan.signature.buffer_of(index);
            Expr overlap = argument.overlap->expr;
            bool in_place =
                func.is_input() && is_pointwise[func.id] && !plan.assumptions.assume(Assumed::Disjoint, le(overlap, 0));
            buffer.may_alias = in_place || (func.is_output() && !plan.assumptions.holds(Assumed::Disjoint));
            buffer.read_only &= !in_place;
            Expr is_allowed = le(overlap, int(in_place ? Overlap::SamePositions : Overlap::None));
            plan.signature.require(
                either(is_allowed, negate(argument.used)), ErrorKind::Argument, argument.where,
                {fmt::format("buffer {} overlaps {}, which could overwrite it.\n  Use a separate buffer. A pipeline "
                             "can run in place only if each point reads just its own position.",
                             argument.name, outputs)});
        }
    }
}

} // namespace

void add_entry_checks(Plan &plan, Regions &regions) {
    for (Instance &instance : plan.instances) {
        if (instance.func->argument >= 0) require_region(plan, instance);
        if (instance.func->is_input()) continue;
        if (instance.func->is_extern())
            plan.signature.add_check(
                BoundsQuery(instance.func->stages[0], regions.required(instance, plan.root())).check());
        check_bounds_and_range(plan, regions, instance);
        check_sizes(plan, regions, instance);
    }
    check_overlaps(plan);
    plan.module.checks = block(plan.signature.take_checks());
    plan.signature.answer_queries();
}

} // namespace heddle::plan
