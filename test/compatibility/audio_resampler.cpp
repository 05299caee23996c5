// Q15 audio: a polyphase 3:2 resampler, a biquad with saturating state, and a fade, on interleaved stereo.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

int main() {
    const int frames = 4001, taps = 12, output_frames = frames * 3 / 2;
    Buffer<int16_t> pcm = noise<int16_t>({2, frames}, 8, -32768, 32767);
    Buffer<int16_t> bank = noise<int16_t>({taps, 3}, 9, -3000, 5000);
    Param<int16_t> volume("volume", 29000);
    Var c("c"), t("t");

    Func padded = BoundaryConditions::constant_exterior(pcm, i16(0));
    Func planar("planar");
    planar(t, c) = padded(c, t);

    RDom k(0, taps, "k");
    Func accumulator("accumulator"), resampled("resampled");
    accumulator(t, c) += widening_mul(bank(k, (2 * t) % 3), planar((2 * t) / 3 + k - taps / 2, c));
    resampled(t, c) = i16_sat(rounding_shift_right(accumulator(t, c), 14));

    RDom time(0, output_frames, "time");
    Func filtered("filtered");
    filtered(c, t) = i16(0);
    Expr forward = saturating_add(rounding_mul_shift_right(resampled(time, c), i16(21000), 15),
                                  mul_shift_right(resampled(time - 1, c), i16(-9000), 16));
    Expr feedback = saturating_sub(rounding_mul_shift_right(filtered(c, time - 1), i16(26000), 15),
                                   rounding_mul_shift_right(filtered(c, time - 2), i16(11000), 15));
    filtered(c, time) = saturating_add(forward, feedback);

    Func narrowed("narrowed"), output("output");
    Expr mid = halving_add(filtered(0, t), filtered(1, t)), side = halving_sub(filtered(0, t), filtered(1, t)) >> 1;
    narrowed(c, t) = select(c == 0, saturating_add(mid, side), saturating_sub(mid, side));
    Expr fade = u8_sat(min(t, output_frames - 1 - t));
    output(c, t) = lerp(i16(0), rounding_mul_shift_right(narrowed(c, t), volume, 15), fade);

    Var to("to"), ti("ti"), phase("phase");
    planar.compute_root().reorder(c, t).bound(c, 0, 2).unroll(c).vectorize(t, 16);
    resampled.compute_root().split(t, to, ti, 24).vectorize(ti, 8).parallel(c);
    accumulator.compute_at(resampled, to).vectorize(t, 8);
    accumulator.update().split(t, t, phase, 3).reorder(t, k, phase).unroll(phase).unroll(k, 2).vectorize(t, 8);
    filtered.compute_root().update().reorder(c, time).unroll(c);
    output.bound(c, 0, 2).unroll(c).vectorize(t, 16);
    output.output_buffer().dim(1).set_stride(2);

    Buffer<int16_t> result = output.realize({2, output_frames});
    digest("audio", result);
    volume.set(-32768);
    output.realize(result);
    digest("inverted", result);

    RDom all(result);
    std::printf("peak %d\n", evaluate<uint16_t>(maximum(abs(result(all.x, all.y)))));
    std::printf("energy %lld\n",
                static_cast<long long>(evaluate<int64_t>(sum(i64(result(all.x, all.y)) * result(all.x, all.y)))));
    return 0;
}
