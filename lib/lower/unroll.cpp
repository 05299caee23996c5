#include "lower/unroll.h"

#include "arith/build.h"
#include "arith/rewrite.h"
#include "ir/walk.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;

namespace {

constexpr int64_t max_unrolled_statements = 50000, longest_register_loop = 32;

bool picks_registers(const For &loop) {
    return any_stmt(loop.body, [&](const Stmt &stmt) {
        auto picks = [&](const Buffer *buffer, Expr offset) {
            return buffer->in_registers && offset->depends_on(loop.counter);
        };
        const auto *store = as<Store>(stmt);
        return (store &&
                llvm::any_of(store->writes, [&](const Write &write) { return picks(write.buffer, write.offset); })) ||
               llvm::any_of(find_all(expressions_of(stmt), Op::Load),
                            [&](Expr load) { return picks(load->buffer, load[0]); });
    });
}

Stmt unroll(const Stmt &original, bool has_registers) {
    const auto *allocation = as<Allocate>(original);
    bool registers_inside = has_registers || (allocation && allocation->buffer->in_registers);
    Stmt stmt = map_children(original, [&](const Stmt &child) { return unroll(child, registers_inside); });
    const auto *loop = as<For>(stmt);
    if (!loop) return stmt;
    Range range = intersect({loop->begin->range.min, loop->end->range.max - 1}, loop->counter->expr->range);
    if (loop->kind != LoopKind::Unrolled && !(has_registers && loop->kind == LoopKind::Serial &&
                                              range.max - range.min < longest_register_loop && picks_registers(*loop)))
        return stmt;

    int64_t size = 0;
    for_each_stmt(loop->body, [&](const Stmt &) { size++; });
    if (size * (range.max - range.min + 1) > max_unrolled_statements)
        refuse(ErrorKind::Resource, {},
               fmt::format("unrolling {} and the loops inside it would make more than {} statements.",
                           loop->counter->name, max_unrolled_statements),
               "Unroll fewer loops, or by smaller factors.");
    std::vector<Stmt> copies;
    for (int64_t i = range.min; i <= range.max; i++) {
        Expr value = constant_like(loop->end, i);
        copies.push_back(
            guard(both(le(loop->begin, value), lt(value, loop->end)), substitute(loop->body, loop->counter, value)));
    }
    return block(std::move(copies));
}

} // namespace

Stmt unroll_loops(const Stmt &stmt) {
    return unroll(stmt, false);
}

} // namespace heddle::lower
