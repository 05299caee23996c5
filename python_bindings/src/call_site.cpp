#include "call_site.h"

#include "loans.h"
#include "runtime/cuda_streams.h"
#include "runtime/device_interface.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace heddle::python {

namespace {

void print_to_python(JITUserContext * /*context*/, const char *text) {
    const nb::gil_scoped_acquire held;
    const nb::handle stream = PySys_GetObject("stdout");
    if (stream.is_valid() && !stream.is_none())
        stream.attr("write")(
            nb::steal(PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(std::strlen(text)), "replace")));
}

[[noreturn]] void refuse_argument(const std::string &name, const std::string &fault, const std::string &remedy) {
    fail(ErrorKind::Argument, fmt::format("The array \"{}\" {}.", name, fault), remedy);
}

} // namespace

std::optional<void *> stream_from(nb::handle object) {
    if (object.is_none()) return std::nullopt;
    const auto handle = nb::cast<intptr_t>(nb::module_::import_("heddle._streams").attr("handle_of")(object));
    return handle == dlpack::legacy_stream ? nullptr : reinterpret_cast<void *>(handle);
}

JITHandlers python_handlers() {
    return {.custom_print = print_to_python};
}

CallSite::CallSite(const driver::CompiledPipeline &compiled, std::optional<void *> stream)
    : compiled_(compiled), is_stream_given_(stream.has_value()), has_stream_(is_stream_given_) {
    context_.stream = stream.value_or(nullptr);
    if (stream && compiled.machine().device == driver::Device::None) {
        fail(ErrorKind::Argument,
             fmt::format("A stream was given, but \"{}\" is compiled for the CPU.", compiled.name()),
             "Leave it out, or compile for host-cuda.");
    }
}

void CallSite::check(const halide_buffer_t &buffer, const Lease &lease, const std::string &name, bool is_output) {
    if (is_output && lease.is_read_only)
        refuse_argument(name, "is an output, but is read-only", "Pass a writable one.");
    for (int d = 0; is_output && d < buffer.dimensions; d++) {
        if (buffer.dim[d].extent > 1 && buffer.dim[d].wide_stride() == 0)
            refuse_argument(name, "is an output, but is broadcast, so its elements share memory", "Pass a copy.");
    }
    if (lease.device == Lease::host) return;
    if (compiled_.machine().device != driver::Device::Cuda) {
        refuse_argument(name, fmt::format("must be on the CPU, but is on cuda:{}", lease.device),
                        "Move it, or compile for host-cuda with a GPU schedule.");
    }
    if (first_device_array_ && lease.device != context_.device_ordinal) {
        refuse_argument(name,
                        fmt::format("must be on cuda:{}, as \"{}\" is, but is on cuda:{}", context_.device_ordinal,
                                    *first_device_array_, lease.device),
                        "Move it.");
    }
    if (!first_device_array_) first_device_array_ = &name;
    context_.device_ordinal = lease.device;
    const std::optional<void *> stream = lease.stream();
    must_wait_ |= !stream && !is_stream_given_;
    if (stream && !std::exchange(has_stream_, true)) context_.stream = *stream;
    // What was exported without a stream is ready on the default one.
    if (void *other = stream.value_or(nullptr); !llvm::is_contained(other_streams_, other))
        other_streams_.push_back(other);
}

void CallSite::add(const halide_buffer_t &buffer, const Lease &lease, const std::string &name, bool is_output) {
    check(buffer, lease, name, is_output);
    if (is_output) outputs_.push_back({&buffer, lease.device == Lease::host ? HEDDLE_HOST : HEDDLE_DEVICE});
}

void CallSite::add(const halide_buffer_t &buffer, const std::string &name, bool is_output) {
    const Loan *loan = loan_of(buffer);
    if (!loan) return;
    const bool is_on_host = loan->lease.device == Lease::host;
    if (is_on_host && loan->tracking == Tracking::ByUser) return check(buffer, loan->lease, name, is_output);
    add(buffer, loan->lease, name, is_output);
    Runtime::check_status(heddle_buffer_mark_written(nullptr, Runtime::NativeView(&buffer).get(),
                                                     is_on_host ? HEDDLE_HOST : HEDDLE_DEVICE));
}

void CallSite::run(llvm::function_ref<void(driver::CallContext &)> call) {
    llvm::erase(other_streams_, context_.stream);
    const nb::gil_scoped_release released;
    driver::CallContext running(&context_);
    for (void *other : other_streams_) Runtime::check_status(heddle_rt_cuda_order(&running, other, running.stream));
    call(running);
    running.device_interface = compiled_.machine().device_interface();
    for (const auto [buffer, side] : outputs_) {
        if (buffer->storage())
            Runtime::check_status(
                heddle_buffer_acquire(&running, Runtime::NativeView(buffer).get(), side, false, nullptr));
    }
    for (void *other : other_streams_) Runtime::check_status(heddle_rt_cuda_order(&running, running.stream, other));
    if (must_wait_) Runtime::check_status(running.device_interface->synchronize(&running, false));
}

} // namespace heddle::python
