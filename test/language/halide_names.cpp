// Names that Halide programs mention, mostly in branches that they do not take.
#include "support/catch.h"

#include <Halide.h>
#include <halide_benchmark.h>

#include <thread>

namespace {

using namespace Halide;

static_assert(HALIDE_WITH_EXCEPTIONS);

TEST_CASE("the features and systems of other back ends have Halide's spellings") {
    const std::pair<Target::Feature, const char *> features[] = {{Target::D3D12Compute, "d3d12compute"},
                                                                 {Target::HVX, "hvx"},
                                                                 {Target::AVX512_Skylake, "avx512_skylake"},
                                                                 {Target::ARMv7s, "armv7s"},
                                                                 {Target::SVE2, "sve2"},
                                                                 {Target::Vulkan, "vulkan"},
                                                                 {Target::Debug, "debug"},
                                                                 {Target::WebGPU, "webgpu"},
                                                                 {Target::ARMFp16, "arm_fp16"},
                                                                 {Target::HVX_v65, "hvx_v65"},
                                                                 {Target::HVX_v66, "hvx_v66"},
                                                                 {Target::HVX_v68, "hvx_v68"},
                                                                 {Target::Profile, "profile"},
                                                                 {Target::SME2, "sme2"},
                                                                 {Target::ARMDotProd, "arm_dot_prod"},
                                                                 {Target::SME_SVL1024, "sme_svl1024"}};
    for (const auto &[feature, name] : features) CHECK(Target::feature_to_name(feature) == name);
    CHECK(Target("x86-64-windows").os == Target::Windows);
    CHECK(Target("arm-64-ios").os == Target::IOS);
    CHECK(Target("arm-64-android").os == Target::Android);
    CHECK(Target("wasm-32-wasmrt").arch == Target::WebAssembly);
    const halide_target_feature_t cuda = halide_target_feature_cuda;
    CHECK(Target("host-cuda").has_feature(cuda));
}

TEST_CASE("a Target answers for several features and for types") {
    Target target("x86-64-linux");
    target.set_features({Target::AVX2, Target::CUDA});
    CHECK(target.features_any_of({Target::Vulkan, Target::CUDA}));
    CHECK(!target.features_any_of({Target::Vulkan, Target::Metal}));
    CHECK(target.supports_type(Float(64)));
    CHECK(target.vector_bits == 0);
}

TEST_CASE("the third implicit Var, the saturating short casts and the clock have Halide's names") {
    using namespace ConciseCasts;
    Func f;
    f(_0, _1, _2) = i32(i8_sat(_2 * 200)) + i16_sat(_2 * 40000) + u16_sat(-_2) + i32_sat(_2 * 0.5f) + u8_sat(_2 * 300);
    CHECK(Buffer<int>(f.realize({1, 1, 2}, get_host_target()))(0, 0, 1) == 127 + 32767 + 255);

    const auto start = Tools::benchmark_now();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    CHECK(Tools::benchmark_duration_seconds(start, Tools::benchmark_now()) >= 0.002);
    CHECK(halide_get_num_threads() >= 1);
}

} // namespace
