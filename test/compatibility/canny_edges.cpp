// Canny edge detection in integers: smoothing, Sobel gradients, thinning, and hysteresis by sweeps in both directions.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

int main() {
    const int width = 181, height = 127;
    Buffer<uint8_t> image = photo({width, height}, 20);
    Param<uint16_t> low("low"), high("high");
    Var x("x"), y("y");

    Func in = BoundaryConditions::repeat_edge(image);
    Func smooth_x("smooth_x"), smooth("smooth"), gx("gx"), gy("gy"), strength("strength");
    smooth_x(x, y) = widening_add(in(x - 1, y), in(x + 1, y)) + widening_shift_left(in(x, y), 1);
    smooth(x, y) = u8(rounding_shift_right(smooth_x(x, y - 1) + 2 * smooth_x(x, y) + smooth_x(x, y + 1), 4));
    auto slope = [&](int dx, int dy, int ox, int oy) {
        return widening_sub(smooth(x + ox + dx, y + oy + dy), smooth(x + ox - dx, y + oy - dy));
    };
    gx(x, y) = slope(1, 0, 0, -1) + 2 * slope(1, 0, 0, 0) + slope(1, 0, 0, 1);
    gy(x, y) = slope(0, 1, -1, 0) + 2 * slope(0, 1, 0, 0) + slope(0, 1, 1, 0);
    strength(x, y) = abs(gx(x, y)) + abs(gy(x, y));

    Expr ax = abs(gx(x, y)), ay = abs(gy(x, y));
    Expr direction = select(5 * ay < 2 * ax, 0, 5 * ax < 2 * ay, 1, (gx(x, y) ^ gy(x, y)) >= 0, 2, 3);
    auto rival = [&](int dx, int dy) { return max(strength(x + dx, y + dy), strength(x - dx, y - dy)); };
    Func ridge("ridge"), grade("grade");
    ridge(x, y) = strength(x, y) >= mux(direction, {rival(1, 0), rival(0, 1), rival(1, 1), rival(1, -1)});
    grade(x, y) = u8(select(!ridge(x, y) || strength(x, y) < low, 0, strength(x, y) < high, 1, 2));

    Func linked("linked"), edges("edges");
    linked(x, y) = grade(x, y);
    RDom r(0, width, 0, height, "r");
    for (int step : {1, -1, 1, -1}) {
        Expr px = step > 0 ? r.x : width - 1 - r.x, py = step > 0 ? r.y : height - 1 - r.y;
        Expr seen =
            max(linked(px - step, py), linked(px - 1, py - step), linked(px, py - step), linked(px + 1, py - step));
        linked(px, py) = select(linked(px, py) == 1 && seen == 2, u8(2), linked(px, py));
    }
    edges(x, y) = linked(x, y) == 2;

    Var xo("xo"), yo("yo"), xi("xi"), yi("yi"), tile("tile");
    grade.compute_root().tile(x, y, xo, yo, xi, yi, 64, 24).fuse(xo, yo, tile).parallel(tile).vectorize(xi, 16);
    smooth.compute_at(grade, tile).vectorize(x, 16);
    smooth_x.store_at(grade, tile).compute_at(smooth, y).vectorize(x, 16);
    gx.compute_at(grade, tile).vectorize(x, 16);
    gy.compute_at(grade, tile).vectorize(x, 16).compute_with(gx, x);
    strength.store_at(grade, tile).compute_at(grade, yi).vectorize(x, 16);
    ridge.compute_at(grade, yi).vectorize(x, 16);
    linked.compute_root().vectorize(x, 16);
    for (int update = 0; update < linked.num_update_definitions(); update++) linked.update(update).unscheduled();
    edges.vectorize(x, 16);

    for (uint16_t threshold : {20, 90}) {
        low.set(threshold);
        high.set(static_cast<uint16_t>(threshold + 150));
        Buffer<bool> result = edges.realize({width, height});
        digest("edges", result);
    }
    return 0;
}
