#include "lower/vectorize.h"

#include "gpu/converge.h"
#include "ir/walk.h"

namespace heddle::lower {

using namespace ir;

namespace {

Stmt unify(const Stmt &stmt, std::vector<const Symbol *> &lanes) {
    const auto *loop = as<For>(stmt);
    bool is_vector = loop && loop->kind == LoopKind::Vectorized;
    if (is_vector) lanes.push_back(loop->counter);
    Stmt result = map_children(loop ? make(gpu::with_common_bounds(*loop, lanes)) : stmt,
                               [&](const Stmt &child) { return unify(child, lanes); });
    if (is_vector) lanes.pop_back();
    return result;
}

} // namespace

Stmt unify_vector_loops(const Stmt &stmt) {
    std::vector<const Symbol *> lanes;
    return unify(stmt, lanes);
}

} // namespace heddle::lower
