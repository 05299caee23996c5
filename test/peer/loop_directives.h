// Draws the directives that arrange one stage's loops.
#pragma once

#include "algorithm.h"

namespace peer {

/// A directive as it is written, and the call that makes it.
struct Step {
    std::string text;
    std::function<void()> apply;
};

/// A choice among an enum's values, with their names.
template <typename Value>
using Named = std::pair<Value, std::string>;
#define PEER_NAMED(value) {value, #value}

class LoopDirectives {
public:
    LoopDirectives(Algorithm &algorithm, std::vector<Step> &steps, Random &random, Node &node, int stage)
        : algorithm_(algorithm), steps_(steps), random_(random), func_(node.name), stage_(stage),
          definition_(node.definitions[stage]), loops_(definition_.loops) {}

    void draw() {
        const size_t earlier_steps = steps_.size();
        for (int count = random_.below(4); count > 0; count--) {
            const int kind = random_.below(10);
            if (kind < 4)
                split(random_.below(loops_.size()));
            else if (kind < 6)
                tile();
            else if (kind < 7)
                fuse();
            else
                reorder();
        }
        if (random_.percent(45)) mark_constant(Loop::Kind::Vector, random_.percent(85) ? 0 : any_loop());
        if (random_.percent(20)) mark_constant(Loop::Kind::Unrolled, any_loop());
        if (random_.percent(25)) parallel(random_.percent(80) ? static_cast<int>(loops_.size()) - 1 : any_loop());
        if (random_.percent(8)) partition();
        if (random_.percent(8)) specialize();
        if (stage_ > 0 && steps_.size() == earlier_steps) add("unscheduled()", [](Stage s) { s.unscheduled(); });
    }

    /// Gives the index of the outer loop; the inner one is before it.
    int split(int index) {
        const Loop old = loops_[index];
        const int factor = draw_factor(old);
        const Named<TailStrategy> tail = draw_tail(old);
        const auto [outer, inner] = replace_by_halves(index, factor);
        add("split(" + old.name + ", " + outer + ", " + inner + ", " + std::to_string(factor) + ", " + tail.second +
                ")",
            [a = var(old.name), b = var(outer), c = var(inner), factor, tail](Stage s) {
                s.split(a, b, c, factor, tail.first);
            });
        return index + 1;
    }

private:
    int any_loop() { return random_.below(loops_.size()); }
    VarOrRVar var(const std::string &name) const { return algorithm_.variables.at(name); }

    void add(const std::string &text, const std::function<void(Stage)> &directive) {
        const std::string update = stage_ == 0 ? "" : ".update(" + std::to_string(stage_ - 1) + ")";
        steps_.push_back(
            {func_ + update + "." + text, [&funcs = algorithm_.funcs, name = func_, stage = stage_, directive] {
                 Func func = funcs.at(name);
                 directive(stage == 0 ? Stage(func) : func.update(stage - 1));
             }});
    }

    Loop new_loop(std::string name, bool reduces, int extent) {
        name.erase(std::remove(name.begin(), name.end(), '.'), name.end());
        if (reduces && name[0] != 'r') name = "r" + name;
        algorithm_.variables.emplace(name, reduces ? VarOrRVar(RVar(name)) : VarOrRVar(Var(name)));
        return {name, reduces, extent};
    }

    std::pair<std::string, std::string> replace_by_halves(int index, int factor) {
        const Loop old = loops_[index];
        loops_[index] = new_loop(old.name + "o", old.reduces, (old.extent + factor - 1) / factor);
        loops_.insert(loops_.begin() + index, new_loop(old.name + "i", old.reduces, factor));
        return {loops_[index + 1].name, loops_[index].name};
    }

    int draw_factor(const Loop &loop) {
        return loop.extent > 0 ? random_.one_of<int>({2, 2, 3, 4}) : random_.one_of<int>({2, 3, 4, 4, 5, 8, 8, 16});
    }

    Named<TailStrategy> draw_tail(const Loop &loop) {
        if (random_.percent(55)) return PEER_NAMED(TailStrategy::Auto);
        std::vector<Named<TailStrategy>> tails{PEER_NAMED(TailStrategy::GuardWithIf),
                                               PEER_NAMED(TailStrategy::GuardWithIf),
                                               PEER_NAMED(TailStrategy::Predicate)};
        if (loop.reduces) return random_.one_of(tails);
        // An update cannot round up the inner loop of an earlier split.
        if (stage_ == 0 || loop.extent == 0) tails.insert(tails.end(), 2, PEER_NAMED(TailStrategy::RoundUp));
        if (stage_ == 0) tails.insert(tails.end(), 2, PEER_NAMED(TailStrategy::ShiftInwards));
        if (random_.percent(20))
            tails.insert(tails.end(),
                         {PEER_NAMED(TailStrategy::PredicateLoads), PEER_NAMED(TailStrategy::PredicateStores),
                          PEER_NAMED(TailStrategy::RoundUpAndBlend), PEER_NAMED(TailStrategy::ShiftInwardsAndBlend)});
        return random_.one_of(tails);
    }

