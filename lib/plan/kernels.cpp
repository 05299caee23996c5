#include "plan/kernels.h"

#include "arith/build.h"
#include "plan/access.h"
#include "plan/matrix_tiles.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <numeric>

namespace heddle::plan {

using namespace ir;

namespace {

constexpr int max_z_threads = 64;

[[noreturn]] void reject(const Level &loop, const std::string &reason, const std::string &remedy) {
    refuse(ErrorKind::Schedule, loop.where,
           fmt::format("{} cannot be a {} loop: {}.", loop.name(), to_string(loop.kind), reason), remedy);
}

template <typename Matches>
const Level *find_enclosing(const Level &loop, Matches matches) {
    for (const Level *outer = loop.parent; outer; outer = outer->parent)
        if (matches(*outer)) return outer;
    return nullptr;
}

void check_nesting(const Plan &plan, const Level &loop) {
    if (loop.is_sequential() || loop.kind == LoopKind::Vectorized) return;
    const Level *outer = find_enclosing(loop, [&](const Level &other) {
        // Tasks may each run a whole vector, unless its lanes are to be merged.
        bool takes_vectors = loop.kind == LoopKind::Parallel && !(other.is_reduced && other.nest == loop.nest);
        return (other.kind == LoopKind::Vectorized && !takes_vectors) || other.kind == LoopKind::GpuLane ||
               (other.kernel && loop.kind == LoopKind::Parallel) ||
               (loop.kind == LoopKind::GpuBlock && (other.is_thread() || (other.kernel && other.nest != loop.nest)));
    });
    if (outer)
        reject(loop,
               fmt::format("it is inside the {} loop {}",
                           outer->kernel && outer->is_sequential() ? "GPU kernel's" : to_string(outer->kind),
                           outer->name()),
               "From the outside in, loops nest as parallel, gpu_blocks, gpu_threads, gpu_lanes, vectorized; and a "
               "Func computed "
               "inside a kernel uses that kernel's blocks.");
    if (loop.kind == LoopKind::Parallel) return;
    if (plan.request.cuda_capability == 0)
        refuse(ErrorKind::Target, loop.where,
               fmt::format("{} is scheduled on a GPU, but the target has no GPU feature.", loop.nest->stage->name),
               "Use a target such as host-cuda, or host-cuda-emulate to run it without a GPU.");
    if (loop.is_thread() && !loop.parent->kernel)
        reject(loop, "it is not inside a gpu_blocks loop",
               "Add gpu_blocks for an outer Var, use gpu_tile, or compute it at a loop of a kernel.");
}

/// An axis counts the loops of its kind that are nested inside.
void assign_axes(Plan &plan) {
    llvm::DenseMap<const Level *, std::array<int, 2>> nested;
    for (Level &loop : llvm::reverse(plan.levels)) {
        if (!loop.kernel) continue;
        std::array<int, 2> counts = nested.lookup(&loop);
        if (loop.is_thread() || loop.kind == LoopKind::GpuBlock) loop.axis = counts[loop.is_thread()]++;
        if (loop.axis >= 3)
            reject(loop, "a GPU has three axes, and three such loops are already inside it",
                   "Fuse two of them, or make one serial.");
        if (!loop.parent->kernel) continue;
        for (int i : {0, 1}) nested[loop.parent][i] = std::max(nested[loop.parent][i], counts[i]);
    }
}

bool spreads_elements(const Level *loop) {
    return loop->is_thread() && (!loop->is_reduced || loop->nest->may_use_atomics);
}

bool fuses_var_with_rvar(const Nest &nest) {
    const lang::StageSchedule &schedule = nest.schedule();
    return llvm::any_of(schedule.steps, [&](const auto &step) {
        const auto *fuse = std::get_if<lang::Fuse>(&step);
        return fuse && schedule.variables[fuse->inner].is_reduction != schedule.variables[fuse->outer].is_reduction;
    });
}

void choose_sharing(Instance &instance) {
    const lang::FuncSchedule &schedule = instance.func->source->schedule;
    lang::Storage storage = schedule.storage;
    auto reject_storage = [&](const std::string &reason, const std::string &remedy) {
        refuse(ErrorKind::Schedule, schedule.storage_where.file ? schedule.storage_where : schedule.compute_where,
               fmt::format("{} cannot be stored in {}: {}.", instance.func->name,
                           storage == lang::Storage::GpuShared ? "shared memory" : "registers", reason),
               remedy);
    };
    if (!instance.store->kernel) {
        if (storage == lang::Storage::GpuShared)
            reject_storage("its storage is not inside a gpu_blocks loop",
                           "Compute and store it at a loop of a kernel.");
        return;
    }
    bool only_lanes = true, races = false;
    for (const Nest &nest : instance.nests) {
        for (const Level *loop : nest.loops) {
            if (!spreads_elements(loop)) continue;
            only_lanes &= loop->kind == LoopKind::GpuLane;
            races |= nest.schedule().variables[loop->variable].is_reduction;
            if (!instance.layout) instance.layout = &nest;
        }
    }
    std::vector<Level *> around = levels_between(instance.store, nullptr);
    bool in_vector = llvm::any_of(around, [](const Level *loop) { return loop->kind == LoopKind::Vectorized; });
    bool in_thread = in_vector || llvm::any_of(around, [](const Level *loop) { return loop->is_thread(); });
    if (in_vector && storage == lang::Storage::GpuShared)
        reject_storage("its storage is inside a vectorized loop", "Store it at a loop outside the vector.");
    bool asks_registers = storage == lang::Storage::Register || storage == lang::Storage::Stack;
    bool can_distribute = instance.layout && !races && !fuses_var_with_rvar(*instance.layout) &&
                          instance.store == instance.compute &&
                          llvm::none_of(instance.func->stages,
                                        [](const Stage &stage) { return llvm::is_contained(stage.is_pure, false); });
    if (asks_registers && instance.layout && !can_distribute)
        reject_storage("its elements are spread over threads, which needs updates that store only at their pure Vars, "
                       "no Var fused with an RVar, and storage at the compute level",
                       "Remove store_in, so that it goes to shared memory.");
    bool prefers_registers = asks_registers || (storage == lang::Storage::Auto && in_thread && only_lanes);
    if (!instance.layout)
        instance.sharing =
            prefers_registers || (in_thread && storage == lang::Storage::Heap) ? Sharing::Private : Sharing::Block;
    else
        instance.sharing = prefers_registers && can_distribute ? Sharing::Distributed : Sharing::Block;
}

void check_limits(const Kernel &kernel, const std::array<const Level *, 3> &widest) {
    int64_t total = 1;
    std::vector<std::string> parts;
    const Level *blamed = nullptr;
    for (size_t axis = 0; axis < 3; axis++) {
        if (!widest[axis] || !is_const(kernel.threads[axis])) continue;
        total *= std::min<int64_t>(kernel.threads[axis]->value, 1 << 20);
        parts.push_back(fmt::format("{} for {}", kernel.threads[axis]->value, widest[axis]->name()));
        blamed = widest[axis];
    }
    bool too_deep = kernel.threads[2]->range.min > max_z_threads;
    if (total <= max_block_threads && !too_deep) return;
    refuse(
        ErrorKind::Schedule, blamed->where,
        fmt::format("the kernel of {} needs {} threads in a block ({}), but the limit is {}.",
                    blamed->nest->stage->name, total, join(parts, " times "),
                    too_deep ? fmt::format("{} on the third axis", max_z_threads) : std::to_string(max_block_threads)),
        "Use a smaller tile, or split a thread loop so that each thread computes several points.");
}

} // namespace

Level *kernel_start(Level *level) {
    while (level->parent->kernel) level = level->parent;
    return level;
}

void find_kernels(Plan &plan) {
    // A parent always comes before its children.
    for (Level &loop : llvm::drop_begin(plan.levels)) {
        check_nesting(plan, loop);
        loop.kernel = loop.parent->kernel;
        if (!loop.kernel && loop.kind == LoopKind::GpuBlock) loop.kernel = &plan.kernels.emplace_back();
    }
    assign_axes(plan);
    for (Instance &instance : plan.instances)
        if (!instance.func->is_input()) choose_sharing(instance);
}

Expr bound_over_loops(Expr e, Level *level, const Level *outer, int64_t constant_limit) {
    if (int64_t most = Prover().upper_bound(e); most <= constant_limit || is_const(e)) return e.arena().index(most);
    return over_all_iterations({{{e, e}}, e.arena().boolean(true)}, levels_between(level, outer)).dimensions[0].max;
}

Kernel shape_kernel(std::array<Expr, 3> threads, bool shuffles) {
    Arena &arena = threads[0].arena();
    Kernel kernel{.threads = threads};
    if (shuffles && llvm::all_of(threads, [](Expr e) { return is_const(e); })) {
        int64_t x = threads[0]->value, y = threads[1]->value, z = threads[2]->value;
        x = x < warp_size ? int64_t(std::bit_ceil(uint64_t(x))) : int64_t(llvm::alignTo(x, warp_size));
        y = int64_t(llvm::alignTo(y, warp_size / std::gcd(x * z, warp_size)));
        kernel.whole_warps = x * y * z <= max_block_threads;
        if (kernel.whole_warps) kernel.threads = {arena.index(x), arena.index(y), threads[2]};
        kernel.lane_group = int(std::min<int64_t>(x, warp_size));
    }
    for (size_t axis = 0; axis < 3; axis++) {
        int64_t most = std::clamp<int64_t>(kernel.threads[axis]->range.max, 1, max_block_threads);
        kernel.thread_index[axis] =
            arena.new_symbol(std::string("thread.") + "xyz" [axis], index_type, { 0, most - 1 });
    }
    return kernel;
}

void size_kernels(Plan &plan) {
    llvm::DenseMap<Kernel *, std::vector<Level *>> thread_loops;
    for (Level &loop : plan.levels)
        if (loop.is_thread()) thread_loops[loop.kernel].push_back(&loop);
    for (Kernel &kernel : plan.kernels) {
        std::array<Expr, 3> threads;
        threads.fill(plan.arena.index(1));
        std::array<const Level *, 3> widest{};
        const Level *lanes = nullptr, *reduced = nullptr;
        for (Level *loop : thread_loops[&kernel]) {
            int64_t most = loop->counter->expr->range.max;
            Expr extent = most < max_block_threads
                              ? plan.arena.index(most + 1)
                              : bound_over_loops(loop->extent, loop->parent, kernel_start(loop)->parent, 0);
            if (loop->kind == LoopKind::GpuLane && most >= warp_size)
                reject(*loop, fmt::format("its extent is not known to be at most {}, the size of a warp", warp_size),
                       fmt::format("Split {} by {} and use the inner Var, or use gpu_threads.", loop->variable_name(),
                                   warp_size));
            if (loop->kind == LoopKind::GpuLane) lanes = loop;
            if ((loop->is_reduced && loop->nest->regrouping) || loop->is_scanned) reduced = loop;
            if (!widest[loop->axis] || max(threads[loop->axis], extent) != threads[loop->axis])
                widest[loop->axis] = loop;
            threads[loop->axis] = max(threads[loop->axis], extent);
        }
        std::vector<const Nest *> products = matrix_tiles_in(plan, kernel);
        if (!products.empty()) threads = threads_for_product(*products[0], threads);
        kernel = shape_kernel(threads, lanes || reduced);
        for (const Nest *product : products) check_threads_for_product(*product, kernel.threads);
        check_limits(kernel, widest);
        if (lanes && !kernel.whole_warps)
            reject(*lanes,
                   fmt::format("the block, padded to whole warps, is not known to have at most {} threads",
                               max_block_threads),
                   "Give every thread loop of this kernel a smaller, constant extent.");
        if (reduced && !llvm::all_of(threads, [](Expr e) { return is_const(e); }))
            reject(
                *reduced, "a reduction or scan across threads needs a block of constant size",
                fmt::format("Split {} by a constant, and bind the inner RVar to threads.", reduced->variable_name()));
    }
}

} // namespace heddle::plan
