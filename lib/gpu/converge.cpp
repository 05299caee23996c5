#include "gpu/converge.h"

#include "arith/build.h"
#include "arith/interval.h"
#include "arith/rewrite.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::gpu {

using namespace ir;

namespace {

bool reads_memory(Expr e) {
    return e->varies_in_time;
}

Expr with_masked_loads(Expr root, Expr mask) {
    return Rewriter(reads_memory, [&](Expr, Expr e) {
        if (e.op() != Op::Load || e->buffer->in_registers) return e;
        return load(e->buffer, e[0], e->operands.size() > 1 ? both(e[1], mask) : mask);
    })(root);
}

Stmt inside(std::vector<Let> lets, Stmt body) {
    for (Let &let : llvm::reverse(lets)) {
        let.body = body;
        body = make(let);
    }
    return body;
}

class Converger {
public:
    explicit Converger(const Launch &launch) : varying_(launch.thread_index.begin(), launch.thread_index.end()) {}

    /// `stmt`, with effects only in the threads where `mask` holds.
    Stmt converge(const Stmt &stmt, Expr mask) {
        if (!is_collective(stmt)) return guard(mask, stmt);
        if (as<Barrier>(stmt)) return stmt;
        if (const auto *sequence = as<Block>(stmt)) return converge(*sequence, mask);
        auto converge_children = [&](const Stmt &parent) {
            return map_children(parent, [&](const Stmt &child) { return converge(child, mask); });
        };
        if (const auto *loop = as<For>(stmt)) return converge_children(make(with_common_bounds(*loop, varying_)));

        std::vector<Let> lets;
        Rewriter hoist(reads_memory, [&](Expr, Expr e) {
            return e.op() == Op::Shuffle
                       ? bind(lets, "shuffled", shuffle(e[0], with_masked_loads(e[1], mask), int(e->value)))
                       : e;
        });
        Stmt result;
        if (const auto *branch = as<If>(stmt)) {
            Expr condition = branch->condition;
            if (reads_memory(condition))
                condition = bind(lets, "taken", both(mask, with_masked_loads(hoist(condition), mask)));
            result = !varies(condition) ? converge_children(stmt)
                                        : block({converge(branch->then_case, both(mask, condition)),
                                                 converge(branch->else_case, both(mask, negate(condition)))});
        } else if (const auto *let = as<Let>(stmt)) {
            varying_.push_back(let->symbol);
            Expr value = with_masked_loads(hoist(let->value), mask);
            result = make(Let{let->symbol, value, converge(let->body, mask)});
        } else if (as<Store>(stmt) || as<AtomicUpdate>(stmt)) {
            result = guard(mask, map_own_expressions(stmt, [&](Expr e) { return hoist(e); }));
        } else {
            result = converge_children(stmt);
        }
        return inside(std::move(lets), result);
    }

private:
    bool varies(Expr e) const {
        return llvm::any_of(e->free_symbols,
                            [&](const Symbol *symbol) { return llvm::is_contained(varying_, symbol); });
    }

    Expr bind(std::vector<Let> &lets, const char *name, Expr value) {
        const Symbol *symbol = value.arena().new_symbol(name, value.type());
        varying_.push_back(symbol);
        lets.push_back({symbol, value, nullptr});
        return symbol->expr;
    }

    Stmt converge(const Block &sequence, Expr mask) {
        std::vector<Stmt> result, run;
        for (const Stmt &stmt : sequence.stmts) {
            if (!is_collective(stmt)) {
                run.push_back(stmt);
                continue;
            }
            result.push_back(guard(mask, block(std::exchange(run, {}))));
            result.push_back(converge(stmt, mask));
        }
        result.push_back(guard(mask, block(std::move(run))));
        return block(std::move(result));
    }

    std::vector<const Symbol *> varying_;
};

} // namespace

bool is_collective(const Stmt &stmt) {
    return any_stmt(stmt, [](const Stmt &each) {
        return as<Barrier>(each) || !find_all(expressions_of(each), Op::Shuffle).empty();
    });
}

For with_common_bounds(For loop, llvm::ArrayRef<const Symbol *> varying) {
    Arena &arena = loop.end.arena();
    SymbolIntervals intervals;
    for (const Symbol *symbol : varying)
        if (loop.begin->depends_on(symbol) || loop.end->depends_on(symbol))
            intervals[symbol] = {arena.index(symbol->expr->range.min), arena.index(symbol->expr->range.max)};
    if (intervals.empty()) return loop;
    Expr counter = loop.counter->expr;
    loop.body = guard(both(le(loop.begin, counter), lt(counter, loop.end)), loop.body);
    IntervalAnalysis analysis(std::move(intervals));
    Expr begin = analysis(loop.begin).min, end = analysis(loop.end).max;
    // The counter must stay within the range that its body was simplified for.
    loop.begin = begin ? max(begin, counter->range.min) : arena.index(counter->range.min);
    Expr limit = arena.index(std::min(counter->range.max, Range::no_max - 2) + 1);
    loop.end = end ? min(end, limit) : limit;
    return loop;
}

Stmt converge_threads(const Stmt &stmt) {
    const auto *launch = as<Launch>(stmt);
    if (!launch) return map_children(stmt, converge_threads);
    Converger converger(*launch);
    return map_children(
        stmt, [&](const Stmt &body) { return converger.converge(body, launch->blocks[0].arena().boolean(true)); });
}

} // namespace heddle::gpu
