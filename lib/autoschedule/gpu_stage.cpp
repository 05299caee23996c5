#include "autoschedule/gpu_stage.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <numeric>

namespace heddle::autoschedule {

using enum ir::LoopKind;

namespace {

constexpr double warp_size = plan::warp_size;
constexpr double longest_vector_step = 4; ///< Up to this, the compiler loads whole vectors and picks from them.
constexpr double most_stored_words = 64;
constexpr Axes all_axes = ~Axes{0};

bool is_repeating(const Loop &loop) {
    return loop.is_rolled() && loop.trips > 1;
}

double words_in(const ThreadAccess &access) {
    return access.count * std::ceil(access.bytes / 4.0);
}

} // namespace

Home Homes::of(int func) const {
    const Member *owner = layout.find(func);
    if (!owner) return Home::Global;
    if (owner == layout.members.data()) return root_is_shared ? Home::Shared : Home::Global;
    return !owner->is_in_thread ? Home::Shared : local.contains(func) ? Home::Local : Home::Registers;
}

GpuStage::GpuStage(const Layout &layout, const Member &member, int stage, double blocks, int block_width)
    : member(member), node(layout.structure.space.graph.nodes[member.func]), stage(node.stages[stage]),
      nest(member.nests[stage]), layout_(layout), gpu_(layout.structure.space.hardware.gpu),
      effort_(layout.structure.space.bodies.thread_effort(member.func, stage, layout.structure.body(member.func, stage),
                                                          nest.copies)),
      warp_(layout, member, stage, block_width), block_width_(block_width),
      visits_(member.repeats / blocks / warp_.threaded().trips_of(GpuThread)) {}

double GpuStage::warps() const {
    // A stage that is narrower than the block leaves idle lanes in each row.
    const auto [width, height] = warp_.threaded().threads();
    const double straddling = std::fmod(block_width_, warp_size) == 0 ? 0 : 0.5;
    return std::min(std::ceil((block_width_ * (height - 1) + width) / warp_size),
                    height * (std::ceil(width / warp_size) + straddling));
}

double GpuStage::runs_of(Axes axes) const {
    double runs = visits_;
    bool is_inside = false;
    for (const Loop &loop : nest.loops) {
        if (!loop.is_rolled()) continue;
        is_inside |= (axes & bit(loop.axis)) || loop.kind != Serial;
        if (is_inside) runs *= loop.trips;
    }
    return runs;
}

void GpuStage::find_local_arrays(Homes &homes) const {
    const bool knows_phases = layout_.structure.space.graph.nodes[layout_.members[0].func].starts_fixed;
    for (const ThreadAccess &access : llvm::concat<const ThreadAccess>(effort_.loads, effort_.stores)) {
        const Member *owner = layout_.find(access.func);
        if (!owner || !owner->is_in_thread) continue;
        const Spot &spot = layout_.structure.design[access.func].spot;
        const size_t inside = spot.func == member.func ? nest.at(spot.site) : nest.loops.size();
        Axes rolled = 0;
        for (const Loop &loop : llvm::ArrayRef(nest.loops).take_front(inside))
            if (loop.kind == Serial && loop.trips > 1) rolled |= bit(loop.axis);
        auto varies = [&](const Reach::Slope &slope) {
            return (rolled & bit(slope.axis)) || (slope.step != std::floor(slope.step) && !knows_phases);
        };
        for (const auto [reach, span] : llvm::zip_equal(access.coordinates, owner->region))
            if (span.extent() > 1 && (reach.scrambled || reach.is_clamped() || llvm::any_of(reach.slopes, varies)))
                homes.local.insert(access.func);
    }
}

const Region &GpuStage::storage_of(int func) const {
    const Member *owner = layout_.find(func);
    return owner ? owner->region : layout_.structure.space.graph.nodes[func].whole;
}

GpuStage::Vectors GpuStage::vectors_in(const ThreadAccess &access, Home home) const {
    if (access.coordinates.empty() || access.coordinates[0].scrambled || access.coordinates[0].inexact) return {};
    const Reach &first = access.coordinates[0];
    const Region &storage = storage_of(access.func);
    const double most = double(widest_gpu_access) / access.bytes, pitch = storage.size() > 1 ? storage[0].extent() : 0;
    // LLVM joins neighbours where it sees their alignment, as it does in shared memory.
    if (home == Home::Shared) {
        const int64_t run = std::bit_floor(unsigned(std::min(most, double(access.count) / access.rows)));
        return {first.is_clamped() ? 0 : gpu_.shared_vectors,
                double(warp_.alignment(access, int(std::gcd(run, int64_t(pitch)))))};
    }
    const double step = std::abs(first.step_along(nest.across));
    const bool is_even = step >= 1 && step <= longest_vector_step && step == std::floor(step);
    const bool is_argument = layout_.structure.space.graph.nodes[access.func].func->argument >= 0;
    if (nest.lanes == 1 || !is_even || (first.slopes.size() > 1 && step == 1) ||
        (is_argument && std::fmod(pitch, 2) != 0))
        return {};
    const double inside = std::min(1.0, nest.patch_extent(nest.across) * step / (first.high - first.low + 1));
    return {inside * (first.is_clamped() ? gpu_.clamped_vectors : 1), std::min(nest.lanes * step, most)};
}

void GpuStage::add_requests(Work &work, const ThreadAccess &access, Home home, bool is_load, double count,
                            double width) const {
    if (count == 0) return;
    const Region &storage = storage_of(access.func);
    const Footprint footprint = warp_.footprint(access, storage, int(width) * access.bytes);
    const bool is_atomic = access.func == member.func && nest.is_atomic();
    const double requests = runs_of(access.axes) * count;
    if (home == Home::Local) {
        // The lanes' arrays are interleaved, so each index that they use has a line of its own.
        const double lines = access.depth > 0 ? std::min(footprint.places, points_in(storage)) : 1;
        work.passes += requests * (lines + 1) * gpu_.local_pass;
    } else if (home == Home::Shared) {
        work.passes += requests * footprint.passes * (is_atomic ? gpu_.shared_atomic : gpu_.shared_pass);
    } else {
        const double least = std::ceil(footprint.places * width * access.bytes / line_bytes);
        const double share = footprint.is_guess && is_load ? gpu_.scattered : 1;
        const double extra =
            std::max((footprint.passes - least) * gpu_.conflict, (footprint.lines - least) * gpu_.line);
        work.passes += requests * (least * gpu_.global_pass + share * extra);
        (is_load ? work.loaded : work.stored) += requests * share * footprint.sectors * (is_atomic ? gpu_.atomic : 1);
        if (is_load) work.lines += share * footprint.lines * std::min<double>(count, access.rows);
    }
}

double GpuStage::add_access(Work &work, const ThreadAccess &access, Home home, bool is_load) const {
    if (home == Home::Registers || (is_load && access.func == member.func && nest.is_atomic())) return 0;
    const auto [share, width] = vectors_in(access, home);
    const double vectors = access.count * share / width, scalars = access.count * (1 - share);
    add_requests(work, access, home, is_load, vectors, width);
    add_requests(work, access, home, is_load, scalars, 1);
    const double code = (vectors + scalars) * gpu_.request + (home == Home::Global ? access.rows * gpu_.address : 0);
    work.instructions += runs_of(access.axes) * code;
    work.code += code;
    return vectors + scalars;
}

Work GpuStage::work(const Homes &homes) const {
    Work work;
    for (const ThreadArithmetic &part : effort_.arithmetic) {
        const double code = std::inner_product(part.counts.begin(), part.counts.end(), gpu_.instructions.begin(), 0.0);
        work.instructions += runs_of(part.axes) * code;
        work.code += code;
    }
    if (nest.method == Spread || nest.method == SpreadWide) work.instructions += gpu_.merge * runs_of(0);

    // The loads of one iteration are in flight together, as far as there is room for them.
    double loaded_words = 0, stored_words = 0, addresses = 0, requests = 0;
    for (const ThreadAccess &access : effort_.loads) {
        const Home home = homes.of(access.func);
        const double count = add_access(work, access, home, true);
        if (count > 0) loaded_words += words_in(access);
        if (count == 0 || home != Home::Global) continue;
        work.waits = std::max(work.waits, runs_of(access.axes) * (1 + access.depth * gpu_.dependent_wait));
        requests += runs_of(access.axes) * count;
        addresses += access.rows;
    }
    for (const ThreadAccess &access : effort_.stores) {
        add_access(work, access, homes.of(access.func), false);
        stored_words += words_in(access);
    }
    if (const Loop *inner = llvm::find_if(nest.loops, is_repeating); inner != nest.loops.end() && inner->kind == Serial)
        work.instructions += runs_of(all_axes) * gpu_.iteration;
    else
        work.waits *= member.is_in_thread ? gpu_.merged_wait : gpu_.straight_wait;
    work.waits += requests * gpu_.wait_of_request;
    work.registers = std::min(loaded_words + addresses, gpu_.most_loaded) * gpu_.loaded_register +
                     std::min(stored_words, most_stored_words) * gpu_.stored_register;
    return work;
}

} // namespace heddle::autoschedule
