// How a pipeline that was compiled ahead of time describes its arguments, in Halide's layout. Valid C11 and C++17.
#pragma once

#include <heddle/halide_abi.h>

#include <stdbool.h>

typedef struct halide_scalar_value_t {
    union {
        uint64_t u64;
        uint32_t u32;
        uint16_t u16; ///< Also the bits of a 16-bit float.
        uint8_t u8;
        int64_t i64;
        int32_t i32;
        int16_t i16;
        int8_t i8;
        double f64;
        float f32;
        bool b;
        void *handle;
    }
#ifdef __cplusplus
    u{};
#else
    u;
#endif
} halide_scalar_value_t;

enum halide_argument_kind_t {
    halide_argument_kind_input_scalar = 0,
    halide_argument_kind_input_buffer = 1,
    halide_argument_kind_output_buffer = 2,
};

typedef struct halide_filter_argument_t {
    const char *name;
    int32_t kind; ///< A halide_argument_kind_t.
    int32_t dimensions;
    halide_type_t type;
    /// A Param's value when it was compiled, its range and its estimate. Null for what is unset or not constant.
    const halide_scalar_value_t *scalar_def, *scalar_min, *scalar_max, *scalar_estimate;
    /// The estimated min and extent of each dimension, likewise. Null if there are none.
    const int64_t *const *buffer_estimates;
} halide_filter_argument_t;

typedef struct halide_filter_metadata_t {
#ifdef __cplusplus
    static constexpr int32_t VERSION = 1; // NOLINT(readability-identifier-naming): Halide's name.
#endif
    int32_t version; ///< Of this layout: 1.
    int32_t num_arguments;
    const halide_filter_argument_t *arguments; ///< In the order of the function's parameters.
    const char *target;
    const char *name;
} halide_filter_metadata_t;

/// The program, or the runner, defines it. A generator's `registration` file calls it before main(). The pairs are
/// null, or keys and values in turn and then a null.
#ifdef __cplusplus
extern "C"
#endif
    void halide_register_argv_and_metadata(int (*call)(void **), const halide_filter_metadata_t *metadata,
                                           const char *const *extra_key_value_pairs);
