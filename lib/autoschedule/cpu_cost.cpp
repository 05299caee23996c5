#include "autoschedule/cost.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::autoschedule {

namespace {

constexpr double cache_line = 64;
constexpr double stream_start = 256; ///< The bytes' worth of time that a prefetcher takes to pick up a row.
constexpr double decoded_instructions = 3000;
constexpr double cost_of_code = 30; ///< For each instruction: its cache misses, and a token for compiling it.

class CpuModel {
public:
    explicit CpuModel(Layout &layout)
        : layout_(layout), structure_(layout.structure), nodes_(structure_.space.graph.nodes),
          cpu_(structure_.space.hardware.cpu) {}

    double total() {
        const Member &root = layout_.members[0];
        llvm::SmallVector<double, 2> work(root.nests.size());
        for (const Member &member : layout_.members) {
            for (int stage = 0; stage < std::ssize(member.nests); stage++) {
                const Priced priced(layout_, member, stage);
                if (!priced.stage.does_nothing)
                    work[&member == &root ? stage : layout_.root_stage_of(member)] +=
                        running(priced) + rereading(priced) + restreaming(priced);
            }
            if (&member != &root) work[layout_.root_stage_of(member)] += passing_on(member);
        }
        double cycles = 0;
        for (int stage = 0; stage < std::ssize(work); stage++) {
            if (nodes_[root.func].stages[stage].does_nothing) continue;
            const double memory = traffic(stage);
            cycles +=
                shared_out(std::max(work[stage], memory) + 0.5 * std::min(work[stage], memory), root.nests[stage]);
        }
        return cycles;
    }

private:
    /// Of a byte that comes back after so many others have been touched.
    double byte_price(double distance) const {
        const std::array<std::pair<double, double>, 4> steps{{{cpu_.first_cache / 2, 0},
                                                              {cpu_.first_cache * 2, cpu_.second_cache_byte},
                                                              {cpu_.second_cache * 2, cpu_.last_cache_byte},
                                                              {cpu_.last_cache * 2, cpu_.memory_byte}}};
        double price = 0;
        for (const auto &[reached_at, full] : steps)
            price += (full - price) * std::clamp((distance / reached_at - 0.25) / 0.75, 0.0, 1.0);
        return price;
    }

    double registers_for(double bytes, int lanes) const { return std::ceil(bytes * lanes / cpu_.vector_bytes); }

    /// In plain loads or stores.
    double slots_for(const Access &access, const Nest &nest) const {
        const Member *owner = layout_.find(access.func);
        const double registers = registers_for(access.bytes, nest.lanes);
        const bool is_held = owner && owner->setting == Setting::Patch;
        if (nest.lanes == 1 || access.stride == 0) return is_held ? 0.2 : 1;
        if (access.stride == 1) {
            if (is_held) return access.is_aligned ? 0.1 * registers : 1.5 * registers;
            return access.is_aligned ? registers : 1.3 * registers;
        }
        if (access.stride < 1) return 2.5 * registers;
        if (access.stride <= 4 && access.stride == std::floor(access.stride)) return 1.6 * access.stride * registers;
        return 2.2 * nest.lanes;
    }

    double running(const Priced &priced) const {
        const Nest &nest = priced.nest;
        const int inner = priced.innermost();
        const double iterations = priced.member.repeats * nest.runs_of(inner);
        double operations = 0, loads = 0, stores = 0, streams = 0;
        for (const Arithmetic &part : priced.effort.arithmetic) {
            const bool is_vector = nest.lanes > 1 && (part.axes & bit(nest.across));
            operations += priced.runs_of(part.axes) *
                          std::max(part.operations, is_vector ? part.bytes * nest.lanes / cpu_.vector_bytes : 0);
        }
        for (const Access &access : priced.effort.loads) {
            loads += priced.runs_of(access.axes) * access.count * slots_for(access, nest);
            streams += access.count;
        }
        // Stores of neighbouring phases are interleaved into whole vectors.
        for (const Access &access : priced.effort.stores)
            stores += priced.runs_of(access.axes) * access.count * slots_for(access, nest) / (nest.guarded ? 2 : 1);

        const double arithmetic = operations * cpu_.operation, memory = loads * cpu_.load + stores * cpu_.store;
        double cycles = std::max(arithmetic, memory) + 0.4 * std::min(arithmetic, memory);
        const double instructions = (operations + loads) / iterations;
        cycles *= 1 + 0.3 * std::min(instructions / decoded_instructions, 2.0) + spilling(priced);
        cycles += instructions * cost_of_code;
        if (inner == std::ssize(nest.loops)) return cycles;
        cycles = std::max(cycles + 0.7 * iterations, iterations * latency(priced, nest.loops[inner]));
        return cycles + iterations / nest.loops[inner].trips * (cpu_.loop_entry + 0.3 * streams) * 1.5;
    }

