// Cleans a binary mask by opening with a disc, then finds its exact distance transform and largest inscribed circle.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

int main() {
    const int width = 113, height = 89;
    Buffer<uint8_t> image = photo({width, height}, 35);
    Param<int> radius("radius");
    radius.set_range(0, 8);
    Var x("x"), y("y");

    Func mask("mask"), eroded("eroded"), opened("opened");
    mask(x, y) = BoundaryConditions::constant_exterior(image, 0)(x, y) > 105;
    RDom disc(-radius, 2 * radius + 1, -radius, 2 * radius + 1, "disc");
    disc.where(disc.x * disc.x + disc.y * disc.y <= radius * radius);
    eroded(x, y) = cast<bool>(true);
    eroded(x, y) = eroded(x, y) && mask(x + disc.x, y + disc.y);
    opened(x, y) = maximum(u8(eroded(x + disc.x, y + disc.y)));

    Func vertical("vertical"), squared("squared"), widest("widest");
    RDom down(0, height, "down"), along(-1, width + 2, "along");
    vertical(x, y) = select(opened(x, y) != 0, u16(1000), u16(0));
    vertical(x, down) = min(vertical(x, down), vertical(x, down - 1) + 1);
    vertical(x, height - 1 - down) = min(vertical(x, height - 1 - down), vertical(x, height - down) + 1);
    squared(x, y) = Int(32).max();
    squared(x, y) = min(squared(x, y), pow(i32(vertical(along, y)), 2) + pow(x - along, 2));
    RDom all(0, width, 0, height, "all");
    widest() = argmax(squared(all.x, all.y));

    Var xo("xo"), xi("xi");
    mask.compute_root().vectorize(x, 16);
    eroded.compute_root().vectorize(x, 16).update().reorder(x, disc.x, disc.y, y).vectorize(x, 16).parallel(y);
    vertical.compute_root().vectorize(x, 16).parallel(y);
    for (int update = 0; update < 2; update++)
        vertical.update(update).split(x, xo, xi, 16).reorder(xi, down, xo).vectorize(xi).parallel(xo);
    squared.compute_root().vectorize(x, 8);
    squared.update().split(x, xo, xi, 8, TailStrategy::GuardWithIf).reorder(xi, along, xo).vectorize(xi).parallel(y);

    Pipeline pipeline({squared, widest});
    Buffer<int> distances(width, height);
    auto at_x = Buffer<int>::make_scalar(), at_y = Buffer<int>::make_scalar(), best = Buffer<int>::make_scalar();
    for (int size : {0, 2, 6}) {
        radius.set(size);
        pipeline.realize({distances, at_x, at_y, best});
        digest("distances", distances);
        std::printf("circle at %d %d, squared radius %d\n", at_x(), at_y(), best());
    }
    return 0;
}
