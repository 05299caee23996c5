// A reversible 5/3 wavelet transform, with a tracer that measures the work done under three schedules.
#include "Halide.h"
#include "common.h"

#include <map>
#include <set>
#include <string>

using namespace Halide;
using namespace compat;

namespace {

struct Tally {
    int stores = 0, realizations = 0, productions = 0;
    int64_t total = 0;
    std::set<std::pair<int, int>> stored, loaded;
    std::string tags;
};

// Func names may gain a suffix, so stages are told apart by their first letter.
std::map<char, Tally> tallies;
int open_pipelines = 0, events = 0;

int tracer(JITUserContext *, const halide_trace_event_t *event) {
    Tally &tally = tallies[event->func[0]];
    const int lanes = event->type.lanes;
    switch (event->event) {
    case halide_trace_store:
        for (int lane = 0; lane < lanes; lane++) {
            tally.stores++;
            if (tally.stored.emplace(event->coordinates[lane], event->coordinates[lanes + lane]).second)
                tally.total += static_cast<const int16_t *>(event->value)[lane];
        }
        break;
    case halide_trace_load:
        for (int lane = 0; lane < lanes; lane++)
            tally.loaded.emplace(event->coordinates[lane], event->coordinates[lanes + lane]);
        break;
    case halide_trace_begin_realization: tally.realizations++; break;
    case halide_trace_produce: tally.productions++; break;
    case halide_trace_begin_pipeline: open_pipelines++; break;
    case halide_trace_end_pipeline: open_pipelines--; break;
    case halide_trace_tag:
        if (std::string(event->trace_tag).rfind("band:", 0) == 0) tally.tags += event->trace_tag;
        break;
    default: break;
    }
    return ++events;
}

} // namespace

int main() {
    const int width = 24, height = 19;
    Buffer<int16_t> image = noise<int16_t>({width, 2 * height + 3}, 50, -500, 500);
    image.set_min(0, -2);
    Var x("x"), y("y"), yo("yo"), yi("yi");
    Buffer<int16_t> smooth;

    for (const std::string plan : {"root", "per_row", "sliding"}) {
        ImageParam input(Int(16), 2, "input");
        Func detail("detail"), average("average");
        detail(x, y) = input(x, 2 * y + 1) - halving_add(input(x, 2 * y), input(x, 2 * y + 2));
        average(x, y) = input(x, 2 * y) + ((detail(x, y - 1) + detail(x, y) + 2) >> 2);

        average.vectorize(x, 8);
        detail.vectorize(x, 4);
        if (plan == "root") detail.compute_root();
        if (plan == "per_row") detail.compute_at(average, y);
        if (plan == "sliding") detail.store_root().compute_at(average, y);
        input.trace_loads();
        detail.trace_stores().trace_loads().trace_realizations().add_trace_tag("band:high");
        average.trace_stores();
        average.jit_handlers().custom_trace = tracer;

        tallies.clear();
        input.set(image);
        smooth = average.realize({width, height});
        digest(plan.c_str(), smooth);
        for (char stage : {'i', 'd', 'a'}) {
            const Tally &tally = tallies[stage];
            std::printf("  %c: %d stores to %zu points summing to %lld, %zu points loaded, tags '%s'\n", stage,
                        tally.stores, tally.stored.size(), static_cast<long long>(tally.total), tally.loaded.size(),
                        tally.tags.c_str());
        }
        std::printf("  detail was realized %d times\n", tallies['d'].realizations);
        if (plan != "sliding") std::printf("  and produced %d times\n", tallies['d'].productions);
        confirm("  the pipeline began and ended", open_pipelines == 0);
    }

    Func high = lambda(x, y, image(x, 2 * y + 1) - halving_add(image(x, 2 * y), image(x, 2 * y + 2)));
    Func even = lambda(x, y, smooth(x, y) - rounding_shift_right(high(x, y - 1) + high(x, y), 2));
    RDom all(smooth);
    confirm("lifting is reversible", evaluate<int>(sum(cast<int>(even(all.x, all.y) != image(all.x, 2 * all.y)))) == 0);
    return 0;
}
