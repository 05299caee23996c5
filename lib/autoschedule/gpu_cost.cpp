#include "autoschedule/cost.h"
#include "plan/kernels.h"
#include "plan/matrix_tiles.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::autoschedule {

using enum ir::LoopKind;

namespace {

constexpr double warp = plan::warp_size, sector = 32, transaction_bytes = 128;
constexpr double most_blocks_resident = 32, most_registers = 255;
constexpr double dependent_issue = 4;       ///< Cycles between one warp's instructions.
constexpr double products_per_cycle = 1024; ///< On one multiprocessor's matrix units.
constexpr double barrier = 40, thread_start = 12;

/// One kernel. Counts are those of a block.
class Kernel {
public:
    Kernel(Layout &layout, int stage)
        : layout_(layout), nodes_(layout.structure.space.graph.nodes), gpu_(layout.structure.space.hardware.gpu),
          root_(layout, layout.members[0], stage), stage_(stage), blocks_(root_.nest.trips_of(GpuBlock)) {}

    double cycles() {
        add(root_);
        for (const Member &member : llvm::drop_begin(layout_.members)) {
            if (layout_.root_stage_of(member) != stage_) continue;
            for (int stage = 0; stage < std::ssize(member.nests); stage++)
                if (!is_absorbed(member, stage)) add(Priced(layout_, member, stage));
            if (member.setting == Setting::GpuBlock) shared_ += member.stored_bytes;
            if (member.setting == Setting::Patch) held_ += std::ceil(member.stored_bytes / 4);
        }
        registers_ += held_ / 2;
        const double threads = std::ceil(width_ * height_ / warp) * warp;
        if (threads > plan::max_block_threads || shared_ > gpu_.shared_in_block * (has_matrix_ ? 1.4 : 1))
            return infeasible;

        const double room = std::min(most_registers, gpu_.registers / threads);
        const double spilling = 1 + std::max(registers_ / room - 1, 0.0) * 3;
        const double resident =
            std::max(1.0, std::floor(std::min({most_blocks_resident, gpu_.resident_threads / threads,
                                               gpu_.registers / (std::min(registers_, room) * threads),
                                               gpu_.shared_memory / std::max(shared_, 1.0)})));
        const double each = std::ceil(blocks_ / gpu_.multiprocessors);
        const double issue = (instructions_ + threads / warp * thread_start) * gpu_.operation * spilling;
        const std::array limits{each * issue, each * transactions_ * gpu_.transaction, traffic() / gpu_.multiprocessors,
                                std::ceil(each / resident) * chain_};
        // They overlap, but not perfectly.
        double sum_of_cubes = 0;
        for (const double limit : limits) sum_of_cubes += limit * limit * limit;
        // While one block starts, ends or waits at a barrier, only other blocks can fill the gap.
        const double gaps = 1 + (shared_ > 0 ? 0.5 : 0.2) / resident;
        return std::cbrt(sum_of_cubes) * gaps + gpu_.launch;
    }

    static bool is_absorbed(const Member &member, int stage) {
        return stage == 0 && member.nests.size() > 1 && member.nests[1].method == Matrix;
    }

private:
    /// How many lines of the cache, or rounds of shared memory's banks, a warp's access takes.
    double transactions_for(const Access &access, const Priced &priced) const {
        const Member *owner = layout_.find(access.func);
        if (owner && owner->setting == Setting::Patch) return 0;
        if (owner && owner->setting == Setting::GpuThread) return 2 * priced.nest.lanes;
        const bool is_shared = owner && owner->setting == Setting::GpuBlock;
        const Nest &threaded = owner_of_threads(priced);
        const Loop *row = llvm::find_if(threaded.loops, [](const Loop &loop) { return loop.kind == GpuThread; });
        const double row_threads = row == threaded.loops.end() ? 1 : row->trips;
        const double rows = std::max(1.0, warp / row_threads);
        if (access.stride == 0) return is_shared ? 1 : rows;
        double points = 1; // From one thread's first to the next's.
        const bool takes_whole_rows = row != threaded.loops.end() && row->axis != threaded.across;
        for (const Loop &loop : priced.nest.loops)
            if ((loop.axis == priced.nest.across || takes_whole_rows) && !loop.is_rolled()) points *= loop.trips;
        if (priced.member.is_in_thread) points = std::max(1.0, points / 2);
        const double spread = std::min(warp, row_threads) * points * access.stride * access.bytes;
        const double most = access.stride < Access::scattered ? warp : is_shared ? 3 : 6;
        const double lines =
            std::min(rows * (std::ceil(spread / transaction_bytes) + (is_shared || access.is_aligned ? 0 : 0.5)), most);
        return is_vector(access) ? lines : lines * priced.nest.lanes;
    }

    static bool is_vector(const Access &access) { return access.stride == 1 && access.is_aligned; }

    void add_product(const Priced &priced) {
        const Nest &nest = priced.nest;
        const double columns = nest.loops[0].trips, rows = nest.loops[1].trips;
        const double products = priced.member.repeats * nest.runs_of(0) / blocks_;
        const double steps = products / (columns * rows * nest.loops[2].trips);
        instructions_ += products * priced.stage.factor_bytes / 2 / products_per_cycle / gpu_.operation;
        chain_ += steps * barrier * 4 + gpu_.latency;
        registers_ += columns / 2;
        width_ = std::max(width_, rows / plan::warpgroup_rows * plan::warpgroup_threads / height_);
        has_matrix_ = true;
    }

