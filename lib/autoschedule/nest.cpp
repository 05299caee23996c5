#include "autoschedule/nest.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace heddle::autoschedule {

using enum ir::LoopKind;

namespace {

constexpr int most_interleaved = 4; ///< Vectors, by a store.
constexpr int most_stored_steps = 4, most_dear_lanes = 256;
constexpr int most_copies = 64, most_unrolled_nodes = 6000, most_unrolled_steps = 16, most_nodes_in_steps = 600;

int copies_in(const Nest &nest) {
    return int(std::min(nest.trips_of(Unrolled), far));
}

/// On a CPU each lane of a dear copy may become code of its own, and LLVM takes minutes over very many.
bool has_too_many_lanes(const NestRequest &request, const Nest &nest, int steps) {
    const double copies = double(steps) * copies_in(nest);
    return request.stage.is_dear_to_unroll && !request.hardware.gpu.capability && copies > 1 &&
           copies * nest.lanes > most_dear_lanes;
}

Unrollings find_copies(const Nest &nest, const Box &box) {
    Unrollings copies;
    for (const Loop &loop : nest.loops) {
        if (loop.is_rolled() || llvm::any_of(copies, [&](const Unrolling &each) { return each.axis == loop.axis; }))
            continue;
        const Span &span = box[loop.axis];
        const int count = int(std::min(nest.patch_extent(loop.axis), far));
        if (count == span.extent() && span.is_fixed)
            copies.push_back({loop.axis, count, Unrolling::Kind::Whole, int64_t(span.min)});
        else
            copies.push_back(
                {loop.axis, count, nest.guarded & bit(loop.axis) ? Unrolling::Kind::Phased : Unrolling::Kind::Shifted});
    }
    llvm::sort(copies);
    return copies;
}

} // namespace

double Nest::runs_of(int position) const {
    double runs = 1;
    for (const Loop &loop : llvm::drop_begin(loops, position))
        if (loop.is_rolled() || loop.axis >= first_rvar) runs *= loop.kind == Vectorized ? 1 : loop.trips;
    return runs;
}

Box Nest::box_inside(int position, const Box &whole) const {
    Box box = whole;
    for (const Loop &outer : llvm::drop_begin(loops, position)) {
        if (outer.size > 0 && box[outer.axis].extent() == 1) continue;
        double covered = 1;
        for (const Loop &inner : llvm::ArrayRef(loops).take_front(position))
            if (inner.axis == outer.axis) covered *= inner.trips;
        const Span &all = whole[outer.axis];
        if (covered >= all.extent() && all.is_steady) continue;
        // In the middle, where no clamp is at work.
        covered = std::min(covered, all.extent());
        const bool is_in_phase = guarded & bit(outer.axis);
        const double middle = std::floor((all.extent() - covered) / 2);
        const double first = all.min + middle - (is_in_phase ? std::fmod(middle, covered) : 0);
        box[outer.axis] = {first, first + covered - 1, true, false, is_in_phase};
    }
    return box;
}

double Nest::patch_extent(int axis) const {
    double extent = 1;
    for (const Loop &loop : loops)
        if (loop.axis == axis && !loop.is_rolled()) extent *= loop.trips;
    return extent;
}

double Nest::trips_of(ir::LoopKind kind) const {
    double trips = 1;
    for (const Loop &loop : loops)
        if (loop.kind == kind) trips *= loop.trips;
    return trips;
}

double Nest::partial_results() const {
    double count = 1;
    for (const Loop &loop : loops)
        if (loop.axis >= first_rvar && (loop.kind == Parallel || loop.kind == GpuBlock)) count *= loop.trips;
    return count;
}

std::array<int, 2> Nest::threads() const {
    std::array<int, 2> extents{1, 1};
    size_t found = 0;
    for (const Loop &loop : loops)
        if (loop.kind == GpuThread) extents.at(loop.is_fused ? found - 1 : found++) *= int(loop.trips);
    return extents;
}

