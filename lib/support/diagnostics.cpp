#include "support/diagnostics.h"

#include <atomic>

namespace heddle {

namespace {

std::atomic<CompileTimeErrorReporter *> custom_reporter;
thread_local int tentative_scopes = 0;

template <typename Failure>
[[noreturn]] void raise(const Failure &failure) {
    if (CompileTimeErrorReporter *reporter = custom_reporter; reporter && tentative_scopes == 0)
        reporter->error(failure.what());
    throw failure;
}

} // namespace

void set_custom_compile_time_error_reporter(CompileTimeErrorReporter *reporter) {
    custom_reporter = reporter;
}

Tentative::Tentative() {
    tentative_scopes++;
}

Tentative::~Tentative() {
    tentative_scopes--;
}

void refuse(ErrorKind kind, SourceLocation where, const std::string &cause, const std::string &remedy) {
    raise(CompileError(kind, remedy.empty() ? cause : cause + "\n  " + remedy, where));
}

void internal_error(const std::string &what, SourceLocation where) {
    raise(InternalError(fmt::format("internal error in Heddle ({}:{}): {}\n  Please report it with your pipeline.",
                                    where.file, where.line, what)));
}

std::string join(const std::vector<std::string> &parts, const char *separator) {
    std::string text;
    for (size_t i = 0; i < parts.size(); i++) text += (i ? separator : "") + parts[i];
    return text;
}

} // namespace heddle
