// The scheduler. A thread runs until it exits or waits; a warp, until none of its threads waits at a shuffle; a
// block, until every thread has exited.
#include "emulator/launch.h"

#include "emulator/state.h"
#include "runtime/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

namespace heddle::emulator {

namespace {

using Status = Thread::Status;

constexpr size_t warp_size = 32;
constexpr size_t hook_stack_bytes = size_t{128} << 10; // Also for libm, and for throwing a Fault.
constexpr const char *compiler_remedy = "This is a fault in Heddle: please report it.";

std::string to_string(const std::array<uint32_t, 3> &point) {
    return fmt::format("({}, {}, {})", point[0], point[1], point[2]);
}

/// Parameters that point into one allocation share its race detector.
std::vector<GlobalRegion> find_regions(const Kernel &kernel, void **arguments) {
    std::vector<GlobalRegion> regions(kernel.parameters.size());
    for (size_t i = 0; i < regions.size(); i++) {
        if (!kernel.parameters[i].accessed) continue;
        const uint64_t address = *static_cast<const uint64_t *>(arguments[i]);
        regions[i].storage = find_global(address);
        if (!regions[i].storage) {
            regions[i].storage = std::make_shared<Storage>();
            regions[i].storage->address = address;
        }
    }
    for (size_t i = 0; i < regions.size(); i++) {
        if (!kernel.parameters[i].written || regions[i].races) continue;
        uint8_t granule = kernel.parameters[i].granule;
        for (size_t j = 0; j < regions.size(); j++) {
            if (regions[j].storage == regions[i].storage) granule = std::min(granule, kernel.parameters[j].granule);
        }
        const auto races = std::make_shared<RaceDetector>(regions[i].storage->size(), granule, false);
        for (GlobalRegion &region : regions) {
            if (region.storage == regions[i].storage) region.races = races;
        }
    }
    return regions;
}

void run_thread(void *argument) {
    auto &thread = *static_cast<Thread *>(argument);
    thread.launch->kernel.entry(&thread, thread.launch->request.parameters);
    thread.status = Status::Exited;
    thread.fiber->suspend();
}

const char *describe_status(const Thread &thread, Status expected) {
    if (thread.status == Status::Exited) return "has exited";
    if (thread.status == Status::AtBarrier) {
        return expected == Status::AtBarrier ? "waits at a different barrier" : "waits at a barrier";
    }
    return "waits at a different shuffle";
}

class Scheduler {
public:
    explicit Scheduler(LaunchState &state) : state_(state), fibers_(hook_stack_bytes + state.kernel.stack_bytes) {
        const auto [width, height, depth] = state.request.threads;
        state.threads.resize(size_t{width} * height * depth);
        uint32_t index = 0;
        for (Thread &thread : state.threads) {
            thread.thread_index = {index % width, index / width % height, index / width / height};
            thread.grid_size = std::to_array(state.request.blocks);
            thread.launch = &state;
            thread.index = index++;
            thread.locals = Storage(state.kernel.local_bytes);
        }
    }

    /// Returns false after a fault.
    bool run_block(const std::array<uint32_t, 3> &block_index) {
        const std::span<Thread> threads = state_.threads;
        for (Thread &thread : threads) {
            thread.block_index = block_index;
            thread.status = Status::Ready;
            thread.shared_ranges.clear();
        }
        state_.block_epoch = state_.epoch + 1;
        do {
            state_.epoch++;
            for (size_t first = 0; first < threads.size() && !state_.must_stop(); first += warp_size) {
                run_warp(threads.subspan(first, std::min(warp_size, threads.size() - first)));
            }
        } while (!failed() && pass_barrier());
        return !failed();
    }

private:
    bool failed() const { return state_.fault || state_.out_of_memory; }

    /// Returns false, for its callers to pass on.
    bool fail(const Thread &thread, const std::string &cause) {
        state_.fault = Fault{make_report(thread, cause, compiler_remedy)};
        return false;
    }

    void run_warp(std::span<Thread> warp) {
        do {
            for (Thread &thread : warp) {
                if (thread.status == Status::Ready && !state_.must_stop()) step(thread);
            }
        } while (!failed() && pass_shuffle(warp));
        if (state_.traffic) state_.traffic->settle_warp();
    }

    // Threads that never wait all take turns on one stack.
    void step(Thread &thread) {
        if (!thread.fiber) {
            thread.fiber = fibers_.take();
            thread.fiber->prepare(run_thread, &thread);
        }
        thread.fiber->resume();
        if (thread.status == Status::Exited) fibers_.give_back(std::exchange(thread.fiber, nullptr));
    }

