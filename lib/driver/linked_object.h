// An object file, linked into this process for as long as this lives. Each has an ORC session of its own, so they
// share no lock and no name, and leave nothing behind.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace heddle::driver {

class LinkedObject {
public:
    /// The object may refer to the runtime's routines, the emulator's hooks, libm and libc's memory functions.
    explicit LinkedObject(llvm::StringRef object);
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
