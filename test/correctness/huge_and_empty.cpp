// Kernels over buffers past 4 GiB, and over nothing.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

/// Skips the test unless the GPU has room.
void require_device_memory(int gibibytes) {
    if (!has_gpu()) SKIP("no GPU");
    try {
        Buffer<uint8_t> probe(1 << 30, gibibytes);
        probe.get()->device_address(heddle_cuda_interface(), true);
    } catch (const RuntimeError &error) {
        if (error.kind() != ErrorKind::Resource) throw;
        SKIP("no room for " << gibibytes << " GiB");
    }
}

/// Differs between points that lie 2^31 or 2^32 bytes apart.
template <typename Integer>
Integer pattern(Integer i, Integer j, Integer k) {
    return (i + 3 * j + 7 * k) % 251;
}

TEST_CASE("kernels write and read every byte of a buffer past 4 GiB") {
    const std::vector<int> sizes = GENERATE(std::vector{4096, 4096, 256}, std::vector{40960, 81920, 3});
    const bool is_intermediate = GENERATE(false, true);
    CAPTURE(sizes, is_intermediate);
    require_device_memory(10);
    const Target gpu("host-cuda");
    Func write("write"), count("count");
    write(x, y, z) = cast<uint8_t>(pattern<Expr>(x, y, z));
    write.compute_root().vectorize(x, 16).gpu_tile(x, y, xi, yi, 64, 4);
    // The host's copy is never touched, and so takes no memory.
    const Buffer<uint8_t> huge(sizes);
    if (!is_intermediate) write.realize(huge, gpu);

    const RDom r(0, sizes[1]);
    const Expr byte = is_intermediate ? Expr(write(x, r, z)) : huge(x, r, z);
    count(x, z) += cast<int>(cast<int>(byte) == pattern<Expr>(x, r, z));
    count.gpu_tile(x, xi, 128).update().gpu_tile(x, xo, xi, 128).gpu_blocks(z);
    const Buffer<int> right = count.realize({sizes[0], sizes[2]}, gpu);
    CHECK(right.all_equal(sizes[1]));
}

TEST_CASE("a buffer past 4 GiB crosses to the host and back") {
    require_device_memory(5);
    const Target gpu("host-cuda");
    constexpr int side = 4096, depth = 257;
    Func write("write"), diagonal("diagonal");
    write(x, y, z) = cast<uint8_t>(pattern<Expr>(x, y, z));
    write.vectorize(x, 16).gpu_tile(x, y, xi, yi, 64, 4).gpu_blocks(z);
    Buffer<uint8_t> huge = write.realize({side, side, depth}, gpu);
    for (int k = 0; k < depth; k++) CHECK(huge(side - 1, side - 1, k) == pattern(side - 1, side - 1, k));

    huge(depth - 1, depth - 1, depth - 1) = 255;
    diagonal(x) = huge(x, x, x);
    const Buffer<uint8_t> out = diagonal.gpu_tile(x, xi, 32).realize({depth}, gpu);
    for (int k = 0; k < depth; k++) CHECK(out(k) == (k == depth - 1 ? 255 : pattern(k, k, k)));
}

TEST_CASE("a GPU schedule that nothing turns out to read runs on the target's device") {
    const Target target = each_gpu_target();
    ImageParam in(Int(32), 1, "in");
    in.set(noise(Int(32), {{0, 9}}));
    const RDom some(0, in.width()), none(0, 0);
    Func source("source"), sum("sum"), f("f");
    source(x) = x;
    sum(x) = 0;
    sum(x) += source(x) + some;
    f(x) = x;
    f(x) += sum(none);
    source.compute_root().gpu_tile(x, xi, 16);
    sum.update().gpu_tile(x, xi, 32);
    CHECK(verify(f, target, {{0, 8}}).execution().launches.empty());
}

TEST_CASE("kernels that only an unusual shape needs run on the target's device") {
    const Target target = each_gpu_target();
    ImageParam in(Int(32), 1, "in");
    Func f("f");
    f(x) = in(x) * 3;
    f.specialize(in.dim(0).stride() != 1).gpu_tile(x, xi, 32);
    Buffer<> rows = noise(Int(32), {{0, 40}, {0, 40}});
    for (const int dropped_dimension : {1, 0}) {
        in.set(rows.sliced(dropped_dimension, 0));
        CHECK(verify(f, target, {{0, 40}}).execution().launches.size() == (dropped_dimension == 0 ? 1 : 0));
    }
}

TEST_CASE("a domain that is empty at run time launches nothing, however it is shared out") {
    const Target target = each_gpu_target();
    ImageParam in(Int(32), 1, "in");
    const RDom r(0, in.width());
    const RVar block("block"), thread("thread");
    Func f("f");
    f(x) = x + 7;
    f(in(r) % 3) += 1;
    f.gpu_tile(x, xi, 4).update().atomic().gpu_tile(r, block, thread, 32);
    for (const int length : {0, 40, 0}) {
        in.set(noise(Int(32), {{0, length}}));
        CHECK(verify(f, target, {{0, 3}}).execution().launches.size() == (length == 0 ? 1 : 2));
        CHECK(in.get().has_device_allocation() == (length != 0));
    }
}

TEST_CASE("a thread's own Func may be empty one way, and of unknown size another") {
    const Target target = each_gpu_target();
    const Param<int> last("last", 3);
    const RDom none(-1, 0);
    Func unread("unread"), sums("sums"), out("out");
    unread(x, y) = x + y;
    unread(x, y) += 1;
    sums(x, y) = x + y;
    sums(x, y) += unread(none, y);
    out(x) = sums(x, 0) + sums(x, last);
    out.gpu_tile(x, xi, 4);
    for (Func inner : {unread, sums}) inner.compute_at(out, xi);
    CHECK(verify(out, target, {{0, 5}}).execution()["unread"].stores == 0);
}

} // namespace
} // namespace heddle::test
