// Lets emission recurse to any depth, whatever stack the caller's thread has.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace heddle::codegen {

void run_on_new_stack(size_t bytes, llvm::function_ref<void()> step);

class DeepStack {
public:
    /// Runs `step`, which is one level of recursion: on a fresh stack, if this one has taken its share.
    void descend(llvm::function_ref<void()> step);

private:
    int levels_left_ = 48;
};

} // namespace heddle::codegen
