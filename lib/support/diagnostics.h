// How the compiler reports errors: the user's with a cause and a remedy, its own as failed invariants.
#pragma once

#include <fmt/core.h>
#include <heddle/error.h>

#include <string>
#include <vector>

namespace heddle {

/// Throws a CompileError. `cause` names the Func and directive; `remedy` says what to change.
[[noreturn]] void refuse(ErrorKind kind, SourceLocation where, const std::string &cause, const std::string &remedy);

/// The text of a warning, in the form of an error's.
std::string warning_text(SourceLocation where, const std::string &cause, const std::string &remedy);
/// To the CompileTimeErrorReporter, or else to standard error.
void warn(const std::string &text);

[[noreturn]] void internal_error(const std::string &what, SourceLocation where = SourceLocation::here());

inline void invariant(bool holds, const char *what, SourceLocation where = SourceLocation::here()) {
    if (!holds) internal_error(what, where);
}

/// While one lives, this thread's errors are only thrown, and no CompileTimeErrorReporter hears of them. Put one in
/// each `try` that expects a refusal and recovers from it.
class Tentative {
public:
    Tentative();
    ~Tentative();
    Tentative(const Tentative &) = delete;
    Tentative &operator=(const Tentative &) = delete;
};

std::string join(const std::vector<std::string> &parts, const char *separator = ", ");

} // namespace heddle
