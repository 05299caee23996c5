// The CPU model: the instructions of a group, and how its tasks share the cores.
#include "autoschedule/cost.h"
#include "autoschedule/cpu_memory.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace heddle::autoschedule {

namespace {

constexpr double decoded_instructions = 3000;
constexpr double clamped_load = 30;            ///< In plain loads: a call, around which no vector stays in a register.
constexpr double reordered_instructions = 200; ///< How far a core runs ahead of one that waits.
constexpr double cost_of_code = 30; ///< For each instruction: its cache misses, and a token for compiling it.

class CpuModel {
public:
    explicit CpuModel(Layout &layout)
        : layout_(layout), nodes_(layout.structure.space.graph.nodes), cpu_(layout.structure.space.hardware.cpu) {}

    double total() {
        const Member &root = layout_.members[0];
        llvm::SmallVector<double, 2> work(root.nests.size());
        for (const Member &member : layout_.members) {
            for (int stage = 0; stage < std::ssize(member.nests); stage++) {
                const Priced priced(layout_, member, stage);
                if (!priced.stage.does_nothing)
                    work[&member == &root ? stage : layout_.root_stage_of(member)] += running(priced);
            }
        }
        double cycles = 0;
        for (int stage = 0; stage < std::ssize(work); stage++) {
            if (nodes_[root.func].stages[stage].does_nothing) continue;
            cycles += shared_out(work[stage] + memory_cycles(layout_, stage), root.nests[stage]);
        }
        return cycles;
    }

private:
    double registers_for(double bytes, int lanes) const { return std::ceil(bytes * lanes / cpu_.vector_bytes); }

    /// What an access to a patch costs more, if the patch is too large to stay in registers.
    double overflow(const Member &patch) const {
        if (nodes_[patch.func].stages.size() > 1) return 0; // spilling() prices sums.
        const double share = patch.stored_bytes / cpu_.vector_bytes / cpu_.vector_registers;
        return 0.5 * std::min(share, 1.0);
    }

    /// In plain loads or stores.
    double slots_for(const Access &access, const Nest &nest) const {
        const Member *owner = layout_.find(access.func);
        const double registers = registers_for(access.bytes, nest.lanes);
        const bool is_held = owner && owner->setting == Setting::Patch;
        if (nest.lanes == 1) return is_held ? 0.2 : 1;
        if (access.stride == 0) return is_held && owner->nests[0].lanes == 1 ? 0.2 : 1;
        if (access.stride == 1) {
            if (is_held) return access.is_aligned ? (0.1 + overflow(*owner)) * registers : 3 * registers;
            return access.is_aligned ? registers : 1.1 * registers;
        }
        if (access.stride < 1) return 2 * registers;
        if (access.stride <= 4 && access.stride == std::floor(access.stride)) return 2.8 * access.stride * registers;
        // Across a patch, a vector takes a shuffle for each register that holds some of its lanes.
        if (is_held && access.stride < Access::scattered && owner->stored_bytes <= cpu_.vector_bytes * nest.lanes)
            return std::ceil(owner->stored_bytes / cpu_.vector_bytes) * registers;
        // A table's entries are near one another, whereas each lane of a column has a cache line of its own.
        const bool is_column = access.stride * access.bytes >= cache_line && access.stride < Access::scattered;
        if (is_column) return 2.2 * nest.lanes;
        return (0.9 + 0.5 * (access.count - access.sharing_offsets) / access.count) * nest.lanes;
    }

    /// What a clamp adds to a vector's load on average. Only the first and last patches of a row meet it.
    static double edge_slots(const Access &access, const Priced &priced) {
        const Nest &nest = priced.nest;
        if (!access.is_clamped || nest.lanes == 1) return 0;
        const Box whole{priced.node.whole, priced.stage.domain};
        return clamped_load * std::min(1.0, 2 * nest.patch_extent(nest.across) / whole[nest.across].extent());
    }

