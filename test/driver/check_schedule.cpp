#include "driver/checks.h"
#include "support/targets.h"

#include <heddle/check_schedule.h>

namespace heddle::test {
namespace {

template <typename Action>
ScheduleMismatch mismatch_of(Action action) {
    try {
        action();
    } catch (const ScheduleMismatch &mismatch) {
        return mismatch;
    }
    return {"nothing differed", {}, "", {}};
}

/// A vector's lanes lose each other's counts in bin 2, and only there.
struct Histogram {
    Histogram() {
        const int samples[] = {0, 1, 2, 3, 2, 2, 4, 5};
        std::ranges::copy(samples, in.data());
        bins(x) = 0;
        bins(clamp(in(r), 0, 7)) += 1;
        pairs(x) = Tuple(x, bins(x) + bins(x + 1));
        out(x) = pairs(x)[1] * 10;
        pairs.compute_root();
    }

    void plant_race() { bins.update().allow_race_conditions().vectorize(r, 4); }

    Buffer<int> in{8};
    Var x{"x"};
    RDom r{0, 8};
    Func bins{"bins"}, pairs{"pairs"}, out{"out"};
};

TEST_CASE_METHOD(Histogram, "check_schedule passes a sound schedule, and fills the caller's buffers") {
    bins.compute_root().update().atomic().parallel(r, 2);
    out.vectorize(x, 4);
    CHECK_NOTHROW(check_schedule(out, {6}, host()));
    CHECK_NOTHROW(check_schedule(out, {0}, host()));
    CHECK_NOTHROW(check_schedule(Pipeline({pairs, out}), {5}, host()));
    Buffer<int> part(3);
    part.set_min(1);
    check_schedule(out, part, host());
    CHECK(values_of(part) == std::vector{40, 40, 20});
}

TEST_CASE_METHOD(Histogram, "check_schedule names the first Func that is wrong, and where") {
    std::vector<Target> targets{host()};
    SECTION("at the root") {
        bins.compute_root();
    }
    SECTION("inside its consumer's loop") {
        bins.compute_at(pairs, x);
    }
    SECTION("in a kernel") {
        bins.compute_root().update().gpu_single_thread();
        targets = gpu_targets();
    }
    plant_race();
    for (const Target &target : targets) {
        const ScheduleMismatch found = mismatch_of([&] { check_schedule(out, {6}, target); });
        CHECK(found.func() == bins.name());
        CHECK(found.point() == std::vector{2});
        CHECK_THAT(found.what(), ContainsSubstring("check_schedule.cpp:") &&
                                     ContainsSubstring(bins.name() + "(2) is 2, but its definition gives 3") &&
                                     ContainsSubstring(out.name() + "(1) is 30, but its definition gives 40") &&
                                     ContainsSubstring("allow_race_conditions"));
    }
}

TEST_CASE_METHOD(Histogram, "check_schedule allows what the Tolerance does, and no more") {
    bins.compute_root();
    plant_race();
    CHECK_NOTHROW(check_schedule(out, {6}, host(), {.absolute = 10}));
    CHECK(mismatch_of([&] { check_schedule(out, {6}, host(), {.absolute = 9}); }).func() == "out");
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { check_schedule(out, {6}, host(), {.absolute = -1}); }),
               ContainsSubstring("negative"));
}

TEST_CASE("check_schedule takes a regrouped float sum for the same, unless asked to be exact") {
    Buffer<float> in(1000, 9);
    in.fill([](int x, int y) { return std::sin(static_cast<float>(x * (y + 1))); });
    const Var y;
    const RDom r(0, 1000);
    Func total("total");
    total(y) += in(r, y);
    total.update().vectorize(r, 8);
    CHECK_NOTHROW(check_schedule(total, {9}, host()));
    CHECK(mismatch_of([&] { check_schedule(total, {9}, host(), {.relative = 0}); }).func() == "total");
}

TEST_CASE("check_schedule reads an output that is updated in place as it was before") {
    const Var x;
    Func doubled("doubled");
    doubled(x) = undef<int>();
    doubled(x) *= 2;
    const Buffer<int> values = ramp(4);
    check_schedule(doubled, values, host());
    CHECK(values_of(values) == std::vector{0, 2, 4, 6});
}

TEST_CASE("check_schedule reports bad arguments as realize does") {
    const Var x;
    const ImageParam in(Int(32), 1, "in");
    Func f("f");
    f(x) = in(x);
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { check_schedule(f, {4}, host()); }), ContainsSubstring("\"in\""));
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { check_schedule(f, Buffer<int>(), host()); }),
               ContainsSubstring("no memory"));
}

} // namespace
} // namespace heddle::test
