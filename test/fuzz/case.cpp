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
    while (c.funcs[func].is_wrapper) {
        const Function &copy = c.funcs[func];
        func = copy.clone_of >= 0 ? copy.clone_of : static_cast<int>(copy.stages[0].values[0].value);
    }
    return func;
}

std::vector<bool> defined_funcs(const Case &c) {
    const std::vector<bool> live = live_funcs(c);
    std::vector<bool> defined(live.size());
    for (int f = 0; f < std::ssize(live); f++) {
        if (live[f]) defined[unwrapped(c, f)] = true;
    }
    return defined;
}

bool has_directive(const Case &c, const std::string &verb) {
    return std::ranges::count(c.schedule, verb, &Directive::verb) > 0;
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
