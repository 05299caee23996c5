#include "ir/verify.h"

#include "ir/print.h"
#include "ir/walk.h"
#include "support/diagnostics.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace heddle::ir {
namespace {

bool is_well_typed(Expr e) {
    auto all_are = [&](Type type, size_t from = 0) {
        return llvm::all_of(e->operands.drop_front(from), [&](Expr operand) { return operand.type() == type; });
    };
    switch (e.op()) {
    case Op::Add:
    case Op::Sub: return !e.type().is_index() && all_are(e.type());
    case Op::Eq:
    case Op::Lt:
    case Op::Le: return e.type().is_bool() && all_are(e[0].type());
    case Op::Abs:
    case Op::AbsDiff: return e.type().bits == e[0].type().bits && all_are(e[0].type());
    case Op::Shl:
    case Op::Shr: return e.type() == e[0].type() && e[1].type().is_integer() && e[1].type().bits == e.type().bits;
    case Op::Select: return e[0].type().is_bool() && all_are(e.type(), 1);
    case Op::Cast:
    case Op::SaturatingCast: return true;
    case Op::Reinterpret: return e.type().bits == e[0].type().bits;
    case Op::Load: return e.type() == e->buffer->type && e[0].type().is_index() && all_are(bool_type, 1);
    case Op::Shuffle: return e.type() == e[0].type() && e[1].type().is_index();
    case Op::Likely: return e.type().is_bool() && all_are(bool_type);
    case Op::Text:
    case Op::UserContext: return e.type() == handle_type;
    case Op::Extern:
    case Op::Query: return e[0].op() == Op::Text;
    case Op::Answer: return e[0].op() == Op::Query;
    default: return (e.op() < Op::Call || e.op() >= Op::Symbol) && all_are(e.type());
    }
}

class Verifier {
public:
    explicit Verifier(const Module &module) {
        for (const Argument &argument : module.arguments) {
            for (const Symbol *symbol : {argument.scalar, argument.overlap, argument.misalignment})
                if (symbol) symbols_[symbol] = {};
            for (const ArgumentDimension &dimension : argument.dimensions)
                for (const Field &field : {dimension.min, dimension.extent, dimension.stride})
                    symbols_[field.assumed] = {};
            if (argument.buffer) allocated_.insert(argument.buffer);
        }
    }

    void check(const Stmt &stmt) {
        if (!stmt) return;
        if (const auto *update = as<AtomicUpdate>(stmt)) symbols_[update->old] = {true, true};
        std::vector<Expr> own = expressions_of(stmt);
        for (Expr e : own) check(e);
        for_each_access(stmt, [&](const Buffer *buffer, bool writes) {
            check_access(buffer, writes, in_kernel_ || works_on_device(stmt));
        });
        require(!in_kernel_ || find_all(own, Op::Extern).empty(), "an extern function is called in a kernel");
        require(!diverged_ || find_all(own, Op::Shuffle).empty(), "not every thread reaches a shuffle");
        std::visit([&](const auto &form) { check(form); }, stmt->form);
    }

private:
    struct Variation {
        bool by_lane = false, by_thread = false;
    };

    static void require(bool holds, const char *complaint, const std::string &subject = "") {
        if (!holds) internal_error(fmt::format("invalid lowered code: {} {}", complaint, subject));
    }

    Variation variation_of(llvm::ArrayRef<Expr> roots) {
        Variation result;
        for (Expr e : roots) {
            for (const Symbol *symbol : e->free_symbols) {
                result.by_lane |= symbols_[symbol].by_lane;
                result.by_thread |= symbols_[symbol].by_thread;
            }
            result.by_thread |= in_kernel_ && e->varies_in_time;
        }
        return result;
    }

    void check(Expr root) {
        for (const Symbol *symbol : root->free_symbols)
            require(symbols_.contains(symbol), "a symbol is out of scope:", symbol->name);
        post_order(
            root, [&](Expr e) { return typed_.insert(e).second; },
            [&](Expr e) {
                if (!is_well_typed(e)) require(false, "a mistyped or unlowered expression:", to_string(e));
            });
    }

    void check_access(const Buffer *buffer, bool writes, bool from_device) {
        require(allocated_.contains(buffer), "an access outside the lifetime of", buffer->name);
        require(!writes || !buffer->read_only, "a store to the read-only", buffer->name);
        if (buffer->memory == Memory::Argument || buffer->memory == Memory::Mirrored) {
            auto serves = [&](const Acquire *acquire) {
                return acquire->buffer == buffer && (acquire->side == Side::Device) == from_device &&
                       (acquire->writes || !writes);
            };
            require(llvm::any_of(acquired_, serves), "no Acquire for", buffer->name);
        } else {
            require(on_device_.contains(buffer) == from_device, "an access from the wrong side to", buffer->name);
        }
    }

    /// Checks `body`, which is reached or repeated according to `control`.
    void check_under(Variation control, const Stmt &body) {
        bool before = std::exchange(diverged_, diverged_ || control.by_thread);
        check(body);
        diverged_ = before;
    }

    void bind(const Symbol *symbol, Variation variation) {
        require(symbols_.try_emplace(symbol, variation).second, "a symbol is bound twice:", symbol->name);
    }

    void check(const Block &sequence) {
        for (const Stmt &stmt : sequence.stmts) check(stmt);
    }

