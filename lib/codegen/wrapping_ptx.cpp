#include "codegen/wrapping_ptx.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace heddle::codegen {
namespace {

std::string respelled(llvm::StringRef line) {
    const auto [opcode, operands] = llvm::getToken(line);
    const auto [first, rest] = operands.split(',');
    const std::string_view result = first.trim(), sources = rest.split(';').first.trim();
    if (opcode == "neg.s16") return fmt::format("\tsub.u16 \t{}, 0, {};", result, sources);
    if (opcode == "sub.s16") return fmt::format("\tsub.u16 \t{}, {};", result, sources);
    if (opcode != "abs.s16" && opcode != "abs.s32" && opcode != "abs.s64") return line.str();
    return fmt::format("\t{{ .reg .b{0} %negated; sub.u{0} %negated, 0, {2}; min.u{0} {1}, {2}, %negated; }}",
                       std::string_view(opcode.take_back(2)), result, sources);
}

} // namespace

std::string with_wrapping_signs(std::string_view ptx) {
    std::string text;
    text.reserve(ptx.size());
    for (llvm::StringRef rest = ptx; !rest.empty();) {
        const auto [line, after] = rest.split('\n');
        text += respelled(line) + '\n';
        rest = after;
    }
    return text;
}

} // namespace heddle::codegen
