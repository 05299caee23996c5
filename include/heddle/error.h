// The exceptions that Heddle throws. Header-only, so that the runtime's C++ wrappers need no compiler library.
#pragma once

#include <stdexcept>
#include <string>

#define HEDDLE_EXPORT __attribute__((visibility("default")))

namespace heddle {

/// A place in the user's program. As a default argument, `here()` is the caller's line; unlike
/// std::source_location it also exists in C++17.
struct SourceLocation {
    const char *file = nullptr;
    int line = 0;

    /// Nothing if the caller is a template of Heddle's or of the standard library's, whose line would help nobody.
    static SourceLocation here(const char *file = __builtin_FILE(), int line = __builtin_LINE()) {
        if (__builtin_strstr(file, "include/heddle/") || __builtin_strstr(file, "include/c++/")) return {};
        return {file, line};
    }
};

enum class ErrorKind {
    Definition, ///< An ill-formed expression, Func or RDom.
    Schedule,   ///< A directive that cannot be carried out.
    Bounds,     ///< An index with no bound, or a buffer that is too small.
    Argument,   ///< A missing or mismatched buffer or parameter.
    Target,     ///< An unknown or unsupported target.
    Device,     ///< No driver, a device limit, or a fault in a kernel.
    Resource,   ///< Out of memory, or past a stated limit.
    File,       ///< A file that cannot be read or written.
    Internal,   ///< A fault in Heddle itself.
};

/// `what()` is "file:line: cause", followed by the remedy on a line of its own.
class HEDDLE_EXPORT Error : public std::runtime_error {
public:
    Error(ErrorKind kind, const std::string &message, SourceLocation location = {})
        : std::runtime_error(location.file ? location.file + (":" + std::to_string(location.line) + ": ") + message
                                           : message),
          kind_(kind), location_(location) {}
    /// Spares each program that uses a buffer the time to compile the string code above.
    Error(ErrorKind kind, const char *message) : std::runtime_error(message), kind_(kind) {}

    ErrorKind kind() const noexcept { return kind_; }
    SourceLocation location() const noexcept { return location_; }

private:
    ErrorKind kind_;
    SourceLocation location_;
};

/// Thrown while a pipeline is defined, scheduled or compiled.
class HEDDLE_EXPORT CompileError : public Error {
public:
    using Error::Error;
};

/// Thrown while a pipeline runs, and by buffers and image files.
class HEDDLE_EXPORT RuntimeError : public Error {
public:
    using Error::Error;
};

/// A fault in Heddle, never in the program that uses it.
class HEDDLE_EXPORT InternalError : public Error {
public:
    explicit InternalError(const std::string &message) : Error(ErrorKind::Internal, message) {}
};

class CompileTimeErrorReporter {
public:
    virtual ~CompileTimeErrorReporter() = default;
    /// Gets each warning, which otherwise goes to standard error. A warning is about speed, never about the result.
    virtual void warning(const char *message) = 0;
    /// Gets the text of each CompileError and InternalError. It may throw or exit; if it returns, the error is thrown.
    virtual void error(const char *message) = 0;
};

/// Part of the compiler library. One reporter serves the whole process, and null removes it.
HEDDLE_EXPORT void set_custom_compile_time_error_reporter(CompileTimeErrorReporter *reporter);

} // namespace heddle
