#include "plan/scans.h"

#include "arith/build.h"
#include "arith/rewrite.h"
#include "ir/walk.h"
#include "plan/reductions.h"
#include "support/diagnostics.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

constexpr int64_t max_held_values = 512, aligned_points = 32;

/// Follows the one path from an element's value down to its previous value.
std::optional<Scan::Element> match_element(Expr value, Expr previous) {
    llvm::DenseSet<Expr> reads{previous};
    post_order(
        value, [](Expr e) { return e->varies_in_time; },
        [&](Expr e) {
            if (llvm::any_of(e->operands, [&](Expr operand) { return reads.contains(operand); })) reads.insert(e);
        });
    if (!reads.contains(value) || value.type() == handle_type) return std::nullopt;
    const Op outer = value.op();
    const bool is_chain =
        outer == Op::Min || outer == Op::Max || outer == Op::And || outer == Op::Or || outer == Op::Xor;
    Scan::Element element{is_chain ? outer : Op::Add, previous};
    Expr &scale = element.scale, &term = element.term;
    auto scaled = [&](Expr e) { return scale ? scale * e : e; };
    auto add_term = [&](Expr e) { term = term ? build(element.op, {term, scaled(e)}) : scaled(e); };
    const Expr one = constant_like(value, 1), minus_one = constant_like(value, -1);
    for (Expr e = value; e != previous;) {
        auto on_path = [&](Expr operand) { return reads.contains(operand); };
        if (llvm::count_if(e->operands, on_path) != 1 || is_chain != (e.op() == outer && is_chain)) return std::nullopt;
        const size_t side = llvm::find_if(e->operands, on_path) - e->operands.begin();
        element.previous_is_first = side == 0;
        if (is_chain || e.op() == Op::Add) {
            add_term(e[1 - side]);
        } else if (e.op() == Op::Sub) {
            add_term(side == 0 ? minus_one * e[1] : e[0]);
            if (side == 1) scale = scaled(minus_one);
        } else if (e.op() == Op::Neg) {
            scale = scaled(minus_one);
        } else if (e.op() == Op::Mul || e.op() == Op::Fma) {
            if (e.op() == Op::Fma) add_term(side == 2 ? e[0] * e[1] : e[2]);
            if (side < 2) scale = scaled(e[1 - side]);
        } else if (side == 0 && e.op() == (e.type().is_float() ? Op::Div : Op::Shl)) {
            if (e.op() == Op::Shl && e[1]->range.min < 0) return std::nullopt;
            scale = scaled(build(e.op(), {one, e[1]}));
        } else if (e.op() == Op::Select && side > 0 && !e.type().is_float() && !e.type().is_bool()) {
            // A segmented scan. A float could not be reset this way, since 0 times infinity is not 0.
            const Expr zero = constant_like(e, 0), keeps = side == 1 ? e[0] : negate(e[0]);
            add_term(select(keeps, zero, e[3 - side]));
            scale = scaled(select(keeps, one, zero));
        } else {
            return std::nullopt;
        }
        e = e[side];
    }
    if (!term) return Scan::Element{Op::Mul, previous, {}, scale ? scale : one};
    return element;
}

/// Gives the obstacle, or else fills in `elements`.
std::string match_recurrence(const Program &program, const Nest &nest, std::vector<Scan::Element> &elements) {
    const Stage &stage = *nest.stage;
    const Func &func = *nest.instance->func;
    if (stage.domain.size() != 1) return "its RDom does not have exactly one dimension";
    if (!stage.conditions.empty() || !is_true(stage.data_condition)) return "its RDom has a where()";
    if (!stage.earlier_stores.empty() || !stage.effects.empty() || !stage.early_effects.empty() || func.tracing.loads)
        return "it scatters, prints, requires or traces its own loads";
    const Symbol *r = program.reduction_variables[0];
    std::vector<Expr> before;
    int moving = 0;
    for (Expr coordinate : stage.coordinates) {
        before.push_back(substitute(coordinate, r, r->expr - 1));
        moving += before.back() != coordinate;
        if (coordinate->varies_in_time || !is_const(coordinate - before.back()))
            return "it does not store at even steps";
    }
    if (moving == 0) return "it stores to one point, as a reduction does, which needs no scan()";
    for (const auto &[i, value] : llvm::enumerate(stage.values)) {
        const Expr previous = call(value.arena(), func.id, int(i), value.type(), before);
        for (Expr read : find_all(value, Op::Call))
            if (read->callee == func.id && read != previous && read->operands != llvm::ArrayRef(stage.coordinates))
                return "it reads more of itself than the point that it stores and the same element one step back";
        const std::optional<Scan::Element> element = match_element(value, previous);
        if (!element) return "it does not combine its value one step back in a way that is known to be associative";
        elements.push_back(*element);
    }
    return "";
}

[[noreturn]] void reject(const Nest &nest, const std::string &reason, const std::string &remedy) {
    refuse(ErrorKind::Schedule, nest.schedule().scan.value_or(SourceLocation()),
           fmt::format("{} cannot be a scan: {}.", nest.stage->name, reason), remedy);
}

