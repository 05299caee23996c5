#include "call.h"

#include <heddle/image_io.h>

#include <algorithm>
#include <iostream>

namespace heddle::runner {

namespace {

using Runtime::Buffer;

/// With no memory.
Buffer<> shaped(halide_type_t type, const Shape &shape) {
    std::vector<int> mins, extents;
    for (const auto &[min, extent] : shape) {
        mins.push_back(min);
        extents.push_back(extent);
    }
    Buffer<> buffer(type, nullptr, extents);
    buffer.set_min(mins);
    return buffer;
}

/// With memory, nested as the strides of `layout` are.
Buffer<> allocated_like(const Buffer<> &layout, const Shape &shape) {
    std::vector<int> order, mins, extents;
    for (const auto &[min, extent] : shape) {
        order.push_back(static_cast<int>(order.size()));
        mins.push_back(min);
        extents.push_back(extent);
    }
    std::ranges::sort(order, {}, [&](int d) { return std::pair(std::abs(layout.dim(d).stride()), d); });
    Buffer<> buffer(layout.type(), extents, order);
    buffer.set_min(mins);
    return buffer;
}

void check_dimensions(const Argument &argument, size_t given, const std::string &text) {
    if (given == static_cast<size_t>(argument.dimensions)) return;
    fail(std::string("\"") + argument.name + "\" has " + std::to_string(argument.dimensions) + " dimensions, but " +
             text + " has " + std::to_string(given) + ".",
         "Give it one with as many. A grey image has 2, and a colour image 3.");
}

void check(int status) {
    if (status != 0) throw std::runtime_error(heddle_last_error());
}

} // namespace

Call::Call(const Registered &pipeline, const Options &options) : pipeline_(pipeline), options_(options) {
    std::map<std::string, std::string> unused = options.values;
    std::string names, missing;
    for (int i = 0; i < pipeline.metadata->num_arguments; i++) {
        Slot &slot = slots_.emplace_back(Slot{&pipeline.metadata->arguments[i]});
        const std::string name = slot.argument->name;
        names += (names.empty() ? "" : ", ") + name;
        if (const auto given = unused.extract(name)) {
            slot.text = given.mapped();
        } else if (slot.argument->type.code == halide_type_handle && slot.argument->dimensions == 0) {
            slot.text = "nullptr";
        } else if (!slot.is_output()) {
            slot.text = slot.is_input_buffer() ? options.default_buffers : options.default_scalars;
            if (slot.text.empty()) missing += (missing.empty() ? "" : ", ") + name;
        }
    }
    if (!unused.empty()) fail("There is no argument \"" + unused.begin()->first + "\".", "There are: " + names + ".");
    if (!missing.empty())
        fail("No value is given for: " + missing + ".",
             "Give each as NAME=VALUE, or see --default_input_scalars in --help.");
    for (Slot &slot : slots_) {
        if (!slot.is_output()) read_input(slot);
    }
    allocate();
}

void Call::read_input(Slot &slot) const {
    const Argument &argument = *slot.argument;
    if (!slot.is_input_buffer()) {
        slot.scalar = parse_scalar(argument, slot.text);
    } else if (const std::optional<Pattern> pattern = Pattern::parse(slot.text)) {
        const std::optional<Shape> shape = parse_shape(argument, pattern->shape);
        if (shape) check_dimensions(argument, shape->size(), pattern->shape);
        slot.buffer = shaped(argument.type, shape.value_or(Shape(argument.dimensions)));
        slot.has_shape = shape.has_value();
    } else {
        Buffer<> image = Tools::load_image(slot.text, {});
        auto last_is_single = [&] { return image.dim(image.dimensions() - 1).extent() == 1; };
        while (image.dimensions() > argument.dimensions && last_is_single()) image.slice(image.dimensions() - 1);
        if (image.dimensions() + 1 == argument.dimensions) image.add_dimension();
        check_dimensions(argument, image.dimensions(), slot.text);
        slot.buffer =
            image.type() == argument.type ? image : Tools::ImageTypeConversion::convert_image(image, argument.type);
        slot.has_shape = true;
    }
}

Shape Call::first_guess(const Slot &output) const {
    const Argument &argument = *output.argument;
    std::optional<Shape> shape;
    if (!options_.output_extents.empty()) shape = parse_shape(argument, options_.output_extents);
    const auto input =
        std::ranges::find_if(slots_, [](const Slot &slot) { return slot.has_shape && slot.buffer.dimensions() > 0; });
    if (!shape && input != slots_.end()) shape = shape_of(input->buffer);
    if (!shape) shape = estimated_shape(argument);
    if (!shape)
        fail(std::string("The shape of \"") + argument.name + "\" is not known.",
             "Give --output_extents=[WIDTH,HEIGHT,...].");
    const std::optional<Shape> estimate = estimated_shape(argument);
    for (size_t d = shape->size(); d < static_cast<size_t>(argument.dimensions); d++)
        shape->push_back(estimate ? (*estimate)[d] : std::pair(0, 1));
    shape->resize(argument.dimensions);
    return *shape;
}

std::vector<Buffer<>> Call::query(const std::vector<Shape> &outputs) {
    std::vector<Buffer<>> buffers(slots_.size());
    std::vector<void *> pointers;
    for (size_t i = 0; i < slots_.size(); i++) {
        Slot &slot = slots_[i];
        if (slot.is_output()) buffers[i] = shaped(slot.argument->type, outputs[i]);
        if (slot.is_input_buffer()) buffers[i] = shaped(slot.argument->type, shape_of(slot.buffer));
        pointers.push_back(slot.is_output() || slot.is_input_buffer() ? static_cast<void *>(buffers[i].raw_buffer())
                                                                      : &slot.scalar);
    }
    check(pipeline_.run(pointers.data()));
    return buffers;
}

/// A stencil with no boundary condition gets the outputs that its input allows. Anything less regular is left to fail.
void Call::shrink_to_inputs(std::vector<Shape> &outputs) {
    const std::vector<Buffer<>> needed = query(outputs);
    const auto input =
        std::ranges::find_if(slots_, [](const Slot &slot) { return slot.has_shape && slot.buffer.dimensions() > 0; });
    if (input == slots_.end()) return;
    const Buffer<> &wanted = needed[input - slots_.begin()];
    for (Shape &shape : outputs) {
        for (int d = 0; d < std::min(wanted.dimensions(), static_cast<int>(shape.size())); d++) {
            const int before = std::max(0, input->buffer.dim(d).min() - wanted.dim(d).min());
            const int after = std::max(0, wanted.dim(d).max() - input->buffer.dim(d).max());
            if (int64_t{before} + after < shape[d].second)
                shape[d] = {shape[d].first + before, shape[d].second - before - after};
        }
    }
}

void Call::allocate() {
    std::vector<Shape> outputs;
    for (const Slot &slot : slots_) outputs.push_back(slot.is_output() ? first_guess(slot) : Shape());
    if (options_.output_extents.empty()) shrink_to_inputs(outputs);
    const std::vector<Buffer<>> needed = query(outputs);
    for (size_t i = 0; i < slots_.size(); i++) {
        Slot &slot = slots_[i];
        if (!slot.is_output() && !slot.is_input_buffer()) {
            pointers_.push_back(&slot.scalar);
            continue;
        }
        const Buffer<> given = slot.buffer;
        slot.buffer = allocated_like(needed[i], shape_of(slot.has_shape ? given : needed[i]));
        if (slot.is_output()) {
            Pattern{"zero"}.fill(*slot.argument, slot.buffer); // A pipeline may leave some of it as it is.
        } else if (const std::optional<Pattern> pattern = Pattern::parse(slot.text)) {
            pattern->fill(*slot.argument, slot.buffer);
        } else {
            slot.buffer.copy_from(given);
        }
        pointers_.push_back(slot.buffer.raw_buffer());
        if (options_.verbose) std::cout << slot.argument->name << ": " << to_text(shape_of(slot.buffer)) << '\n';
    }
}

void Call::run() {
    check(pipeline_.run(pointers_.data()));
}

void Call::wait() {
    for (Slot &slot : slots_) {
        if (slot.is_output()) slot.buffer.device_sync();
    }
}

void Call::save_outputs() const {
    for (const Slot &slot : slots_) {
        if (!slot.is_output()) continue;
        if (!slot.text.empty()) {
            Tools::convert_and_save_image(slot.buffer, slot.text, {});
        } else if (!options_.quiet && !options_.benchmark && !options_.track_memory) {
            std::cerr << "\"" << slot.argument->name << "\" is not saved. To keep it, give " << slot.argument->name
                      << "=FILE.\n";
        }
    }
}

int64_t Call::output_pixels() const {
    int64_t pixels = 0;
    for (const Slot &slot : slots_) {
        if (slot.is_output()) pixels += int64_t{slot.buffer.width()} * slot.buffer.height();
    }
    return pixels;
}

} // namespace heddle::runner
