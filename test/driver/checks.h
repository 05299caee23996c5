// What the driver's tests share.
#pragma once

#include "driver/inspect.h"
#include "support/catch.h"

#include <heddle/heddle.h>

namespace heddle::test {

using Catch::Matchers::ContainsSubstring;

/// The text of the error that `action` must throw.
template <typename Thrown = Error, typename Action>
std::string message_of(ErrorKind kind, Action action) {
    try {
        action();
    } catch (const Thrown &error) {
        INFO(error.what());
        CHECK(error.kind() == kind);
        return error.what();
    }
    return "nothing was thrown";
}

/// 0, 1, 2, ...
inline Buffer<int> ramp(int size, const std::string &name = "") {
    Buffer<int> buffer(size, name);
    buffer.fill([](int x) { return x; });
    return buffer;
}

inline std::vector<int> values_of(const Buffer<int> &buffer) {
    std::vector<int> values;
    buffer.for_each_element([&](const int *position) { values.push_back(buffer(position)); });
    return values;
}

/// Every second element of ramp(2 * size), so its stride is 2.
inline Buffer<int> evens(int size) {
    Buffer<int> pairs(2, size);
    pairs.fill([](int lane, int x) { return 2 * x + lane; });
    return pairs.sliced(0, 0);
}

} // namespace heddle::test
