#include "fuzz/loop_nest.h"

#include <fmt/core.h>

namespace heddle::fuzz {
namespace {

constexpr int most_lanes = 64;
constexpr int most_unrolled = 8;

bool is_one_of(LoopKind kind, std::initializer_list<LoopKind> kinds) {
    return std::ranges::find(kinds, kind) != kinds.end();
}

class StageDrawer {
public:
    StageDrawer(Random &random, const DrawOptions &options, Case &c, const StageSite &site)
        : random_(random), options_(options), case_(c), site_(site),
          definition_(c.funcs[site.func].stages[site.stage]) {
        for (int d = 0; d < static_cast<int>(definition_.domain.extents.size()); d++) {
            const Term &extent = definition_.domain.extents[d];
            loops_.push_back({.func = site.func,
                              .name = reduction_variable_name(unwrapped(c, site.func), site.stage, d),
                              .is_reduction = true,
                              .extent = extent.form == Form::Const ? static_cast<int>(extent.value) : 0});
        }
        for (int d = 0; d < static_cast<int>(definition_.coordinates.size()); d++) {
            if (!definition_.is_pure_in(d)) continue;
            loops_.push_back({site.func, variable_name(d)});
            loops_.back().step[d] = 1;
        }
    }

    Path draw() {
        struct Choice {
            int weight;
            void (StageDrawer::*draw)();
        };
        static constexpr Choice reshapings[] = {
            {10, &StageDrawer::split},  {1, &StageDrawer::split_by_parameter},
            {5, &StageDrawer::tile},    {3, &StageDrawer::fuse},
            {6, &StageDrawer::reorder},
        };
        static constexpr Choice markings[] = {
            {5, &StageDrawer::vectorize}, {3, &StageDrawer::unroll}, {3, &StageDrawer::parallel}};

        if (loops_.empty()) return site_.enclosing;
        if (can_rfactor() && random_.percent(40)) {
            rfactor();
            return {};
        }
        free_reduction_variables();
        if (site_.role == GpuRole::None) {
            for (int n = random_.one_of({0, 0, 1, 1, 2, 2, 3, 4}); n > 0; n--)
                (this->*random_.weighted(reshapings).draw)();
        } else if (site_.role == GpuRole::InBlock || random_.percent(60) || !gpu_tile()) {
            if (random_.percent(10)) fuse();
            map_to_gpu();
        }
        for (int n = random_.one_of({0, 1, 1, 2, 2, 3}); n > 0; n--) (this->*random_.weighted(markings).draw)();
        return path_to(0);
    }

private:
    // Directives that reshape the nest. Each does nothing if it finds no loops that suit it.

    void split() {
        const int i = random_.below(loops_.size());
        split_loop(i, random_.one_of({1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 8, 16}));
    }

    void split_by_parameter() {
        const int i = random_.below(loops_.size());
        const Term factor{Form::Add, ir::int32_type, {{Form::Param, ir::int32_type, {}, count_parameter}, number(1)}};
        Directive directive = start("split", {loops_[i].name});
        directive.values = {factor};
        directive.option = random_.one_of({"", "GuardWithIf"});
        const int most = 5;
        divide(i, most, fresh_name(loops_[i]), fresh_name(loops_[i], 1), directive);
        loops_[i].extent = loops_[i + 1].extent = 0;
        directive.loops.insert(directive.loops.end(), {loops_[i + 1].name, loops_[i].name});
        case_.schedule.push_back(directive);
    }

    void tile() {
        const int i = pick([&](int j) { return are_pure(j, 2); });
        if (i >= 0) tile_loops("tile", i, {random_.one_of({2, 3, 4, 8}), random_.one_of({1, 2, 3, 4})});
    }

