// The little of the CUDA driver that peers need. All of it acts on the first device's primary context, as Heddle does.
#pragma once

#include <cstdint>
#include <string>

namespace apps::cuda {

/// The CUcontext, which this makes current on the calling thread. Throws if there is no driver.
void *context();
std::string device_name();
void synchronize();
/// Ordered on the default stream, like the kernels.
void copy(uint64_t to, uint64_t from, size_t bytes);
void fill(uint64_t address, uint8_t byte, size_t bytes);

/// The CUfunction of this name in the PTX, which stays loaded.
void *load_kernel(const char *ptx, const char *name);
/// Enqueues one block.
void launch(void *kernel, unsigned threads, void **arguments);

} // namespace apps::cuda
