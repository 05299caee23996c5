// An interactive colour grade whose tone curve and vignette, both costly C functions, are cached between frames.
#include "Halide.h"
#include "common.h"

#include <atomic>

using namespace Halide;
using namespace compat;

namespace {

std::atomic<int> curve_calls{0}, vignette_calls{0};

int falloff(int squared_distance, int strength) {
    vignette_calls++;
    return 255 * 4096 / (4096 + squared_distance * strength / 8);
}

} // namespace

extern "C" HALIDE_EXPORT_SYMBOL int cached_grading_curve(int level, int contrast) {
    curve_calls++;
    const int smooth = level * level * (765 - 2 * level) / (255 * 255);
    return level + (smooth - level) * contrast / 100;
}

extern "C" HALIDE_EXPORT_SYMBOL float cached_grading_stops(float stops) {
    return std::exp2(stops);
}

namespace {

HalideExtern_2(int, cached_grading_curve, int, int);
HalidePureExtern_1(float, cached_grading_stops, float);
HalideExtern_2(int, cached_grading_falloff, int, int);

} // namespace

int main() {
    const int width = 61, height = 47;
    ImageParam frame(UInt(8), 3, "frame");
    Param<int> contrast("contrast"), strength("strength");
    Param<float> exposure("exposure");
    Var x("x"), y("y"), c("c");

    Func curve("curve"), vignette("vignette"), graded("graded");
    curve(x) = saturating_cast<uint8_t>(cached_grading_curve(x, contrast));
    Expr squared_distance = pow(x - width / 2, 2) + pow(y - height / 2, 2);
    vignette(x, y) = cast<uint8_t>(cached_grading_falloff(squared_distance, strength));
    // Whole stops only, so the product is exact.
    Expr exposed = saturating_cast<uint8_t>(frame(x, y, c) * cached_grading_stops(exposure));
    graded(x, y, c) = lerp(cast<uint8_t>(0), curve(exposed), vignette(x, y));

    curve.compute_root().bound(x, 0, 256).memoize();
    vignette.compute_root().parallel(y).memoize();
    graded.vectorize(x, 8).parallel(c);

    Pipeline grade(graded);
    grade.set_jit_externs({{"cached_grading_falloff", JITExtern(falloff)}});

    struct Edit {
        const char *what;
        int seed, contrast, strength;
        float exposure;
        int rows;
    };
    const Edit session[] = {{"first_frame", 42, 60, 10, 0, height},
                            {"next_frame", 43, 60, 10, 0, height},
                            {"brighter", 43, 60, 10, 1, height},
                            {"more_contrast", 43, 90, 10, 1, height},
                            {"darker_corners", 43, 90, 40, -1, height},
                            {"undo_all", 42, 60, 10, 0, height},
                            {"cropped", 42, 60, 25, 0, 20}};
    for (const Edit &edit : session) {
        frame.set(photo({width, height, 3}, edit.seed));
        contrast.set(edit.contrast);
        strength.set(edit.strength);
        exposure.set(edit.exposure);
        Buffer<uint8_t> result = grade.realize({width, edit.rows, 3});
        digest(edit.what, result);
        std::printf("  computed %d curve points and %d vignette points\n", curve_calls.exchange(0),
                    vignette_calls.exchange(0));
    }
    return 0;
}