/// The least significant first.
std::vector<Level *> digits_of(const Nest &nest) {
    const lang::StageSchedule &schedule = nest.schedule();
    std::vector<int> variables;
    for (const auto &[v, variable] : llvm::enumerate(schedule.variables))
        if (variable.origin == lang::LoopVariable::Origin::Reduction) variables.push_back(int(v));
    for (const auto &step : schedule.steps) {
        if (const auto *fuse = std::get_if<lang::Fuse>(&step); fuse && schedule.variables[fuse->fused].is_reduction)
            reject(nest, "its RVar is fused", "Only split it.");
        const auto *split = std::get_if<lang::Split>(&step);
        if (auto at = split ? llvm::find(variables, split->whole) : variables.end(); at != variables.end()) {
            *at = split->outer;
            variables.insert(at, split->inner);
        }
    }
    std::vector<Level *> digits;
    for (const int variable : variables)
        digits.push_back(*llvm::find_if(nest.loops, [&](const Level *loop) { return loop->variable == variable; }));
    return digits;
}

bool is_task(const Level *loop) {
    return loop->kind == LoopKind::Parallel || loop->kind == LoopKind::GpuBlock;
}

} // namespace

bool is_recurrence(const Program &program, const Nest &nest) {
    std::vector<Scan::Element> unused;
    return match_recurrence(program, nest, unused).empty();
}

void find_scan(const Program &program, Nest &nest) {
    Scan scan;
    if (const std::string obstacle = match_recurrence(program, nest, scan.elements); !obstacle.empty())
        reject(nest, obstacle,
               "Write it as f(r) = f(r - 1) op g(r), with +, *, min, max, &, | or ^; or as a(r) * f(r - 1) + b(r).");
    scan.digits = digits_of(nest);
    if (llvm::all_of(scan.digits, std::mem_fn(&Level::is_sequential))) return check_reduction_loops(program, nest);
    if (nest.loops[0]->shared || nest.schedule().atomic)
        reject(nest, "it also has compute_with() or atomic()", "Remove that.");
    for (Level *digit : scan.digits) digit->is_scanned = true;

    const Level *top = scan.digits.back();
    const Expr first =
        substitute(nest.stage->coordinates[0], program.reduction_variables[0], nest.stage->domain[0].min);
    const bool rises_by_one = is_const(nest.stage->coordinates[0] - program.reduction_variables[0]->expr);
    if (scan.digits.size() > 1 && (is_task(top) || top->kind == LoopKind::Serial) && rises_by_one && is_const(first))
        scan.lead = (first % aligned_points)->value;

    if (is_task(top)) {
        scan.tasks = scan.digits.back();
        scan.digits.pop_back();
    }
    for (const auto &[i, digit] : llvm::enumerate(scan.digits)) {
        if (is_task(digit))
            reject(nest,
                   fmt::format("the {} loop {} is not the outermost part of its RVar", to_string(digit->kind),
                               digit->variable_name()),
                   "Bind only the outermost part to blocks or to parallel().");
        // A block must know its whole total before it can finish any point.
        const bool is_held = !digit->is_sequential() || (scan.tasks && scan.tasks->kind == LoopKind::GpuBlock) ||
                             (digit->kind == LoopKind::Unrolled && i > 0 && scan.tile_digits == i);
        if (is_held) scan.tile_digits = i + 1;
    }
    nest.scan = std::move(scan);
}

void settle_scan(const Nest &nest) {
    const Scan &scan = *nest.scan; // NOLINT(bugprone-unchecked-optional-access)
    std::vector<Level *> ordered = scan.digits;
    if (scan.tasks) ordered.push_back(scan.tasks);
    for (size_t i = scan.tile_digits; i < ordered.size(); i++)
        for (const Level *lower : llvm::ArrayRef(ordered).take_front(i))
            if (lower->depth < ordered[i]->depth)
                reject(nest, fmt::format("{} is outside {}", lower->variable_name(), ordered[i]->variable_name()),
                       "Nest the outer parts of the RVar as they were split.");

    int64_t held = 1;
    bool is_inside = false;
    for (const Level *loop : nest.loops) {
        if (is_inside && is_task(loop))
            reject(
                nest,
                fmt::format("the {} loop {} is inside part of its RVar", to_string(loop->kind), loop->variable_name()),
                "Reorder that loop outwards.");
        is_inside |= loop->is_scanned && loop->kind != LoopKind::GpuBlock;
        const bool is_in_tile = llvm::is_contained(llvm::ArrayRef(scan.digits).take_front(scan.tile_digits), loop);
        if (!is_inside || loop->is_thread() || (loop->is_scanned && !is_in_tile)) continue;
        held *= std::min(loop->counter->expr->range.max, max_held_values) + 1;
        if (held > max_held_values)
            reject(nest,
                   fmt::format("with the loop {}, a thread would hold more than {} values", loop->variable_name(),
                               max_held_values),
                   loop->is_scanned ? "Split the RVar by smaller constants." : "Reorder that loop outside the RVar.");
    }
}

} // namespace heddle::plan
