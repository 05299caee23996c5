// The part of inspect.h that needs no lowering.
#include "driver/call_frame.h"
#include "driver/executable.h"
#include "driver/inspect.h"
#include "support/diagnostics.h"

namespace heddle::driver {

void run_module(const ir::Module &module, const Target &target, const std::vector<const void *> &arguments) {
    invariant(arguments.size() == module.arguments.size(), "a module is run with the wrong number of arguments");
    const Machine machine = machine_for_jit(target, 0, {});
    const Executable code(module, machine);
    CallContext context(nullptr);
    CallFrame frame(context, module.uses_device ? machine.device_interface() : nullptr, arguments.size());
    for (size_t i = 0; i < arguments.size(); i++) {
        frame.add(arguments[i], module.arguments[i].kind != ir::ArgumentKind::Scalar);
    }
    const int status = code(frame.context(), frame.arguments());
    if (status == HEDDLE_RT_ASSUMPTIONS_FAILED) {
        throw RuntimeError(ErrorKind::Argument,
                           fmt::format("The arguments break the module's assumptions {:#x}.\nLower it without them.",
                                       heddle_rt_failed_assumptions()));
    }
    frame.finish(status, {});
}

} // namespace heddle::driver
