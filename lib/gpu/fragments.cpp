#include "gpu/fragments.h"

#include "arith/build.h"

namespace heddle::gpu {

using namespace ir;

Expr OperandTile::offset_of_piece(Expr row, Expr number) const {
    const Expr permuted = build(Op::Xor, {cast(int32_type, number), cast(int32_type, row % pieces_in_row)});
    return row * row_length() + cast(index_type, permuted) * piece();
}

Expr OperandTile::offset(Expr across, Expr deep) const {
    const Expr along = is_transposed ? across : deep, row = is_transposed ? deep : across;
    return offset_of_piece(along / row_length() * panel_rows() + row, along / piece() % pieces_in_row) +
           along % piece();
}

Expr Fragments::slot(Expr band, Expr square, Expr half, Expr column) const {
    return ((band * squares() + square) * 2 + half) * 2 + column;
}

Expr Fragments::row_of(Expr band, Expr half) const {
    return thread / 128 * 64 + (by_warpgroups ? thread / 32 % 4 : band) * 16 + half * 8 + thread / 4 % 8;
}

Expr Fragments::column_of(Expr square, Expr column) const {
    return thread / 32 % 4 * (by_warpgroups ? 0 : columns / 4) + square * 8 + thread % 4 * 2 + column;
}

MatrixProduct::Operand Fragments::operand(const OperandTile &tile, Expr start, bool is_left) const {
    Arena &arena = thread.arena();
    MatrixProduct::Operand result{tile.type, tile.is_transposed};
    const Expr first = is_left ? thread / 128 * 64 : thread / 32 % 4 * (by_warpgroups ? 0 : columns / 4);
    for (int64_t deep = 0; deep < tile.depth; deep += tile.step()) {
        if (by_warpgroups) {
            result.offsets.push_back(start + tile.offset(first, arena.index(deep)));
            continue;
        }
        // Each eight lanes point to the rows of one quarter of the square.
        const Expr row = thread % 8, far_across = thread / 8 % 2, far_deep = thread / 16 % 2;
        for (int64_t across = 0; across < (is_left ? 64 : columns / 4); across += 16)
            result.offsets.push_back(start + tile.offset(first + across + far_across * 8 + row * !tile.is_transposed,
                                                         deep + far_deep * tile.piece() + row * tile.is_transposed));
    }
    return result;
}

} // namespace heddle::gpu
