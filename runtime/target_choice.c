// Which of a function's targets this machine can run. A feature stands for all that the compiler then uses.
#include "ahead_of_time.h"
#include "internal.h"

#include <halide/halide_target_features.h>
#include <heddle/target_choice.h>

#define FEATURE(name) halide_target_feature_##name

static bool has_all(uint64_t word, uint64_t bits) {
    return (word & bits) == bits;
}

#if defined(__x86_64__)
#include <cpuid.h>

typedef struct {
    unsigned a, b, c, d;
} registers;

static registers query(unsigned leaf, unsigned subleaf) {
    registers r = {0};
    __get_cpuid_count(leaf, subleaf, &r.a, &r.b, &r.c, &r.d);
    return r;
}

static bool processor_has(int feature) {
    if (feature < FEATURE(sse41) || feature > FEATURE(x86_apx)) return true;
    const registers basic = query(1, 0), more = query(7, 0), extended = query(0x80000001, 0);
    const registers latest = more.a >= 1 ? query(7, 1) : (registers){0};
    unsigned saved = 0; // The registers that the system keeps across a switch of threads.
    if (basic.c & bit_OSXSAVE) __asm__("xgetbv" : "=a"(saved) : "c"(0) : "edx");

    const bool sse41 = has_all(basic.c, bit_SSE3 | bit_SSSE3 | bit_SSE4_1);
    const bool avx = sse41 && has_all(basic.c, bit_SSE4_2 | bit_POPCNT | bit_AVX) && has_all(saved, 0x6);
    const bool avx2 = avx && has_all(basic.c, bit_FMA | bit_F16C | bit_MOVBE) &&
                      has_all(more.b, bit_AVX2 | bit_BMI | bit_BMI2) && has_all(extended.c, bit_LZCNT);
    const bool avx_vnni = avx2 && has_all(latest.a, 1U << 4);
    const bool avx512 = avx2 && has_all(more.b, bit_AVX512F | bit_AVX512CD) && has_all(saved, 0xE0);
    const bool skylake = avx512 && has_all(more.b, bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ);
    const bool cannonlake = skylake && has_all(more.b, bit_AVX512IFMA) && has_all(more.c, bit_AVX512VBMI);
    const bool icelake_with_bfloat =
        cannonlake && has_all(latest.a, 1U << 5) &&
        has_all(more.c, bit_AVX512VBMI2 | bit_GFNI | bit_AVX512VNNI | bit_AVX512BITALG | bit_AVX512VPOPCNTDQ);
    const bool zen4 = icelake_with_bfloat && has_all(extended.c, bit_SSE4a);
    switch (feature) {
    case FEATURE(sse41): return sse41;
    case FEATURE(avx): return avx;
    case FEATURE(fma): return avx && has_all(basic.c, bit_FMA);
    case FEATURE(fma4): return avx && has_all(extended.c, bit_FMA4);
    case FEATURE(f16c): return avx && has_all(basic.c, bit_F16C);
    case FEATURE(avx2): return avx2;
    case FEATURE(avxvnni): return avx_vnni;
    case FEATURE(avx512): return avx512;
    case FEATURE(avx512_knl): return avx512 && has_all(more.b, 3U << 26);
    case FEATURE(avx512_skylake): return skylake;
    case FEATURE(avx512_cannonlake): return cannonlake;
    case FEATURE(avx512_sapphirerapids): return icelake_with_bfloat && avx_vnni && has_all(more.d, 1U << 23);
    case FEATURE(avx512_zen4): return zen4;
    case FEATURE(avx512_zen5): return zen4 && avx_vnni && has_all(more.d, 1U << 8);
    case FEATURE(avx10_1): return skylake && has_all(latest.d, 1U << 19);
    default: return has_all(latest.d, 1U << 21) && has_all(saved, 1U << 19); // APX.
    }
}
#elif defined(__aarch64__)
#include <sys/auxv.h>

