// One attention head with keys in float16 and values in bfloat16, a causal mask, and a one-pass softmax.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

int main() {
    const int tokens = 37, depth = 24;
    Buffer<float> query = noise<float>({depth, tokens}, 53, -1, 1), raw = noise<float>({depth, tokens, 2}, 54, -2, 2);
    Var d("d"), t("t"), s("s");

    Func cache("cache");
    cache(d, t) = {f16(raw(d, t, 0)), cast<bfloat16_t>(raw(d, t, 1))};
    cache.vectorize(d, 8);
    Realization stored = cache.realize({depth, tokens});
    Buffer<float16_t> keys = stored[0];
    Buffer<bfloat16_t> values = stored[1];
    digest("keys", keys);
    digest("values", values);
    confirm("the host rounds alike", keys(5, 7).to_bits() == float16_t(raw(5, 7, 0)).to_bits() &&
                                         values(5, 7).to_bits() == bfloat16_t(raw(5, 7, 1)).to_bits());

    RDom k(0, depth, "k"), r(0, tokens, "r");
    r.where(r <= t);
    Func score("score"), running("running"), attended("attended");
    score(s, t) += query(k, t) * f32(keys(k, s));

    // The largest score so far, the total weight, and the weighted sum.
    running(d, t) = {-1e30f, 0.0f, 0.0f};
    Expr logit = score(r, t) / sqrt(f32(depth)), top = max(running(d, t)[0], logit);
    Expr shrink = exp(max(running(d, t)[0] - top, -80.0f)), weight = exp(logit - top);
    running(d, t) = {top, running(d, t)[1] * shrink + weight, running(d, t)[2] * shrink + weight * f32(values(d, r))};
    attended(d, t) = running(d, t)[2] / running(d, t)[1];

    Var lane("lane");
    RVar ko("ko"), ki("ki");
    attended.compute_root().vectorize(d, 8).parallel(t, 4);
    running.compute_at(attended, d).vectorize(d).update().vectorize(d);
    score.compute_root().parallel(t);
    Func partial = score.update().split(k, ko, ki, 8).rfactor(ki, lane);
    partial.compute_at(score, s).reorder_storage(lane, s, t).vectorize(lane).update().vectorize(lane).unroll(ko);
    Buffer<float> result = attended.realize({depth, tokens});
    digest("attended", result);

    // Layer normalisation and an activation, exactly and with the fast approximations.
    Func spread("spread"), exact("exact"), gap("gap");
    spread(t) = sum(pow(result(k, t), 2)) / depth + 0.01f;
    Expr z = result(d, t) / sqrt(spread(t)), quick = result(d, t) * fast_inverse_sqrt(spread(t));
    exact(d, t) = z / (1 + exp(-z)) + log(1 + z * z) * sin(z) + pow(2 + cos(z), 0.7f);
    Expr rough = quick * fast_inverse(1 + fast_exp(-quick)) + fast_log(1 + quick * quick) * fast_sin(quick) +
                 fast_pow(2 + fast_cos(quick), 0.7f);
    gap(d, t) = abs(rough - exact(d, t));
    spread.compute_root();
    exact.compute_root().vectorize(d, 8);
    gap.compute_root().vectorize(d, 8);
    digest("activated", exact.realize({depth, tokens})[0]);
    RDom all(result);
    confirm("the fast forms are close", evaluate<float>(maximum(gap(all.x, all.y))) < 0.05f);

    // Rounding modes for an 8-bit cache. Every step is exact, and many of the values are ties.
    Func rounded("rounded");
    Expr scaled = strict_float(f32(values(d, t)) * 32.0f);
    rounded(d, t, s) = i8_sat(mux(s, {round(scaled), floor(scaled), ceil(scaled), trunc(scaled)}));
    rounded.bound(s, 0, 4).reorder(s, d, t).unroll(s).vectorize(d, 8);
    digest("rounded", rounded.realize({depth, tokens, 4})[0]);

    // Screening a cache for overflow needs floats that keep their special values.
    keys(0, 0) = float16_t::make_infinity();
    keys(1, 3) = float16_t::make_negative_infinity();
    keys(9, 30) = float16_t::make_nan();
    keys(2, 2) = float16_t::make_zero();
    Expr key = f32(keys(all.x, all.y));
    Func health("health");
    health() = {sum(i32(is_nan(key))), sum(i32(is_inf(key))), sum(i32(is_finite(key))),
                sum(i32(reinterpret<uint16_t>(keys(all.x, all.y)) >> 15))};
    Realization counts =
        health.realize(std::vector<int>{}, get_jit_target_from_environment().with_feature(Target::StrictFloat));
    std::printf("%d NaN, %d infinite, %d finite, %d negative\n", counts[0].as<int>()(), counts[1].as<int>()(),
                counts[2].as<int>()(), counts[3].as<int>()());
    return 0;
}
