// What the autoscheduler decides. The estimates are large, and the runs small and awkward.
#include "correctness/checks.h"
#include "driver/inspect.h"

#include <regex>

using namespace heddle;
using namespace heddle::test;

namespace {

const Region large = {{0, 2000}, {0, 1500}};

/// Decisions depend on the processor, so they are checked for each of these, whichever runs the test.
Target on_each_processor(const Target &target) {
    Target named(GENERATE(as<std::string>{}, "x86-64-linux-avx2", "x86-64-linux-avx512_skylake", "arm-64-linux"));
    named.set_feature(Target::StrictFloat, target.has_feature(Target::StrictFloat));
    return named;
}

std::string autoschedule(const Pipeline &pipeline, const Target &target) {
    return pipeline.apply_autoscheduler(target.has_gpu_feature() ? target : on_each_processor(target)).schedule_source;
}

/// The product of the unrolled and vectorized extents inside a printed nest's last parallel loop.
int points_in_last_patch(const std::string &nest) {
    const std::string inside = nest.substr(nest.rfind("parallel "));
    const std::regex loop(R"((?:unrolled|vectorized) \S+ in \[0, (\d+)\])");
    int points = 1;
    for (std::sregex_iterator each(inside.begin(), inside.end(), loop), end; each != end; ++each)
        points *= std::stoi((*each)[1]) + 1;
    return points;
}

struct Blur {
    ImageParam in{Int(32), 2, "in"};
    Func dear{"dear"}, cheap{"cheap"}, out{"out"};

    Blur() {
        Expr value = BoundaryConditions::repeat_edge(in)(x, y);
        for (int i = 0; i < 12; i++) value = (value * value + i) % 1009;
        dear(x, y) = value;
        cheap(x, y) = dear(x, y - 2) + dear(x - 2, y) + dear(x + 2, y) + dear(x, y + 2);
        out(x, y) = cheap(x, y) + 1;
        in.set_estimates(large);
        out.set_estimates(large);
        in.set(noise(Int(32), {{0, 37}, {0, 21}}));
    }
};

} // namespace

TEST_CASE("the autoscheduler inlines what is cheap, and fuses what is dear into parallel tiles") {
    const Target target = each_target();
    Blur blur;
    const std::string source = autoschedule(blur.out, target);
    INFO(source);
    verify(blur.out, target, {{-3, 5}, {2, 1}});
    const Verified run = verify(blur.out, target, {{0, 301}, {0, 70}});
    CHECK(memory_of(run.module(), "cheap").value_or(ir::Memory::Stack) == ir::Memory::Stack);
    CHECK(has_match(source, R"(dear\..*compute_at\(out)"));
    const Activity stores = run.execution()["out"];
    CHECK((target.has_gpu_feature() ? stores.device_stores : stores.parallel_stores) == stores.stores);
    if (target.has_gpu_feature())
        CHECK(memory_of(run.module(), "dear") == ir::Memory::Shared);
    else
        CHECK(stores.vector_stores == stores.stores);
}

TEST_CASE("the autoscheduler slides a tall stencil's producer") {
    ImageParam in(Float(32), 2, "in");
    Func root("root"), out("out");
    root(x, y) = sqrt(abs(in(x, y)));
    Expr highest = root(x, y);
    for (int j = 1; j < 12; j++) highest = max(highest, root(x, y + j));
    out(x, y) = highest;
    out.set_estimates({{0, 4000}, {0, 4000}});
    CHECK(has_match(autoschedule(out, host()), R"(root\.store_at\(out, \w+\)\.compute_at\(out, yi\))"));
    in.set(noise(Float(32), {{0, 50}, {0, 60}}));
    verify(out, host(), {{0, 50}, {0, 49}});
}

