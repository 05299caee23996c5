// tensor_core(): matrix products on the matrix units. Floats are small whole numbers here, whose sums are exact in any
// order, except where a test compares with float64.
#include "correctness/kernel_checks.h"

#include <random>

namespace heddle::test {
namespace {

template <typename T>
Buffer<> drawn(const std::vector<int> &extents, bool whole) {
    std::mt19937 engine(extents[0] * 7 + extents[1]);
    Buffer<T> buffer(extents);
    buffer.for_each_value([&](T &value) {
        value = T(whole ? static_cast<float>(engine() % 15) - 7 : static_cast<float>(engine() % 20001) / 10000 - 1);
    });
    return buffer;
}

Buffer<> operand(Type type, const std::vector<int> &extents) {
    if (type.is_float()) return (type.is_bfloat() ? drawn<bfloat16_t> : drawn<float16_t>)(extents, true);
    Buffer<> buffer(type, extents);
    fill_with_noise(buffer);
    return buffer;
}

struct Product {
    Target target = each_gpu_target();
    Param<int> depth{"depth", 70};
    RDom k{0, depth, "k"};
    RVar ko{"ko"}, ki{"ki"};
    Func sums{"sums"};

    void use_each_instruction_set() {
        if (GENERATE(false, true)) target = target.with_feature(Target::CUDACapability80);
    }

    Stage on_units(int columns = 64, int rows = 64, int deep = 64, int stages = 3) {
        Stage update = sums.update().tile(x, y, xo, yo, xi, yi, columns, rows).split(k, ko, ki, deep);
        return update.reorder(xi, yi, ki, ko, xo, yo).gpu_blocks(xo, yo).tensor_core(xi, yi, ki, stages);
    }

    void check_instructions(const Verified &run) const {
        const std::string ptx = run.ptx();
        CHECK(contains(ptx, contains(ptx, "sm_90a") ? "wgmma.mma_async" : "mma.sync"));
        if (target.has_feature(Target::Emulate))
            CHECK(contains(ptx, "sm_90a") != target.has_feature(Target::CUDACapability80));
        CHECK_FALSE(contains(ptx, ".local"));
    }
};

struct RandomProduct : Product {
    ImageParam a{Float(16), 2, "a"}, b{Float(16), 2, "b"};

    RandomProduct() { sums(x, y) += cast<float>(a(k, y)) * cast<float>(b(x, k)); }

