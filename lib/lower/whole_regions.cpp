#include "lower/whole_regions.h"

#include "arith/build.h"
#include "plan/extern_stage.h"
#include "plan/import.h"
#include "plan/splits.h"
#include "runtime/routines.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;
using plan::Instance;
using plan::Region;

namespace {

/// Appends a heddle_rt_view. One of a region that is not used is empty.
void add_view(Invoke &invoke, const StorageMap &storage, const Instance &instance, int element, const Region &region,
              bool writes) {
    Arena &arena = region.used.arena();
    const Buffer *buffer = storage[instance].buffers[element];
    Expr zero = arena.index(0);
    llvm::append_values(invoke.words, Expr(), plan::type_word(buffer->type, arena),
                        arena.index(int64_t(region.dimensions.size())));
    std::vector<Expr> corner;
    for (const auto &[range, stride] : llvm::zip_equal(region.dimensions, storage[instance].strides[element])) {
        corner.push_back(range.min);
        llvm::append_values(invoke.words, range.min, select(region.used, range.max - range.min + 1, zero), stride);
    }
    invoke.references.push_back({buffer, select(region.used, storage.offset(instance, element, corner), zero), writes});
}

void add_views(Invoke &invoke, const StorageMap &storage, const Instance &instance, const Region &region, bool writes) {
    for (size_t element = 0; element < instance.func->types.size(); element++)
        add_view(invoke, storage, instance, int(element), region, writes);
}

Region whole_buffer(plan::Plan &plan, const plan::Func &input) {
    const lang::Parameter &parameter = plan.signature.parameter_of(input.argument);
    Region region{{}, plan.arena.boolean(true)};
    for (int d = 0; d < int(input.dimensions); d++) {
        Expr first = plan.signature.field_of(parameter, Op::BufferMin, d);
        region.dimensions.push_back({first, first + plan.signature.field_of(parameter, Op::BufferExtent, d) - 1});
    }
    return region;
}

/// Nothing makes a function's answers consistent, and a buffer cannot describe a region that wraps round a fold.
Stmt check_fits(const plan::Stage &stage, const Instance &instance, const Region &region) {
    std::string start = fmt::format("the extern stage {} needs {} in [", stage.name, instance.func->name);
    std::vector<Stmt> checks;
    for (const auto &[d, range, limit] : llvm::enumerate(region.dimensions, instance.allocated.dimensions)) {
        auto check = [&, &range = range, d = d](Expr holds, const char *problem) {
            checks.push_back(plan::assertion(holds, ErrorKind::Bounds, stage.source->where,
                                             {start, ", ", fmt::format("] of dimension {}, {}", d, problem)},
                                             {range.min, range.max}));
        };
        check(both(instance.allocated.used, both(le(limit.min, range.min), le(range.max, limit.max))),
              "which is outside what it asked for over a larger region.\n  Its bounds query must never ask for more "
              "when it is asked for less.");
        if (Expr fold = instance.folds[d])
            check(lt(range.min % fold + range.max - range.min, fold),
                  "which wraps round its fold.\n  Fold by a multiple of what one call uses, or not at all.");
    }
    return guard(region.used, block(std::move(checks)));
}

} // namespace

