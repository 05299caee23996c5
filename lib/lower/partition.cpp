#include "lower/partition.h"

#include "arith/build.h"
#include "arith/prover.h"
#include "arith/step.h"
#include "gpu/converge.h"
#include "ir/walk.h"
#include "lower/edges.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;
using lang::Partitioning;

namespace {

/// A shorter loop is mostly edge.
constexpr int64_t shortest_partitioned_loop = 4;
/// How often one statement may be copied into a steady state, on its way down the nest.
constexpr int max_partitions_per_path = 3;

bool is_real_loop(const Stmt &stmt) {
    const auto *loop = as<For>(stmt);
    return loop && (loop->kind == LoopKind::Serial || loop->kind == LoopKind::Parallel);
}

/// A matrix product has tested for its own edges.
bool is_staging_loop(const For &loop) {
    const auto *body = as<Block>(loop.body);
    return body && as<Await>(body->stmts[0]) && !contains<MatrixProduct>(loop.body);
}

/// One condition for all of the edges, without the parts that the others imply.
Expr steady_condition(llvm::ArrayRef<Edge> edges, Arena &arena) {
    std::vector<Expr> parts;
    for (const Edge &edge : edges) {
        for (Expr part : conjuncts(edge.condition)) {
            auto implies = [](Expr a, Expr b) {
                bool comparable =
                    a.op() == Op::Le && b.op() == Op::Le && a[0].type().is_index() && b[0].type().is_index();
                return a == b || (comparable && (b[0] - a[0])->range.max <= 0);
            };
            if (llvm::any_of(parts, [&](Expr other) { return implies(other, part); })) continue;
            llvm::erase_if(parts, [&](Expr other) { return implies(part, other); });
            parts.push_back(part);
        }
    }
    return all_of(parts, arena);
}

class Partitioner {
public:
    explicit Partitioner(const plan::Plan &plan) {
        for (const plan::Level &level : plan.levels)
            if (level.partitioning != Partitioning::Auto) policies_[level.counter] = level.partitioning;
    }

    struct Context {
        int copies_left = max_partitions_per_path;
        bool at_edge = false, in_kernel = false;
    };

    Stmt partition(const Stmt &stmt, Context context) {
        if (const auto *launch = as<Launch>(stmt)) return partition(*launch);
        const auto *loop = as<For>(stmt);
        if (loop) typical_.enter(loop->counter, loop->begin, loop->end);
        Partitioning policy = loop ? policies_.lookup(loop->counter) : Partitioning::Auto;
        if (loop && loop->kind == LoopKind::Vectorized)
            return policy == Partitioning::Never ? stmt : version_vector(stmt, context);
        if (loop && policy != Partitioning::Never && is_staging_loop(*loop)) return version_staging(*loop, context);
        if (context.in_kernel && policy == Partitioning::Auto && context.copies_left > 1 && is_real_loop(stmt))
            if (Stmt parts = peel_tail(*loop, context)) return parts;
        // A loop's edges stay where they are if the user says so, also in the vectors that it steps through.
        context.at_edge |= policy == Partitioning::Never;
        bool may_partition = policy == Partitioning::Auto ? !context.in_kernel && context.copies_left > 0
                                                          : policy == Partitioning::Always && !gpu::is_collective(stmt);
        if (is_real_loop(stmt) && may_partition && !contains<Launch>(stmt))
            if (Stmt parts = partition(*loop, context, policy == Partitioning::Always)) return parts;
        return map_children(stmt, [&](const Stmt &child) { return partition(child, context); });
    }

private:
    /// Drops the edges that never have a steady state, which would keep the others from theirs, and all if none is hot.
    static void keep_worthwhile(std::vector<Edge> &edges, Prover &prover) {
        llvm::erase_if(edges, [&](const Edge &edge) { return prover.disproves(edge.condition); });
        if (llvm::none_of(edges, [](const Edge &edge) { return edge.is_hot; })) edges.clear();
    }

    Stmt partition(Launch launch) {
        auto has_policy = [&](Partitioning policy) {
            return llvm::any_of(launch.block_index,
                                [&](const Symbol *index) { return policies_.lookup(index) == policy; });
        };
        if (has_policy(Partitioning::Never)) return make(launch);
        threads_ = launch.thread_index;
        for (size_t axis = 0; axis < 3; axis++) {
            const Expr zero = launch.blocks[axis].arena().index(0);
            typical_.enter(launch.block_index[axis], zero, launch.blocks[axis]);
            typical_.enter(launch.thread_index[axis], zero, launch.threads[axis]);
        }
        std::vector<Edge> edges = find_edges(launch.body, launch.block_index, launch.thread_index, typical_);
        // A long loop peels its own tail. Tested for here, that would slow all blocks unless the loop's split divides.
        llvm::erase_if(edges, [&](const Edge &edge) {
            return edge.in_long_loop &&
                   llvm::none_of(launch.block_index, [&](const Symbol *index) { return edge.node->depends_on(index); });
        });
        for (Edge &edge : edges) edge.is_hot |= has_policy(Partitioning::Always);
        Prover prover;
        for (size_t axis = 0; axis < 3; axis++) prover.assume(lt(launch.block_index[axis]->expr, launch.blocks[axis]));
        keep_worthwhile(edges, prover);
        // The block's own position is no edge worth a second copy of the block, so it is left to both.
        auto is_per_block = [&](const Edge &edge) { return !edge.is_hot && edge.node.type().is_index(); };
        llvm::erase_if(edges, is_per_block);
        Stmt steady = partition(without_edges(launch.body, edges), {.in_kernel = true});
        launch.body = make(If{steady_condition(edges, launch.blocks[0].arena()), steady, launch.body});
        return make(launch);
    }