    void fuse() {
        const int i =
            pick([&](int j) { return j + 1 < size() && loops_[j].is_reduction == loops_[j + 1].is_reduction; });
        if (i < 0) return;
        Loop &inner = loops_[i];
        const Loop &outer = loops_[i + 1];
        const std::string name = fresh_name(inner);
        case_.schedule.push_back(start("fuse", {inner.name, outer.name, name}));
        inner.name = name;
        inner.is_original = false;
        inner.is_fused = true;
        inner.extent *= outer.extent;
        for (int d = 0; d < 3; d++) inner.step[d] += outer.step[d];
        loops_.erase(loops_.begin() + i + 1);
    }

    void reorder() {
        std::vector<Loop> order = loops_;
        random_.shuffle(order);
        if (!may_swap_reductions()) {
            auto next = loops_.begin();
            for (Loop &loop : order) {
                if (!loop.is_reduction) continue;
                while (!next->is_reduction) ++next;
                loop = *next++;
            }
        }
        set_order(order);
    }

    // Directives that say how a loop runs.

    void vectorize() {
        const auto suits = [&](int j) {
            const Path outer = path_to(j + 1);
            const bool is_shared =
                has_kind(outer, {LoopKind::Block}) && !has_kind(outer, {LoopKind::Thread, LoopKind::Lane});
            return is_free(j) && !is_shared && !holds_concurrent_loops(j);
        };
        int i = pick(suits);
        if (i < 0) return;
        if (random_.percent(65)) {
            for (i = 0; !suits(i);) i++;
        }
        const int room = most_lanes / extent_of_all(LoopKind::Vectorized);
        mark("vectorize", i, LoopKind::Vectorized, random_.one_of({2, 3, 4, 4, 4, 5, 7, 8, 8, 16, 32}), room);
    }

    void unroll() {
        const int i = pick([&](int j) { return is_plain(j) && !holds_concurrent_loops(j); });
        const int room = most_unrolled / extent_of_all(LoopKind::Unrolled);
        if (i >= 0) mark("unroll", i, LoopKind::Unrolled, random_.between(2, 4), room);
    }

    void parallel() {
        if (has_kind(path_to(0), {LoopKind::Block})) return;
        const auto is_merged_vector = [](const Loop &loop) {
            return loop.is_reduction && loop.kind == LoopKind::Vectorized;
        };
        const int i =
            pick([&](int j) { return is_free(j) && std::none_of(loops_.begin() + j, loops_.end(), is_merged_vector); });
        if (i < 0) return;
        Directive directive = start("parallel", {loops_[i].name});
        if (random_.percent(30)) {
            const int task_size = random_.between(2, 5);
            directive.values = {number(task_size)};
            directive.option = draw_tail(i, 1);
            divide(i, task_size, loops_[i].name, "", directive);
            loops_[i + 1].kind = LoopKind::Parallel;
        } else {
            loops_[i].kind = LoopKind::Parallel;
        }
        case_.schedule.push_back(directive);
    }

    // GPU directives.

    bool gpu_tile() {
        const int first = static_cast<int>(definition_.domain.extents.size());
        if (first == size()) return false;
        std::vector<int> factors;
        for (int axis = 0, count = random_.between(1, size() - first); axis < count; axis++) {
            factors.push_back(thread_count(axis));
        }
        tile_loops("gpu_tile", first, factors);
        const int count = static_cast<int>(factors.size());
        for (int i = 0; i < 2 * count; i++) {
            loops_[first + i].kind = i < count ? LoopKind::Thread : LoopKind::Block;
            loops_[first + i].holds_funcs = i % count == 0;
        }
        if (const int next = first + 2 * count; next < size() && random_.percent(70)) {
            bind("gpu_blocks", LoopKind::Block, next, 1);
            loops_[next].holds_funcs = false;
        }
        return true;
    }

