#include "programs/programs.h"

namespace programs {
namespace {

TEST_CASE("matrices whose sizes are no multiple of the tile are multiplied") {
    const Target target = each_target();
    constexpr int rows = 21, columns = 39, depth = 35;
    const Buffer<float> a = with_noise(Buffer<float>(depth, rows), 1), b = with_noise(Buffer<float>(columns, depth), 1);

    Func left = BoundaryConditions::constant_exterior(a, 0), right = BoundaryConditions::constant_exterior(b, 0);
    Func total("total"), result("result");
    const RDom k(0, depth);
    total(x, y) += left(k, y) * right(x, k);
    result(x, y) = total(x, y);

    const RVar ko("ko"), ki("ki");
    total.update().split(k, ko, ki, 16);
    if (target.has_gpu_feature()) {
        result.gpu_tile(x, y, xi, yi, 16, 16);
        total.compute_at(result, x).gpu_threads(x, y).update().reorder(ki, x, y, ko).gpu_threads(x, y);
        for (Func staged : {left, right}) staged.compute_at(total, ko).gpu_threads(_0, _1);
    } else {
        const std::vector<VarOrRVar> order{xi, yi, ki, x, ko, y};
        total.compute_root().update().tile(x, y, xi, yi, 16, 4).reorder(order).vectorize(xi).unroll(yi).parallel(y);
    }

    Buffer<float> expected(columns, rows);
    expected.fill(0).for_each_element([&](int column, int row) {
        for (int i = 0; i < depth; i++) expected(column, row) += a(i, row) * b(column, i);
    });
    CHECK(mismatches<float>(result.realize({columns, rows}, target), expected, 1e-4) == 0);
}

} // namespace
} // namespace programs
