// Places each Func, consumers first, at a loop that encloses all of its uses.
#include "fuzz/loop_nest.h"

namespace heddle::fuzz {
namespace {

bool is_in_thread(const Path &path) {
    return has_kind(path, {LoopKind::Thread, LoopKind::Lane});
}

Path common_prefix(const Path &a, const Path &b) {
    const auto same = [](const Loop &p, const Loop &q) {
        return p.func == q.func && p.name == q.name && p.kind == q.kind && p.holds_funcs == q.holds_funcs &&
               p.extent == q.extent;
    };
    return {a.begin(), std::ranges::mismatch(a, b, same).in1};
}

/// Without the constant that is added last.
Term unshifted(const Term &coordinate) {
    const bool is_shifted = coordinate.form == Form::Add && coordinate.operands[1].form == Form::Const;
    return is_shifted ? coordinate.operands[0] : coordinate;
}

class ScheduleDrawer {
public:
    ScheduleDrawer(Random &random, const DrawOptions &options, Case &c)
        : random_(random), options_(options), case_(c), uses_(c.funcs.size()) {}

    void draw() {
        const std::vector<bool> live = live_funcs(case_);
        for (func_ = static_cast<int>(live.size()) - 1; func_ >= 0; func_--) {
            if (!live[func_]) continue;
            if (func().has_sibling && live[func_ - 1] && random_.percent(85))
                place_pair();
            else
                place();
        }
        for (const int placed : scheduled_) {
            func_ = placed;
            draw_variations();
        }
    }

private:
    struct Use {
        int func, stage;
        Path path;
    };

    const Function &func() const { return case_.funcs[func_]; }

    void add(const char *verb, std::vector<std::string> loops = {}, std::vector<Term> values = {}) {
        case_.schedule.push_back({func_, 0, verb, std::move(loops), std::move(values)});
    }

    void add_at(const char *verb, const Loop &loop) {
        add(verb, {loop.name});
        case_.schedule.back().other = loop.func;
    }

    void place() {
        if (func().is_output) {
            draw_stages({});
            return;
        }
        const Path around_uses = around_uses_of(func_);
        if (options_.has("lanes") && random_.percent(75) && stripe_over_lanes()) return;
        if (random_.percent(22)) {
            leave_inline();
            return;
        }
        const Path site = draw_site(around_uses);
        place_at(site, true);
        draw_stages(site);
    }

    Path around_uses_of(int func) const {
        Path around = uses_[func][0].path;
        for (const Use &use : uses_[func]) around = common_prefix(around, use.path);
        return around;
    }

    /// Gives the first stage of the Func's sibling the same loops, and makes the two share some.
    void place_pair() {
        const int leader = func_;
        const Path site = draw_site(common_prefix(around_uses_of(leader), around_uses_of(leader - 1)));
        place_at(site, false);
        const size_t first = case_.schedule.size();
        Path path = draw_stages(site);
        const size_t end = case_.schedule.size();
        func_--;
        place_at(site, false);
        for (size_t i = first; i < end; i++) {
            Directive copy = case_.schedule[i];
            copy.func = func_;
            if (copy.stage == 0 && !copy.on_partial) case_.schedule.push_back(copy);
        }
        // Sharing must take in all of a kernel's block loops, and no thread loop of a kernel that holds the Funcs.
        std::vector<size_t> choices;
        for (size_t i = site.size(); i < path.size(); i++) {
            if (has_kind(site, {LoopKind::Block}) && is_in_thread({path[i]})) break;
            const Path inside(path.begin() + static_cast<ptrdiff_t>(i) + 1, path.end());
            if (!path[i].name.empty() && !has_kind(inside, {LoopKind::Block})) choices.push_back(i);
        }
        const size_t shared = choices.empty() ? site.size() : random_.one_of(choices) + 1;
        if (!choices.empty()) {
            add_at("compute_with", path[shared - 1]);
            case_.schedule.back().option = random_.one_of({"", "", "AlignStart", "AlignEnd"});
        }
        for (size_t i = shared; i < path.size(); i++) path[i].func = func_;
        record_uses(0, path);
        draw_stages(site, 1);
        paired_.insert({leader, func_});
    }

