#include "loans.h"

#include <fmt/core.h>

namespace heddle::python {

namespace {

void end_loan(heddle_rt_loan *loan) {
    if (!nb::is_alive()) return;
    const nb::gil_scoped_acquire held;
    const nb::error_scope pending_error;
    delete static_cast<Loan *>(loan);
}

const Loan *device_loan_of(const Buffer<> &buffer) {
    const Loan *loan = loan_of(*buffer.raw_buffer());
    return loan && loan->lease.device != Lease::host ? loan : nullptr;
}

} // namespace

Buffer<> wrap_array(nb::handle array, const std::string &name, Tracking tracking) {
    auto loan = std::make_unique<Loan>();
    loan->end = end_loan;
    loan->tracking = tracking;
    loan->lease.borrow(array, name);
    const heddle_buffer &view = loan->lease.view;
    std::vector<halide_dimension_t> shape;
    for (int d = 0; d < view.dimensions; d++) shape.emplace_back(0, view.dim[d].extent, view.dim[d].stride);
    const bool is_on_host = loan->lease.device == Lease::host;
    Runtime::Buffer<> buffer(halide_type_t(static_cast<halide_type_code_t>(view.type.code), view.type.bits),
                             is_on_host ? view.host : nullptr, shape);
    if (!is_on_host) {
        heddle_context context{.device_ordinal = loan->lease.device};
        buffer.device_wrap_native(heddle_cuda_interface(), reinterpret_cast<uintptr_t>(view.host), &context);
    }
    heddle_rt_set_loan(buffer.raw_buffer()->storage(), loan.release());
    return {buffer, name};
}

void *begin_host_access(const Buffer<> &buffer, bool writes) {
    if (buffer.is_bounds_query())
        fail(ErrorKind::Argument, fmt::format("The Buffer \"{}\" has no memory.", buffer.name()), "Call allocate().");
    const Loan *loan = loan_of(*buffer.raw_buffer());
    if (writes && loan && loan->lease.is_read_only) {
        fail(ErrorKind::Argument, fmt::format("The Buffer \"{}\" wraps a read-only array.", buffer.name()),
             "Write to a copy().");
    }
    Runtime::NativeView view(buffer.raw_buffer());
    // The array's own library may have written to it.
    if (device_loan_of(buffer)) Runtime::check_status(heddle_buffer_mark_written(nullptr, view.get(), HEDDLE_DEVICE));
    void *address = nullptr;
    Runtime::check_status(heddle_buffer_acquire(nullptr, view.get(), HEDDLE_HOST, writes, &address));
    return address;
}

void end_host_write(const Buffer<> &buffer) {
    const Loan *loan = device_loan_of(buffer);
    if (!loan) return;
    heddle_context context{.device_ordinal = loan->lease.device};
    Runtime::NativeView view(buffer.raw_buffer());
    Runtime::check_status(heddle_buffer_acquire(&context, view.get(), HEDDLE_DEVICE, false, nullptr));
    Runtime::check_status(heddle_buffer_device_sync(&context, view.get()));
}

} // namespace heddle::python
