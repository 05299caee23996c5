#include "lower/storage.h"

#include "arith/build.h"
#include "plan/kernels.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;
using plan::Instance;
using plan::Level;
using plan::Sharing;

namespace {

/// An extent with a constant bound up to this is allocated at the bound, which makes its stride a constant.
constexpr int64_t largest_rounded_extent = 4096;
constexpr int64_t automatic_stack_bytes = 32 << 10, automatic_stack_total = 256 << 10, max_stack_bytes = 2 << 20;
constexpr int64_t max_live_stack_bytes = 6 << 20; ///< Of a thread's usual 8 MB.
constexpr int64_t max_private_bytes = 128 << 10, max_registers = 4096;
constexpr int host_alignment = 64, device_alignment = 16;

class Allocator {
public:
    explicit Allocator(plan::Plan &plan) : plan_(plan), arena_(plan.arena) {}

    Storage storage_for(const Instance &instance) {
        if (instance.func->argument >= 0) return argument_storage(*instance.func);
        if (instance.sharing == Sharing::Distributed) return register_storage(instance);
        Storage storage;
        for (const Interval &range : instance.allocated.dimensions) storage.mins.push_back(range.min);
        std::vector<Expr> extents = extents_of(instance);
        std::vector<size_t> order = instance.func->source->schedule.storage_order;
        while (order.size() < extents.size()) order.push_back(order.size());
        if (extents.size() > 1) extents[order[0]] = with_aligned_rows(instance, order[0], extents[order[0]]);
        Expr bytes = arena_.index(0), count = arena_.index(1);
        Slice lanes = combine_slices(vector_slices(instance.store), arena_);
        for (Expr extent : extents)
            count = count->range.max > (int64_t{1} << 31) && is_const(count) ? count : count * extent;
        if (instance.ring_slot) count = min(count, int64_t{1} << 31) * instance.func->ring;
        for (Type type : instance.func->types)
            bytes = bytes + min(count, int64_t{1} << 40) * lanes.count * type.bytes();
        Memory memory = instance.store->kernel ? kernel_memory(instance, bytes) : host_memory(instance, bytes);
        if (memory == Memory::Device || memory == Memory::Mirrored) {
            // Rows that start at whole vectors can be accessed as such.
            if (extents.size() > 1)
                extents[order[0]] = ceil_div(extents[order[0]], arena_.index(plan_.gpu_vector)) * plan_.gpu_vector;
        }

        std::vector<Expr> strides(extents.size());
        Expr size = lanes.count;
        for (size_t d : order) {
            strides[d] = size;
            size = size->range.min > (int64_t{1} << 31) ? size : size * extents[d];
        }
        std::vector<Slice> slices = instance.store->kernel ? thread_slices(instance, memory) : std::vector<Slice>();
        if (instance.ring_slot) slices.push_back({instance.ring_slot, instance.func->ring});
        Slice copies = combine_slices(slices, arena_);
        storage.base = lanes.index + copies.index * size;
        storage.strides.assign(instance.func->types.size(), strides);
        storage.extents = extents;
        for (Expr more : {lanes.count, copies.count})
            if (!is_const(more, 1)) storage.extents.push_back(more);
        add_buffers(storage, instance, memory, size * copies.count);
        return storage;
    }

private:
    Storage argument_storage(const plan::Func &func) {
        Storage storage{.base = arena_.index(0)};
        plan::Signature &signature = plan_.signature;
        for (int argument = func.argument; argument < func.argument + int(func.types.size()); argument++) {
            storage.buffers.push_back(signature.buffer_of(argument));
            storage.strides.emplace_back();
            for (int d = 0; d < int(func.dimensions); d++) {
                const lang::Parameter &parameter = signature.parameter_of(argument);
                if (argument == func.argument) storage.mins.push_back(signature.field_of(parameter, Op::BufferMin, d));
                storage.strides.back().push_back(signature.field_of(parameter, Op::BufferStride, d));
            }
        }
        return storage;
    }

    Storage register_storage(const Instance &instance) {
        int64_t slots = 1;
        for (const Level *loop : instance.layout->loops)
            if (!loop->is_thread() && !instance.layout->schedule().variables[loop->variable].is_reduction)
                slots = std::min(slots * std::min(most_iterations(loop->counter)->value, max_registers + 1),
                                 max_registers + 1);
        if (slots > max_registers)
            reject(instance, "registers",
                   fmt::format("its points per thread are not known to be at most {}", max_registers),
                   "Compute it at a loop where its region has a small constant size, or use "
                   "store_in(MemoryType::GPUShared).");
        Storage storage{.extents = {arena_.index(slots)}};
        add_buffers(storage, instance, Memory::Stack, storage.extents[0]);
        return storage;
    }

