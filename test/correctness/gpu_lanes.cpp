// Producers that are striped over a warp's lanes, and the shuffles that read them.
#include "correctness/kernel_checks.h"

namespace heddle::test {
namespace {

struct Warp {
    Target target = each_gpu_target();
    Buffer<> in = noise(Int(32), {{-8, 300}, {-8, 40}});
    Func g{"g"}, f{"f"};

    /// Tiles of `f`, with a group of lanes for each row.
    void tile(int lanes, int rows) { f.gpu_tile(x, y, xo, yo, xi, yi, lanes, rows).gpu_lanes(xi); }

    /// Each row of lanes holds its part of `producer`, in runs of `vector` points.
    void stripe(Func producer, int lanes, int vector = 1) {
        producer.compute_at(f, yi);
        if (vector > 1) producer.vectorize(x, vector);
        producer.split(x, x, xi, lanes).gpu_lanes(xi).unroll(x);
    }
};

TEST_CASE_METHOD(Warp, "a stencil reads its neighbours' lanes") {
    g(x, y) = in(x, y) * 3;
    f(x, y) = g(x - 2, y) - 2 * g(x, y) + 5 * g(x + 3, y);
    tile(32, 3);
    stripe(g, 32);
    check_shuffles(verify(f, target, {{0, 64}, {0, 6}}));
    check_shuffles(verify(f, target, {{-3, 45}, {1, 4}}));
    check_shuffles(verify(f, target, {{0, 5}, {0, 2}}));
}

TEST_CASE_METHOD(Warp, "values of every width are shuffled") {
    const Type type = GENERATE(Bool(), Int(8), UInt(16), Float(16), BFloat(16), Float(32), UInt(64), Float(64));
    CAPTURE(type);
    in = noise(type, {{0, 33}, {0, 2}});
    g(x, y) = in(x, y);
    f(x, y) = select(x % 3 == 0, g(x, y), g(x + 1, y));
    tile(32, 2);
    stripe(g, 32);
    check_shuffles(verify(f, target, {{0, 32}, {0, 2}}));
}

TEST_CASE_METHOD(Warp, "each element of a tuple is shuffled") {
    g(x, y) = {cast<uint8_t>(in(x, y)), cast<int64_t>(in(x, y)) << 33};
    f(x, y) = g(x + 1, y)[0] + g(x - 1, y)[1];
    tile(16, 2);
    stripe(g, 16);
    check_shuffles(verify(f, target, {{0, 32}, {0, 2}}));
}

TEST_CASE_METHOD(Warp, "a lane that reads only its own points does not shuffle") {
    g(x, y) = in(x, y) + 1;
    f(x, y) = g(x, y) * g(x + 32, y);
    tile(32, 2);
    stripe(g, 32);
    const std::string ptx = verify(f, target, {{0, 32}, {0, 2}}).ptx();
    for (const char *absent : {"shfl", ".local", ".shared"}) CHECK_FALSE(contains(ptx, absent));
}

TEST_CASE_METHOD(Warp, "registers at the block level are broadcast") {
    Func h("h");
    g(x) = in(x, 0);
    h(y) = in(y, 1);
    f(x, y) = g(x) * h(y) - h(y);
    f.tile(x, y, xo, yo, xi, yi, 32, 12).gpu_blocks(xo, yo).gpu_lanes(xi);
    if (GENERATE(false, true)) f.gpu_threads(yi);
    g.compute_at(f, xo).store_in(MemoryType::Register).gpu_lanes(x);
    h.compute_at(f, xo).store_in(MemoryType::Register).gpu_lanes(y);
    check_shuffles(verify(f, target, {{0, 40}, {0, 13}}));
}

TEST_CASE_METHOD(Warp, "lanes at the block level use shared memory unless told otherwise") {
    g(x, y) = in(x, y);
    f(x, y) = g(x + 1, y) - g(x, y);
    tile(16, 2);
    g.compute_at(f, xo).gpu_lanes(x).gpu_threads(y);
    CHECK(memory_of(verify(f, target, {{0, 20}, {0, 3}}).module(), "g") == ir::Memory::Shared);
}

TEST_CASE_METHOD(Warp, "each lane holds a vector") {
    const int width = GENERATE(2, 3, 4);
    CAPTURE(width);
    g(x, y) = in(x, y);
    f(x, y) = g(x + 1, y) * 2 - g(x, y) + g(y % 8, y);
    f.bound(x, 0, 16 * width).gpu_tile(x, y, xo, yo, xi, yi, 16 * width, 2).vectorize(xi, width).gpu_lanes(xi);
    stripe(g, 16, width);
    check_shuffles(verify(f, target, {{0, 16 * width}, {0, 3}}));
}

TEST_CASE_METHOD(Warp, "a chain of stencils leaves lanes idle, in whole warps and in parts of them") {
    const auto [lanes, group] = GENERATE(std::pair{25, 32}, std::pair{11, 16}, std::pair{3, 8});
    CAPTURE(lanes);
    Func h("h");
    h(x, y) = in(x, y);
    g(x, y) = h(x - 1, y) - 3 * h(x + 1, y);
    f(x, y) = g(x, y) + 7 * g(x + 2, y);
    tile(lanes, 3);
    for (Func stage : {g, h}) stage.compute_at(f, yi).gpu_lanes(x);
    const Verified run = verify(f, target, {{0, 30}, {0, 7}});
    check_shuffles(run);
    CHECK(run.execution().launches.at(0).threads[0] == group);
    verify(f, target, {{0, 2}, {0, 1}});
}

TEST_CASE_METHOD(Warp, "the distance of a shuffle depends on the row") {
    g(x, y) = in(x, y);
    f(x, y) = g(x, y) - 2 * g(x + y % 5, y);
    tile(8, 8);
    stripe(g, 8);
    check_shuffles(verify(f, target, {{0, 19}, {0, 11}}));
}

TEST_CASE_METHOD(Warp, "lanes are read in reverse") {
    g(x, y) = in(x, y);
    f(x, y) = g(100 - x, y);
    tile(32, 1);
    stripe(g, 32);
    check_shuffles(verify(f, target, {{0, 50}, {0, 2}}));
}

TEST_CASE_METHOD(Warp, "upsampling reads each lane several times") {
    const int factor = GENERATE(2, 3);
    g(x, y) = in(x, y);
    f(x, y) = g(x / factor, y / 2) * (factor - x % factor) + g(x / factor + 1, y / 2 + 1) * (x % factor);
    f.tile(x, y, xo, yo, xi, yi, 64, 4).gpu_blocks(xo, yo).vectorize(xi, 2).unroll(yi, 2).gpu_lanes(xi).gpu_threads(yi);
    stripe(g, 32);
    g.align_storage(x, 32).unroll(y);
    check_shuffles(verify(f, target, {{0, 128}, {0, 8}}));
    check_shuffles(verify(f, target, {{-3, 70}, {1, 5}}));
}

TEST_CASE_METHOD(Warp, "downsampling gathers from several slots") {
    const int lanes = GENERATE(32, 4);
    Func h("h");
    h(x, y) = in(x, y);
    g(x, y) = max(h(2 * x, y), h(2 * x + 1, y));
    f(x, y) = g(3 * x, y) + 2 * g(3 * x + 1, y) - g(3 * x + 2, y);
    tile(lanes, 64 / lanes);
    stripe(g, lanes);
    stripe(h, lanes, 2);
    check_shuffles(verify(f, target, {{0, 37}, {0, 17}}));
}

TEST_CASE_METHOD(Warp, "data chooses the lane and the slot") {
    const int entries = GENERATE(20, 96);
    g(x) = cast<int16_t>(x * x - 50);
    const Expr entry = g(in(x, y) % entries);
    f(x, y) = GENERATE(false, true) ? Expr(g(entry % entries)) : entry;
    tile(32, 2);
    stripe(g, 32);
    check_shuffles(verify(f, target, {{0, 40}, {0, 3}}));
    check_shuffles(verify(f, target, {{0, 7}, {0, 1}}));
}

TEST_CASE_METHOD(Warp, "a table goes through shared memory into lanes") {
    g(x) = cast<uint8_t>(x * 37);
    f(x, y) = g(in(x, y) & 127);
    tile(32, 4);
    g.compute_root();
    g.in().compute_at(f, xo).vectorize(x, 4).gpu_lanes(x);
    stripe(g.in().in(), 32, 2);
    const Verified run = verify(f, target, {{0, 32}, {0, 8}});
    check_shuffles(run, 128);
    CHECK(shared_bytes(run) == 128);
}

TEST_CASE_METHOD(Warp, "rfactor spreads a sum over lanes") {
    const int lanes = GENERATE(8, 32);
    const RDom r(0, 203);
    const RVar step("step"), lane("lane");
    g(y) += in(r, y);
    f(y) = g(y) * 2;
    f.gpu_tile(y, yo, yi, 4);
    Func partial = g.update().split(r, step, lane, lanes).rfactor(lane, x);
    partial.compute_at(f, yi).gpu_lanes(x).update().gpu_lanes(x);
    check_shuffles(verify(f, target, {{0, 10}}));
}

TEST_CASE_METHOD(Warp, "a predicate reads another lane") {
    RDom r(0, 3);
    g(x, y) = in(x, y);
    r.where(g(x + r, y) > 0);
    f(x, y) = 1;
    f(x, y) = f(x, y) * 3 + g(x + 2 - r, y);
    f.update().gpu_tile(x, y, xo, yo, xi, yi, 16, 2).gpu_lanes(xi);
    stripe(g, 16);
    check_shuffles(verify(f, target, {{0, 21}, {0, 3}}));
}

TEST_CASE_METHOD(Warp, "a loop with a boundary condition keeps its lanes and threads together") {
    const Buffer<> image = noise(Int(32), {{0, 70}, {0, 3}});
    const Func edge = BoundaryConditions::repeat_edge(image);
    g(x, y) = edge(x - 5, y) + edge(x + 5, y);
    f(x, y) = g(x - 1, y) - g(x + 1, y) + edge(x - 3, y);
    f.split(x, xo, xi, 14).gpu_blocks(y).gpu_lanes(xi);
    g.compute_at(f, xo).gpu_lanes(x);
    const bool in_registers = GENERATE(true, false);
    if (in_registers) g.store_in(MemoryType::Register);
    const Verified run = verify(f, target, {{-9, 90}, {0, 3}});
    CHECK(find_all<ir::Barrier>(run.module()).empty() == in_registers);
}

TEST_CASE("fast_pow nested ten deep stays small") {
    const Target target = each_gpu_target();
    const auto ptx_size = [&](int depth) {
        Expr value = cast<float>(x % 7) / 8 + 0.25f;
        for (int i = 0; i < depth; i++) value = fast_pow(value + 0.5f, 1 / (value + 1));
        Func f("f");
        f(x) = value;
        f.gpu_tile(x, xi, 32);
        return verify(f, target, {{0, 32}}, 256).ptx().size();
    };
    CHECK(ptx_size(10) < 11 * ptx_size(1));
}

TEST_CASE_METHOD(Warp, "a lane loop longer than a warp is refused") {
    f(x, y) = x + y;
    tile(33, 1);
    require_error(ErrorKind::Schedule, {f.name(), "32", "Split"}, [&] { f.compile_jit(target); });
}

} // namespace
} // namespace heddle::test
