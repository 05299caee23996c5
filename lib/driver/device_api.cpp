// Declared with Target, but only the driver knows the emulator.
#include "emulator/device.h"
#include "support/diagnostics.h"

#include <heddle/target.h>

namespace heddle {

const heddle_device_interface *get_device_interface_for_device_api(DeviceAPI device, const Target &target,
                                                                   SourceLocation where) {
    if (device != DeviceAPI::CUDA && device != DeviceAPI::Default_GPU) {
        refuse(ErrorKind::Target, where, "The only device that Heddle has is CUDA.",
               "Ask for DeviceAPI::CUDA or DeviceAPI::Default_GPU.");
    }
    if (!target.has_feature(Target::CUDA)) {
        refuse(ErrorKind::Target, where, fmt::format("The target \"{}\" has no CUDA device.", target.to_string()),
               "Use host-cuda, or host-cuda-emulate on a machine without a GPU.");
    }
    return target.has_feature(Target::Emulate) ? emulator::device_interface() : heddle_cuda_interface();
}

} // namespace heddle
