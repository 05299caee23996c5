// Matrix products, on the matrix units or through rings in shared memory.
#include "fuzz/draw_family.h"

namespace heddle::fuzz {
namespace {

constexpr int sums = 2, output = 3;

/// Funcs 0 and 1 are the factors. Floats are small whole numbers, whose sums are exact in any order.
void draw_definitions(Random &random, const DrawOptions &options, Case &c, bool is_float) {
    constexpr ir::Type half{ir::TypeCode::Float, 16};
    const ir::Type wide = is_float ? ir::float32_type : ir::int32_type;
    const Term x = variable(Form::Var, 0), y = variable(Form::Var, 1), r = variable(Form::RVar, 0);
    Definition update{{x, y}, {}, {{number(random.one_of({-2, 0, 0, 0, 1}))}, {}}, Regrouping::AnyOrder};
    update.domain.extents = {plus(variable(Form::Param, count_parameter), random.one_of({0, 14, 62, 126, 142}))};
    const bool has_taps = random.percent(25);
    if (has_taps) {
        update.domain.mins.push_back(number(-1));
        update.domain.extents.push_back(number(2));
    }
    std::vector<Term> factors;
    for (int i = 0; i < 2; i++) {
        const ir::Type narrow{random.one_of({ir::TypeCode::Int, ir::TypeCode::UInt}), 8};
        c.inputs.push_back({narrow, 2, random.percent(35) ? random.one_of({"repeat_edge", "constant_exterior"}) : ""});
        Term value{Form::Input, narrow, {x, y}, i};
        if (random.percent(30)) value = operation(Form::Xor, {value, number(random.below(100), narrow)});
        if (is_float) value = {Form::Cast, half, {value}};
        c.funcs.push_back({{{{x, y}, {value}}}});
        std::vector<Term> at{i == 0 ? y : x, r};
        if (has_taps && i == 0) at[0] = operation(Form::Add, {y, variable(Form::RVar, 1)});
        random.shuffle(at);
        factors.push_back({Form::Cast, wide, {{Form::Call, value.type, at, i}}});
    }
    if (is_float)
        update.domain.extents[0] = operation(Form::Min, {update.domain.extents[0], number(has_taps ? 120 : 240)});
    random.shuffle(factors);
    update.values = {operation(Form::Add, {{Form::Self, wide, {x, y}, sums}, operation(Form::Mul, factors)})};
    c.funcs.push_back({{{{x, y}, {random.percent(50) ? number(0, wide) : Term{Form::Cast, wide, {x}}}}, update}});
    TermDrawer terms{random, options};
    const Term total{Form::Call, wide, {x, y}, sums};
    c.funcs.push_back({{{{x, y}, {operation(Form::Sub, {total, terms.converted(y, wide)})}}}, true});
}

} // namespace

void draw_product(Random &random, const DrawOptions &options, Case &c) {
    const bool is_float = random.percent(50);
    draw_definitions(random, options, c, is_float);
    const StageScheduler start{c, sums, 0}, update{c, sums, 1}, finish{c, output, 0};
    const std::string r = reduction_variable_name(sums, 1, 0);
    const int columns = random.one_of({64, 64, 128, 192}), rows = random.one_of({64, 64, 128});
    for (int factor = 0; factor < 2; factor++)
        if (random.percent(40)) StageScheduler{c, factor, 0}("compute_root");
    update("split", {r, r, "ri"}, {is_float && (columns > 64 || random.percent(50)) ? 64 : 128});
    if (random.percent(50)) {
        finish("tile", {"x", "y", "xo", "yo", "x", "y"}, {columns, rows});
        finish("gpu_blocks", {"xo", "yo"});
        finish("split", {"x", "x", "xi"}, {random.one_of({4, 32, 64})});
        finish("gpu_threads", {"xi"});
        start("compute_at", {"xo"}).other = output;
    } else {
        start("compute_root");
        if (random.percent(30)) start("gpu_tile", {"x", "y", "xo", "yo", "x", "y"}, {8, 4});
        update("tile", {"x", "y", "xo", "yo", "x", "y"}, {columns, rows});
        std::vector<std::string> order{"x", "y", "ri", r, "xo", "yo"};
        if (c.funcs[sums].stages[1].domain.mins.size() > 1)
            order.insert(order.begin() + 4, reduction_variable_name(sums, 1, 1));
        update("reorder", order);
        update("gpu_blocks", {"xo", "yo"});
    }
    update("tensor_core", {"x", "y", "ri"}, {random.between(2, 4)});
}

void draw_ring(Random &random, const DrawOptions &options, Case &c) {
    draw_definitions(random, options, c, false);
    const StageScheduler start{c, sums, 0}, update{c, sums, 1}, finish{c, output, 0};
    const std::string r = reduction_variable_name(sums, 1, 0);
    finish("gpu_tile", {"x", "y", "xo", "yo", "x", "y"}, {random.between(2, 8), random.between(1, 4)}).option =
        "GuardWithIf";
    start("compute_at", {"xo"}).other = output;
    if (random.percent(60)) start("store_in").option = "Register";
    start("gpu_threads", {"x", "y"});
    update("split", {r, r, "ri"}, {random.one_of({3, 8, 16})});
    std::vector<std::string> order{"ri", "x", "y", r};
    if (c.funcs[sums].stages[1].domain.mins.size() > 1) order.push_back(reduction_variable_name(sums, 1, 1));
    update("reorder", order);
    update("gpu_threads", {"x", "y"});
    for (int factor = 0; factor < 2; factor++) {
        const StageScheduler tile{c, factor, 0};
        tile("compute_at", {r}).other = sums;
        if (factor == 0 || random.percent(70)) {
            tile("hoist_storage", {"xo"}).other = output;
            tile("ring_buffer", {}, {random.between(2, 4)});
        }
        if (random.percent(50)) tile("vectorize", {"x"}, {4}).option = "GuardWithIf";
        tile("gpu_threads", {"x", "y"});
    }
}

} // namespace heddle::fuzz
