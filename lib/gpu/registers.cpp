#include "gpu/registers.h"

#include "arith/build.h"
#include "arith/linear.h"
#include "arith/rewrite.h"
#include "ir/walk.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace heddle::gpu {

using namespace ir;

namespace {

bool is_register(Expr e) {
    return e.op() == Op::Load && e->buffer->in_registers;
}

class Resolver {
public:
    explicit Resolver(const Launch &launch)
        : lane_(launch.thread_index[0]->expr),
          rewrite_([](Expr e) { return e->varies_in_time; },
                   [this](Expr original, Expr rebuilt) { return resolve(original, rebuilt); }) {
        for_each_stmt(launch.body, [&](const Stmt &stmt) {
            if (const auto *loop = as<For>(stmt); loop && loop->kind == LoopKind::Vectorized)
                vector_counters_.insert(loop->counter);
            const auto *allocation = as<Allocate>(stmt);
            if (!allocation || !allocation->buffer->in_registers) return;
            int64_t &slots = slot_counts_[allocation->buffer] = 1;
            for (Expr extent : allocation->extents) slots *= extent->value;
        });
    }

    Stmt resolve(const Stmt &original) {
        if (slot_counts_.empty()) return original;
        Stmt stmt = map_children(original, [&](const Stmt &child) { return resolve(child); });
        stmt = map_own_expressions(stmt, [&](Expr e) { return rewrite_(e); });
        const auto *store = as<Store>(stmt);
        return store && store->writes[0].buffer->in_registers ? resolve(*store) : stmt;
    }

private:
    struct Candidate {
        Expr slot, is_chosen;
    };

    std::vector<Candidate> candidates(const Buffer *buffer, Expr slot) {
        auto [varying, fixed] = split_sum(slot, [&](Expr atom) {
            return atom->varies_in_time ||
                   !llvm::all_of(atom->free_symbols, [&](const Symbol *s) { return vector_counters_.contains(s); });
        });
        int64_t last = slot_counts_.at(buffer) - 1;
        Range range = intersect(varying->range, {-fixed->range.max, last - fixed->range.min});
        std::vector<Candidate> found;
        for (int64_t value = range.min; value <= range.max; value++) {
            Expr is_chosen = eq(varying, value), chosen = fixed + value;
            // Some lanes of a vector may fall outside the buffer for this value, which they then never have.
            if (!is_false(is_chosen))
                found.push_back({max(min(chosen, last), 0), both(is_chosen, both(le(0, chosen), le(chosen, last)))});
        }
        return found;
    }

    Expr choose(const Buffer *buffer, Expr slot, llvm::function_ref<Expr(Expr own)> fetch) {
        Expr result;
        std::vector<Candidate> all = candidates(buffer, slot);
        for (const Candidate &candidate : llvm::reverse(all)) {
            Expr value = fetch(load(buffer, candidate.slot));
            result = result ? select(candidate.is_chosen, value, result) : value;
        }
        // A slot that does not exist is read only for a point that nothing needs.
        return result ? result : load(buffer, slot, slot.arena().boolean(false));
    }

    Expr resolve(Expr original, Expr rebuilt) {
        if (is_register(original)) return choose(original->buffer, rewrite_(original[0]), [](Expr own) { return own; });
        if (original.op() != Op::Shuffle || !is_register(original[0])) return rebuilt;
        int group = int(original->value);
        Expr source = rewrite_(original[1]);
        bool is_own = is_const((source - lane_) % group, 0);
        return choose(original[0]->buffer, rewrite_(original[0][0]),
                      [&](Expr own) { return is_own ? own : shuffle(own, source, group); });
    }

    Stmt resolve(const Store &store) {
        std::vector<Candidate> slots = candidates(store.writes[0].buffer, store.writes[0].offset);
        Store values = store;
        // The values must not see the stores to the slots before theirs.
        std::vector<Let> lets;
        for (Write &write : values.writes) {
            if (slots.size() < 2) break;
            lets.push_back({write.value.arena().new_symbol("value", write.value.type()), write.value, nullptr});
            write.value = lets.back().symbol->expr;
        }
        std::vector<Stmt> stores;
        for (const Candidate &candidate : slots) {
            for (Write &write : values.writes) write.offset = candidate.slot;
            stores.push_back(guard(candidate.is_chosen, make(values)));
        }
        Stmt result = block(std::move(stores));
        for (Let &let : lets) {
            let.body = result;
            result = make(let);
        }
        return result;
    }

    Expr lane_;
    llvm::DenseSet<const Symbol *> vector_counters_;
    llvm::DenseMap<const Buffer *, int64_t> slot_counts_;
    Rewriter rewrite_;
};

} // namespace

Stmt resolve_registers(const Stmt &stmt) {
    const auto *launch = as<Launch>(stmt);
    if (!launch) return map_children(stmt, resolve_registers);
    Resolver resolver(*launch);
    return map_children(stmt, [&](const Stmt &body) { return resolver.resolve(body); });
}

} // namespace heddle::gpu
