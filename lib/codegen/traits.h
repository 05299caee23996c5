// What emission needs to know of the processor that will run a function.
#pragma once

namespace heddle::codegen {

struct Traits {
    bool gpu = false;
    bool x86 = false;
    bool ssse3 = false;
    bool avx2 = false;
    bool avx512 = false;           ///< With the byte, word and short-vector instructions.
    bool byte_permutes = false;    ///< AVX-512 VBMI.
    bool quick_gathers = false;    ///< A gather instruction beats one load per lane.
    bool half_conversions = false; ///< Between float16 and float32.
    bool bfloat_rounding = false;  ///< From float32.
    bool fused_multiply_add = false;
    bool fast_math = false;
    bool async_copies = false; ///< From global to shared memory.
    int vector_bytes = 16;
};

} // namespace heddle::codegen