    /// The share of time that goes to values that the registers cannot hold.
    double spilling(const Priced &priced) const {
        const Nest &nest = priced.nest;
        const double vector = registers_for(priced.node.bytes, nest.lanes);
        double live = vector, row = vector;
        for (const Unrolling &unrolling : nest.unrollings) {
            live *= unrolling.count;
            if (unrolling.axis == nest.across) row *= unrolling.count;
        }
        // Sums stay in registers beside a row of one operand and a value of the other.
        const int inner = priced.innermost();
        if (priced.stage.reads_itself &&
            (nest.method != Sweep || (inner < std::ssize(nest.loops) && nest.loops[inner].axis >= first_rvar))) {
            const double excess = live + row + 1 - cpu_.vector_registers;
            return excess > 0 ? 0.3 + 0.02 * excess : 0;
        }
        // What copies share stays live from one to the next, and there is more of it in a larger body.
        return 0.03 * std::log2(live) * (1 + std::min(priced.body.size / 60.0, 2.0));
    }

    /// The least time of an iteration that waits for the one before.
    static double latency(const Priced &priced, const Loop &loop) {
        if (!priced.stage.reads_itself || !llvm::is_contained(priced.stage.ordered_axes, loop.axis)) return 0;
        const bool is_float = priced.node.func->types[0].is_float();
        const bool is_in_memory = priced.effort.stores[0].axes & bit(loop.axis);
        const double steps = priced.nest.runs_of(0) / priced.nest.runs_of(priced.innermost());
        return steps * ((is_float ? 4 : 1) + (is_in_memory && priced.stage.is_histogram ? 0.5 : is_in_memory ? 6 : 0));
    }

    double footprint(const Priced &priced, int position) const {
        const Box box = priced.nest.box_inside(position, priced.box);
        double bytes =
            priced.stage.reads_itself ? 0 : bytes_in(over(priced.stage.stored, box), priced.node, cache_line / 2);
        for (const Read &read : priced.body.reads)
            bytes += std::min(bytes_in(over(read.coordinates, box), nodes_[read.callee], cache_line / 2),
                              read.calls * points_in(box.dimensions) * points_in(box.rvars) * cache_line);
        return bytes;
    }

    /// What a stage fetches again, because it has left a cache before the loops come back to it.
    double rereading(const Priced &priced) const {
        const Nest &nest = priced.nest;
        const int end = nest.at(Site::Tile) < 0 ? int(nest.loops.size()) : nest.at(Site::Tile);
        double outer = footprint(priced, end), cycles = 0;
        for (int position = end - 1; position >= 0 && outer > cpu_.first_cache / 4; position--) {
            const Loop &loop = nest.loops[position];
            if (!loop.is_rolled() || loop.trips == 1) continue;
            const double inner = footprint(priced, position);
            const double shared = std::max(inner * loop.trips - outer, 0.0);
            cycles += priced.member.repeats * nest.runs_of(position + 1) * shared * byte_price(inner);
            outer = inner;
        }
        return cycles;
    }

