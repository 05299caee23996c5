// The CUDA context and stream that the process's handlers give to a call.
#pragma once

#include <heddle/runtime.h>

/// Sets the context's device and stream. If it succeeds, the next must follow.
int heddle_acquire_cuda(heddle_context *context);
/// Returns the call's `status`, or else its own.
int heddle_release_cuda(heddle_context *context, int status);

/// The CUcontext that the context's calls run in.
int heddle_cuda_context_of(heddle_context *context, void **cuda_context);
