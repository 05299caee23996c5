#include "lower/prefetch.h"

#include "arith/build.h"
#include "arith/prover.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;
using Bounds = lang::Prefetch::Bounds;

namespace {

constexpr int64_t cache_line_bytes = 64;

Stmt prefetch_element(Arena &arena, const StorageMap &storage, const plan::Instance &source, const plan::Region &region,
                      int element) {
    const Buffer *buffer = storage[source].buffers[element];
    const std::vector<Expr> &strides = storage[source].strides[element];
    std::vector<size_t> order =
        source.func->is_input() ? std::vector<size_t>() : source.func->source->schedule.storage_order;
    while (order.size() < strides.size()) order.push_back(order.size());
    std::vector<For> loops;
    std::vector<Expr> coordinates(strides.size());
    for (size_t d : order) {
        int64_t bytes = is_const(strides[d]) ? std::abs(strides[d]->value) * buffer->type.bytes() : cache_line_bytes;
        int64_t step = cache_line_bytes / std::clamp<int64_t>(bytes, 1, cache_line_bytes);
        const Interval &range = region.dimensions[d];
        Expr count = (range.max - range.min) / step + 1;
        coordinates[d] = range.min;
        if (is_const(count, 1)) continue;
        const Symbol *line =
            arena.new_symbol("line", index_type, {0, std::clamp<int64_t>(count->range.max - 1, 0, INT32_MAX)});
        coordinates[d] = range.min + line->expr * step;
        loops.push_back({line, arena.index(0), count, LoopKind::Serial});
    }
    Stmt all = make(Prefetch{buffer, storage.offset(source, element, coordinates)});
    for (For &loop : loops) {
        loop.body = all;
        all = make(loop);
    }
    return all;
}

} // namespace

Stmt prefetches(plan::Plan &plan, const StorageMap &storage, const plan::Level &level) {
    std::vector<Stmt> all;
    for (const plan::Prefetch &prefetch : level.prefetches) {
        const plan::Instance &source = *prefetch.source;
        plan::Region region = prefetch.region;
        for (auto [range, limit] : llvm::zip_equal(region.dimensions, source.allocated.dimensions)) {
            if (prefetch.bounds == Bounds::Guard)
                region.used = both(region.used, both(le(limit.min, range.min), le(range.max, limit.max)));
            if (prefetch.bounds != Bounds::Clamp) continue;
            range = {max(range.min, limit.min), min(range.max, limit.max)};
            region.used = both(region.used, le(range.min, range.max));
        }
        for (size_t element = 0; element < source.func->types.size(); element++)
            all.push_back(guard(region.used, prefetch_element(plan.arena, storage, source, region, int(element))));
    }
    return block(std::move(all));
}

} // namespace heddle::lower
