#include "codegen/deep_stack.h"

#include "support/diagnostics.h"

#include <pthread.h>

#include <exception>
#include <utility>

namespace heddle::codegen {
namespace {

constexpr int levels_per_stack = 4096;
constexpr size_t bytes_per_level = 16384;

} // namespace

void run_on_new_stack(size_t bytes, llvm::function_ref<void()> step) {
    struct Task {
        llvm::function_ref<void()> step;
        std::exception_ptr error;
    } task{step, nullptr};
    auto run = [](void *argument) -> void * {
        auto *self = static_cast<Task *>(argument);
        try {
            self->step();
        } catch (...) {
            self->error = std::current_exception();
        }
        return nullptr;
    };

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes);
    pthread_t thread{};
    const int failure = pthread_create(&thread, &attributes, run, &task);
    pthread_attr_destroy(&attributes);
    if (failure) {
        refuse(ErrorKind::Resource, {}, "There is no memory or thread left to compile so deep an expression.",
               "Compute part of it in a Func of its own, with compute_root().");
    }
    pthread_join(thread, nullptr);
    if (task.error) std::rethrow_exception(task.error);
}

void DeepStack::descend(llvm::function_ref<void()> step) {
    const int before = levels_left_;
    if (before > 0) {
        levels_left_--;
        step();
    } else {
        levels_left_ = levels_per_stack;
        run_on_new_stack(levels_per_stack * bytes_per_level, step);
    }
    levels_left_ = before;
}

} // namespace heddle::codegen
