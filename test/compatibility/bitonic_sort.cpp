// Sorts each row of a table with a bitonic network, carrying the original positions, and reads off the quartiles.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace compat;

int main() {
    const int count = 53, padded = 64, rows = 37;
    Buffer<int16_t> table = noise<int16_t>({count, rows}, 5, -40, 40);
    Var i("i"), row("row"), group("group"), lane("lane");

    Func keys = BoundaryConditions::constant_exterior(table, Int(16).max(), {{0, count}, {Expr(), Expr()}});
    Func current("start");
    current(i, row) = {keys(i, row), cast<uint8_t>(i)};

    std::vector<Func> passes{current};
    for (int run = 2; run <= padded; run *= 2) {
        for (int gap = run / 2; gap > 0; gap /= 2) {
            Tuple mine = current(i, row), other = current(clamp(i ^ gap, 0, padded - 1), row);
            Expr mine_first = mine[0] < other[0] || (mine[0] == other[0] && mine[1] < other[1]);
            Expr wants_first = ((i & gap) == 0) == ((i & run) == 0);
            Func next("pass_" + std::to_string(run) + "_" + std::to_string(gap));
            next(i, row) = select(mine_first == wants_first, mine, other);
            passes.push_back(next);
            current = next;
        }
    }

    Func sorted("sorted");
    sorted(i, row) = current(i, row);
    sorted.split(row, group, lane, 8).reorder(lane, i, group).vectorize(lane).parallel(group);
    for (Func pass : passes) pass.compute_at(sorted, group).reorder_storage(row, i).reorder(row, i).vectorize(row, 8);

    Buffer<int16_t> values(count, rows);
    Buffer<uint8_t> positions(count, rows);
    sorted.realize({values, positions});
    digest("values", values);
    digest("positions", positions);

    bool agrees = true;
    for (int r = 0; r < rows; r++) {
        std::vector<int> order(count);
        for (int n = 0; n < count; n++) order[n] = n;
        std::sort(order.begin(), order.end(),
                  [&](int a, int b) { return std::pair(table(a, r), a) < std::pair(table(b, r), b); });
        for (int n = 0; n < count; n++) agrees = agrees && positions(n, r) == order[n];
    }
    confirm("equals a stable sort", agrees);

    Func quartiles("quartiles");
    quartiles(i, row) = values((count - 1) * i / 4, row);
    quartiles.bound(i, 0, 5).unroll(i);
    digest("quartiles", quartiles.realize({5, rows})[0]);
    return 0;
}
