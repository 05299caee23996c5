#include "autoschedule/search.h"

#include "autoschedule/cost.h"
#include "autoschedule/knobs.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::autoschedule {

namespace {

// In units of about a tenth of a microsecond.
constexpr int64_t budget = 9'000'000, work_of_func = 1, work_of_member = 30, work_of_gpu_member = 90, work_of_node = 3;
constexpr int most_passes = 4;
constexpr double least_gain = 0.9998; ///< A change must pay for the longer schedule.
constexpr double clear_gain = 0.9;    ///< A smaller one, between unlike designs, is within the model's error.

/// Mixes the same way in every process, as LLVM's hashes do not.
void mix(uint64_t &hash, int64_t value) {
    hash = (hash ^ uint64_t(value)) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
}

bool is_cheaper(double tried, double known) {
    return tried < known * least_gain;
}

} // namespace

bool Search::is_spent() const {
    return work_ + work_of_node * (space_.bodies.work() - bodies_work_at_start_) > budget;
}

std::vector<uint64_t> Search::group_keys(const Structure &structure) const {
    std::vector<uint64_t> keys(structure.design.size());
    for (const auto [func, choice] : llvm::enumerate(structure.design)) {
        if (!structure.is_computed(int(func))) continue;
        uint64_t &key = keys[structure.group[func]];
        for (const int value :
             {structure.expansions[func]->id + 1, choice.spot.func, choice.spot.stage, int(choice.spot.site)})
            mix(key, value);
        for (const int value : choice.knobs) mix(key, value);
    }
    return keys;
}

double Search::group_cost(const Structure &structure, int root, uint64_t key) {
    const auto [known, is_new] = costs_.try_emplace(key, infeasible);
    if (!is_new) return known->second;
    Layout layout(structure, root);
    work_ += (space_.has_gpu() ? work_of_gpu_member : work_of_member) * std::ssize(layout.members);
    if (!layout.is_feasible) return infeasible;
    if (layout.members[0].setting == Setting::GpuRoot) return known->second = gpu_cost(layout);
    known->second = cpu_cost(layout);
    if (space_.has_gpu()) {
        const Gpu &gpu = space_.hardware.gpu;
        double bytes = layout.members[0].stored_bytes;
        for (int stage = 0; stage < std::ssize(layout.members[0].nests); stage++)
            for (const Intake &intake : find_intakes(layout, stage, 0)) bytes += intake.bytes;
        known->second += bytes * gpu.transfer_byte + 10 * gpu.launch;
    }
    return known->second;
}

std::vector<double> Search::group_costs(Design design) {
    const Structure structure(space_, design);
    std::vector<double> costs(design.size());
    for (const auto [func, key] : llvm::enumerate(group_keys(structure)))
        if (structure.group[func] == int(func)) costs[func] = group_cost(structure, int(func), key);
    return costs;
}

double Search::cost_of(Design &design) {
    const Structure structure(space_, design);
    work_ += work_of_func * std::ssize(design);
    double total = 0;
    for (const auto [func, key] : llvm::enumerate(group_keys(structure)))
        if (structure.group[func] == int(func)) total += group_cost(structure, int(func), key);
    return total;
}

/// Tries every combination of the knobs' values.
bool Search::turn(Design &design, double &cost, int func, llvm::ArrayRef<Knob> knobs) {
    std::vector<Choice> choices{design[func]};
    const Structure structure(space_, design);
    if (!structure.is_computed(func)) return false;
    for (const Knob knob : knobs) {
        const auto values = values_of(knob, structure, func);
        for (size_t i = 0, count = choices.size(); i < count; i++) {
            for (const int value : values) {
                if (value == choices[i].knobs[knob]) continue;
                choices.push_back(choices[i]);
                choices.back().knobs[knob] = value;
            }
        }
    }
    const Design start = design;
    bool has_improved = false;
    for (const Choice &choice : llvm::drop_begin(choices)) {
        Design tried = start;
        tried[func] = choice;
        const double tried_cost = cost_of(tried);
        if (!is_cheaper(tried_cost, cost)) continue;
        design = std::move(tried);
        cost = tried_cost;
        has_improved = true;
    }
    return has_improved;
}

double Search::polish(Design &design, llvm::ArrayRef<int> funcs, int rounds) {
    double cost = cost_of(design);
    llvm::SmallVector<int, 8> concerned(funcs);
    const Structure structure(space_, design);
    for (const int func : funcs)
        if (const int root = structure.group[func]; root >= 0 && !llvm::is_contained(concerned, root))
            concerned.push_back(root);
    for (bool has_improved = true; has_improved && rounds-- > 0;) {
        has_improved = false;
        for (const int func : concerned)
            for (int knob = 0; knob < KnobCount && !is_spent(); knob++)
                has_improved |= turn(design, cost, func, Knob(knob));
    }
    return cost;
}

