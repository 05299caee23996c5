// A launch in progress: what the scheduler (launch.cpp) and the memory checks (access.cpp) share.
#pragma once

#include "emulator/fiber.h"
#include "emulator/launch.h"
#include "emulator/memory.h"
#include "emulator/races.h"
#include "emulator/traffic.h"

namespace heddle::emulator {

struct LaunchState;

/// The part of shared memory that a thread last saw given to a buffer.
struct SharedRange {
    uint16_t buffer;
    uint32_t generation; ///< How many times the thread has entered an allocation of this buffer.
    int64_t begin, end;
};

struct Thread : Registers {
    enum class Status : uint8_t { Ready, AtBarrier, AtShuffle, Exited, Faulted };

    LaunchState *launch = nullptr;
    uint32_t index = 0; ///< In the block, x varying fastest.
    Status status = Status::Ready;
    Fiber *fiber = nullptr; ///< Only between its start and its exit.
    uint32_t place = 0;     ///< Which barrier or shuffle it waits at.
    uint32_t source = 0;    ///< The thread that its shuffle reads.
    Tracked sent{}, received{};
    Storage locals;
    std::vector<SharedRange> shared_ranges;
};

/// The allocation behind one pointer parameter.
struct GlobalRegion {
    std::shared_ptr<Storage> storage;    ///< Empty if the pointer is into none.
    std::shared_ptr<RaceDetector> races; ///< Null if the kernel only reads the allocation.
};

/// Which lifetime of which buffer last wrote a piece of shared memory. To any other it is unwritten.
struct SharedOwner {
    uint64_t block_epoch = 0;
    uint32_t generation = 0;
    uint16_t buffer = 0;

    bool operator==(const SharedOwner &) const = default;
};

struct Fault {
    std::string report;
    /// A missing barrier first shows as a use of unwritten memory. The other threads run on to the next barrier, so
    /// that the race is reported instead.
    bool provisional = false;
};

struct LaunchState {
    const Program &program;
    const Kernel &kernel;
    const heddle_device_launch &request;
    std::vector<GlobalRegion> globals; ///< By parameter.
    Storage shared;
    std::vector<SharedOwner> shared_owners; ///< By granule.
    RaceDetector shared_races;
    std::vector<Thread> threads;
    uint64_t epoch = 0, block_epoch = 0;
    std::optional<Fault> fault;
    bool out_of_memory = false;
    std::optional<Traffic> traffic; ///< If the pipeline is profiled.

    bool must_stop() const { return out_of_memory || (fault && !fault->provisional); }
};

/// "thread (1, 0, 0)".
std::string describe_thread(const Thread &thread);

/// The whole text of a report on something that `thread` did.
std::string make_report(const Thread &thread, const std::string &cause, const std::string &remedy);

/// Runs a hook's `body`. If that throws a Fault, records it and leaves the thread's fiber for good.
template <typename Body>
auto checked(Registers *registers, Body body) {
    auto &thread = static_cast<Thread &>(*registers);
    try {
        return body(thread);
    } catch (Fault &fault) {
        if (!thread.launch->fault || !fault.provisional) thread.launch->fault = std::move(fault);
    } catch (const std::bad_alloc &) {
        thread.launch->out_of_memory = true;
    }
    thread.status = Thread::Status::Faulted;
    thread.fiber->suspend();
    __builtin_unreachable();
}

} // namespace heddle::emulator