NestBuilder::NestBuilder(const NestRequest &request) : request(request) {
    const Stage &stage = request.stage;
    for (const auto &axes : {stage.free_axes, stage.ordered_axes})
        for (const int axis : axes) left_[axis] = request.box[axis].extent();
    const Box whole{request.node.whole, stage.domain};
    int passed = 0;
    for (const int axis : stage.free_axes) {
        const bool is_first = axis == stage.free_axes[0] && stage.free_axes.size() > 1;
        const bool is_wide =
            whole[axis].extent() > std::max(widest_channel, is_first ? request.choice.knobs[Channels] : 0);
        if (is_wide && nest.across < 0)
            nest.across = axis;
        else if (is_wide && nest.down < 0 && passed++ == request.choice.knobs[RowAxis])
            nest.down = axis;
        else
            others.push_back(axis);
    }
    nest.method = method_of(stage, request.choice);
}

void NestBuilder::push(int axis, int size, double trips, ir::LoopKind kind, char suffix) {
    const auto digit = llvm::count_if(nest.loops, [&](const Loop &loop) { return loop.axis == axis; });
    const Loop &loop = nest.loops.emplace_back(Loop{axis, size, int(digit), trips, kind, suffix});
    if (!loop.is_rolled() && !(kind == Unrolled && llvm::is_contained(marks_, Site::Step))) return;
    for (const Site site : marks_) nest.sites[size_t(site)] = int(nest.loops.size()) - 1;
    marks_.clear();
}

void NestBuilder::take(int axis, int size, ir::LoopKind kind, char suffix) {
    if (is_done(axis) || size <= 1) return;
    if (size == left(axis) && request.box[axis].is_steady && kind != Serial) return finish(axis, kind);
    push(axis, size, size, kind, suffix);
    left_[axis] = std::ceil(left_[axis] / size);
}

void NestBuilder::finish(int axis, ir::LoopKind kind) {
    if (is_done(axis)) return;
    push(axis, 0, left_[axis], kind, 0);
    left_[axis] = 1;
    done_ |= bit(axis);
}

void NestBuilder::unroll(int axis, int count) {
    if (is_done(axis) || count <= 1) return;
    const Span &span = request.box[axis];
    const int step = axis == nest.across ? nest.lanes : 1;
    if (count == span.extent() && span.is_fixed && step == 1)
        nest.unrollings.push_back({axis, count, Unrolling::Kind::Whole, int64_t(span.min)});
    else
        nest.unrollings.push_back({axis, count, Unrolling::Kind::Shifted, 0, step});
    take(axis, count, Unrolled, 'u');
}

/// Periods are unrolled, except that a long one across holds the lanes.
void NestBuilder::add_phases() {
    for (const int axis : {0, 1}) {
        const int period = request.body.periods[axis];
        if (period == 1 || (axis != nest.across && axis != nest.down)) continue;
        if (axis == nest.across && period > most_interleaved) {
            if (std::fmod(request.box[axis].min, period) != 0) continue;
            nest.period = period;
        } else {
            nest.unrollings.push_back({axis, period, Unrolling::Kind::Phased});
            take(axis, period, Unrolled, 'p');
        }
        nest.guarded |= bit(axis);
    }
}

void NestBuilder::add_patch(int lanes) {
    const auto &knobs = request.choice.knobs;
    if (knobs[Phases] && request.node.starts_fixed && request.stage.domain.empty()) add_phases();
    const size_t phases = nest.loops.size();
    // A patch that is wider than a region of unknown size takes the slow path, with masks.
    const bool must_fit =
        request.setting <= Setting::GpuRoot && nest.across >= 0 && !request.box[nest.across].is_steady;
    while (lanes > 1 && (must_fit ? lanes > left(nest.across) : lanes >= 2 * left(nest.across))) lanes /= 2;
    const double room = must_fit ? std::floor(left(nest.across) / lanes) : far;
    nest.lanes = lanes = nest.period > 1 ? std::gcd(lanes, nest.period) : lanes;
    take(nest.across, lanes, Vectorized, 'v');
    if (phases > 0 && lanes > 1) std::rotate(nest.loops.begin(), nest.loops.end() - 1, nest.loops.end());
    // On a GPU, threads make up the rest of the period.
    const int vectors =
        knobs[Vectors] * (request.setting == Setting::CpuRoot && nest.period > 1 ? nest.period / lanes : 1);

    for (const int axis : others)
        if (left(axis) <= knobs[Channels]) unroll(axis, int(left(axis)));
    unroll(nest.across, int(std::min({double(vectors), room, left(nest.across)})));
    unroll(nest.down, int(std::min<double>(knobs[Rows], left(nest.down))));
    check_size();
}