std::vector<Design> Search::other_placements(Design design, int func) const {
    const Structure structure(space_, design);
    const Freedom &freedom = space_.graph.nodes[func].freedom;
    const Choice now = design[func];
    std::vector<Design> designs;
    if (!freedom.may_nest || !structure.expansions[func]) return designs;
    if (now.place != Place::Inline && freedom.may_inline && is_small_enough_to_inline(structure, func))
        designs.emplace_back(design)[func] = {Place::Inline, {}, now.knobs};

    Design stored = design;
    stored[func] = usual_choice(space_, func);
    if (now.place != Place::Root) designs.push_back(stored);
    for (const Spot &spot : Structure(space_, stored).legal_spots(func)) {
        if (now.place == Place::Nested && spot == now.spot) continue;
        Choice &choice = designs.emplace_back(design)[func];
        choice = {Place::Nested, spot, usual_choice(space_, func).knobs};
        choice.knobs[UpdateMethod] = now.knobs[UpdateMethod] == Sweep ? Sweep : Accumulate;
        if (spot.site == Site::Point && !space_.has_gpu()) choice.knobs[Lanes] = design[spot.func].knobs[Lanes];
    }
    return designs;
}

bool Search::improve_placement(Design &design, double &cost, int func) {
    bool has_improved = false;
    for (Design &tried : other_placements(design, func)) {
        if (is_spent()) break;
        llvm::SmallVector<int, 4> concerned{func};
        if (tried[func].place == Place::Nested) concerned.push_back(tried[func].spot.func);
        if (tried[func].place == Place::Inline) {
            const Structure before(space_, design);
            for (const Structure::Use &use : llvm::ArrayRef(before.uses[func]).take_front(2))
                concerned.push_back(use.func);
        }
        const double tried_cost = polish(tried, concerned);
        if (!is_cheaper(tried_cost, cost) && !(tried[func].place == Place::Inline && tried_cost <= cost)) continue;
        design = std::move(tried);
        cost = tried_cost;
        has_improved = true;
    }
    return has_improved;
}

/// A taller patch pays only once the producers in its row are as tall.
bool Search::improve_rows(Design &design, double &cost, int root) {
    const Spot row{root, 0, Site::Row};
    const Design start = design;
    if (llvm::none_of(start, [&](const Choice &choice) { return choice.spot == row; })) return false;
    for (const int rows : values_of(Rows, Structure(space_, design), root)) {
        Design tried = start;
        for (const auto [func, choice] : llvm::enumerate(tried))
            if (int(func) == root || (choice.spot == row && !space_.graph.nodes[func].is_mere_read()))
                choice.knobs[Rows] = rows;
        double tried_cost = cost_of(tried);
        turn(tried, tried_cost, root, Lanes);
        if (is_cheaper(tried_cost, cost)) std::tie(design, cost) = std::pair(std::move(tried), tried_cost);
    }
    return design != start;
}

/// Changes that no single step would find.
bool Search::improve_group(Design &design, double &cost, int root) {
    bool has_improved = turn(design, cost, root, {TileWidth, TileHeight, OthersInside});
    has_improved |= turn(design, cost, root, {Vectors, Rows, Channels});
    has_improved |= turn(design, cost, root, {Lanes, Channels, Phases});
    if (space_.has_gpu()) {
        has_improved |= turn(design, cost, root, {UpdateMethod, Steps});
        has_improved |= turn(design, cost, root, {Lanes, Rows, RowAxis});
    }
    has_improved |= improve_rows(design, cost, root);
    for (const Site site : {Site::Row, Site::Tile}) {
        Design tried = design;
        for (Choice &choice : tried)
            if (choice.spot.func == root && (choice.spot.site == Site::Row || choice.spot.site == Site::Tile))
                choice.spot.site = site;
        if (tried == design) continue;
        double tried_cost = cost_of(tried);
        turn(tried, tried_cost, root, {TileWidth, TileHeight});
        if (!is_cheaper(tried_cost, cost)) continue;
        design = std::move(tried);
        cost = tried_cost;
        has_improved = true;
    }
    return has_improved;
}