    /// Sorts the loops, splitting some, into those inside a thread, threads, those in a block, blocks, and host loops.
    void map_to_gpu() {
        enum Level : uint8_t { in_thread, threads, in_block, blocks, on_host };
        const bool is_kernel = site_.role == GpuRole::Kernel;
        const bool spreads_reductions = may_swap_reductions() || definition_.domain.extents.size() == 1;
        const Level reductions =
            random_.one_of({in_thread, in_thread, in_thread, in_block, is_kernel ? on_host : in_thread});
        // A whole dimension may be wider than the warp that its kernel's lanes fix x to.
        const bool may_leave_whole =
            !is_kernel && std::ranges::count(case_.schedule, "gpu_lanes", &Directive::verb) == 0;
        std::vector<Level> levels;
        int axes = 0;
        int block_axes = 0;
        for (int i = 0; i < size(); i = static_cast<int>(levels.size())) {
            const bool is_eligible = is_free(i) && (spreads_reductions || !loops_[i].is_reduction);
            const bool has_room = axes < 3 && block_axes < 3;
            if (is_eligible && has_room && (axes + block_axes == 0 || random_.percent(70))) {
                if (is_kernel && random_.percent(10)) {
                    levels.push_back(blocks);
                    block_axes++;
                    continue;
                }
                if (random_.percent(25)) {
                    split_loop(i++, random_.between(2, 4));
                    levels.push_back(in_thread);
                }
                levels.push_back(threads);
                const int count = thread_count(axes++);
                if (may_leave_whole && axes < 3 && random_.percent(45)) continue;
                split_loop(i++, count);
                if (is_kernel && random_.percent(20)) {
                    split_loop(i++, random_.between(2, 3));
                    levels.push_back(in_block);
                }
                levels.push_back(is_kernel ? blocks : in_block);
                block_axes += is_kernel ? 1 : 0;
            } else {
                levels.push_back(loops_[i].is_reduction
                                     ? reductions
                                     : random_.one_of({in_thread, in_block, is_kernel ? on_host : in_block}));
            }
        }
        if (axes + block_axes == 0) return;

        std::vector<Loop> order;
        for (const Level level : {in_thread, threads, in_block, blocks, on_host}) {
            for (int i = 0; i < size(); i++) {
                if (levels[i] == level) order.push_back(loops_[i]);
            }
        }
        set_order(order);
        const auto first_at = [&](Level level) {
            return static_cast<int>(std::ranges::count_if(levels, [&](Level l) { return l < level; }));
        };
        const int first = first_at(threads);
        const int lanes = axes > 0 && is_kernel && options_.has("lanes") && random_.percent(50) ? 1 : 0;
        bind("gpu_lanes", LoopKind::Lane, first, lanes);
        bind("gpu_threads", LoopKind::Thread, first + lanes, axes - lanes);
        bind("gpu_blocks", LoopKind::Block, first_at(blocks), block_axes);
    }

    int thread_count(int axis) {
        if (axis == 0) return random_.one_of({2, 3, 4, 5, 8, 8, 11, 16, 32});
        return axis == 1 ? random_.between(1, 4) : random_.between(1, 2);
    }

    void bind(const char *verb, LoopKind kind, int first, int count) {
        if (count == 0) return;
        Directive directive = start(verb, {});
        for (int i = first; i < first + count; i++) {
            loops_[i].kind = kind;
            loops_[i].holds_funcs = i == first;
            directive.loops.push_back(loops_[i].name);
        }
        case_.schedule.push_back(directive);
    }

    // Directives that regroup a reduction.

    void free_reduction_variables() {
        const bool may_be_atomic = definition_.regrouping >= Regrouping::AnyOrder && definition_.values.size() == 1;
        if (options_.has("atomic") && may_be_atomic && site_.enclosing.empty() && random_.percent(50)) {
            case_.schedule.push_back(start("atomic", {}));
            reductions_are_free_ = true;
        } else if (options_.has("reductions") && is_associative()) {
            reductions_are_free_ = random_.percent(80);
        }
    }

    bool can_rfactor() const {
        const auto is_factored = [&](const Directive &d) { return d.func == site_.func && d.on_partial; };
        return options_.has("rfactor") && is_associative() && site_.enclosing.empty() &&
               std::ranges::none_of(case_.schedule, is_factored);
    }

