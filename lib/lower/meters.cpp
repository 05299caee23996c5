#include "lower/meters.h"

#include "arith/build.h"
#include "plan/kernels.h"
#include "plan/pairing.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;
using plan::Instance;
using Figure = Tally::Figure;

namespace {

/// Capped, so that no range overflows.
Expr times(Expr count, Expr factor) {
    return min(count, int64_t{1} << 40) * min(max(factor, 0), int64_t{1} << 31);
}

const Instance *first_of_cluster(const Instance &instance) {
    for (llvm::ArrayRef<Instance *> cluster : plan::clusters_of(*instance.compute))
        if (llvm::is_contained(cluster, &instance)) return cluster[0];
    return &instance;
}

const Instance *root_of(const Instance *instance) {
    while (!instance->async && instance->compute->nest) instance = instance->compute->nest->instance;
    return instance->func->cluster < 0 ? instance : first_of_cluster(*instance);
}

const plan::Nest &launcher_of(const Instance &instance) {
    return *plan::kernel_start(instance.compute)->nest;
}

} // namespace

Meters::Meters(plan::Plan &plan, const StorageMap &storage) : plan_(plan), storage_(storage) {
    if (!plan.request.tracing.profile) return;
    std::vector<const Instance *> computed;
    for (const Instance &instance : llvm::reverse(plan.instances)) {
        if (instance.func->is_input()) continue;
        numbers_[&instance] = int(computed.size());
        computed.push_back(&instance);
    }
    llvm::DenseMap<const plan::Func *, int> first;
    for (const Instance *instance : computed) {
        plan.module.meters.push_back({instance->func->name,
                                      first.try_emplace(instance->func, numbers_[instance]).first->second,
                                      numbers_[root_of(instance)], instance->compute->kernel != nullptr});
    }
}

Expr Meters::points_in(const plan::Region &region) const {
    Expr count = plan_.arena.index(1);
    for (const Interval &range : region.dimensions)
        count = range.bounded() ? times(count, range.max - range.min + 1) : plan_.arena.index(0);
    return select(region.used, count, plan_.arena.index(0));
}

/// A kernel counts nothing, so the host takes its largest region for that of every iteration.
Expr Meters::most_points_in_kernel(const Instance &instance) const {
    const plan::Nest &launcher = launcher_of(instance);
    const plan::Level *host = launcher.instance->compute;
    Expr count = plan_.arena.index(1);
    auto include = [&](Expr factor, plan::Level *level) {
        Expr most = plan::bound_over_loops(factor, level, host, 0);
        count = most ? times(count, most) : plan_.arena.index(0);
    };
    for (const Interval &range : instance.region.dimensions) include(range.max - range.min + 1, instance.compute);
    for (plan::Level *loop : plan::levels_between(instance.compute, host))
        if (!loop->shared) include(loop->extent, loop->parent);
    return select(launcher.box.used, count, plan_.arena.index(0));
}

Produce Meters::production(const Instance &instance, bool is_timed, Stmt body) const {
    Produce produce{instance.func->name, std::move(body)};
    if (numbers_.empty() || instance.compute->kernel) return produce;
    const int meter = numbers_.at(&instance);
    if (is_timed) produce.meter = meter;
    produce.tallies.push_back({meter, Figure::PointsComputed, points_in(instance.region)});
    if (instance.func->argument < 0) {
        int64_t element_bytes = 0;
        for (Type type : instance.func->types) element_bytes += type.bytes();
        Expr bytes = plan_.arena.index(element_bytes);
        for (Expr extent : storage_[instance].extents) bytes = times(bytes, extent);
        produce.tallies.push_back({meter, Figure::PeakBytes, bytes});
    }
    for (const Instance &inner : plan_.instances) {
        if (!inner.func->is_input() && inner.compute->kernel && launcher_of(inner).instance == &instance)
            produce.tallies.push_back({numbers_.at(&inner), Figure::PointsComputed, most_points_in_kernel(inner)});
    }
    return produce;
}

Stmt Meters::pipeline(Stmt body) const {
    if (numbers_.empty()) return body;
    Produce all{plan_.request.name + ", profiled", std::move(body)};
    for (const Instance &instance : plan_.instances)
        if (!instance.func->is_input())
            all.tallies.push_back({numbers_.at(&instance), Figure::PointsNeeded, points_in(instance.whole)});
    return make(std::move(all));
}

} // namespace heddle::lower
