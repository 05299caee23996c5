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
        for_each_access(stmt, [&](const Buffer *buffer, bool writes) {
            if (buffer->memory == Memory::Argument || buffer->memory == Memory::Mirrored)
                add(buffer, {!in_kernel, in_kernel, writes});
        });
        for_each_child(stmt, [&](const Stmt &child) {
            for (const auto &[buffer, use] : find_uses(child, in_kernel || as<Launch>(stmt))) add(buffer, use);
        });
        if (const auto *allocation = as<Allocate>(stmt)) uses.erase(allocation->buffer);
        if (!in_kernel) uses_[stmt.get()] = uses;
        return uses;
    }

    Stmt place(const Stmt &stmt) {
        std::vector<Acquire> acquires;
        for (const auto &[buffer, use] : uses_.at(stmt.get()))
            if (use.on_host != use.on_device && held_.insert(buffer).second)
                acquires.push_back({buffer, use.on_host ? Side::Host : Side::Device, use.writes});
        Stmt result = as<Launch>(stmt) ? stmt : map_children(stmt, [&](const Stmt &child) { return place(child); });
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
};

} // namespace

Stmt acquire_buffers(const Stmt &stmt) {
    if (!stmt) return stmt;
    Acquirer acquirer;
    acquirer.find_uses(stmt, false);
    return acquirer.place(stmt);
}

} // namespace heddle::lower
