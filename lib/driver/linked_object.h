// An object file, linked into this process for as long as this lives. Each has an ORC session of its own, so they
// share no lock and no name, and leave nothing behind.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <memory>
#include <string>

namespace heddle::driver {

class LinkedObject {
public:
    using Symbols = std::map<std::string, void *>;

    /// The object may refer to `symbols`, the runtime's routines, the emulator's hooks, libm and libc's memory
    /// functions.
    explicit LinkedObject(llvm::StringRef object, const Symbols &symbols = {});
    ~LinkedObject();
    LinkedObject(const LinkedObject &) = delete;
    LinkedObject &operator=(const LinkedObject &) = delete;

    /// The address of a symbol that the object exports.
    void *find(llvm::StringRef name);

private:
    struct Session;
    std::unique_ptr<Session> session_;
};

} // namespace heddle::driver
