#include "common/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace apps {

void in_parallel(size_t count, size_t piece, const std::function<void(size_t begin, size_t end)> &work) {
    std::atomic<size_t> next = 0;
    auto take_pieces = [&] {
        for (size_t begin = next.fetch_add(piece); begin < count; begin = next.fetch_add(piece))
            work(begin, std::min(begin + piece, count));
    };
    std::vector<std::future<void>> helpers;
    for (size_t i = 1; i < std::thread::hardware_concurrency() && i * piece < count; i++)
        helpers.push_back(std::async(std::launch::async, take_pieces));
    take_pieces();
    for (std::future<void> &helper : helpers) helper.get();
}

} // namespace apps
