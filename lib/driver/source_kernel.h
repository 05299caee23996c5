// A user's CUDA C++ kernel: compiled to a cubin, checked against each call, and launched through the runtime.
#pragma once

#include "driver/ptx_entries.h"
#include "runtime/pipeline_support.h"

#include <heddle/cuda_kernel.h>

#include <span>

namespace heddle::driver {

class SourceKernel {
public:
    using Arguments = std::span<const detail::CudaArgument>;

    SourceKernel(std::string name, std::string source, CudaOptions options, SourceLocation where);
    ~SourceKernel();
    SourceKernel(const SourceKernel &) = delete;
    SourceKernel &operator=(const SourceKernel &) = delete;

    const std::string &name() const { return name_; }
    int device_ordinal() const { return options_.device_ordinal; }
    const std::string &log() const { return log_; }
    const std::string &ptx() const { return ptx_; }
    bool was_made_from(const std::string &source, const CudaOptions &options) const;

    void launch(const heddle_device_interface *device, const JITUserContext *user, const CudaGrid &grid,
                Arguments arguments) const;

private:
    void compile(SourceLocation where);
    void check_arguments(Arguments arguments, SourceLocation where) const;
    void check_device(heddle_context *context, SourceLocation where) const;

    std::string name_, source_;
    CudaOptions options_;
    int capability_;
    std::string log_, ptx_, cubin_, symbol_;
    std::vector<PtxParameter> parameters_;
    // The runtime keeps what it has loaded in these, under a lock of its own.
    mutable heddle_rt_module module_{};
    mutable heddle_rt_kernel kernel_{};
};

} // namespace heddle::driver
