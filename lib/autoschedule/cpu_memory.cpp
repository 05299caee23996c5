#include "autoschedule/cpu_memory.h"

#include "autoschedule/cost.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace heddle::autoschedule {

namespace {

constexpr double page = 4096;
constexpr double merged_byte = 0.2;  ///< Of partial results, which one core merges while the others wait.
constexpr double stream_start = 256; ///< The bytes' worth of time that a prefetcher takes to pick up a row.

/// What a stage covers before it moves along its rows.
Box step_across(const Priced &priced) {
    const Nest &nest = priced.nest;
    const Loop *across = llvm::find_if(
        nest.loops, [&](const Loop &loop) { return loop.is_rolled() && loop.axis < first_rvar && loop.trips > 1; });
    return nest.box_inside(int(across - nest.loops.begin()), priced.box);
}

double rows_in(const Region &region) {
    return region.empty() ? 1 : points_in(region) / region[0].extent();
}

/// A prefetcher follows only so many rows.
double crowding(double rows) {
    return 1 + 0.45 * std::min(std::log2(1 + rows * rows / 300), 2.5);
}

class MemoryModel {
public:
    explicit MemoryModel(Layout &layout)
        : layout_(layout), structure_(layout.structure), nodes_(structure_.space.graph.nodes),
          cpu_(structure_.space.hardware.cpu) {}