Stmt call_extern_stage(plan::Plan &plan, const StorageMap &storage, const plan::Nest &nest) {
    Arena &arena = plan.arena;
    const plan::Stage &stage = *nest.stage;
    const plan::ExternCall &call = *stage.external;
    Prover prover;
    Region box = nest.schedule().steps.empty() && nest.innermost() == nest.loops[0]
                     ? nest.box
                     : plan::box_within(nest, nest.innermost(), prover);
    plan::BoundsQuery query(stage, box);

    const Symbol *record = arena.new_symbol(stage.name + ".call", handle_type);
    Invoke begin{"heddle_rt_begin_extern",
                 {arena.text(stage.name),
                  arena.index(call.side == Side::Host ? HEDDLE_RT_EXTERN_HOST : HEDDLE_RT_EXTERN_DEVICE),
                  arena.index(llvm::count(plan::argument_layout(stage), 'b'))},
                 {},
                 call.side,
                 {record}};
    std::vector<Expr> operands{call.name};
    std::vector<Stmt> steps;
    auto pass = [&](const Instance &instance, int element, const Region &region, bool writes) {
        if (!instance.func->is_input() && element == 0) steps.push_back(check_fits(stage, instance, region));
        add_view(begin, storage, instance, element, region, writes);
        begin.results.push_back(arena.new_symbol(instance.func->name + ".buffer", handle_type));
        operands.push_back(begin.results.back()->expr);
    };
    for (const plan::ExternCall::Argument &argument : call.arguments) {
        if (argument.value.op() != Op::Call) {
            operands.push_back(argument.value);
            continue;
        }
        const Instance &source = *nest.producers.at(argument.value->callee);
        if (!source.func->is_input() && steps.empty()) steps.push_back(query.check());
        pass(source, int(argument.value->value),
             source.func->is_input() ? whole_buffer(plan, *source.func) : query.input(*source.func, prover), false);
    }
    for (size_t element = 0; element < stage.values.size(); element++) pass(*nest.instance, int(element), box, true);
    begin.rest = make(Invoke{"heddle_rt_end_extern",
                             {record->expr, opaque(arena, Op::Extern, int32_type, operands, int64_t(ExternKind::Stage)),
                              call.name, arena.index(int64_t(stage.values.size()))}});
    steps.push_back(make(std::move(begin)));
    return guard(box.used, block(std::move(steps)));
}

Stmt memoized(plan::Plan &plan, const StorageMap &storage, const Instance &instance, Stmt production) {
    if (instance.memo_key.empty()) return production;
    Arena &arena = plan.arena;
    const lang::Node &eviction_key = instance.func->source->schedule.eviction_key;
    Invoke fetch{"heddle_rt_memo_fetch",
                 {arena.boolean(eviction_key != nullptr),
                  eviction_key ? plan::Importer(plan.signature).value(eviction_key) : arena.index(0),
                  arena.index(int64_t(instance.memo_key.size())), arena.index(int64_t(instance.func->types.size()))}};
    llvm::append_range(fetch.words, instance.memo_key);
    Invoke keep = fetch;
    keep.routine = "heddle_rt_memo_keep";
    add_views(fetch, storage, instance, instance.region, true);
    add_views(keep, storage, instance, instance.region, false);
    const Symbol *found = arena.new_symbol(instance.func->name + ".cached", index_type, {0, 1});
    fetch.results = {found};
    fetch.rest = guard(le(found->expr, 0), block({std::move(production), make(std::move(keep))}));
    return guard(instance.region.used, make(std::move(fetch)));
}

Stmt with_digests(plan::Plan &plan, const StorageMap &storage, Stmt body) {
    for (const auto &[input, digest] : plan.digests) {
        Invoke hash{.routine = "heddle_rt_memo_hash", .results = {digest}, .rest = body};
        add_views(hash, storage, *input, whole_buffer(plan, *input->func), false);
        body = make(std::move(hash));
    }
    return body;
}

Stmt after_production(const StorageMap &storage, const Instance &instance) {
    const lang::FuncSchedule &schedule = instance.func->source->schedule;
    Arena &arena = instance.region.used.arena();
    std::vector<Stmt> steps;
    if (!schedule.debug_file.empty()) {
        if (instance.func->types.size() > 1 || instance.store != instance.compute ||
            llvm::any_of(instance.folds, [](Expr fold) { return bool(fold); }))
            refuse(ErrorKind::Schedule, schedule.debug_where,
                   fmt::format("{}.debug_to_file() needs a Func with one value, which is stored unfolded where it is "
                               "computed.",
                               instance.func->name),
                   "Call it on a compute_root() copy of the value that you want.");
        Invoke write{"heddle_rt_write_file", {arena.text(schedule.debug_file)}};
        add_views(write, storage, instance, instance.region, false);
        steps.push_back(make(std::move(write)));
    }
    if (schedule.transfer == Side::Device) {
        Invoke upload{.side = Side::Device};
        add_views(upload, storage, instance, instance.region, false);
        steps.push_back(make(std::move(upload)));
    }
    return guard(instance.region.used, block(std::move(steps)));
}

} // namespace heddle::lower
