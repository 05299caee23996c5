#include "gpu/barriers.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::gpu {

using namespace ir;

namespace {

struct Access {
    const Buffer *buffer, *storage;
    const StmtNode *statement;
    bool writes;
    bool has_expired = false; ///< Its allocation has ended, so the statement's next run stores other points.
};

using Accesses = std::vector<Access>;

bool conflict(const Accesses &earlier, const Accesses &later) {
    return llvm::any_of(earlier, [&](const Access &a) {
        return llvm::any_of(later, [&](const Access &b) {
            if (a.buffer == b.buffer && a.buffer->is_staged) return false;
            return a.storage == b.storage && (a.statement != b.statement || a.has_expired) && (a.writes || b.writes);
        });
    });
}

/// A statement with its barriers, and the accesses that no barrier of its own separates from its start and its end.
struct Placed {
    Stmt stmt;
    Accesses at_start, at_end;
    bool always_waits = false;
};

class BarrierPlacer {
public:
    explicit BarrierPlacer(const SharedMemory &shared) : shared_(shared) {}

    Placed place(const Stmt &stmt) {
        if (const auto *sequence = as<Block>(stmt)) return place(*sequence);
        if (as<Barrier>(stmt)) return {.stmt = stmt, .always_waits = true};
        bool is_step = false;
        for_each_access(stmt, [&](const Buffer *, bool) { is_step = true; });
        if (is_step) return place_step(stmt);

        Placed placed;
        placed.stmt = map_children(stmt, [&](const Stmt &child) {
            Placed inner = place(child);
            if (as<For>(stmt) && conflict(inner.at_end, inner.at_start)) {
                inner.stmt = block({inner.stmt, make(Barrier{})});
                inner.at_end.clear();
            }
            llvm::append_range(placed.at_start, inner.at_start);
            llvm::append_range(placed.at_end, inner.at_end);
            placed.always_waits = inner.always_waits && !as<For>(stmt) && !as<If>(stmt);
            return inner.stmt;
        });
        if (const auto *allocation = as<Allocate>(stmt))
            for (Access &access : placed.at_end) access.has_expired |= access.buffer == allocation->buffer;
        return placed;
    }

private:
    Placed place_step(const Stmt &stmt) {
        Accesses accesses;
        for_each_stmt(stmt, [&](const Stmt &part) {
            for_each_access(part, [&](const Buffer *buffer, bool writes) {
                if (buffer->per_thread || buffer->read_only || buffer->is_mailbox) return;
                const Buffer *tenant = shared_.first_tenant.lookup(buffer);
                accesses.push_back({buffer, tenant ? tenant : buffer, stmt.get(), writes});
            });
        });
        return {stmt, accesses, accesses};
    }

    Placed place(const Block &sequence) {
        Placed placed;
        std::vector<Stmt> stmts;
        for (const Stmt &stmt : sequence.stmts) {
            Placed next = place(stmt);
            if (conflict(placed.at_end, next.at_start)) {
                stmts.push_back(make(Barrier{}));
                placed.at_end.clear();
                placed.always_waits = true;
            }
            if (!placed.always_waits) llvm::append_range(placed.at_start, next.at_start);
            if (next.always_waits) placed.at_end.clear();
            llvm::append_range(placed.at_end, next.at_end);
            placed.always_waits |= next.always_waits;
            stmts.push_back(next.stmt);
        }
        placed.stmt = block(std::move(stmts));
        return placed;
    }

    const SharedMemory &shared_;
};

} // namespace

Stmt place_barriers(const Stmt &body, const SharedMemory &shared) {
    return BarrierPlacer(shared).place(body).stmt;
}

} // namespace heddle::gpu
