// Several outputs, and the constraints and alignment of their buffers.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("one output reads another, on either side") {
    const Target target = each_gpu_target();
    const int on_device = GENERATE(1, 2, 3);
    const RDom r(0, 9);
    Func squares("squares"), sums("sums");
    squares(x) = x * x;
    sums(x) = {sum(squares(r)) - squares(x), cast<uint8_t>(squares(x))};
    if ((on_device & 1) != 0) spread(squares, x, target);
    if ((on_device & 2) != 0) spread(sums, x, target);
    const Execution execution = verify(Pipeline({squares, sums}), target, {{0, 12}}).execution();
    CHECK(execution.launches.size() == (on_device == 3 ? 2 : 1));
    CHECK(execution["squares"].stores == 12);
}

TEST_CASE("constraints on an output are enforced, and make its shape constant") {
    const Target target = each_target();
    Func f("f");
    f(x, y) = x - 7 * y;
    f.output_buffer().dim(0).set_bounds(0, 3).dim(1).set_min(0).set_stride(3);
    f.unroll(x);
    spread(f, y, target);
    CHECK(most_writes_per_iteration(verify(f, target, {{0, 3}, {0, 8}}).module(), "f") == 3);
    for (const Box &box : {Box{{1, 3}, {0, 8}}, Box{{0, 4}, {0, 8}}, Box{{0, 3}, {-1, 8}}})
        require_error(std::nullopt, {f.name()}, [&] { f.realize(noise(Int(32), box), target); });
}

TEST_CASE("aligned rows are loaded and stored 16 bytes at a time, and others still work") {
    const Target target = each_gpu_target();
    ImageParam in(Float(32), 2, "in");
    Func f("f");
    f(x, y) = in(x, y) * 2;
    f.gpu_tile(x, y, xo, yo, xi, yi, 16, 2, TailStrategy::GuardWithIf).vectorize(xi, 4);
    in.set(noise(Float(32), {{0, 32}, {0, 4}}));
    const std::string ptx = verify_into(f, target, Realization(std::vector{noise(Float(32), {{0, 32}, {0, 4}})})).ptx();
    CHECK(has_match(ptx, "ld\\.global[.a-z]*\\.(v4\\.[bf]32|v2\\.b64)"));
    CHECK(has_match(ptx, "st\\.global\\.(v4\\.[bf]32|v2\\.b64)"));
    in.set(noise(Float(32), {{-1, 35}, {0, 4}}));
    CHECK_FALSE(verify(f, target, {{1, 31}, {0, 4}}).was_fast());
}

} // namespace
} // namespace heddle::test