    void place_at(const Path &site, bool may_run_apart) {
        if (site.empty()) {
            add("compute_root");
            if (random_.percent(12)) add("bound", {variable_name(random_.below(func().dimensions()))});
        } else {
            add_at("compute_at", site.back());
        }
        const size_t first = case_.schedule.size();
        draw_storage(site);
        if (options_.has("sizes")) draw_sizes(site.empty());
        const auto has = [&](const char *start) {
            return std::any_of(case_.schedule.begin() + static_cast<ptrdiff_t>(first), case_.schedule.end(),
                               [&](const Directive &directive) { return directive.verb.starts_with(start); });
        };
        if (has_kind(site, {LoopKind::Block})) return;
        if (has_kind(site, {LoopKind::Vectorized})) {
            const bool is_stored_here = !has("store_at") && !has("hoist_storage");
            if (options_.has("async") && may_run_apart && is_stored_here && random_.percent(5)) add("async");
            return;
        }
        if (options_.has("prefetch") && site.empty() && random_.percent(20)) draw_prefetch();
        if (options_.has("async") && has("hoist_storage") && random_.percent(70))
            add("ring_buffer", {}, {number(random_.between(1, 3))});
        if (func().is_wrapper && func().clone_of < 0 && !has("store_in") && random_.percent(20))
            add(options_.gpu && random_.percent(50) ? "copy_to_device" : "copy_to_host");
        if (!may_run_apart) return;
        const bool is_stored_outside = has("store_at") || has("store_root");
        if (options_.has("async") && random_.percent(is_stored_outside || has("ring_buffer") ? 50 : 12)) add("async");
        if (options_.has("memoize") && !is_stored_outside && !has("fold_storage") && random_.percent(8)) add("memoize");
    }

    void draw_prefetch() {
        const Use &use = uses_[func_][random_.below(uses_[func_].size())];
        std::vector<std::string> loops; // Outermost first.
        for (const Loop &loop : use.path) {
            if (has_kind(use.path, {LoopKind::Block})) break;
            if (loop.func == use.func && !loop.name.empty()) loops.push_back(loop.name);
        }
        if (loops.empty()) return;
        const int at = random_.below(loops.size());
        case_.schedule.push_back({use.func,
                                  use.stage,
                                  "prefetch",
                                  {loops[at], loops[random_.between(0, at)]},
                                  {number(random_.between(-1, 3))},
                                  random_.one_of({"", "Clamp", "NonFaulting"}),
                                  func_});
    }

    /// Directives that change no loop that another Func might be computed at.
    void draw_variations() {
        const int stage = random_.below(static_cast<int>(func().stages.size()));
        if (random_.percent(10))
            case_.schedule.push_back({func_, stage, random_.one_of({"never_partition_all", "always_partition_all"})});
        if (!options_.gpu && options_.has("prefetch") && random_.percent(6))
            case_.schedule.push_back({func_, stage, random_.one_of({"stream_loads", "stream_stores"})});
        if (!options_.has("specialize") || (stage == 0 && paired_.contains(func_)) || !random_.percent(15)) return;
        const Term offset{Form::Param, ir::int32_type, {}, offset_parameter};
        const Term condition{
            random_.one_of({Form::Less, Form::Equal}), ir::bool_type, {offset, number(random_.between(-1, 1))}};
        // An early copy has only the start of the schedule, which must then be legal by itself.
        const auto holds_funcs = [&](const Directive &directive) {
            return directive.other == func_ || (directive.func == func_ && directive.verb == "prefetch");
        };
        const bool is_early = stage == 0 && !options_.gpu && std::ranges::none_of(case_.schedule, holds_funcs);
        const int size = static_cast<int>(case_.schedule.size());
        case_.schedule.insert(case_.schedule.begin() + (is_early ? random_.between(0, size) : size),
                              {func_, stage, "specialize", {}, {condition}});
    }

    /// The sizes are guesses, so a run may rightly be refused for needing more.
    void draw_sizes(bool is_root) {
        const int d = random_.below(func().dimensions());
        const std::string dimension = variable_name(d);
        if (d > 0 && random_.percent(30)) add("reorder_storage", {dimension, variable_name(0)});
        if (random_.percent(is_root ? 2 : 15))
            add(random_.one_of({"fold_storage", "fold_storage", "bound_storage"}), {dimension},
                {number(random_.one_of({4, 7, 16, 40, 64, 100}))});
        if (is_root || !random_.percent(15)) return;
        const int size = random_.one_of({2, 3, 8});
        if (random_.percent(50))
            add("align_bounds", {dimension}, {number(size), number(random_.below(size))});
        else
            add(size == 8 ? "bound_extent" : "align_extent", {dimension}, {number(size)});
        case_.schedule.back().overreach[d] = size;
    }

    void leave_inline() {
        for (int stage = 0; stage < static_cast<int>(func().stages.size()); stage++) {
            for (const Use &use : uses_[func_]) record_uses(stage, use.path);
        }
    }

    Path draw_site(const Path &around_uses) {
        std::vector<Path> sites;
        for (Path path = around_uses; !path.empty(); path.pop_back()) {
            const Loop &loop = path.back();
            const bool is_around_lanes = loop.kind == LoopKind::Thread && has_kind(around_uses, {LoopKind::Lane}) &&
                                         !has_kind(path, {LoopKind::Lane});
            if (loop.name.empty() || !loop.holds_funcs || is_around_lanes) continue;
            if (has_kind(path, {LoopKind::Vectorized}) && random_.percent(60)) continue;
            sites.insert(sites.end(), loop.kind == LoopKind::Block ? 4 : 1, path);
        }
        return sites.empty() || random_.percent(25) ? Path{} : random_.one_of(sites);
    }

