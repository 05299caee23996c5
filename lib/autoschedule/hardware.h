// The machine that a schedule is for, as a few round numbers. They depend only on the target and the settings, so the
// same program gets the same schedule wherever it is compiled.
#pragma once

#include <cstdint>

namespace heddle::autoschedule {

/// Prices are in cycles of one core.
struct Cpu {
    int cores = 16, vector_bytes = 32, vector_registers = 16;
    double first_cache = 32 << 10, second_cache = 512 << 10, last_cache = 16 << 20;
    double second_cache_byte = 0.02, last_cache_byte = 0.06, memory_byte = 0.14;
    double operation = 0.35, load = 0.65, store = 1, loop_entry = 8;
    double task = 150, fork = 8000;
};

/// Prices are in cycles of one multiprocessor, and operations are those of a warp.
struct Gpu {
    int capability = 0; ///< 0 for none.
    int multiprocessors = 108, resident_threads = 2048, registers = 65536;
    double shared_memory = 96 << 10, shared_in_block = 48 << 10, cache = 24 << 20;
    double cache_byte = 0.03, memory_byte = 0.065, transfer_byte = 0.1;
    double operation = 0.3, transaction = 1, latency = 500, launch = 3500;
};

struct Hardware {
    Cpu cpu;
    Gpu gpu;
};

} // namespace heddle::autoschedule
