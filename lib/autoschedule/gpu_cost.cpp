// A kernel takes as long as its busiest unit: the warp schedulers, the first cache, the second, or memory. With too few
// warps to hide their waits, it takes as long as its waves of blocks do one after another.
#include "autoschedule/cost.h"
#include "autoschedule/gpu_stage.h"
#include "plan/matrix_tiles.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::autoschedule {

using enum ir::LoopKind;

namespace {

constexpr double warp_size = plan::warp_size;
constexpr double most_blocks_resident = 32, most_registers = 255, reserved_shared_bytes = 1024;
constexpr double products_per_cycle = 1024; ///< On one multiprocessor's matrix units.
constexpr double matrix_step = 160, matrix_shared_room = 1.4;
constexpr double instructions_of_bin = 10; ///< To clear it, and to add it to the totals.

/// The longest of these, and some of the rest: the higher the power, the better they overlap.
double overlapped(double power, std::initializer_list<double> times) {
    double sum = 0;
    for (const double time : times) sum += std::pow(time, power);
    return std::pow(sum, 1 / power);
}

/// One kernel. Counts are those of a block.
class Kernel {
public:
    Kernel(Layout &layout, int stage)
        : layout_(layout), nodes_(layout.structure.space.graph.nodes), gpu_(layout.structure.space.hardware.gpu),
          root_(layout.members[0]), nest_(root_.nests[stage]), stage_(stage), blocks_(nest_.trips_of(GpuBlock)),
          homes_{layout, nest_.method == SharedBins} {}

    double cycles() {
        llvm::SmallVector<std::pair<const Member *, int>, 8> parts{{&root_, stage_}};
        for (const Member &member : llvm::drop_begin(layout_.members)) {
            if (layout_.root_stage_of(member) != stage_) continue;
            for (int stage = 0; stage < std::ssize(member.nests); stage++)
                if (!member.is_absorbed(stage)) parts.emplace_back(&member, stage);
            if (member.setting == Setting::GpuBlock) shared_ += member.stored_bytes;
        }
        for (const auto &[member, stage] : parts) {
            const auto [width, height] = member->nests[stage].threads();
            width_ = std::max<double>(width_, width);
            height_ = std::max<double>(height_, height);
        }
        if (width_ * height_ > plan::max_block_threads) return infeasible;
        std::vector<GpuStage> stages;
        stages.reserve(parts.size());
        for (const auto &[member, stage] : parts)
            stages.emplace_back(layout_, *member, stage, blocks_, int(width_)).find_local_arrays(homes_);
        for (const GpuStage &stage : stages)
            if (!stage.stage.does_nothing) stage.nest.method == Matrix ? add_product(stage) : add(stage);
        return combined();
    }

private:
    void add_product(const GpuStage &stage) {
        const Nest &nest = stage.nest;
        const double columns = nest.loops[0].trips, rows = nest.loops[1].trips;
        const double products = stage.member.repeats * nest.runs_of(0) / blocks_;
        total_.instructions += products * stage.stage.factor_bytes / 2 / products_per_cycle / gpu_.operation;
        chain_ += products / (columns * rows * nest.loops[2].trips) * matrix_step + gpu_.latency;
        held_ += columns / 2;
        width_ = std::max(width_, rows / plan::warpgroup_rows * plan::warpgroup_threads / height_);
        has_matrix_ = true;
    }

