// Where one call runs, as its arrays decide: on which GPU and which stream.
//
// The stream is the one that the caller names, or else the current one of the first array's library. The streams of
// other arrays are ordered with it, before and after, by events. If a library names no stream, the call waits until its
// work is done, since that library may then reuse or read the memory at any time.
#pragma once

#include "driver/compiled_pipeline.h"
#include "lease.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace heddle::python {

/// A CUstream's handle, or an object that has one: PyTorch's, CuPy's, or any with `__cuda_stream__`. None means none.
std::optional<void *> stream_from(nb::handle object);

/// Sends what print() and tracing write to sys.stdout.
JITHandlers python_handlers();

class CallSite {
public:
    CallSite(const driver::CompiledPipeline &compiled, std::optional<void *> stream);

    /// A Buffer's view, which may wrap an array. It must outlive the call site.
    void add(const halide_buffer_t &buffer, const std::string &name, bool is_output);
    /// The view of an array that is borrowed for this call alone.
    void add(const halide_buffer_t &buffer, const Lease &lease, const std::string &name, bool is_output);

    bool has_device_arrays() const { return first_device_array_ != nullptr; }

    /// Runs `call` without the GIL, and then brings each output that is an array to where that array is.
    void run(llvm::function_ref<void(driver::CallContext &)> call);

private:
    struct Output {
        const halide_buffer_t *buffer;
        heddle_side side;
    };

    void check(const halide_buffer_t &buffer, const Lease &lease, const std::string &name, bool is_output);

    const driver::CompiledPipeline &compiled_;
    JITUserContext context_{.handlers = python_handlers()};
    const std::string *first_device_array_ = nullptr;
    bool is_stream_given_, has_stream_, must_wait_ = false;
    llvm::SmallVector<void *, 4> other_streams_;
    llvm::SmallVector<Output, 4> outputs_;
};

} // namespace heddle::python
