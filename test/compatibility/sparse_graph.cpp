// Graph algorithms on an edge list: degrees, PageRank on compressed rows, shortest paths and a random-walk sanity
// check.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

int main() {
    const int nodes = 211, edges = 1499;
    Buffer<int> from = noise<int>({edges}, 55, 0, nodes - 1), to = noise<int>({edges}, 56, 0, nodes - 1);
    Buffer<uint16_t> cost = noise<uint16_t>({edges}, 57, 1, 99);
    std::sort(to.begin(), to.end());
    Var n("n");
    RDom e(0, edges, "e"), earlier(1, nodes, "earlier");
    RVar chunk("chunk"), within("within");
    Expr source = unsafe_promise_clamped(from(e), 0, nodes - 1), sink = unsafe_promise_clamped(to(e), 0, nodes - 1);

    Func outgoing("outgoing"), incoming("incoming"), starts("starts");
    outgoing(n) = {0, u16(0)};
    outgoing(source) = {outgoing(source)[0] + 1, max(outgoing(source)[1], cost(e))};
    incoming(n) = 0;
    incoming(sink) += 1;
    starts(n) = 0;
    starts(earlier) = starts(earlier - 1) + incoming(earlier - 1);
    outgoing.update().atomic().split(e, chunk, within, 100).parallel(chunk);
    incoming.compute_root().update().atomic().split(e, chunk, within, 64).parallel(chunk).vectorize(within, 8);

    Buffer<int> degree(nodes), first(nodes + 1);
    Buffer<uint16_t> dearest(nodes);
    Pipeline({outgoing, starts}).realize({degree, dearest, first});
    digest("degree", degree);
    digest("dearest", dearest);
    digest("first", first);

    // PageRank twice: pulling along compressed rows, and pushing along edges with atomic float additions.
    ImageParam rank(Float(32), 1, "rank");
    Func share("share"), pulled("pulled"), pushed("pushed");
    share(n) = 0.85f * rank(n) / max(degree(n), 1);
    RDom slot(0, edges, "slot");
    slot.where(slot >= first(n));
    slot.where(slot < first(n + 1));
    pulled(n) = 0.15f;
    pulled(n) += share(clamp(from(slot), 0, nodes - 1));
    pushed(n) = 0.15f;
    pushed(sink) += share(source);
    share.compute_root().vectorize(n, 8);
    pulled.update().parallel(n);
    pushed.update().atomic().parallel(e, 200);
    for (Func step : {pulled, pushed}) {
        Buffer<float> current(nodes);
        current.fill(1.0f);
        for (int round = 0; round < 15; round++) {
            rank.set(current);
            current = step.realize({nodes});
        }
        digest("rank", current);
    }

    // Bellman-Ford, with the rounds as the outer dimension of the domain.
    RDom relax(0, edges, 0, 12, "relax");
    Expr a = clamp(from(relax.x), 0, nodes - 1), b = clamp(to(relax.x), 0, nodes - 1);
    Func path("path");
    path(n) = {select(n == 0, u16(0), UInt(16).max()), -1};
    Expr candidate = saturating_add(path(a)[0], cost(relax.x));
    path(b) = select(candidate < path(b)[0], Tuple(candidate, a), Tuple(path(b)));
    Realization shortest = path.realize({nodes});
    digest("distance", shortest[0]);
    digest("previous", shortest[1]);

    // Sampling edges at random estimates their mean cost.
    Func draw("draw");
    draw(n) = {cost(random_int(3) % edges), random_float() < 0.25f};
    draw.compute_root().vectorize(n, 8).parallel(n, 100);
    RDom trial(0, 40000);
    int estimate = 0, hits = 0;
    evaluate(Tuple(sum(i32(draw(trial)[0])), sum(i32(draw(trial)[1]))), &estimate, &hits);
    const int total = evaluate<int>(sum(i32(cost(e))));
    confirm("the estimate is close", std::abs(estimate / 40000.0 - total / static_cast<double>(edges)) < 1.5);
    confirm("a quarter of the draws are below a quarter", std::abs(hits - 10000) < 800);
    return 0;
}