    void add(const GpuStage &stage) {
        const Nest &nest = stage.nest;
        const Member &member = stage.member;
        const Work work = stage.work(homes_);
        const double warps = stage.warps();
        for (double Work::*count : {&Work::instructions, &Work::passes, &Work::loaded, &Work::stored, &Work::waits})
            total_.*count += work.*count * warps;
        total_.code += work.code;
        total_.lines = std::max(total_.lines, work.lines * warps);
        total_.registers = std::max(total_.registers, work.registers);
        waits_ += work.waits;
        chain_ += work.instructions * gpu_.dependent_issue;
        doubt_ += doubt_about(stage);

        if (&nest == member.nests.data() && homes_.of(member.func) == Home::Registers)
            held_ += std::ceil(member.stored_bytes / 4) *
                     (member.nests.size() > 1 ? gpu_.summed_register : gpu_.held_register);
        if (member.setting == Setting::GpuBlock) barriers_ += member.repeats / blocks_;
        if (nest.method == SpreadWide || nest.method == Parts) afterwards_ += gpu_.merging_launch;
        if (nest.method == Parts)
            afterwards_ += nest.partial_results() * nest.lanes * nest.trips_of(Unrolled) *
                           double(stage.node.func->types.size()) * gpu_.partial_result;
        if (nest.method == SharedBins) add_shared_bins(stage);
    }

    void add_shared_bins(const GpuStage &stage) {
        double bins = points_in(root_.region);
        for (const int axis : stage.stage.free_axes) bins /= root_.region[axis].extent();
        shared_ += bins * stage.node.bytes;
        barriers_ += 2;
        total_.instructions += bins / warp_size * instructions_of_bin;
        total_.stored += bins * stage.node.bytes / sector_bytes * gpu_.atomic;
    }

    double doubt_about(const GpuStage &stage) const {
        const Nest &nest = stage.nest;
        if (nest.across < 0 || nest.across >= first_rvar) return 0;
        auto is_further_pass = [](const Loop &loop) {
            return loop.kind == Serial && loop.trips > 1 && loop.axis < first_rvar;
        };
        const double patch_bytes = nest.patch_extent(nest.across) * stage.node.func->types[0].bytes();
        return (std::fmod(stage.member.region[nest.across].extent(), nest.lanes) != 0 ? gpu_.odd_lanes : 0) +
               (!stage.member.is_in_thread && patch_bytes > widest_gpu_access ? gpu_.wide_patch : 0) +
               (stage.member.setting == Setting::GpuBlock && llvm::any_of(nest.loops, is_further_pass)
                    ? gpu_.further_pass
                    : 0);
    }

    double doubt_about_block(double threads, double registers) const {
        constexpr double half_warp = warp_size / 2, usual_threads = 256;
        const double crowded = registers / most_registers;
        return (std::fmod(width_, half_warp) != 0 ? gpu_.odd_width : 0) + (width_ < half_warp ? gpu_.narrow_block : 0) +
               (threads > usual_threads ? gpu_.large_block : 0) + (homes_.local.empty() ? 0 : gpu_.local_array) +
               crowded * crowded * gpu_.many_registers;
    }

    struct Traffic {
        double read = 0, written = 0; ///< Bytes of memory, for all blocks.
        double fetched = 0;           ///< Bytes that one block needs of the second cache.
    };

    Traffic traffic() {
        auto uncached = [&](double bytes) { return std::min(1.0, bytes / gpu_.cache); };
        const Node &node = nodes_[root_.func];
        const Stage &stage = node.stages[stage_];
        Traffic traffic{.written = points_in(over(stage.stored, layout_.box_of(root_, stage_))) * node.bytes};
        if (stage.reads_itself) {
            traffic.read = traffic.written * uncached(traffic.written);
            traffic.fetched = traffic.written;
        }
        if (nest_.method == Parts) traffic.read += 2 * nest_.partial_results() * node.whole_bytes();
        for (const auto &[func, bytes] : find_intakes(layout_, stage_, gpu_.row_overhead)) {
            const double whole = nodes_[func].whole_bytes();
            traffic.read += std::min(bytes, whole) * (nodes_[func].func->argument >= 0 ? 1 : uncached(whole));
            traffic.fetched += bytes;
        }
        traffic.fetched /= blocks_;
        if (!has_matrix_) traffic.fetched = std::min(traffic.fetched, total_.loaded * sector_bytes);
        return traffic;
    }