    void check(const For &loop) {
        const std::string &name = loop.counter->name;
        bool is_vector = loop.kind == LoopKind::Vectorized;
        Variation bounds = variation_of({loop.begin, loop.end});
        require(loop.begin.type().is_index() && loop.end.type().is_index(), "bounds that are no indices:", name);
        require(loop.kind == LoopKind::Serial || is_vector || (loop.kind == LoopKind::Parallel && !in_kernel_),
                "a loop of a kind that cannot be here:", name);
        require(!is_vector || (is_const(loop.begin, 0) && is_const(loop.end)), "a vector of unknown length:", name);
        require(!bounds.by_lane, "bounds that differ between lanes:", name);
        bind(loop.counter, {is_vector, bounds.by_thread});
        vector_depth_ += is_vector;
        check_under(bounds, loop.body);
        vector_depth_ -= is_vector;
        symbols_.erase(loop.counter);
    }

    void check(const If &branch) {
        require(branch.condition.type().is_bool(), "a condition that is no bool");
        Variation control = variation_of(branch.condition);
        check_under(control, branch.then_case);
        check_under(control, branch.else_case);
    }

    void check(const Let &let) {
        require(let.symbol->expr.type() == let.value.type(), "a mistyped Let:", let.symbol->name);
        bind(let.symbol, variation_of(let.value));
        check(let.body);
        symbols_.erase(let.symbol);
    }

    void check(const Store &store) {
        for (const Write &write : store.writes)
            require(write.offset.type().is_index() && write.value.type() == write.buffer->type, "a mistyped store to",
                    write.buffer->name);
    }

    void check(const AtomicUpdate &update) {
        require(update.updated.type() == update.buffer->type, "a mistyped update of", update.buffer->name);
        symbols_.erase(update.old);
    }

    void check(const Allocate &allocation) {
        const Buffer *buffer = allocation.buffer;
        Memory memory = buffer->memory;
        require(memory == Memory::Stack || (memory == Memory::Shared) == in_kernel_,
                "memory that cannot be allocated here:", buffer->name);
        require(memory != Memory::Stack || llvm::all_of(allocation.extents, [](Expr e) { return is_const(e); }),
                "a stack allocation of unknown size:", buffer->name);
        require(!variation_of(allocation.extents).by_lane, "a size that differs between lanes:", buffer->name);
        require(memory != Memory::Shared || buffer->shared_offset, "no place in shared memory for", buffer->name);
        require(allocated_.insert(buffer).second, "a second allocation of", buffer->name);
        if (in_kernel_ || memory == Memory::Device) on_device_.insert(buffer);
        check(allocation.body);
        allocated_.erase(buffer);
    }

    void check(const Acquire &acquire) {
        require(!in_kernel_ && allocated_.contains(acquire.buffer), "a misplaced Acquire of", acquire.buffer->name);
        acquired_.push_back(&acquire);
        check(acquire.body);
        acquired_.pop_back();
    }

    void check(const Assert &assertion) {
        require(!in_kernel_ && assertion.parts.size() == assertion.values.size() + 1,
                "a misplaced or ill-formed Assert");
    }

    void check(const Launch &launch) {
        require(!in_kernel_ && vector_depth_ == 0, "a misplaced launch of", launch.name);
        for (const Symbol *index : launch.block_index) bind(index, {});
        for (const Symbol *index : launch.thread_index) bind(index, {false, true});
        in_kernel_ = true;
        check(launch.body);
        in_kernel_ = false;
        for (const Symbol *index : launch.block_index) symbols_.erase(index);
        for (const Symbol *index : launch.thread_index) symbols_.erase(index);
    }

    void check(const Barrier &) {
        require(in_kernel_ && !diverged_ && vector_depth_ == 0, "not every thread reaches a barrier");
    }

    void check(const Await &) { check(Barrier{}); }

    void check(const BulkSignal &) { check(Barrier{}); }

    void check(const BulkCopy &copy) {
        check(Barrier{});
        check(copy.body);
    }

    void check(const MatrixProduct &product) {
        check(Barrier{});
        check(product.body);
    }

    void check(const Produce &produce) {
        require(!in_kernel_ || (produce.meter < 0 && produce.tallies.empty()), "a kernel is metered");
        check(produce.body);
    }

    void check(const Invoke &invoke) {
        require(!in_kernel_ && (vector_depth_ == 0 || (invoke.results.empty() && invoke.references.empty())),
                "a misplaced call of", invoke.routine);
        for (const Symbol *result : invoke.results) bind(result, {});
        check(invoke.rest);
        for (const Symbol *result : invoke.results) symbols_.erase(result);
    }

    void check(const Release &release) {
        require(!in_kernel_ && allocated_.erase(release.buffer), "a misplaced release of", release.buffer->name);
    }

    void check(const Prefetch &prefetch) { require(!in_kernel_, "a misplaced prefetch of", prefetch.buffer->name); }

    void check(const Fork &fork) {
        require(!in_kernel_, "a misplaced fork of", fork.channel->name);
        bind(fork.channel, {});
        check(fork.producer);
        check(fork.consumer);
        symbols_.erase(fork.channel);
    }

    llvm::DenseMap<const Symbol *, Variation> symbols_;
    llvm::DenseSet<const Buffer *> allocated_, on_device_;
    llvm::DenseSet<Expr> typed_;
    std::vector<const Acquire *> acquired_;
    bool in_kernel_ = false, diverged_ = false;
    int vector_depth_ = 0;
};

} // namespace

void verify(const Module &module) {
    Verifier verifier(module);
    verifier.check(module.checks);
    verifier.check(module.body);
}

} // namespace heddle::ir
