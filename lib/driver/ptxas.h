// Asks NVIDIA's assembler what kernels will take, since PTX does not say.
#pragma once

#include <string>
#include <vector>

namespace heddle::driver {

struct KernelResources {
    int registers = 0, spilled_bytes = 0, local_bytes = 0;
};

/// For each kernel, in the order of the PTX. Empty if there is no ptxas, or it fails.
std::vector<KernelResources> measure_kernels(const std::string &ptx, int capability);

} // namespace heddle::driver
