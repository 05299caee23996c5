// Traced loads, stores and realizations, and debug_to_file.
#include "correctness/observers.h"
#include "runtime/folder.h"

#include <heddle/image_io.h>

namespace heddle::test {
namespace {

struct Traced : Observer {
    Func g{"g"}, f{"f"};

    Traced() {
        g(x, y) = x + 10 * y;
        f(x, y) = g(x, y) + g(x, y + 1);
    }
};

TEST_CASE_METHOD(Traced, "events nest, and name their parents") {
    g.compute_root().trace_realizations().trace_loads().trace_stores().add_trace_tag("hello");
    f.realize(this, {1, 1}, host());
    std::vector<int> codes, parents;
    for (const Event &event : events) {
        codes.push_back(event.code);
        parents.push_back(event.parent);
    }
    CHECK(codes == std::vector<int>{halide_trace_begin_pipeline, halide_trace_tag, halide_trace_tag,
                                    halide_trace_begin_realization, halide_trace_produce, halide_trace_store,
                                    halide_trace_store, halide_trace_end_produce, halide_trace_consume,
                                    halide_trace_load, halide_trace_load, halide_trace_end_consume,
                                    halide_trace_end_realization, halide_trace_end_pipeline});
    CHECK(parents == std::vector{0, 1, 1, 1, 4, 5, 5, 5, 4, 9, 9, 9, 4, 1});
    CHECK(events[1].tag == "func_type_and_dim: 1 0 32 1 2 0 1 0 2");
    CHECK(events[2].tag == "hello");
    CHECK(events[3].coordinates == std::vector{0, 1, 0, 2});
    CHECK((events[6].coordinates == std::vector{0, 1} && events[6].values == std::vector{10}));
}

TEST_CASE_METHOD(Traced, "a whole vector is one event, and a masked one an event for each lane") {
    f.vectorize(x, 4, TailStrategy::GuardWithIf).trace_stores();
    f.realize(this, {6, 1}, host());
    const std::vector<Event> stores = of(halide_trace_store, f);
    REQUIRE(stores.size() == 3);
    CHECK(stores[0].coordinates == std::vector{0, 1, 2, 3, 0, 0, 0, 0});
    CHECK(stores[0].values == std::vector{10, 12, 14, 16});
    CHECK(stores[2].values == std::vector{20});
}

TEST_CASE_METHOD(Traced, "a sliding window's productions say what is new") {
    g.store_root().compute_at(f, y).trace_realizations();
    f.realize(this, {3, 3}, host());
    const std::vector<Event> productions = of(halide_trace_produce, g);
    REQUIRE(productions.size() == 3);
    CHECK(productions[0].coordinates == std::vector{0, 3, 0, 2});
    CHECK(productions[2].coordinates == std::vector{0, 3, 3, 1});
    CHECK(of(halide_trace_begin_realization, g).size() == 1);
}

TEST_CASE_METHOD(Traced, "an inline Func has no events, and a target can trace every other") {
    g.trace_stores().trace_loads();
    f.realize(this, {2, 2}, host());
    CHECK(events.empty());
    f.realize(this, {2, 2}, host().with_feature(Target::TraceStores));
    CHECK(of(halide_trace_store, f).size() == 4);
}

TEST_CASE_METHOD(Observer, "an input's loads, a Tuple's elements and an update's own loads are traced") {
    ImageParam in(Int(32), 1, "in");
    const Buffer<int> data = noise(Int(32), {{0, 2}});
    in.set(data);
    in.trace_loads();
    Func f("f");
    f(x) = {in(x), 5};
    f(x) = {f(x)[1] + 1, 9};
    f.trace_loads().trace_stores();
    f.realize(this, {2}, host());
    CHECK(std::ranges::count_if(
              events, [&](const Event &e) { return e.code == halide_trace_load && e.func == in.name(); }) == 2);
    CHECK(of(halide_trace_load, f).at(0).element == 1);
    CHECK(of(halide_trace_store, f).size() == 8);
    CHECK(of(halide_trace_store, f).at(4).values == std::vector{6});
}

TEST_CASE_METHOD(Traced, "debug_to_file writes the region that was computed") {
    const Folder folder;
    const std::string path = folder.at(GENERATE("g.npy", "g.tmp"));
    g.compute_root().reorder_storage(y, x).debug_to_file(path);
    f.realize({3, 2}, host());
    const Buffer<int> saved = Tools::load_image(path);
    REQUIRE((saved.width() == 3 && saved.height() == 3));
    CHECK(saved.data()[7] == 21);

    g.debug_to_file(folder.at("missing/g.npy"));
    require_error(ErrorKind::File, {"missing/g.npy"}, [&] { f.realize({3, 2}, host()); });
    require_error(ErrorKind::Schedule, {".tiff"}, [&] { g.debug_to_file("g.tiff"); });
}

} // namespace
} // namespace heddle::test
