// The peer `cub`. Each function enqueues its work on the default stream, and returns a cudaError_t.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>

#include <cstdint>

namespace {

/// CUB's scratch memory is allocated once, outside the timings.
template <typename Algorithm>
int with_scratch(const Algorithm &algorithm) {
    static void *scratch = nullptr;
    static size_t bytes = 0;
    if (!scratch) {
        if (cudaError_t status = algorithm(nullptr, bytes)) return status;
        if (cudaError_t status = cudaMalloc(&scratch, bytes)) return status;
    }
    return algorithm(scratch, bytes);
}

} // namespace

extern "C" int cub_sum(const float *input, float *total, int count) {
    return with_scratch(
        [=](void *scratch, size_t &bytes) { return cub::DeviceReduce::Sum(scratch, bytes, input, total, count); });
}

extern "C" int cub_histogram(const uint8_t *input, int *counts, int count) {
    constexpr int bins = 256;
    return with_scratch([=](void *scratch, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, input, counts, bins + 1, 0, bins, count);
    });
}