    double running(const Priced &priced) const {
        const Nest &nest = priced.nest;
        const int inner = priced.innermost();
        const double iterations = priced.member.repeats * nest.runs_of(inner);
        double operations = 0, loads = 0, gathered = 0, stores = 0, streams = 0;
        for (const Arithmetic &part : priced.effort.arithmetic) {
            const bool is_vector = nest.lanes > 1 && (part.axes & bit(nest.across));
            operations += priced.runs_of(part.axes) *
                          std::max(part.operations, is_vector ? part.bytes * nest.lanes / cpu_.vector_bytes : 0);
        }
        auto add_load = [&](const Access &access, double runs) {
            const double slots = runs * access.count * (slots_for(access, nest) + edge_slots(access, priced));
            loads += slots;
            if (nest.lanes > 1 && access.stride == Access::scattered) gathered += slots;
        };
        const auto [stepped, steps] = with_steps_unrolled(priced);
        for (const Access &access : priced.effort.loads) {
            if (!(access.axes & steps)) add_load(access, priced.runs_of(access.axes));
            streams += access.count;
        }
        for (const Access &access : stepped.loads)
            if (access.axes & steps) add_load(access, iterations);
        loads += 1.2 * reloads(stepped, nest.lanes) * iterations;
        // Stores of neighbouring phases are interleaved into whole vectors.
        const double interleaving = nest.guarded && nest.period == 1 ? 2 : 1;
        for (const Access &access : priced.effort.stores)
            stores += priced.runs_of(access.axes) * access.count * slots_for(access, nest) / interleaving;

        const double arithmetic = operations * cpu_.operation, memory = loads * cpu_.load + stores * cpu_.store;
        double cycles = std::max(arithmetic, memory) + 0.7 * std::min(arithmetic, memory);
        const double instructions = (operations + loads) / iterations;
        // A gather's lanes pass through no vector register, so a larger patch does not slow them.
        cycles += (cycles - 0.7 * gathered * cpu_.load) * spilling(priced);
        cycles *= 1 + 0.3 * std::min(instructions / decoded_instructions, 2.0) + masking(priced);
        cycles += instructions * cost_of_code;
        cycles = std::hypot(cycles, iterations * latency(priced, instructions));
        if (inner == std::ssize(nest.loops)) return cycles;
        cycles += 0.7 * iterations;
        return cycles + iterations / nest.loops[inner].trips * (cpu_.loop_entry + 0.3 * streams) * 1.5;
    }

    /// Unrolled steps of a stencil share loads with the patch's other points. Also returns those steps' axes.
    std::pair<const Effort &, Axes> with_steps_unrolled(const Priced &priced) const {
        const Nest &nest = priced.nest;
        Unrollings unrollings = nest.unrollings;
        Axes steps = 0;
        for (const Loop &loop : nest.loops) {
            if (loop.kind != ir::LoopKind::Unrolled || !llvm::is_contained(priced.stage.ordered_axes, loop.axis))
                continue;
            unrollings.push_back({loop.axis, int(loop.trips), Unrolling::Kind::Shifted});
            steps |= bit(loop.axis);
        }
        const int stage = int(&priced.stage - priced.node.stages.data());
        return {
            layout_.structure.space.bodies.effort(priced.member.func, stage, priced.body, nest.direction(), unrollings),
            steps};
    }

    /// The share of time that an update's last patches add, which take about twice as long for their masks and guards.
    static double masking(const Priced &priced) {
        const Nest &nest = priced.nest;
        if (!priced.stage.reads_itself || priced.stage.ordered_axes.empty() || nest.method == Sweep) return 0;
        double share = 0;
        for (const int axis : priced.stage.free_axes) {
            const double extent = priced.box[axis].extent(), patch = nest.patch_extent(axis);
            if (std::fmod(extent, patch) != 0) share += 1 / std::ceil(extent / patch);
        }
        return std::min(share, 1.0);
    }