    double total(int root_stage) {
        double cycles = traffic(root_stage) + rereading(Priced(layout_, layout_.members[0], root_stage));
        for (const Member &member : llvm::drop_begin(layout_.members)) {
            if (layout_.root_stage_of(member) != root_stage) continue;
            cycles += passing_on(member);
            for (int stage = 0; stage < std::ssize(member.nests); stage++)
                if (const Priced priced(layout_, member, stage); !priced.stage.does_nothing)
                    cycles += rereading(priced) + restreaming(priced);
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

    /// The room that a region takes in a cache. Rows that lie a power of two apart compete for few of its sets.
    double room_for(int func, const Region &region) const {
        const Node &node = nodes_[func];
        const Member *owner = layout_.find(func);
        if (region.empty()) return node.bytes;
        const auto pitch = uint64_t((owner ? owner->region : node.whole)[0].extent()) * node.bytes;
        const double spacing = std::min(double(pitch & -pitch), page);
        return rows_in(region) * std::max(region[0].extent() * node.bytes, spacing);
    }

    struct Footprint {
        double bytes = 0, room = 0;
    };

    Footprint footprint(const Priced &priced, int position) const {
        const Box box = priced.nest.box_inside(position, priced.box);
        Footprint total;
        auto add = [&](int func, const Reaches &coordinates, double most_lines) {
            const Region region = over(coordinates, box);
            const double bytes = bytes_in(region, nodes_[func], cache_line / 2), most = most_lines * cache_line;
            total.bytes += std::min(bytes, most);
            total.room += bytes > most ? most : std::max(bytes, room_for(func, region));
        };
        if (!priced.stage.reads_itself) add(priced.member.func, priced.stage.stored, infeasible);
        for (const Read &read : priced.body.reads)
            add(read.callee, read.coordinates, read.calls * points_in(box.dimensions) * points_in(box.rvars));
        return total;
    }

    /// What a stage fetches again, because it has left a cache before the loops come back to it.
    double rereading(const Priced &priced) const {
        const Nest &nest = priced.nest;
        const int end = nest.at(Site::Tile) < 0 ? int(nest.loops.size()) : nest.at(Site::Tile);
        double outer = footprint(priced, end).bytes, cycles = 0;
        for (int position = end - 1; position >= 0 && outer > cpu_.first_cache / 4; position--) {
            const Loop &loop = nest.loops[position];
            if (!loop.is_rolled() || loop.trips == 1) continue;
            const auto [inner, room] = footprint(priced, position);
            const double shared = std::max(inner * loop.trips - outer, 0.0);
            cycles += priced.member.repeats * nest.runs_of(position + 1) * shared * byte_price(room);
            outer = inner;
        }
        return cycles;
    }

    /// What a patch at `spot` reads from memory, itself or through Funcs that are held in registers.
    llvm::SmallVector<std::pair<int, Region>, 3> operands_of(const Priced &priced, const Spot &spot) {
        llvm::SmallVector<std::pair<int, Region>, 3> operands;
        llvm::SmallSetVector<int, 8> indirect;
        auto is_held = [&](int func) {
            const Member *owner = layout_.find(func);
            return owner && owner->setting == Setting::Patch;
        };
        for (const Read &read : priced.body.reads) {
            if (!is_held(read.callee))
                operands.emplace_back(read.callee, over(read.coordinates, priced.box));
            else if (read.callee != priced.member.func)
                indirect.insert(read.callee);
        }
        for (size_t next = 0; next < indirect.size(); next++) {
            const int func = indirect[next];
            if (is_held(func)) {
                for (const Body &body : structure_.expansions[func]->stages)
                    for (const Read &read : body.reads) indirect.insert(read.callee);
            } else if (const auto region = layout_.read_at(spot, func)) {
                operands.emplace_back(func, *region);
            }
        }
        return operands;
    }

    /// A reduction in a consumer's patch or row streams through its operands anew for each.
    double restreaming(const Priced &priced) {
        const Spot &spot = structure_.design[priced.member.func].spot;
        if (priced.stage.ordered_axes.empty() || (spot.site != Site::Point && spot.site != Site::Row)) return 0;
        const Spot outer{spot.func, spot.stage, spot.site == Site::Point ? Site::Row : Site::Tile};
        llvm::SmallVector<std::pair<double, double>, 3> sizes; // For one time, and for the loop around it.
        double in_patch = 0, in_row = 0;
        for (const auto &[func, region] : operands_of(priced, spot)) {
            const Member *owner = layout_.find(func);
            const auto row = layout_.read_at(outer, func);
            if (!row) continue;
            const double overhead =
                owner && !region.empty() && owner->region[0].extent() == region[0].extent() ? 0 : cache_line;
            const double bytes = bytes_in(region, nodes_[func], overhead);
            sizes.emplace_back(bytes, bytes * points_in(*row) / points_in(region));
            in_patch += sizes.back().first;
            in_row += sizes.back().second;
        }
        double cycles = 0;
        for (const auto &[patch, row] : sizes)
            if (spot.site == Site::Point || row <= patch) cycles += patch * byte_price(row > patch ? in_row : in_patch);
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

    /// The most rows of a Func that any loop of the group walks along together.
    double open_rows(int func) const {
        double most = 0;
        for (const auto [consumer, stage] : structure_.uses[func]) {
            const Member *member = layout_.find(consumer);
            if (!member) continue;
            const Priced priced(layout_, *member, stage);
            const Box patch = step_across(priced);
            const double copies = points_in(patch.dimensions) * points_in(patch.rvars) / priced.nest.lanes;
            double rows = 0;
            for (const Read &read : priced.body.reads) {
                const Region region = read.callee == func ? over(read.coordinates, patch) : Region();
                if (!region.empty()) rows += std::min(read.calls * copies, rows_in(region));
            }
            most = std::max(most, rows);
        }
        return most;
    }

    /// How many stages go through a tile's worth of the Func, one after another.
    double passes_over(int func) const {
        return double(llvm::count_if(structure_.uses[func], [&](const Structure::Use &use) {
            return layout_.find(use.func) && structure_.design[use.func].spot.site == Site::Tile;
        }));
    }

    double traffic(int stage) {
        const Priced root(layout_, layout_.members[0], stage);
        const int tile = root.nest.at(Site::Tile) < 0 ? int(root.nest.loops.size()) : root.nest.at(Site::Tile);
        auto price_of_whole = [&](const Node &node) {
            const bool is_callers = node.func->argument >= 0;
            return is_callers ? cpu_.memory_byte : std::max(byte_price(3 * node.whole_bytes()), cpu_.last_cache_byte);
        };
        double cycles = 0;
        for (const auto &[func, bytes] : find_intakes(layout_, stage, stream_start)) {
            const double once = std::min(bytes, nodes_[func].whole_bytes());
            cycles += once * price_of_whole(nodes_[func]) * crowding(open_rows(func)) +
                      (bytes - once) * byte_price(nodes_[func].whole_bytes());
            cycles += std::max(passes_over(func) - 1, 0.0) * bytes * byte_price(bytes / root.nest.runs_of(tile));
        }
        const Region stored = over(root.stage.stored, root.nest.box_inside(tile, root.box));
        const Region patch = over(root.stage.stored, step_across(root));
        if (const double parts = root.nest.partial_results(); parts > 1)
            cycles += parts * root.node.whole_bytes() * (cpu_.last_cache_byte + cpu_.cores * merged_byte);
        // A line is read before it is written.
        return cycles + root.nest.runs_of(tile) * bytes_in(stored, root.node, stream_start) * 1.7 *
                            price_of_whole(root.node) * crowding(rows_in(patch));
    }

    Layout &layout_;
    const Structure &structure_;
    const std::vector<Node> &nodes_;
    const Cpu &cpu_;
};

} // namespace

double memory_cycles(Layout &layout, int root_stage) {
    return MemoryModel(layout).total(root_stage);
}

} // namespace heddle::autoschedule