    /// With float64; if the product is large, at points spread over its rows and columns.
    void compare(int columns, int rows, int deep) {
        CAPTURE(columns, rows, deep);
        const Buffer<float16_t> left = drawn<float16_t>({deep, rows}, false),
                                right = drawn<float16_t>({columns, deep}, false);
        a.set(left);
        b.set(right);
        depth.set(deep);
        const Buffer<float> result = sums.realize({columns, rows}, target);
        const int64_t points = int64_t{columns} * rows, stride = points * deep >> 22 | 1;
        double worst = 0;
        for (int64_t point = points - 1; point >= 0; point -= stride) {
            const int i = static_cast<int>(point % columns), j = static_cast<int>(point / columns);
            double expected = 0;
            for (int n = 0; n < deep; n++)
                expected += static_cast<double>(left(n, j)) * static_cast<double>(right(i, n));
            const double error = std::abs(result(i, j) - expected);
            if (!(error <= worst)) worst = std::isnan(error) ? INFINITY : error;
        }
        CHECK(worst <= 4e-7 * deep + 1e-6);
    }
};

TEST_CASE_METHOD(Product, "half products take every transposition, by asynchronous copies") {
    use_each_instruction_set();
    const bool turn_a = GENERATE(false, true), turn_b = GENERATE(false, true);
    const Type type = turn_a == turn_b ? Float(16) : BFloat(16);
    CAPTURE(turn_a, turn_b);
    const Buffer<> a = operand(type, {136, 136}), b = operand(type, {144, 136});
    sums(x, y) += cast<float>(turn_a ? a(y, k) : a(k, y)) * cast<float>(turn_b ? b(k, x) : b(x, k));
    on_units(128, 64);
    depth.set(130);
    const Verified run = verify(sums, target, {{0, 132}, {0, target.has_feature(Target::Emulate) ? 9 : 65}});
    check_instructions(run);
    CHECK(contains(run.ptx(), "cp.async.cg"));
    CHECK(contains(run.ptx(), "cp.async.bulk.tensor") == contains(run.ptx(), "wgmma"));
    CHECK(find_all<ir::Launch>(run.module()).size() == 1);
}

TEST_CASE_METHOD(Product, "8-bit products take either sign") {
    use_each_instruction_set();
    const Buffer<> a = operand(GENERATE(Int(8), UInt(8)), {144, 80}), b = operand(GENERATE(Int(8), UInt(8)), {80, 144});
    sums(x, y) = x - y;
    sums(x, y) += cast<int>(a(k, y)) * b(x, k);
    on_units(64, 64, 128);
    depth.set(139);
    check_instructions(verify(sums, target, {{16, 60}, {0, target.has_feature(Target::Emulate) ? 5 : 66}}));
}

TEST_CASE_METHOD(RandomProduct, "a product takes every shape of tile and any number of stages") {
    const auto [columns, rows, deep, stages] = GENERATE(
        table<int, int, int, int>({{256, 128, 64, 3}, {192, 64, 128, 2}, {64, 192, 64, 5}, {128, 256, 64, 3}}));
    CAPTURE(stages);
    use_each_instruction_set();
    on_units(columns, rows, deep, stages);
    target.has_feature(Target::Emulate) ? compare(8, 5, 72) : compare(columns + 8, rows + 5, 456);
}

TEST_CASE_METHOD(RandomProduct, "a product agrees with float64 at any size") {
    use_each_instruction_set();
    on_units(64, 64, 64, 4);
    std::vector<std::array<int, 3>> sizes{{1, 1, 1}, {2, 3, 5}, {64, 64, 64}, {67, 13, 331}};
    if (!target.has_feature(Target::Emulate))
        sizes.insert(sizes.end(), {{4099, 1, 127}, {1, 4099, 7}, {31, 37, 4099}, {512, 256, 1024}, {4099, 4099, 4099}});
    for (const auto &[columns, rows, deep] : sizes) compare(columns, rows, deep);
    depth.set(0);
    verify(sums, target, {{0, 3}, {0, 2}});
}

TEST_CASE_METHOD(Product, "a batch of products has its producers and consumers in one kernel") {
    use_each_instruction_set();
    const Buffer<> a = operand(Float(16), {72, 70, 2}), b = operand(Int(8), {70, 70}), bias = noise(Int(32), {{0, 70}});
    Func weights("weights"), layer("layer");
    weights(x, y) = cast<float16_t>(b(x, y) / 4);
    sums(x, y, z) += cast<float>(a(k, y, z)) * cast<float>(weights(x, k));
    layer(x, y, z) = max(sums(x, y, z) + bias(x), 0);
    layer.tile(x, y, xo, yo, x, y, 64, 64).gpu_blocks(xo, yo, z).split(y, y, yi, 2).gpu_threads(x, yi);
    sums.compute_at(layer, xo).update().split(k, ko, ki, 64).tensor_core(x, y, ki);
    const Verified run = verify(layer, target, {{0, 70}, {0, 66}, {0, 2}});
    check_instructions(run);
    CHECK(find_all<ir::Launch>(run.module()).size() == 1);
}

TEST_CASE_METHOD(Product, "a padded convolution is a product") {
    use_each_instruction_set();
    const Buffer<> image = operand(Float(16), {24, 11, 9}), filter = operand(Float(16), {24, 3, 3, 10});
    const Func padded = BoundaryConditions::constant_exterior(image, cast<float16_t>(0));
    const RDom r(0, 24, 0, 3, 0, 3);
    sums(z, x, y) += cast<float>(filter(r.x, r.y, r.z, z)) * cast<float>(padded(r.x, x + r.y - 1, y + r.z - 1));
    Var zo("zo"), zi("zi");
    Stage update = sums.update().tile(x, y, xo, yo, xi, yi, 8, 8).fuse(xi, yi, fused).split(z, zo, zi, 64);
    update.split(r.x, ko, ki, 64)
        .reorder(zi, fused, ki, ko, r.y, r.z, zo, xo, yo)
        .gpu_blocks(zo, xo, yo)
        .tensor_core(zi, fused, ki);
    check_instructions(verify(sums, target, {{0, 10}, {0, 11}, {0, 9}}));
}

TEST_CASE_METHOD(Product, "a product that the matrix units cannot take is refused with what they can") {
    const Buffer<> a = operand(Float(16), {80, 80});
    const Expr left = cast<float>(a(k, y)), right = cast<float>(a(x, k));
    auto refused = [&](ErrorKind kind, const std::vector<std::string> &words) {
        require_error(kind, words, [&] { sums.realize({8, 8}, target); });
    };
    SECTION("no product") {
        sums(x, y) += left + right;
        on_units();
        refused(ErrorKind::Schedule, {"not a product", "two float16 or two bfloat16"});
    }
    SECTION("float factors") {
        sums(x, y) += (left + 1) * right;
        on_units();
        refused(ErrorKind::Schedule, {"lack the types", "int8"});
    }
    SECTION("a factor that varies both ways") {
        sums(x, y) += cast<float>(a(k, x + y)) * right;
        on_units();
        refused(ErrorKind::Schedule, {"depends on both xi and yi"});
    }
    SECTION("a tile of another shape") {
        sums(x, y) += left * right;
        on_units(48, 64, 16);
        refused(ErrorKind::Schedule, {"48 by 64 by 16", "64, 128, 192 or 256", "multiple of 64"});
    }
    SECTION("an old device") {
        sums(x, y) += left * right;
        on_units();
        target = target.with_feature(Target::CUDACapability75);
        refused(ErrorKind::Target, {"capability 8.0", "7.5"});
    }
    SECTION("no kernel") {
        sums(x, y) += left * right;
        sums.update()
            .tile(x, y, xi, yi, 64, 64)
            .split(k, ko, ki, 64)
            .reorder(xi, yi, ki, ko, x, y)
            .tensor_core(xi, yi, ki);
        refused(ErrorKind::Schedule, {"gpu_blocks"});
    }
}

} // namespace
} // namespace heddle::test