    /// Returns whether the warp's threads were at a shuffle, and may now go on.
    bool pass_shuffle(std::span<Thread> warp) {
        const auto first = std::ranges::find(warp, Status::AtShuffle, &Thread::status);
        if (first == warp.end()) return false;
        for (Thread &thread : warp) {
            if (thread.status == Status::Exited) continue;
            if (thread.status != Status::AtShuffle || thread.place != first->place) {
                return fail(*first, fmt::format("divergent shuffle: {} of the same warp is inactive, as it {}",
                                                describe_thread(thread), describe_status(thread, Status::AtShuffle)));
            }
            const size_t lane = thread.source % warp_size;
            if (lane >= warp.size() || warp[lane].status == Status::Exited) {
                return fail(thread, fmt::format("shuffle from inactive lane {}, which {}", lane,
                                                lane >= warp.size() ? "the block does not have" : "has exited"));
            }
            thread.received = warp[lane].sent;
        }
        for (Thread &thread : warp) {
            if (thread.status == Status::AtShuffle) thread.status = Status::Ready;
        }
        return true;
    }

    /// Returns whether the block's threads were at a barrier, and may now go on.
    bool pass_barrier() {
        const auto first = std::ranges::find(state_.threads, Status::AtBarrier, &Thread::status);
        if (first == state_.threads.end()) return false;
        for (Thread &thread : state_.threads) {
            if (thread.status != Status::AtBarrier || thread.place != first->place) {
                return fail(*first, fmt::format("divergent barrier: this thread waits at it, but {} {}",
                                                describe_thread(thread), describe_status(thread, Status::AtBarrier)));
            }
            thread.status = Status::Ready;
        }
        return true;
    }

    LaunchState &state_;
    FiberPool fibers_;
};

void run_grid(LaunchState &state) {
    Scheduler scheduler(state);
    for (uint32_t z = 0; z < state.request.blocks[2]; z++) {
        for (uint32_t y = 0; y < state.request.blocks[1]; y++) {
            for (uint32_t x = 0; x < state.request.blocks[0]; x++) {
                if (!scheduler.run_block({x, y, z})) return;
            }
        }
    }
}

} // namespace

std::string describe_thread(const Thread &thread) {
    return "thread " + to_string(thread.thread_index);
}

std::string make_report(const Thread &thread, const std::string &cause, const std::string &remedy) {
    return fmt::format("The emulator stopped kernel {} in block {}, {}: {}.\n{}", thread.launch->request.name,
                       to_string(thread.block_index), describe_thread(thread), cause, remedy);
}

void hooks::barrier(Registers *registers, uint32_t place) {
    auto &thread = static_cast<Thread &>(*registers);
    thread.status = Status::AtBarrier;
    thread.place = place;
    thread.fiber->suspend();
}

Tracked hooks::shuffle(Registers *registers, uint32_t place, uint32_t bits, uint32_t poison, uint32_t lane,
                       uint32_t group) {
    auto &thread = static_cast<Thread &>(*registers);
    thread.status = Status::AtShuffle;
    thread.place = place;
    thread.source = thread.index / group * group + lane % group;
    thread.sent = {bits, poison};
    thread.fiber->suspend();
    return thread.received;
}

std::optional<std::string> launch(const Program &program, const Kernel &kernel, const heddle_device_launch &request) {
    if (kernel.local_bytes > limits::local_bytes) {
        return fmt::format("Kernel {} needs {} bytes of local memory a thread, and the emulated device allows {}.\n"
                           "Compute its producers further in, or at the block level.",
                           request.name, kernel.local_bytes, limits::local_bytes);
    }
    LaunchState state{program,
                      kernel,
                      request,
                      find_regions(kernel, request.parameters),
                      Storage(request.shared_bytes),
                      std::vector<SharedOwner>(request.shared_bytes / kernel.shared.granule + 1),
                      RaceDetector(request.shared_bytes, kernel.shared.granule, true)};
    if (heddle_rt_is_profiling()) state.traffic.emplace(program);
    run_grid(state);
    if (state.traffic) state.traffic->report(request.name);
    if (state.out_of_memory) throw std::bad_alloc();
    if (state.fault) return std::move(state.fault->report);
    return std::nullopt;
}

} // namespace heddle::emulator
