// Where the matrix units want a product's operands, and where they leave its sums.
//
// An operand's tile in shared memory is cut into panels whose rows are 128 bytes. A row runs along the depth, or in a
// transposed tile across it. In each row, the 16-byte pieces are permuted by the row's number, so that a column of
// pieces spans all banks:
//
//     piece p of row i  is at byte  128 * i + 16 * (p ^ i % 8)
//
// Sums come in squares of 16 rows by 8 columns. In each, a lane has two neighbouring columns of rows lane / 4 and
// lane / 4 + 8. A warpgroup has 64 rows of the tile: with its own instructions, each warp has 16 of those rows, and
// with a warp's instructions, a quarter of the columns.
#pragma once

#include "ir/stmt.h"

namespace heddle::gpu {

inline constexpr int64_t piece_bytes = 16, pieces_in_row = 8;

struct OperandTile {
    ir::Type type;
    int64_t width, depth; ///< The width counts the product's rows or columns.
    bool is_transposed;

    int64_t size() const { return width * depth; }
    int64_t piece() const { return piece_bytes / type.bytes(); }
    int64_t row_length() const { return piece() * pieces_in_row; }
    int64_t panel_rows() const { return is_transposed ? depth : width; }
    /// The depth that one instruction takes.
    int64_t step() const { return 2 * piece(); }

    /// In elements, as are the rest.
    ir::Expr offset(ir::Expr across, ir::Expr deep) const;
    /// `row` counts on through all of the panels.
    ir::Expr offset_of_piece(ir::Expr row, ir::Expr piece) const;
};

struct Fragments {
    int64_t columns;
    ir::Expr thread; ///< In the block, with x varying fastest.
    bool by_warpgroups;

    /// A thread's sums are numbered (band, square, half, column), the last varying fastest.
    int64_t bands() const { return by_warpgroups ? 1 : 4; }
    int64_t squares() const { return columns / 8 / bands(); }
    int64_t count() const { return columns / 2; }
    ir::Expr slot(ir::Expr band, ir::Expr square, ir::Expr half, ir::Expr column) const;
    ir::Expr row_of(ir::Expr band, ir::Expr half) const;
    ir::Expr column_of(ir::Expr square, ir::Expr column) const;

    /// Of a tile that starts at `start`.
    ir::MatrixProduct::Operand operand(const OperandTile &tile, ir::Expr start, bool is_left) const;
};

} // namespace heddle::gpu
