#include "arith/prover.h"

#include "arith/build.h"
#include "arith/rewrite.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace heddle::ir {
namespace {

constexpr int64_t unknown = Range::no_max, no_goal = Range::no_min;
constexpr int step_budget = 400, max_logic_depth = 12;

bool is_index_comparison(Expr e) {
    return (e.op() == Op::Le || e.op() == Op::Eq) && e[0].type().is_index();
}

/// Whether a bound must hold for each of the atom's arms, rather than for any one.
bool needs_every_arm(const Term &term) {
    return term.atom.op() == Op::Select || term.atom.op() == (term.coefficient > 0 ? Op::Max : Op::Min);
}

bool needs_one_arm(const Term &term) {
    return term.atom.op() == (term.coefficient > 0 ? Op::Min : Op::Max);
}

/// Whether putting `value` in place of the term removes a min, max or select from `e`.
bool cancels_a_choice(const Linear &e, const Term &term, const Linear &value) {
    return llvm::any_of(value.terms, [&](const Term &inner) {
        Term outer{inner.atom, e.coefficient_of(inner.atom)};
        return outer.coefficient != 0 && needs_every_arm(outer) &&
               __int128(inner.coefficient) * term.coefficient == -outer.coefficient;
    });
}

Linear without(Linear e, const Term &term) {
    llvm::erase_if(e.terms, [&](const Term &each) { return each.atom == term.atom; });
    return e;
}

} // namespace

/// One query for an upper bound: a minimax search, which stops once it reaches `goal`, and abandons a branch that
/// cannot get below `cutoff`.
class BoundSearch {
public:
    explicit BoundSearch(const Prover &prover) : prover_(prover) {}

    int64_t bound(const Linear &e, int64_t goal, int64_t cutoff) {
        int64_t best = e.range().max;
        if (best <= goal || e.terms.empty() || steps_++ > step_budget) return best;
        auto improve = [&](auto attempt) {
            if (best > goal) best = std::min(best, attempt(std::min(best, cutoff)));
        };
        for (const Term &term : llvm::reverse(e.terms)) {
            auto facts = prover_.facts_by_atom_.find(term.atom);
            if (facts == prover_.facts_by_atom_.end()) continue;
            if (&term != &e.terms.back() && term.atom.op() == Op::Symbol) continue;
            for (size_t fact : llvm::reverse(facts->second))
                improve(
                    [&](int64_t limit) { return using_fact(e, term, prover_.facts_[fact].at_most_zero, goal, limit); });
        }
        // An arm that cancels another term goes before anything that would take that term apart.
        for (const Term &term : llvm::reverse(e.terms)) {
            if (!needs_one_arm(term)) continue;
            for (Expr arm : term.atom->operands)
                if (Linear value(arm); cancels_a_choice(e, term, value))
                    improve([&](int64_t limit) { return replacing(e, term, value, goal, limit); });
        }
        for (const Term &term : llvm::reverse(e.terms)) {
            if (!needs_every_arm(term)) continue;
            improve([&](int64_t limit) { return over_every_arm(e, term, goal, limit); });
            return best;
        }
        const Term &newest = e.terms.back();
        if (!needs_one_arm(newest)) {
            improve([&](int64_t limit) { return through_division(e, newest, goal, limit); });
            improve([&](int64_t limit) { return using_range(e, newest, goal, limit); });
            return best;
        }
        for (const Term &term : llvm::reverse(e.terms)) {
            if (!needs_one_arm(term)) continue;
            for (Expr arm : term.atom->operands)
                improve([&](int64_t limit) { return replacing(e, term, Linear(arm), goal, limit); });
        }
        return best;
    }

private:
    int64_t replacing(const Linear &e, const Term &term, const Linear &value, int64_t goal, int64_t cutoff) {
        Linear result = without(e, term);
        return result.try_add(value, term.coefficient) ? bound(result, goal, cutoff) : unknown;
    }

