// Compiled code that is kept between processes. Whatever goes wrong with it only costs a compilation.
//
// An entry is the file FOLDER/D/KEY, where D is the key's first digit. It holds a magic word with the format's version,
// a checksum of the key and the contents, and the contents. Files are renamed into place, so need no lock.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace heddle::driver {

class DiskCache {
public:
    /// Empty if the environment turns it off, or if the folder is not the user's alone: its contents are run.
    static std::optional<DiskCache> open();

    /// Of these parts and of this build of Heddle.
    static std::string key_of(llvm::ArrayRef<llvm::StringRef> parts);

    std::optional<std::string> read(const std::string &key) const;
    /// Then removes the entries that were used longest ago, until the size is within the limit.
    void write(const std::string &key, llvm::StringRef contents) const;

private:
    DiskCache(std::string folder, uint64_t most_bytes) : folder_(std::move(folder)), most_bytes_(most_bytes) {}
    std::string shard_of(const std::string &key) const { return folder_ + '/' + key[0]; }

    std::string folder_;
    uint64_t most_bytes_;
};

} // namespace heddle::driver
