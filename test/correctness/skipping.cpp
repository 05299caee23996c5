// Producers that a condition makes unused are not computed.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

struct Choice {
    Func p{"p"}, a{"a"}, b{"b"}, f{"f"};
    Param<bool> first{"first"};
    const Box box{{0, 9}, {0, 4}};

    Choice() {
        p(x, y) = x * y + 1;
        a(x, y) = p(x, y) + p(x, y + 1);
        b(x, y) = x - y;
    }
};

TEST_CASE_METHOD(Choice, "a parameter skips one arm's producers, and theirs") {
    const Target target = each_target();
    f(x, y) = select(first, a(x, y), b(x, y));
    for (Func each : {p, a, b, f}) spread(each.compute_root(), x, target);
    first.set(GENERATE(false, true));
    const Execution run = verify(f, target, box).execution();
    CHECK((run["a"].stores > 0) == first.get());
    CHECK((run["p"].stores > 0) == first.get());
    CHECK((run["b"].stores > 0) != first.get());
}

TEST_CASE_METHOD(Choice, "a condition on a loop outside the producer skips it in those iterations") {
    f(x, y) = mux(y, {a(x, y), b(x, y), 0, b(x, y) + 1});
    a.compute_at(f, y);
    b.compute_at(f, y);
    const Execution run = verify(f, host(), box).execution();
    CHECK((run["a"].stores == 9 && run["b"].stores == 18));
}

TEST_CASE_METHOD(Choice, "a window is not skipped in an iteration whose values a later one uses") {
    f(x, y) = select(y % 2 == 1, a(x, y) + a(x, y - 1), 0);
    const int slides = GENERATE(0, 1, 2);
    a.compute_at(f, y);
    p.compute_at(slides == 2 ? a : f, y);
    (slides == 0 ? a : p).store_root();
    verify(f, host(), box);
}

TEST_CASE_METHOD(Choice,
                 "a producer with any other use is computed, and one that is skipped gives no wild coordinate") {
    const Target target = each_target();
    const Buffer<int> table = noise(Int(32), {{0, 8}});
    f(x, y) = select(first, table(a(x, y) & 7) + b(x, y), 0) + b(x, y + 1);
    for (Func each : {a, b, f}) spread(each.compute_root(), x, target);
    first.set(false);
    const Execution run = verify(f, target, box).execution();
    CHECK((run["a"].stores == 0 && run["b"].stores > 0));
}

} // namespace
} // namespace heddle::test
