#include <heddle/callable.h>

#include "driver/compiled_pipeline.h"
#include "support/diagnostics.h"

#include <llvm/ADT/SmallVector.h>

namespace heddle {

namespace {

using driver::CompiledPipeline;
using driver::describe_argument;

bool fits(const detail::CallArgument &given, const CompiledPipeline::Slot &slot) {
    return given.is_buffer == slot.is_buffer && (given.type == slot.type || given.type.bits == 0) &&
           (given.dimensions == slot.dimensions || given.dimensions < 0);
}

[[noreturn]] void refuse_count(const CompiledPipeline &compiled, size_t count) {
    std::vector<std::string> names;
    for (const CompiledPipeline::Slot &slot : compiled.slots()) names.push_back('"' + slot.name + '"');
    throw RuntimeError(
        ErrorKind::Argument,
        fmt::format("The Callable \"{}\" takes {} arguments, but was given {}.\nPass the inputs and then "
                    "the outputs: {}.",
                    compiled.name(), names.size(), count, join(names)));
}

[[noreturn]] void refuse_type(const CompiledPipeline &compiled, size_t index, const detail::CallArgument &given) {
    const CompiledPipeline::Slot &slot = compiled.slots()[index];
    throw RuntimeError(ErrorKind::Argument,
                       fmt::format("Argument {} of the Callable \"{}\", \"{}\", must be {}, but is {}.\n{}", index + 1,
                                   compiled.name(), slot.name,
                                   describe_argument(slot.is_buffer, slot.type, slot.dimensions),
                                   describe_argument(given.is_buffer, given.type, given.dimensions),
                                   slot.is_buffer || given.is_buffer
                                       ? "Pass the inputs in the order that was listed, then the outputs."
                                       : "Scalars are not converted: cast it to that type."));
}

} // namespace

void Callable::check(const detail::CallArgument *arguments, size_t count) const {
    if (!compiled_) {
        throw RuntimeError(ErrorKind::Argument, "The Callable is undefined.\nGet one from compile_to_callable().");
    }
    const std::vector<CompiledPipeline::Slot> &slots = compiled_->slots();
    if (count != slots.size()) refuse_count(*compiled_, count);
    for (size_t i = 0; i < count; i++) {
        if (!fits(arguments[i], slots[i])) refuse_type(*compiled_, i, arguments[i]);
    }
}

int Callable::call(const JITUserContext *context, const detail::CallArgument *arguments, size_t count) const {
    driver::CallContext running(context, handlers_);
    return running.report_errors([&] {
        check(arguments, count);
        llvm::SmallVector<const void *, 32> values;
        for (size_t i = 0; i < count; i++) values.push_back(arguments[i].value);
        compiled_->run(running, values.data(), {});
    });
}

} // namespace heddle
