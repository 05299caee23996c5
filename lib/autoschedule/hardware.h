// The machine that a schedule is for, as a few round numbers. They depend only on the target and the settings, so the
// same program gets the same schedule wherever it is compiled.
#pragma once

#include <array>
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

/// Kinds of arithmetic that a GPU has one price for.
enum Instruction : uint8_t {
    Simple,
    FloatSum,
    FloatProduct, ///< Most fuse with a sum.
    Resizing,     ///< Of an integer, or of a float.
    Conversion,   ///< Between the two.
    Special,      ///< What the special function units start: division, square root, exp and log.
    Routine,
    Indexing,
    Clamp,      ///< Of a coordinate. Most blocks are far enough from the edge to skip it.
    Compound,   ///< A select, or a saturating cast.
    Narrow,     ///< Of under 32 bits, where the upper ones matter and must first be cleared.
    Difference, ///< An absolute one.
    InstructionCount,
};

/// Prices are in cycles of one multiprocessor, and operations are those of a warp. They were fitted to the measured
/// times of about 11,000 kernels on an H200, from random variations of 60 pipelines' schedules. The fit was of
/// logarithms, with an estimate that is too low counting twice, since the search seeks those out.
struct Gpu {
    int capability = 0; ///< 0 for none.
    int multiprocessors = 132, resident_threads = 2048, registers = 65536;
    double shared_memory = 228 << 10, shared_in_block = 48 << 10, transfer_byte = 0.1;
    std::array<double, InstructionCount> instructions = {0.59, 1, 0.37, 1.8, 2.4, 3, 38, 0.34, 0.63, 2.1, 2, 8.6};
    double operation = 0.24;
    // In operations.
    double request = 0.51, address = 2.7, iteration = 3.9, merge = 23, thread_start = 46, barrier_issue = 5.8;
    // The first cache and shared memory.
    double shared_pass = 0.77, shared_atomic = 1.6, local_pass = 1.1, global_pass = 0.9, conflict = 0.46, line = 0.28;
    double first_cache = 200000, refetched = 0.19;
    double shared_vectors = 0.87, clamped_vectors = 0.39; ///< The shares that become vectors, of those that could.
    double scattered = 0.55;                              ///< Real data is tamer than a footprint's guess.
    // The second cache and memory.
    double cache = 49000000, cache_byte = 0.014, stored_sector = 1.1, row_overhead = 51;
    double atomic = 79; ///< In stores.
    double memory_byte = 0.08, written_byte = 0.04;
    // Waits. The longer latencies add to the shorter, in the share of the loads that go that far.
    double dependent_issue = 2.8, barrier = 37, latency = 210, cache_latency = 180, memory_latency = 170;
    double bytes_of_wait = 470, wait_of_request = 0.017, dependent_wait = 0.36, straight_wait = 0.96;
    double merged_wait = 0.082; ///< A thread's producers load together with their consumer.
    // Registers, of which a word takes a share, as not all are live at once.
    double least_registers = 35, most_loaded = 110, loaded_register = 0.27, stored_register = 0.54;
    double held_register = 0.15, summed_register = 0.36;
    // Blocks and launches.
    double block_start = 130, launch = 6600, merging_launch = 11000, partial_result = 4.9, code_fetch = 1.3;
    double gap = 0.46, last_wave = 0.33, overlap = 2.5, memory_overlap = 1.8;
    // Shapes whose time is hard to foresee are charged this share more, so that they must clearly win.
    double odd_lanes = 0.061, wide_patch = 0.084, further_pass = 0.05, odd_width = 0.032, narrow_block = 0.053;
    double large_block = 0.067, local_array = 0.059, many_registers = 0.47;
};

struct Hardware {
    Cpu cpu;
    Gpu gpu;
};

} // namespace heddle::autoschedule
