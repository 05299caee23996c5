#include "fuzz/regions.h"

#include <algorithm>
#include <numeric>

namespace heddle::fuzz {
namespace {

constexpr Interval unbounded{-(1 << 20), 1 << 20};

Interval hull(Interval a, Interval b) {
    if (a.extent() == 0 || b.extent() == 0) return b.extent() == 0 ? a : b;
    return {std::min(a.min, b.min), std::max(a.max, b.max)};
}

void include(Box &box, const Box &part) {
    if (volume(box) == 0) box = part;
    for (size_t d = 0; d < box.size(); d++) box[d] = hull(box[d], part[d]);
}

int64_t floor_div(int64_t a, int64_t positive) {
    return a / positive - (a % positive < 0 ? 1 : 0);
}

struct Scope {
    const Run &run;
    Box variables, reduction_variables;
};

/// Exact for the forms that coordinates are drawn from. Data is known by its type alone.
Interval interval_of(const Term &term, const Scope &scope) {
    if (term.type.is_integer() && term.type.bits <= 16) {
        const int64_t count = int64_t{1} << term.type.bits;
        return term.type.is_signed() ? Interval{-count / 2, count / 2 - 1} : Interval{0, count - 1};
    }
    if (term.type != ir::int32_type) return unbounded;
    Box in;
    for (const Term &operand : term.operands) in.push_back(interval_of(operand, scope));
    const auto point = [](int64_t value) { return Interval{value, value}; };
    const bool by_positive = in.size() == 2 && term.operands[1].form == Form::Const && in[1].min > 0;
    switch (term.form) {
    case Form::Const: return point(term.value);
    case Form::Var: return scope.variables[term.value];
    case Form::RVar: return scope.reduction_variables[term.value];
    case Form::Param: return point(scope.run.parameters[term.value]);
    case Form::InputWidth: return point(scope.run.inputs[term.value][0].extent());
    case Form::Add: return {in[0].min + in[1].min, in[0].max + in[1].max};
    case Form::Sub: return {in[0].min - in[1].max, in[0].max - in[1].min};
    case Form::Mul:
        return by_positive && in[1].min < 16 ? Interval{in[0].min * in[1].min, in[0].max * in[1].min} : unbounded;
    case Form::Div:
        return by_positive ? Interval{floor_div(in[0].min, in[1].min), floor_div(in[0].max, in[1].min)} : unbounded;
    case Form::Mod: return by_positive ? Interval{0, in[1].min - 1} : unbounded;
    case Form::And: return by_positive ? Interval{0, in[1].min} : unbounded;
    case Form::Min: return {std::min(in[0].min, in[1].min), std::min(in[0].max, in[1].max)};
    case Form::Max: return {std::max(in[0].min, in[1].min), std::max(in[0].max, in[1].max)};
    case Form::Clamp: return hull(in[1], in[2]);
    case Form::Select: return hull(in[1], in[2]);
    case Form::Cast: return in[0];
    default: return unbounded;
    }
}

/// An empty domain counts as its first point.
Scope scope_of(const Definition &stage, const Box &box, const Run &run) {
    Scope scope{run, box, {}};
    for (size_t d = 0; d < stage.domain.mins.size(); d++) {
        const int64_t min = interval_of(stage.domain.mins[d], scope).min;
        const int64_t extent = interval_of(stage.domain.extents[d], scope).max;
        scope.reduction_variables.push_back({min, min + std::max<int64_t>(extent, 1) - 1});
    }
    return scope;
}

Box box_of(const std::vector<Term> &coordinates, const Scope &scope) {
    Box box;
    for (const Term &coordinate : coordinates) box.push_back(interval_of(coordinate, scope));
    return box;
}

/// Grows `box` by what the Func's updates read and write of it.
void include_updates(const Function &func, const Run &run, Box &box) {
    for (const Definition &stage : func.stages) {
        const Scope scope = scope_of(stage, box, run);
        const auto touch = [&](const std::vector<Term> &coordinates) {
            const Box touched = box_of(coordinates, scope);
            for (size_t d = 0; d < box.size(); d++) box[d] = hull(box[d], touched[d]);
        };
        touch(stage.coordinates);
        for_each_term(stage, [&](const Term &term) {
            if (term.form == Form::Self) touch(term.operands);
        });
    }
}

void require_producers(const Case &c, const Function &func, const Box &box, const Run &run, Regions &regions) {
    if (volume(box) == 0) return;
    for (const Definition &stage : func.stages) {
        const Scope scope = scope_of(stage, box, run);
        for_each_term(stage, [&](const Term &term) {
            if (term.form == Form::Call) include(regions.funcs[term.value], box_of(term.operands, scope));
            if (term.form == Form::Input && c.inputs[term.value].boundary.empty()) {
                include(regions.inputs[term.value], box_of(term.operands, scope));
            }
        });
    }
}

Regions starting_regions(const Case &c, const Run &run) {
    Regions regions;
    for (size_t f = 0; f < c.funcs.size(); f++) {
        regions.funcs.push_back(c.funcs[f].is_output ? run.outputs[f] : Box(c.funcs[f].dimensions()));
    }
    for (size_t i = 0; i < c.inputs.size(); i++) {
        regions.inputs.push_back(c.inputs[i].boundary.empty() ? Box(c.inputs[i].dimensions) : run.inputs[i]);
    }
    return regions;
}

/// An output's named tails are all on its own Vars, so their overreach is their factor.
void suit_output_to_tails(const Case &c, int f, const Run &run, Regions &regions) {
    Box &box = regions.funcs[f];
    for (size_t d = 0; d < box.size(); d++) {
        int64_t least = 0;
        int64_t multiple = 1;
        for (const Directive &directive : c.schedule) {
            if (directive.func != f || directive.overreach[d] == 0) continue;
            least = std::max<int64_t>(least, directive.overreach[d]);
            if (directive.option.starts_with("RoundUp")) multiple = std::lcm(multiple, directive.overreach[d]);
        }
        const int64_t suitable = (std::max(box[d].extent(), least) + multiple - 1) / multiple * multiple;
        if (run.ignores_tails) {
            regions.violates_tail |= suitable != box[d].extent();
        } else {
            box[d].max = box[d].min + suitable - 1;
        }
    }
}

void add_overreach(const Case &c, int f, Box &box) {
    if (volume(box) == 0) return;
    for (const Directive &directive : c.schedule) {
        if (directive.func != f) continue;
        for (size_t d = 0; d < box.size(); d++) {
            if (directive.option.starts_with("ShiftInwards") || directive.verb == "align_bounds")
                box[d].min -= directive.overreach[d];
            box[d].max += directive.overreach[d];
        }
    }
}

void apply_bounds(const Case &c, int f, CaseRegions &all) {
    Box &bound = all.bounds[f];
    bound = Box(c.funcs[f].dimensions());
    for (const Regions &regions : all.runs) {
        if (volume(regions.funcs[f]) > 0) include(bound, regions.funcs[f]);
    }
    for (Interval &interval : bound) interval.max = std::max(interval.min, interval.max + f % 2);
    for (const Directive &directive : c.schedule) {
        if (directive.func != f || directive.verb != "bound") continue;
        const int d = directive.loops[0][0] - 'x';
        for (Regions &regions : all.runs) regions.funcs[f][d] = bound[d];
    }
}

const Directive *placement_of(const Case &c, int f) {
    const auto found = std::ranges::find_if(c.schedule, [&](const Directive &directive) {
        return directive.func == f && !directive.on_partial &&
               (directive.verb == "compute_at" || directive.verb == "compute_root");
    });
    return found == c.schedule.end() ? nullptr : &*found;
}

/// The points of `producer` that one point of `consumer` needs, at a corner where transposed reads lie far apart.
double footprint(const Case &c, const Run &run, const Regions &whole, int consumer, int producer) {
    Regions regions = starting_regions(c, run);
    for (Box &box : regions.funcs) box = Box(box.size());
    for (size_t d = 0; d < whole.funcs[consumer].size(); d++) {
        const Interval interval = whole.funcs[consumer][d];
        regions.funcs[consumer][d] =
            d == 0 ? Interval{interval.max, interval.max} : Interval{interval.min, interval.min};
    }
    for (int f = consumer; f >= producer; f--) {
        if (volume(regions.funcs[f]) == 0) continue;
        include_updates(c.funcs[f], run, regions.funcs[f]);
        add_overreach(c, f, regions.funcs[f]);
        require_producers(c, c.funcs[f], regions.funcs[f], run, regions);
    }
    return static_cast<double>(volume(regions.funcs[producer]));
}

/// Roughly how many values one run computes, recomputation included.
double estimate_work(const Case &c, const Run &run, const Regions &regions) {
    std::vector<double> calls(c.funcs.size());
    std::vector<double> work(c.funcs.size());
    for (int f = static_cast<int>(c.funcs.size()) - 1; f >= 0; f--) {
        const Function &func = c.funcs[f];
        const Box &box = regions.funcs[f];
        if (volume(box) == 0) continue;
        const Directive *placement = placement_of(c, f);
        auto points = static_cast<double>(volume(box));
        if (placement != nullptr && placement->other >= 0) {
            points = work[placement->other] * footprint(c, run, regions, placement->other, f);
        } else if (placement == nullptr && !func.is_output) {
            points = calls[f];
            for (int d = 0; d < func.dimensions(); d++) {
                const auto is_pure = [&](const Definition &stage) { return stage.is_pure_in(d); };
                if (!std::ranges::all_of(func.stages, is_pure)) points *= static_cast<double>(box[d].extent());
            }
        }
        for (const Definition &stage : func.stages) {
            double iterations = points * static_cast<double>(volume(scope_of(stage, box, run).reduction_variables));
            for (int d = 0; d < func.dimensions(); d++) {
                if (!stage.is_pure_in(d)) iterations /= static_cast<double>(box[d].extent());
            }
            work[f] += iterations;
            for_each_term(stage, [&](const Term &term) {
                if (term.form == Form::Call) calls[term.value] += iterations;
            });
        }
    }
    return std::reduce(work.begin(), work.end());
}

/// How many copies of definitions inlining makes.
int64_t inlined_copies(const Case &c) {
    std::vector<int64_t> copies(c.funcs.size());
    for (int f = static_cast<int>(c.funcs.size()) - 1; f >= 0; f--) {
        if (c.funcs[f].is_output || placement_of(c, f) != nullptr) copies[f] = 1;
        for (const Definition &stage : c.funcs[f].stages) {
            for_each_term(stage, [&](const Term &term) {
                if (term.form == Form::Call) copies[term.value] += copies[f];
            });
        }
    }
    return std::reduce(copies.begin(), copies.end());
}

} // namespace

int64_t volume(const Box &box) {
    int64_t product = 1;
    for (const Interval &interval : box) product *= std::min<int64_t>(interval.extent(), 1 << 20);
    return product;
}

CaseRegions find_regions(const Case &c) {
    CaseRegions all{{}, std::vector<Box>(c.funcs.size())};
    for (const Run &run : c.runs) all.runs.push_back(starting_regions(c, run));
    for (int f = static_cast<int>(c.funcs.size()) - 1; f >= 0; f--) {
        const Function &func = c.funcs[f];
        for (size_t r = 0; r < c.runs.size(); r++) {
            Box &box = all.runs[r].funcs[f];
            if (func.is_output || volume(box) > 0) include_updates(func, c.runs[r], box);
        }
        apply_bounds(c, f, all);
        for (size_t r = 0; r < c.runs.size(); r++) {
            Regions &regions = all.runs[r];
            if (func.is_output) {
                suit_output_to_tails(c, f, c.runs[r], regions);
            } else {
                add_overreach(c, f, regions.funcs[f]);
            }
            require_producers(c, func, regions.funcs[f], c.runs[r], regions);
        }
    }
    return all;
}

bool is_affordable(const Case &c) {
    constexpr int64_t most_copies = 48;
    constexpr int64_t most_elements = 200'000;
    constexpr double most_work = 3e6;
    if (inlined_copies(c) > most_copies) return false;
    const CaseRegions all = find_regions(c);
    const auto is_large = [](const Box &box) { return volume(box) > most_elements; };
    for (size_t r = 0; r < c.runs.size(); r++) {
        const Regions &regions = all.runs[r];
        if (std::ranges::any_of(regions.funcs, is_large) || std::ranges::any_of(regions.inputs, is_large)) return false;
        if (estimate_work(c, c.runs[r], regions) > most_work) return false;
    }
    return true;
}

} // namespace heddle::fuzz
