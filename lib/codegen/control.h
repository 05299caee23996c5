// Branches, and calls of the runtime with their way out on failure.
#pragma once

#include "codegen/context.h"

namespace heddle::codegen {

using Emit = llvm::function_ref<void()>;

enum class Expect : uint8_t { Either, Then, Else };

/// Each case, of which `else_case` may be null, is a scope.
void branch(Context &cx, Value *condition, Emit then_case, Emit else_case = nullptr, Expect expect = Expect::Either);

/// What `body` gives if `condition` holds, else zero.
Value *value_if(Context &cx, Value *condition, llvm::function_ref<Value *()> body);

void clean_up(Context &cx, const Frame::Cleanup &cleanup);

/// If `condition` holds, frees the frame's allocations and returns what `status` gives.
void leave_if(Context &cx, Value *condition, llvm::function_ref<Value *()> status);

/// Calls a routine of runtime/pipeline_support.h with the call's context and `arguments`.
Value *call_runtime(Context &cx, const char *routine, llvm::ArrayRef<Value *> arguments);
/// Likewise, and leaves if it fails.
void call_runtime_or_leave(Context &cx, const char *routine, llvm::ArrayRef<Value *> arguments);

llvm::AllocaInst *allocate_on_stack(Context &cx, uint64_t bytes, uint64_t alignment);
/// Stores scalars 8 bytes apart, in space that the frame reuses for its next call. A null one leaves its slot
/// unwritten.
Value *pass_in_memory(Context &cx, llvm::ArrayRef<Value *> values);

llvm::Constant *constant_data(Context &cx, llvm::Constant *contents);
llvm::Constant *constant_text(Context &cx, llvm::StringRef text);

} // namespace heddle::codegen
