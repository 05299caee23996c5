#include "autoschedule/warp.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace heddle::autoschedule {

namespace {

constexpr int lanes = plan::warp_size, banks = 32, word_bytes = 4;
/// How far apart lanes are taken to point, where the data moves a coordinate and where it decides it.
constexpr double usual_displacement = 4, usual_scatter = 64;

/// A little of each lane's position, mixed so that no stride shows.
int64_t scatter(uint32_t position, double range) {
    return int64_t((position * 0x9e3779b1u >> 16) % uint32_t(range));
}

Footprint footprint_of(std::array<int64_t, lanes> addresses, int bytes) {
    if (!std::ranges::is_sorted(addresses)) std::ranges::sort(addresses);
    Footprint footprint;
    std::array<int, banks> in_bank{};
    int64_t last_word = -1, last_address = -1;
    for (const int64_t each : addresses) {
        const int64_t address = each - addresses[0];
        footprint.places += address != std::exchange(last_address, address);
        for (int64_t word = std::max(address / word_bytes, last_word + 1); word * word_bytes < address + bytes;
             word++) {
            auto starts = [&](int size) {
                return last_word < 0 || word * word_bytes / size != last_word * word_bytes / size;
            };
            footprint.lines += starts(line_bytes);
            footprint.sectors += starts(sector_bytes);
            footprint.passes = std::max<double>(footprint.passes, ++in_bank[word % banks]);
            last_word = word;
        }
    }
    return footprint;
}

} // namespace

double Warp::Motion::step_of(const Reach &coordinate) const {
    double total = 0;
    for (const auto &[axis, step] : steps) total += step * coordinate.step_along(axis);
    return total;
}

bool Warp::Motion::scrambles(const Reach &coordinate) const {
    auto moves = [&](const Reach::Slope &slope) { return (coordinate.scrambled & bit(slope.axis)) != 0; };
    auto is_scrambled = [&](const Reach::Slope &slope) { return (scrambled & bit(slope.axis)) != 0; };
    return (coordinate.scrambled & scrambled) || llvm::any_of(steps, moves) ||
           llvm::any_of(coordinate.slopes, is_scrambled);
}

Warp::Warp(const Layout &layout, const Member &member, int stage, int block_width) : threaded_(&member.nests[stage]) {
    if (!member.is_in_thread) {
        const std::array<int, 2> extents = threaded_->threads();
        int dimension = -1, inner = 1;
        uint32_t weight = 1;
        for (const Loop &loop : threaded_->loops) {
            if (loop.kind != ir::LoopKind::GpuThread) continue;
            if (!loop.is_fused) std::tie(dimension, inner) = std::pair(dimension + 1, 1);
            double step = 1;
            for (const Loop &lower : threaded_->loops)
                if (lower.axis == loop.axis && lower.digit < loop.digit) step *= lower.trips;
            Motion motion{.weight = weight, .steps = {{loop.axis, step}}};
            // An idle lane adds nothing, and neither does one that repeats the last.
            for (int lane = 0; lane < lanes; lane++)
                motion.thread_of[lane] =
                    std::min(dimension ? lane / block_width : lane % block_width, extents[dimension] - 1) / inner %
                    int(loop.trips);
            if (llvm::any_of(motion.thread_of, std::identity())) motions_.push_back(std::move(motion));
            inner *= int(loop.trips);
            weight *= int(loop.trips);
        }
        return;
    }
    // Its region moves with what its first consumer reads.
    const auto [consumer, consumer_stage] = layout.structure.uses[member.func][0];
    const Reads &reads = layout.structure.body(consumer, consumer_stage).reads;
    const Read &read = *llvm::find_if(reads, [&](const Read &each) { return each.callee == member.func; });
    *this = Warp(layout, *layout.find(consumer), consumer_stage, block_width);
    for (Motion &motion : motions_) {
        Motion own{motion.weight, motion.thread_of};
        for (const auto [d, coordinate] : llvm::enumerate(read.coordinates)) {
            if (const double step = motion.step_of(coordinate); step != 0) own.steps.push_back({int(d), step});
            if (motion.scrambles(coordinate) && member.region[d].extent() == 1) own.scrambled |= bit(int(d));
        }
        motion = std::move(own);
    }
}

int Warp::alignment(const ThreadAccess &access, int most) const {
    for (const Motion &motion : motions_) {
        const double step = motion.step_of(access.coordinates[0]);
        if (motion.scrambles(access.coordinates[0]) || step != std::floor(step)) return 1;
        most = int(std::gcd(int64_t{most}, int64_t(step)));
    }
    return most;
}

Footprint Warp::footprint(const ThreadAccess &access, const Region &storage, int bytes) const {
    std::array<int64_t, lanes> addresses{};
    bool is_guess = false;
    int64_t pitch = access.bytes;
    for (const auto [d, coordinate] : llvm::enumerate(access.coordinates)) {
        const double extent = d < storage.size() ? std::min(storage[d].extent(), double(1 << 14)) : 1;
        const int64_t stride = std::exchange(pitch, int64_t(std::min(double(pitch) * extent, far)));
        std::array<float, lanes> offsets{};
        std::array<uint32_t, lanes> positions{};
        bool moves = false, is_scrambled = false;
        for (const Motion &motion : motions_) {
            const auto step = float(std::clamp(motion.step_of(coordinate), -1e6, 1e6));
            const uint32_t weight = motion.scrambles(coordinate) ? motion.weight : 0;
            if (step == 0 && weight == 0) continue;
            moves = true;
            is_scrambled |= weight > 0;
            is_guess |= weight > 0 && access.depth > 0;
            for (int lane = 0; lane < lanes; lane++) {
                offsets[lane] += step * float(motion.thread_of[lane]);
                positions[lane] += weight * motion.thread_of[lane];
            }
        }
        const double most = coordinate.slopes.empty() || coordinate.scrambled == 0 ? usual_scatter : usual_displacement;
        const double range =
            std::clamp(coordinate.scrambled ? coordinate.high - coordinate.low + 1 : extent, 1.0, most);
        for (int lane = 0; lane < lanes && moves; lane++)
            addresses[lane] += stride * (int64_t(offsets[lane]) + (is_scrambled ? scatter(positions[lane], range) : 0));
    }

    Footprint footprint = footprint_of(addresses, bytes);
    footprint.is_guess = is_guess;
    return footprint;
}

} // namespace heddle::autoschedule
