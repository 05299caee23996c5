#include "driver/expectation.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>

namespace heddle::driver {

using reference::Point;
using reference::Scalar;

namespace {

double default_relative_tolerance(ir::Type type) {
    return type.bits == 64 ? 1e-10 : type.bits == 32 ? 1e-4 : 1e-2;
}

long double median(std::vector<long double> values) {
    if (values.empty()) return 0;
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

} // namespace

Expectation::Expectation(reference::Evaluator &evaluator, const lang::Function &function, std::vector<Point> points,
                         const Tolerance &tolerance)
    : function_(&function), points_(std::move(points)), tolerance_(tolerance) {
    std::vector<std::vector<long double>> magnitudes(function.types.size());
    for (const Point &point : points_) {
        for (const auto [element, value] : llvm::enumerate(evaluator.value_at(function, point))) {
            cells_.push_back({value});
            if (value.type.is_float() && std::isnormal(to_real(value)))
                magnitudes[element].push_back(std::abs(to_real(value)));
        }
    }
    for (auto &each : magnitudes) typical_magnitudes_.push_back(median(std::move(each)));
}

void Expectation::observe(Cell &cell, size_t element, const void *address) const {
    const ir::Type type = cell.expected.type;
    cell.last = reference::load(type, address);
    const long double expected = to_real(cell.expected);
    long double allowed = tolerance_.absolute;
    if (type.is_float() && std::isfinite(expected)) {
        allowed += tolerance_.relative.value_or(default_relative_tolerance(type)) *
                   std::max(std::abs(expected), typical_magnitudes_[element]);
    }
    cell.agrees |= same_value(*cell.last, cell.expected) || std::abs(to_real(*cell.last) - expected) <= allowed;
}

void Expectation::observe(const Point &point, size_t element, const void *address) {
    const auto found = std::ranges::lower_bound(points_, point, [](const Point &a, const Point &b) {
        return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
    });
    if (found == points_.end() || *found != point) return;
    observe(cells_[(found - points_.begin()) * function_->types.size() + element], element, address);
}

void Expectation::observe(size_t element, const Runtime::Buffer<const void> &buffer) {
    const auto *origin = static_cast<const std::byte *>(buffer.data());
    for (const auto [i, point] : llvm::enumerate(points_)) {
        int64_t offset = 0;
        for (int d = 0; d < buffer.dimensions(); d++)
            offset += (int64_t{point[d]} - buffer.min(d)) * buffer.dim(d).wide_stride();
        observe(cells_[i * function_->types.size() + element], element, origin + offset * buffer.type().bytes());
    }
}

std::optional<Expectation::Difference> Expectation::first_difference() const {
    std::optional<Difference> first;
    const size_t elements = function_->types.size();
    for (const auto [i, cell] : llvm::enumerate(cells_)) {
        if (!cell.last || cell.agrees) continue;
        if (!first) {
            const Point &point = points_[i / elements];
            const std::string text =
                fmt::format("{}({}){} is {}, but its definition gives {}", function_->name, fmt::join(point, ", "),
                            elements > 1 ? fmt::format("[{}]", i % elements) : "", reference::to_string(*cell.last),
                            reference::to_string(cell.expected));
            first = {function_, point, text, 0, cells_.size()};
        }
        first->wrong++;
    }
    return first;
}

std::vector<Point> points_of(const Runtime::Buffer<const void> &buffer) {
    std::vector<Point> points(buffer.number_of_elements(), Point(buffer.dimensions()));
    for (size_t i = 0; i < points.size(); i++) {
        size_t rest = i;
        for (int d = 0; d < buffer.dimensions(); rest /= buffer.extent(d++))
            points[i][d] = buffer.min(d) + static_cast<int32_t>(rest % buffer.extent(d));
    }
    return points;
}

} // namespace heddle::driver
