// Producers on threads of their own, and ring buffers.
#include "correctness/observers.h"

#include <condition_variable>

namespace heddle::test {
namespace {

struct Chain : Observer {
    Func h{"h"}, g{"g"}, f{"f"};
    const Box box{{-2, 19}, {3, 41}};

    Chain() {
        h(x, y) = x * x + 7 * y;
        g(x, y) = h(x, y - 1) - 2 * h(x + 1, y + 1);
    }

    void finish() { f(x, y) = g(x, y - 1) + 3 * g(x + 1, y + 1) + h(x, y); }

    /// Whether `func` is computed, and never on the caller's thread.
    bool runs_apart(Func func) {
        func.trace_stores();
        count_stores(func, f, {8, 8});
        const std::vector<Event> stores = of(halide_trace_store, func);
        return !stores.empty() && std::ranges::count(stores, std::this_thread::get_id(), &Event::thread) == 0;
    }
};

TEST_CASE_METHOD(Chain, "an async producer runs on another thread, wherever it is stored") {
    finish();
    f.split(y, yo, yi, 4);
    g.async();
    const int level = GENERATE(0, 1, 2, 3, 4, 5);
    if (level == 0) g.compute_root().parallel(y);
    if (level == 1) g.compute_at(f, yo), f.parallel(yo);
    if (level == 2) g.store_root().compute_at(f, yi);
    if (level == 3) g.store_at(f, yo).compute_at(f, yi).fold_storage(y, 3), f.parallel(yo);
    if (level == 4) g.store_root().compute_at(f, x), h.compute_root();
    if (level == 5) h.clone_in(f), g.store_root().compute_at(f, yo), h.store_root().compute_at(g, y);
    for (int run = 0; run < 5; run++) verify(f, host(), box);
    CHECK(runs_apart(g));
}

TEST_CASE_METHOD(Chain, "async producers feed one another and their common consumer") {
    if (GENERATE(false, true)) g(x, y) += 1;
    finish();
    const int level = GENERATE(0, 1, 2, 3);
    for (Func each : {h, g}) {
        each.async();
        if (level == 0) each.compute_root();
        if (level == 1) each.compute_at(f, y);
        if (level == 2) each.store_root().compute_at(f, y);
        if (level == 3) each.compute_at(f, y).hoist_storage_root().ring_buffer(3);
    }
    for (int run = 0; run < 5; run++) verify(f, host(), box);
    CHECK((runs_apart(g) && runs_apart(h)));
}

TEST_CASE_METHOD(Chain, "a thread, or a parallel loop, inside a vector runs its active lanes") {
    finish();
    f.split(x, xo, xi, 4, TailStrategy::GuardWithIf).vectorize(xi);
    g.compute_at(f, xi);
    const int kind = GENERATE(1, 2, 3);
    if (kind & 1) g.async();
    if (kind & 2) g.parallel(y);
    const Activity activity = verify(f, host(), {{-2, 7}, {3, 2}}).execution()["g"];
    CHECK(activity.vector_stores == 7 * 2 * 6);
    CHECK((activity.parallel_stores > 0) == ((kind & 2) != 0));
}

TEST_CASE_METHOD(Chain, "a ring buffer holds a copy for each of several iterations") {
    finish();
    f.tile(x, y, xo, yo, xi, yi, 4, 4);
    g.compute_at(f, xo).hoist_storage_root().ring_buffer(3);
    const Activity activity = verify(f, host(), box).execution()["g"];
    CHECK(activity.largest_allocation == 3 * 5 * 6);
    CHECK((activity.offsets.at(30) == 30 && activity.offsets.at(90) == 0));
    g.async();
    for (int run = 0; run < 5; run++) verify(f, host(), box);
}

/// Holds up the consumer's first store until the producer has stored a given row.
struct Gate : JITUserContext {
    std::mutex mutex;
    std::condition_variable changed;
    int newest_row = -100, wanted = 0, newest_when_opened = -100;

    Gate() {
        handlers.custom_trace = [](JITUserContext *context, const halide_trace_event_t *event) {
            auto &self = *static_cast<Gate *>(context);
            std::unique_lock lock(self.mutex);
            if (event->event != halide_trace_store) return 0;
            if (event->func[0] == 'g') {
                self.newest_row = event->coordinates[1];
                self.changed.notify_all();
            } else if (event->coordinates[1] == 0) {
                self.changed.wait_for(lock, std::chrono::seconds(20), [&] { return self.newest_row >= self.wanted; });
                self.changed.wait_for(lock, std::chrono::milliseconds(30),
                                      [&] { return self.newest_row > self.wanted; });
                self.newest_when_opened = self.newest_row;
            }
            return 0;
        };
    }
};

TEST_CASE_METHOD(Gate, "an async producer runs ahead as far as its storage allows, and no further") {
    Func g("g"), f("f");
    g(x, y) = x + y;
    const int kind = GENERATE(0, 1, 2);
    if (kind == 2) g(x, y) += 1;
    f(x, y) = g(x, y) + g(x, y + 1);
    g.compute_at(f, y).async().trace_stores();
    f.trace_stores();
    if (kind == 0)
        g.hoist_storage_root().ring_buffer(4), wanted = 4;
    else
        g.store_root().fold_storage(y, 6), wanted = 5;
    CHECK(Buffer<int>(f.realize(this, {1, 20}, host()))(0, 19) == 39 + (kind == 2 ? 2 : 0));
    CHECK(newest_when_opened == wanted);
}

TEST_CASE("a failure on either side of an async Func ends the call") {
    const bool in_producer = GENERATE(false, true);
    Func h("h"), g("g"), f("f");
    h(x, y) = in_producer ? require(y != 30, x, "row", y) : x;
    g(x, y) = h(x, y) + h(x, y + 1);
    f(x, y) = g(x, y) + (in_producer ? y : require(y != 30, y, "row", y));
    for (Func each : {h, g}) each.store_root().compute_at(f, y).async();
    for (int run = 0; run < 20; run++)
        require_error(ErrorKind::Argument, {"row 30"}, [&] { f.realize({8, 100}, host()); });
}

TEST_CASE_METHOD(Chain, "an async Func feeds kernels") {
    const Target target = each_gpu_target();
    finish();
    f.split(y, yo, yi, 8).gpu_tile(x, xo, xi, 4);
    g.compute_at(f, yo).hoist_storage_root().ring_buffer(2).async();
    if (GENERATE(false, true)) g.gpu_tile(x, xo, xi, 4);
    verify(f, target, box);
}

TEST_CASE_METHOD(Chain, "async and ring_buffer are refused where they cannot work") {
    const auto refuses = [&](const std::string &words) {
        require_error(ErrorKind::Schedule, {g.name(), words}, [&] { f.realize({8, 8}, host()); });
    };
    finish();
    SECTION("inline") {
        g.async(), refuses("inlined");
    }
    SECTION("vector") {
        g.async().compute_at(f, x).store_at(f.split(y, yo, yi, 4).vectorize(yi), yi), refuses("vectorized");
    }
    SECTION("between") {
        g.async().store_root().compute_at(f, y), h.compute_at(f, y), refuses("between the levels");
    }
    SECTION("no hoist") {
        g.compute_at(f, y).ring_buffer(2), refuses("hoist_storage");
    }
}

} // namespace
} // namespace heddle::test
