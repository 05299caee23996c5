// The parts of DLPack 1.2's binary interface that nanobind does not declare.
#pragma once

#include <nanobind/ndarray.h>

namespace heddle::python::dlpack {

using Tensor = nanobind::dlpack::dltensor;
using Code = nanobind::dlpack::dtype_code;

inline constexpr int cpu = 1, cuda = 2, cuda_host = 3, cuda_managed = 13;
inline constexpr uint64_t read_only = 1, is_copied = 2;
/// How Python's protocols name the legacy default stream.
inline constexpr intptr_t legacy_stream = 1;

struct Version {
    uint32_t major, minor;
};

struct Managed {
    static constexpr const char *capsule = "dltensor", *used_capsule = "used_dltensor";

    Tensor tensor;
    void *context;
    void (*deleter)(Managed *);
};

struct Versioned {
    static constexpr const char *capsule = "dltensor_versioned", *used_capsule = "used_dltensor_versioned";

    Version version;
    void *context;
    void (*deleter)(Versioned *);
    uint64_t flags;
    Tensor tensor;
};

/// What an array's class may offer as `__dlpack_c_exchange_api__`. On failure each sets a Python error.
struct Exchange {
    Version version;
    const Exchange *older;
    void *allocate;
    int (*export_managed)(void *object, Versioned **result);
    void *import_managed;
    void *export_view;
    int (*current_stream)(int32_t device_type, int32_t device, void **stream);
};

} // namespace heddle::python::dlpack