    void add(const Priced &priced) {
        const Nest &nest = priced.nest;
        if (priced.stage.does_nothing) return;
        if (nest.method == Matrix) return add_product(priced);
        const auto [width, height] = owner_of_threads(priced).threads();
        width_ = std::max<double>(width_, width);
        height_ = std::max<double>(height_, height);
        const double threads = double(width) * height, warps = std::ceil(threads / warp);
        // From evaluations in the whole grid, to those of one thread.
        const double share = 1 / (blocks_ * threads);

        double instructions = 0, transactions = 0, waits = 0, held = 0;
        for (const Arithmetic &part : priced.effort.arithmetic)
            instructions += priced.runs_of(part.axes) * share * std::max(part.operations, part.bytes / 4) *
                            (part.axes & bit(nest.across) ? nest.lanes : 1);
        for (const auto *accesses : {&priced.effort.loads, &priced.effort.stores}) {
            for (const Access &access : *accesses) {
                const double runs = priced.runs_of(access.axes) * share, each = transactions_for(access, priced);
                if (each == 0) continue;
                const bool is_load = accesses == &priced.effort.loads;
                const Member *owner = layout_.find(access.func);
                const bool is_global = !owner || owner == layout_.members.data();
                const double count = access.count * (access.stride == 0 || is_vector(access) ? 1 : nest.lanes);
                instructions += runs * count * (is_global ? 2 : 1.3);
                transactions +=
                    runs * access.count * each * (nest.method == Bins && !is_load ? (is_global ? 30 : 2) : 1);
                if (is_load) waits = std::max(waits, runs * (is_global ? gpu_.latency : gpu_.latency / 16));
                if (is_load) held += count;
            }
        }
        // Loads of a few iterations of a loop are in flight together.
        const int inner = priced.innermost();
        if (inner < std::ssize(nest.loops) && nest.loops[inner].kind == Serial) {
            waits /= priced.stage.reads_itself && !priced.stage.is_total ? 1.5 : 4;
            instructions += priced.runs_of(bit(nest.loops[inner].axis)) * share;
        }
        waits /= nest.runs_of(0) / nest.runs_of(inner);
        if (nest.method == Spread || nest.method == SpreadWide) instructions += 20 * priced.runs_of(0) * share;
        if (nest.method == SpreadWide || nest.method == Parts)
            chain_ += gpu_.launch / std::ceil(blocks_ / gpu_.multiprocessors);

        instructions_ += instructions * warps;
        transactions_ += transactions * warps;
        chain_ += instructions * dependent_issue + waits;
        if (priced.member.setting == Setting::GpuBlock) {
            chain_ += priced.member.repeats / blocks_ * barrier;
            instructions_ += priced.member.repeats / blocks_ * warps * 6;
        }
        double points = nest.lanes;
        for (const Unrolling &unrolling : nest.unrollings) points *= unrolling.count;
        registers_ = std::max(registers_, 20 + std::min(held, 80.0) / 2 + points * std::ceil(priced.node.bytes / 4.0));
    }

    /// The nest whose thread loops are around this one.
    const Nest &owner_of_threads(const Priced &priced) const {
        const Nest *nest = &priced.nest;
        for (const Member *member = &priced.member; member->is_in_thread;) {
            const Spot &spot = layout_.structure.design[member->func].spot;
            member = layout_.find(spot.func);
            nest = &member->nests[spot.stage];
        }
        return *nest;
    }

    double traffic() {
        auto price = [&](const Node &node) {
            return node.func->argument >= 0 || node.whole_bytes() > gpu_.cache ? gpu_.memory_byte : gpu_.cache_byte;
        };
        double cycles = points_in(over(root_.stage.stored, root_.box)) * root_.node.bytes * price(root_.node) *
                        (root_.stage.reads_itself ? 2 : 1);
        if (root_.nest.method == Parts)
            cycles += 2 * root_.nest.partial_results() * root_.node.whole_bytes() * gpu_.memory_byte;
        for (const auto &[func, bytes] : find_intakes(layout_, stage_, sector)) {
            const double once = std::min(bytes, nodes_[func].whole_bytes());
            cycles += once * price(nodes_[func]) + (bytes - once) * gpu_.cache_byte;
        }
        return cycles;
    }

    Layout &layout_;
    const std::vector<Node> &nodes_;
    const Gpu &gpu_;
    Priced root_;
    int stage_;
    double blocks_;
    double width_ = 1, height_ = 1, shared_ = 0, registers_ = 0;
    double held_ = 0; ///< The words of all Funcs in registers, of which about half are live at once.
    double instructions_ = 0, transactions_ = 0;
    double chain_ = 0; ///< How long the block takes with the multiprocessor to itself.
    bool has_matrix_ = false;
};

} // namespace

double gpu_cost(Layout &layout) {
    const Member &root = layout.members[0];
    double cycles = 0;
    for (int stage = 0; stage < std::ssize(root.nests); stage++)
        if (!Kernel::is_absorbed(root, stage)) cycles += Kernel(layout, stage).cycles();
    return cycles;
}

} // namespace heddle::autoschedule
