// Conway's Life on a torus, 64 cells to a word, with a census of each row by bit counting.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

int main() {
    const int words = 7, rows = 59;
    ImageParam board(UInt(64), 2, "board");
    Var x("x"), y("y");

    Func torus = BoundaryConditions::repeat_image(board);
    Func triple("triple"), next("next");
    Expr west = (torus(x, y) << 1) | (torus(x - 1, y) >> 63), east = (torus(x, y) >> 1) | (torus(x + 1, y) << 63);
    triple(x, y) = {west ^ east ^ torus(x, y), (west & east) | ((west ^ east) & torus(x, y))};

    // Adds three two-bit counts in bit slices. A cell lives if its block of nine holds three, or four and itself.
    Expr ones = u64(0), twos = u64(0), fours = u64(0);
    for (int dy = -1; dy <= 1; dy++) {
        Expr low = triple(x, y + dy)[0], high = triple(x, y + dy)[1], carry = ones & low;
        fours = fours ^ ((twos & high) | (carry & (twos ^ high)));
        twos = twos ^ high ^ carry;
        ones = ones ^ low;
    }
    next(x, y) = (ones & twos & ~fours) | (~ones & ~twos & fours & torus(x, y));
    next.vectorize(x, 4);
    triple.store_root().compute_at(next, y).fold_storage(y, 3).vectorize(x, 4);

    RDom w(0, words, "w");
    Expr word = board(w, y);
    Func census("census");
    census(y) = {sum(i32(popcount(word))), minimum(select(word != 0, 64 * w + i32(count_trailing_zeros(word)), 9999)),
                 maximum(select(word != 0, 64 * w + 63 - i32(count_leading_zeros(word)), -1))};
    census.vectorize(y, 4);

    Buffer<uint64_t> cells(words, rows), scratch(words, rows);
    Lcg random(26);
    for (uint64_t &value : cells) {
        value = random.next();
        value = value << 32 | random.next();
    }
    for (int generation = 1; generation <= 60; generation++) {
        board.set(cells);
        next.realize(scratch);
        cells.copy_from(scratch);
        if (generation % 30 != 0) continue;
        digest("board", cells);
        Realization counts = census.realize({rows});
        digest("population", counts[0]);
        digest("first", counts[1]);
        digest("last", counts[2]);
    }

    // A glider moves one cell diagonally in four generations, here across a word boundary.
    cells.fill(0);
    cells(0, 1) = 2ULL << 61;
    cells(0, 2) = 4ULL << 61;
    cells(0, 3) = 7ULL << 61;
    for (int generation = 0; generation < 4; generation++) {
        board.set(cells);
        cells = next.realize({words, rows});
    }
    confirm("the glider moved", cells(0, 4) == 3ULL << 62 && cells(1, 4) == 1 && cells(1, 3) == 1);
    return 0;
}
