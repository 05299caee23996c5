#include "lower/acquire.h"

#include "ir/walk.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

namespace heddle::lower {

using namespace ir;

namespace {

struct Use {
    bool on_host = false, on_device = false, writes = false;
};

/// Of the buffers that are allocated outside a statement.
using Uses = llvm::SmallMapVector<const Buffer *, Use, 4>;

class Acquirer {
public:
    Uses find_uses(const Stmt &stmt, bool in_kernel) {
        Uses uses;
        auto add = [&](const Buffer *buffer, Use more) {
            Use &use = uses[buffer];
            use = {use.on_host || more.on_host, use.on_device || more.on_device, use.writes || more.writes};
        };
        bool on_device = in_kernel || (as<Invoke>(stmt) && works_on_device(stmt));
        for_each_access(stmt, [&](const Buffer *buffer, bool writes) {
            if (buffer->memory == Memory::Argument || buffer->memory == Memory::Mirrored)
                add(buffer, {!on_device, on_device, writes});
        });
        if (const auto *invoke = as<Invoke>(stmt); invoke && invoke->references.empty() && !invoke->only_observes)
            meets_others_.insert(stmt.get());
        for_each_child(stmt, [&](const Stmt &child) {
            for (const auto &[buffer, use] : find_uses(child, in_kernel || as<Launch>(stmt))) add(buffer, use);
            if (meets_others_.contains(child.get())) meets_others_.insert(stmt.get());
        });
        if (const auto *allocation = as<Allocate>(stmt)) uses.erase(allocation->buffer);
        if (!in_kernel) uses_[stmt.get()] = uses;
        return uses;
    }

    Stmt place(const Stmt &stmt) {
        std::vector<Acquire> acquires;
        // Whenever threads wait for one another, a buffer that they use on different sides may change hands.
        bool may_hold = fork_depth_ == 0 || !meets_others_.contains(stmt.get());
        for (const auto &[buffer, use] : uses_.at(stmt.get()))
            if (may_hold && use.on_host != use.on_device && held_.insert(buffer).second)
                acquires.push_back({buffer, use.on_host ? Side::Host : Side::Device, use.writes});
        fork_depth_ += as<Fork>(stmt) != nullptr;
        Stmt result = as<Launch>(stmt) ? stmt : map_children(stmt, [&](const Stmt &child) { return place(child); });
        fork_depth_ -= as<Fork>(stmt) != nullptr;
        // What follows a routine may use its buffers on the other side, and then acquires them again.
        if (const auto *invoke = as<Invoke>(stmt))
            for (const Reference &reference : invoke->references)
                if (uses_.at(stmt.get()).contains(reference.buffer) && !held_.contains(reference.buffer))
                    result = make(Acquire{reference.buffer, invoke->side, reference.writes, result});
        for (Acquire &acquire : llvm::reverse(acquires)) {
            held_.erase(acquire.buffer);
            acquire.body = result;
            result = make(acquire);
        }
        return result;
    }

private:
    llvm::DenseMap<const StmtNode *, Uses> uses_;
    llvm::DenseSet<const Buffer *> held_;
    llvm::DenseSet<const StmtNode *> meets_others_; ///< Those in which other code may run or take over.
    int fork_depth_ = 0;
};

} // namespace

Stmt acquire_buffers(const Stmt &stmt) {
    if (!stmt) return stmt;
    Acquirer acquirer;
    acquirer.find_uses(stmt, false);
    return acquirer.place(stmt);
}

} // namespace heddle::lower
