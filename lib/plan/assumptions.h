// What one variant of a pipeline takes for granted about its arguments. Rare shapes must not slow the usual ones, so
// the usual case is assumed and checked on entry; a call that breaks an assumption runs a variant planned without it.
#pragma once

#include "arith/rewrite.h"
#include "ir/module.h"

namespace heddle::plan {

/// Each is a bit of Request::dropped_assumptions.
enum class Assumed : uint8_t {
    NonEmpty,   ///< Outputs and reduction domains have points.
    WholeTiles, ///< A region that follows the output's size holds a tile, so its last tile can shift inwards.
    Small,      ///< Coordinates are far from overflow, and offsets fit in 32 bits.
    Disjoint,   ///< No output overlaps an input.
    // These have a bit for each buffer.
    Dense,        ///< Dimension 0 has stride 1.
    Aligned,      ///< Every row starts at a whole GPU vector.
    WholeVectors, ///< Every row is a whole number of GPU vectors.
};

class Assumptions {
public:
    Assumptions(ir::Module &module, uint64_t dropped) : module_(module), dropped_(dropped) {}

    bool holds(Assumed what, int buffer = 0) const { return !(dropped_ >> bit_of(what, buffer) & 1); }

    /// Whether `condition` may be relied on. If so, it is checked on entry.
    bool assume(Assumed what, ir::Expr condition, int buffer = 0);

    /// Declares an argument's symbol: conditions may use it, and are checked on `raw`.
    void add_entry_symbol(const ir::Symbol *symbol, const ir::Symbol *raw) { raw_[symbol] = raw->expr; }
    bool is_known_on_entry(ir::Expr e) const;

private:
    static int bit_of(Assumed what, int buffer);

    ir::Module &module_;
    uint64_t dropped_;
    ir::Bindings raw_;
};

/// Buffer::small_offsets holds for a buffer that spans no more elements than this.
inline constexpr int64_t small_offset_limit = (int64_t{1} << 31) - (1 << 20);

} // namespace heddle::plan
