// The arrays that a workload runs on, and the check of its output.
#pragma once

#include "workload.h"

#include <optional>

namespace apps {

/// Random inputs, then the output.
class DataSet {
public:
    /// All ones is a NaN in every float type.
    static constexpr uint8_t poison = 0xff;

    DataSet(const Setting &setting, unsigned seed);

    std::vector<Halide::Buffer<>> &arrays() { return arrays_; }
    Halide::Buffer<> &output() { return arrays_.back(); }
    std::vector<const void *> input_data() const;

    /// Fills the output with a value that no workload gives, so that an element left unwritten is caught.
    void poison_output();
    /// Describes the first element of the output that is wrong.
    std::optional<std::string> mismatch(const Expected &expected, Tolerance tolerance);

    void run(const Halide::Callable &callable);

private:
    std::vector<Halide::Buffer<>> arrays_;
};

/// The bytes in a setting's inputs and output.
size_t bytes_moved(const Setting &setting);

} // namespace apps
