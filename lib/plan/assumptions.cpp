#include "plan/assumptions.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

int Assumptions::bit_of(Assumed what, int buffer) {
    constexpr int first = int(Assumed::Dense), per_buffer = 3, buffers_with_own_bits = (64 - first) / per_buffer;
    return int(what) + (int(what) < first ? 0 : per_buffer * (buffer % buffers_with_own_bits));
}

bool Assumptions::is_known_on_entry(Expr e) const {
    return !e->varies_in_time && llvm::all_of(e->free_symbols, [&](const Symbol *s) { return raw_.contains(s); });
}

bool Assumptions::assume(Assumed what, Expr condition, int buffer) {
    if (is_const(condition)) return is_true(condition);
    if (!holds(what, buffer) || !is_known_on_entry(condition)) return false;
    Bindings raw;
    for (const Symbol *symbol : condition->free_symbols) raw[symbol] = raw_.at(symbol);
    Assumption assumption{bit_of(what, buffer), substitution(std::move(raw))(condition)};
    auto is_same = [&](const Assumption &other) { return other.condition == assumption.condition; };
    if (llvm::none_of(module_.assumptions, is_same)) module_.assumptions.push_back(assumption);
    return true;
}

} // namespace heddle::plan
