#include <heddle/cuda_kernel.h>

#include "driver/source_kernel.h"
#include "support/diagnostics.h"

#include <mutex>

namespace heddle {

CudaGrid CudaGrid::cover(int64_t items, int block_size, int items_per_thread, SourceLocation where) {
    if (items < 0 || block_size < 1 || items_per_thread < 1) {
        throw RuntimeError(ErrorKind::Argument,
                           fmt::format("No grid covers {} items with {} threads per block and {} items per thread.\n"
                                       "Give at least 0 items, and at least 1 of the others.",
                                       items, block_size, items_per_thread),
                           where);
    }
    const int64_t per_block = int64_t{block_size} * items_per_thread;
    return {items == 0 ? 0 : (items - 1) / per_block + 1, block_size, 0, where};
}

CudaKernel::CudaKernel(const std::string &name, const std::string &source, const CudaOptions &options,
                       SourceLocation where)
    : compiled_(std::make_shared<driver::SourceKernel>(name, source, options, where)) {}

const driver::SourceKernel &CudaKernel::compiled(SourceLocation where) const {
    if (compiled_) return *compiled_;
    throw RuntimeError(ErrorKind::Argument, "The CudaKernel is undefined.\nMake one from a name and a source.", where);
}

const std::string &CudaKernel::name() const {
    return compiled().name();
}

int CudaKernel::device_ordinal() const {
    return compiled().device_ordinal();
}

const std::string &CudaKernel::log() const {
    return compiled().log();
}

const std::string &CudaKernel::ptx() const {
    return compiled().ptx();
}

void CudaKernel::run(const JITUserContext *context, const CudaGrid &grid, const detail::CudaArgument *arguments,
                     size_t count) const {
    compiled(grid.where).launch(heddle_cuda_interface(), context, grid, {arguments, count});
}

/// The lock is never held while a kernel is compiled, or while one is unloaded, which waits for its device.
struct CudaKernelPool::Contents {
    std::mutex mutex;
    std::map<int, std::map<std::string, CudaKernel>> by_device;

    CudaKernel find(const std::string &name, int device_ordinal) {
        const std::scoped_lock lock(mutex);
        const auto &kernels = by_device[device_ordinal];
        const auto found = kernels.find(name);
        return found == kernels.end() ? CudaKernel() : found->second;
    }
};

CudaKernelPool::CudaKernelPool() : contents_(std::make_shared<Contents>()) {}

CudaKernel CudaKernelPool::compile(const std::string &name, const std::string &source, const CudaOptions &options,
                                   SourceLocation where) {
    const auto serves = [&](const CudaKernel &kernel) {
        return kernel.defined() && kernel.compiled().was_made_from(source, options);
    };
    if (CudaKernel kept = contents_->find(name, options.device_ordinal); serves(kept)) return kept;
    CudaKernel spare(name, source, options, where);
    const std::scoped_lock lock(contents_->mutex);
    CudaKernel &kept = contents_->by_device[options.device_ordinal][name];
    if (!serves(kept)) std::swap(kept, spare); // Else another thread was quicker, and all share its kernel.
    return kept;
}

void CudaKernelPool::add(const CudaKernel &kernel, SourceLocation where) {
    const driver::SourceKernel &compiled = kernel.compiled(where);
    CudaKernel spare = kernel;
    const std::scoped_lock lock(contents_->mutex);
    std::swap(contents_->by_device[compiled.device_ordinal()][compiled.name()], spare);
}

bool CudaKernelPool::remove(const std::string &name, int device_ordinal) {
    std::unique_lock lock(contents_->mutex);
    const auto removed = contents_->by_device[device_ordinal].extract(name);
    lock.unlock();
    return !removed.empty();
}

CudaKernel CudaKernelPool::get(const std::string &name, int device_ordinal, SourceLocation where) const {
    if (CudaKernel kept = contents_->find(name, device_ordinal); kept.defined()) return kept;
    std::vector<std::string> names;
    const std::scoped_lock lock(contents_->mutex);
    for (const auto &entry : contents_->by_device[device_ordinal]) names.push_back('"' + entry.first + '"');
    throw RuntimeError(ErrorKind::Argument,
                       fmt::format("The pool has no kernel \"{}\" for device {}. It has: {}.\nCompile or add it first.",
                                   name, device_ordinal, names.empty() ? "none" : join(names)),
                       where);
}

bool CudaKernelPool::contains(const std::string &name, int device_ordinal) const {
    return contents_->find(name, device_ordinal).defined();
}

size_t CudaKernelPool::size(int device_ordinal) const {
    const std::scoped_lock lock(contents_->mutex);
    return contents_->by_device[device_ordinal].size();
}

} // namespace heddle
