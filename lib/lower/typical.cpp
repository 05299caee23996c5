#include "lower/typical.h"

#include "arith/build.h"
#include "support/diagnostics.h"

namespace heddle::lower {

using namespace ir;

Expr TypicalIteration::value_of(Expr e, Sizes &named, Sizes &followed) const {
    constexpr int64_t large = 1 << 23; // Well above the share of a flat array that a GPU block takes.
    Bindings values;
    for (const Symbol *symbol : e->free_symbols) {
        if (const auto middle = middles_.find(symbol); middle != middles_.end()) {
            values[symbol] = middle->second.value;
            followed.insert(middle->second.sizes.begin(), middle->second.sizes.end());
            continue;
        }
        named.insert(symbol);
        const Range range = symbol->expr->range;
        if (symbol->expr.type().is_index())
            values[symbol] = e.arena().index(std::max(std::min(large, range.max), range.min));
    }
    try {
        const Tentative tentative;
        return substitution(std::move(values))(e);
    } catch (const CompileError &) {
        return e; // The large sizes overflowed, so nothing is known.
    }
}

void TypicalIteration::enter(const Symbol *counter, Expr begin, Expr end) {
    Middle middle;
    middle.value = value_of((begin + end - 1) / 2, middle.sizes, middle.sizes);
    middles_[counter] = std::move(middle);
}

bool TypicalIteration::fails(Expr condition) const {
    Sizes named, followed;
    return !condition->varies_in_time && is_false(value_of(condition, named, followed)) && named == followed;
}

} // namespace heddle::lower
