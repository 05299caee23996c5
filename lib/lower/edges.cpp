#include "lower/edges.h"

#include "arith/build.h"
#include "arith/prover.h"
#include "arith/rewrite.h"
#include "arith/step.h"
#include "ir/walk.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;

namespace {

/// Each product of intervals takes eight products and extremes, so bounding a polynomial costs far more than its
/// clamps.
constexpr int most_work_growth = 2;

class EdgeFinder {
public:
    EdgeFinder(llvm::ArrayRef<const Symbol *> counters, llvm::ArrayRef<const Symbol *> lanes, TypicalIteration &typical)
        : counters_(counters), typical_(typical), has_lanes_(!lanes.empty()) {
        for (const Symbol *lane : lanes) {
            Range range = lane->expr->range;
            Arena &arena = lane->expr.arena();
            scope_.push_back({lane, {arena.index(range.min), arena.index(range.max)}, LoopKind::Vectorized});
        }
    }

    std::vector<Edge> take() {
        std::vector<Edge> found;
        // One that the inner loops meet in every iteration would keep all the others from their steady state.
        for (auto &[node, edge] : edges_)
            if (edge.condition && wanted_.contains(node) &&
                llvm::none_of(conjuncts(edge.condition), [&](Expr part) { return is_exception(part); }))
                found.push_back(edge);
        return found;
    }

    void visit(const Stmt &stmt) {
        for (Expr e : expressions_of(stmt)) consider_all(e);
        const auto *loop = as<For>(stmt);
        const auto *branch = as<If>(stmt);
        if (loop) scope_.push_back({loop->counter, {loop->begin, loop->end - 1}, loop->kind});
        if (loop) typical_.enter(loop->counter, loop->begin, loop->end);
        std::vector<Inner> before = scope_;
        if (branch && !branch->else_case && !branch->condition->varies_in_time) enter_guard(branch->condition);
        for_each_child(stmt, [&](const Stmt &child) { visit(child); });
        scope_ = std::move(before);
        if (loop) scope_.pop_back();
    }

private:
    struct Inner {
        const Symbol *counter;
        Interval range;
        LoopKind kind;

        bool is_loop() const { return kind == LoopKind::Serial || kind == LoopKind::Parallel; }
    };

    bool moves(Expr e) const {
        return llvm::any_of(counters_, [&](const Symbol *counter) { return e->depends_on(counter); });
    }

    void enter_guard(Expr condition) {
        for (Expr part : conjuncts(condition)) {
            auto is_tail_of = [&](const Inner &inner) { return inner.is_loop() && part->depends_on(inner.counter); };
            if (moves(part) || (has_lanes_ && llvm::any_of(scope_, is_tail_of))) add_test(part, true);
            // A stage with fewer threads than the block says so with a guard.
            if (part.op() != Op::Le || !part[0].type().is_index() || part->free_symbols.size() != 1) continue;
            for (Inner &inner : scope_) {
                if (Linear(part[0]).terms.size() != 1 || Linear(part[0]).coefficient_of(inner.counter->expr) <= 0 ||
                    moves(part))
                    continue;
                inner.range.max = min(inner.range.max, solve(part, inner.counter).counter.max);
            }
        }
    }

    /// What only an unlikely arm needs is gone with that arm, so it is no edge. But an edge is replaced wherever it
    /// stands, so its condition must cover those places too.
    void consider_all(Expr root) {
        llvm::SmallVector<std::pair<Expr, bool>, 32> pending{{root, true}};
        llvm::SmallDenseSet<std::pair<Expr, int>, 32> seen;
        while (!pending.empty()) {
            auto [e, is_usual] = pending.pop_back_val();
            if (!moves(e) || !seen.insert({e, is_usual}).second) continue;
            consider(e, is_usual);
            for (size_t i = 0; i < e->operands.size(); i++)
                pending.emplace_back(e[i], is_usual && !(i == 2 && is_likely_select(e)));
        }
    }

    bool is_likely_select(Expr e) const {
        return e.op() == Op::Select && e[0].op() == Op::Likely && moves(e[0]) && !e[0]->varies_in_time;
    }

