#include "autoschedule/design.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::autoschedule {

namespace {

/// Keeps the legality check of a spot, and the compiler's bounds, cheap.
constexpr size_t most_spots = 10;

bool is_scalar_scan(const Stage &stage, const Choice &choice) {
    return choice.knobs[ScalarUpdates] == RowScans && stage.steps_along_rows();
}

} // namespace

int lanes_of(const Stage &stage, const Choice &choice) {
    const bool is_scalar_update = choice.knobs[ScalarUpdates] == AllUpdates && stage.source->definition > 0;
    return is_scalar_update || is_scalar_scan(stage, choice) ? 1 : choice.knobs[Lanes];
}

Method method_of(const Stage &stage, const Choice &choice) {
    const auto method = Method(choice.knobs[UpdateMethod]);
    switch (method) {
    case Accumulate: return method;
    case Sweep: return stage.ordered_axes.empty() || is_scalar_scan(stage, choice) ? Accumulate : method;
    case Spread:
    case SpreadWide:
    case Parts: return stage.is_total ? method : Accumulate;
    case Bins: return stage.is_histogram ? method : Accumulate;
    case SharedBins: return !stage.is_histogram ? Accumulate : stage.source->definition == 1 ? method : Bins;
    case Matrix: return stage.factor_bytes > 0 ? method : Accumulate;
    }
    return Accumulate;
}

Structure::Structure(const Space &space, Design &design)
    : space(space), design(design), expansions(design.size()), uses(design.size()), group(design.size(), -1) {
    const std::vector<Node> &nodes = space.graph.nodes;
    llvm::SmallVector<const Expansion *, 8> inlined;
    for (const auto [func, node] : llvm::enumerate(nodes)) {
        if (node.stages.empty() || !node.is_used) continue;
        inlined.clear();
        for (const int callee : node.callees)
            inlined.push_back(design[callee].place == Place::Inline ? expansions[callee] : nullptr);
        expansions[func] = &space.bodies.expand(int(func), inlined);
    }
    for (int func = int(nodes.size()); func-- > 0;) {
        Choice &choice = design[func];
        if (!expansions[func] || choice.place == Place::Inline) continue;
        if (uses[func].empty() && !nodes[func].func->is_output()) continue;
        if (choice.place == Place::Nested) repair(func, choice);
        group[func] = choice.place == Place::Nested ? group[choice.spot.func] : func;
        for (const auto [stage, body] : llvm::enumerate(expansions[func]->stages)) {
            for (const Read &read : body.reads) {
                auto &list = uses[read.callee];
                if (read.callee != func &&
                    (list.empty() || list.back().func != func || list.back().stage != int(stage)))
                    list.push_back({func, int(stage)});
            }
        }
    }
}

llvm::SmallVector<Site, 4> Structure::sites_of(int func, int stage) const {
    const Node &node = space.graph.nodes[func];
    const Choice &choice = design[func];
    if (!node.freedom.may_arrange || node.needs_order || node.stages[stage].does_nothing) return {};
    llvm::SmallVector<Site, 4> sites;
    const Method method = method_of(node.stages[stage], choice);
    if (method == Accumulate && !node.stages[stage].ordered_axes.empty()) sites.push_back(Site::Step);
    if (method == Accumulate || method == Sweep) {
        sites.push_back(Site::Point);
        if (!space.has_gpu()) sites.push_back(Site::Row);
    }
    if (method == Sweep) sites.push_back(Site::Step);
    if (choice.place == Place::Root && method <= Spread) sites.push_back(Site::Tile);
    return sites;
}

llvm::SmallVector<Spot, 8> Structure::spots_around(Use use) const {
    llvm::SmallVector<Spot, 8> spots;
    for (const Site site : sites_of(use.func, use.stage)) spots.push_back({use.func, use.stage, site});
    for (int func = use.func; design[func].place == Place::Nested; func = design[func].spot.func) {
        const Spot &spot = design[func].spot;
        const auto sites = sites_of(spot.func, spot.stage);
        for (const Site *site = llvm::find(sites, spot.site); site != sites.end(); site++)
            spots.push_back({spot.func, spot.stage, *site});
    }
    return spots;
}

llvm::SmallVector<Spot, 8> Structure::legal_spots(int func) const {
    if (uses[func].empty()) return {};
    llvm::SmallVector<Spot, 8> spots = spots_around(uses[func][0]);
    if (spots.size() > most_spots) spots.erase(spots.begin(), spots.end() - most_spots);
    for (const Use use : llvm::drop_begin(uses[func])) {
        const auto around = spots_around(use);
        llvm::erase_if(spots, [&](const Spot &spot) { return !llvm::is_contained(around, spot); });
    }
    return spots;
}

void Structure::repair(int func, Choice &choice) const {
    const auto spots = legal_spots(func);
    if (llvm::is_contained(spots, choice.spot)) return;
    if (spots.empty()) {
        choice.place = Place::Root;
        choice.spot = {};
        return;
    }
    // Where its host has been moved into another's tile, it follows.
    const Choice &host = design[choice.spot.func];
    const Spot *alike = llvm::find_if(spots, [&](const Spot &spot) { return spot.site == choice.spot.site; });
    const bool follows = choice.spot.site == Site::Tile && llvm::is_contained(spots, host.spot);
    choice.spot = follows ? host.spot : alike != spots.end() ? *alike : spots.back();
}

} // namespace heddle::autoschedule
