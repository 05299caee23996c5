// A corner detector written as a reusable library, whose callers decide later where its stages are computed.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

namespace {

Var x("x"), y("y");

class CornerDetector {
public:
    LoopLevel compute_level, store_level;
    Func response{"response"}, gx{"gx"}, gy{"gy"};
    Func xx{"xx"}, yy{"yy"}, xy{"xy"};

    explicit CornerDetector(Func image) {
        gx(x, y) = widening_sub(image(x + 1, y), image(x - 1, y));
        gy(x, y) = widening_sub(image(x, y + 1), image(x, y - 1));
        RDom r(-1, 3, -1, 3, "r");
        Expr a = gx(x + r.x, y + r.y), b = gy(x + r.x, y + r.y);
        xx(x, y) += widening_mul(a, a);
        yy(x, y) += widening_mul(b, b);
        xy(x, y) += widening_mul(a, b);
        Expr trace = i64(xx(x, y) + yy(x, y));
        response(x, y) = widening_mul(xx(x, y), yy(x, y)) - widening_mul(xy(x, y), xy(x, y)) - trace * trace / 25;

        response.compute_at(compute_level).store_at(store_level).vectorize(x, 4);
        for (Func f : {gx, gy}) f.compute_at(response, Var::outermost()).vectorize(x, 8);
        gy.compute_with(gx, y, {{x, LoopAlignStrategy::NoAlign}, {y, LoopAlignStrategy::AlignEnd}});
        for (Func f : {xx, yy, xy}) f.compute_at(response, y).vectorize(x, 4).update().vectorize(x, 4).unroll(r.x);
        yy.compute_with(xx, x);
        yy.update().compute_with(xx.update(), x);
    }
};

void detect(const Buffer<uint8_t> &picture, int plan) {
    Func edged = BoundaryConditions::repeat_edge(picture);
    Func soft("soft");
    soft(x, y) = rounding_halving_add(halving_add(edged(x - 1, y), edged(x + 1, y)), edged(x, y));
    CornerDetector detector(soft);
    Func response = detector.response;

    Func peaks("peaks"), marked("marked");
    RDom around(-1, 3, -1, 3, "around");
    peaks(x, y) = response(x, y) > 20000000 && response(x, y) == maximum(response(x + around.x, y + around.y));
    marked(x, y) = select(peaks(x, y), u8(255), soft(x, y) / 2);

    // The preview recomputes the softened image for itself, so that the detector's copy can stay local.
    Var xo("xo"), yo("yo"), xi("xi"), yi("yi"), tile("tile"), row("row");
    Func preview = soft.clone_in(marked);
    soft.compute_at(detector.compute_level).vectorize(x, 8);
    if (plan == 0) {
        detector.compute_level.set(LoopLevel::root());
        detector.store_level.set(LoopLevel::root());
        preview.compute_at(LoopLevel::inlined());
    } else if (plan == 1) {
        marked.tile(x, y, xo, yo, xi, yi, 32, 12).fuse(xo, yo, tile).parallel(tile).vectorize(xi, 8);
        detector.compute_level.set(LoopLevel(marked, tile));
        detector.store_level.set(LoopLevel(marked, tile));
        preview.compute_at(marked, yi).vectorize(x, 8);
        edged.in({soft, preview}).compute_at(marked, tile);
    } else {
        marked.split(y, yo, yi, 20).rename(yi, row).parallel(yo).vectorize(x, 8);
        detector.compute_level.set(LoopLevel(marked, row));
        detector.store_level.set(LoopLevel(marked, yo));
        preview.compute_at(marked, x).vectorize(x);
        detector.gx.in(detector.xy).compute_at(detector.xy, y).align_extent(x, 4).vectorize(x, 4);
    }
    marked.set_estimates({{0, 1920}, {0, 1080}});

    Buffer<uint8_t> result = marked.realize({picture.width(), picture.height()});
    digest("marked", result);
    std::printf("%d corners\n", static_cast<int>(std::count(result.begin(), result.end(), 255)));
}

} // namespace

int main() {
    Buffer<uint8_t> picture = photo({127, 73}, 59);
    for (int plan = 0; plan < 3; plan++) detect(picture, plan);
    return 0;
}
