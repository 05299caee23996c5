// Joins two photographs along a slanted seam by blending their Laplacian pyramids.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace compat;

namespace {

constexpr int levels = 4;
Var x("x"), y("y"), c("c");

Func downsample(Func f) {
    Func rows, both;
    rows(x, y, _) = (f(x, 2 * y - 1, _) + 3 * (f(x, 2 * y, _) + f(x, 2 * y + 1, _)) + f(x, 2 * y + 2, _)) / 8;
    both(x, y, _) =
        (rows(2 * x - 1, y, _) + 3 * (rows(2 * x, y, _) + rows(2 * x + 1, y, _)) + rows(2 * x + 2, y, _)) / 8;
    both.compute_root().vectorize(x, 8).parallel(y, 8, TailStrategy::GuardWithIf);
    rows.compute_at(both, y).vectorize(x, 8);
    return both;
}

Func upsample(Func f) {
    Func columns, both;
    columns(x, y, _) = lerp(f(x / 2, y, _), f(x / 2 - 1 + 2 * (x % 2), y, _), 0.25f);
    both(x, y, _) = lerp(columns(x, y / 2, _), columns(x, y / 2 - 1 + 2 * (y % 2), _), 0.25f);
    return both;
}

std::vector<Func> gaussian_pyramid(Func base) {
    std::vector<Func> pyramid{base};
    for (int level = 1; level < levels; level++) pyramid.push_back(downsample(pyramid.back()));
    return pyramid;
}

Func as_float(const Buffer<uint8_t> &image) {
    Func result;
    result(_) = BoundaryConditions::mirror_interior(image)(_) / 255.0f;
    return result.compute_root();
}

} // namespace

int main() {
    const int width = 149, height = 103;
    const std::vector<Func> left = gaussian_pyramid(as_float(photo({width, height, 3}, 2)));
    const std::vector<Func> right = gaussian_pyramid(as_float(photo({width, height, 3}, 13)));
    const std::vector<Func> mask = gaussian_pyramid(lambda(x, y, select(3 * x + y > 2 * width, 1.0f, 0.0f)));

    Func blended[levels];
    for (int level = levels - 1; level >= 0; level--) {
        Expr a = left[level](x, y, c), b = right[level](x, y, c), coarse = 0.0f;
        if (level + 1 < levels) {
            a -= upsample(left[level + 1])(x, y, c);
            b -= upsample(right[level + 1])(x, y, c);
            coarse = upsample(blended[level + 1])(x, y, c);
        }
        blended[level](x, y, c) = coarse + lerp(a, b, mask[level](x, y));
    }

    Var yo("yo"), yi("yi");
    Func output = blended[0];
    output.bound(c, 0, 3).reorder(x, c, y).split(y, yo, yi, 16).parallel(yo).vectorize(x, 8);
    blended[1].store_at(output, yo).compute_at(output, yi).vectorize(x, 4);
    for (int level = 2; level < levels; level++) blended[level].compute_root().parallel(c);

    digest("blended", output.realize({width, height, 3})[0]);
    return 0;
}
