#include "lower/bulk_source.h"

#include "arith/build.h"
#include "arith/linear.h"
#include "arith/rewrite.h"
#include "gpu/fragments.h"

namespace heddle::lower {

using namespace ir;

namespace {

/// What `index` gains with each step of `counter`. Null if that is not even.
Expr slope(Expr index, const Symbol *counter) {
    Expr sum = index.arena().index(0);
    for (const Term &term : Linear(index).terms) {
        const Expr atom = term.atom;
        if (!atom->depends_on(counter)) continue;
        Expr part = atom == counter->expr ? atom.arena().index(1) : Expr();
        if (atom.op() == Op::Mul && atom[0]->depends_on(counter) != atom[1]->depends_on(counter)) {
            const size_t moving = atom[1]->depends_on(counter);
            if (const Expr inner = slope(atom[moving], counter)) part = inner * atom[1 - moving];
        }
        if (!part) return {};
        sum = sum + part * term.coefficient;
    }
    return sum;
}

/// Null unless it plainly divides.
Expr quotient(const Term &term, Expr stride) {
    if (is_const(stride))
        return term.coefficient % stride->value == 0 ? term.atom * (term.coefficient / stride->value) : Expr();
    for (size_t i = 0; term.atom.op() == Op::Mul && i < 2; i++)
        if (term.atom[i] == stride) return term.atom[1 - i] * term.coefficient;
    return {};
}

} // namespace

std::optional<BulkSource> find_bulk_source(Expr value, const Symbol *along, const Symbol *down, const Symbol *step,
                                           const plan::Assumptions &assumptions) {
    if (value.op() != Op::Load || value->operands.size() > 1 || value[0]->varies_in_time) return std::nullopt;
    const Buffer *buffer = value->buffer;
    const Expr zero = value.arena().index(0), unit = slope(value[0], along), stride = slope(value[0], down);
    if (buffer->memory == Memory::Stack || buffer->memory == Memory::Shared || !buffer->small_offsets ||
        buffer->alignment < gpu::piece_bytes || !unit || !is_const(unit, 1) || !stride ||
        !assumptions.is_known_on_entry(stride) || stride->range.max <= 0)
        return std::nullopt;
    const Expr origin = substitution({{along, zero}, {down, zero}})(value[0]);
    for (Expr offset : {origin, stride})
        if (!is_const(offset % (gpu::piece_bytes / buffer->type.bytes()), 0)) return std::nullopt;

    const Linear terms(origin);
    Expr row = zero, moving = zero, fixed = zero + terms.constant;
    for (const Term &term : terms.terms) {
        const Expr rows = quotient(term, stride);
        Expr &part = rows ? row : term.atom->depends_on(step) ? moving : fixed;
        part = part + (rows ? rows : term.atom * term.coefficient);
    }
    const Expr divisor = max(stride, 1), column = moving + fixed % divisor;
    row = row + fixed / divisor;
    return BulkSource{buffer, stride, column, row,
                      both(both(le(0, column), le(0, row)), le(column + along->expr->range.max + 1, stride))};
}

} // namespace heddle::lower
