#include "plan/regions.h"

#include "arith/build.h"
#include "plan/extern_stage.h"
#include "plan/host_features.h"
#include "plan/skipping.h"
#include "plan/splits.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

size_t stage_number(const Nest &nest) {
    return nest.stage - nest.instance->func->stages.data();
}

/// Interval analysis is exact for a range that is written as one point, and may be loose for the same point written as
/// two bounds. So `inner`, which lies within `outer`, takes its points, or its producers would outgrow their storage.
void inherit_points(Region &inner, const Region &outer) {
    for (auto [range, limit] : llvm::zip_equal(inner.dimensions, outer.dimensions))
        if (limit.bounded() && limit.min == limit.max && range.min != range.max) range = limit;
}

/// Whether a tail of one of the loops from `inner` up to `outer` computes points that are not required at `outer`.
bool adds_points(const Level *inner, const Level &outer) {
    auto adds = [&](const Nest *nest) { return nest->overshoots && !outer.belongs_to(*nest); };
    for (; inner != &outer; inner = inner->parent)
        if (adds(inner->nest) || llvm::any_of(inner->members, adds)) return true;
    return false;
}

/// The nearest level around `level` that sizes some storage. Null if a tail in between computes more than is required.
const Level *enclosing_storage(const Level &level) {
    const Level *outer = level.parent;
    while (outer && outer->parent && outer->stored.empty()) outer = outer->parent;
    return outer && !adds_points(&level, *outer) ? outer : nullptr;
}

} // namespace

void Regions::set_own_box(const Level &level, const Nest &nest, Region box) {
    // A loop that stages share is entered before their own are shaped.
    if (!nest.computed.dimensions.empty())
        inherit_points(box, nest.computed);
    else if (!nest.overshoots)
        inherit_points(box, nest.box);
    for (const Level *outer = level.parent; outer; outer = outer->parent)
        if (auto found = own_boxes_.find({outer, &nest}); found != own_boxes_.end()) inherit_points(box, found->second);
    own_boxes_[{&level, &nest}] = std::move(box);
}

Region Regions::output_region(const Func &func) {
    const lang::Parameter &buffer = plan_.signature.parameter_of(func.argument);
    Region region{{}, plan_.arena.boolean(true)};
    for (int d = 0; d < int(func.dimensions); d++) {
        Expr first = plan_.signature.field_of(buffer, Op::BufferMin, d);
        Expr extent = plan_.signature.field_of(buffer, Op::BufferExtent, d);
        region.dimensions.push_back({first, first + extent - 1});
        if (!plan_.assumptions.assume(Assumed::NonEmpty, le(1, extent))) region.used = both(region.used, le(1, extent));
    }
    return region;
}

/// Two bounds, each tight where the other is not. Ranging over the loops forgets their guards; starting from what
/// consumers touch knows only how far a tail can go, and not whether it does.
Region Regions::covered(const Nest &nest, const Level &level, llvm::ArrayRef<Level *> loops) {
    if (loops.empty()) return nest.computed;
    const Region &wanted = needs(*nest.instance, level, Kind::Touched).boxes[stage_number(nest)];
    // An extern stage's answers leave only the second.
    constexpr int64_t anywhere = int64_t{1} << 40;
    bool is_answered = follows_extern(nest.computed, loops);
    Region box = is_answered ? wanted : over_all_iterations(nest.computed, loops);
    for (Interval &range : box.dimensions)
        if (range.bounded() && is_answered) range = {range.min - anywhere, range.max + anywhere};
    box.used = both(box.used, wanted.used);
    std::vector<Range> tails = reach_of_tails(nest);
    for (const auto &[i, range] : llvm::enumerate(box.dimensions)) {
        if (!range.bounded()) continue;
        const Interval &needed = nest.needed.dimensions[i], &limit = wanted.dimensions[i];
        Prover::Scope scope(prover_);
        prover_.assume(le(needed.min, needed.max));
        auto beyond_needed = [&](const Interval &own) {
            return Range{prover_.lower_bound(own.min - needed.min), prover_.upper_bound(own.max - needed.max)};
        };
        Range reach =
            intersect(beyond_needed(nest.computed.dimensions[i]), beyond_needed(nest.box.dimensions[i]) + tails[i]);
        if (Range{reach.min, reach.min}.fits(int32_type)) range.min = max(range.min, limit.min + reach.min);
        if (Range{reach.max, reach.max}.fits(int32_type)) range.max = min(range.max, limit.max + reach.max);
    }
    return box;
}

