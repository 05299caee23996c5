#include "fuzz/shrink.h"

#include "fuzz/regions.h"

#include <algorithm>

namespace heddle::fuzz {
namespace {

/// Collects the places where a term may be replaced, outer ones first. A term that reads its own Func stays, because
/// the schedule may rely on the form of the update.
void find_replaceable(Term &term, std::vector<Term *> &places) {
    if (term.form == Form::Self) return;
    if (!term.operands.empty() && !mentions(term, Form::Self)) places.push_back(&term);
    for (Term &operand : term.operands) find_replaceable(operand, places);
}

/// A clone and its original must stay alike.
bool is_cloned(const Case &c, size_t f) {
    return c.funcs[f].clone_of >= 0 || std::ranges::count(c.funcs, static_cast<int>(f), &Function::clone_of) > 0;
}

std::vector<Term *> replaceable_terms(Case &c) {
    std::vector<Term *> places;
    const std::vector<bool> live = live_funcs(c);
    for (size_t f = c.funcs.size(); f-- > 0;) {
        if (!live[f] || c.funcs[f].is_wrapper || is_cloned(c, f)) continue;
        for (Definition &stage : c.funcs[f].stages) {
            if (stage.regrouping == Regrouping::InOrder) continue; // Its key is written twice.
            for (Term &value : stage.values) find_replaceable(value, places);
        }
    }
    return places;
}

class Shrinker {
public:
    Shrinker(Case c, const std::function<bool(const Case &)> &still_fails) : best_(std::move(c)), fails_(still_fails) {}

    Case run() {
        do {
            progressed_ = false;
            drop_runs();
            drop_directives();
            drop_stages();
            simplify_terms();
            reduce_runs();
        } while (progressed_);
        return best_;
    }

private:
    bool attempt(const std::function<void(Case &)> &change) {
        Case c = best_;
        change(c);
        const std::vector<bool> live = live_funcs(c);
        std::erase_if(c.schedule, [&](const Directive &d) {
            return !live[d.func] || (!d.on_partial && d.stage >= static_cast<int>(c.funcs[d.func].stages.size()));
        });
        if (!is_affordable(c) || !fails_(c)) return false;
        best_ = std::move(c);
        progressed_ = true;
        return true;
    }

    void drop_runs() {
        for (size_t r = 0; best_.runs.size() > 1 && r < best_.runs.size(); r++) {
            attempt([&](Case &c) { c.runs = {c.runs[r]}; });
        }
    }

    void drop_directives() {
        for (int f = 0; f < static_cast<int>(best_.funcs.size()); f++) {
            const auto is_own = [&](const Directive &directive) { return directive.func == f; };
            if (std::ranges::count_if(best_.schedule, is_own) < 2) continue;
            attempt([&](Case &c) { std::erase_if(c.schedule, is_own); });
        }
        for (int i = static_cast<int>(best_.schedule.size()) - 1; i >= 0; i--) {
            if (attempt([&](Case &c) { c.schedule.erase(c.schedule.begin() + i); })) continue;
            if (best_.schedule[i].option.empty() || best_.schedule[i].verb == "store_in") continue;
            attempt([&](Case &c) {
                c.schedule[i].option.clear();
                c.schedule[i].overreach = {};
            });
        }
    }

    void drop_stages() {
        for (size_t f = best_.funcs.size(); f-- > 0;) {
            if (!live_funcs(best_)[f] || is_cloned(best_, f)) continue;
            if (best_.funcs[f].is_output && std::ranges::count_if(best_.funcs, &Function::is_output) > 1) {
                attempt([&](Case &c) { c.funcs[f].is_output = false; });
            }
            while (best_.funcs[f].stages.size() > 1 && attempt([&](Case &c) { c.funcs[f].stages.pop_back(); })) {
            }
            for (size_t s = 1; s < best_.funcs[f].stages.size(); s++) {
                if (best_.funcs[f].stages[s].domain.conditions.empty()) continue;
                attempt([&](Case &c) { c.funcs[f].stages[s].domain.conditions.pop_back(); });
            }
        }
    }

    /// Replaces a term by one of its operands or, failing that, by a constant.
    void simplify_terms() {
        for (size_t i = 0; i < replaceable_terms(best_).size();) {
            const Term term = *replaceable_terms(best_)[i];
            std::vector<Term> simpler;
            if (term.form != Form::Call && term.form != Form::Input) {
                std::ranges::copy_if(term.operands, std::back_inserter(simpler),
                                     [&](const Term &operand) { return operand.type == term.type; });
            }
            simpler.push_back(number(1, term.type));
            const auto works = [&](const Term &t) { return attempt([&](Case &c) { *replaceable_terms(c)[i] = t; }); };
            if (std::ranges::none_of(simpler, works)) i++;
        }
    }

    void reduce_runs() {
        for (size_t r = 0; r < best_.runs.size(); r++) {
            if (best_.runs[r].layout_seed != 0) attempt([&](Case &c) { c.runs[r].layout_seed = 0; });
            for (size_t f = 0; f < best_.funcs.size(); f++) {
                if (!best_.funcs[f].is_output) continue;
                for (size_t d = 0; d < best_.runs[r].outputs[f].size(); d++) {
                    reduce([=](Case &c) -> Interval & { return c.runs[r].outputs[f][d]; });
                }
            }
        }
    }

    void reduce(const std::function<Interval &(Case &)> &interval) {
        const auto set = [&](int64_t min, int64_t extent) {
            return attempt([&](Case &c) { interval(c) = {min, min + extent - 1}; });
        };
        if (interval(best_).min != 0) set(0, interval(best_).extent());
        while (interval(best_).extent() > 1 && set(interval(best_).min, interval(best_).extent() / 2)) {
        }
    }

    Case best_;
    const std::function<bool(const Case &)> &fails_;
    bool progressed_ = false;
};

} // namespace

Case shrink(Case c, const std::function<bool(const Case &)> &still_fails) {
    return Shrinker(std::move(c), still_fails).run();
}

} // namespace heddle::fuzz
