// Chooses a palette by k-means, then maps the photograph to it with Floyd-Steinberg error diffusion.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

int main() {
    const int width = 107, height = 79, colours = 7;
    Buffer<uint8_t> image = photo({width, height, 3}, 36);
    ImageParam palette(UInt(8), 2, "palette");
    Var x("x"), y("y"), c("c"), k("k"), row("row");

    RDom entry(0, colours, "entry"), all(0, width, 0, height, "all");
    Expr distance = u32(0);
    for (int channel = 0; channel < 3; channel++) {
        Expr difference = absd(image(x, y, channel), palette(channel, entry));
        distance += widening_mul(difference, difference);
    }
    Func nearest("nearest"), totals("totals"), centres("centres");
    nearest(x, y) = argmin(distance)[0];
    totals(k) = {0, 0, 0, 0};
    totals(clamp(nearest(all.x, all.y), 0, colours - 1)) +=
        Tuple(i32(image(all.x, all.y, 0)), i32(image(all.x, all.y, 1)), i32(image(all.x, all.y, 2)), 1);
    Expr members = totals(k)[3], total = mux(c, {totals(k)[0], totals(k)[1], totals(k)[2]});
    centres(c, k) = select(members > 0, u8((total + members / 2) / members), palette(c, k));

    Func per_row = totals.update().rfactor(all.y, row);
    per_row.compute_root().update().parallel(row, 8, TailStrategy::GuardWithIf);
    nearest.compute_at(per_row, row).vectorize(x, 8);
    totals.compute_root();

    Buffer<uint8_t> chosen = noise<uint8_t>({3, colours}, 37, 30, 180);
    for (int round = 0; round < 8; round++) {
        palette.set(chosen);
        chosen = centres.realize({3, colours});
    }
    palette.set(chosen);
    for (int n = 0; n < colours; n++) std::printf("colour %d %d %d\n", chosen(0, n), chosen(1, n), chosen(2, n));

    // Each pixel holds its palette index and the error that it passes on in each channel.
    Func diffused("diffused"), indices("indices");
    diffused(x, y) = {0, 0, 0, 0};
    std::vector<Expr> wanted;
    for (int channel = 0; channel < 3; channel++) {
        auto error = [&](int dx, int dy) { return Expr(diffused(all.x + dx, all.y + dy)[channel + 1]); };
        Expr carried = 7 * error(-1, 0) + 3 * error(1, -1) + 5 * error(0, -1) + error(-1, -1);
        wanted.push_back(clamp(image(all.x, all.y, channel) + carried / 16, 0, 255));
    }
    Expr best = Int(32).max();
    for (int n = 0; n < colours; n++) {
        Expr score = 0;
        for (int channel = 0; channel < 3; channel++) score += pow(wanted[channel] - palette(channel, n), 2);
        best = min(best, score * colours + n);
    }
    Expr pick = best % colours;
    diffused(all.x, all.y) = {pick, wanted[0] - palette(0, pick), wanted[1] - palette(1, pick),
                              wanted[2] - palette(2, pick)};
    indices(x, y) = u8(diffused(x, y)[0]);
    diffused.compute_root().vectorize(x, 8).update().unscheduled();
    indices.vectorize(x, 16);
    digest("indices", indices.realize({width, height})[0]);
    return 0;
}
