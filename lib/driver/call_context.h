// One call's heddle_context, whose callbacks run the user's JITHandlers.
#pragma once

#include <heddle/error.h>
#include <heddle/jit_handlers.h>

#include <atomic>
#include <exception>

namespace heddle::driver {

class CallContext : public heddle_context {
public:
    /// `given` may be null. Each handler that it lacks is taken from `defaults`.
    explicit CallContext(const JITUserContext *given, const JITHandlers &defaults = {});
    CallContext(const CallContext &) = delete;
    CallContext &operator=(const CallContext &) = delete;

    /// That of a callback from JIT-compiled code.
    static CallContext &of(heddle_context *context) { return *static_cast<CallContext *>(context); }

    /// The one that was given, or else one of this call's own.
    JITUserContext *user_context() const { return static_cast<JITUserContext *>(user); }
    const JITHandlers &handlers() const { return own_.handlers; }

    /// Null if the call uses none. Throws if the handlers cannot be honoured.
    void use_device(const heddle_device_interface *device);

    /// Runs `action`, and gives its RuntimeError to custom_error if there is one. Returns a heddle_status.
    template <typename Action>
    int report_errors(const Action &action) {
        try {
            action();
            return HEDDLE_OK;
        } catch (const RuntimeError &error) {
            if (!handlers().custom_error) throw;
            handlers().custom_error(user_context(), error.what());
            return -1 - static_cast<int>(error.kind());
        }
    }

    /// Runs `action` for compiled code, through which no exception can pass. The first that is thrown is kept for
    /// rethrow_failure(), and the result is then `otherwise`.
    template <typename Result, typename Action>
    Result keep_failure(Result otherwise, const Action &action) noexcept {
        try {
            return action();
        } catch (...) {
            if (!failed_.test_and_set()) failure_ = std::current_exception();
            return otherwise;
        }
    }
    void rethrow_failure() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    JITUserContext own_; ///< Has the merged handlers.
    std::atomic_flag failed_;
    std::exception_ptr failure_;
};

} // namespace heddle::driver
