#include "emulator/symbols.h"

#include "emulator/program.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringSwitch.h>

#include <bit>

namespace heddle::emulator {

namespace {

using llvm::APFloat;

// LLVM calls these where the CPU has no instruction, and the C compiler's support library may be too old to have
// them. A 16-bit float travels in the low bits of a floating-point register, so `float` stands for it.

template <const llvm::fltSemantics &(*Narrow)(), typename Wide>
float narrow(Wide value) {
    APFloat result(value);
    bool inexact = false;
    result.convert(Narrow(), APFloat::rmNearestTiesToEven, &inexact);
    return std::bit_cast<float>(static_cast<uint32_t>(result.bitcastToAPInt().getZExtValue()));
}

float widen_half(float half) {
    return APFloat(APFloat::IEEEhalf(), llvm::APInt(16, std::bit_cast<uint32_t>(half) & 0xffff)).convertToFloat();
}

double widen_half_to_double(float half) {
    return widen_half(half);
}

template <typename Function>
void *address(Function *function) {
    return reinterpret_cast<void *>(function);
}

} // namespace

void *find_symbol(llvm::StringRef name) {
    return llvm::StringSwitch<void *>(name)
        .Case("heddle_hook_load", address(hooks::load))
        .Case("heddle_hook_store", address(hooks::store))
        .Case("heddle_hook_branch", address(hooks::branch))
        .Case("heddle_hook_begin_local", address(hooks::begin_local))
        .Case("heddle_hook_begin_shared", address(hooks::begin_shared))
        .Case("heddle_hook_barrier", address(hooks::barrier))
        .Case("heddle_hook_shuffle", address(hooks::shuffle))
        .Case("__extendhfsf2", address(widen_half))
        .Case("__extendhfdf2", address(widen_half_to_double))
        .Case("__truncsfhf2", address(narrow<APFloat::IEEEhalf, float>))
        .Case("__truncdfhf2", address(narrow<APFloat::IEEEhalf, double>))
        .Case("__truncsfbf2", address(narrow<APFloat::BFloat, float>))
        .Case("__truncdfbf2", address(narrow<APFloat::BFloat, double>))
        .Default(nullptr);
}

} // namespace heddle::emulator