TEST_CASE("the autoscheduler fits its tiles to a pipeline that works in blocks") {
    const Target target = each_target();
    const int side = GENERATE(8, 16);
    ImageParam in(Int(32), 2, "in");
    const Var i("i"), j("j");
    Func blocks("blocks"), out("out");
    Expr down = 0, across = 0;
    for (int k = 0; k < side; k++) down += in(side * x + i, side * y + k) * (j ^ k) % 1009;
    blocks(i, j, x, y) = down;
    for (int k = 0; k < side; k++) across += blocks(k, y % side, x / side, y / side) * (x % side ^ k);
    out(x, y) = across;
    out.set_estimates({{0, 2048}, {0, 2048}});
    out.output_buffer().dim(0).set_min(0).dim(1).set_min(0);
    const std::string source = autoschedule(out, target);
    INFO(source);
    in.set(noise(Int(32), {{0, 128}, {0, 64}}));
    verify(out, target, {{0, 3}, {0, 1}});
    verify(out, target, {{0, 69}, {0, 33}});
    CHECK(has_match(source, R"(blocks\..*compute_at\(out)"));
    // A tile that cut through blocks would compute those twice.
    CHECK(verify(out, target, {{0, 128}, {0, 64}}).execution()["blocks"].stores == 128 * 64);
}

TEST_CASE("the autoscheduler fills a block's threads where the first dimensions are short") {
    const Target target = each_gpu_target();
    ImageParam in(Int(32), 3, "in");
    Func out("out");
    out(x, y, z) = in(x, y, z) * 3 + y;
    out.bound(x, 0, 6).bound(y, 0, 5).set_estimate(z, 0, 1 << 20);
    const std::string source = autoschedule(out, target);
    INFO(source);
    in.set(noise(Int(32), {{0, 6}, {0, 5}, {0, 77}}));
    const Execution execution = verify(out, target, {{0, 6}, {0, 5}, {0, 77}}).execution();
    REQUIRE(execution.launches.size() == 1);
    CHECK(execution.launches[0].threads[0] >= 64);
}

TEST_CASE("the autoscheduler shares a warp's coordinates among the channels") {
    ImageParam in(Float(32), 3, "in"), shift(Int(32), 2, "shift");
    Func out("out");
    out(x, y, z) = BoundaryConditions::repeat_edge(in)(x + shift(x, y) / 3, y + shift(x, y) / 7, z);
    out.bound(z, 0, 3).set_estimate(x, 0, 2000).set_estimate(y, 0, 1500);
    in.set_estimates({{0, 2000}, {0, 1500}, {0, 3}});
    CHECK(has_match(autoschedule(out, host()), R"(unroll\(z\))"));
    in.set(noise(Float(32), {{0, 40}, {0, 9}, {0, 3}}));
    shift.set(noise(Int(32), {{0, 40}, {0, 9}}));
    verify(out, host(), {{0, 40}, {0, 9}, {0, 3}});
}

TEST_CASE("the autoscheduler unrolls little of what is slow to compile") {
    const bool is_masked = GENERATE(true, false);
    ImageParam in(UInt(8), 2, "in");
    Func out("out");
    if (is_masked) {
        RDom r(0, 4096, 0, 4);
        out(x, y) = cast<int64_t>(x + y);
        r.where(out(x, y) < 100);
        out(x, y) = out(x, y) | (cast<int64_t>(in(2 * x, r.y)) + in(2 * x + 2, r.y + 1));
    } else {
        const RDom r(0, 3, 0, 3);
        Func window("window");
        window(x, y) = in(x, y);
        window(x, y) += in(x + r.x, y + r.y);
        window.compute_inline();
        Expr mixed = window(x, y);
        for (int j = 1; j < 8; j++) mixed = mixed ^ window(x, y + j);
        out(x, y) = mixed;
    }
    out.set_estimates(large);
    const std::string source = autoschedule(out, host());
    INFO(source);
    const int points = points_in_last_patch(driver::loop_nest(out, {}));
    CHECK(points > 1);
    CHECK(points <= 256);
    in.set(noise(UInt(8), {{0, 80}, {0, 15}}));
    verify(out, host(), {{0, 37}, {0, 5}});
}

