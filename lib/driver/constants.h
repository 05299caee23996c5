// The data that the driver adds to compiled code. A record is laid out as the C structure with those fields is.
#pragma once

#include <heddle/halide_abi.h>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace heddle::driver {

class Constants {
public:
    explicit Constants(llvm::Module &module) : module_(module), b_(module.getContext()) {}

    llvm::Constant *null() { return llvm::ConstantPointerNull::get(b_.getPtrTy()); }
    llvm::Constant *int32(size_t value) { return b_.getInt32(static_cast<uint32_t>(value)); }
    llvm::Constant *int64(uint64_t value) { return b_.getInt64(value); }
    llvm::Constant *type(halide_type_t type) {
        return record({b_.getInt8(type.code), b_.getInt8(type.bits), b_.getInt16(type.lanes)});
    }
    /// Also an array, if the fields are alike.
    llvm::Constant *record(llvm::ArrayRef<llvm::Constant *> fields) {
        return llvm::ConstantStruct::getAnon(b_.getContext(), fields);
    }

    // These give addresses.

    llvm::GlobalVariable *global(llvm::Constant *contents) {
        return new llvm::GlobalVariable(module_, contents->getType(), true, llvm::GlobalValue::PrivateLinkage, contents,
                                        "heddle.data");
    }
    /// With a zero byte after it.
    llvm::GlobalVariable *text(llvm::StringRef bytes) {
        return global(llvm::ConstantDataArray::getString(b_.getContext(), bytes));
    }

private:
    llvm::Module &module_;
    llvm::IRBuilder<> b_;
};

} // namespace heddle::driver
