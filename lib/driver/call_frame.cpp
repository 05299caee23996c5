#include "driver/call_frame.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

namespace heddle::driver {

namespace {

bool starts_with_location(llvm::StringRef message) {
    unsigned line = 0;
    return !message.split(": ").first.rsplit(':').second.getAsInteger(10, line);
}

} // namespace

void CallFrame::throw_last_error(int status, SourceLocation where) {
    const auto kind = status < HEDDLE_ERROR_INTERNAL ? ErrorKind::Argument : static_cast<ErrorKind>(-1 - status);
    const std::string message = heddle_last_error();
    // A message about an argument already starts with the line that declared it.
    if (where.file && starts_with_location(message)) {
        throw RuntimeError(kind, fmt::format("{}\nThe call is at {}:{}.", message, where.file, where.line));
    }
    throw RuntimeError(kind, message, where);
}

} // namespace heddle::driver
