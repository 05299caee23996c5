// Python numbers as the elements of buffers and the values of Params.
#pragma once

#include "binding.h"

namespace heddle::python {

/// Refuses a type that no value has.
void check_element_type(Type type);

nb::object read_scalar(Type type, const void *address);

/// The value's bytes, in the low end. Refuses what is no number, a float for an integer, and an integer out of range.
/// `name` is that of what the value is for.
uint64_t scalar_bits(Type type, nb::handle value, std::string_view name);

} // namespace heddle::python
