// Disparity from a stereo pair: census transform, Hamming costs, smoothing along scanlines, and the cheapest match.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

namespace {

Var x("x"), y("y"), d("d");

Func census(const Buffer<uint8_t> &image) {
    Func edged = BoundaryConditions::repeat_edge(image), signature;
    Expr bits = u32(0);
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            if (dx != 0 || dy != 0)
                bits += select(edged(x + dx, y + dy) < edged(x, y), u32(1 << (5 * dy + dx + 12)), u32(0));
    signature(x, y) = bits;
    edged.compute_root();
    signature.compute_root().vectorize(x, 8).parallel(y, 8);
    return signature;
}

} // namespace

int main() {
    const int width = 139, height = 61, range = 16;
    Buffer<uint8_t> left = photo({width, height}, 30), right(width, height);
    right.for_each_element([&](int px, int py) { right(px, py) = left(std::min(px + 3 + py / 16, width - 1), py); });

    Func left_bits = census(left), right_bits = census(right);
    Func cost("cost"), window("window");
    cost(d, x, y) = u8(popcount(left_bits(x, y) ^ right_bits(x - d, y)));
    RDom box(-1, 3, -1, 3, "box");
    window(d, x, y) = sum(u16(cost(d, x + box.x, y + box.y)));

    // A path pays a small penalty for each step of one level, from the left and from the right.
    RDom scan(0, range, 1, width - 1, "scan");
    Func paths[2];
    for (int side = 0; side < 2; side++) {
        Func path = paths[side];
        Expr at = side == 0 ? scan.y : width - 1 - scan.y, from = side == 0 ? at - 1 : at + 1;
        path(d, x, y) = window(d, x, y);
        Expr stepped = min(path(max(scan.x - 1, 0), from, y), path(min(scan.x + 1, range - 1), from, y));
        path(scan.x, at, y) = saturating_add(path(scan.x, at, y), min(path(scan.x, from, y), stepped + 30) / 2);
    }

    RDom level(0, range, "level");
    Func disparity("disparity");
    Tuple best = argmin(paths[0](level, x, y) + paths[1](level, x, y));
    disparity(x, y) = {u8(best[0]), best[1]};

    Var strip("strip");
    disparity.split(y, strip, y, 16).parallel(strip).vectorize(x, 8);
    cost.store_at(disparity, strip).compute_at(disparity, y).vectorize(d, 8);
    window.compute_at(disparity, y).vectorize(d, range);
    for (Func path : paths) {
        path.compute_at(disparity, y).vectorize(d, range);
        path.update().allow_race_conditions().vectorize(scan.x);
    }

    Realization result = disparity.realize({width, height});
    Buffer<uint8_t> map = result[0];
    digest("disparity", map);
    digest("cost", result[1]);
    int correct = 0;
    map.for_each_element([&](int px, int py) { correct += map(px, py) == 3 + py / 16; });
    confirm("nine in ten are right", correct * 10 > width * height * 9);
    return 0;
}
