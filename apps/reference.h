// What the apps' plain references share.
#pragma once

#include "workload.h"

#include <algorithm>

namespace apps {

/// A dense image of up to three dimensions, whose edges repeat.
template <typename T>
struct Planes {
    int width = 0, height = 0;
    std::vector<T> samples;

    Planes(int columns, int rows, int count = 1)
        : width(columns), height(rows), samples(size_t(columns) * rows * count) {}
    /// A copy of a workload's input, whose elements are `Stored`.
    template <typename Stored = T>
    static Planes of(const Shape &shape, const void *data) {
        Planes planes(shape.extents[0], shape.extents[1], shape.extents.size() > 2 ? shape.extents[2] : 1);
        std::copy_n(static_cast<const Stored *>(data), planes.samples.size(), planes.samples.begin());
        return planes;
    }

    size_t offset(int x, int y, int plane) const {
        return (size_t(plane) * height + std::clamp(y, 0, height - 1)) * width + std::clamp(x, 0, width - 1);
    }
    T &operator()(int x, int y, int plane = 0) { return samples[offset(x, y, plane)]; }
    T operator()(int x, int y, int plane = 0) const { return samples[offset(x, y, plane)]; }
};

/// The image whose sample is `sample(x, y, plane)`.
template <typename T, typename Sample>
Planes<T> tabulate(int width, int height, int count, const Sample &sample) {
    Planes<T> planes(width, height, count);
    T *next = planes.samples.data();
    for (int plane = 0; plane < count; plane++)
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++) *next++ = static_cast<T>(sample(x, y, plane));
    return planes;
}

template <typename T>
Expected table(Planes<T> planes) {
    return [samples = std::move(planes.samples)](size_t i) { return static_cast<double>(samples.at(i)); };
}

inline double mix(double from, double to, double weight) {
    return from + (to - from) * weight;
}

} // namespace apps
