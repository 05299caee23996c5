// Reads the kernels' signatures from the PTX that NVRTC writes. Unlike asking the driver, this needs no device, works
// with drivers of any age, and tells floats from integers.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace heddle::driver {

struct PtxParameter {
    enum class Kind : uint8_t { Integer, Float, Bytes }; ///< A pointer is an Integer, and a structure is Bytes.

    Kind kind = Kind::Bytes;
    size_t size = 0;
};

/// By symbol.
std::map<std::string, std::vector<PtxParameter>> read_entries(const std::string &ptx);

} // namespace heddle::driver
