// The emulator as one of the runtime's devices. Kernels run during the launch, so streams order nothing.
#pragma once

#include "emulator/program.h"

#include <heddle/runtime.h>

namespace heddle::emulator {

const heddle_device_interface *device_interface();

/// The bytes from which the device loads `program`, which must be linked and must outlive the loaded module.
std::string image_of(const Program &program);

} // namespace heddle::emulator
