// Converts interleaved RGBA to NV12 video planes in one fused pass, and back to planar RGB.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

int main() {
    const int width = 202, height = 118;
    auto frame = Buffer<uint8_t>::make_interleaved(width, height, 4);
    fill_photo(frame, 25);
    ImageParam rgba(UInt(8), 3, "rgba");
    rgba.dim(0).set_stride(4);
    rgba.dim(2).set_stride(1).set_extent(4).set_min(0);
    Var x("x"), y("y"), c("c"), yo("yo"), yi("yi");

    Func luma("luma"), quarter("quarter"), chroma("chroma");
    Expr weighted = widening_mul(rgba(x, y, 0), u8(66)) + widening_mul(rgba(x, y, 1), u8(129)) +
                    widening_mul(rgba(x, y, 2), u8(25));
    luma(x, y) = u8(rounding_shift_right(weighted, 8)) + 16;
    quarter(x, y, c) = i16(halving_add(rounding_halving_add(rgba(2 * x, 2 * y, c), rgba(2 * x + 1, 2 * y, c)),
                                       rounding_halving_add(rgba(2 * x, 2 * y + 1, c), rgba(2 * x + 1, 2 * y + 1, c))));
    Expr r = quarter(x, y, 0), g = quarter(x, y, 1), b = quarter(x, y, 2);
    chroma(c, x, y) = u8_sat(((select(c == 0, 112 * b - 38 * r - 74 * g, 112 * r - 94 * g - 18 * b) + 128) >> 8) + 128);

    luma.split(y, yo, yi, 2, TailStrategy::RoundUp).vectorize(x, 16).parallel(yo);
    chroma.bound(c, 0, 2).unroll(c).split(y, yo, yi, 1, TailStrategy::RoundUp).vectorize(x, 16).parallel(yo);
    chroma.compute_with(luma, yo, LoopAlignStrategy::AlignStart);
    chroma.output_buffer().dim(1).set_stride(2);

    // Both planes live in one allocation with padded rows, as a video decoder would hand them over.
    const int pitch = 224;
    std::vector<uint8_t> memory(pitch * height * 3 / 2, 0xEE);
    const halide_dimension_t luma_shape[] = {{0, width, 1}, {0, height, pitch}};
    const halide_dimension_t chroma_shape[] = {{0, 2, 1}, {0, width / 2, 2}, {0, height / 2, pitch}};
    Buffer<uint8_t> luma_plane(memory.data(), 2, luma_shape);
    Buffer<uint8_t> chroma_plane(memory.data() + pitch * height, 3, chroma_shape);
    rgba.set(frame);
    Pipeline({luma, chroma}).realize({luma_plane, chroma_plane});
    digest("luma", luma_plane);
    digest("chroma", chroma_plane);
    digest("with_padding", Buffer<uint8_t>(memory.data(), pitch, height * 3 / 2));

    Func rgb("rgb");
    Expr bright = 298 * (i32(luma_plane(x, y)) - 16);
    Expr u = i32(chroma_plane(0, x / 2, y / 2)) - 128, v = i32(chroma_plane(1, x / 2, y / 2)) - 128;
    rgb(x, y, c) = saturating_cast<uint8_t>((bright + mux(c, {409 * v, -100 * u - 208 * v, 516 * u}) + 128) / 256);
    rgb.bound(c, 0, 3).reorder(c, x, y).unroll(c).vectorize(x, 16).parallel(y, 7);
    Buffer<uint8_t> decoded = rgb.realize({width, height, 3});
    digest("decoded", decoded);
    digest("decoded_green", decoded.sliced(2, 1));
    return 0;
}