    /// Storage moves outwards over serial loops only, as concurrent iterations would race on it.
    void draw_storage(const Path &site) {
        Path storage = site;
        for (int steps = random_.percent(40) ? random_.between(1, 4) : 0; steps > 0 && !storage.empty(); steps--) {
            if (storage.back().kind != LoopKind::Serial && storage.back().kind != LoopKind::Unrolled) break;
            storage.pop_back();
        }
        if (!storage.empty() && (storage.back().name.empty() || !storage.back().holds_funcs)) storage = site;
        const bool only_hoists = options_.has("sizes") && random_.percent(25);
        if (storage.empty() && !site.empty()) add(only_hoists ? "hoist_storage_root" : "store_root");
        if (!storage.empty() && storage.size() < site.size())
            add_at(only_hoists ? "hoist_storage" : "store_at", storage.back());

        if (options_.has("store_in") && random_.percent(25) &&
            (!options_.gpu || has_kind(storage, {LoopKind::Block}))) {
            add("store_in");
            case_.schedule.back().option = !options_.gpu           ? random_.one_of({"Heap", "Stack"})
                                           : is_in_thread(storage) ? "Stack"
                                                                   : "GPUShared";
        }
        if (options_.has("align_storage") && random_.percent(20)) {
            const std::string dimension = variable_name(random_.below(func().dimensions()));
            add("align_storage", {dimension}, {number(random_.one_of({2, 4, 5, 8}))});
        }
    }

    /// Gives the loops of the stage that it draws first.
    Path draw_stages(const Path &site, int first = 0) {
        scheduled_.push_back(func_);
        const bool prefers_device = random_.percent(85);
        std::vector<Path> paths;
        for (int stage = first; stage < static_cast<int>(func().stages.size()); stage++) {
            GpuRole role = GpuRole::None;
            if (options_.gpu && !is_in_thread(site) && !has_kind(site, {LoopKind::Parallel, LoopKind::Vectorized})) {
                if (has_kind(site, {LoopKind::Block})) {
                    if (random_.percent(90)) role = GpuRole::InBlock;
                } else if (random_.percent(prefers_device ? 92 : 10)) {
                    role = GpuRole::Kernel;
                }
            }
            paths.push_back(draw_stage(random_, options_, case_, {func_, stage, site, role}));
            record_uses(stage, paths.back());
        }
        return paths.empty() ? site : paths[0];
    }

    void record_uses(int stage, const Path &path) {
        std::set<int64_t> producers;
        for_each_term(func().stages[stage], [&](const Term &term) {
            if (term.form == Form::Call) producers.insert(term.value);
        });
        for (const int64_t producer : producers) uses_[producer].push_back({func_, stage, path});
    }

    /// Whether one stage reads the Func, at points that lie a constant distance apart or in a constant range.
    bool has_rigid_footprint() const {
        const Use &use = uses_[func_][0];
        const Term *first = nullptr;
        bool is_rigid = uses_[func_].size() == 1 && !use.path.empty() && use.path.back().func == use.func;
        for_each_term(case_.funcs[use.func].stages[use.stage], [&](const Term &call) {
            if (call.form != Form::Call || call.value != func_) return;
            if (first == nullptr) first = &call;
            for (size_t d = 0; d < call.operands.size(); d++) {
                const Term &at = unshifted(call.operands[d]);
                is_rigid &= at == unshifted(first->operands[d]) &&
                            (at.form == Form::Var || at.form == Form::Const || at.form == Form::And);
            }
        });
        return is_rigid;
    }

    /// Keeps the Func in the registers of its consumer's warp, so that reading it takes shuffles.
    bool stripe_over_lanes() {
        const Path &path = uses_[func_][0].path;
        const auto lanes = std::ranges::find(path, LoopKind::Lane, &Loop::kind);
        const auto is_rigid = [](const Loop &loop) { return loop.extent > 0 && !loop.is_fused; };
        if (lanes == path.end() || !std::all_of(lanes, path.end(), is_rigid)) return false;
        if (func().stages.size() > 1 || !has_rigid_footprint()) return false;
        const Path site(path.begin(), lanes);
        if (site.back().name.empty()) return false;
        add_at("compute_at", site.back());
        if (site.back().kind != LoopKind::Thread) {
            add("store_in");
            case_.schedule.back().option = "Register";
        }
        add("split", {"x", "slot", "lane"}, {number(lanes->extent)});
        add("gpu_lanes", {"lane"});
        add("unroll", {"slot"});
        for (int d = 1; d < func().dimensions(); d++) add("unroll", {variable_name(d)});
        Path inside = site;
        inside.push_back({.func = func_, .name = "lane", .kind = LoopKind::Lane});
        record_uses(0, inside);
        return true;
    }

    Random &random_;
    const DrawOptions &options_;
    Case &case_;
    std::vector<std::vector<Use>> uses_; ///< By producer.
    int func_ = 0;
    std::set<int> paired_;
    std::vector<int> scheduled_; ///< The Funcs that have loops of their own.
};

} // namespace

void draw_schedule(Random &random, const DrawOptions &options, Case &c) {
    ScheduleDrawer(random, options, c).draw();
}

} // namespace heddle::fuzz