    void tile() {
        if (loops_.size() < 2) return;
        const int index = random_.below(loops_.size() - 1);
        const Loop a = loops_[index], b = loops_[index + 1];
        const int width = draw_factor(a), height = draw_factor(b);
        const Named<TailStrategy> tail = draw_tail(a.reduces ? a : b);
        const auto [bo, bi] = replace_by_halves(index + 1, height);
        const auto [ao, ai] = replace_by_halves(index, width);
        std::swap(loops_[index + 1], loops_[index + 2]);
        const std::vector<VarOrRVar> v{var(a.name), var(b.name), var(ao), var(bo), var(ai), var(bi)};
        add("tile(" + a.name + ", " + b.name + ", " + ao + ", " + bo + ", " + ai + ", " + bi + ", " +
                std::to_string(width) + ", " + std::to_string(height) + ", " + tail.second + ")",
            [=](Stage s) { s.tile(v[0], v[1], v[2], v[3], v[4], v[5], width, height, tail.first); });
    }

    void fuse() {
        if (loops_.size() < 2) return;
        const int index = random_.below(loops_.size() - 1);
        const Loop inner = loops_[index], outer = loops_[index + 1];
        if (inner.reduces != outer.reduces && random_.percent(70)) return;
        loops_[index] =
            new_loop(inner.name + "_" + outer.name, inner.reduces || outer.reduces, inner.extent * outer.extent);
        loops_.erase(loops_.begin() + index + 1);
        add("fuse(" + inner.name + ", " + outer.name + ", " + loops_[index].name + ")",
            [a = var(inner.name), b = var(outer.name), c = var(loops_[index].name)](Stage s) { s.fuse(a, b, c); });
    }

    void reorder() {
        if (loops_.size() < 2) return;
        const int first = any_loop();
        std::swap(loops_[first], loops_[(first + 1 + random_.below(loops_.size() - 1)) % loops_.size()]);
        std::vector<VarOrRVar> order;
        std::string names;
        for (const Loop &loop : loops_) {
            names += (order.empty() ? "" : ", ") + loop.name;
            order.push_back(var(loop.name));
        }
        add("reorder(" + names + ")", [=](Stage s) { s.reorder(order); });
    }

    /// Whether to run the loop's iterations at once. An RVar of a sum needs atomic().
    bool may_share(const Loop &loop) {
        if (!loop.reduces) return true;
        if (!definition_.is_associative || random_.percent(40)) return false;
        add("atomic()", [](Stage s) { s.atomic(); });
        return true;
    }

    void mark_constant(Loop::Kind kind, int index) {
        const bool is_vector = kind == Loop::Kind::Vector;
        while (is_vector && index < static_cast<int>(loops_.size()) && !may_share(loops_[index])) index++;
        if (index == static_cast<int>(loops_.size()) || loops_[index].kind != Loop::Kind::Serial) return;
        if (loops_[index].extent < 2 || loops_[index].extent > (is_vector ? 16 : 5)) {
            split(index);
        }
        loops_[index].kind = kind;
        add((is_vector ? "vectorize(" : "unroll(") + loops_[index].name + ")",
            [is_vector, v = var(loops_[index].name)](Stage s) { is_vector ? s.vectorize(v) : s.unroll(v); });
    }

    void parallel(int index) {
        if (loops_[index].kind != Loop::Kind::Serial || !may_share(loops_[index])) return;
        loops_[index].kind = Loop::Kind::Parallel;
        add("parallel(" + loops_[index].name + ")", [v = var(loops_[index].name)](Stage s) { s.parallel(v); });
    }

    void partition() {
        const std::string name = loops_[any_loop()].name;
        const auto policy =
            random_.one_of<Named<Partition>>({PEER_NAMED(Partition::Never), PEER_NAMED(Partition::Never),
                                              PEER_NAMED(Partition::Auto), PEER_NAMED(Partition::Always)});
        add("partition(" + name + ", " + policy.second + ")",
            [policy, v = var(name)](Stage s) { s.partition(v, policy.first); });
    }

    /// The branch keeps every loop's name, so that producers may be placed as if it were not there.
    void specialize() {
        const bool by_flag = random_.percent(50);
        const Expr condition = by_flag ? Expr(algorithm_.flag) : algorithm_.input.width() > 16;
        const std::string branch = by_flag ? "specialize(flag)" : "specialize(input.width() > 16)";
        const Loop loop = loops_[any_loop()];
        if (loop.reduces || loop.kind != Loop::Kind::Serial)
            return add(branch, [=](Stage s) { s.specialize(condition); });
        const bool is_vector = random_.percent(60);
        add(branch + (is_vector ? ".vectorize(" : ".unroll(") + loop.name + ", 2)", [=, v = var(loop.name)](Stage s) {
            Stage special = s.specialize(condition);
            is_vector ? special.vectorize(v, 2) : special.unroll(v, 2);
        });
    }

    Algorithm &algorithm_;
    std::vector<Step> &steps_;
    Random &random_;
    std::string func_;
    int stage_;
    Definition &definition_;
    std::vector<Loop> &loops_;
};

} // namespace peer