    void rfactor() {
        int outermost = static_cast<int>(definition_.domain.extents.size()) - 1;
        if (random_.percent(60)) split_loop(outermost++, random_.between(2, 8));
        const bool any_will_do = definition_.regrouping == Regrouping::AnyOrder;
        const std::string pure = fresh_name({});
        case_.schedule.push_back(
            start("rfactor", {loops_[any_will_do ? random_.between(0, outermost) : outermost].name, pure}));
        case_.schedule.push_back({.func = site_.func, .verb = "compute_root", .on_partial = true});
        Directive spread{.func = site_.func, .stage = 1, .loops = {pure}, .values = {number(4)}, .on_partial = true};
        spread.verb = site_.role == GpuRole::Kernel ? "gpu_tile" : random_.one_of({"parallel", "vectorize", "unroll"});
        if (site_.role == GpuRole::Kernel) spread.loops.insert(spread.loops.end(), {fresh_name({}), fresh_name({}, 1)});
        case_.schedule.push_back(spread);
    }

    // What the directives share.

    int size() const { return static_cast<int>(loops_.size()); }
    bool is_plain(int i) const { return loops_[i].kind == LoopKind::Serial && !loops_[i].name.empty(); }
    /// Whether the loop's iterations may run at once.
    bool is_free(int i) const { return is_plain(i) && (reductions_are_free_ || !loops_[i].is_reduction); }
    bool may_swap_reductions() const { return reductions_are_free_ && definition_.regrouping != Regrouping::InOrder; }

    bool is_associative() const {
        return definition_.regrouping == Regrouping::InOrder || definition_.regrouping == Regrouping::AnyOrder;
    }

    bool are_pure(int first, int count) const {
        return first + count <= size() &&
               std::none_of(&loops_[first], &loops_[first] + count, [](const Loop &loop) { return loop.is_reduction; });
    }

    bool holds_concurrent_loops(int i) const {
        return has_kind(Path(loops_.begin(), loops_.begin() + i),
                        {LoopKind::Parallel, LoopKind::Block, LoopKind::Thread, LoopKind::Lane});
    }

    /// Down to and including loop `i`.
    Path path_to(int i) const {
        Path path = site_.enclosing;
        path.insert(path.end(), loops_.rbegin(), loops_.rend() - i);
        return path;
    }

    int extent_of_all(LoopKind kind) const {
        int product = 1;
        for (const Loop &loop : path_to(0)) product *= loop.kind == kind ? std::max(loop.extent, 1) : 1;
        return product;
    }

    /// One of the loops that suit, or -1.
    int pick(const std::function<bool(int)> &suits) {
        std::vector<int> choices;
        for (int i = 0; i < size(); i++) {
            if (suits(i)) choices.push_back(i);
        }
        return choices.empty() ? -1 : random_.one_of(choices);
    }

    Directive start(const char *verb, std::vector<std::string> loops) const {
        return {site_.func, site_.stage, verb, std::move(loops)};
    }

    /// The `number`th name that the next directive makes, for a loop that comes from `origin`.
    std::string fresh_name(const Loop &origin, int number = 0) const {
        return fmt::format("{}{}{}", origin.is_reduction ? "rv" : "v", case_.schedule.size(), "abcdef"[number]);
    }

    /// One strategy for splitting the `count` loops from `first`.
    std::string draw_tail(int first, int count) {
        if (random_.percent(62)) return "";
        const Loop *loops = &loops_[first];
        const bool are_original = std::all_of(loops, loops + count, [](const Loop &loop) { return loop.is_original; });
        const bool may_overreach = are_original || (site_.stage == 0 && !case_.funcs[site_.func].is_output);
        if (loops->is_reduction) return random_.one_of({"GuardWithIf", "GuardWithIf", "Predicate"});
        const bool may_blend = are_original || !case_.funcs[site_.func].is_output;
        if (may_blend && random_.percent(25)) return random_.one_of({"RoundUpAndBlend", "ShiftInwardsAndBlend"});
        if (!may_overreach || random_.percent(55))
            return random_.one_of({"GuardWithIf", "GuardWithIf", "Predicate", "PredicateLoads", "PredicateStores"});
        return site_.stage == 0 && random_.percent(50) ? "ShiftInwards" : "RoundUp";
    }

