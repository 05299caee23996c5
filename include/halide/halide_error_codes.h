// Halide's error codes. Each is the heddle_status that Heddle returns for that failure, so several share a number.
#pragma once

#include <heddle/runtime.h>

enum halide_error_code_t {
    halide_error_code_success = HEDDLE_OK,
    halide_error_code_generic_error = -1,

    halide_error_code_explicit_bounds_too_small = HEDDLE_ERROR_BOUNDS,
    halide_error_code_access_out_of_bounds = HEDDLE_ERROR_BOUNDS,
    halide_error_code_constraints_make_required_region_smaller = HEDDLE_ERROR_BOUNDS,
    halide_error_code_bad_fold = HEDDLE_ERROR_BOUNDS,
    halide_error_code_bad_extern_fold = HEDDLE_ERROR_BOUNDS,
    halide_error_code_fold_factor_too_small = HEDDLE_ERROR_BOUNDS,
    halide_error_code_storage_bound_too_small = HEDDLE_ERROR_BOUNDS,

    halide_error_code_bad_type = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_bad_dimensions = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_constraint_violated = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_param_too_small = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_param_too_large = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_buffer_argument_is_null = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_buffer_is_null = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_host_is_null = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_buffer_extents_negative = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_unaligned_host_ptr = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_requirement_failed = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_specialize_fail = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_split_factor_not_positive = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_host_and_device_dirty = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_device_interface_no_device = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_incompatible_device_interface = HEDDLE_ERROR_ARGUMENT,
    halide_error_code_device_wrap_native_failed = HEDDLE_ERROR_ARGUMENT,

    halide_error_code_unimplemented = HEDDLE_ERROR_TARGET,
    halide_error_code_symbol_not_found = HEDDLE_ERROR_TARGET,
    halide_error_code_vscale_invalid = HEDDLE_ERROR_TARGET,
    halide_error_code_cannot_profile_pipeline = HEDDLE_ERROR_TARGET,

    halide_error_code_gpu_device_error = HEDDLE_ERROR_DEVICE,
    halide_error_code_no_device_interface = HEDDLE_ERROR_DEVICE,
    halide_error_code_device_run_failed = HEDDLE_ERROR_DEVICE,
    halide_error_code_copy_to_host_failed = HEDDLE_ERROR_DEVICE,
    halide_error_code_copy_to_device_failed = HEDDLE_ERROR_DEVICE,
    halide_error_code_device_sync_failed = HEDDLE_ERROR_DEVICE,
    halide_error_code_device_free_failed = HEDDLE_ERROR_DEVICE,
    halide_error_code_device_detach_native_failed = HEDDLE_ERROR_DEVICE,
    halide_error_code_device_buffer_copy_failed = HEDDLE_ERROR_DEVICE,
    halide_error_code_device_crop_failed = HEDDLE_ERROR_DEVICE,
    halide_error_code_device_crop_unsupported = HEDDLE_ERROR_DEVICE,
    halide_error_code_device_dirty_with_no_device_support = HEDDLE_ERROR_DEVICE,

    halide_error_code_out_of_memory = HEDDLE_ERROR_RESOURCE,
    halide_error_code_device_malloc_failed = HEDDLE_ERROR_RESOURCE,
    halide_error_code_buffer_allocation_too_large = HEDDLE_ERROR_RESOURCE,
    halide_error_code_buffer_extents_too_large = HEDDLE_ERROR_RESOURCE,

    halide_error_code_debug_to_file_failed = HEDDLE_ERROR_FILE,
    halide_error_code_trace_failed = HEDDLE_ERROR_FILE,

    halide_error_code_internal_error = HEDDLE_ERROR_INTERNAL,
};
