#include "gpu/shared_memory.h"

#include "arith/build.h"
#include "ir/walk.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace heddle::gpu {

using namespace ir;

namespace {

constexpr int64_t alignment = 16;

/// Times count statements in program order.
struct Lifetime {
    Expr bytes;
    int allocated_at = 0;
    int first = std::numeric_limits<int>::max(), last = -1;
};

class Liveness {
public:
    llvm::MapVector<const Buffer *, Lifetime> lifetimes;

    void visit(const Stmt &stmt, Arena &arena) {
        int start = ++now_;
        if (const auto *allocation = as<Allocate>(stmt); allocation && allocation->buffer->memory == Memory::Shared) {
            Expr bytes = arena.index(allocation->buffer->type.bytes());
            for (Expr extent : allocation->extents) bytes = min(bytes * extent, int64_t{1} << 31);
            lifetimes[allocation->buffer] = {ceil_div(bytes, arena.index(alignment)) * alignment, start};
        }
        for_each_access(stmt, [&](const Buffer *buffer, bool) {
            if (buffer->memory == Memory::Shared) extend(lifetimes[buffer], start, start);
        });
        for_each_child(stmt, [&](const Stmt &child) { visit(child, arena); });
        // What outlives a loop may carry values from one iteration to the next. A guard that reads is one step with
        // its store, since no barrier goes between them.
        if (as<For>(stmt) || (as<If>(stmt) && as<If>(stmt)->condition->varies_in_time))
            for (auto &[buffer, lifetime] : lifetimes)
                if (lifetime.allocated_at < start && lifetime.last >= start) extend(lifetime, start, now_);
    }

private:
    static void extend(Lifetime &lifetime, int first, int last) {
        lifetime.first = std::min(lifetime.first, first);
        lifetime.last = std::max(lifetime.last, last);
    }

    int now_ = 0;
};

struct Bank {
    Expr bytes;
    int free_after;
    std::vector<const Buffer *> tenants;
};

} // namespace

SharedMemory place_shared_memory(const Stmt &body, Arena &arena) {
    Liveness liveness;
    liveness.visit(body, arena);
    auto buffers = liveness.lifetimes.takeVector();
    llvm::sort(buffers, [](const auto &a, const auto &b) {
        return std::pair(a.second.first, a.first->id) < std::pair(b.second.first, b.first->id);
    });

    std::vector<Bank> banks;
    for (const auto &[buffer, lifetime] : buffers) {
        Bank *best = nullptr;
        auto misfit = [bytes = lifetime.bytes](const Bank &bank) {
            return std::abs(bank.bytes->range.max - bytes->range.max);
        };
        for (Bank &bank : banks)
            if (bank.free_after < lifetime.first && (!best || misfit(bank) < misfit(*best))) best = &bank;
        if (!best) best = &banks.emplace_back(Bank{lifetime.bytes, lifetime.last, {}});
        best->bytes = max(best->bytes, lifetime.bytes);
        best->free_after = std::max(best->free_after, lifetime.last);
        best->tenants.push_back(buffer);
    }

    SharedMemory shared;
    shared.bytes = arena.index(0);
    for (const Bank &bank : banks) {
        for (const Buffer *buffer : bank.tenants)
            shared.bytes = ceil_div(shared.bytes, arena.index(buffer->alignment)) * buffer->alignment;
        for (const Buffer *buffer : bank.tenants) {
            arena.edit(buffer).shared_offset = shared.bytes;
            arena.edit(buffer).may_alias = bank.tenants.size() > 1;
            shared.first_tenant[buffer] = bank.tenants[0];
            shared.names.push_back(buffer->name);
        }
        shared.bytes = shared.bytes + bank.bytes;
    }
    return shared;
}

} // namespace heddle::gpu