    /// Of a long loop in a kernel, at the same iteration in all threads. Null if it has none.
    Stmt peel_tail(const For &loop, Context context) {
        if (loop.counter->expr->range.max < longest_tile_loop || contains<Await>(loop.body)) return nullptr;
        std::vector<Edge> edges = find_edges(loop.body, loop.counter, threads_, typical_);
        llvm::erase_if(edges, [&](const Edge &edge) {
            if (!edge.node->depends_on(loop.counter)) return true;
            const Solution steady = solve(edge.condition, loop.counter);
            return !steady.provided || !is_true(steady.provided) || steady.counter.min;
        });
        Prover prover;
        prover.assume_loop(loop.counter, loop.begin, loop.end);
        for (Edge &edge : edges) edge.is_hot = true;
        keep_worthwhile(edges, prover);
        if (edges.empty()) return nullptr;
        const Solution steady = solve(steady_condition(edges, loop.end.arena()), loop.counter);
        if (!steady.provided) return nullptr;
        context.copies_left--;
        return split_range(loop, steady, partition(without_edges(loop.body, edges), context), loop.body);
    }

    /// The filling meets its edge some iterations before the use does, so each is tested apart. The whole block takes
    /// the same side, so barriers may be copied.
    Stmt version_staging(For loop, Context context) {
        Prover prover;
        prover.assume_loop(loop.counter, loop.begin, loop.end);
        loop.body = map_children(loop.body, [&](const Stmt &part) {
            std::vector<Edge> edges = find_edges(part, loop.counter, threads_, typical_);
            for (Edge &edge : edges) edge.is_hot = true;
            keep_worthwhile(edges, prover);
            return make(
                If{steady_condition(edges, loop.end.arena()), partition(without_edges(part, edges), context), part});
        });
        return make(loop);
    }

    /// A mask or clamp that no loop's partition has removed is tested for once per vector.
    Stmt version_vector(const Stmt &stmt, Context context) {
        const For &loop = *as<For>(stmt);
        if (context.at_edge || gpu::is_collective(stmt)) return stmt;
        std::vector<Edge> edges = find_edges(loop.body, loop.counter, loop.counter, typical_);
        Prover prover;
        keep_worthwhile(edges, prover);
        For steady = loop;
        steady.body = without_edges(loop.body, edges);
        return make(If{steady_condition(edges, loop.end.arena()), make(steady), stmt});
    }

    /// Null if it is not worth it.
    Stmt partition(const For &loop, Context context, bool insists) {
        if (!insists && loop.counter->expr->range.max < shortest_partitioned_loop - 1) return nullptr;
        bool is_innermost = loop.kind == LoopKind::Serial && !any_stmt(loop.body, is_real_loop);
        std::vector<Edge> edges = find_edges(loop.body, loop.counter, {}, typical_);
        llvm::erase_if(edges, [&](const Edge &edge) {
            return (edge.in_long_loop && !insists) || (is_innermost && !solve(edge.condition, loop.counter).provided);
        });
        Prover prover;
        prover.assume_loop(loop.counter, loop.begin, loop.end);
        for (Edge &edge : edges) edge.is_hot |= insists;
        keep_worthwhile(edges, prover);
        if (edges.empty()) return nullptr;

        context.copies_left--;
        Stmt steady = partition(without_edges(loop.body, edges), context);
        context.at_edge = true;
        context.copies_left = std::min(context.copies_left, 1);
        Stmt general = partition(loop.body, context);
        Expr condition = steady_condition(edges, loop.end.arena());
        if (is_innermost) return split_range(loop, solve(condition, loop.counter), steady, general);
        return make(For{loop.counter, loop.begin, loop.end, loop.kind, make(If{condition, steady, general})});
    }

    static Stmt split_range(const For &loop, const Solution &solution, const Stmt &steady, const Stmt &general) {
        auto over = [&](Expr begin, Expr end, const Stmt &body) {
            return make(For{loop.counter, begin, end, loop.kind, body});
        };
        Expr start = solution.counter.min ? max(min(solution.counter.min, loop.end), loop.begin) : loop.begin;
        Expr stop = solution.counter.max ? min(solution.counter.max + 1, loop.end) : loop.end;
        stop = max(select(solution.provided, stop, start), start);
        Stmt middle = over(start, stop, steady);
        if (!solution.counter.min) return block({middle, over(stop, loop.end, general)});
        if (!solution.counter.max && is_true(solution.provided))
            return block({over(loop.begin, start, general), middle});
        Arena &arena = loop.end.arena();
        const Symbol *side = arena.new_symbol(loop.counter->name + ".side", index_type, {0, 1});
        Expr is_start = le(side->expr, 0);
        Stmt end = over(select(is_start, loop.begin, stop), select(is_start, start, loop.end), general);
        return make(For{side, arena.index(0), arena.index(2), LoopKind::Serial, block({end, guard(is_start, middle)})});
    }

    llvm::DenseMap<const Symbol *, Partitioning> policies_;
    TypicalIteration typical_;
    std::array<const Symbol *, 3> threads_{};
};

} // namespace

Stmt partition_loops(const Stmt &stmt, const plan::Plan &plan) {
    return Partitioner(plan).partition(stmt, {});
}

} // namespace heddle::lower
