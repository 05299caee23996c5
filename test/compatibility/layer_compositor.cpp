// Composites optional layers over planar or interleaved pixels. Layers that are switched off must cost nothing.
#include "Halide.h"
#include "common.h"

#include <atomic>

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

namespace {
std::atomic<bool> layer_ran[2];
bool refused = false;
} // namespace

extern "C" HALIDE_EXPORT_SYMBOL uint8_t layer_compositor_note(int layer, uint8_t value) {
    layer_ran[layer] = true;
    return value;
}

namespace {
HalideExtern_2(uint8_t, layer_compositor_note, int, uint8_t);
} // namespace

int main() {
    ImageParam base(UInt(8), 3, "base");
    Param<bool> with_glow("with_glow");
    Param<uint8_t> grid_opacity("grid_opacity");
    Param<int> mode("mode");
    Var x("x"), y("y"), c("c"), yo("yo"), yi("yi");

    Func edged = BoundaryConditions::repeat_edge(base);
    Func highlights("highlights"), glow("glow"), grid("grid"), lit("lit"), output("output");
    highlights(x, y, c) = layer_compositor_note(0, saturating_sub(edged(x, y, c), u8(110)));
    RDom r(-2, 5, -1, 3, "r");
    glow(x, y, c) = u8(sum(u16(highlights(x + r.x, y + r.y, c))) / 15);
    grid(x, y) = layer_compositor_note(1, select(x % 10 == 0 || y % 10 == 0, u8(255), u8(0)));

    Expr under = base(x, y, c), over = glow(x, y, c);
    Expr screened = 255 - u8(widening_mul(255 - under, 255 - over) / 255);
    Expr blended = select(mode == 0, saturating_add(under, over), mode == 1, screened, absd(under, over));
    lit(x, y, c) = select(with_glow, blended, under);
    output(x, y, c) = select(grid_opacity > 0, lerp(lit(x, y, c), grid(x, y), grid_opacity), lit(x, y, c));

    OutputImageParam out = output.output_buffer();
    base.dim(0).set_stride(Expr());
    out.dim(0).set_stride(Expr());
    Expr planar = base.dim(0).stride() == 1 && out.dim(0).stride() == 1;
    Expr packed =
        base.dim(0).stride() == 3 && base.dim(2).stride() == 1 && out.dim(0).stride() == 3 && out.dim(2).stride() == 1;

    output.bound(c, 0, 3).reorder(x, c, y).split(y, yo, yi, 8, TailStrategy::GuardWithIf).parallel(yo);
    Stage rows = output.specialize(planar);
    rows.specialize(out.width() >= 32).vectorize(x, 32);
    rows.specialize(out.width() >= 4).vectorize(x, 4);
    output.specialize(packed).reorder(c, x).unroll(c).vectorize(x, 16, TailStrategy::GuardWithIf);
    output.specialize_fail("pixels must be planar or packed");
    lit.compute_at(output, yi).vectorize(x, 8, TailStrategy::GuardWithIf);
    lit.specialize(with_glow).specialize(mode == 0);
    glow.compute_at(output, yo).vectorize(x, 8);
    highlights.compute_root();
    grid.compute_at(output, yo);
    output.jit_handlers().custom_error = [](JITUserContext *, const char *message) {
        refused = std::strstr(message, "pixels must be planar or packed") != nullptr;
    };

    int trial = 0;
    for (int width : {71, 9, 3}) {
        for (bool interleaved : {false, true}) {
            Buffer<uint8_t> image =
                interleaved ? Buffer<uint8_t>::make_interleaved(width, 29, 3) : Buffer<uint8_t>(width, 29, 3);
            fill_photo(image, 52);
            auto result = Buffer<uint8_t>::make_with_shape_of(image);
            base.set(image);
            for (int repeat = 0; repeat < 3; repeat++, trial++) {
                with_glow.set(trial % 4 != 1);
                grid_opacity.set(trial % 5 < 2 ? 0 : 90);
                mode.set(trial % 3);
                output.realize(result);
                std::printf("glow ran %d, grid ran %d: ", layer_ran[0].exchange(false), layer_ran[1].exchange(false));
                digest(interleaved ? "packed" : "planar", result);
            }
        }
    }

    Buffer<uint8_t> mismatched(3, 29, 3);
    Callable direct = output.compile_to_callable({base, with_glow, grid_opacity, mode});
    Buffer<uint8_t> packed_image = base.get();
    const int status = direct(packed_image, true, uint8_t{0}, 0, mismatched);
    confirm("mixed layouts are refused", status != 0 && refused);
    return 0;
}
