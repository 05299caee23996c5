// Test data and digests for the compatibility programs. Both go by coordinates, so memory layout does not matter.
#pragma once

#include "Halide.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <type_traits>
#include <vector>

namespace compat {

class Lcg {
public:
    explicit Lcg(uint64_t seed) : state(seed * 7919 + 1) {}
    uint32_t next() {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        return static_cast<uint32_t>(state >> 32);
    }
    // Both ends are included.
    int64_t between(int64_t low, int64_t high) { return low + next() % (high - low + 1); }

private:
    uint64_t state;
};

// The address of every element, with dimension 0 varying fastest.
inline std::vector<uint8_t *> elements(const halide_buffer_t *buffer) {
    std::vector<uint8_t *> all{buffer->host};
    for (int d = buffer->dimensions - 1; d >= 0; d--) {
        const int64_t step = int64_t{buffer->dim[d].stride} * ((buffer->type.bits + 7) / 8);
        std::vector<uint8_t *> finer;
        for (uint8_t *start : all)
            for (int i = 0; i < buffer->dim[d].extent; i++) finer.push_back(start + i * step);
        all.swap(finer);
    }
    return all;
}

// Uniform values from low to high. Floats lie on a grid of 4096 steps.
template <typename T>
void fill_noise(Halide::Buffer<T> &buffer, int seed, int64_t low, int64_t high) {
    Lcg random(seed);
    for (uint8_t *address : elements(buffer.raw_buffer())) {
        T *element = reinterpret_cast<T *>(address);
        if constexpr (std::is_floating_point_v<T>)
            *element = static_cast<T>(low * 4096 + (high - low) * random.between(0, 4096)) / 4096;
        else
            *element = static_cast<T>(random.between(low, high));
    }
}

template <typename T>
Halide::Buffer<T> noise(const std::vector<int> &sizes, int seed, int64_t low, int64_t high) {
    Halide::Buffer<T> buffer(sizes);
    fill_noise(buffer, seed, low, high);
    return buffer;
}

// Something like a photograph, in two or three dimensions: ramps, blocks, a disc and some grain.
inline void fill_photo(Halide::Buffer<uint8_t> &image, int seed) {
    Lcg random(seed);
    const int width = image.width(), height = image.height();
    int index = 0;
    for (uint8_t *address : elements(image.raw_buffer())) {
        const int x = index % width, y = index / width % height, c = index / width / height;
        const int dx = x - width / 2 - seed % 7, dy = y - height / 2;
        int value = 20 + (x * (3 - c % 3) + y * (c + 1)) * 30 / (width + height);
        if ((x / (13 + seed % 5) + y / 11 + c) % 3 == 0) value += 60;
        if (dx * dx + dy * dy < width * height / 12) value += 90 - 25 * c;
        *address = static_cast<uint8_t>(std::min<int64_t>(255, value + random.between(0, 15)));
        index++;
    }
}

inline Halide::Buffer<uint8_t> photo(const std::vector<int> &sizes, int seed) {
    Halide::Buffer<uint8_t> image(sizes);
    fill_photo(image, seed);
    return image;
}

// The tilde tells run.py to compare with a tolerance.
inline void show(const char *name, double value) {
    std::printf("%s ~%.7g\n", name, value);
}

inline void confirm(const char *claim, bool holds) {
    std::printf("%s: %s\n", claim, holds ? "yes" : "NO");
}

inline void print_statistics(const std::vector<double> &values) {
    double squares = 0, weighted = 0;
    Lcg random(1);
    for (double value : values) {
        squares += value * value;
        weighted += std::abs(value) * random.between(0, 2); // Notices values that changed places.
    }
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    std::printf(" min ~%.7g max ~%.7g rms ~%.7g weighted ~%.7g\n  samples", *low, *high,
                std::sqrt(squares / values.size()), weighted / values.size());
    std::printf(" ~%.7g", values.front());
    for (int i = 0; i < 6; i++) std::printf(" ~%.7g", values[random.next() % values.size()]);
    std::printf(" ~%.7g\n", values.back());
}

// Prints type and shape, then statistics of float32 and float64 data, or a hash of any other.
template <typename AnyBuffer>
void digest(const char *name, const AnyBuffer &any) {
    const halide_buffer_t *buffer = any.raw_buffer();
    const int code = buffer->type.code, bits = buffer->type.bits;
    const char *const kinds[] = {"int", "uint", "float", "handle", "bfloat"};
    std::printf("%s %s%d", name, kinds[code], bits);
    for (int d = 0; d < buffer->dimensions; d++) std::printf(" [%d,%d]", buffer->dim[d].min, buffer->dim[d].extent);
    if (code == halide_type_float && bits >= 32) {
        std::vector<double> values;
        for (const uint8_t *address : elements(buffer))
            values.push_back(bits == 32 ? *reinterpret_cast<const float *>(address)
                                        : *reinterpret_cast<const double *>(address));
        print_statistics(values);
        return;
    }
    unsigned long long hash = 14695981039346656037ULL, nonzero = 0;
    for (const uint8_t *address : elements(buffer)) {
        uint64_t value = 0;
        std::memcpy(&value, address, (bits + 7) / 8);
        hash = (hash ^ value) * 1099511628211ULL;
        hash ^= hash >> 29;
        nonzero += value != 0;
    }
    std::printf(" nonzero %llu hash %016llx\n", nonzero, hash);
}

} // namespace compat
