// A stream of the caller's own, for tests on a real GPU.
#pragma once

#include "support/catch.h"

#include <heddle/buffer.h>

#include <dlfcn.h>

namespace heddle::test {

/// In device 0's primary context. It does not wait for the default stream, so a missing order shows.
class CudaStream {
public:
    CudaStream() {
        Buffer<int>(1).copy_to_device(Target("host-cuda")); // Leaves the primary context current.
        constexpr unsigned non_blocking = 1;
        REQUIRE(call("cuStreamCreate", &handle_, non_blocking) == 0);
    }
    ~CudaStream() { call("cuStreamDestroy_v2", handle_); }
    CudaStream(const CudaStream &) = delete;
    CudaStream &operator=(const CudaStream &) = delete;

    void *handle() const { return handle_; }

    /// How many operations `work` queues on this stream. They are recorded, and never run.
    size_t count_queued(const std::function<void()> &work) const {
        constexpr int relaxed = 2;
        REQUIRE(call("cuStreamBeginCapture_v2", handle_, relaxed) == 0);
        CHECK_NOTHROW(work());
        void *graph = nullptr;
        size_t count = 0;
        REQUIRE(call("cuStreamEndCapture", handle_, &graph) == 0);
        CHECK(call("cuGraphGetNodes", graph, static_cast<void **>(nullptr), &count) == 0);
        call("cuGraphDestroy", graph);
        return count;
    }

private:
    template <typename... Args>
    static int call(const char *symbol, Args... arguments) {
        static void *const driver = dlopen("libcuda.so.1", RTLD_NOW);
        return reinterpret_cast<int (*)(Args...)>(dlsym(driver, symbol))(arguments...);
    }

    void *handle_ = nullptr;
};

} // namespace heddle::test
