#include "autoschedule/layout.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace heddle::autoschedule {

namespace {

constexpr size_t most_members = 48;
constexpr double largest_patch = 48; ///< In vectors, or on a GPU in points.
constexpr double largest_private_array = 1024;

bool is_steady(const Region &region) {
    return llvm::all_of(region, [](const Span &span) { return span.is_steady; });
}

bool is_read_unevenly(const Structure &structure, int func) {
    for (const auto [consumer, stage] : structure.uses[func])
        for (const Read &read : structure.body(consumer, stage).reads)
            if (read.callee == func && llvm::any_of(read.coordinates, [](const Reach &reach) {
                    return reach.is_clamped() || reach.scrambled;
                }))
                return true;
    return false;
}

} // namespace

Layout::Layout(const Structure &structure, int root) : structure(structure) {
    for (int func = root; func >= 0 && is_feasible; func--)
        if (structure.group[func] == root) add(func);
}

const Member *Layout::find(int func) const {
    const auto found = positions_.find(func);
    return found == positions_.end() ? nullptr : &members[found->second];
}

Box Layout::box_of(const Member &member, int stage) const {
    return {member.region, structure.space.graph.nodes[member.func].stages[stage].domain};
}

int Layout::root_stage_of(const Member &member) const {
    Spot spot = structure.design[member.func].spot;
    while (spot.func != members[0].func) spot = structure.design[spot.func].spot;
    return spot.stage;
}

bool Layout::is_inside(int func, const Spot &spot) const {
    for (const Choice *choice = &structure.design[func]; choice->place == Place::Nested;
         choice = &structure.design[choice->spot.func]) {
        if (choice->spot.func == spot.func) return choice->spot.stage == spot.stage;
    }
    return false;
}

std::optional<Region> Layout::read_at(const Spot &spot, int func) {
    const std::tuple key(spot.func, spot.stage, int(spot.site), func);
    if (const auto known = regions_.find(key); known != regions_.end()) return known->second;
    std::optional<Region> region;
    for (const auto [consumer, stage] : structure.uses[func]) {
        const Node &node = structure.space.graph.nodes[consumer];
        Box box;
        if (consumer == spot.func && stage == spot.stage) {
            const Member &host = *find(consumer);
            const Nest &nest = host.nests[stage];
            box =
                nest.at(spot.site) < 0 ? box_of(host, stage) : nest.box_inside(nest.at(spot.site), box_of(host, stage));
        } else if (const auto required = is_inside(consumer, spot) ? read_at(spot, consumer) : std::nullopt) {
            box = {node.grown(*required), node.stages[stage].domain};
        } else {
            continue;
        }
        for (const Read &read : structure.body(consumer, stage).reads)
            if (read.callee == func) include(region ? *region : region.emplace(), over(read.coordinates, box));
    }
    return regions_[key] = region;
}

Setting Layout::setting_within(const Member &member, const Spot &spot) const {
    const Member &host = *find(spot.func);
    const Nest &nest = host.nests[spot.stage];
    const bool is_on_gpu = members[0].setting == Setting::GpuRoot;
    if (is_on_gpu && !member.is_in_thread) return Setting::GpuBlock;
    const bool is_in_patch = host.setting == Setting::Patch || nest.at(spot.site) <= nest.at(Site::Point) ||
                             (spot.site == Site::Step && nest.method == Accumulate);
    const double lanes = is_on_gpu ? 1 : structure.design[member.func].knobs[Lanes];
    if (is_steady(member.region) && (is_in_patch || is_on_gpu) && points_in(member.region) <= largest_patch * lanes)
        return Setting::Patch;
    return is_on_gpu ? Setting::GpuThread : Setting::CpuTile;
}

void Layout::slide(Member &member, const Spot &row) {
    const Nest &nest = find(row.func)->nests[row.stage];
    if (row.func != members[0].func || nest.at(Site::Tile) != nest.at(Site::Row) + 1) return;
    const Node &node = structure.space.graph.nodes[member.func];
    const Region tile = node.grown(read_at({row.func, row.stage, Site::Tile}, member.func).value_or(member.region));
    llvm::SmallVector<size_t, 2> moving;
    for (size_t d = 0; d < tile.size(); d++)
        if (tile[d].extent() > member.region[d].extent()) moving.push_back(d);
    if (moving.size() != 1) return;

    Span &window = member.region[moving[0]];
    const double rows = nest.loops[nest.at(Site::Row)].trips, total = tile[moving[0]].extent();
    const bool is_pure =
        llvm::all_of(node.stages, [&](const Stage &stage) { return stage.source->is_pure[moving[0]]; });
    if (!is_pure || !window.is_steady || total >= rows * window.extent()) return;
    const double step = std::max(1.0, std::round((total - window.extent()) / (rows - 1)));
    member.slides = true;
    member.stored_bytes *= double(std::bit_ceil(uint64_t(window.extent()))) / window.extent();
    member.repeats *= total / (step * rows);
    window = {window.min, window.min + step - 1, false, false};
}

void Layout::place(Member &member, const Spot &spot) {
    const Node &node = structure.space.graph.nodes[member.func];
    const Member &host = *find(spot.func);
    const Nest &nest = host.nests[spot.stage];
    const int position = nest.at(spot.site);
    const std::optional<Region> required = read_at(spot, member.func);
    is_feasible = position >= 0 && required && members.size() < most_members;
    if (position < 0 || !required) return;

    member.region = node.grown(*required);
    member.stored_bytes = points_in(member.region) * node.bytes;
    member.repeats = host.repeats * nest.runs_of(position);
    member.is_in_thread =
        host.is_in_thread || llvm::any_of(llvm::drop_begin(nest.loops, position),
                                          [](const Loop &loop) { return loop.kind == ir::LoopKind::GpuThread; });
    if (spot.site == Site::Row) slide(member, spot);
    member.setting = setting_within(member, spot);
    if (members[0].setting == Setting::GpuRoot) is_feasible &= is_steady(member.region);
    // Registers cannot be indexed through a clamp, so a copy in them would only look like an aligned load.
    if (member.setting == Setting::Patch && node.is_mere_read())
        is_feasible &= !is_read_unevenly(structure, member.func);
    if (member.setting == Setting::GpuThread) is_feasible &= member.stored_bytes <= largest_private_array;
}

void Layout::add(int func) {
    const Space &space = structure.space;
    const Node &node = space.graph.nodes[func];
    const Choice &choice = structure.design[func];
    const bool is_on_gpu = space.has_gpu() && !node.needs_host && choice.knobs[Tasks];
    Member member{func, is_on_gpu ? Setting::GpuRoot : Setting::CpuRoot, node.whole, 1, node.whole_bytes()};
    std::array<int, 2> threads{1, 1};
    if (choice.place == Place::Nested) {
        place(member, choice.spot);
        if (!is_feasible) return;
        threads = members[0].nests[root_stage_of(member)].threads();
    }
    for (const auto [number, stage] : llvm::enumerate(node.stages)) {
        const Box box{member.region, stage.domain};
        member.nests.push_back(make_nest(
            {node, stage, structure.body(func, int(number)), choice, box, member.setting, threads, space.hardware}));
        is_feasible &= member.nests.back().is_feasible;
    }
    positions_[func] = int(members.size());
    members.push_back(std::move(member));
}

} // namespace heddle::autoschedule
