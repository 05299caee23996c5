// Develops a 10-bit GRBG sensor image: hot pixel removal, edge-directed demosaic, colour matrix and tone curve.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

namespace {

Var x("x"), y("y"), c("c");

Expr average(Expr a, Expr b) {
    return rounding_halving_add(a, b);
}

Func mosaic(Expr top_left, Expr top_right, Expr bottom_left, Expr bottom_right) {
    Func top, bottom, whole;
    Func a = lambda(x, y, top_left), b = lambda(x, y, top_right);
    Func d = lambda(x, y, bottom_left), e = lambda(x, y, bottom_right);
    top(x, y) = select(x % 2 == 0, a(x / 2, y), b(x / 2, y));
    bottom(x, y) = select(x % 2 == 0, d(x / 2, y), e(x / 2, y));
    whole(x, y) = select(y % 2 == 0, top(x, y / 2), bottom(x, y / 2));
    return whole;
}

} // namespace

int main() {
    Buffer<uint16_t> sensor = noise<uint16_t>({230, 150}, 3, 0, 1023);
    sensor.set_min(-12, -10);

    Func clean("clean"), plane("plane");
    Expr brightest = max(sensor(x - 2, y), sensor(x + 2, y), sensor(x, y - 2), sensor(x, y + 2));
    clean(x, y) = min(sensor(x, y), brightest);
    plane(x, y, c) = i16(
        mux(c, {clean(2 * x, 2 * y), clean(2 * x + 1, 2 * y), clean(2 * x, 2 * y + 1), clean(2 * x + 1, 2 * y + 1)}));
    Func gr = lambda(x, y, plane(x, y, 0)), r = lambda(x, y, plane(x, y, 1));
    Func b = lambda(x, y, plane(x, y, 2)), gb = lambda(x, y, plane(x, y, 3));

    Func g_at_r("g_at_r"), g_at_b("g_at_b");
    g_at_r(x, y) = select(absd(gr(x, y), gr(x + 1, y)) < absd(gb(x, y - 1), gb(x, y)), average(gr(x, y), gr(x + 1, y)),
                          average(gb(x, y - 1), gb(x, y)));
    g_at_b(x, y) = select(absd(gb(x - 1, y), gb(x, y)) < absd(gr(x, y), gr(x, y + 1)), average(gb(x - 1, y), gb(x, y)),
                          average(gr(x, y), gr(x, y + 1)));
    Func dr = lambda(x, y, r(x, y) - g_at_r(x, y)), db = lambda(x, y, b(x, y) - g_at_b(x, y));

    Func green = mosaic(gr(x, y), g_at_r(x, y), g_at_b(x, y), gb(x, y));
    Func red = mosaic(average(dr(x - 1, y), dr(x, y)), dr(x, y), average(dr(x, y), dr(x - 1, y + 1)),
                      average(dr(x, y), dr(x, y + 1)));
    Func blue = mosaic(average(db(x, y - 1), db(x, y)), average(db(x, y), db(x + 1, y - 1)), db(x, y),
                       average(db(x, y), db(x + 1, y)));
    Func rgb("rgb");
    rgb(x, y, c) = green(x, y) + mux(c, {red(x, y), i16(0), blue(x, y)});

    int16_t coefficients[3][3] = {{420, -130, -34}, {-60, 370, -54}, {10, -150, 396}};
    Buffer<int16_t> matrix(coefficients);
    Expr mixed = 0;
    for (int i = 0; i < 3; i++) mixed += widening_mul(matrix(i, c), rgb(x, y, i));
    Func curve("curve"), developed("developed");
    curve(x) = u8_sat(x * 340 / (x + 341));
    developed(x, y, c) = curve(clamp(i16(mixed / 256), 0, 1023));

    Var xo("xo"), yo("yo"), xi("xi"), yi("yi"), strip("strip");
    developed.bound(c, 0, 3).align_bounds(x, 2).align_bounds(y, 2);
    developed.tile(x, y, xo, yo, xi, yi, 16, 2, TailStrategy::RoundUp).reorder(xi, c, yi, xo, yo);
    developed.vectorize(xi).unroll(c).split(yo, strip, yo, 13).parallel(strip);
    rgb.compute_at(developed, xo).reorder(c, x, y).vectorize(x).unroll(c).unroll(y);
    curve.compute_root();
    plane.store_at(developed, strip).compute_at(developed, yo).fold_storage(y, 4);
    plane.reorder(c, x, y).unroll(c).vectorize(x, 8);
    g_at_r.compute_at(developed, yo).vectorize(x, 8);
    g_at_b.compute_at(developed, yo).vectorize(x, 8);

    Buffer<uint8_t> result = developed.realize({208, 130, 3});
    digest("developed", result);
    return 0;
}
