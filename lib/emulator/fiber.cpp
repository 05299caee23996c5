#include "emulator/fiber.h"

#include <sys/mman.h>

#include <algorithm>
#include <mutex>
#include <new>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace heddle::emulator {

namespace fcontext = boost::context::detail;

namespace {

constexpr size_t guard_bytes = size_t{64} << 10; // A whole page on every system.
/// Only stacks of this size are kept for later launches. Their pages cost nothing until they are touched.
constexpr size_t usual_stack_bytes = size_t{512} << 10;
constexpr size_t max_spares = 1024;

struct Spares {
    std::mutex mutex;
    std::vector<std::unique_ptr<Fiber>> fibers;
};

/// Never destroyed, as a pipeline may run while the process exits.
Spares &spares() {
    static Spares &instance = *new Spares;
    return instance;
}

} // namespace

Fiber::Fiber(size_t stack_bytes) : stack_bytes_(stack_bytes) {
    void *mapping = mmap(nullptr, guard_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    mapping_ = static_cast<char *>(mapping);
    mprotect(mapping_, guard_bytes, PROT_NONE);
}

Fiber::~Fiber() {
    munmap(mapping_, guard_bytes + stack_bytes_);
}

void Fiber::prepare(void (*body)(void *), void *argument) {
    body_ = body;
    argument_ = argument;
    char *bottom = mapping_ + guard_bytes;
    ASAN_UNPOISON_MEMORY_REGION(bottom, stack_bytes_);
    own_ = fcontext::make_fcontext(bottom + stack_bytes_, stack_bytes_, [](fcontext::transfer_t from) {
        auto *self = static_cast<Fiber *>(from.data);
        self->caller_ = from.fctx;
        self->body_(self->argument_);
    });
}

void Fiber::resume() {
    own_ = fcontext::jump_fcontext(own_, this).fctx;
}

void Fiber::suspend() {
    caller_ = fcontext::jump_fcontext(caller_, nullptr).fctx;
}

FiberPool::FiberPool(size_t stack_bytes)
    : stack_bytes_(std::max(usual_stack_bytes, (stack_bytes / guard_bytes + 1) * guard_bytes)) {}

FiberPool::~FiberPool() {
    if (stack_bytes_ != usual_stack_bytes) return;
    const std::lock_guard lock(spares().mutex);
    for (std::unique_ptr<Fiber> &fiber : owned_) {
        if (spares().fibers.size() < max_spares) spares().fibers.push_back(std::move(fiber));
    }
}

Fiber *FiberPool::take() {
    if (!idle_.empty()) {
        Fiber *fiber = idle_.back();
        idle_.pop_back();
        return fiber;
    }
    if (stack_bytes_ == usual_stack_bytes) {
        const std::lock_guard lock(spares().mutex);
        if (!spares().fibers.empty()) {
            owned_.push_back(std::move(spares().fibers.back()));
            spares().fibers.pop_back();
            return owned_.back().get();
        }
    }
    return owned_.emplace_back(std::make_unique<Fiber>(stack_bytes_)).get();
}

} // namespace heddle::emulator
