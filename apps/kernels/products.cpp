#include "kernels/products.h"

#include "common/parallel.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace apps {

namespace {

constexpr size_t strip = 8, band = 8;
using Strip = double __attribute__((vector_size(strip * sizeof(double))));

/// In vectors, so that the largest products are checked in seconds.
#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
void sum_band(const double *rows, const double *panel, size_t depth, double *totals) {
    Strip sums[band] = {};
    for (size_t k = 0; k < depth; k++) {
        Strip samples;
        std::memcpy(&samples, panel + k * strip, sizeof samples);
#pragma GCC unroll 8
        for (size_t i = 0; i < band; i++) sums[i] += rows[k * band + i] * samples;
    }
    for (size_t i = 0; i < band * strip; i++) totals[i] = sums[i / strip][i % strip];
}

} // namespace

std::vector<float> as_floats(const Shape &shape, const void *data) {
    const size_t count = std::accumulate(shape.extents.begin(), shape.extents.end(), size_t{1}, std::multiplies<>());
    if (shape.type.bits() == 32) return {static_cast<const float *>(data), static_cast<const float *>(data) + count};
    std::vector<float> samples(count);
    in_parallel(count, 1 << 20, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; i++)
            samples[i] = static_cast<float>(static_cast<const Halide::float16_t *>(data)[i]);
    });
    return samples;
}

std::vector<double> product_of(const float *left, const float *right, size_t rows, size_t columns, size_t depth) {
    std::vector<double> panels((columns + strip - 1) / strip * strip * depth), product(rows * columns);
    in_parallel(depth, 64, [&](size_t begin, size_t end) {
        for (size_t k = begin; k < end; k++)
            for (size_t x = 0; x < columns; x++)
                panels[(x / strip * depth + k) * strip + x % strip] = right[k * columns + x];
    });
    in_parallel(rows, 2 * band, [&](size_t begin, size_t end) {
        std::vector<double> turned(2 * band * depth);
        for (size_t y = 0; y < end - begin; y++)
            for (size_t k = 0; k < depth; k++)
                turned[(y / band * depth + k) * band + y % band] = left[(begin + y) * depth + k];
        for (size_t x = 0; x < columns; x += strip) {
            double totals[2 * band * strip];
            for (size_t i = 0; i < 2; i++)
                sum_band(&turned[i * band * depth], &panels[x * depth], depth, totals + i * band * strip);
            for (size_t y = begin; y < end; y++)
                std::copy_n(totals + (y - begin) * strip, std::min(strip, columns - x), &product[y * columns + x]);
        }
    });
    return product;
}

} // namespace apps