    /// The values that one iteration fetches back from the stack.
    double reloads(const Effort &effort, int lanes) const {
        double operations = 0, bytes = 0;
        for (const Arithmetic &part : effort.arithmetic) {
            operations += part.operations;
            bytes += part.bytes;
        }
        const double each = std::max(1.0, bytes / std::max(operations, 1.0) * lanes / cpu_.vector_bytes);
        const double bridged = std::log2(2 * cpu_.vector_registers / each);
        double count = 0;
        for (const auto [scale, reuses] : llvm::enumerate(effort.reuses))
            count += reuses * std::clamp((double(scale) - bridged) / 2, 0.0, 1.0);
        return count * each;
    }

    /// The share of time that goes to values that the registers cannot hold.
    double spilling(const Priced &priced) const {
        const Nest &nest = priced.nest;
        // LLVM pads a vector that lives across iterations to a power of two.
        const double vector = registers_for(priced.node.bytes, int(std::bit_ceil(unsigned(nest.lanes))));
        double live = vector, row = vector;
        for (const Unrolling &unrolling : nest.unrollings) {
            live *= unrolling.count;
            if (unrolling.axis == nest.across) row *= unrolling.count;
        }
        // Sums stay in registers beside a row of one operand, a value of the other, and what no step changes.
        const int inner = priced.innermost();
        if (priced.stage.reads_itself &&
            (nest.method != Sweep || (inner < std::ssize(nest.loops) && nest.loops[inner].axis >= first_rvar))) {
            for (const Access &access : priced.effort.loads)
                if (access.func != priced.member.func && access.stride != 0 && access.axes < bit(first_rvar))
                    live += access.count * registers_for(access.bytes, nest.lanes);
            const double excess = live + row + 1 - cpu_.vector_registers;
            return excess > 0 ? 0.4 + 0.03 * excess : 0;
        }
        // What copies share stays live from one to the next, and there is more of it in a larger body.
        return 0.02 * std::log2(live) * (1 + std::min(priced.body.size / 60.0, 2.0));
    }

    /// The least time of an iteration whose steps each wait for the one before.
    static double latency(const Priced &priced, double instructions) {
        const Nest &nest = priced.nest;
        const int inner = priced.innermost();
        if (!priced.stage.reads_itself) return 0;
        const double steps = nest.runs_of(0) / nest.runs_of(inner);
        if (inner == std::ssize(nest.loops) || !llvm::is_contained(priced.stage.ordered_axes, nest.loops[inner].axis))
            return steps * priced.body.chain * std::max(0.0, 1 - reordered_instructions / std::max(instructions, 1.0));
        const bool is_in_memory = priced.effort.stores[0].axes & bit(nest.loops[inner].axis);
        return steps * (priced.body.chain + (is_in_memory && priced.stage.is_histogram ? 0.5 : is_in_memory ? 6 : 0));
    }

    double shared_out(double cycles, const Nest &nest) const {
        const double tasks = nest.trips_of(ir::LoopKind::Parallel), cores = cpu_.cores;
        if (tasks == 1) return cycles;
        // Cores differ in speed, so the last tasks end at different times.
        const double rounds = std::max(std::ceil(tasks / cores), tasks / cores + 0.4 * (1 - 1 / cores));
        const auto outer = llvm::find_if(llvm::reverse(nest.loops),
                                         [](const Loop &loop) { return loop.kind == ir::LoopKind::Parallel; });
        const double forks = nest.runs_of(int(nest.loops.rend() - outer));
        return (cycles / tasks + forks * cpu_.task) * rounds + forks * cpu_.fork;
    }

    Layout &layout_;
    const std::vector<Node> &nodes_;
    const Cpu &cpu_;
};

} // namespace

double cpu_cost(Layout &layout) {
    return CpuModel(layout).total();
}

} // namespace heddle::autoschedule