    void add_buffers(Storage &storage, const Instance &instance, Memory memory, Expr size) {
        const plan::Func &func = *instance.func;
        bool on_device = instance.store->kernel || memory == Memory::Device || memory == Memory::Mirrored;
        Expr is_small = le(size, plan::small_offset_limit);
        bool small = is_true(is_small) || memory == Memory::Shared ||
                     (on_device && plan_.assumptions.assume(plan::Assumed::Small, is_small));
        for (size_t i = 0; i < func.types.size(); i++) {
            Buffer *buffer = arena_.new_buffer(func.types.size() == 1 ? func.name : fmt::format("{}.{}", func.name, i),
                                               func.types[i], memory);
            buffer->small_offsets = small;
            if (memory == Memory::Heap && func.source->schedule.storage == lang::Storage::Stack)
                buffer->stack_bytes = automatic_stack_bytes;
            buffer->alignment = on_device ? device_alignment : host_alignment;
            buffer->per_thread = instance.sharing == Sharing::Private || instance.sharing == Sharing::Distributed;
            buffer->is_staged = instance.runs_ahead;
            buffer->in_registers =
                instance.sharing == Sharing::Distributed ||
                (instance.sharing == Sharing::Private && func.source->schedule.storage == lang::Storage::Register);
            storage.buffers.push_back(buffer);
        }
    }

    std::vector<Expr> extents_of(const Instance &instance) {
        // The size may not depend on a vector's lane, nor on anything at all if a launch must know it.
        Level *store = instance.store;
        const Level *outer = store->kernel ? &plan_.root() : instance.hoist;
        for (const Level *loop : plan::levels_between(store, nullptr))
            if (loop->kind == LoopKind::Vectorized && !store->kernel) outer = loop->parent;
        std::vector<Expr> extents;
        for (const auto &[d, range] : llvm::enumerate(instance.allocated.dimensions)) {
            Expr extent = instance.folds[d] ? instance.folds[d] : instance.func->shapes[d].storage_extent;
            if (!extent) {
                extent = max(plan::bound_over_loops(range.max - range.min + 1, store, outer,
                                                    store->nest ? largest_rounded_extent : 0),
                             0);
                if (!is_const(extent) && outer == store)
                    extent = select(instance.allocated.used, extent, arena_.index(0));
            }
            if (int multiple = instance.func->source->schedule.dimensions[d].storage_alignment)
                extent = ceil_div(extent, arena_.index(multiple)) * multiple;
            extents.push_back(extent);
        }
        // A size that is constant then has constant extents, which the stack needs.
        if (llvm::is_contained(extents, arena_.index(0))) std::ranges::fill(extents, arena_.index(0));
        return extents;
    }

    /// Within a loop, storage is likely to stay in the cache, where a vector that straddles two lines costs twice.
    Expr with_aligned_rows(const Instance &instance, size_t dimension, Expr extent) {
        const plan::Func &func = *instance.func;
        auto is_extern = [](const plan::Nest *nest) { return nest->stage->external.has_value(); };
        if (!instance.store->nest || instance.store->kernel || instance.folds[dimension] ||
            func.shapes[dimension].storage_extent || func.source->schedule.dimensions[dimension].storage_alignment ||
            llvm::any_of(instance.consumers, is_extern))
            return extent;
        const Expr lanes = combine_slices(vector_slices(instance.nests[0].loops.back()), arena_).count;
        if (!is_const(lanes) || !std::has_single_bit(static_cast<uint64_t>(lanes->value))) return extent;
        const int64_t multiple = std::min<int64_t>(lanes->value, host_alignment / func.types[0].bytes());
        return select(le(extent, 4 * multiple), extent, ceil_div(extent, arena_.index(multiple)) * multiple);
    }

    [[noreturn]] static void reject(const Instance &instance, const char *place, const std::string &reason,
                                    const std::string &remedy) {
        const lang::FuncSchedule &schedule = instance.func->source->schedule;
        refuse(ErrorKind::Schedule, schedule.storage_where.file ? schedule.storage_where : schedule.compute_where,
               fmt::format("{} cannot be stored in {}: {}.", instance.func->name, place, reason), remedy);
    }

    static bool wants_stack(const Instance &instance, Expr bytes, int64_t limit) {
        lang::Storage asked = instance.func->source->schedule.storage;
        if (asked != lang::Storage::Stack && asked != lang::Storage::Register) return false;
        if (!is_const(bytes) || bytes->value > limit)
            reject(instance, asked == lang::Storage::Stack ? "the stack" : "registers",
                   fmt::format("its size is not known to be at most {} bytes", limit),
                   "Compute it at a loop where its region has a small constant size, fix its size with bound(), or "
                   "remove store_in.");
        return true;
    }

    /// What is allocated at a level lives through all the levels within it.
    void claim_stack(const Instance &instance, int64_t bytes) {
        const Level *level = instance.hoist;
        stack_asked_at_[level] += bytes;
        int64_t live = stack_asked_at_[level] + stack_asked_within_[level];
        for (; level->parent; level = level->parent) {
            int64_t &within = stack_asked_within_[level->parent];
            within = std::max(within, live);
            live += stack_asked_at_[level->parent];
        }
        if (live > max_live_stack_bytes)
            reject(instance, "the stack",
                   fmt::format("with the Funcs that are there at the same time it takes {} bytes, and the limit is {}",
                               live, max_live_stack_bytes),
                   "Compute some of them at inner loops, or remove their store_in.");
    }

