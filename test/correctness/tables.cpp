// Small tables, which AVX-512 reads by permuting registers.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("a table gives the right entry whatever its size, type and lanes") {
    const Type type = GENERATE(UInt(8), Int(16), Float(32), UInt(64));
    const int entries = GENERATE(3, 65, 200, 1024);
    const int lanes = GENERATE(12, 64);
    CAPTURE(type, entries, lanes);
    ImageParam in(UInt(16), 1, "in");
    in.set(noise(UInt(16), {{0, 150}}));
    Func table("table"), f("f");
    table(x) = cast(type, x * 7 + x / 5);
    const Expr entry = cast<int>(in(x)) % entries;
    f(x) = Tuple(table(entry - 9), table(entry / 2 + entries / 2 - 9));
    table.compute_root();
    f.vectorize(x, lanes, TailStrategy::GuardWithIf).parallel(x);
    verify(f, host(), {{0, 150}});
}

TEST_CASE("a small table is permuted, not gathered") {
    ImageParam in(UInt(8), 1, "in");
    Func table("table"), f("f");
    table(x) = cast<uint16_t>(x * x);
    f(x) = table(in(x));
    table.compute_root();
    f.vectorize(x, 32);
    in.set(noise(UInt(8), {{0, 64}}));
    if (!host().has_feature(Target::AVX512_Skylake)) SKIP("no AVX-512");
    const std::string assembly = verify(f, host(), {{0, 64}}).assembly();
    CHECK(has_match(assembly, "vperm[it]2w"));
    CHECK_FALSE(has_match(assembly, "vpinsrw"));
}

} // namespace
} // namespace heddle::test
