// Buffers over other libraries' arrays. The storage keeps the array alive, for every view and every pipeline.
#pragma once

#include "lease.h"
#include "runtime/loan.h"

namespace heddle::python {

/// When a host array and its copy on a device are made to agree.
enum class Tracking {
    ByUser,   ///< Buffer(array): on set_host_dirty() and copy_to_host(), and on access through the Buffer.
    EachCall, ///< An array that was passed as it is, and so has no Buffer to say that with.
};

struct Loan : heddle_rt_loan {
    Lease lease;
    Tracking tracking = Tracking::ByUser;
};

Buffer<> wrap_array(nb::handle array, const std::string &name, Tracking tracking);

/// Null if the memory is Heddle's own.
inline const Loan *loan_of(const halide_buffer_t &buffer) {
    return static_cast<const Loan *>(heddle_rt_loan_of(buffer.storage()));
}

/// The address of the element at the mins on the host, current. Refuses a Buffer with no memory, and a write to one
/// that is read-only.
void *begin_host_access(const Buffer<> &buffer, bool writes);
/// After a write: if the array is on a GPU, sends it the new values.
void end_host_write(const Buffer<> &buffer);

} // namespace heddle::python