void NestBuilder::check_size() {
    const int copies = copies_in(nest), lanes = request.hardware.gpu.capability ? std::max(nest.lanes / 2, 1) : 1;
    nest.is_feasible &= copies * lanes == 1 ||
                        (copies <= most_copies && int64_t{copies} * lanes * request.body.size <= most_unrolled_nodes);
    nest.is_feasible &= !has_too_many_lanes(request, nest, 1);
}

void NestBuilder::add_whole_patch(int lanes) {
    nest.lanes = int(std::min<double>(lanes, left(nest.across)));
    take(nest.across, nest.lanes, Vectorized, 'v');
    for (const int axis : request.stage.free_axes) {
        if (left(axis) > most_copies) nest.is_feasible = false;
        if (!nest.is_feasible) return;
        unroll(axis, int(left(axis)));
    }
    check_size();
}

void NestBuilder::add_rvars() {
    const auto &axes = request.stage.ordered_axes;
    if (axes.empty()) return;
    mark(Site::Step);
    const double steps = left(axes[0]);
    const bool is_short = nest.method == Accumulate && request.box[axes[0]].is_steady && steps <= most_unrolled_steps &&
                          steps * copies_in(nest) * request.body.size <= most_nodes_in_steps &&
                          !has_too_many_lanes(request, nest, int(steps));
    if (is_short) finish(axes[0], Unrolled);
    int room = nest.method == Accumulate ? request.choice.knobs[Steps] : 0;
    // Steps that each store to a place of their own gain little more, and LLVM orders long runs of them badly.
    if (request.setting < Setting::GpuRoot && !llvm::all_of(request.stage.source->is_pure, std::identity()))
        room = std::min(room, most_stored_steps);
    while (room > 1 && (double(room) * copies_in(nest) * request.body.size > most_unrolled_nodes ||
                        has_too_many_lanes(request, nest, room)))
        room /= 2;
    for (const int axis : axes) {
        const int count = int(std::min<double>(room, left(axis)));
        take(axis, count, Unrolled, 'u');
        room = is_done(axis) ? room / std::max(count, 1) : 0;
        finish(axis);
    }
}

llvm::ArrayRef<int> NestBuilder::add_rvars_in_parts(double parts) {
    const llvm::ArrayRef<int> axes = request.stage.ordered_axes;
    size_t first = axes.size() - 1;
    for (; first > 0 && 2 * left(axes[first]) < parts && !is_done(axes[first - 1]); first--) parts /= left(axes[first]);
    for (const int axis : axes.take_front(first)) finish(axis);
    take(axes[first], int(std::ceil(left(axes[first]) / parts)), Serial, 'i');
    nest.is_feasible &= !is_done(axes[first]);
    return axes.drop_front(first);
}

int NestBuilder::even_part(int axis, double wanted) const {
    const double parts = std::max(1.0, std::round(left(axis) / std::max(wanted, 1.0)));
    return int(std::ceil(left(axis) / parts));
}

Nest make_nest(const NestRequest &request) {
    NestBuilder builder(request);
    const bool is_on_gpu = request.setting >= Setting::GpuRoot;
    if (request.setting == Setting::Patch) {
        builder.nest.is_feasible = builder.nest.method == Accumulate;
        builder.add_whole_patch(lanes_of(request.stage, request.choice));
        builder.add_rvars();
        builder.mark(Site::Point);
    } else {
        is_on_gpu ? shape_for_gpu(builder) : shape_for_cpu(builder);
    }
    for (const auto &axes : {request.stage.ordered_axes, request.stage.free_axes})
        for (const int axis : axes) builder.finish(axis);
    if (request.hardware.gpu.capability) builder.nest.copies = find_copies(builder.nest, request.box);
    return std::move(builder.nest);
}

} // namespace heddle::autoschedule
