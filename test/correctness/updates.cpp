// Update definitions: sums, scans and histograms.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("a sum visits each point of its domain once") {
    const Target target = each_target();
    const Buffer<> in = noise(Int(32), {{-1, 20}, {0, 3}});
    const RDom r(-1, 5, 0, 3);
    Func f("f");
    f(x) += in(x + r.x, r.y);
    spread(f, x, target);
    spread(f.update(), x, target);
    CHECK(verify(f, target, {{0, 16}}).execution()["f"].stores == 16 + 16 * 15);
}

TEST_CASE("a domain is visited in order, x fastest") {
    const Target target = each_target();
    const RDom r(2, 3, -1, 4);
    Func f("f");
    f(x) = cast<uint32_t>(x);
    f(x) = f(x) * 31 + cast<uint32_t>(r.x + 10 * r.y);
    spread(f.update(), x, target);
    verify(f, target, {{0, 5}});
}

TEST_CASE("scans forwards and backwards") {
    const Target target = each_target();
    const Buffer<> in = noise(UInt(16), {{0, 10}, {0, 7}});
    const RDom r(1, 9);
    Func f("f");
    f(x, y) = in(x, y);
    f(r, y) += f(r - 1, y);
    f(9 - r, y) = f(9 - r, y) * 3 - f(10 - r, y);
    spread(f.update(0), y, target);
    spread(f.update(1), y, target);
    CHECK(verify(f, target, {{0, 10}, {0, 7}}).execution()["f"].stores == 70 + 2 * 63);
}

TEST_CASE("a histogram is as large as its index's type, however little of it is read") {
    const Target target = each_target();
    const Buffer<> in = noise(UInt(8), {{0, 90}, {0, 4}});
    const RDom r(0, 90);
    Func counts("counts"), f("f");
    counts(x, y) = 0;
    counts(in(r, y), y) += 1;
    f(x, y) = counts(x * 3, y);
    counts.compute_root();
    spread(counts.update(), y, target);
    CHECK(verify(f, target, {{10, 40}, {0, 4}}).execution()["counts"].largest_allocation >= 256 * 4);
}

TEST_CASE("updates that are pure in different dimensions") {
    const Target target = each_target();
    Func g("g"), f("f");
    g(x, y) = x + 100 * y;
    g(x, 3) = g(x, 9) * 2;
    g(-2, y) = g(12, y) + g(0, y);
    g(1, 1) = g(-2, 3);
    f(x, y) = g(x - 2, y);
    if (GENERATE(false, true)) g.compute_root();
    spread(f, y, target);
    verify(f, target, {{0, 5}, {0, 5}});
}

TEST_CASE("an unscheduled reduction is computed at its consumer's innermost loop") {
    const Target target = each_target();
    const Buffer<> in = noise(Int(16), {{0, 20}});
    const RDom r(0, 5);
    Func g("g"), f("f");
    g(x) += in(x + r);
    f(x) = g(x) * 2;
    spread(f, x, target);
    const Activity activity = verify(f, target, {{0, 16}}).execution()["g"];
    CHECK(activity.largest_allocation == 1);
    CHECK(activity.stores == 16 * 6);
}

TEST_CASE("a domain may be empty at run time") {
    const Target target = each_target();
    Param<int> count("count");
    ImageParam in(Int(32), 1, "in");
    const RDom r(0, count);
    Func f("f");
    f(x) = x;
    f(x) += in(r)*x;
    spread(f.update(), x, target);
    for (const int n : {0, 1, 5, -2}) {
        CAPTURE(n);
        count.set(n);
        in.set(noise(Int(32), {{0, std::max(n, 0)}}));
        CHECK(verify(f, target, {{0, 8}}).execution()["f"].stores == 8 + 8 * std::max(n, 0));
    }
}

TEST_CASE("a Func with no dimensions") {
    const Target target = each_target();
    const Buffer<> in = noise(Int(32), {{3, 11}});
    const RDom r(in);
    Func total("total"), f("f");
    total() += in(r);
    f(x) = in(x)-total() / 11;
    total.compute_root();
    spread(f, x, target);
    CHECK(verify(f, target, {{3, 11}}).execution()["total"].stores == 12);
}

} // namespace
} // namespace heddle::test
