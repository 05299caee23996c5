#include "lower/release.h"

#include "ir/walk.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;

namespace {

bool takes_from_runtime(const Stmt &stmt) {
    const auto *allocation = as<Allocate>(stmt);
    return allocation && allocation->buffer->memory != Memory::Stack && allocation->buffer->memory != Memory::Shared;
}

/// Walks backwards through statements that all run once, in order. Anything else is one step, with a sequence inside.
class Sequence {
public:
    Stmt visit(const Stmt &stmt) {
        if (const auto *steps = as<Block>(stmt)) {
            std::vector<Stmt> result = steps->stmts;
            for (Stmt &step : llvm::reverse(result)) step = visit(step);
            return block(std::move(result));
        }
        if (const auto *allocation = as<Allocate>(stmt)) {
            Allocate result = *allocation;
            if (takes_from_runtime(stmt)) unused_later_.insert(result.buffer);
            result.body = visit(result.body);
            result.is_released = released_.erase(result.buffer);
            unused_later_.erase(result.buffer);
            allocates_later_ |= takes_from_runtime(stmt);
            for_each_access(stmt, [&](const Buffer *buffer, bool) { unused_later_.erase(buffer); });
            return make(std::move(result));
        }
        return visit_step(stmt);
    }

private:
    Stmt visit_step(const Stmt &stmt) {
        const bool allocates = any_stmt(stmt, takes_from_runtime);
        std::vector<Stmt> result{allocates ? map_children(stmt, release_early) : stmt};
        if (!unused_later_.empty()) {
            for_each_stmt(stmt, [&](const Stmt &part) {
                for_each_access(part, [&](const Buffer *buffer, bool) {
                    if (!unused_later_.erase(buffer) || !allocates_later_) return;
                    released_.insert(buffer);
                    result.push_back(make(Release{buffer}));
                });
            });
        }
        allocates_later_ |= allocates;
        return block(std::move(result));
    }

    llvm::DenseSet<const Buffer *> unused_later_, released_;
    bool allocates_later_ = false;
};

} // namespace

Stmt release_early(const Stmt &stmt) {
    return Sequence().visit(stmt);
}

} // namespace heddle::lower
