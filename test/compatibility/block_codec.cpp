// The lossy core of an image codec: 8x8 integer DCT, quantisation, zigzag order, and reconstruction.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

int main() {
    const int width = 157, height = 99, blocks_x = (width + 7) / 8, blocks_y = (height + 7) / 8;
    Buffer<uint8_t> image = photo({width, height}, 31);
    Param<uint8_t> coarseness("coarseness");
    Var u("u"), v("v"), bx("bx"), by("by"), x("x"), y("y");

    Buffer<int16_t> basis(8, 8);
    basis.for_each_element([&](int n, int k) {
        const double value = std::cos((2 * n + 1) * k * 3.141592653589793 / 16) * (k == 0 ? std::sqrt(0.125) : 0.5);
        basis(n, k) = static_cast<int16_t>(std::lround(value * 4096));
    });
    Buffer<uint8_t> zigzag(64);
    for (int diagonal = 0, n = 0; diagonal < 15; diagonal++) {
        for (int i = std::max(0, diagonal - 7); i <= std::min(7, diagonal); i++) {
            const int column = diagonal % 2 == 0 ? i : diagonal - i;
            zigzag(n++) = static_cast<uint8_t>(column + 8 * (diagonal - column));
        }
    }

    // Transforms the second index and transposes, so that two passes cover a block.
    std::vector<Func> passes;
    auto pass = [&](Func block, bool inverse, int shift) {
        Expr total = 0;
        for (int n = 0; n < 8; n++) total += widening_mul(block(v, n, bx, by), inverse ? basis(u, n) : basis(n, u));
        Func result;
        result(u, v, bx, by) = i16_sat(rounding_shift_right(total, shift));
        passes.push_back(result);
        return result;
    };

    Func blocks("blocks"), quantised("quantised"), stream("stream"), restored("restored"), decoded("decoded");
    blocks(u, v, bx, by) = i16(BoundaryConditions::repeat_edge(image)(8 * bx + u, 8 * by + v)) - 128;
    Func spectrum = pass(pass(blocks, false, 10), false, 14);
    Expr step = i16(2 + (1 + u + v) * i32(coarseness) / 4), value = spectrum(u, v, bx, by);
    quantised(u, v, bx, by) = div_round_to_zero(value + select(value < 0, -(step / 2), step / 2), step);
    stream(u, bx, by) = quantised(zigzag(u) % 8, zigzag(u) / 8 % 8, bx, by);
    restored(u, v, bx, by) = quantised(u, v, bx, by) * step;
    Func pixels = pass(pass(restored, true, 10), true, 14);
    decoded(x, y) = u8_sat(pixels(x % 8, y % 8, x / 8, y / 8) + 128);

    Var xi("xi"), yi("yi");
    quantised.compute_root().bound(u, 0, 8).bound(v, 0, 8).vectorize(u).parallel(by);
    blocks.compute_at(quantised, bx).vectorize(u);
    passes[0].compute_at(quantised, bx).vectorize(v).unroll(u);
    stream.bound(u, 0, 64).vectorize(u, 8);
    decoded.tile(x, y, bx, by, xi, yi, 8, 8, TailStrategy::GuardWithIf).vectorize(xi).parallel(by);
    decoded.output_buffer().dim(0).set_min(0).dim(1).set_min(0);
    passes[2].compute_at(decoded, bx).vectorize(u, 8);

    Pipeline codec({stream, decoded});
    Buffer<int16_t> coefficients(64, blocks_x, blocks_y);
    Buffer<uint8_t> output(width, height);
    for (uint8_t setting : {0, 9, 80}) {
        coarseness.set(setting);
        codec.realize({coefficients, output});
        digest("coefficients", coefficients);
        digest("decoded", output);
        int worst = 0;
        output.for_each_value([&](uint8_t a, uint8_t b) { worst = std::max(worst, std::abs(a - b)); }, image);
        std::printf("largest error %d\n", worst);
    }
    return 0;
}
