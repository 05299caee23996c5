// What a Target means to the compiler. A feature is honoured, or is a mere permission, or is refused here.
#pragma once

#include "codegen/options.h"

#include <heddle/runtime.h>
#include <heddle/target.h>

namespace heddle::driver {

enum class Device : uint8_t { None, Cuda, Emulator };

struct Machine {
    codegen::Options options;
    Device device = Device::None;
    bool strict_float = false;

    /// Null without a device.
    const heddle_device_interface *device_interface() const;
};

/// For code that is only written out: any architecture that has a back end, and no device need be present.
Machine machine_for_text(const Target &target, SourceLocation where);

/// For code that runs in this process, and on the GPU of that ordinal.
Machine machine_for_jit(const Target &target, int device_ordinal, SourceLocation where);

} // namespace heddle::driver
