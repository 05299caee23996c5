// Prices options by the Black-Scholes formula, recovers their volatility by Newton's method, and builds a binomial
// tree.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace compat;

namespace {

Expr normal_cdf(Expr z) {
    return 0.5f + 0.5f * erf(z * 0.70710678f);
}

// The price of a call on an asset worth 1, and its derivative by volatility.
Tuple black_scholes(Expr strike, Expr years, Expr rate, Expr volatility) {
    Expr spread = volatility * sqrt(years);
    Expr d1 = (rate * years - log(strike)) / spread + spread / 2;
    return {normal_cdf(d1) - strike * exp(-rate * years) * normal_cdf(d1 - spread),
            sqrt(years) * exp(-d1 * d1 / 2) * 0.39894228f};
}

} // namespace

int main() {
    const int options = 211, depth = 48;
    Buffer<float> book = noise<float>({options, 3}, 34, 0, 1);
    Param<float> rate("rate");
    rate.set(0.03f);
    Var i("i"), node("node");
    Expr strike = 0.85f + 0.3f * book(i, 0), years = 0.5f + 2 * book(i, 1), volatility = 0.2f + 0.3f * book(i, 2);

    Func call("call"), implied("implied");
    call(i) = black_scholes(strike, years, rate, volatility);
    RDom iteration(0, 6, "iteration");
    implied(i) = 0.35f;
    Tuple guess = black_scholes(strike, years, rate, implied(i));
    implied(i) = select(iteration >= 0, implied(i) - (guess[0] - call(i)[0]) / guess[1], implied(i));
    call.compute_root().vectorize(i, 8);
    implied.vectorize(i, 8).update().vectorize(i, 8, TailStrategy::GuardWithIf);

    Realization european = Pipeline({call, implied}).realize({options});
    digest("call", european[0]);
    digest("vega", european[1]);
    digest("implied", european[2]);

    // American puts, in double precision. Each level overwrites the one after it.
    Func market("market"), tree("tree"), put("put");
    Expr dt = cast<double>(years) / depth, up = exp(volatility * sqrt(dt)), growth = exp(rate * dt);
    market(i) = {up, (growth - 1 / up) / (up - 1 / up), 1 / growth};
    auto exercise = [&](Expr n, Expr at) { return max(strike - pow(market(i)[0], cast<double>(2 * n - at)), 0); };
    RDom r(0, depth, 0, depth, "r");
    r.where(r.x + r.y < depth);
    tree(i, node) = exercise(node, depth);
    Expr held = market(i)[2] * lerp(tree(i, r.x), tree(i, r.x + 1), market(i)[1]);
    tree(i, r.x) = max(held, exercise(r.x, depth - 1 - r.y));
    put(i) = tree(i, 0);

    Var block("block");
    put.split(i, block, i, 4).vectorize(i).parallel(block, 5);
    market.compute_at(put, block).vectorize(i);
    tree.compute_at(put, block).vectorize(i).update().reorder(i, r.x, r.y).vectorize(i);
    digest("american_put", put.realize({options})[0]);
    return 0;
}