    /// A bound of scaled / scale.
    int64_t divided(const Linear &scaled, int64_t scale, int64_t goal, int64_t cutoff) {
        auto times = [&](int64_t limit) { return Range{limit, limit} * Range{scale, scale} + Range{0, scale - 1}; };
        int64_t found =
            bound(scaled, goal == no_goal ? no_goal : times(goal).max, cutoff == unknown ? unknown : times(cutoff).min);
        return found == unknown ? unknown : euclidean_div(found, scale);
    }

    int64_t using_fact(const Linear &e, const Term &term, const Linear &fact, int64_t goal, int64_t cutoff) {
        int64_t in_fact = fact.terms.back().coefficient;
        if ((in_fact > 0) != (term.coefficient > 0)) return unknown;
        Linear scaled;
        if (!scaled.try_add(e, std::abs(in_fact)) || !scaled.try_add(fact, -std::abs(term.coefficient))) return unknown;
        return divided(scaled, std::abs(in_fact), goal, cutoff);
    }

    int64_t over_every_arm(const Linear &e, const Term &term, int64_t goal, int64_t cutoff) {
        Expr atom = term.atom;
        bool is_select = atom.op() == Op::Select;
        int64_t worst = no_goal;
        for (bool first : {true, false}) {
            if (is_select && llvm::is_contained(choices_, std::pair(atom[0], !first))) continue;
            if (is_select) choices_.emplace_back(atom[0], first);
            Linear arm(atom[size_t(is_select) + !first]);
            worst = std::max(worst, replacing(e, term, arm, std::max(goal, worst), cutoff));
            if (is_select) choices_.pop_back();
            if (worst >= cutoff) return unknown;
        }
        return worst;
    }

    int64_t through_division(const Linear &e, const Term &term, int64_t goal, int64_t cutoff) {
        Expr atom = term.atom;
        if (atom.op() == Op::Mod && term.coefficient > 0 && atom[0]->range.min >= 0)
            return replacing(e, term, Linear(atom[0]), goal, cutoff);
        if (atom.op() != Op::Div || !is_const(atom[1])) return unknown;
        // divisor * atom = numerator - remainder, and the numerator's congruence narrows the remainder.
        int64_t divisor = atom[1]->value;
        Congruence known = atom[0]->congruence + Congruence{divisor, 0};
        Linear numerator(atom[0]), scaled;
        numerator.constant -= known.remainder + (term.coefficient > 0 ? 0 : divisor - known.modulus);
        if (!scaled.try_add(without(e, term), divisor) || !scaled.try_add(numerator, term.coefficient)) return unknown;
        return divided(scaled, divisor, goal, cutoff);
    }

    int64_t using_range(const Linear &e, const Term &term, int64_t goal, int64_t cutoff) {
        Range range = term.atom->range;
        if (term.coefficient > 0 ? !range.has_max() : !range.has_min()) return unknown;
        Linear extreme;
        extreme.constant = term.coefficient > 0 ? range.max : range.min;
        return replacing(e, term, extreme, goal, cutoff);
    }

    const Prover &prover_;
    llvm::SmallVector<std::pair<Expr, bool>, 4> choices_;
    int steps_ = 0;
};

std::vector<Expr> conjuncts(Expr condition) {
    std::vector<Expr> found, pending{condition};
    llvm::SmallDenseSet<Expr, 8> seen;
    while (!pending.empty()) {
        Expr e = pending.back();
        pending.pop_back();
        if (is_true(e) || !seen.insert(e).second) continue;
        if (e.op() == Op::And || e.op() == Op::Likely)
            llvm::append_range(pending, llvm::reverse(e->operands));
        else if (e.op() == Op::Not && e[0].op() == Op::Or)
            pending.insert(pending.end(), {negate(e[0][1]), negate(e[0][0])});
        else
            found.push_back(e);
    }
    return found;
}

Expr all_of(llvm::ArrayRef<Expr> conditions, Arena &arena) {
    Expr all = arena.boolean(true);
    for (Expr condition : conditions) all = both(all, condition);
    return all;
}

