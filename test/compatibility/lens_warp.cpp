// Rotates a photograph and corrects barrel distortion with bicubic sampling, under each boundary condition.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace compat;

namespace {

Var x("x"), y("y"), c("c"), k("k");

Expr catmull_rom(Expr distance) {
    Expr t = abs(distance);
    return select(t < 1, (1.5f * t - 2.5f) * t * t + 1, t < 2, ((2.5f - 0.5f * t) * t - 4) * t + 2, 0.0f);
}

Func warp(Func source, Expr angle, Expr barrel, int width, int height) {
    Expr dx = (x - width / 2.0f) / width, dy = (y - height / 2.0f) / width;
    Expr zoom = width * (1 + barrel * (dx * dx + dy * dy));
    Func where("where"), weights("weights"), warped("warped");
    where(x, y) = {clamp(zoom * (dx * cos(angle) - dy * sin(angle)) + width / 2.0f, -width, 2 * width),
                   clamp(zoom * (dx * sin(angle) + dy * cos(angle)) + height / 2.0f, -height, 2 * height)};
    Expr sx = where(x, y)[0], sy = where(x, y)[1];
    weights(x, y, k) = {catmull_rom(sx - floor(sx) - k), catmull_rom(sy - floor(sy) - k)};
    RDom r(-1, 4, -1, 4, "r");
    Expr sample = source(cast<int>(floor(sx)) + r.x, cast<int>(floor(sy)) + r.y, c);
    warped(x, y, c) = sum(weights(x, y, r.x)[0] * weights(x, y, r.y)[1] * sample) / 255;

    Var xi("xi"), yi("yi");
    warped.bound(c, 0, 3).tile(x, y, xi, yi, 8, 4).reorder(xi, c, yi, x, y).vectorize(xi).parallel(y);
    where.compute_at(warped, x).vectorize(x);
    weights.compute_at(warped, yi).vectorize(x).unroll(k);
    return warped;
}

} // namespace

int main() {
    const int width = 43, height = 31;
    Buffer<uint8_t> image = photo({width, height, 3}, 32);
    Param<float> angle("angle"), barrel("barrel");
    angle.set(0.4f);
    barrel.set(0.35f);

    const Region frame{{0, width}, {0, height}};
    Func source = lambda(x, y, c, image(x, y, c));
    const std::pair<const char *, Func> conditions[] = {
        {"constant_exterior", BoundaryConditions::constant_exterior(source, cast<uint8_t>(40 * 2), frame)},
        {"repeat_edge", BoundaryConditions::repeat_edge(source, frame)},
        {"repeat_image", BoundaryConditions::repeat_image(source, frame)},
        {"mirror_image", BoundaryConditions::mirror_image(source, frame)},
        {"mirror_interior", BoundaryConditions::mirror_interior(source, frame)},
    };
    for (const auto &[name, bounded] : conditions) {
        Buffer<float> canvas(width + 18, height + 10, 3);
        canvas.translate({-9, -5, 0});
        warp(bounded, angle, barrel, width, height).realize(canvas);
        digest(name, canvas);
    }
    return 0;
}
