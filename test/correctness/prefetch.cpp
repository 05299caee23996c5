// Asking the cache for what a later iteration reads, and sparing it what none will.
#include "correctness/checks.h"
#include "runtime/folder.h"

namespace heddle::test {
namespace {

struct Ahead {
    ImageParam in{Int(32), 2, "in"};
    Func g{"g"}, f{"f"};

    Ahead() {
        in.set(noise(Int(32), {{0, 41}, {0, 6}}));
        g(x, y) = in(x, y) + in(x + 1, y);
        f(x, y) = g(x, y) * 3;
    }

    Verified run() const { return verify(f, host(), {{0, 40}, {0, 6}}); }
};

TEST_CASE_METHOD(Ahead, "prefetch asks for each line of a later row, within the buffer unless told otherwise") {
    const auto strategy =
        GENERATE(PrefetchBoundStrategy::GuardWithIf, PrefetchBoundStrategy::Clamp, PrefetchBoundStrategy::NonFaulting);
    if (GENERATE(false, true)) g.compute_at(f, y);
    f.prefetch(in, y, y, 2, strategy);
    const Verified verified = run();
    const std::vector<int64_t> offsets = verified.execution()["in"].prefetched;
    CHECK(offsets.size() == 3 * (strategy == PrefetchBoundStrategy::NonFaulting ? 6 : 4));
    CHECK(std::vector(offsets.begin(), offsets.begin() + 4) == std::vector<int64_t>{82, 98, 114, 123});
    CHECK(has_match(verified.assembly(), "prefetch|prfm"));
}

TEST_CASE_METHOD(Ahead, "an inner loop prefetches its part of what an outer loop reads next") {
    g.compute_root();
    f.vectorize(x, 8).prefetch(g, x, y);
    const std::vector<int64_t> offsets = run().execution()["g"].prefetched;
    CHECK(offsets.size() == 5 * 5);
    CHECK((offsets.at(0) == 40 && offsets.at(1) == 48));
}

TEST_CASE_METHOD(Ahead, "each lane of a vector prefetches for itself") {
    f.split(x, xo, xi, 4).vectorize(xi).prefetch(in, xi, y);
    CHECK(run().execution()["in"].prefetched.size() == 40 * 5);
}

TEST_CASE_METHOD(Ahead, "a stage streams its stores, and the loads that it names") {
    const Folder folder;
    const auto streamed = [&](const std::string &access) {
        const std::string path = folder.at("f.ll");
        f.compile_to_llvm_assembly(path, {in}, "f", host());
        return has_match(contents(path), access + " <8 x i32>[^\n]*!nontemporal") ||
               (access == "load" && has_match(contents(path), "llvm.prefetch[^\n]*i32 0, i32 0, i32 1"));
    };
    g.compute_at(f, y).vectorize(x, 8);
    f.vectorize(x, 8).parallel(y);
    CHECK((!streamed("store") && !streamed("load")));
    f.stream_stores();
    CHECK((streamed("store") && !streamed("load")));
    if (GENERATE(false, true))
        g.stream_loads({in});
    else
        f.stream_loads();
    CHECK(streamed("load"));
    run();
    f.stream_loads({in});
    require_error(ErrorKind::Schedule, {"does not load in"}, [&] { run(); });
    require_error(ErrorKind::Schedule, {"SME"}, [&] { f.sme_streaming(true); });
}

TEST_CASE("bytes are streamed too") {
    const Buffer<uint8_t> in = noise(UInt(8), {{0, 21}});
    Func f("f");
    f(x) = cast<int>(in(x)) + in(x + 1);
    if (GENERATE(false, true)) f.vectorize(x, 16);
    f.stream_loads().stream_stores();
    verify(f, host(), {{0, 20}});
}

TEST_CASE_METHOD(Ahead, "a prefetch that could do nothing is refused") {
    const auto refuses = [&](const std::string &words) {
        require_error(ErrorKind::Schedule, {"prefetch", words}, [&] { run(); });
    };
    SECTION("inline") {
        f.prefetch(g, y, y), refuses("no storage");
    }
    SECTION("not yet computed") {
        f.prefetch(g.compute_at(f, y), y, y), refuses("before that loop");
    }
    SECTION("inside out") {
        f.prefetch(in, y, x), refuses("is inside");
    }
    SECTION("no such loop") {
        f.prefetch(in, z, z), refuses("does not have");
    }
}

} // namespace
} // namespace heddle::test
