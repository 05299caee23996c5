// For the small functions that the driver adds to compiled code, which pass C arguments on as an array of pointers.
#pragma once

#include <heddle/type.h>

#include <llvm/IR/IRBuilder.h>

namespace heddle::driver {

/// A 16-bit float is passed as its bits.
inline llvm::Type *scalar_type(llvm::LLVMContext &context, const Type &type) {
    if (type.is_handle()) return llvm::PointerType::getUnqual(context);
    if (!type.is_float() || type.bits() == 16) return llvm::Type::getIntNTy(context, type.bits());
    return type.bits() == 32 ? llvm::Type::getFloatTy(context) : llvm::Type::getDoubleTy(context);
}

// Both are on the stack.

inline llvm::Value *address_of_copy(llvm::IRBuilder<> &b, llvm::Value *value) {
    if (value->getType()->isIntegerTy(1)) value = b.CreateZExt(value, b.getInt8Ty());
    llvm::Value *copy = b.CreateAlloca(value->getType());
    b.CreateStore(value, copy);
    return copy;
}

inline llvm::Value *array_of_pointers(llvm::IRBuilder<> &b, llvm::ArrayRef<llvm::Value *> pointers) {
    llvm::Value *array = b.CreateAlloca(llvm::ArrayType::get(b.getPtrTy(), pointers.size()));
    for (size_t i = 0; i < pointers.size(); i++)
        b.CreateStore(pointers[i], b.CreateConstGEP1_64(b.getPtrTy(), array, i));
    return array;
}

} // namespace heddle::driver
