// heddle/runtime_buffer.h under Halide's names.
#pragma once

#include "HalideRuntime.h"

#include <heddle/runtime_buffer.h>

// Programs written for HalideBuffer.h use these without including them.
#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>

namespace Halide::Runtime {

using heddle::Runtime::AnyDims;
using heddle::Runtime::Buffer;
using heddle::Runtime::BufferDeviceOwnership;

} // namespace Halide::Runtime