/// Linux's bits for what each version of the architecture adds, of that which the compiler may use.
static bool processor_has(int feature) {
    const uint64_t first = getauxval(AT_HWCAP), second = getauxval(AT_HWCAP2);
    const bool adds[] = {
        true,
        has_all(first, 1 << 7 | 1 << 8 | 1 << 12),   // CRC, atomics, rounding multiply-add.
        has_all(first, 1 << 16),                     // Cache cleaning.
        has_all(first, 1 << 13 | 1 << 14 | 1 << 15), // Conversion, complex numbers, weak acquires.
        has_all(first, 1 << 20 | 1 << 26 | 1 << 27), // Dot products, more acquires, flags.
        has_all(second, 1 << 8),                     // Rounding to integers.
        has_all(second, 1 << 13 | 1 << 14),          // Matrices of bytes, bfloat.
        has_all(second, 1ULL << 31),                 // Waits with a timeout.
        has_all(second, 1ULL << 43),                 // Block copies.
        has_all(second, 1ULL << 34),                 // Scalar min, max and counts.
    };
    bool has_version = true;
    for (int version = FEATURE(armv8a); version <= feature && feature <= FEATURE(armv89a); ++version)
        has_version &= adds[version - FEATURE(armv8a)];
    switch (feature) {
    case FEATURE(arm_dot_prod): return has_all(first, 1 << 20);
    case FEATURE(arm_fp16): return has_all(first, 1 << 9 | 1 << 10);
    case FEATURE(sve): return has_all(first, 1 << 22);
    case FEATURE(sve2): return has_all(second, 1 << 1);
    case FEATURE(sme2): return has_all(second, 1ULL << 37);
    default: return has_version;
    }
}
#endif

static bool machine_has(int feature) {
    static const int capabilities[] = {1, 30, 32, 35, 50, 61, 70, 75, 80, 86, 89, 90, 100, 120};
    if (feature < FEATURE(cuda) || feature > FEATURE(cuda_capability120)) return processor_has(feature);
    int present = 0;
    heddle_defer_errors(1);
    heddle_device_capability(NULL, &present);
    heddle_defer_errors(-1);
    return present >= capabilities[feature - FEATURE(cuda)];
}

int heddle_default_can_use_target_features(int count, const uint64_t *features) {
    for (int feature = 0; feature / 64 < count && feature < FEATURE(end); ++feature)
        if ((features[feature / 64] >> feature % 64 & 1) && !machine_has(feature)) return 0;
    return 1;
}

static halide_can_use_target_features_t installed = heddle_default_can_use_target_features;

halide_can_use_target_features_t heddle_set_can_use_target_features(halide_can_use_target_features_t handler) {
    return __atomic_exchange_n(&installed, handler ? handler : heddle_default_can_use_target_features,
                               __ATOMIC_ACQ_REL);
}

int heddle_can_use_target_features(int count, const uint64_t *features) {
    return __atomic_load_n(&installed, __ATOMIC_ACQUIRE)(count, features);
}

const heddle_rt_pipeline *heddle_rt_choose(heddle_rt_choices *choices, heddle_context *context, void *user) {
    const heddle_rt_pipeline *chosen = __atomic_load_n(&choices->chosen, __ATOMIC_RELAXED);
    if (chosen) return chosen;
    for (const heddle_rt_choice *choice = choices->all; choice < choices->all + choices->count; ++choice) {
        if (!heddle_can_use_target_features(HEDDLE_RT_FEATURE_WORDS, choice->features)) continue;
        __atomic_store_n(&choices->chosen, choice->pipeline, __ATOMIC_RELAXED);
        return choice->pipeline;
    }
    heddle_rt_fail(context ? context : &(heddle_context){.user = user}, HEDDLE_ERROR_TARGET,
                   "This machine can run none of the %d targets that \"%s\" was compiled for.\n"
                   "End the list of targets with one that has no features, such as x86-64-linux.",
                   choices->count, choices->name);
    return NULL;
}
