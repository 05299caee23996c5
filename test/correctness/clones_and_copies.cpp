// clone_in, copy_to_device and copy_to_host.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("a clone computes the same values, random ones too, on a schedule of its own") {
    Func g("g"), a("a"), b("b"), f("f");
    const RDom r(0, 3);
    g(x, y) = random_int() % 100 + x;
    g(x, y) += r * y;
    a(x, y) = g(x, y);
    b(x, y) = sum(g(x + r, y));
    f(x, y) = a(x, y) * 1000 + b(x, y);
    const Buffer<int> before = f.realize({6, 4}, host());

    Func clone = g.clone_in(b);
    CHECK(g.clone_in(b).same_as(clone));
    g.compute_root();
    clone.compute_at(f, y).vectorize(x, 4);
    const Execution run = verify(f, host(), {{0, 6}, {0, 4}}).execution();
    CHECK(run.buffers.at(g.name()).largest_allocation == 6 * 4);
    CHECK(run.buffers.at(clone.name()).largest_allocation == 8);
    const Buffer<int> after = f.realize({6, 4}, host());
    after.for_each_element([&](int i, int j) { CHECK(after(i, j) == before(i, j)); });
    require_error(ErrorKind::Schedule, {"clone_in", "does not use"}, [&] { a.clone_in(b); });
}

TEST_CASE("explicit copies stage tiles to a device and back") {
    const Target target = each_gpu_target();
    Func g("g"), k("k"), f("f");
    g(x, y) = x + 10 * y;
    k(x, y) = g(x, y) + g(x + 1, y);
    f(x, y) = k(x, y) * 2;
    g.compute_root();
    k.compute_at(f, y).gpu_tile(x, xo, xi, 4);
    const Func up = g.in().copy_to_device().compute_at(f, y), down = k.in().copy_to_host().compute_at(f, y);
    const Verified run = verify(f, target, {{0, 9}, {0, 3}});
    CHECK(memory_of(run.module(), up.name()) == ir::Memory::Mirrored);
    CHECK(run.execution().buffers.at(up.name()).largest_allocation <= 12);
    CHECK(run.execution().buffers.at(down.name()).device_stores == 0);
}

TEST_CASE("an output that is a copy to the device is there when the call returns") {
    const Target target = each_gpu_target();
    Func g("g");
    g(x) = x;
    Buffer<int> out(8);
    g.in().copy_to_device().realize(out, target);
    CHECK((out.has_device_allocation() && !out.host_dirty() && out(7) == 7));
    require_error(ErrorKind::Target, {"no GPU feature"}, [&] { g.in().realize(out, host()); });
    require_error(ErrorKind::Schedule, {"only copies"}, [&] { g.copy_to_host(); });
    require_error(ErrorKind::Schedule, {"Hexagon"}, [&] { g.hexagon(); });
}

} // namespace
} // namespace heddle::test