TEST_CASE("the autoscheduler gives the same schedule every time") {
    const Target target = GENERATE(host(), emulator());
    CHECK(autoschedule(Blur().out, target) == autoschedule(Blur().out, target));
}

TEST_CASE("the autoscheduler shares out a long reduction") {
    const Target target = each_target();
    const bool finds_place = GENERATE(false, true);
    ImageParam in(Int(32), 1, "in");
    const RDom r(0, in.width());
    Func total("total");
    total() = finds_place ? argmax(in(r)) : Tuple(sum(in(r)));
    in.set_estimates({{0, 1 << 26}});
    const std::string source = autoschedule(total, target);
    INFO(source);
    CHECK(has_match(source,
                    target.has_gpu_feature() ? R"(gpu_threads\(rxt\)\s*\.gpu_blocks\(rx\))" : R"(parallel\(rx\))"));
    for (const int size : {1, 4099}) {
        in.set(noise(Int(32), {{0, size}}));
        verify(total, target, {});
    }
}

TEST_CASE("the autoscheduler shares out a few long sums, though their last RVar is short") {
    const Target target = each_target();
    const int columns = GENERATE(1, 64);
    ImageParam in(Int(32), 4, "in");
    const RDom r(0, in.dim(1).extent(), 0, in.dim(2).extent(), 0, 3);
    Func totals("totals");
    totals(x) += in(x, r.x, r.y, r.z);
    totals.bound(x, 0, columns);
    in.set_estimates({{0, columns}, {0, 1000}, {0, 1000}, {0, 3}});
    const std::string source = autoschedule(totals, target);
    INFO(source);
    CHECK(has_match(source, R"((parallel|gpu_blocks)\(ry)"));
    for (const int rows : {1, 37}) {
        in.set(noise(Int(32), {{0, columns}, {0, 5}, {0, rows}, {0, 3}}));
        verify(totals, target, {{0, columns}});
    }
}

TEST_CASE("the autoscheduler shares out a histogram of each channel") {
    ImageParam in(UInt(8), 3, "in");
    const RDom r(0, in.width(), 0, in.height());
    Func counts("counts");
    counts(x, z) = 0;
    counts(cast<int>(in(r.x, r.y, z)), z) += 1;
    in.set_estimates({{0, 8000}, {0, 6000}, {0, 3}});
    counts.set_estimates({{0, 256}, {0, 3}});
    CHECK(has_match(autoschedule(counts, host()), "rfactor"));
    const Buffer<uint8_t> picture = noise(UInt(8), {{0, 33}, {0, 207}, {0, 3}});
    in.set(picture);
    std::vector<int> expected(768);
    picture.for_each_element([&](int i, int j, int c) { expected[256 * c + picture(i, j, c)]++; });
    const Buffer<int> found = counts.realize({256, 3}, host());
    CHECK(std::vector(found.data(), found.data() + 768) == expected);
}

TEST_CASE("the autoscheduler gives vectors to a scan down columns, and none to one along rows") {
    ImageParam in(Int(32), 2, "in");
    const RDom across(1, in.width() - 1), down(1, in.height() - 1);
    Func table("table");
    table(x, y) = in(x, y);
    table(across, y) += table(across - 1, y);
    table(x, down) += table(x, down - 1);
    in.set_estimates(large);
    table.set_estimates(large);
    const std::string source = autoschedule(table, host());
    INFO(source);
    CHECK_FALSE(has_match(source, R"(update\(0\)[^;]*vectorize)"));
    CHECK(has_match(source, R"(update\(1\)[^;]*vectorize)"));
    in.set(noise(Int(32), {{0, 137}, {0, 9}}));
    verify(table, host(), {{0, 137}, {0, 9}});
}

TEST_CASE("the autoscheduler's vectors and blocks fit the estimates, so that those take the fast variant") {
    const Target target = each_target();
    const int side = GENERATE(7, 28, 56);
    ImageParam in(Float(32), 3, "in");
    const RDom r(0, 3, 0, 3);
    Func out("out");
    out(x, y, z) = maximum(in(2 * x + r.x, 2 * y + r.y, z));
    out.set_estimates({{0, side}, {0, side}, {0, 64}});
    autoschedule(out, target);
    in.set(noise(Float(32), {{0, 2 * side + 1}, {0, 2 * side + 1}, {0, 64}}));
    CHECK(verify(out, target, {{0, side}, {0, side}, {0, 64}}).was_fast());
}

