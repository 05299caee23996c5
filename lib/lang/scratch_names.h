#pragma once

namespace heddle::lang {

/// While one lives, the Funcs that this thread makes reserve no names. It is for trials on a copy, which would
/// otherwise change what the user's next Func is called.
class ScratchNames {
public:
    ScratchNames() { depth++; }
    ~ScratchNames() { depth--; }
    ScratchNames(const ScratchNames &) = delete;
    ScratchNames &operator=(const ScratchNames &) = delete;

    static bool are_in_use() { return depth > 0; }

private:
    static inline thread_local int depth = 0;
};

} // namespace heddle::lang
