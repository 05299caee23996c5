// One call's arguments, in the form of the C ABI. It asks for no memory unless there are very many.
#pragma once

#include "driver/call_context.h"

#include <heddle/callable.h>

#include <llvm/ADT/SmallVector.h>

namespace heddle::driver {

class CallFrame {
public:
    /// `device` is null if the call uses none. `buffer_count` is how many buffers will be added.
    CallFrame(CallContext &context, const heddle_device_interface *device, size_t buffer_count) : context_(context) {
        context_.use_device(device);
        if (buffer_count > few_views_.size()) {
            many_views_ = std::make_unique<Runtime::NativeView[]>(buffer_count);
            views_ = many_views_.get();
        }
    }

    /// `value` points to a halide_buffer_t or a scalar. A null buffer is left for the pipeline to refuse by name.
    void add(const void *value, bool is_buffer) {
        if (is_buffer && value) {
            value = views_[view_count_++].bind(static_cast<const halide_buffer_t *>(value),
                                               context_.device_interface != nullptr, &context_);
        }
        arguments_.push_back(const_cast<void *>(value));
    }

    heddle_context *context() { return &context_; }
    void **arguments() { return arguments_.data(); }

    /// Throws if `status` is an error, and otherwise hands the buffers their flags, or a query's answer.
    void finish(int status, SourceLocation where) {
        context_.rethrow_failure();
        if (status < 0) throw_last_error(status, where);
        for (size_t i = 0; i < view_count_; i++) views_[i].finish();
    }

private:
    [[noreturn]] static void throw_last_error(int status, SourceLocation where);

    CallContext &context_;
    llvm::SmallVector<void *, 32> arguments_;
    std::array<Runtime::NativeView, 8> few_views_;
    std::unique_ptr<Runtime::NativeView[]> many_views_;
    Runtime::NativeView *views_ = few_views_.data();
    size_t view_count_ = 0;
};

} // namespace heddle::driver
