// Solves linear systems in the caller's own buffer: Gauss-Jordan elimination with row swaps, then red-black relaxation.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace compat;

namespace {

void eliminate() {
    const int n = 23, columns = n + 3;
    Buffer<double> original = noise<double>({columns, n}, 44, -1, 1), system = original.copy();
    ImageParam matrix(Float(64), 2, "matrix");
    Param<int> k("k", 0, 0, n - 1), pivot("pivot", 0, 0, n - 1);
    Var x("x"), y("y");

    RDom below(k, n - k, "below");
    Func search("search");
    search() = argmax(abs(matrix(k, below)));

    Func step("step");
    step(x, y) = undef<double>();
    step(x, scatter(k, pivot)) = gather(step(x, pivot), step(x, k));
    RDom right(k + 1, columns - k - 1, "right");
    step(right, k) /= step(k, k);
    RDom rest(k + 1, columns - k - 1, 0, n, "rest");
    rest.where(rest.y != k);
    step(rest.x, rest.y) -= step(k, rest.y) * step(rest.x, k);
    step.update(0).vectorize(x, 4, TailStrategy::GuardWithIf);
    step.update(1).allow_race_conditions().vectorize(right, 4);
    step.update(2).allow_race_conditions().vectorize(rest.x, 4).parallel(rest.y, 8);

    matrix.set(system);
    std::printf("pivots");
    for (int column = 0; column < n; column++) {
        k.set(column);
        Buffer<int> found = search.realize()[0];
        pivot.set(found());
        std::printf(" %d", pivot.get());
        step.realize(system);
    }
    std::printf("\n");
    Buffer<double> solutions = system.cropped(0, n, columns - n);
    digest("solutions", solutions);

    RDom term(0, n), check(solutions);
    Func residual("residual");
    residual(x, y) = sum(original(term, y) * solutions(x, term)) - original(x, y);
    confirm("they solve the system", evaluate<double>(maximum(abs(residual(check.x, check.y)))) < 1e-9);
}

void relax() {
    Buffer<float> plate(45, 38);
    plate.fill(0.0f);
    plate.sliced(1, 0).fill(1.0f);
    plate.sliced(0, 44).fill(-0.5f);
    Var x("x"), y("y");

    Func sweep("sweep");
    sweep(x, y) = undef(Float(32));
    for (int colour = 0; colour < 2; colour++) {
        RDom r(1, plate.width() - 2, 1, plate.height() - 2);
        r.where((r.x + r.y) % 2 == colour);
        Expr mean = (sweep(r.x - 1, r.y) + sweep(r.x + 1, r.y) + sweep(r.x, r.y - 1) + sweep(r.x, r.y + 1)) / 4;
        sweep(r.x, r.y) += 1.5f * (mean - sweep(r.x, r.y));
        sweep.update(colour).allow_race_conditions().parallel(r.y);
    }
    for (int round = 0; round < 40; round++) sweep.realize(plate);
    digest("plate", plate);

    // Stamps a disc, and leaves every other pixel as it was.
    Func stamp("stamp");
    stamp(x, y) = select(pow(x - 20, 2) + pow(y - 15, 2) < 90, 2.0f + x / 8.0f, undef<float>());
    stamp.vectorize(x, 8);
    stamp.realize(plate);
    digest("stamped", plate);
}

} // namespace

int main() {
    eliminate();
    relax();
    return 0;
}