TEST_CASE("under strict_float the autoscheduler keeps a float sum in order") {
    const Target target = each_target().with_feature(Target::StrictFloat);
    ImageParam in(Float(32), 1, "in");
    const RDom r(0, in.width());
    Func total("total");
    total() += in(r) / 7;
    in.set_estimates({{0, 1 << 26}});
    autoschedule(total, target);
    in.set(noise(Float(32), {{0, 5000}}));
    verify(total, target, {});
}

TEST_CASE("the autoscheduler shares out a histogram") {
    const Target target = each_target();
    ImageParam in(UInt(8), 2, "in");
    const RDom r(0, in.width(), 0, in.height());
    Func counts("counts");
    counts(x) = 0;
    counts(cast<int>(in(r.x, r.y))) += 1;
    in.set_estimates({{0, 8000}, {0, 6000}});
    counts.set_estimate(x, 0, 256);
    CHECK(has_match(autoschedule(counts, target), target.has_gpu_feature() ? "atomic" : "rfactor"));
    const Buffer<uint8_t> picture = noise(UInt(8), {{0, 33}, {0, 207}});
    in.set(picture);
    std::vector<int> expected(256);
    picture.for_each_value([&](uint8_t value) { expected[value]++; });
    const Buffer<int> found = counts.realize({256}, target);
    CHECK(std::vector(found.data(), found.data() + 256) == expected);
}

TEST_CASE("on a GPU the autoscheduler counts a histogram of known size in shared memory") {
    const Target target = each_gpu_target();
    const int dimensions = GENERATE(1, 2);
    ImageParam in(UInt(8), 3, "in");
    const RDom r(0, in.width(), 0, in.height());
    const Var c("c");
    Func counts("counts");
    counts(x, c) = 7;
    counts(cast<int>(dimensions == 1 ? in(r.x, 0, c) : in(r.x, r.y, c)), c) += 1;
    in.set_estimates({{0, dimensions == 1 ? 40'000'000 : 8000}, {0, dimensions == 1 ? 1 : 6000}, {0, 2}});
    counts.bound(x, 0, 256).set_estimate(c, 0, 2);
    CHECK(has_match(autoschedule(counts, target), R"(counts_parts\.compute_at\(counts)"));
    in.set(noise(UInt(8), {{0, 1033}, {0, 37}, {0, 3}}));
    verify(counts, target, {{0, 256}, {0, 3}});
}

TEST_CASE("on a GPU the autoscheduler starts and adds a shared sum in one kernel") {
    const Target target = each_gpu_target();
    ImageParam in(Int(32), 2, "in");
    const RDom r(0, 40);
    Func sums("sums"), out("out");
    sums(x, y) += in(x, y + r) * (r + 1);
    out(x, y) = sums(x, y) + sums(y, x) + sums(x / 2, y / 2); // No tile of it is enough.
    out.set_estimates({{0, 2048}, {0, 2048}});
    const AutoSchedulerResults results = Pipeline(out).apply_autoscheduler(target);
    CHECK(has_match(results.schedule_source, R"(sums\.compute_at\(sums\.in\(\))"));
    CHECK(has_match(results.python_schedule_source, R"(sums\.in_\(\)\.compute_root)"));
    in.set(noise(Int(32), {{0, 70}, {0, 110}}));
    CHECK(verify(out, target, {{0, 70}, {0, 33}}).execution().launches.size() == 2);
}

