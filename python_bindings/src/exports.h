// A Buffer as another library's array, without a copy. Each export keeps the memory alive, and reverses the axes.
#pragma once

#include "binding.h"

namespace heddle::python {

/// The buffer protocol, which gives the host copy.
extern const PyType_Slot buffer_protocol[];

/// DLPack and the CUDA array interface.
void add_array_protocols(nb::class_<Buffer<>> &type);

} // namespace heddle::python
