#include "common/data.h"

#include "common/parallel.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>
#include <random>
#include <span>
#include <sstream>

namespace apps {

namespace {

constexpr size_t piece = 1 << 20; // The elements that a thread takes at a time.

/// Calls `visit` with the array's elements on the host, as a span of the first of `Types` that matches.
template <typename... Types, typename Visit>
void with_elements_among(Halide::Buffer<> &array, const Visit &visit) {
    array.copy_to_host();
    auto attempt = [&]<typename T>(T *) {
        if (array.type() != Halide::type_of<T>()) return false;
        visit(std::span(static_cast<T *>(array.data()), array.number_of_elements()));
        return true;
    };
    if (!(attempt(static_cast<Types *>(nullptr)) || ...)) throw std::logic_error("no benchmark data of this type");
}

template <typename Visit>
void with_elements(Halide::Buffer<> &array, const Visit &visit) {
    with_elements_among<uint8_t, uint16_t, int32_t, uint32_t, float, Halide::float16_t>(array, visit);
}

size_t bytes_in(const Shape &shape) {
    size_t bytes = shape.type.bytes();
    for (int extent : shape.extents) bytes *= extent;
    return bytes;
}

} // namespace

DataSet::DataSet(const Setting &setting, unsigned seed) {
    for (const Shape &shape : setting.inputs) {
        Halide::Buffer<> &input = arrays_.emplace_back(shape.type, shape.extents);
        with_elements(input, [&]<typename T>(std::span<T> elements) {
            in_parallel(elements.size(), piece, [&](size_t begin, size_t end) {
                std::seed_seq seeds{size_t{seed}, arrays_.size(), begin / piece};
                std::mt19937_64 random(seeds);
                for (size_t i = begin; i < end; i++) {
                    const double unit = static_cast<double>(random() >> 11) * 0x1p-53;
                    elements[i] =
                        static_cast<T>((shape.is_signed ? 2 * unit - 1 : unit) * shape.limit * shape.random_share);
                }
            });
        });
        input.set_host_dirty();
    }
    arrays_.emplace_back(setting.output.type, setting.output.extents);
}

std::vector<const void *> DataSet::input_data() const {
    std::vector<const void *> data;
    for (size_t i = 0; i + 1 < arrays_.size(); i++) data.push_back(arrays_[i].data());
    return data;
}

void DataSet::poison_output() {
    with_elements(output(),
                  [](auto elements) { std::ranges::fill(std::as_writable_bytes(elements), std::byte{poison}); });
    output().set_host_dirty();
}

std::optional<std::string> DataSet::mismatch(const Expected &expected, Tolerance tolerance) {
    std::optional<std::string> found;
    with_elements(output(), [&](auto elements) {
        size_t first = elements.size();
        std::mutex guard;
        in_parallel(elements.size(), piece, [&](size_t begin, size_t end) {
            for (size_t i = begin; i < end; i++) {
                double right = expected(i), error = std::abs(static_cast<double>(elements[i]) - right);
                if (error <= tolerance.relative * std::max(tolerance.least_magnitude, std::abs(right))) continue;
                std::scoped_lock lock(guard);
                first = std::min(first, i);
                return;
            }
        });
        if (first == elements.size()) return;
        std::ostringstream text;
        text.precision(9);
        text << "element " << first << " is " << static_cast<double>(elements[first]) << ", not " << expected(first);
        found = text.str();
    });
    return found;
}

void DataSet::run(const Halide::Callable &callable) {
    std::vector<Halide::Buffer<>> &a = arrays_;
    switch (a.size()) {
    case 1: callable(a[0]); break;
    case 2: callable(a[0], a[1]); break;
    case 3: callable(a[0], a[1], a[2]); break;
    case 4: callable(a[0], a[1], a[2], a[3]); break;
    default: throw std::logic_error("a workload has at most three inputs");
    }
}

size_t bytes_moved(const Setting &setting) {
    size_t bytes = bytes_in(setting.output);
    for (const Shape &input : setting.inputs) bytes += bytes_in(input);
    return bytes;
}

} // namespace apps