TEST_CASE("the autoscheduler unrolls nine channels that share their work") {
    const Target target = each_target();
    ImageParam in(Int(32), 3, "in");
    const Var c("c");
    Expr total = 0;
    for (int i = 0; i < 9; i++) total = (total * total + in(x, y, i)) % 1009;
    Func out("out");
    out(x, y, c) = total + c;
    out.bound(c, 0, 9).set_estimate(x, 0, 2000).set_estimate(y, 0, 1500);
    CHECK(has_match(autoschedule(out, target), R"(unroll\(c\))"));
    in.set(noise(Int(32), {{0, 37}, {0, 21}, {0, 9}}));
    verify(out, target, {{0, 37}, {0, 21}, {0, 9}});
}

TEST_CASE("the autoscheduler gives a kernel of one block to what just fills one") {
    const Target target = each_gpu_target();
    Func table("table"), out("out");
    table(x, y) = (x * 7 + y * y * 13) % 101;
    out(x, y) = table(x % 8, y % 8) + x;
    table.compute_root();
    out.set_estimates({{0, 4096}, {0, 4096}});
    const std::string source = autoschedule(out, target);
    CHECK(has_match(source, R"(gpu_blocks\(Var::outermost\(\)\))"));
    CHECK(verify(out, target, {{0, 70}, {0, 33}}).execution().launches.size() == 2);
}

TEST_CASE("the autoscheduler puts a product on the matrix units, where there are any") {
    const bool has_consumer = GENERATE(false, true), has_units = GENERATE(true, false);
    const Target target = has_units ? each_gpu_target() : emulator().with_feature(Target::CUDACapability70);
    ImageParam a(Int(8), 2, "a"), b(Int(8), 2, "b");
    const RDom k(0, a.width());
    Func sums("sums"), layer("layer");
    sums(x, y) += cast<int>(a(k, y)) * cast<int>(b(k, x));
    layer(x, y) = max(sums(x, y), 0);
    Func out = has_consumer ? layer : sums;
    const Region square = {{0, 4096}, {0, 4096}};
    a.set_estimates(square);
    out.set_estimates(square);
    CHECK(has_match(autoschedule(out, target), "tensor_core") == has_units);
    a.set(noise(Int(8), {{0, 37}, {0, 19}}));
    b.set(noise(Int(8), {{0, 37}, {0, 23}}));
    verify(out, target, {{0, 23}, {0, 19}});
}

TEST_CASE("the autoscheduler keeps what is already scheduled") {
    Blur blur;
    SECTION("a compute level") {
        blur.cheap.compute_root();
        blur.dear.compute_inline();
        const std::string source = autoschedule(blur.out, host());
        CHECK_FALSE(has_match(source, R"(dear|cheap\.\w*(compute|store)_)"));
        const Verified run = verify(blur.out, host(), {{0, 100}, {0, 40}});
        CHECK(run.execution()["cheap"].allocations == 1);
        CHECK(run.execution()["cheap"].vector_stores > 0);
        CHECK_FALSE(memory_of(run.module(), "dear"));
    }
    SECTION("a stage's loops") {
        blur.out.vectorize(x, 3);
        CHECK_FALSE(has_match(autoschedule(blur.out, host()), "out"));
        CHECK(vector_widths(verify(blur.out, host(), {{0, 100}, {0, 40}}).module()).contains(3));
    }
    SECTION("a Func in another's loop") {
        blur.dear.compute_at(blur.out, y);
        CHECK_FALSE(has_match(autoschedule(blur.out, host()), "out|cheap|dear"));
        CHECK(verify(blur.out, host(), {{0, 100}, {0, 40}}).execution()["dear"].allocations == 40);
    }
    SECTION("its own work") {
        autoschedule(blur.out, host());
        const std::string before = driver::loop_nest(blur.out, {});
        autoschedule(blur.out, host());
        CHECK(driver::loop_nest(blur.out, {}) == before);
    }
}

