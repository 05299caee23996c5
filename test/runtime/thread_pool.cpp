// Parallel loops.
#include "runtime/device_interface.h"
#include "runtime/pipeline_support.h"
#include "support/catch.h"

#include <sys/wait.h>
#include <unistd.h>

#include <thread>

namespace {

template <typename Body>
int parallel(int64_t begin, int64_t end, Body body, heddle_context *context = nullptr) {
    const heddle_task task = [](heddle_context *, int64_t i, void *closure) {
        return (*static_cast<Body *>(closure))(i);
    };
    return heddle_rt_parallel_for(context, task, begin, end, &body);
}

struct FourThreads {
    FourThreads() { heddle_set_num_threads(4); }
    ~FourThreads() { heddle_set_num_threads(0); }
};

/// Whether `count` iterations all run at once.
bool run_together(int count) {
    std::atomic<int> arrived = 0;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    return parallel(0, count, [&](int64_t) {
               arrived.fetch_add(1);
               for (; arrived < count; std::this_thread::yield())
                   if (std::chrono::steady_clock::now() > deadline) return -1;
               return 0;
           }) == HEDDLE_OK;
}

} // namespace

TEST_CASE_METHOD(FourThreads, "Each iteration runs once") {
    for (const int64_t begin : {int64_t{-3}, INT64_MAX - 5000})
        for (const int count : {-1, 0, 1, 2, 5, 33, 5000}) {
            std::vector<std::atomic<int>> runs(5000);
            CHECK(parallel(begin, begin + count, [&](int64_t i) { return runs[i - begin]++; }) == HEDDLE_OK);
            CHECK(std::count(runs.begin(), runs.end(), 1) == std::max(count, 0));
        }
}

TEST_CASE_METHOD(FourThreads, "Sleeping workers wake, in a forked child too") {
    CHECK(run_together(4));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    CHECK(run_together(4));
    const pid_t child = fork();
    if (child == 0) _exit(!run_together(4));
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
}

TEST_CASE_METHOD(FourThreads, "Nested loops from many callers") {
    std::atomic<int64_t> sum = 0;
    const auto leaf = [&](int64_t i) {
        void *memory = nullptr;
        const int status = heddle_rt_allocate_heap(nullptr, "f", 300000, &i, 1, &memory);
        heddle_rt_free_heap(nullptr, memory);
        sum += i;
        return status;
    };
    std::vector<std::jthread> callers(16);
    for (std::jthread &caller : callers)
        caller = std::jthread([&] {
            for (int i = 0; i < 50; ++i)
                parallel(0, 3, [&](int64_t) { return parallel(0, 4, [&](int64_t) { return parallel(0, 5, leaf); }); });
        });
    heddle_set_num_threads(2);
    heddle_set_num_threads(6);
    callers.clear();
    CHECK(sum == 16 * 50 * 3 * 4 * 10);
}

TEST_CASE_METHOD(FourThreads, "One failure is reported, on the calling thread") {
    std::vector<std::pair<std::thread::id, std::string>> heard;
    heddle_context context{
        .user = &heard, .on_error = [](heddle_context *self, int, const char *message) {
            static_cast<decltype(heard) *>(self->user)->emplace_back(std::this_thread::get_id(), message);
        }};
    if (GENERATE(false, true))
        context.parallel_for = [](heddle_context *self, heddle_task task, int64_t begin, int64_t, void *closure) {
            int status = 0;
            std::thread([&] { status = task(self, begin, closure); }).join();
            return status;
        };
    const auto failing = [&](int64_t) { return heddle_rt_fail(&context, HEDDLE_ERROR_BOUNDS, "too far"); };
    const auto outer = [&](int64_t) { return parallel(0, 1000000000, failing, &context); };
    CHECK(parallel(0, 1000000000, outer, &context) == HEDDLE_ERROR_BOUNDS);
    CHECK(heard == decltype(heard){{std::this_thread::get_id(), "too far"}});
    CHECK(heddle_last_error() == std::string("too far"));
}

// NOLINTBEGIN(concurrency-mt-unsafe)
TEST_CASE("The environment chooses the number of threads") {
    const auto threads_with = [](const char *ours, const char *halides) {
        const pid_t child = fork();
        if (child == 0) {
            setenv("HEDDLE_NUM_THREADS", ours, 1);
            setenv("HL_NUM_THREADS", halides, 1);
            heddle_set_num_threads(0);
            _exit(heddle_get_num_threads() - 1);
        }
        int status = 0;
        waitpid(child, &status, 0);
        return WEXITSTATUS(status) + 1;
    };
    CHECK(threads_with("3", "5") == 3);
    CHECK(threads_with("", "5") == 5);
    CHECK(threads_with("many", "99999") == 256);
}
// NOLINTEND(concurrency-mt-unsafe)
