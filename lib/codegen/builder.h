// LLVM's instruction builder, with what the target offers and the means to move lanes about.
//
// Values are held as: bool i1 (i8 in memory), float16 and bfloat16 their bits in an i16, a handle i64, an index i32
// or i64. Nothing here evaluates an expression.
#pragma once

#include "codegen/llvm_versions.h"
#include "codegen/traits.h"
#include "ir/expr.h"

namespace heddle::codegen {

using ir::Expr;
using ir::Op;
using llvm::Value;

/// One lane of one of several values; a scalar has lane 0. Without a source, zero.
struct Pick {
    Value *source = nullptr;
    int lane = 0;
};

/// 0 for a scalar.
inline int lanes_of(const Value *value) {
    const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
    return vector ? static_cast<int>(vector->getNumElements()) : 0;
}

inline int bits_of(const Value *value) {
    return static_cast<int>(value->getType()->getScalarSizeInBits());
}

inline llvm::Type *vector_of(llvm::Type *element, int lanes) {
    return lanes ? llvm::FixedVectorType::get(element, lanes) : element;
}

/// `element`, with as many lanes as `model`.
inline llvm::Type *shaped_like(const Value *model, llvm::Type *element) {
    return vector_of(element, lanes_of(model));
}

/// `n`, wrapped, in every lane of an integer type.
llvm::Constant *integer(llvm::Type *type, int64_t n);

inline llvm::Constant *integer_like(const Value *model, int64_t n) {
    return integer(model->getType(), n);
}

class Builder : public llvm::IRBuilder<> {
public:
    Builder(llvm::LLVMContext &context, const Traits &traits) : IRBuilder(context), traits(traits) {}

    Traits traits;
    llvm::ArrayRef<const ir::Buffer *> streamed_loads, streamed_stores; ///< Those of the innermost ir::Produce.
    llvm::ArrayRef<const ir::Buffer *> kernel_writes;                   ///< All that the current kernel stores to.

    llvm::Module &module() const { return *GetInsertBlock()->getModule(); }
    llvm::BasicBlock *new_block(const char *name);
    llvm::Type *register_type(ir::Type type);
    llvm::Type *memory_type(ir::Type type) { return type.is_bool() ? getInt8Ty() : register_type(type); }

    Value *resize(Value *value, int bits, bool is_signed = true);
    /// These fold when the operands are constant.
    Value *minimum(Value *a, Value *b, bool is_signed = true);
    Value *maximum(Value *a, Value *b, bool is_signed = true);
    Value *byte_offset(Value *pointer, int64_t bytes);
    Value *element_offset(Value *pointer, Value *index, int element_bytes);

    /// first, first + step, ...
    llvm::Constant *ramp(llvm::Type *element, int lanes, int64_t first, int64_t step);
    /// Broadcasts a scalar, or repeats each lane of a shorter vector.
    Value *widen(Value *value, int lanes);
    Value *lane(Value *value, int index);
    /// Lanes past the end are zero.
    Value *slice(Value *vector, int first, int count);
    Value *concatenate(llvm::ArrayRef<Value *> vectors);
    Value *assemble(llvm::Type *element, llvm::ArrayRef<Pick> picks);
    Value *any(Value *mask);
    /// One bit per lane.
    Value *mask_bits(Value *mask);

    /// Runs `body` if `condition` holds. The result is its value or else zero, or null if it gives null.
    Value *guarded(Value *condition, llvm::function_ref<Value *()> body);
    /// What `likely` gives if `condition` holds, else what `rare` gives.
    Value *usually(Value *condition, llvm::function_ref<Value *()> likely, llvm::function_ref<Value *()> rare);
    /// Runs `body` with the number of each set bit, lowest first.
    void for_each_set_bit(Value *bits, llvm::function_ref<void(Value *)> body);

    /// Calls a function of the host module that `define` fills in on first use, returning its result or null. This
    /// keeps long sequences for rare cases from being compiled at every use. `name` and the types identify it.
    Value *call_shared(const std::string &name, llvm::Type *result, llvm::ArrayRef<Value *> arguments,
                       llvm::MemoryEffects effects,
                       llvm::function_ref<Value *(Builder &, llvm::ArrayRef<Value *>)> define);
    /// Calls a function that is defined elsewhere.
    llvm::CallInst *call_external(llvm::StringRef name, llvm::Type *result, llvm::ArrayRef<Value *> arguments);
};

llvm::Function *new_host_function(llvm::Module &module, llvm::FunctionType *type, const llvm::Twine &name);

} // namespace heddle::codegen