    /// Makes loop `i` the inner loop, and puts the outer one after it.
    void divide(int i, int factor, std::string outer_name, std::string inner_name, Directive &directive) {
        loops_[i].is_original = false;
        Loop outer = loops_[i];
        outer.name = std::move(outer_name);
        outer.extent = (outer.extent + factor - 1) / factor;
        for (int d = 0; d < 3; d++) {
            outer.step[d] *= factor;
            if (directive.option.starts_with("RoundUp") || directive.option.starts_with("ShiftInwards"))
                directive.overreach[d] += outer.step[d];
        }
        loops_[i].name = std::move(inner_name);
        loops_[i].extent = factor;
        loops_.insert(loops_.begin() + i + 1, outer);
    }

    void split_loop(int i, int factor) {
        Directive directive = start("split", {loops_[i].name, fresh_name(loops_[i]), fresh_name(loops_[i], 1)});
        directive.values = {number(factor)};
        directive.option = draw_tail(i, 1);
        divide(i, factor, directive.loops[1], directive.loops[2], directive);
        case_.schedule.push_back(directive);
    }

    void tile_loops(const char *verb, int first, const std::vector<int> &factors) {
        const int count = static_cast<int>(factors.size());
        Directive directive = start(verb, {});
        directive.option = draw_tail(first, count);
        for (int k = 0; k < count; k++) directive.loops.push_back(loops_[first + k].name);
        for (int k = 0; k < 2 * count; k++) directive.loops.push_back(fresh_name({}, k));
        for (int k = 0; k < count; k++) {
            directive.values.push_back(number(factors[k]));
            divide(first + 2 * k, factors[k], directive.loops[count + k], directive.loops[2 * count + k], directive);
        }
        const std::vector<Loop> pairs(loops_.begin() + first, loops_.begin() + first + 2 * count);
        for (int k = 0; k < 2 * count; k++) loops_[first + k / 2 + k % 2 * count] = pairs[k];
        case_.schedule.push_back(directive);
    }

    void set_order(const std::vector<Loop> &order) {
        if (std::ranges::equal(order, loops_, {}, &Loop::name, &Loop::name)) return;
        loops_ = order;
        Directive directive = start("reorder", {});
        for (const Loop &loop : loops_) directive.loops.push_back(loop.name);
        case_.schedule.push_back(directive);
    }

    /// Gives `kind` to the whole of loop `i` if its extent is a constant up to `room`, or else to `factor` iterations.
    void mark(const char *verb, int i, LoopKind kind, int factor, int room) {
        Directive directive = start(verb, {loops_[i].name});
        if (loops_[i].extent < 2 || loops_[i].extent > room || random_.percent(20)) {
            if (factor > room) return;
            directive.values = {number(factor)};
            directive.option = draw_tail(i, 1);
            divide(i, factor, loops_[i].name, "", directive);
        }
        loops_[i].kind = kind;
        case_.schedule.push_back(directive);
    }

    Random &random_;
    const DrawOptions &options_;
    Case &case_;
    const StageSite &site_;
    const Definition &definition_;
    std::vector<Loop> loops_; ///< Innermost first.
    bool reductions_are_free_ = false;
};

} // namespace

bool has_kind(const Path &path, std::initializer_list<LoopKind> kinds) {
    return std::ranges::any_of(path, [&](const Loop &loop) { return is_one_of(loop.kind, kinds); });
}

Path draw_stage(Random &random, const DrawOptions &options, Case &c, const StageSite &site) {
    return StageDrawer(random, options, c, site).draw();
}

} // namespace heddle::fuzz