/// Sums pay in registers only once the consumer's patch has their shape, and their producers are placed to suit.
bool Search::improve_accumulator(Design &design, double &cost, int func) {
    const Structure structure(space_, design);
    if (!structure.is_computed(func) || values_of(UpdateMethod, structure, func).empty()) return false;
    for (Design &tried : other_placements(design, func)) {
        const Spot spot = tried[func].spot;
        if (tried[func].place != Place::Nested || spot.site != Site::Point || is_spent()) continue;
        for (const int each : {func, spot.func}) tried[each].knobs = usual_choice(space_, each).knobs;
        for (int producer = 0; producer < func; producer++)
            if (structure.group[producer] == structure.group[func] && tried[producer].place == Place::Nested)
                tried[producer] = usual_choice(space_, producer);
        double tried_cost = cost_of(tried);
        turn(tried, tried_cost, spot.func, {Vectors, Rows, RowAxis});
        for (int producer = func; producer-- > 0 && !is_spent();)
            if (structure.group[producer] == structure.group[func]) improve_placement(tried, tried_cost, producer);
        tried_cost = polish(tried, {func, spot.func});
        if (!is_cheaper(tried_cost, cost)) return false;
        std::tie(design, cost) = std::pair(std::move(tried), tried_cost);
        return true;
    }
    return false;
}

std::vector<Design> Search::wrappings(const Design &design, int func) const {
    const Node &node = space_.graph.nodes[func];
    std::vector<Design> designs;
    if (node.wrapper < 0 || !node.freedom.may_nest || design[node.wrapper].place != Place::Inline) return designs;
    for (const Site site : {Site::Point, Site::Tile}) {
        if (design[func].place == Place::Nested && (site == Site::Tile || design[func].spot.site != Site::Tile)) break;
        Design &wrapped = designs.emplace_back(design);
        wrapped[node.wrapper] = design[func];
        wrapped[func] = {Place::Nested, {node.wrapper, 0, site}, usual_choice(space_, func).knobs};
        for (Choice &choice : wrapped)
            if (choice.spot.func == func && choice.spot.site == Site::Tile) choice.spot = {node.wrapper, 0, Site::Tile};
    }
    return designs;
}

bool Search::improve_wrapping(Design &design, double &cost, int func) {
    bool has_improved = false;
    for (Design &tried : wrappings(design, func)) {
        const double tried_cost = polish(tried, {func, space_.graph.nodes[func].wrapper}, 2);
        if (!is_cheaper(tried_cost, cost)) continue;
        std::tie(design, cost) = std::pair(std::move(tried), tried_cost);
        has_improved = true;
    }
    return has_improved;
}

void Search::restart() {
    work_ = 0;
    bodies_work_at_start_ = space_.bodies.work();
}

/// Each Func as far out as it can be, short of the root. Consumers that share a producer start together there, which
/// no single step from the root would bring about.
Design Search::fused_design() {
    Design design = usual_design(space_);
    for (int func = int(design.size()); func-- > 0 && !is_spent();) {
        if (design[func].place != Place::Root) continue;
        const std::vector<Design> others = other_placements(design, func);
        if (others.empty() || others.back()[func].place != Place::Nested) continue;
        if (Design tried = others.back(); std::isfinite(cost_of(tried))) design = std::move(tried);
    }
    return design;
}

Design Search::run() {
    restart();
    Design design = descend(usual_design(space_));
    if (is_spent()) return design;
    Design fused = descend(fused_design());
    return cost_of(fused) < clear_gain * cost_of(design) ? fused : design;
}

Design Search::descend(Design design) {
    const int count = int(design.size());

    // Cheap steps come first, so that a pipeline too large for the budget still gets a fair schedule.
    double cost = cost_of(design);
    for (int func = count; func-- > 0 && !is_spent();) {
        turn(design, cost, func, UpdateMethod);
        std::vector<Design> others = other_placements(design, func);
        if (others.empty() || others[0][func].place != Place::Inline) continue;
        if (const double inlined = cost_of(others[0]); inlined < cost)
            std::tie(design, cost) = std::pair(others[0], inlined);
    }
    for (int pass = 0; pass < most_passes && !is_spent(); pass++) {
        const double before = cost;
        for (int func = count; func-- > 0 && !is_spent();) {
            cost = polish(design, func);
            improve_placement(design, cost, func);
            improve_wrapping(design, cost, func);
        }
        for (int func = count; func-- > 0 && !is_spent();)
            if (design[func].place == Place::Root) improve_group(design, cost, func);
        for (int func = count; func-- > 0 && !is_spent();) improve_accumulator(design, cost, func);
        if (cost > 0.995 * before) break;
    }
    return design;
}

} // namespace heddle::autoschedule
