#include "driver/disk_cache.h"

#include "driver/build_identity.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FileSystem.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace heddle::driver {

namespace {

namespace fs = llvm::sys::fs;

constexpr llvm::StringRef magic = "HEDDLE JIT 1\n";
constexpr size_t key_length = 64;
/// Each has an equal share of the limit, so that a write looks at few files.
constexpr uint64_t shards = 16;
constexpr uint64_t default_megabytes = 512;

class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    ~Descriptor() {
        if (number_ >= 0) close(number_);
    }
    Descriptor(const Descriptor &) = delete;
    Descriptor &operator=(const Descriptor &) = delete;
    operator int() const { return number_; }

private:
    int number_;
};

bool is_own(const struct stat &status) {
    return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string configured_folder() {
    if (const char *named = secure_getenv("HEDDLE_CACHE_DIR")) return named;
    const char *caches = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    if (caches && caches[0] == '/') return std::string(caches) + "/heddle";
    return home && home[0] == '/' ? std::string(home) + "/.cache/heddle" : "";
}

std::string digest_of(llvm::ArrayRef<llvm::StringRef> parts) {
    llvm::BLAKE3 hash;
    for (const llvm::StringRef part : parts) {
        hash.update(std::to_string(part.size()) + ':');
        hash.update(part);
    }
    return llvm::toHex(hash.final(), /*LowerCase=*/true);
}

/// Only what has a name of ours, which includes the half-written files of a process that died.
void trim(const std::string &shard, uint64_t most_bytes) {
    std::vector<std::tuple<llvm::sys::TimePoint<>, uint64_t, std::string>> entries;
    uint64_t total = 0;
    std::error_code error;
    for (fs::directory_iterator entry(shard, error, false); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        const llvm::StringRef key = llvm::StringRef(entry->path()).substr(shard.size() + 1).split('.').first;
        const auto status = entry->status();
        if (!status || key.size() != key_length || !llvm::all_of(key, llvm::isHexDigit)) continue;
        entries.emplace_back(status->getLastModificationTime(), status->getSize(), entry->path());
        total += status->getSize();
    }
    std::ranges::sort(entries);
    for (const auto &[used, size, path] : entries) {
        if (total <= most_bytes) return;
        unlink(path.c_str());
        total -= size;
    }
}

} // namespace

std::optional<DiskCache> DiskCache::open() {
    const std::string folder = configured_folder();
    struct stat status{};
    if (folder.empty() || build_identity().empty() || fs::create_directories(folder, true, fs::owner_all) ||
        stat(folder.c_str(), &status) != 0 || !is_own(status))
        return std::nullopt;
    uint32_t megabytes = default_megabytes;
    if (const char *limit = secure_getenv("HEDDLE_CACHE_MB")) llvm::to_integer(limit, megabytes, 10);
    return DiskCache(folder, uint64_t{megabytes} << 20);
}

std::string DiskCache::key_of(llvm::ArrayRef<llvm::StringRef> parts) {
    return digest_of({build_identity(), digest_of(parts)});
}

std::optional<std::string> DiskCache::read(const std::string &key) const {
    const Descriptor file(::open((shard_of(key) + '/' + key).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    struct stat status{};
    if (file < 0 || fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !is_own(status) ||
        static_cast<uint64_t>(status.st_size) > most_bytes_ / shards)
        return std::nullopt;
    std::string bytes(status.st_size, '\0');
    llvm::StringRef rest = bytes;
    if (::read(file, bytes.data(), bytes.size()) != status.st_size || !rest.consume_front(magic)) return std::nullopt;
    const llvm::StringRef contents = rest.substr(key_length);
    if (rest.take_front(key_length) != digest_of({key, contents})) return std::nullopt;
    futimens(file, nullptr); // It is now the last to go.
    return contents.str();
}

void DiskCache::write(const std::string &key, llvm::StringRef contents) const {
    const std::string shard = shard_of(key), path = shard + '/' + key;
    const std::string bytes = (magic + digest_of({key, contents}) + contents).str();
    if (bytes.size() > most_bytes_ / shards) return;
    mkdir(shard.c_str(), S_IRWXU);
    std::string temporary = path + ".XXXXXX";
    const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
    if (file < 0) return;
    if (::write(file, bytes.data(), bytes.size()) != std::ssize(bytes) || rename(temporary.c_str(), path.c_str()) != 0)
        unlink(temporary.c_str());
    trim(shard, most_bytes_ / shards);
}

} // namespace heddle::driver
