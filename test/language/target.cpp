#include "language/meaning.h"

#include <HalideRuntime.h>

#include <cstdlib>

using namespace heddle;

namespace {

/// Sets or unsets an environment variable for one scope.
class Setting {
public:
    Setting(const char *name, const char *value) : name_(name) {
        if (const char *old = std::getenv(name)) old_ = old;
        assign(value);
    }
    ~Setting() { assign(old_ ? old_->c_str() : nullptr); }
    Setting(const Setting &) = delete;
    Setting &operator=(const Setting &) = delete;

private:
    void assign(const char *value) { value ? setenv(name_, value, 1) : unsetenv(name_); }

    const char *name_;
    std::optional<std::string> old_;
};

} // namespace

TEST_CASE("targets survive a trip through their strings") {
    CHECK(Target("linux-64-arm-fast_math-cuda").to_string() == "arm-64-linux-cuda-fast_math");
    CHECK(Target("host") == get_host_target());
    CHECK(Target("host-cuda") == get_host_target().with_feature(Target::CUDA));
    for (int i = 0; i < Target::FeatureEnd; i++) {
        const Target target(Target::OSX, Target::ARM, 64, Target::ZnVer3, {static_cast<Target::Feature>(i)}, 256);
        CHECK(Target(target.to_string()) == target);
    }
}

TEST_CASE("a bad target string lists the valid parts") {
    CHECK_REFUSED("unknown part \"cdua\"", Target("host-cdua"));
    CHECK_REFUSED("cuda_capability_80", Target("host-"));
    CHECK_REFUSED("two architectures", Target("x86-arm-64-linux"));
    CHECK_REFUSED("host first", Target("cuda-host"));
    CHECK_FALSE(Target::validate_target_string("x86-64-linux-vector_bits_x"));
}

TEST_CASE("a target's features decide its vectors and its device") {
    CHECK(Target("x86-64-linux-sse41").natural_vector_size<uint8_t>() == 16);
    CHECK(Target("x86-64-linux-avx").natural_vector_size<float>() == 8);
    CHECK(Target("x86-64-linux-avx").natural_vector_size<int32_t>() == 4);
    CHECK(Target("x86-64-linux-avx512_skylake").natural_vector_size<int16_t>() == 32);
    CHECK(Target("host").get_cuda_capability_lower_bound() == -1);
    CHECK(Target("host-cuda-emulate").get_cuda_capability_lower_bound() == 90);
    CHECK(Target("host-cuda-emulate-cuda_capability_75").get_cuda_capability_lower_bound() == 75);
    CHECK(host_supports_target_device(Target("host-cuda-emulate")));
    CHECK_FALSE(host_supports_target_device(Target("host-metal")));
}

TEST_CASE("the environment names the target") {
    const Setting own("HEDDLE_TARGET", nullptr), jit("HL_JIT_TARGET", "host-strict_float"),
        any("HL_TARGET", "host-debug");
    CHECK(get_jit_target_from_environment() == Target("host-strict_float-jit"));
    CHECK(get_target_from_environment() == Target("host-debug"));
    const Setting mistaken("HEDDLE_TARGET", "hots");
    CHECK_REFUSED("HEDDLE_TARGET", get_jit_target_from_environment());
}

TEST_CASE("the runtime's features are the Target's") {
    CHECK(int{halide_target_feature_end} == Target::FeatureEnd);
    CHECK(int{halide_target_feature_cuda_capability86} == Target::CUDACapability86);
    CHECK(int{halide_target_feature_hvx_128} == Target::HVX_128);
    CHECK(Target("arm-64-linux-arm_fp16").has_feature(halide_target_feature_arm_fp16));
    CHECK(Target("x86-64-linux-avx-fma").get_features_bitset().count() == 2);
    CHECK(Target::feature_to_name(Target::sme_svl_feature_from_bits(1024)) == "sme_svl1024");
    CHECK(Target::sme_svl_feature_from_bits(384) == Target::FeatureEnd);
}

TEST_CASE("a target can be asked about back ends that cannot be compiled for") {
    CHECK(Target("arm-64-linux-armv85a-armv83a").get_arm_v8_lower_bound() == 83);
    CHECK(Target("arm-64-linux").get_arm_v8_lower_bound() == -1);
    CHECK(Target("host-vulkan-vk_v12").get_vulkan_capability_lower_bound() == 12);
    CHECK(Target("arm-32-android").maximum_buffer_size() == INT32_MAX);
    CHECK(get_default_device_api_for_target(Target("host")) == DeviceAPI::Host);
    CHECK(test::text_of(get_default_device_api_for_target(Target("host-cuda-opencl"))) == "<OpenCL>");
    for (const DeviceAPI device : all_device_apis) {
        const Target target = get_host_target().with_feature(target_feature_for_device_api(device));
        if (device <= DeviceAPI::CUDA) continue;
        CHECK((target.get_required_device_api() == device && !target.supported()));
        CHECK_REFUSED("has no back end for", lambda(Expr(1)).compile_jit(target));
    }
    CHECK_REFUSED("has no back end for", lambda(Expr(1)).compile_jit(Target("wasm-32-wasmrt")));
}
