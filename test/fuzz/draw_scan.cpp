#include "fuzz/draw_family.h"

namespace heddle::fuzz {
namespace {

/// Of an unsigned type, whose arithmetic wraps, and so is exact in any grouping.
Term combine(Random &random, TermDrawer &terms, const Term &before) {
    auto sample = [&] { return terms.converted(terms.read(), before.type); };
    auto with_sample = [&](Form form, const Term &term) {
        std::vector<Term> operands{term, sample()};
        random.shuffle(operands);
        return operation(form, operands);
    };
    if (random.percent(35)) return with_sample(random.one_of({Form::Min, Form::Max, Form::Xor, Form::Or}), before);
    Term value = before;
    for (int i = random.between(1, 3); i > 0; i--)
        value = with_sample(random.one_of({Form::Add, Form::Sub, Form::Mul}), value);
    if (random.percent(75)) return value;
    const Term keeps = terms.condition();
    return selection(keeps, value, sample());
}

void schedule_scan(Random &random, bool gpu, const StageScheduler &add, const std::string &across) {
    const std::string top = reduction_variable_name(0, 1, 0);
    add("scan");
    std::vector<std::string> order;
    auto part = [&](const std::string &name, int size, const std::string &verb) {
        add("split", {top, top, name}, {size});
        if (!verb.empty()) add(verb, {name});
        order.push_back(name);
    };
    const bool has_vector = random.percent(45);
    if (has_vector) part("rv", random.one_of({2, 3, 4, 8}), "vectorize");
    if (random.percent(50)) part("ru", random.between(1, 4), random.percent(60) ? "unroll" : "");
    if (gpu && random.percent(60)) part("rl", random.one_of({3, 4, 8, 32}), "gpu_lanes");
    if (gpu && random.percent(50)) part("rt", random.one_of({2, 3, 5, 8}), "gpu_threads");
    if (random.percent(50)) {
        add("split", {across, across, "inner"}, {random.between(2, 4)}).option = "GuardWithIf";
        const bool is_thread = gpu && random.percent(70), is_vector = !is_thread && !has_vector;
        if (is_thread || is_vector) add(is_thread ? "gpu_threads" : "vectorize", {"inner"});
        order.insert(is_vector ? order.begin() : order.end(), "inner");
    }
    order.insert(order.end(), {top, across});
    add("reorder", order);
    if (random.percent(50)) add(gpu ? "gpu_blocks" : "parallel", {top});
    if (gpu || random.percent(30)) add(gpu ? "gpu_blocks" : "parallel", {across});
}

} // namespace

void draw_scan(Random &random, const DrawOptions &options, Case &c) {
    TermDrawer terms{random, options};
    c.inputs.push_back({terms.integer_type(), 2, random.percent(50) ? "repeat_edge" : ""});
    terms.sources.push_back({Form::Input, 0, 2, {c.inputs[0].type}});
    const std::vector<Term> point{variable(Form::Var, 0), variable(Form::Var, 1)};
    Definition start{point}, update{point};
    update.domain.mins = {number(random.between(-3, 3))};
    update.domain.extents = {plus(variable(Form::Param, count_parameter), random.one_of({0, 7, 30, 62, 150, 400}))};
    const int along = random.percent(35);
    const bool falls = random.percent(30);
    const Term r = variable(Form::RVar, 0);
    update.coordinates[along] = falls ? operation(Form::Sub, {number(9), r}) : r;
    std::vector<Term> before = update.coordinates;
    before[along] = plus(before[along], falls ? 1 : -1);
    for (int e = 0, count = random.percent(25) ? 2 : 1; e < count; e++) {
        const ir::Type type{ir::TypeCode::UInt, random.one_of<uint8_t>({8, 16, 32, 64})};
        terms.axes = point;
        start.values.push_back(terms.converted(terms.read(), type));
        terms.axes = update.coordinates;
        update.values.push_back(combine(random, terms, {Form::Self, type, before, 0, e}));
    }
    c.funcs.push_back({{start, update}, random.percent(60)});
    if (!c.funcs[0].is_output) {
        c.funcs.push_back(
            {{{point, {{Form::Call, start.values.back().type, point, 0, int(start.values.size()) - 1}}}}, true});
        StageScheduler{c, 0, 0}("compute_root");
    }
    schedule_scan(random, options.gpu, {c, 0, 1}, variable_name(1 - along));
}

} // namespace heddle::fuzz
