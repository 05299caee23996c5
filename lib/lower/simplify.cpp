#include "lower/simplify.h"

#include "arith/build.h"
#include "arith/prover.h"
#include "arith/step.h"
#include "gpu/converge.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;

namespace {

/// Whether the counters that satisfy `condition` are exactly those that solve() finds.
bool is_plain_limit(Expr condition, const Symbol *counter) {
    if ((condition.op() != Op::Le && condition.op() != Op::Eq) || !condition[0].type().is_index()) return false;
    return llvm::all_of(Linear(condition[0]).terms, [&](const Term &term) {
        return term.atom == counter->expr || !term.atom->depends_on(counter);
    });
}

class Simplifier {
public:
    Stmt simplify(const Stmt &stmt) {
        if (const auto *branch = as<If>(stmt)) return simplify(*branch);
        if (const auto *loop = as<For>(stmt)) return simplify(*loop);
        const auto *launch = as<Launch>(stmt);
        if (!launch) return simplify_children(stmt);
        Prover::Scope scope(prover_);
        for (size_t axis = 0; axis < 3; axis++) {
            prover_.assume(lt(launch->block_index[axis]->expr, launch->blocks[axis]));
            prover_.assume(lt(launch->thread_index[axis]->expr, launch->threads[axis]));
        }
        return simplify_children(stmt);
    }

private:
    Stmt simplify_children(const Stmt &stmt) {
        return map_children(stmt, [&](const Stmt &child) { return simplify(child); });
    }

    Stmt simplify_given(Expr fact, const Stmt &stmt) {
        if (!stmt || is_false(fact)) return nullptr;
        Prover::Scope scope(prover_);
        prover_.assume(fact);
        return simplify(stmt);
    }

    Stmt simplify(const If &branch) {
        Expr condition = branch.condition;
        if (!condition->varies_in_time) {
            std::vector<Expr> open = conjuncts(condition);
            llvm::erase_if(open, [&](Expr part) { return prover_.proves(part); });
            bool never = llvm::any_of(open, [&](Expr part) { return prover_.disproves(part); });
            condition = never ? condition.arena().boolean(false) : all_of(open, condition.arena());
        }
        Stmt then_case = simplify_given(condition, branch.then_case);
        const auto *inner = as<If>(then_case);
        if (inner && !inner->else_case && !branch.else_case && !inner->condition->varies_in_time &&
            !condition->varies_in_time)
            return guard(both(condition, inner->condition), inner->then_case);
        return make(If{condition, then_case, simplify_given(negate(condition), branch.else_case)});
    }

    Stmt simplify(For loop) {
        {
            Prover::Scope scope(prover_);
            prover_.assume_loop(loop.counter, loop.begin, loop.end);
            loop.body = simplify(loop.body);
        }
        const auto *branch = as<If>(loop.body);
        if (!branch || branch->else_case || branch->condition->varies_in_time) return make(loop);
        // A loop that all threads must run together keeps its bounds.
        bool can_trim =
            (loop.kind == LoopKind::Serial || loop.kind == LoopKind::Parallel) && !gpu::is_collective(loop.body);
        std::vector<Expr> outside, inside;
        for (Expr part : conjuncts(branch->condition)) {
            if (!part->depends_on(loop.counter)) {
                outside.push_back(part);
            } else if (can_trim && is_plain_limit(part, loop.counter)) {
                Interval allowed = solve(part, loop.counter).counter;
                if (allowed.min) loop.begin = prover_.greatest(loop.begin, allowed.min);
                if (allowed.max) loop.end = prover_.least(loop.end, allowed.max + 1);
            } else {
                inside.push_back(part);
            }
        }
        Arena &arena = loop.end.arena();
        loop.body = guard(all_of(inside, arena), branch->then_case);
        return guard(all_of(outside, arena), make(loop));
    }

    Prover prover_;
};

} // namespace

Stmt simplify_guards(const Stmt &stmt) {
    return Simplifier().simplify(stmt);
}

} // namespace heddle::lower
