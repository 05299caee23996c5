// atomic(): updates whose iterations meet at one element.
#include "correctness/extremes.h"

namespace heddle::test {
namespace {

void run_atomically(Stage update, const RVar &r, const Target &target) {
    const RVar outer("outer"), inner("inner");
    update.atomic();
    if (target.has_gpu_feature()) {
        update.gpu_tile(r, outer, inner, 48);
    } else {
        update.split(r, outer, inner, 8).parallel(outer);
    }
}

TEST_CASE("atomic histograms of every type") {
    const Target target = each_target();
    const Type type = GENERATE(from_range(all_types()));
    CAPTURE(type);
    // An odd count of bins, so that the last of the narrow ones ends within a word.
    constexpr int bins = 7;
    const Buffer<> in = noise(UInt(8), {{0, 201}});
    const RDom r(0, 200);
    const Expr bin = cast<int>(in(r)) % bins;
    // Small enough that every partial sum is exact in bfloat16.
    const Expr value = cast(type, cast<int>(in(r + 1)) % 5 - 2);
    Func f("f");
    f(x) = cast(type, x);
    if (type.is_bool()) {
        f(bin) = f(bin) ^ value;
    } else {
        f(bin) += value;
        f(bin) = max(f(bin), value * 3);
        f(bin) = min(f(bin), value + 9);
        if (!type.is_float()) f(bin) = f(bin) ^ value;
    }
    for (int i = 0; i < f.num_update_definitions(); i++) run_atomically(f.update(i), r, target);
    const Verified run = verify(f, target, {{0, bins}});
    CHECK(std::ssize(find_all<ir::AtomicUpdate>(run.module())) >= f.num_update_definitions());
    if (target.has_gpu_feature()) CHECK(has_match(run.ptx(), "\\s(atom|red)\\."));
}

TEST_CASE("an atomic update that no instruction does") {
    const Target target = each_target();
    const Type type = GENERATE(UInt(8), UInt(32), UInt(64));
    const RDom r(0, 300);
    Func f("f");
    f(x) = cast(type, 1);
    f(r % 4) *= cast(type, 2 * r + 1);
    run_atomically(f.update(), r, target);
    CHECK_FALSE(find_all<ir::AtomicUpdate>(verify(f, target, {{0, 4}}).module()).empty());
}

TEST_CASE("an atomic sum keeps denormals") {
    const Target target = each_target();
    const RDom r(0, 200);
    Func f("f");
    f(x) = 0.0f;
    f(r % 2) += reinterpret<float>(r);
    run_atomically(f.update(), r, target);
    verify(f, target, {{0, 2}});
}

TEST_CASE("a block of 1,024 threads adds into one element") {
    const Target target = each_gpu_target();
    const RDom r(0, GENERATE(1024, 2500));
    const RVar block("block"), thread("thread");
    Func total("total");
    total() = 5.0f;
    total() += cast<float>(r);
    total.gpu_single_thread().update().atomic().gpu_tile(r, block, thread, 1024);
    CHECK(verify(total, target, {}).execution().launches.at(1).threads[0] == 1024);
}

TEST_CASE("each block keeps an atomic histogram in shared memory") {
    const Target target = each_gpu_target();
    const Type type = GENERATE(UInt(8), Float(16), Int(32), Float(32), Int(64));
    CAPTURE(type);
    const Buffer<> in = noise(UInt(8), {{0, 70}, {0, 3}});
    const RDom r(0, 70);
    Func counts("counts"), f("f");
    counts(x, y) = cast(type, 0);
    counts(cast<int>(in(r, y)) % 9, y) += cast(type, 1);
    f(x, y) = counts(x, y);
    f.bound(x, 0, 9).gpu_blocks(y).gpu_threads(x);
    counts.compute_at(f, y).gpu_threads(x).update().atomic().gpu_threads(r);
    const Verified run = verify(f, target, {{0, 9}, {0, 3}});
    CHECK(memory_of(run.module(), "counts") == ir::Memory::Shared);
    CHECK(has_match(run.ptx(), "(atom|red)\\S*\\.shared"));
}

TEST_CASE("lanes of one vector meet in an atomic update") {
    const Target target = each_target();
    const Buffer<> in = noise(UInt(8), {{0, 103}});
    const RDom r(0, 103);
    Func f("f");
    f(x) = 0;
    f(cast<int>(in(r)) % 3) += r;
    f.update().atomic().vectorize(r, 4);
    run_atomically(f.update(), r, target);
    verify(f, target, {{0, 3}});
}

TEST_CASE("the elements of a Tuple are updated atomically, each alone or all under a lock") {
    const bool is_linked = GENERATE(false, true);
    const Target target = is_linked ? host() : each_target();
    const Buffer<int> in = noise(Int(32), {{0, 20000}});
    const RDom r(in);
    const Expr bin = in(r) & 3, key = r * 7919 % 20011;
    Func f("f");
    f(x) = {0, 0};
    if (is_linked)
        f(bin) = select(f(bin)[1] < key, Tuple(r, key), Tuple(f(bin)));
    else
        f(bin) = {f(bin)[0] + 1, max(f(bin)[1], key)};
    run_atomically(f.update(), r, target);
    const ir::Module module = verify(f, target, {{0, 4}}).module();
    CHECK(find_all<ir::AtomicUpdate>(module).empty() == is_linked);
}

TEST_CASE("updates that atomic cannot make safe are refused") {
    const Target target = each_target();
    const RDom r(0, 100);
    Func bins("bins");
    SECTION("one whose order matters") {
        bins(x) = 0;
        bins(r % 4) = bins(r % 4) / 2 + r;
    }
    SECTION("one that reads another element") {
        bins(x) = Tuple(0, 0);
        bins(r % 4) = Tuple(bins(r % 4)[0] + 1, bins(r % 3)[1] + r);
    }
    require_error(ErrorKind::Schedule, {"bins"}, [&] {
        run_atomically(bins.update(), r, target);
        bins.compile_jit(target);
    });
}

} // namespace
} // namespace heddle::test
