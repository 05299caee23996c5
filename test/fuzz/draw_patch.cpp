// Updates whose RVars surround a patch of vectors and unrolled points, which is held in registers.
#include "fuzz/draw_family.h"

namespace heddle::fuzz {
namespace {

constexpr int staged = 0, sums = 1;

void draw_definitions(Random &random, const DrawOptions &options, Case &c) {
    TermDrawer terms{random, options};
    const std::vector<Term> point{variable(Form::Var, 0), variable(Form::Var, 1)};
    c.inputs.push_back({terms.type(), 2, random.percent(50) ? "repeat_edge" : ""});
    terms.sources.push_back({Form::Input, 0, 2, {c.inputs[0].type}});
    terms.axes = point;
    c.funcs.push_back({{{point, {terms.mixture({terms.read()}, terms.type())}}}});
    const ir::Type staged_type = c.funcs[staged].stages[0].values[0].type;

    Definition start{point}, update{point};
    for (int e = random.one_of({1, 1, 2, 3}); e > 0; e--)
        start.values.push_back(terms.converted(terms.read(), terms.type()));
    for (int d = 0, count = random.between(1, 2); d < count; d++) {
        update.domain.mins.push_back(number(random.between(-2, 2)));
        update.domain.extents.push_back(random.percent(50) ? number(random.between(2, 7))
                                                           : variable(Form::Param, count_parameter));
    }
    auto moved = [&](int d) {
        const Term r = variable(Form::RVar, random.below(update.domain.mins.size()));
        return random.percent(40) ? r : operation(Form::Add, {point[d], r});
    };
    auto own = [&](int e) { return Term{Form::Self, start.values[e].type, point, sums, e}; };
    for (int e = 0; e < std::ssize(start.values); e++) {
        const Term sample{Form::Call, staged_type, {moved(0), moved(1)}, staged};
        update.values.push_back(
            terms.mixture({own(e), own(random.below(start.values.size())), sample, terms.read()}, own(e).type));
    }
    c.funcs.push_back({{start, update}, random.percent(50)});
    if (c.funcs[sums].is_output) return;
    c.funcs.push_back({{{point, {{Form::Call, start.values[0].type, {plus(point[0], 1), point[1]}, sums}}}}, true});
    if (random.percent(50)) {
        StageScheduler{c, sums, 0}("compute_root");
    } else {
        StageScheduler{c, sums + 1, 0}("split", {"y", "y", "yi"}, {random.between(2, 6)}).option = "GuardWithIf";
        StageScheduler{c, sums, 0}("compute_at", {"y"}).other = sums + 1;
    }
}

} // namespace

void draw_patch(Random &random, const DrawOptions &options, Case &c) {
    draw_definitions(random, options, c);
    const StageScheduler update{c, sums, 1};
    std::vector<std::string> patch, steps;
    auto part = [&](const std::string &whole, const std::string &name, int size, const char *verb) {
        update("split", {whole, whole, name}, {size}).option = random.one_of({"", "GuardWithIf", "Predicate"});
        update(verb, {name});
        return name;
    };
    if (random.percent(85)) patch.push_back(part("x", "xv", random.one_of({2, 3, 4, 8, 16}), "vectorize"));
    if (random.percent(30)) patch.push_back(part("x", "xu", 2, "unroll"));
    if (random.percent(80))
        patch.push_back(part("y", "yu", random.between(2, 4), random.percent(85) ? "unroll" : "vectorize"));
    for (size_t d = 0; d < c.funcs[sums].stages[1].domain.mins.size(); d++)
        steps.push_back(reduction_variable_name(sums, 1, int(d)));
    if (random.percent(40)) steps.insert(steps.begin(), part(steps[0], "ru", random.between(2, 3), "unroll"));

    // The steps keep their order, and the other loops mostly stay on their own side of them.
    std::vector<std::string> order = steps;
    for (const std::string &loop : patch) order.insert(order.begin() + random.percent(15), loop);
    if (options.gpu) {
        update("split", {"x", "x", "xt"}, {random.one_of({2, 5, 32})});
        order.insert(order.end() - (order.back() == steps.back() && random.percent(10)), "xt");
        order.insert(order.end(), {"x", "y"});
    } else {
        for (const char *loop : {"x", "y"}) order.insert(order.end() - random.percent(10), loop);
    }
    update("reorder", order);
    if (options.gpu) {
        update("gpu_threads", {"xt"});
        update("gpu_blocks", {"x", "y"});
    } else if (random.percent(30) && order.back() == "y") {
        update("parallel", {"y"});
    }
    if (random.percent(40)) StageScheduler{c, staged, 0}("compute_at", {steps.back()}).other = sums;
}

} // namespace heddle::fuzz