    Memory host_memory(const Instance &instance, Expr bytes) {
        const lang::FuncSchedule &schedule = instance.func->source->schedule;
        bool on_host = schedule.is_memoized || !schedule.debug_file.empty() || schedule.transfer == Side::Host;
        bool on_device = schedule.transfer == Side::Device;
        auto note = [&](const plan::Nest &nest) { (nest.on_device() ? on_device : on_host) = true; };
        llvm::for_each(instance.nests, note);
        for (const plan::Nest *consumer : instance.consumers) note(*consumer);
        bool if_small = instance.func->source->schedule.storage == lang::Storage::Stack && !is_const(bytes);
        bool asked = !if_small && wants_stack(instance, bytes, max_stack_bytes);
        if (on_device && (asked || if_small))
            reject(instance, "the host's stack or registers", "a GPU kernel accesses it",
                   "Compute it inside the kernel, or remove store_in.");
        if (asked || if_small)
            claim_stack(instance, asked ? bytes->value : automatic_stack_bytes * std::ssize(instance.func->types));
        if (on_device) return on_host ? Memory::Mirrored : Memory::Device;
        bool fits = instance.func->source->schedule.storage == lang::Storage::Auto && is_const(bytes) &&
                    bytes->value <= automatic_stack_bytes && stack_used_ + bytes->value <= automatic_stack_total;
        if (fits) stack_used_ += bytes->value;
        return asked || fits ? Memory::Stack : Memory::Heap;
    }

    static Memory kernel_memory(const Instance &instance, Expr bytes) {
        if (instance.func->source->schedule.storage == lang::Storage::Heap) return Memory::Device;
        if (instance.sharing == Sharing::Block) return Memory::Shared;
        bool fits = is_const(bytes) && bytes->value <= max_private_bytes;
        return wants_stack(instance, bytes, max_private_bytes) || fits ? Memory::Stack : Memory::Device;
    }

    std::vector<Slice> thread_slices(const Instance &instance, Memory memory) {
        std::vector<Slice> slices;
        if (memory == Memory::Stack) return slices;
        const plan::Kernel &kernel = *instance.store->kernel;
        Level *start = plan::kernel_start(instance.store);
        if (instance.sharing == Sharing::Private) {
            for (size_t axis = 0; axis < 3; axis++)
                slices.push_back({kernel.thread_index[axis]->expr, kernel.threads[axis]});
        } else {
            for (Level *loop : plan::levels_between(instance.store, start))
                if (loop->is_thread())
                    slices.push_back({loop->value, plan::bound_over_loops(loop->extent, loop->parent, &plan_.root(),
                                                                          plan::max_block_threads)});
        }
        for (Level *own : start->nest->loops)
            if (const Level *loop = own->real(); memory == Memory::Device && loop->kind == LoopKind::GpuBlock)
                slices.push_back({loop->value, loop->extent});
        return slices;
    }

    plan::Plan &plan_;
    Arena &arena_;
    int64_t stack_used_ = 0;
    llvm::DenseMap<const Level *, int64_t> stack_asked_at_, stack_asked_within_;
};

} // namespace

Expr most_iterations(const Symbol *counter) {
    return counter->expr.arena().index(std::min(counter->expr->range.max, Range::no_max - 2) + 1);
}

std::vector<Slice> vector_slices(Level *level) {
    std::vector<Slice> slices;
    for (const Level *loop : plan::levels_between(level, nullptr))
        if (loop->kind == LoopKind::Vectorized) slices.push_back({loop->value, loop->trip_count});
    return slices;
}

Slice combine_slices(llvm::ArrayRef<Slice> digits, Arena &arena) {
    Slice all{arena.index(0), arena.index(1)};
    for (const Slice &digit : digits) all = {all.index + digit.index * all.count, all.count * digit.count};
    return all;
}

StorageMap::StorageMap(plan::Plan &plan) {
    Allocator allocator(plan);
    for (const Instance &instance : plan.instances) storage_[&instance] = allocator.storage_for(instance);
}

Expr StorageMap::offset(const Instance &instance, int element, llvm::ArrayRef<Expr> coordinates) const {
    const Storage &storage = (*this)[instance];
    Expr offset = storage.base;
    for (const auto &[d, coordinate] : llvm::enumerate(coordinates)) {
        Expr position = instance.folds[d] ? coordinate % instance.folds[d] : coordinate - storage.mins[d];
        offset = offset + position * storage.strides[element][d];
    }
    return offset;
}

Stmt StorageMap::allocate(const Instance &instance, Stmt body) const {
    if (instance.func->argument >= 0) return body;
    const Storage &storage = (*this)[instance];
    for (const Buffer *buffer : llvm::reverse(storage.buffers)) body = make(Allocate{buffer, storage.extents, body});
    return body;
}

} // namespace heddle::lower
