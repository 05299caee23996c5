#include "autoschedule/candidates.h"

#include "autoschedule/knobs.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::autoschedule {

namespace {

constexpr int most_attempts = 40;
constexpr double price_spread = 0.7; ///< Of a price's logarithm.

} // namespace

std::vector<Design> Candidates::openings(const Design &design, Design plain) {
    search_.restart();
    for (int func = int(plain.size()); func-- > 0;) search_.polish(plain, func);
    std::vector<Design> designs{plain};
    for (const int steps : {4, 16})
        for (Choice &choice : designs.emplace_back(design)) choice.knobs[Steps] = steps;
    return designs;
}

Design Candidates::rival() {
    Space other = space_;
    Cpu &cpu = other.hardware.cpu;
    Gpu &gpu = other.hardware.gpu;
    std::normal_distribution<double> noise(0, price_spread);
    for (double *price : {&cpu.first_cache,
                          &cpu.second_cache,
                          &cpu.second_cache_byte,
                          &cpu.last_cache_byte,
                          &cpu.memory_byte,
                          &cpu.operation,
                          &cpu.load,
                          &cpu.store,
                          &cpu.loop_entry,
                          &gpu.cache_byte,
                          &gpu.memory_byte,
                          &gpu.operation,
                          &gpu.shared_pass,
                          &gpu.global_pass,
                          &gpu.latency,
                          &gpu.dependent_issue,
                          &gpu.loaded_register,
                          &gpu.thread_start,
                          &gpu.barrier,
                          &gpu.conflict,
                          &gpu.address,
                          &gpu.launch})
        *price *= std::exp(noise(random_));
    return Search(other).run();
}

int Candidates::pick_root(const Design &design) {
    std::vector<double> costs = search_.group_costs(design);
    for (double &cost : costs) cost = std::min(cost, 1e15);
    return std::discrete_distribution<int>(costs.begin(), costs.end())(random_);
}

void Candidates::change(Design &design, int func) {
    const Structure structure(space_, design);
    if (!structure.is_computed(func) || pick(3) == 0) {
        std::vector<Design> others = search_.other_placements(design, func);
        llvm::append_range(others, search_.wrappings(design, func));
        if (others.empty()) return;
        design = std::move(others[pick(others.size())]);
        search_.restart();
        search_.polish(design, func);
        return;
    }
    std::vector<std::pair<Knob, llvm::SmallVector<int, 10>>> knobs;
    for (int knob = 0; knob < KnobCount; knob++)
        if (auto values = values_of(Knob(knob), structure, func); values.size() > 1)
            knobs.emplace_back(Knob(knob), values);
    if (knobs.empty()) return;
    const auto &[knob, values] = knobs[pick(knobs.size())];
    design[func].knobs[knob] = values[pick(values.size())];
}

Design Candidates::neighbour(const Design &design) {
    Design start = design;
    const double cost = search_.cost_of(start);
    const Structure structure(space_, start);
    const int root = pick_root(start);
    const double own = search_.group_costs(start)[root];

    // The group, what is inlined into it, and the roots that it reads.
    std::vector<int> funcs{root};
    for (size_t next = 0; next < funcs.size(); next++) {
        if (next > 0 && structure.group[funcs[next]] == funcs[next]) continue;
        for (const int callee : space_.graph.nodes[funcs[next]].callees)
            if (structure.expansions[callee] && !llvm::is_contained(funcs, callee)) funcs.push_back(callee);
    }
    for (int attempt = 0; attempt < most_attempts; attempt++) {
        Design tried = start;
        for (int changes = 1 + pick(2); changes > 0; changes--)
            change(tried, pick(3) == 0 ? root : funcs[pick(funcs.size())]);
        // The same change to Funcs that are alike adds up to something that can be measured.
        for (const int func : pick(2) == 0 ? funcs : std::vector<int>()) {
            if (tried[func].place != start[func].place || tried[func].knobs == start[func].knobs) continue;
            for (const auto [other, choice] : llvm::enumerate(tried))
                if (choice.place == start[func].place && start[other].knobs == start[func].knobs)
                    choice.knobs = tried[func].knobs;
        }
        const double allowance = own * (0.1 + std::pow(double(pick(100)) / 100, 2));
        if (search_.cost_of(tried) < cost + allowance && tried != start) return tried;
    }
    return start;
}

Design Candidates::blend(const Design &design, Design other) {
    Design mixed = design;
    const Structure structure(space_, other);
    const int root = pick_root(other);
    std::vector<int> funcs{root};
    for (size_t next = 0; next < funcs.size(); next++) {
        const int func = funcs[next];
        if (next > 0 && structure.group[func] == func) {
            if (mixed[func].place != Place::Root) mixed[func] = other[func];
            continue;
        }
        mixed[func] = other[func];
        for (const int callee : space_.graph.nodes[func].callees)
            if (!llvm::is_contained(funcs, callee)) funcs.push_back(callee);
    }
    return std::isfinite(search_.cost_of(mixed)) ? mixed : design;
}

Design Candidates::merge(const Design &design, const Design &before, const Design &after) {
    Design merged = design;
    for (const auto [choice, old, changed] : llvm::zip_equal(merged, before, after)) {
        if (changed.place != old.place || changed.spot != old.spot) choice = changed;
        for (int knob = 0; knob < KnobCount; knob++)
            if (changed.knobs[knob] != old.knobs[knob]) choice.knobs[knob] = changed.knobs[knob];
    }
    return std::isfinite(search_.cost_of(merged)) ? merged : design;
}

} // namespace heddle::autoschedule
