// Fills in a sparse depth map by splatting it into a grid over space and brightness, blurring, and slicing.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace compat;

int main() {
    const int width = 173, height = 131, cell = 6, shades = 32;
    Buffer<uint8_t> guide_image = photo({width, height}, 17);
    Buffer<float> depth_image = noise<float>({width, height}, 18, 1, 4);
    Buffer<uint8_t> confidence = noise<uint8_t>({width, height}, 19, 0, 9);
    Var x("x"), y("y"), z("z"), c("c");

    Func guide = BoundaryConditions::repeat_edge(guide_image), depth = BoundaryConditions::repeat_edge(depth_image);
    Func known = BoundaryConditions::constant_exterior(confidence, 0);

    RDom r(-cell / 2, cell, -cell / 2, cell, "r");
    Expr px = x * cell + r.x, py = y * cell + r.y;
    Expr shade = (cast<int>(guide(px, py)) + shades / 2) / shades;
    Func grid("grid");
    grid(x, y, z, c) = 0.0f;
    grid(x, y, shade, c) += select(known(px, py) >= 7, mux(c, {depth(px, py) + shade, 1.0f}), 0.0f);

    Func blurred = grid;
    std::vector<Func> blurs;
    for (int axis : {2, 0, 1}) {
        Expr total = 0.0f;
        const int weights[] = {1, 4, 6, 4, 1};
        for (int tap = 0; tap < 5; tap++) {
            std::vector<Expr> at{x, y, z, c};
            at[axis] += tap - 2;
            total += weights[tap] * blurred(at) / 16;
        }
        Func next;
        next(x, y, z, c) = total;
        blurs.push_back(next);
        blurred = next;
    }

    Expr level = guide(x, y) / static_cast<float>(shades);
    Expr zi = cast<int>(guide(x, y) / shades), zf = fract(level);
    Expr xf = cast<float>(x % cell) / cell, yf = cast<float>(y % cell) / cell;
    auto plane = [&](Expr at) {
        return lerp(lerp(blurred(x / cell, y / cell, at, c), blurred(x / cell + 1, y / cell, at, c), xf),
                    lerp(blurred(x / cell, y / cell + 1, at, c), blurred(x / cell + 1, y / cell + 1, at, c), xf), yf);
    };
    Func sliced("sliced"), dense("dense");
    sliced(x, y, c) = lerp(plane(zi), plane(zi + 1), zf);
    dense(x, y) = sliced(x, y, 0) / (sliced(x, y, 1) + 0.001f);

    blurs[0].compute_root().reorder(c, z, x, y).parallel(y).vectorize(x, 8).unroll(c);
    grid.compute_at(blurs[0], y).reorder_storage(c, z, x, y).update().reorder(c, r.x, r.y, x, y).unroll(c);
    blurs[2].compute_root().reorder(c, x, y, z).parallel(z).vectorize(x, 8).unroll(c);
    blurs[1].store_at(blurs[2], z).compute_at(blurs[2], y).vectorize(x, 8);
    dense.parallel(y, 4).vectorize(x, 8);

    Buffer<float> result = dense.realize({width, height});
    digest("dense", result);
    return 0;
}