void Prover::assume(Expr condition) {
    for (Expr part : conjuncts(condition)) {
        if (part->varies_in_time) continue;
        answers_.clear();
        if (!is_index_comparison(part)) {
            facts_.push_back({{}, part});
            continue;
        }
        assume_at_most_zero(Linear(part[0]), 0);
        if (part.op() == Op::Eq) assume_at_most_zero(Linear(0 - part[0]), 0);
    }
}

void Prover::assume_at_most_zero(const Linear &e, int depth) {
    if (e.terms.empty()) return;
    facts_by_atom_[e.terms.back().atom].push_back(facts_.size());
    facts_.push_back({e, {}});
    // max(a, b) <= c says more than itself: a <= c and b <= c.
    for (const Term &term : llvm::reverse(e.terms)) {
        if (depth > 1 || !needs_every_arm(term) || term.atom.op() == Op::Select) continue;
        for (Expr arm : term.atom->operands)
            if (Linear part = without(e, term); part.try_add(Linear(arm), term.coefficient))
                assume_at_most_zero(part, depth + 1);
        return;
    }
}

void Prover::assume_loop(const Symbol *counter, Expr begin, Expr end) {
    assume(le(begin, counter->expr));
    assume(lt(counter->expr, end));
}

void Prover::forget_after(size_t size) {
    for (; facts_.size() > size; facts_.pop_back()) {
        answers_.clear();
        if (!facts_.back().condition) facts_by_atom_[facts_.back().at_most_zero.terms.back().atom].pop_back();
    }
}

bool Prover::at_most(Expr index, int64_t limit) {
    auto [answer, is_new] = answers_.try_emplace({index, limit});
    if (is_new) answer->second = BoundSearch(*this).bound(Linear(index), limit, limit + 1);
    return answer->second <= limit;
}

int64_t Prover::upper_bound(Expr index) {
    auto [answer, is_new] = answers_.try_emplace({index, no_goal});
    if (is_new) answer->second = BoundSearch(*this).bound(Linear(index), no_goal, unknown);
    return answer->second;
}

int64_t Prover::lower_bound(Expr index) {
    int64_t negated = upper_bound(0 - index);
    return negated == unknown ? Range::no_min : -negated;
}

bool Prover::proves(Expr condition, bool expected, int depth) {
    if (is_const(condition)) return is_true(condition) == expected;
    if (is_index_comparison(condition)) {
        Expr e = condition[0];
        if (condition.op() == Op::Le) return expected ? at_most(e, 0) : at_most(0 - e, -1);
        return expected ? at_most(e, 0) && at_most(0 - e, 0) : at_most(e, -1) || at_most(0 - e, -1);
    }
    Expr wanted = expected ? condition : negate(condition);
    if (llvm::any_of(facts_, [&](const Fact &fact) { return fact.condition == wanted; })) return true;
    if (depth > max_logic_depth) return false;
    auto operand_is = [&](Expr operand) { return proves(operand, expected, depth + 1); };
    switch (condition.op()) {
    case Op::Likely: return operand_is(condition[0]);
    case Op::Not: return proves(condition[0], !expected, depth + 1);
    case Op::And:
    case Op::Or:
        return (condition.op() == Op::And) == expected ? llvm::all_of(condition->operands, operand_is)
                                                       : llvm::any_of(condition->operands, operand_is);
    default: return false;
    }
}

Expr Prover::least(Expr a, Expr b) {
    if (at_most(a - b, 0)) return a;
    return at_most(b - a, 0) ? b : min(a, b);
}

Expr Prover::greatest(Expr a, Expr b) {
    if (at_most(b - a, 0)) return a;
    return at_most(a - b, 0) ? b : max(a, b);
}

Expr Prover::simplify(Expr root) {
    return Rewriter([](Expr e) { return !e->operands.empty(); },
                    [&](Expr, Expr e) {
                        if (e.type().is_index() && e.op() == Op::Min) return least(e[0], e[1]);
                        if (e.type().is_index() && e.op() == Op::Max) return greatest(e[0], e[1]);
                        if (!is_index_comparison(e)) return e;
                        if (proves(e)) return e.arena().boolean(true);
                        return disproves(e) ? e.arena().boolean(false) : e;
                    })(root);
}

} // namespace heddle::ir
