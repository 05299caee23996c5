#include "driver/ptx_entries.h"

#include <llvm/ADT/StringExtras.h>

namespace heddle::driver {

namespace {

/// Such as `.param .f32 scale`, `.param .u64 .ptr .align 1 data` or `.param .align 4 .b8 pair[8]`.
PtxParameter read_parameter(llvm::StringRef declaration) {
    using enum PtxParameter::Kind;
    size_t count = 1;
    if (declaration.contains('[')) declaration.split('[').second.split(']').first.getAsInteger(10, count);
    for (const llvm::StringRef after_dot : llvm::split(declaration, '.')) {
        const llvm::StringRef word = llvm::getToken(after_dot).first;
        size_t bits = 0;
        if (word.empty() || !llvm::StringRef("usfb").contains(word[0]) || word.drop_front().getAsInteger(10, bits)) {
            continue;
        }
        return {word[0] == 'b' ? Bytes : word[0] == 'f' ? Float : Integer, bits / 8 * count};
    }
    return {};
}

} // namespace

std::map<std::string, std::vector<PtxParameter>> read_entries(const std::string &ptx) {
    std::map<std::string, std::vector<PtxParameter>> entries;
    for (llvm::StringRef rest = ptx; !rest.empty(); rest = rest.split('\n').second) {
        llvm::StringRef text = rest.ltrim(" \t");
        for (const char *linkage : {".visible ", ".weak "}) text.consume_front(linkage);
        if (!text.consume_front(".entry ")) continue;
        const auto [symbol, declarations] = text.split(')').first.split('(');
        std::vector<PtxParameter> parameters;
        for (const llvm::StringRef declaration : llvm::split(declarations, ',')) {
            if (!declaration.trim().empty()) parameters.push_back(read_parameter(declaration));
        }
        entries[symbol.trim().str()] = std::move(parameters);
    }
    return entries;
}

} // namespace heddle::driver