Accesses &Regions::accesses(const Nest &nest, const Level &level, Kind kind) {
    // Kinds that agree share their work.
    Level *compute = nest.instance->compute;
    if (level.belongs_to(nest) || (kind == Kind::Touched && !nest.overshoots && !adds_points(compute, level)))
        kind = Kind::Required;
    if (auto found = accesses_.find({&nest, &level, kind}); found != accesses_.end()) return found->second;

    Region box = level.belongs_to(nest)  ? own_boxes_.at({&level, &nest})
                 : kind == Kind::Touched ? covered(nest, level, levels_between(compute, &level))
                                         : needs(*nest.instance, level, kind).boxes[stage_number(nest)];
    const Region *inner = kind == Kind::Touched ? &nest.computed : nullptr;
    return accesses_.try_emplace({&nest, &level, kind}, plan_.program, nest, box, prover_, inner).first->second;
}

Region Regions::read_by_consumers(const Instance &instance, const Level &level, Kind kind) {
    const Func &func = *instance.func;
    Region region = func.is_output() ? output_region(func) : unused_region(func.dimensions, plan_.arena);
    for (const Nest *consumer : instance.consumers)
        region = hull(region, accesses(*consumer, level, kind).reads(func), prover_);
    return region;
}

Region Regions::demanded(const Instance &instance, const Level &level) {
    return read_by_consumers(instance, level, Kind::Required);
}

Region Regions::read_within(const Instance &instance, const Level &level) {
    Region region = unused_region(instance.func->dimensions, plan_.arena);
    for (const Nest *consumer : instance.consumers)
        if (consumer->loops.back()->is_within(&level))
            region = hull(region, accesses(*consumer, level, Kind::Required).reads(*instance.func), prover_);
    return region;
}

/// Whether any of its values may reach a result in this iteration of `level`, or for as long as it is stored.
Expr Regions::matters(const Instance &instance, const Level &level) {
    if (instance.func->is_output()) return plan_.arena.boolean(true);
    if (instance.store->depth < level.depth) return matters(instance, *instance.store);
    if (Expr known = matters_.lookup({&instance, &level})) return known;
    Expr any = plan_.arena.boolean(false);
    for (const Nest *consumer : instance.consumers) {
        bool is_own = level.belongs_to(*consumer);
        Expr term = is_own ? plan_.arena.boolean(true) : matters(*consumer->instance, level);
        const std::map<int, Expr> &conditions = consumer->stage->needed_when;
        if (auto when = conditions.find(instance.func->id); when != conditions.end()) {
            const Region &box = is_own
                                    ? own_boxes_.at({&level, consumer})
                                    : needs(*consumer->instance, level, Kind::Required).boxes[stage_number(*consumer)];
            term = both(term, may_hold(when->second, plan_.program, *consumer, box));
        }
        any = either(any, term);
        if (is_true(any)) break;
    }
    return matters_[{&instance, &level}] = any;
}

/// Each stage must compute what the stages after it read, as well as `region`.
Regions::Needs Regions::spread_over_stages(const Instance &instance, Region region, Kind kind) {
    Needs result{region, std::vector<Region>(instance.nests.size())};
    for (const Nest &nest : llvm::reverse(instance.nests)) {
        Region &box = result.boxes[stage_number(nest)];
        box = {region.dimensions, both(region.used, nest.stage->taken)};
        for (size_t d = 0; d < box.dimensions.size(); d++)
            if (!nest.stage->is_pure[d]) box.dimensions[d] = {};
        for (const Interval &range : nest.stage->domain) {
            box.dimensions.push_back(range);
            Expr has_points = le(range.min, range.max);
            if (!plan_.assumptions.assume(Assumed::NonEmpty, has_points)) box.used = both(box.used, has_points);
        }
        if (nest.stage->definition == 0) continue;
        Accesses own(plan_.program, nest, box, prover_, kind == Kind::Touched ? &nest.needed : nullptr);
        Region wider = hull(region, own.reads(*instance.func), prover_);
        for (size_t d = 0; d < region.dimensions.size(); d++)
            if (!nest.stage->is_pure[d]) region.dimensions[d] = wider.dimensions[d];
    }
    return result;
}

