// A pipeline with a value for each of its arguments.
#pragma once

#include "options.h"
#include "values.h"

namespace heddle::runner {

struct Registered {
    int (*run)(void **);
    const halide_filter_metadata_t *metadata;
};

class Call {
public:
    /// Reads or makes the inputs, and allocates the outputs.
    Call(const Registered &pipeline, const Options &options);

    /// Throws if it fails. It does not wait for a device.
    void run();
    void wait();
    /// Those that were given a file.
    void save_outputs() const;
    int64_t output_pixels() const;

private:
    struct Slot {
        const Argument *argument;
        std::string text;
        halide_scalar_value_t scalar;
        Runtime::Buffer<> buffer;
        bool has_shape = false;

        bool is_input_buffer() const { return argument->kind == halide_argument_kind_input_buffer; }
        bool is_output() const { return argument->kind == halide_argument_kind_output_buffer; }
    };

    void read_input(Slot &slot) const;
    Shape first_guess(const Slot &output) const;
    /// The shape that each buffer needs for such outputs. Both lists have an entry for every slot.
    std::vector<Runtime::Buffer<>> query(const std::vector<Shape> &outputs);
    void shrink_to_inputs(std::vector<Shape> &outputs);
    void allocate();

    Registered pipeline_;
    const Options &options_;
    std::vector<Slot> slots_;
    std::vector<void *> pointers_;
};

} // namespace heddle::runner
