// x86's back end widens an AVX-512 mask with a `kmov` that clears its upper bits, yet takes that for a plain copy.
// Short of registers, it spills the source instead, and a masked store then writes lanes that should be off. So each
// such move becomes a `kor` of the mask with itself, which clears the same bits.
#pragma once

#include <llvm/IR/LegacyPassManager.h>

namespace heddle::codegen {

/// A back end's passes, with that repair straight after instruction selection.
class BackEndPasses : public llvm::legacy::PassManager {
public:
    void add(llvm::Pass *pass) override;
};

} // namespace heddle::codegen
