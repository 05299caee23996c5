#include "fuzz/draw.h"

#include "fuzz/draw_family.h"
#include "fuzz/regions.h"

namespace heddle::fuzz {
namespace {

constexpr int runs_per_case = 3;

/// Mostly at or next to a multiple of one of the schedule's factors.
int awkward_extent(Random &random, const Case &c, int limit) {
    std::vector<int> factors{1};
    for (const Directive &directive : c.schedule) {
        for (const Term &value : directive.values) {
            if (value.form == Form::Const) factors.push_back(static_cast<int>(value.value));
        }
    }
    if (random.percent(4)) return 0;
    if (random.percent(12)) return 1;
    const int factor = random.one_of(factors);
    const int multiple = factor * random.between(1, 2);
    const int extent = multiple + random.between(-1, 1);
    return extent > 0 && extent <= limit ? extent : random.between(2, limit);
}

Box draw_box(Random &random, const Case &c, int dimensions, bool roomy) {
    constexpr std::array<std::array<int, 3>, 3> limits{{{70}, {36, 20}, {20, 10, 5}}};
    Box box;
    for (int d = 0; d < dimensions; d++) {
        const int limit = limits[dimensions - 1][d];
        const int extent = roomy ? random.between(limit * 2 / 3, limit) : awkward_extent(random, c, limit);
        const int min = roomy || random.percent(30) ? 0 : random.between(-12, 12);
        box.push_back({min, min + extent - 1});
    }
    return box;
}

/// A roomy run is what most programs ask for, and so what the fastest variant is built for.
Run draw_run(Random &random, const Case &c, bool roomy) {
    Run run;
    for (const Function &func : c.funcs) {
        run.outputs.push_back(func.is_output ? draw_box(random, c, func.dimensions(), roomy) : Box{});
    }
    for (const Input &input : c.inputs) {
        run.inputs.push_back(draw_box(random, c, input.dimensions, roomy));
        for (Interval &interval : run.inputs.back()) interval.max = std::max(interval.min, interval.max);
    }
    run.parameters = {random.between(-3, 3), random.between(roomy ? 1 : 0, 4), random.below(256),
                      random.between(-20, 20)};
    run.layout_seed = roomy || random.percent(25) ? 0 : random.bits() | 1;
    run.ignores_tails = !roomy && random.percent(15);
    return run;
}

/// Only whole pieces of 16 bytes take a product's fast variant.
void align_to_pieces(Random &random, Run &run) {
    run.parameters[count_parameter] = 2;
    for (std::vector<Box> *boxes : {&run.outputs, &run.inputs})
        for (Box &box : *boxes)
            for (Interval &interval : box) interval.max = random.one_of({16, 16, 64, 80}) - 1;
}

using DrawFamily = void (*)(Random &, const DrawOptions &, Case &);

/// Null for most seeds, unless the family's feature is the only one.
DrawFamily family_of(uint64_t seed, const DrawOptions &options) {
    const int roll = Random(~seed).below(100);
    auto is_drawn = [&](const char *feature, int first, int last) {
        return options.has(feature) && (options.features.size() == 1 || (first <= roll && roll <= last));
    };
    if (is_drawn("scan", 0, 4)) return draw_scan;
    if (options.gpu ? is_drawn("patch", 11, 13) : is_drawn("patch", 5, 9)) return draw_patch;
    if (options.gpu && is_drawn("tensor_core", 5, 7)) return draw_product;
    return options.gpu && is_drawn("ring", 8, 10) ? draw_ring : nullptr;
}

Case draw_scheduled(uint64_t seed, const DrawOptions &options, Random &random) {
    const DrawFamily family = family_of(seed, options);
    while (true) {
        Case c;
        if (family != nullptr) {
            family(random, options, c);
            for (int i = 0; i < runs_per_case; i++) c.runs.push_back(draw_run(random, c, i == 0));
            if (family == draw_product) align_to_pieces(random, c.runs[0]);
            if (is_affordable(c)) return c;
            continue;
        }
        draw_pipeline(random, options, c);
        for (int attempt = 0; attempt < 4; attempt++) {
            c.schedule.clear();
            c.runs.clear();
            draw_schedule(random, options, c);
            for (int i = 0; i < runs_per_case; i++) c.runs.push_back(draw_run(random, c, i == 0));
            if (is_affordable(c)) return c;
        }
    }
}

} // namespace

Case draw_case(uint64_t seed, const DrawOptions &options) {
    Random random(seed);
    Case c = draw_scheduled(seed, options, random);
    if (!options.autoschedules) return c;
    c.schedule.clear();
    // Mostly far from the sizes that are run, which is what brings out tiles and tasks.
    for (int d = 0; d < 3; d++)
        c.estimated_extents.push_back(d < 2 ? random.one_of({3, 12, 20, 64, 300, 1000, 4096})
                                            : random.one_of({1, 3, 4, 20}));
    return c;
}

} // namespace heddle::fuzz
