// An edge-preserving recursive blur: forward and backward scans down the columns, a transpose, and the same again.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace compat;

namespace {

Var x("x"), y("y"), c("c");

Func blur_and_transpose(Func image, Func guide, Expr height, Expr decay) {
    Func keep("keep"), scanned("scanned"), transposed("transposed");
    keep(x, y) = pow(decay, 1 + 12 * abs(guide(x, y) - guide(x, y - 1)));

    RDom r(1, height - 1, "r");
    Expr back = height - 1 - r;
    scanned(x, y, c) = undef<float>();
    scanned(x, 0, c) = image(x, 0, c);
    scanned(x, r, c) = lerp(image(x, r, c), scanned(x, r - 1, c), keep(x, r));
    scanned(x, back, c) = lerp(scanned(x, back, c), scanned(x, back + 1, c), keep(x, back + 1));
    transposed(x, y, c) = scanned(y, x, c);

    Var xo("xo"), yo("yo"), xi("xi"), yi("yi");
    transposed.compute_root().tile(x, y, xo, yo, xi, yi, 8, 8).reorder(xi, yi, xo, c, yo).vectorize(xi).parallel(yo);
    keep.compute_at(transposed, yo).vectorize(x);
    scanned.compute_at(transposed, c);
    scanned.update(0).vectorize(x);
    for (int update : {1, 2}) scanned.update(update).reorder(x, r).vectorize(x);
    Func block = scanned.in(transposed);
    block.compute_at(transposed, xo).vectorize(x).unroll(y);
    block.in(transposed).compute_at(transposed, xo).reorder_storage(y, x, c).vectorize(y).unroll(x);
    return transposed;
}

} // namespace

int main() {
    ImageParam input(UInt(8), 3, "input");
    Param<float> sigma("sigma");
    Func image("image"), guide("guide");
    image(x, y, c) = input(x, y, c) / 255.0f;
    guide(x, y) = (image(x, y, 0) + image(x, y, 1) + image(x, y, 2)) / 3;

    Expr decay = exp(-std::sqrt(2.0f) / sigma);
    Func columns = blur_and_transpose(image, guide, input.height(), decay);
    Func blurred = blur_and_transpose(columns, lambda(x, y, guide(y, x)), input.width(), decay);

    sigma.set(9.0f);
    for (const auto &[width, height] : {std::pair{163, 109}, std::pair{8, 11}}) {
        input.set(photo({width, height, 3}, 33));
        Buffer<float> result = blurred.realize({width, height, input.get().channels()});
        digest("blurred", result);
    }
    input.reset();
    return 0;
}
