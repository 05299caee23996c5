// Declared with Target, but only the driver knows the emulator.
#include "emulator/device.h"
#include "support/diagnostics.h"

#include <heddle/target.h>

namespace heddle {

const heddle_device_interface *get_device_interface_for_device_api(DeviceAPI device, const Target &target,
                                                                   const char *error_site, SourceLocation where) {
    if (device != DeviceAPI::CUDA && device != DeviceAPI::Default_GPU) {
        if (!error_site) return nullptr;
        refuse(ErrorKind::Target, where, fmt::format("{}: the only device that Heddle has is CUDA.", error_site),
               "Ask for DeviceAPI::CUDA or DeviceAPI::Default_GPU.");
    }
    if (!target.has_feature(Target::CUDA)) {
        if (!error_site) return nullptr;
        refuse(ErrorKind::Target, where,
               fmt::format("{}: the target \"{}\" has no CUDA device.", error_site, target.to_string()),
               "Use host-cuda, or host-cuda-emulate on a machine without a GPU.");
    }
    return target.has_feature(Target::Emulate) ? emulator::device_interface() : heddle_cuda_interface();
}

} // namespace heddle