    void consider(Expr e, bool is_usual) {
        if (e->varies_in_time) return;
        if (e.op() == Op::Likely) add(e, e.arena().boolean(true), e[0], is_usual);
        if (e.op() == Op::Le) add_test(e, false);
        if ((e.op() != Op::Min && e.op() != Op::Max) || !e.type().is_index() || moves(e[0]) == moves(e[1])) return;
        Expr moving = e[moves(e[0]) ? 0 : 1], limit = e[moves(e[0]) ? 1 : 0];
        // A clamp of a likely select is steady when the select is, and its likely arm is in range.
        Expr selects_steady = e.arena().boolean(true);
        Expr usual = Rewriter([&](Expr part) { return moves(part); },
                              [&](Expr original, Expr rebuilt) {
                                  if (original.op() != Op::Likely) return rebuilt;
                                  selects_steady = both(selects_steady, rebuilt);
                                  return e.arena().boolean(true);
                              })(moving);
        Expr is_within = e.op() == Op::Min ? le(usual, limit) : le(limit, usual);
        // The rows that are left for a tile, min(E - 16 * y, 16), are at their limit in all but the last.
        if (usual == moving && is_exception(is_within))
            return add(e, limit, e.op() == Op::Min ? le(limit, moving) : le(moving, limit), is_usual);
        add(e, moving, both(selects_steady, is_within), is_usual);
    }

    void add_test(Expr test, bool is_wanted) {
        const bool holds = test.op() != Op::Le || !is_exception(test);
        add(test, test.arena().boolean(holds), holds ? test : negate(test), is_wanted);
    }

    /// The first answer stands, as a node has one steady value.
    bool is_exception(Expr condition) {
        const auto [entry, is_new] = exceptions_.try_emplace(condition);
        if (is_new) entry->second = typical_.fails(condition);
        return entry->second;
    }

    int float_work(Expr root) const {
        int count = 0;
        post_order(root, [&](Expr e) { return moves(e); }, [&](Expr e) { count += e.type().is_float(); });
        return count;
    }

    /// Null if nothing is found that makes `condition` hold throughout the inner loops.
    Expr throughout(Expr condition) {
        Expr all = condition.arena().boolean(true);
        for (const Expr original : conjuncts(condition)) {
            Expr part = original;
            for (const Inner &inner : llvm::reverse(scope_)) {
                if (!part->depends_on(inner.counter)) continue;
                if (part.op() != Op::Le || !part[0].type().is_index()) return {};
                Expr worst = IntervalAnalysis({{inner.counter, inner.range}})(part[0]).max;
                if (!worst) return {};
                part = le(worst, 0);
            }
            if (has_lanes_ && float_work(part) > most_work_growth * float_work(original)) return {};
            all = both(all, part);
        }
        return is_false(all) ? Expr() : all;
    }

    void add(Expr node, Expr steady_value, Expr condition, bool is_wanted) {
        if (is_wanted) wanted_.insert(node);
        auto [entry, is_new] = edges_.insert({node, Edge{node, steady_value, node.arena().boolean(true)}});
        Edge &edge = entry->second;
        Expr holds = edge.condition ? throughout(condition) : Expr();
        edge.condition = holds ? both(edge.condition, holds) : holds;
        if (!is_wanted) return;
        auto innermost = llvm::find_if(llvm::reverse(scope_), [](const Inner &inner) { return inner.is_loop(); });
        edge.is_hot |= innermost == scope_.rend() && !has_lanes_;
        for (const Inner &inner : scope_) {
            if (!node->depends_on(inner.counter)) continue;
            edge.is_hot |= inner.kind == LoopKind::Vectorized || (innermost != scope_.rend() && &inner == &*innermost);
            edge.in_long_loop |= inner.is_loop() && inner.counter->expr->range.max >= longest_tile_loop;
        }
    }

    llvm::ArrayRef<const Symbol *> counters_;
    TypicalIteration &typical_;
    llvm::DenseMap<Expr, bool> exceptions_;
    bool has_lanes_; ///< The search is over a whole block or vector, which evaluates once what its lanes share.
    std::vector<Inner> scope_;
    llvm::MapVector<Expr, Edge> edges_;
    llvm::DenseSet<Expr> wanted_;
};

} // namespace

std::vector<Edge> find_edges(const Stmt &body, llvm::ArrayRef<const Symbol *> counters,
                             llvm::ArrayRef<const Symbol *> lanes, TypicalIteration &typical) {
    EdgeFinder finder(counters, lanes, typical);
    finder.visit(body);
    return finder.take();
}

Stmt without_edges(const Stmt &body, llvm::ArrayRef<Edge> edges) {
    llvm::DenseMap<Expr, Expr> steady;
    for (const Edge &edge : edges) steady[edge.node] = edge.steady_value;
    std::optional<Rewriter> rewrite;
    rewrite.emplace([](Expr e) { return !e->operands.empty(); },
                    [&](Expr original, Expr rebuilt) {
                        Expr value = steady.lookup(original);
                        return value ? (*rewrite)(value) : rebuilt;
                    });
    return (*rewrite)(body);
}

} // namespace heddle::lower
