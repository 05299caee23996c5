// Steps through a lowered module's loops, guards and allocations for given sizes, computing no values. It tells how
// often each statement runs, which is what most schedules are about.
#pragma once

#include "ir/module.h"

#include <map>

namespace heddle::test {

struct Dimension {
    int64_t min, extent, stride;
};

/// What one argument is bound to: a buffer's dimensions, or an integer.
struct Binding {
    std::vector<Dimension> dimensions;
    int64_t scalar = 0;
};

/// What happened to the buffers of one name. Each lane and each GPU thread counts.
struct Activity {
    int64_t stores = 0;
    int64_t vector_stores = 0;   ///< Of `stores`, those inside a vectorized loop.
    int64_t parallel_stores = 0; ///< Those inside a parallel loop.
    int64_t device_stores = 0;   ///< Those inside a kernel.
    /// Those that, in their innermost loop, pay for a guard, a mask, or a min, max, mod or select of coordinates.
    int64_t edge_stores = 0;
    int64_t allocations = 0;
    int64_t largest_allocation = 0;  ///< In elements.
    std::vector<int64_t> offsets;    ///< Of the stores, in the order of a serial run; unless they depend on data.
    std::vector<int64_t> prefetched; ///< Offsets, likewise.
};

struct LaunchShape {
    std::array<int64_t, 3> blocks, threads;
    int64_t shared_bytes;
};

struct Execution {
    std::map<std::string, Activity> buffers;
    std::vector<LaunchShape> launches;

    /// Of the Func called `name`, whatever suffix makes its name unique; nothing if it has no storage.
    Activity operator[](const std::string &name) const;
};

/// `bindings` follow the module's arguments. Throws if a loop's bounds or a guard depend on data.
Execution execute(const ir::Module &module, const std::vector<Binding> &bindings);

/// Whether `full_name` is `name` with at most a suffix that makes it unique or tells a tuple's elements apart.
bool is_named(const std::string &full_name, const std::string &name);

} // namespace heddle::test
