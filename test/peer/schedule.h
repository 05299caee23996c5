// Draws a CPU schedule, consumers first. It aims at what a user might write, not at what either compiler accepts.
#pragma once

#include "loop_directives.h"

namespace peer {

class Schedule {
public:
    Schedule(Algorithm &algorithm, unsigned seed) : algorithm_(algorithm), random_(seed, 1) {
        arrange(algorithm.nodes.back(), {}, random_);
        shape_output(algorithm.nodes.back().name);
        for (auto node = algorithm.nodes.rbegin() + 1; node != algorithm.nodes.rend(); ++node) {
            if (random_.percent(12)) wrap(*node);
            place(*node);
        }
    }

    std::vector<Step> steps;

private:
    struct Site {
        std::string func;
        int stage;
        Loop loop;

        bool operator==(const Site &other) const {
            return func == other.func && stage == other.stage && loop.name == other.loop.name;
        }
    };
    /// The loops around something, outermost first.
    using Path = std::vector<Site>;
    struct Use {
        std::string reader;
        Path path;
    };
    /// A Func that a later one may be computed with: its loops are drawn again from the same state.
    struct Sibling {
        Node node;
        Path path;
        Random random;
    };

    VarOrRVar var(const std::string &name) const { return algorithm_.variables.at(name); }

    void add(const std::string &func, const std::string &text, const std::function<void(Func)> &directive) {
        steps.push_back(
            {func + "." + text, [&funcs = algorithm_.funcs, func, directive] { directive(funcs.at(func)); }});
    }

    void define(const std::string &name, const std::string &text, const std::function<Func()> &make) {
        steps.push_back(
            {"Func " + name + " = " + text, [&funcs = algorithm_.funcs, name, make] { funcs.emplace(name, make()); }});
    }

    /// Calls `directive` with the loop that is `depth` deep in `path`, or with the root.
    void add_at(const std::string &func, const std::string &verb, const Path &path, size_t depth,
                const std::function<void(Func, LoopLevel)> &directive) {
        if (depth == 0) return add(func, verb + "_root()", [=](Func f) { directive(f, LoopLevel::root()); });
        const Site &site = path[depth - 1];
        add(func, verb + "_at(" + site.func + ", " + site.loop.name + ")",
            [=, &funcs = algorithm_.funcs, v = var(site.loop.name)](Func f) {
                directive(f, LoopLevel(funcs.at(site.func), v));
            });
    }

    void wrap(const Node &node) {
        std::vector<Use> &uses = uses_[node.name];
        const std::string reader = random_.one_of(uses).reader;
        const auto others =
            std::partition(uses.begin(), uses.end(), [&](const Use &use) { return use.reader == reader; });
        const bool is_clone = others != uses.end() && random_.percent(70), is_global = !is_clone && random_.percent(50);
        Node wrapper = is_clone ? node : Node{"", node.dimensions, {{{{"x"}, {"y"}}, {node.name}}}};
        wrapper.name = node.name + (is_clone ? "_clone" : "_in");
        define(wrapper.name, node.name + (is_clone ? ".clone_in(" : ".in(") + (is_global ? "" : reader) + ")",
               [=, &funcs = algorithm_.funcs, name = node.name] {
                   Func f = funcs.at(name);
                   return is_global ? f.in() : is_clone ? f.clone_in(funcs.at(reader)) : f.in(funcs.at(reader));
               });
        const auto end = is_global ? uses.end() : others;
        uses_[wrapper.name].assign(uses.begin(), end);
        uses.erase(uses.begin(), end);
        place(wrapper);
    }

    /// The loops that are around every use.
    static Path common_path(const std::vector<Use> &uses) {
        Path path = uses.front().path;
        for (const Use &use : uses)
            path.erase(std::mismatch(path.begin(), path.end(), use.path.begin(), use.path.end()).first, path.end());
        return path;
    }

    void place(const Node &node) {
        const std::vector<Use> uses = uses_[node.name];
        Path path = common_path(uses);
        const std::optional<Sibling> sibling = std::exchange(sibling_, std::nullopt);
        if (sibling && can_join(node, path, *sibling) && random_.percent(60)) return join(node, *sibling);
        if (random_.percent(node.definitions.size() == 1 ? 22 : 8)) {
            for (const Definition &definition : node.definitions)
                for (const std::string &read : definition.reads)
                    for (const Use &use : uses) uses_[read].push_back({node.name, use.path});
            return;
        }
        const auto vector = std::find_if(path.begin(), path.end(),
                                         [](const Site &site) { return site.loop.kind == Loop::Kind::Vector; });
        if (random_.percent(85)) path.erase(vector, path.end());
        path.resize(path.empty() || random_.percent(25) ? 0 : 1 + random_.below(path.size()));
        add_at(node.name, "compute", path, path.size(), [](Func f, const LoopLevel &at) { f.compute_at(at); });
        const size_t stored = store(node, path);
        shape_storage(node);
        if (stored == 0 && random_.percent(15)) prefetch(node.name, random_.one_of(uses).path, path.size());
        const Random state = random_;
        const Node arranged = arrange(node, path, random_);
        sibling_ = Sibling{arranged, path, state};
    }

