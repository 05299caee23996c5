// The interface of the shared library that holds Halide's side of the benchmark. It is a library of its own because
// Halide's runtime and Heddle's aliases have the same names. Each variant is there as `int SYMBOL_argv(void **)`.
#pragma once

#include <cstdint>

extern "C" {

/// Makes Halide launch in this CUcontext rather than in one of its own, so that both sides share memory and a stream.
void peer_use_cuda_context(void *context);

/// A halide_buffer_t over a dense array. `device` is its CUDA address, or 0.
void *peer_wrap(int type_code, int bits, int dimensions, const int *extents, void *host, uint64_t device);
void peer_unwrap(void *buffer);
}
