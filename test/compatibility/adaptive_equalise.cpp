// Histogram equalisation, global and contrast-limited by tiles, of a crop of a photograph.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

int main() {
    Buffer<uint8_t> image = photo({240, 170}, 16);
    image.crop(0, 17, 199);
    image.crop(1, 9, 151);
    const int tile = 32, limit = 20;
    Var x("x"), y("y"), bin("bin"), tx("tx"), ty("ty"), part("part");

    RDom all(image), level(1, 255, "level");
    Func histogram("histogram"), cumulative("cumulative"), global("global");
    histogram(bin) = 0;
    histogram(image(all.x, all.y)) += 1;
    cumulative(bin) = histogram(0);
    cumulative(level) = cumulative(level - 1) + histogram(level);
    global(x, y) = u8(cumulative(image(x, y)) * 255 / (image.width() * image.height()));

    Func mirrored = BoundaryConditions::mirror_image(image);
    RDom inside(0, tile, 0, tile, "inside"), bins(0, 256, "bins");
    Func counts("counts"), excess("excess"), mapping("mapping"), local("local");
    counts(bin, tx, ty) = u16(0);
    counts(mirrored(tx * tile + inside.x - tile / 2, ty * tile + inside.y - tile / 2), tx, ty) += u16(1);
    excess(tx, ty) = sum(saturating_sub(counts(bins, tx, ty), u16(limit)));
    mapping(bin, tx, ty) = 0;
    mapping(bins, tx, ty) = mapping(bins - 1, tx, ty) + 256 * i32(min(counts(bins, tx, ty), limit)) + excess(tx, ty);
    auto mapped = [&](int dx, int dy) {
        return u8_sat(mapping(image(x, y), x / tile + dx, y / tile + dy) / (tile * tile));
    };
    Expr fx = u8(x % tile * (256 / tile)), fy = u8(y % tile * (256 / tile));
    local(x, y) = lerp(lerp(mapped(0, 0), mapped(1, 0), fx), lerp(mapped(0, 1), mapped(1, 1), fx), fy);

    RVar band("band"), line("line");
    Func partial = histogram.update().split(all.y, band, line, 16).rfactor(band, part);
    partial.compute_root().vectorize(bin, 8).update().parallel(part);
    histogram.compute_root().vectorize(bin, 8).update().reorder(bin, band).vectorize(bin, 8);
    cumulative.compute_root();
    global.parallel(y, 8).vectorize(x, 16);

    mapping.compute_root().parallel(ty).update().parallel(ty);
    counts.compute_at(mapping, tx).store_in(MemoryType::Stack).vectorize(bin, 16).update().unroll(inside.x, 4);
    excess.compute_at(mapping, tx);
    local.parallel(y).vectorize(x, 8);

    auto global_out = Buffer<uint8_t>::make_with_shape_of(image),
         local_out = Buffer<uint8_t>::make_with_shape_of(image);
    Pipeline({global, local}).realize({global_out, local_out});
    digest("global", global_out);
    digest("local", local_out);
    return 0;
}
