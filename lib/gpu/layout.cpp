#include "gpu/layout.h"

#include "arith/build.h"
#include "plan/splits.h"

namespace heddle::gpu {

using namespace ir;

namespace {

Place place_at(const plan::Nest &layout, llvm::function_ref<Expr(const plan::Level &)> value_of) {
    Arena &arena = layout.box.used.arena();
    Place place{.slot = arena.index(0), .exists = arena.boolean(true)};
    for (const plan::Level *loop : layout.loops) {
        if (layout.schedule().variables[loop->variable].is_reduction) continue;
        Expr value = value_of(*loop);
        if (loop->is_thread()) {
            place.owner[loop->axis] = value;
            place.by_lanes |= loop->kind == LoopKind::GpuLane;
            continue;
        }
        int64_t count = loop->counter->expr->range.max + 1;
        place.slot = place.slot * count + value;
        place.exists = both(place.exists, lt(value, count));
    }
    return place;
}

} // namespace

Place place_of(const plan::Nest &layout, llvm::ArrayRef<Expr> coordinates) {
    std::vector<Expr> values = plan::variables_at(layout, coordinates);
    return place_at(layout, [&](const plan::Level &loop) { return values[loop.variable]; });
}

Place own_place(const plan::Nest &layout) {
    return place_at(layout, [](const plan::Level &loop) { return loop.value; });
}

} // namespace heddle::gpu
