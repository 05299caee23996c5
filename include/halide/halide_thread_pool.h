// A pool of threads for a program's own tasks. Pipelines do not use it.
#pragma once

#include <algorithm>
#include <cassert>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <queue>
#include <thread>
#include <utility>
#include <vector>

namespace Halide::Tools {

/// `T` is what its tasks return. They start in the order given.
template <typename T>
class ThreadPool {
public:
    static size_t num_processors_online() { return std::max(1U, std::thread::hardware_concurrency()); }

    /// At least one thread.
    ThreadPool(size_t thread_count = num_processors_online()) {
        try {
            while (threads_.size() < std::max<size_t>(thread_count, 1)) threads_.emplace_back([this] { serve(); });
        } catch (...) {
            close();
            throw;
        }
    }
    /// Finishes every task first.
    ~ThreadPool() { close(); }
    ThreadPool(const ThreadPool &) = delete;
    ThreadPool &operator=(const ThreadPool &) = delete;

    /// Calls `function` with copies of the arguments. The future holds its result, or what it threw.
    template <typename Function, typename... Args>
    std::future<T> async(Function function, Args... args) {
        std::packaged_task<T()> task(
            [function = std::move(function), args...]() mutable -> T { return static_cast<T>(function(args...)); });
        std::future<T> result = task.get_future();
        const std::scoped_lock lock(mutex_);
        waiting_.push(std::move(task));
        changed_.notify_one();
        return result;
    }

private:
    void serve() {
        for (;;) {
            std::unique_lock lock(mutex_);
            changed_.wait(lock, [this] { return is_closing_ || !waiting_.empty(); });
            if (waiting_.empty()) return;
            std::packaged_task<T()> task = std::move(waiting_.front());
            waiting_.pop();
            lock.unlock();
            task();
        }
    }
    void close() {
        {
            const std::scoped_lock lock(mutex_);
            is_closing_ = true;
        }
        changed_.notify_all();
        for (std::thread &thread : threads_) thread.join();
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::queue<std::packaged_task<T()>> waiting_;
    bool is_closing_ = false;
    std::vector<std::thread> threads_;
};

} // namespace Halide::Tools
