// Values that are kept from one call to the next.
#include "correctness/observers.h"

#include <heddle/memo_cache.h>

namespace heddle::test {
namespace {

struct Cached : Observer {
    Func h{"h"}, g{"g"}, f{"f"};
    Param<int> gain{"gain", 1}, bias{"bias", 0};

    Cached() {
        heddle_memo_clear();
        heddle_memo_set_size(0);
        h(x, y) = x * gain + y;
        g(x, y) = {h(x, y), h(x, y) * 2};
        f(x, y) = g(x, y)[0] + g(x + 1, y)[1] + bias;
        g.trace_stores();
    }

    /// How many points of g a run computes.
    size_t run(int width = 4, int height = 3) {
        events.clear();
        const Buffer<int> out = f.realize(this, {width, height}, host());
        out.for_each_element([&](int i, int j) { CHECK(out(i, j) == (3 * i + 2) * gain.get() + 3 * j + bias.get()); });
        return of(halide_trace_store, g).size() / 2;
    }
};

TEST_CASE_METHOD(Cached, "a memoized Func is computed again only for another region or its own parameters") {
    g.compute_root().memoize().reorder_storage(y, x);
    CHECK(run() == 15);
    bias.set(5);
    CHECK(run() == 0);
    gain.set(3);
    CHECK(run() == 15);
    CHECK(run(5) == 18);
    gain.set(1);
    CHECK(run() == 0);
}

TEST_CASE_METHOD(Cached, "rows are cached one by one, from many threads") {
    g.compute_at(f, y).memoize();
    h.compute_at(g, x);
    f.parallel(y);
    CHECK(run(4, 50) == 5 * 50);
    CHECK(run(4, 60) == 5 * 10);
}

TEST_CASE("points that a consumer only rounds up to do not spoil the cache") {
    heddle_memo_clear();
    Func source("source"), kept("kept"), rounded("rounded"), out("out");
    source(x) = x * x + 1000;
    kept(x) = source(x);
    rounded(x) = kept(x);
    out(x) = rounded(x);
    out.split(x, xo, xi, 5, TailStrategy::GuardWithIf);
    GENERATE(false, true) ? source.compute_root() : source.compute_at(out, xo);
    rounded.compute_at(out, xo).split(x, xo, xi, 4, TailStrategy::RoundUp);
    kept.compute_at(rounded, GENERATE(false, true) ? xo : xi).memoize();
    for (int first : {0, 4, 0}) verify(out, host(), {{first, 5}});
    verify(out, host(), {{0, 23}});
}

TEST_CASE("a window does not slide past a row that comes from the cache") {
    Func p("p"), q("q"), out("out");
    p(x, y) = x + y * y;
    q(x, y) = p(x, y - 1) + p(x, y + 1);
    out(x, y) = q(x, y);
    q.compute_at(out, y).memoize();
    p.store_root().compute_at(q, y);
    if (GENERATE(false, true)) p.async();
    verify(out, host(), {{0, 4}, {2, 2}});
    verify(out, host(), {{0, 4}, {0, 8}});
}

TEST_CASE_METHOD(Cached, "values go by eviction key, and the least recently used when the cache is full") {
    Param<int> key("key", 7);
    g.compute_root().memoize(EvictionKey(key));
    run();
    heddle_memo_evict(8);
    CHECK(run() == 0);
    heddle_memo_evict(7);
    CHECK(run() == 15);
    heddle_memo_set_size(1);
    CHECK(run() == 0);
    run(5);
    CHECK(run() == 15);
}

TEST_CASE_METHOD(Observer, "a changed Buffer is never answered from the cache") {
    Buffer<int> in = noise(Int(32), {{0, 9}});
    Func g("g"), f("f");
    g(x) = in(x) + 1;
    f(x) = g(x);
    g.compute_root().memoize().trace_stores();
    CHECK(count_stores(g, f, {9}) == 9);
    CHECK(count_stores(g, f, {9}) == 0);
    in(8) = 41;
    CHECK(Buffer<int>(f.realize(this, {9}, host()))(8) == 42);
}

TEST_CASE_METHOD(Observer, "an ImageParam needs a tag to stand for it") {
    ImageParam in(Int(32), 1, "in");
    in.set(noise(Int(32), {{0, 9}}));
    Param<int> version("version", 1);
    const bool is_tagged = GENERATE(false, true);
    Func g("g"), f("f");
    g(x) = is_tagged ? memoize_tag(in(x), version) : in(x);
    f(x) = g(x);
    g.compute_root().memoize().trace_stores();
    if (!is_tagged) {
        require_error(ErrorKind::Schedule, {in.name(), "memoize_tag"}, [&] { f.realize({9}, host()); });
        return;
    }
    CHECK(count_stores(g, f, {9}) == 9);
    CHECK(count_stores(g, f, {9}) == 0);
    version.set(2);
    CHECK(count_stores(g, f, {9}) == 9);
}

TEST_CASE("a Func that a kernel computes is memoized too") {
    const Target target = each_gpu_target();
    Func g("g"), f("f");
    g(x) = x * x;
    f(x) = g(x) + g(x + 1);
    g.compute_root().memoize().gpu_tile(x, xo, xi, 4);
    f.gpu_tile(x, xo, xi, 4);
    for (int run = 0; run < 2; run++) verify(f, target, {{0, 11}});
}

TEST_CASE_METHOD(Cached, "memoize is refused where there is no region to keep") {
    const auto refuses = [&](const std::string &words) { require_error(ErrorKind::Schedule, {words}, [&] { run(); }); };
    SECTION("inline") {
        g.memoize(), refuses("inlined");
    }
    SECTION("output") {
        f.memoize(), refuses("is an output");
    }
    SECTION("sliding") {
        g.store_root().compute_at(f, y).memoize(), refuses("where it is computed");
    }
}

} // namespace
} // namespace heddle::test
