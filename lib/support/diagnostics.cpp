#include "support/diagnostics.h"

#include "support/default_location.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace heddle {

namespace {

std::atomic<CompileTimeErrorReporter *> custom_reporter;
thread_local int tentative_scopes = 0;
thread_local SourceLocation default_location;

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

DefaultLocation::DefaultLocation(SourceLocation where) : outer_(default_location) {
    if (where.file) default_location = where;
}

DefaultLocation::~DefaultLocation() {
    default_location = outer_;
}

void refuse(ErrorKind kind, SourceLocation where, const std::string &cause, const std::string &remedy) {
    raise(CompileError(kind, remedy.empty() ? cause : cause + "\n  " + remedy, where.file ? where : default_location));
}

std::string warning_text(SourceLocation where, const std::string &cause, const std::string &remedy) {
    return Error(ErrorKind::Schedule, "warning: " + cause + "\n  " + remedy, where).what();
}

void warn(const std::string &text) {
    const char *setting = std::getenv("HEDDLE_WARNINGS"); // NOLINT(concurrency-mt-unsafe)
    if (tentative_scopes > 0 || (setting && std::string_view(setting) == "0")) return;
    if (CompileTimeErrorReporter *reporter = custom_reporter)
        reporter->warning(text.c_str());
    else
        std::fprintf(stderr, "%s\n", text.c_str());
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
