// A stack on which a function can run, pause and go on. A fiber that is never resumed is not unwound.
#pragma once

#include <boost/context/detail/fcontext.hpp>

#include <cstddef>
#include <memory>
#include <vector>

namespace heddle::emulator {

class Fiber {
public:
    /// Throws std::bad_alloc if there is no memory for the stack.
    explicit Fiber(size_t stack_bytes);
    ~Fiber();
    Fiber(const Fiber &) = delete;
    Fiber &operator=(const Fiber &) = delete;

    /// Forgets what was running. The next resume() calls `body`, which must end by suspending.
    void prepare(void (*body)(void *), void *argument);
    /// From outside: runs until the fiber suspends.
    void resume();
    /// From inside: goes back to the caller of resume().
    void suspend();

private:
    // Boost's fiber class unwinds a discarded stack by throwing, which cannot pass through generated code.
    using Context = boost::context::detail::fcontext_t;

    size_t stack_bytes_;
    char *mapping_ = nullptr;
    Context own_ = nullptr, caller_ = nullptr;
    void (*body_)(void *) = nullptr;
    void *argument_ = nullptr;
};

/// Lends fibers for one launch, reusing the stacks of earlier launches.
class FiberPool {
public:
    explicit FiberPool(size_t stack_bytes);
    ~FiberPool();
    FiberPool(const FiberPool &) = delete;
    FiberPool &operator=(const FiberPool &) = delete;

    Fiber *take();
    void give_back(Fiber *fiber) { idle_.push_back(fiber); }

private:
    size_t stack_bytes_;
    std::vector<std::unique_ptr<Fiber>> owned_;
    std::vector<Fiber *> idle_;
};

} // namespace heddle::emulator
