#include "gpu/batch_loads.h"

#include "arith/build.h"
#include "arith/linear.h"
#include "arith/prover.h"
#include "arith/rewrite.h"
#include "ir/walk.h"

#include <llvm/ADT/MapVector.h>

namespace heddle::gpu {

using namespace ir;

namespace {

/// Each load that has started holds a register, and is compared with each store before it.
constexpr size_t most_loads = 64, most_stores = 64;

bool is_global(const Buffer *buffer) {
    return buffer->memory != Memory::Stack && buffer->memory != Memory::Shared;
}

/// (y + 1) * s - y * s  ->  s, which the normal form leaves as two atoms.
Expr multiplied_out(Expr sum) {
    const Linear terms(sum);
    Expr result = sum.arena().index(terms.constant);
    for (const Term &term : terms.terms) {
        Expr atom = term.atom;
        if (atom.op() == Op::Mul) {
            const int64_t a = Linear(atom[0]).constant, b = Linear(atom[1]).constant;
            atom = (atom[0] - a) * (atom[1] - b) + (atom[0] - a) * b + atom[1] * a;
        }
        result = result + atom * term.coefficient;
    }
    return result;
}

class Batcher {
public:
    Stmt batch(const Stmt &stmt) {
        const Prover::Scope scope(prover_);
        if (const auto *allocate = as<Allocate>(stmt)) extents_[allocate->buffer] = allocate->extents;
        if (const auto *launch = as<Launch>(stmt)) {
            written_ = buffers_written(launch->body);
            std::erase_if(written_, std::not_fn(is_global));
            Stmt result = batch_children(stmt);
            written_.clear();
            return result;
        }
        if (const auto *branch = as<If>(stmt); branch && !branch->condition->varies_in_time) {
            const Stmt else_case = batch(branch->else_case);
            prover_.assume(branch->condition);
            return make(If{branch->condition, batch(branch->then_case), else_case});
        }
        const auto *loop = as<For>(stmt);
        if (loop && loop->kind == LoopKind::Vectorized) return stmt; // One lane's store may feed another's load.
        const auto *sequence = as<Block>(stmt);
        return sequence && !written_.empty() ? batch(sequence->stmts) : batch_children(stmt);
    }

private:
    Stmt batch_children(const Stmt &stmt) {
        return stmt ? map_children(stmt, [&](const Stmt &child) { return batch(child); }) : stmt;
    }

    bool misses(Expr load, const Write &write) {
        if (write.buffer != load->buffer) return !write.buffer->may_alias || !load->buffer->may_alias;
        if (write.offset->varies_in_time) return false;
        const Expr distance = multiplied_out(load[0] - write.offset);
        auto is_apart = [&] { return prover_.proves(le(1, distance)) || prover_.proves(le(distance, -1)); };
        if (is_apart()) return true;
        // An allocation that is stored to is not empty, so its strides are not 0.
        const Prover::Scope scope(prover_);
        for (Expr extent : extents_.lookup(write.buffer)) prover_.assume(le(1, extent));
        return is_apart();
    }

    Stmt batch(llvm::ArrayRef<Stmt> stmts) {
        std::vector<Stmt> result;
        while (!stmts.empty()) {
            if (as<Store>(stmts[0])) {
                result.push_back(take_stores(stmts));
            } else {
                result.push_back(batch(stmts[0]));
                stmts = stmts.drop_front();
            }
        }
        return block(std::move(result));
    }

    Stmt take_stores(llvm::ArrayRef<Stmt> &stmts) {
        llvm::MapVector<Expr, const Symbol *> early;
        std::vector<Write> writes;
        std::vector<Stmt> stores;
        for (; !stmts.empty() && as<Store>(stmts[0]) && early.size() < most_loads && writes.size() < most_stores;
             stmts = stmts.drop_front()) {
            llvm::DenseMap<Expr, Expr> started;
            for (Expr load : find_all(expressions_of(stmts[0]), Op::Load)) {
                // What the kernel never writes is marked so, and the assembler moves those loads itself.
                if (writes.empty() || !llvm::is_contained(written_, load->buffer) || load->operands.size() > 1 ||
                    load[0]->varies_in_time || load.type().is_index() ||
                    !llvm::all_of(writes, [&](const Write &write) { return misses(load, write); }))
                    continue;
                const Symbol *&symbol = early[load];
                if (!symbol) symbol = load.arena().new_symbol("early", load.type());
                started[load] = symbol->expr;
            }
            for (const Write &write : as<Store>(stmts[0])->writes)
                if (is_global(write.buffer)) writes.push_back(write);
            stores.push_back(started.empty() ? stmts[0]
                                             : Rewriter([](Expr e) { return e->varies_in_time; },
                                                        [&](Expr original, Expr rebuilt) {
                                                            return started.contains(original) ? started.at(original)
                                                                                              : rebuilt;
                                                        })(stmts[0]));
        }
        Stmt result = block(std::move(stores));
        for (const auto &[load, symbol] : llvm::reverse(early)) result = make(Let{symbol, load, result});
        return result;
    }

    Prover prover_;
    llvm::DenseMap<const Buffer *, std::vector<Expr>> extents_;
    std::vector<const Buffer *> written_; ///< By the kernel; empty outside of one.
};

} // namespace

Stmt batch_loads(const Stmt &stmt) {
    return contains<Launch>(stmt) ? Batcher().batch(stmt) : stmt;
}

} // namespace heddle::gpu