const Regions::Needs &Regions::needs(const Instance &instance, const Level &level, Kind kind) {
    if (auto found = needs_.find({&instance, &level, kind}); found != needs_.end()) return found->second;
    // Seen from outside its compute level, a window is taken to compute everything. One inside `level` is not yet
    // known to slide, so that goes for whatever might.
    if (kind == Kind::Fresh && (!any_slides_ || instance.store != instance.compute))
        return needs(instance, level, Kind::Required);
    Region region = read_by_consumers(instance, level, kind);
    for (auto [range, shape] : llvm::zip_equal(region.dimensions, instance.func->shapes)) {
        if (Expr modulus = shape.bounds_modulus, remainder = shape.bounds_remainder; modulus)
            range = {(range.min - remainder) / modulus * modulus + remainder,
                     ((range.max - remainder) / modulus + 1) * modulus + remainder - 1};
        const Interval &bound = shape.bound;
        if (!bound.bounded()) continue;
        range = bound;
        if (Expr has_points = le(bound.min, bound.max); !plan_.assumptions.assume(Assumed::NonEmpty, has_points))
            region.used = both(region.used, has_points);
    }
    // An extern stage that is called once may ask to compute more.
    if (const Stage &stage = instance.func->stages[0]; stage.external && stage.source->schedule.steps.empty())
        region = hull(region, BoundsQuery(stage, region).output(), prover_);
    if (const Level *outer = kind == Kind::Fresh ? &level : enclosing_storage(level); outer && kind != Kind::Touched)
        inherit_points(region, required(instance, *outer));
    Needs result = spread_over_stages(instance, std::move(region), kind);
    return needs_[{&instance, &level, kind}] = std::move(result);
}

void Regions::settle_boxes(Instance &instance, std::optional<Region> window) {
    if (window) {
        any_slides_ = true;
        inherit_points(*window, required(instance, *instance.compute));
        needs_[{&instance, instance.compute, Kind::Fresh}] = spread_over_stages(instance, *window);
    }
    const Needs &settled = needs(instance, *instance.compute, Kind::Fresh);
    // Lanes and threads would only diverge.
    bool may_skip = !enclosing_kernel_or_vector(instance.compute);
    Expr wanted = may_skip ? matters(instance, *instance.store) : plan_.arena.boolean(true);
    instance.region = {settled.region.dimensions, both(settled.region.used, wanted)};
    Region padded = settled.region;
    for (auto [range, shape] : llvm::zip_equal(padded.dimensions, instance.func->shapes)) {
        if (shape.extent_modulus)
            range.max =
                range.min + ceil_div(range.max - range.min + 1, shape.extent_modulus) * shape.extent_modulus - 1;
        if (shape.extent) range.max = range.min + shape.extent - 1;
    }
    bool is_padded = padded.dimensions != settled.region.dimensions;
    std::vector<Region> boxes = is_padded ? spread_over_stages(instance, padded).boxes : settled.boxes;
    for (Nest &nest : instance.nests) {
        nest.needed = settled.boxes[stage_number(nest)];
        nest.box = boxes[stage_number(nest)];
        nest.box.used = both(nest.box.used, wanted);
        nest.overshoots = is_padded;
    }
}

Region Regions::touched(const Instance &instance, const Level &level) {
    Region region = read_by_consumers(instance, level, Kind::Touched);
    // What consumers require is checked on entry to lie within the bounds.
    for (const auto &[d, shape] : llvm::enumerate(instance.func->shapes)) {
        Interval &range = region.dimensions[d];
        if ((!shape.bound.bounded() && !shape.extent) || range != demanded(instance, level).dimensions[d]) continue;
        if (shape.bound.bounded())
            range = shape.bound;
        else if (&level == instance.compute)
            range.max = range.min;
    }
    for (const Nest &nest : instance.nests) {
        Accesses &own = accesses(nest, level, Kind::Touched);
        region = hull(hull(own.writes(), region, prover_), own.reads(*instance.func), prover_);
    }
    return region;
}

} // namespace heddle::plan
