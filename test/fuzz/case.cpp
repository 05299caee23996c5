#include "fuzz/case.h"

#include <algorithm>
#include <fmt/core.h>

namespace heddle::fuzz {

void for_each_term(const Term &term, const std::function<void(const Term &)> &visit) {
    visit(term);
    for (const Term &operand : term.operands) for_each_term(operand, visit);
}

void for_each_term(const Definition &definition, const std::function<void(const Term &)> &visit) {
    const Domain &domain = definition.domain;
    for (const auto *terms :
         {&definition.coordinates, &definition.values, &domain.mins, &domain.extents, &domain.conditions}) {
        for (const Term &term : *terms) for_each_term(term, visit);
    }
}

bool mentions(const Term &term, Form form) {
    return term.form == form || std::ranges::any_of(term.operands, [&](const Term &t) { return mentions(t, form); });
}

std::vector<bool> live_funcs(const Case &c) {
    std::vector<bool> live(c.funcs.size());
    for (size_t f = c.funcs.size(); f-- > 0;) {
        if (c.funcs[f].is_output) live[f] = true;
        if (!live[f]) continue;
        for (const Definition &stage : c.funcs[f].stages) {
            for_each_term(stage, [&](const Term &term) {
                if (term.form == Form::Call) live[term.value] = true;
            });
        }
    }
    return live;
}

int unwrapped(const Case &c, int func) {
    while (c.funcs[func].is_wrapper) func = static_cast<int>(c.funcs[func].stages[0].values[0].value);
    return func;
}

std::string variable_name(int dimension) {
    return {"xyz"[dimension]};
}

std::string domain_name(int func, int stage) {
    return fmt::format("r{}_{}", func, stage);
}

std::string reduction_variable_name(int func, int stage, int dimension) {
    return domain_name(func, stage) + "." + variable_name(dimension);
}

} // namespace heddle::fuzz
