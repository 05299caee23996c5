// libFuzzer's way into what reads text and files from outside. The first byte picks the reader. See tools/fuzz-readers.
#include "driver/disk_cache.h"
#include "generator/command_line.h"

#include <llvm/ADT/StringExtras.h>

#include <cstdlib>
#include <fstream>

namespace {

using heddle::driver::DiskCache;

void require(bool holds) {
    if (!holds) std::abort();
}

void read_target(const std::string &text) {
    const bool is_valid = heddle::Target::validate_target_string(text);
    try {
        const heddle::Target target(text);
        require(is_valid != target.has_unknowns() && heddle::Target(target.to_string()) == target);
    } catch (const heddle::CompileError &) {
        require(!is_valid);
    }
}

void read_flags(llvm::StringRef text) {
    std::vector<std::string> words{"generator"};
    for (const llvm::StringRef word : llvm::split(text, ' ')) words.push_back(word.str());
    try {
        heddle::generator::parse_command_line(words);
    } catch (const heddle::CompileError &error) {
        require(*error.what() != 0);
    }
}

/// The text overwrites part of a good entry, which must then be whole or be missed.
void read_cache_entry(llvm::StringRef text) {
    static const std::optional<DiskCache> cache = DiskCache::open();
    static const std::string key = DiskCache::key_of({"key"}), folder = secure_getenv("HEDDLE_CACHE_DIR");
    if (!cache) std::abort();
    if (text.empty()) return;
    cache->write(key, "contents");
    const auto mode = text[0] < 0 ? std::ios::out : std::ios::in;
    std::ofstream(folder + '/' + key[0] + '/' + key, mode).seekp(text[0] & 127) << text.drop_front().str();
    require(cache->read(key).value_or("contents") == "contents");
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) { // NOLINT(readability-identifier-naming)
    if (size == 0) return 0;
    const llvm::StringRef text(data + 1, size - 1);
    if (data[0] == 't') read_target(text.str());
    if (data[0] == 'f') read_flags(text);
    if (data[0] == 'c') read_cache_entry(text);
    return 0;
}
