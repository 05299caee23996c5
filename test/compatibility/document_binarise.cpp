// Binarises a scanned page by local mean and variance, taken from summed-area tables, with a run-time window size.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

int main() {
    ImageParam page(UInt(8), 2, "page");
    Param<int> radius("radius", 7, 1, 40);
    Var x("x"), y("y");

    Func padded = BoundaryConditions::constant_exterior(page, 0);
    Func table("table");
    table(x, y) = {u32(padded(x, y)), u64(widening_mul(padded(x, y), padded(x, y)))};
    RDom across(page.left(), page.width(), "across"), down(page.top(), page.height(), "down");
    table(across, y) += table(across - 1, y);
    table(x, down) += table(x, down - 1);

    Expr x0 = clamp(x - radius, page.left(), page.right()) - 1, x1 = clamp(x + radius, page.left(), page.right());
    Expr y0 = clamp(y - radius, page.top(), page.bottom()) - 1, y1 = clamp(y + radius, page.top(), page.bottom());
    auto box = [&](int i) { return i64(table(x1, y1)[i] - table(x0, y1)[i] - table(x1, y0)[i] + table(x0, y0)[i]); };
    Expr area = (x1 - x0) * (y1 - y0);
    Func moments("moments"), ink("ink"), bitmap("bitmap");
    moments(x, y) = {i32(box(0) / area), i32((box(1) * area - box(0) * box(0)) / (i64(area) * area))};
    Expr below = moments(x, y)[0] - padded(x, y);
    ink(x, y) = below > 2 && 4 * below * below > moments(x, y)[1];

    RDom bit(0, 8, "bit");
    bitmap(x, y) = u8(0);
    bitmap(x, y) = bitmap(x, y) | (u8(ink(page.left() + 8 * x + bit, y)) << u8(7 - bit));

    Var xo("xo"), xi("xi");
    table.compute_root().vectorize(x, 8).parallel(y, 16);
    table.update(0).parallel(y);
    table.update(1).split(x, xo, xi, 32, TailStrategy::GuardWithIf).reorder(xi, down, xo).vectorize(xi, 8).parallel(xo);
    ink.compute_at(bitmap, y).vectorize(x, 8);
    moments.compute_at(ink, x).vectorize(x);
    bitmap.update().unroll(bit).parallel(y);

    Buffer<uint8_t> scan = photo({251, 139}, 24);
    scan.set_min(-100, 1000);
    page.set(scan);
    Buffer<uint8_t> packed((scan.width() + 7) / 8, scan.height());
    packed.set_min(0, scan.top());
    for (int size : {1, 7, 40}) {
        radius.set(size);
        bitmap.realize(packed);
        digest("bitmap", packed);
    }
    return 0;
}