    bool feeds(const std::string &producer, const std::string &consumer) {
        const std::vector<Use> &uses = uses_[producer];
        return std::any_of(uses.begin(), uses.end(),
                           [&](const Use &use) { return use.reader == consumer || feeds(use.reader, consumer); });
    }

    bool can_join(const Node &node, const Path &path, const Sibling &sibling) {
        return node.definitions.size() == 1 && sibling.node.definitions.size() == 1 &&
               node.dimensions == sibling.node.dimensions && !feeds(node.name, sibling.node.name) &&
               sibling.path.size() <= path.size() && std::equal(sibling.path.begin(), sibling.path.end(), path.begin());
    }

    void join(const Node &node, Sibling sibling) {
        add_at(node.name, "compute", sibling.path, sibling.path.size(),
               [](Func f, const LoopLevel &at) { f.compute_at(at); });
        const std::string loop = random_.one_of(arrange(node, sibling.path, sibling.random).definitions[0].loops).name;
        const auto align = random_.one_of<Named<LoopAlignStrategy>>(
            {PEER_NAMED(LoopAlignStrategy::Auto), PEER_NAMED(LoopAlignStrategy::AlignStart),
             PEER_NAMED(LoopAlignStrategy::AlignEnd), PEER_NAMED(LoopAlignStrategy::NoAlign)});
        add(node.name, "compute_with(" + sibling.node.name + ", " + loop + ", " + align.second + ")",
            [=, &funcs = algorithm_.funcs, other = sibling.node.name, v = var(loop)](Func f) {
                f.compute_with(funcs.at(other), v, align.first);
            });
    }

    /// Gives the depth of the storage.
    size_t store(const Node &node, const Path &path) {
        size_t outermost = path.size(), stored = path.size();
        while (outermost > 0 && path[outermost - 1].loop.kind != Loop::Kind::Parallel &&
               path[outermost - 1].loop.kind != Loop::Kind::Vector)
            outermost--;
        if (outermost < stored && random_.percent(40)) {
            stored = outermost + random_.below(stored - outermost);
            add_at(node.name, "store", path, stored, [](Func f, const LoopLevel &at) { f.store_at(at); });
            if (random_.percent(30)) {
                const std::string axis = path.back().loop.name[0] == 'x' ? "x" : "y";
                const int factor = random_.one_of<int>({8, 16, 24, 32, 64});
                add(node.name, "fold_storage(" + axis + ", " + std::to_string(factor) + ")",
                    [=](Func f) { f.fold_storage(Var(axis), factor); });
            }
        }
        const bool is_hoisted = outermost < stored && random_.percent(25);
        if (is_hoisted) {
            const size_t first = steps.size(), depth = outermost + random_.below(stored - outermost);
            add_at(node.name, "hoist_storage", path, depth, [](Func f, const LoopLevel &at) { f.hoist_storage(at); });
            if (depth > 0) steps[first].text.erase(steps[first].text.find("_at("), 3);
        }
        const bool is_ring = is_hoisted && random_.percent(30);
        if (is_ring) add(node.name, "ring_buffer(2)", [](Func f) { f.ring_buffer(2); });
        if (random_.percent(is_ring ? 80 : 4)) add(node.name, "async()", [](Func f) { f.async(); });
        if (algorithm_.is_memoizable && stored == path.size() && random_.percent(8))
            add(node.name, "memoize()", [](Func f) { f.memoize(); });
        return stored;
    }

    void add_sized(const std::string &func, const std::string &verb, const std::string &axis, int size,
                   const std::function<void(Func, Var, int)> &directive) {
        add(func, verb + "(" + axis + ", " + std::to_string(size) + ")",
            [=](Func f) { directive(f, Var(axis), size); });
    }

