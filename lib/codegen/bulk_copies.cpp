#include "codegen/bulk_copies.h"

#include "arith/build.h"
#include "codegen/async_copies.h"
#include "codegen/control.h"
#include "codegen/matrix_units.h"
#include "codegen/statements.h"
#include "codegen/values.h"
#include "ir/walk.h"
#include "support/diagnostics.h"

namespace heddle::codegen {
namespace {

constexpr int row_bytes = 128, flag_bytes = 8;

const TileMap *map_for(const Context &cx, const ir::BulkCopy &copy) {
    const auto found = llvm::find_if(cx.tile_maps, [&](const TileMap &map) {
        return map.source == copy.source && map.stride == copy.stride && map.rows == copy.rows;
    });
    return found == cx.tile_maps.end() ? nullptr : &*found;
}

} // namespace

void make_tile_maps(Context &cx, const ir::Launch &launch) {
    Builder &b = cx.b;
    cx.tile_maps.clear();
    const std::vector<const ir::Buffer *> written = ir::buffers_written(launch.body);
    ir::for_each_stmt(launch.body, [&](const ir::Stmt &stmt) {
        const auto *copy = ir::as<ir::BulkCopy>(stmt);
        // The engine would not see the kernel's own stores in order.
        if (!copy || map_for(cx, *copy) || llvm::any_of(written, [&](const ir::Buffer *each) {
                return alias_class(each) == alias_class(copy->source);
            }))
            return;
        Value *map = allocate_on_stack(cx, tile_map_bytes, tile_map_alignment);
        call_runtime_or_leave(cx, "heddle_rt_make_tile_map",
                              {map, b.CreatePtrToInt(cx.reach(cx.bases.lookup(copy->source)), b.getInt64Ty()),
                               evaluate_index(cx, copy->stride, 64), b.getInt32(copy->source->type.bytes()),
                               b.getInt32(copy->rows)});
        cx.tile_maps.push_back({copy->source, copy->stride, copy->rows, cx.here(map)});
    });
}

void emit_bulk_copy(Context &cx, const ir::BulkCopy &copy) {
    Builder &b = cx.b;
    const TileMap *map = map_for(cx, copy);
    if (!map) return emit_statement(cx, copy.body);
    auto start = [&] {
        const int row_length = row_bytes / copy.source->type.bytes();
        Value *flag = shared_address(cx, copy.tiles, copy.flag);
        call_assembly(b, "mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [$0], $1;",
                      {flag, b.getInt32(copy.panels * copy.rows * row_bytes)});
        for (int64_t panel = 0; panel < copy.panels; panel++)
            call_assembly(b,
                          "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [$0], [$1, {$2, "
                          "$3}], [$4];",
                          {shared_address(cx, copy.tiles, copy.to + panel * copy.rows * row_length),
                           cx.reach(map->address), evaluate_index(cx, copy.column + panel * row_length, 32),
                           evaluate_index(cx, copy.row, 32), flag});
    };
    on_hardware(cx, [&] { branch(cx, evaluate(cx, copy.is_leader), start); }, [&] { emit_statement(cx, copy.body); });
}

void emit_bulk_signal(Context &cx, const ir::BulkSignal &signal) {
    using What = ir::BulkSignal::What;
    Builder &b = cx.b;
    auto by_leader = [&](const char *text) {
        branch(cx, evaluate(cx, signal.is_leader), [&] {
            for (int i = 0; i < signal.count; i++)
                call_assembly(b, text,
                              b.CreateAdd(shared_address(cx, signal.tiles, signal.flag), b.getInt32(i * flag_bytes)));
        });
    };
    on_hardware(cx, [&] {
        switch (signal.what) {
        case What::Open:
            by_leader("mbarrier.init.shared::cta.b64 [$0], 1;");
            return call_assembly(b, "fence.proxy.async.shared::cta;");
        case What::Started: return by_leader("mbarrier.arrive.shared::cta.b64 _, [$0];");
        case What::Wait:
            return call_assembly(
                b,
                "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [$0], $1; @!done bra again; "
                "}",
                {shared_address(cx, signal.tiles, signal.flag), evaluate_index(cx, signal.round % 2, 32)});
        case What::Close: return by_leader("mbarrier.inval.shared::cta.b64 [$0];");
        }
    });
}

} // namespace heddle::codegen
