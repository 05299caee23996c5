// Target::Feature under the names of Halide's runtime, in the same order. Valid C11 and C++17.
#pragma once

// clang-format off
#ifdef __cplusplus
enum halide_target_feature_t : int {
#else
enum halide_target_feature_t {
#endif
    halide_target_feature_jit, halide_target_feature_debug, halide_target_feature_no_asserts,
    halide_target_feature_no_bounds_query, halide_target_feature_no_runtime, halide_target_feature_user_context,
    halide_target_feature_profile, halide_target_feature_large_buffers, halide_target_feature_strict_float,
    halide_target_feature_fast_math, halide_target_feature_emulate, halide_target_feature_sse41,
    halide_target_feature_avx, halide_target_feature_avx2, halide_target_feature_avxvnni, halide_target_feature_fma,
    halide_target_feature_fma4, halide_target_feature_f16c, halide_target_feature_avx512,
    halide_target_feature_avx512_knl, halide_target_feature_avx512_skylake, halide_target_feature_avx512_cannonlake,
    halide_target_feature_avx512_sapphirerapids, halide_target_feature_avx512_zen4,
    halide_target_feature_avx512_zen5, halide_target_feature_avx10_1, halide_target_feature_x86_apx,
    halide_target_feature_armv7s, halide_target_feature_no_neon, halide_target_feature_arm_dot_prod,
    halide_target_feature_arm_fp16, halide_target_feature_sve, halide_target_feature_sve2,
    halide_target_feature_sme2, halide_target_feature_sme_svl128, halide_target_feature_sme_svl256,
    halide_target_feature_sme_svl512, halide_target_feature_sme_svl1024, halide_target_feature_sme_svl2048,
    halide_target_feature_armv8a, halide_target_feature_armv81a, halide_target_feature_armv82a,
    halide_target_feature_armv83a, halide_target_feature_armv84a, halide_target_feature_armv85a,
    halide_target_feature_armv86a, halide_target_feature_armv87a, halide_target_feature_armv88a,
    halide_target_feature_armv89a, halide_target_feature_cuda, halide_target_feature_cuda_capability30,
    halide_target_feature_cuda_capability32, halide_target_feature_cuda_capability35,
    halide_target_feature_cuda_capability50, halide_target_feature_cuda_capability61,
    halide_target_feature_cuda_capability70, halide_target_feature_cuda_capability75,
    halide_target_feature_cuda_capability80, halide_target_feature_cuda_capability86,
    halide_target_feature_cuda_capability89, halide_target_feature_cuda_capability90,
    halide_target_feature_cuda_capability100, halide_target_feature_cuda_capability120,
    halide_target_feature_opencl, halide_target_feature_cl_doubles, halide_target_feature_cl_half,
    halide_target_feature_cl_atomic64, halide_target_feature_metal, halide_target_feature_d3d12compute,
    halide_target_feature_webgpu, halide_target_feature_egl, halide_target_feature_spirv,
    halide_target_feature_vulkan, halide_target_feature_vulkan_int8, halide_target_feature_vulkan_int16,
    halide_target_feature_vulkan_int64, halide_target_feature_vulkan_float16, halide_target_feature_vulkan_float64,
    halide_target_feature_vulkan_version10, halide_target_feature_vulkan_version12,
    halide_target_feature_vulkan_version13, halide_target_feature_hexagon_dma, halide_target_feature_hvx_128,
    halide_target_feature_hvx_v62, halide_target_feature_hvx_v65, halide_target_feature_hvx_v66,
    halide_target_feature_hvx_v68, halide_target_feature_vsx, halide_target_feature_power_arch_2_07,
    halide_target_feature_rvv, halide_target_feature_wasm_mvponly, halide_target_feature_wasm_simd128,
    halide_target_feature_wasm_threads, halide_target_feature_wasm_bulk_memory, halide_target_feature_trace_loads,
    halide_target_feature_trace_stores, halide_target_feature_trace_realizations,
    halide_target_feature_trace_pipeline, halide_target_feature_profile_by_timer,
    halide_target_feature_check_unsafe_promises, halide_target_feature_c_plus_plus_mangling,
    halide_target_feature_enable_backtraces, halide_target_feature_embed_bitcode,
    halide_target_feature_enable_llvm_loop_opt, halide_llvm_large_code_model,
    halide_target_feature_fuzz_float_stores, halide_target_feature_soft_float_abi, halide_target_feature_msan,
    halide_target_feature_tsan, halide_target_feature_asan, halide_target_feature_sanitizer_coverage,
    halide_target_feature_semihosting, halide_target_feature_simulator, halide_target_feature_end,
};
typedef enum halide_target_feature_t halide_target_feature_t;
// clang-format on
