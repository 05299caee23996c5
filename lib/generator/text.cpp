#include "generator/text.h"

#include "lang/checks.h"

#include <llvm/ADT/StringExtras.h>

namespace heddle::generator {

std::vector<std::string> split(const std::string &text, char separator) {
    llvm::SmallVector<llvm::StringRef> parts;
    llvm::StringRef(text).split(parts, separator);
    return {parts.begin(), parts.end()};
}

std::string to_text(const std::vector<Type> &types) {
    std::vector<std::string> names;
    for (const Type &type : types) names.push_back(to_string(lang::to_ir(type)));
    return join(names);
}

Type parse_type(const std::string &text, const std::string &what, SourceLocation where) {
    const std::vector<Type> all{Bool(),   Int(8),   Int(16),   Int(32),   Int(64),   UInt(8),   UInt(16),
                                UInt(32), UInt(64), Float(16), Float(32), Float(64), BFloat(16)};
    for (const Type &type : all) {
        if (to_text({type}) == text) return type;
    }
    refuse(ErrorKind::Argument, where, fmt::format("{} cannot be \"{}\".", what, text),
           fmt::format("Give one of: {}.", to_text(all)));
}

int parse_count(const std::string &text, int most, const std::string &what, SourceLocation where) {
    int count = 0;
    if (llvm::to_integer(text, count, 10) && count >= 0 && count <= most) return count;
    refuse(ErrorKind::Argument, where, fmt::format("{} cannot be \"{}\".", what, text),
           fmt::format("Give a whole number from 0 to {}.", most));
}

} // namespace heddle::generator
