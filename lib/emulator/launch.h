// Runs one kernel to its end or its first fault, on the calling thread. Launches share nothing but global memory.
#pragma once

#include "emulator/program.h"
#include "runtime/device_interface.h"

#include <optional>

namespace heddle::emulator {

/// Those of compute capability 9.0. The runtime holds a launch to all but the last.
namespace limits {
inline constexpr int capability = 90;
inline constexpr std::array<int32_t, 3> blocks{2147483647, 65535, 65535};
inline constexpr std::array<int32_t, 3> threads{1024, 1024, 64};
inline constexpr uint32_t threads_per_block = 1024;
inline constexpr uint64_t shared_bytes = uint64_t{227} << 10;
inline constexpr uint64_t local_bytes = uint64_t{512} << 10;
} // namespace limits

/// Returns the report of a fault, if there was one. Throws std::bad_alloc.
std::optional<std::string> launch(const Program &program, const Kernel &kernel, const heddle_device_launch &request);

} // namespace heddle::emulator