    void shape_storage(const Node &node) {
        const std::string &name = node.name, axis = random_.percent(65) ? "x" : "y";
        const int multiple = random_.one_of<int>({2, 4, 8});
        if (random_.percent(7))
            add(name, "reorder_storage(y, x)", [](Func f) { f.reorder_storage(Var("y"), Var("x")); });
        if (random_.percent(6))
            add_sized(name, "align_storage", axis, multiple,
                      [](Func f, const Var &v, int n) { f.align_storage(v, n); });
        if (random_.percent(5))
            add_sized(name, "align_bounds", axis, multiple, [](Func f, const Var &v, int n) { f.align_bounds(v, n); });
        if (random_.percent(3))
            add_sized(name, "align_extent", axis, multiple, [](Func f, const Var &v, int n) { f.align_extent(v, n); });
        // Large enough for most regions: a stage is at most twice the output's size, with its margins.
        if (random_.percent(3))
            add(name, "bound(" + axis + ", -16, 144)", [=](Func f) { f.bound(Var(axis), -16, 144); });
        else if (random_.percent(2))
            add_sized(name, "bound_extent", axis, 112, [](Func f, const Var &v, int n) { f.bound_extent(v, n); });
        if (random_.percent(3))
            add_sized(name, "bound_storage", axis, 192, [](Func f, const Var &v, int n) { f.bound_storage(v, n); });
        if (random_.percent(10)) {
            const auto memory = random_.one_of<Named<MemoryType>>(
                {PEER_NAMED(MemoryType::Stack), PEER_NAMED(MemoryType::Stack), PEER_NAMED(MemoryType::Heap),
                 PEER_NAMED(MemoryType::Heap), PEER_NAMED(MemoryType::Register)});
            add(name, "store_in(" + memory.second + ")", [=](Func f) { f.store_in(memory.first); });
        }
    }

    void shape_output(const std::string &name) {
        if (random_.percent(8))
            add(name, "bound(x, 0, " + std::to_string(output_width) + ")",
                [](Func f) { f.bound(Var("x"), 0, output_width); });
        if (random_.percent(3))
            add_sized(name, "align_bounds", "y", 4, [](Func f, const Var &v, int n) { f.align_bounds(v, n); });
    }

    void prefetch(const std::string &func, const Path &use, size_t computed) {
        if (use.size() <= computed) return;
        const Site &site = use[computed + random_.below(use.size() - computed)];
        const std::string update = site.stage == 0 ? "" : "update(" + std::to_string(site.stage - 1) + ").";
        add(site.func, update + "prefetch(" + func + ", " + site.loop.name + ", " + site.loop.name + ", 2)",
            [=, &funcs = algorithm_.funcs, v = var(site.loop.name)](Func f) {
                (site.stage == 0 ? Stage(f) : f.update(site.stage - 1)).prefetch(funcs.at(func), v, v, 2);
            });
    }

    /// Moves the update's work to a new Func, which has a pure dimension in place of one RVar.
    Node rfactor(Node &node) {
        std::vector<Loop> &loops = node.definitions[1].loops;
        const auto reduces = [](const Loop &loop) { return loop.reduces; };
        int kept = random_.below(std::count_if(loops.begin(), loops.end(), reduces));
        if (!loops[1].reduces || random_.percent(50)) {
            kept = LoopDirectives(algorithm_, steps, random_, node, 1).split(kept);
            kept -= random_.below(2);
        }
        const Loop rvar = loops[kept];
        algorithm_.variables.emplace("u", Var("u"));
        Node partial{node.name + "_partial", {"x", "y", "u"}, {{{{"x"}, {"y"}, {"u"}}}, node.definitions[1]}};
        partial.definitions[1].loops[kept] = {"u"};
        define(partial.name, node.name + ".update(0).rfactor(" + rvar.name + ", u)",
               [&funcs = algorithm_.funcs, name = node.name, v = var(rvar.name).rvar] {
                   return funcs.at(name).update(0).rfactor(v, Var("u"));
               });
        node.definitions[1] = {{rvar, {"x"}, {"y"}}, {partial.name}, true};
        return partial;
    }

    /// Draws the loops of a Func that is computed inside `path`, and notes where it reads its producers.
    Node arrange(Node node, const Path &path, Random &random) {
        std::optional<Node> partial;
        if (node.definitions.back().is_associative && node.dimensions.size() == 2 && random.percent(30))
            partial = rfactor(node);
        for (int stage = 0; stage < static_cast<int>(node.definitions.size()); stage++) {
            LoopDirectives(algorithm_, steps, random, node, stage).draw();
            const Definition &definition = node.definitions[stage];
            Path inside = path;
            for (auto loop = definition.loops.rbegin(); loop != definition.loops.rend(); ++loop)
                inside.push_back({node.name, stage, *loop});
            for (const std::string &read : definition.reads) uses_[read].push_back({node.name, inside});
        }
        if (partial) place(*partial);
        return node;
    }

    Algorithm &algorithm_;
    Random random_;
    std::map<std::string, std::vector<Use>> uses_;
    std::optional<Sibling> sibling_;
};

} // namespace peer
