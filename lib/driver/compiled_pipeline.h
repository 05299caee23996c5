// A pipeline compiled for one machine: its fastest variant, and the others (ir/module.h) as calls come to need them.
// Any number of threads may run it; only compiling a variant takes a lock.
#pragma once

#include "driver/call_context.h"
#include "driver/executable.h"
#include "driver/signature.h"
#include "driver/snapshot.h"

#include <heddle/callable.h>

#include <atomic>
#include <mutex>

namespace heddle::driver {

class CompiledPipeline {
public:
    /// What a call must pass.
    struct Slot {
        std::string name;
        halide_type_t type;
        int dimensions;
        bool is_buffer;
    };

    /// What another process needs to run it, if that has the same runtime.
    struct Parts {
        std::string name;
        std::vector<Slot> slots;
        size_t input_count;
        std::vector<Buffer<>> built_in;
        bool uses_device;
        std::string cpu_features; ///< As in codegen::Options.
        int cuda_capability;
        std::vector<std::pair<uint64_t, Executable::Code>> variants; ///< By dropped assumptions.
    };

    /// Refuses a machine that lacks what the code uses. It compiles no more variants.
    CompiledPipeline(Parts parts, Machine machine);
    /// Compiles the general variant, which serves wherever the others do not.
    Parts parts() const;

    /// The last `built_in_count` of the request's inputs are embedded Buffers, which calls do not pass.
    CompiledPipeline(const plan::Request &request, Machine machine, Externs externs, size_t built_in_count = 0,
                     const WholeBuffers &wholes = {});

    const std::string &name() const { return name_; }
    const Machine &machine() const { return machine_; }
    const std::vector<Buffer<>> &built_in() const { return built_in_; }
    /// The inputs, then the outputs.
    const std::vector<Slot> &slots() const { return slots_; }
    size_t input_count() const { return input_count_; }
    bool may_outgrow_outputs() const { return may_outgrow_outputs_; }

    /// `values` has a pointer to a halide_buffer_t or a scalar for each slot.
    void run(CallContext &context, const void *const *values, SourceLocation where) const;

    /// Has the driver compile the fastest variant's kernels now. It must not be running.
    void load(CallContext &context, SourceLocation where) const;

    static uint64_t last_variant();

private:
    struct Variant {
        uint64_t dropped = 0;
        HeapAlignment heap = HeapAlignment::Full;
        std::unique_ptr<Executable> code;
    };

    ir::Module lower_variant(uint64_t dropped) const;
    const Variant &variant_without(uint64_t dropped, HeapAlignment heap) const;

    /// Past this many, a call that needs yet another runs the most general one, which always has room.
    static constexpr size_t max_variants = 8;
    static constexpr uint64_t all_assumptions = ~uint64_t{0};

    Machine machine_;
    Externs externs_;
    std::optional<Snapshot> source_;
    std::string name_;
    std::vector<Slot> slots_;
    std::vector<Buffer<>> built_in_;
    size_t input_count_ = 0, buffer_count_ = 0;
    bool may_outgrow_outputs_ = false;
    const heddle_device_interface *device_ = nullptr;

    mutable std::mutex compiling_;
    mutable std::array<Variant, max_variants> variants_;
    mutable std::atomic<size_t> variant_count_ = 1;
};

/// Pipeline::compile_to_callable, for a target with no unknowns.
std::shared_ptr<const CompiledPipeline> compile_for_calls(const Pipeline &pipeline,
                                                          const std::vector<Argument> &arguments, const Target &target,
                                                          const WholeBuffers &wholes, SourceLocation where);

} // namespace heddle::driver