    double combined() {
        const double warps = std::ceil(width_ * height_ / warp_size), threads = warps * warp_size;
        if (threads > plan::max_block_threads ||
            shared_ > gpu_.shared_in_block * (has_matrix_ ? matrix_shared_room : 1))
            return infeasible;
        const double registers = gpu_.least_registers + total_.registers + held_;
        const double room = std::min(most_registers, gpu_.registers / threads),
                     spilling = std::max(registers / room, 1.0);
        const double fitting =
            std::max(1.0, std::min({most_blocks_resident, std::floor(gpu_.resident_threads / threads),
                                    gpu_.registers / (std::min(registers, room) * threads),
                                    std::floor(gpu_.shared_memory / (shared_ + reserved_shared_bytes))}));
        const double each = std::ceil(blocks_ / gpu_.multiprocessors), resident = std::min(each, fitting);

        // The blocks of a multiprocessor share its first cache, and may push out each other's lines.
        const auto [read, written, fetched] = traffic();
        const double live = std::min(fetched / sector_bytes, total_.lines) * line_bytes * resident;
        const double crowding = std::pow(std::min(1.0, live / gpu_.first_cache), 2);
        const double missed =
            fetched + std::max(total_.loaded * sector_bytes - fetched, 0.0) * crowding * gpu_.refetched;
        const double cold = std::min(1.0, (read + written / 2) / std::max(fetched * blocks_, 1.0));
        const double long_waits = waits_ * std::min(1.0, missed / std::max(total_.waits * gpu_.bytes_of_wait, 1.0));
        const double chain = chain_ * spilling + waits_ * gpu_.latency + barriers_ * gpu_.barrier +
                             long_waits * (gpu_.cache_latency + cold * gpu_.memory_latency);
        const double waves = std::lerp(each / resident, std::ceil(each / resident), gpu_.last_wave);
        const double issue = (total_.instructions + warps * (gpu_.thread_start + barriers_ * gpu_.barrier_issue)) *
                             gpu_.operation * spilling;

        // While one block starts, ends or waits at a barrier, only other blocks can fill the gap.
        const double core =
            (1 + gpu_.gap / fitting) *
            overlapped(gpu_.overlap, {each * issue, each * total_.passes, each * gpu_.block_start, waves * chain});
        const double cache = each * (missed * gpu_.cache_byte + total_.stored * gpu_.stored_sector);
        const double memory = (read * gpu_.memory_byte + written * gpu_.written_byte) / gpu_.multiprocessors;
        return overlapped(gpu_.memory_overlap, {core, cache, memory}) *
                   (1 + doubt_ + doubt_about_block(threads, registers)) +
               total_.code * gpu_.code_fetch + gpu_.launch + afterwards_;
    }

    Layout &layout_;
    const std::vector<Node> &nodes_;
    const Gpu &gpu_;
    const Member &root_;
    const Nest &nest_;
    int stage_;
    double blocks_;
    Homes homes_;
    double width_ = 1, height_ = 1, shared_ = 0, barriers_ = 0;
    Work total_;            ///< Of all warps. Its lines and registers are those of the stage that has most.
    double held_ = 0;       ///< The registers of the Funcs that live there.
    double waits_ = 0;      ///< Of one warp.
    double chain_ = 0;      ///< How long a warp takes alone, besides those.
    double afterwards_ = 0; ///< To merge the blocks' partial results.
    double doubt_ = 0;
    bool has_matrix_ = false;
};

} // namespace

double gpu_cost(Layout &layout) {
    const Member &root = layout.members[0];
    double cycles = 0;
    for (const auto [number, stage] : llvm::enumerate(layout.structure.space.graph.nodes[root.func].stages))
        if (!stage.does_nothing && !root.is_absorbed(int(number))) cycles += Kernel(layout, int(number)).cycles();
    return cycles;
}

} // namespace heddle::autoschedule