    /// A reduction in a patch streams through its operands anew for each patch.
    double restreaming(const Priced &priced) {
        const Spot &spot = structure_.design[priced.member.func].spot;
        if (priced.member.setting != Setting::Patch || priced.stage.ordered_axes.empty() || spot.site != Site::Point)
            return 0;
        llvm::SmallVector<std::pair<double, double>, 3> sizes; // For a patch, and for a row of them.
        double in_patch = 0, in_row = 0;
        for (const Read &read : priced.body.reads) {
            const Member *owner = layout_.find(read.callee);
            const auto row = layout_.read_at({spot.func, spot.stage, Site::Row}, read.callee);
            if (!row || (owner && owner->setting == Setting::Patch)) continue;
            const Region region = over(read.coordinates, priced.box);
            const double overhead =
                owner && !region.empty() && owner->region[0].extent() == region[0].extent() ? 0 : cache_line;
            const double bytes = bytes_in(region, nodes_[read.callee], overhead);
            sizes.emplace_back(bytes, bytes * points_in(*row) / points_in(region));
            in_patch += sizes.back().first;
            in_row += sizes.back().second;
        }
        double cycles = 0;
        for (const auto &[patch, row] : sizes) cycles += patch * byte_price(row > patch ? in_row : in_patch);
        return priced.member.repeats * cycles;
    }

    /// From a member to its consumers, through whichever cache still has its values.
    double passing_on(const Member &member) const {
        if (member.setting == Setting::Patch) return 0;
        const Spot &spot = structure_.design[member.func].spot;
        const int last_consumer = structure_.uses[member.func][0].func;
        double distance = member.stored_bytes;
        for (const Member &other : llvm::drop_begin(layout_.members)) {
            const bool is_between = other.func >= member.func && other.func <= last_consumer;
            if (structure_.design[other.func].spot == spot && (is_between || spot.site != Site::Tile))
                distance += other.stored_bytes;
        }
        const double bytes = member.repeats * points_in(member.region) * nodes_[member.func].bytes;
        const bool is_on_stack = llvm::all_of(member.region, [](const Span &span) { return span.is_steady; });
        const double allocation = is_on_stack || member.slides ? 0 : 4 * cpu_.loop_entry;
        return bytes * byte_price(distance) * double(1 + structure_.uses[member.func].size()) +
               member.repeats * (allocation + cpu_.loop_entry);
    }

    double traffic(int stage) {
        auto price_of_whole = [&](const Node &node) {
            const bool is_callers = node.func->argument >= 0;
            return is_callers ? cpu_.memory_byte : std::max(byte_price(3 * node.whole_bytes()), cpu_.last_cache_byte);
        };
        double cycles = 0;
        for (const auto &[func, bytes] : find_intakes(layout_, stage, stream_start)) {
            const double once = std::min(bytes, nodes_[func].whole_bytes());
            cycles += once * price_of_whole(nodes_[func]) + (bytes - once) * byte_price(nodes_[func].whole_bytes());
        }
        const Priced root(layout_, layout_.members[0], stage);
        const int tile = root.nest.at(Site::Tile) < 0 ? int(root.nest.loops.size()) : root.nest.at(Site::Tile);
        const Region stored = over(root.stage.stored, root.nest.box_inside(tile, root.box));
        // A line is read before it is written.
        return cycles +
               root.nest.runs_of(tile) * bytes_in(stored, root.node, stream_start) * 1.7 * price_of_whole(root.node);
    }

    double shared_out(double cycles, const Nest &nest) const {
        const double tasks = nest.trips_of(ir::LoopKind::Parallel), cores = cpu_.cores;
        if (tasks == 1) return cycles;
        // Cores differ in speed, so the last tasks end at different times.
        const double rounds = std::max(std::ceil(tasks / cores), tasks / cores + 0.4 * (1 - 1 / cores));
        return (cycles / tasks + cpu_.task) * rounds + cpu_.fork;
    }

    Layout &layout_;
    const Structure &structure_;
    const std::vector<Node> &nodes_;
    const Cpu &cpu_;
};

} // namespace

double cpu_cost(Layout &layout) {
    return CpuModel(layout).total();
}

} // namespace heddle::autoschedule
