#include "support/diagnostics.h"

namespace heddle {

void refuse(ErrorKind kind, SourceLocation where, const std::string &cause, const std::string &remedy) {
    throw CompileError(kind, remedy.empty() ? cause : cause + "\n  " + remedy, where);
}

void internal_error(const std::string &what, SourceLocation where) {
    throw InternalError(fmt::format("internal error in Heddle ({}:{}): {}\n  Please report it with your pipeline.",
                                    where.file, where.line, what));
}

std::string join(const std::vector<std::string> &parts, const char *separator) {
    std::string text;
    for (size_t i = 0; i < parts.size(); i++) text += (i ? separator : "") + parts[i];
    return text;
}

} // namespace heddle