TEST_CASE("the autoscheduler leaves inlined what has no bounded region") {
    const Target target = each_target();
    ImageParam in(Int(32), 2, "in");
    Func mixed("mixed"), total("total"), out("out");
    mixed(x) = x / 7 % 100 * (x % 13);
    total(x) = mixed(x / 2) + mixed(x / 2 + 1) + mixed(x / 2 + 2);
    out(x, y) = total(in(x, y)) + mixed(in(x, y + 1));
    out.set_estimates(large);
    CHECK(has_match(autoschedule(out, target), "parallel|gpu_blocks"));
    in.set(noise(Int(32), {{0, 20}, {0, 10}}));
    verify(out, target, {{0, 20}, {0, 9}});
}

TEST_CASE("the autoscheduler runs effects on the host, once and in order") {
    const Target target = each_target();
    static std::string printed;
    printed.clear();
    Func noisy("noisy"), out("out");
    noisy(x) = print(x);
    out(x) = noisy(x) * 2;
    out.set_estimate(x, 0, 1 << 20);
    autoschedule(out, target);
    out.jit_handlers().custom_print = [](JITUserContext *, const char *text) { printed += text; };
    out.realize({3}, target);
    CHECK(printed == "0\n1\n2\n");
}

TEST_CASE("the autoscheduler schedules a long chain") {
    Func last("stage");
    last(x, y) = cast<uint8_t>(x + y);
    for (int i = 0; i < 300; i++) {
        Func next("stage");
        next(x, y) = last(x, y) * 3 + last(x + i % 2, y + 1 - i % 2);
        last = next;
    }
    last.set_estimates(large);
    CHECK(has_match(autoschedule(last, host()), "parallel"));
}

TEST_CASE("a missing estimate is named") {
    ImageParam in(Int(32), 2, "samples");
    const Param<int> radius("radius"), gain("gain");
    const RDom r(0, radius, 0, in.height());
    Func out("window");
    out(x, y) = sum(in(x + r.x, r.y)) * gain + y;
    auto attempt = [&] { Pipeline(out).apply_autoscheduler(host()); };
    out.set_estimate(x, 0, 100);
    require_error(ErrorKind::Schedule, {"window", "set_estimate(y"}, attempt);
    out.bound(y, 0, 4);
    require_error(ErrorKind::Schedule, {"radius.set_estimate"}, attempt);
    Param<int>(radius).set_estimate(5);
    require_error(ErrorKind::Schedule, {"samples.dim(1).set_estimate"}, attempt);
    in.set(Buffer<int>(200, 10));
    CHECK_NOTHROW(attempt());
}

TEST_CASE("the autoscheduler takes Halide's names, and refuses others") {
    const std::string own = Pipeline(Blur().out).apply_autoscheduler(host()).schedule_source;
    for (const char *name : {"Adams2019", "Anderson2021", "Li2018", "Mullapudi2016"}) {
        load_plugin("autoschedule_" + std::string(name));
        CHECK(Pipeline(Blur().out).apply_autoscheduler(host(), {name, {{"parallelism", "16"}}}).schedule_source == own);
    }
    const Pipeline pipeline(Blur().out);
    auto with = [&](const AutoschedulerParams &params) {
        return [=] { pipeline.apply_autoscheduler(host(), params); };
    };
    require_error(ErrorKind::Argument, {"Adams2020", "Adams2019"}, with({"Adams2020"}));
    require_error(ErrorKind::Argument, {"cores", "parallelism"}, with({"Heddle", {{"cores", "4"}}}));
    for (const char *value : {"0", "many", "2.5", "", "nan"})
        require_error(ErrorKind::Argument, {"parallelism", "from 1"}, with({"Heddle", {{"parallelism", value}}}));
}

TEST_CASE("names reach a printed schedule only as identifiers") {
    const Var odd("for"), other("a\"); exit(1); //");
    Func out("\n#error class");
    out(odd, other) = sqrt(odd * 0.5f + other);
    out.set_estimates(large);
    const AutoSchedulerResults results = Pipeline(out).apply_autoscheduler(host());
    for (const std::string &source : {results.schedule_source, results.python_schedule_source}) {
        CHECK(has_match(source, "parallel"));
        CHECK_FALSE(has_match(source, R"(#|//|exit\(|\bfor\b|\bclass\b)"));
    }
}
