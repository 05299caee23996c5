// The statements that drive the bulk tensor copy engine, and the tensor maps that a launch passes for them.
#pragma once

#include "codegen/context.h"
#include "ir/stmt.h"

namespace heddle::codegen {

inline constexpr uint64_t tile_map_bytes = 128, tile_map_alignment = 64;

/// On the host, before the launch: fills in `cx.tile_maps`.
void make_tile_maps(Context &cx, const ir::Launch &launch);

void emit_bulk_copy(Context &cx, const ir::BulkCopy &copy);
void emit_bulk_signal(Context &cx, const ir::BulkSignal &signal);

} // namespace heddle::codegen
