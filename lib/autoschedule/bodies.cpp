#include "autoschedule/bodies.h"

#include "arith/build.h"
#include "arith/rewrite.h"
#include "ir/walk.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <set>

namespace heddle::autoschedule {

using namespace ir;

namespace {

constexpr int longest_period = 16, usual_displacement = 4, unbounded_displacement = 4096;

/// In simple operations, such as an addition.
double weight_of(Expr e) {
    const bool is_float = e.type().is_float();
    if (!e->varies_in_time && e->free_symbols.empty()) return 0; // LLVM folds it.
    // Code generation turns these into addresses, or leaves them out of the steady state.
    if (!e->varies_in_time && !e->operands.empty() && e[0].type().is_index())
        return e.op() == Op::Sum || e.op() == Op::Likely ? 0 : 0.25;
    switch (e.op()) {
    case Op::Const:
    case Op::Symbol:
    case Op::Call:
    case Op::Text:
    case Op::Likely:
    case Op::Reinterpret: return 0;
    case Op::Cast: return e.type().is_index() ? 0 : e.type().is_float() == e[0].type().is_float() ? 1 : 1.5;
    case Op::Mul: return is_float ? 0.5 : 1.5;
    case Op::Div:
    case Op::DivTrunc:
    case Op::Mod:
    case Op::ModTrunc: return is_float ? 8 : is_const(e[1]) ? 3 : 40;
    case Op::Sqrt: return 10;
    case Op::Exp:
    case Op::Log: return 20;
    case Op::Pow:
    case Op::Extern: return 80;
    default: return e.op() >= Op::Sin && e.op() <= Op::Erf ? 40 : 1;
    }
}

int widest_type(Expr e) {
    auto bytes = [](Expr each) { return each.type().is_index() ? 4 : each.type().bytes(); };
    int widest = bytes(e);
    for (Expr operand : e->operands) widest = std::max(widest, bytes(operand));
    return widest;
}

/// A warp, such as x + shift(x, y), has no bound, yet neighbours read near one another. Of an input nothing is
/// computed, so that is all that matters.
void assume_nearby(Reach &coordinate) {
    if (coordinate.slopes.empty() || coordinate.high - coordinate.low < unbounded_displacement) return;
    coordinate.low = -usual_displacement;
    coordinate.high = usual_displacement;
}

void visit_all(llvm::ArrayRef<Expr> roots, llvm::function_ref<void(Expr)> visit) {
    post_order(roots, [](Expr) { return true; }, visit);
}

double latency_of(Expr e) {
    const bool is_float = !e->operands.empty() && e->operands.back().type().is_float();
    return e.op() == Op::Select || e.op() == Op::Likely ? 1 : std::max(is_float ? 4.0 : 1.0, 2 * weight_of(e) - 1);
}

double longest_chain(llvm::ArrayRef<Expr> roots, int func) {
    llvm::DenseMap<Expr, double> ready;
    double longest = 0;
    visit_all(roots, [&](Expr e) {
        double start = -1;
        for (Expr operand : e->operands) start = std::max(start, ready.lookup_or(operand, -1.0));
        if (e.op() == Op::Call && e->callee == func)
            ready[e] = 0;
        else if (start >= 0)
            longest = std::max(longest, ready[e] = start + latency_of(e));
    });
    return longest;
}

} // namespace

const Expansion &Bodies::expand(int func, llvm::ArrayRef<const Expansion *> inlined) {
    for (const auto &[key, expansion] : known_[func])
        if (llvm::ArrayRef(key) == inlined) return *expansion;

    const Node &node = graph_.nodes[func];
    auto replace_call = [&](Expr /*original*/, Expr e) {
        const auto callee = e.op() == Op::Call ? llvm::find(node.callees, e->callee) : node.callees.end();
        const Expansion *inner = callee == node.callees.end() ? nullptr : inlined[callee - node.callees.begin()];
        if (!inner) return e;
        Bindings bindings;
        for (const auto [d, coordinate] : llvm::enumerate(e->operands))
            if (const Symbol *own = graph_.reach().symbol_of(int(d)); coordinate != own->expr)
                bindings[own] = coordinate;
        work_ += inner->stages[0].size;
        return substitution(std::move(bindings))(inner->stages[0].roots[e->value]);
    };
    Rewriter inliner([](Expr e) { return e->varies_in_time; }, replace_call);
    Expansion &made = expansions_.emplace_back(int(expansions_.size()));
    for (const Stage &stage : node.stages) {
        std::vector<Expr> roots = stage.roots;
        for (Expr &root : roots) root = inliner(root);
        Body &body = made.stages.emplace_back(make_body(std::move(roots)));
        if (stage.reads_itself) body.chain = longest_chain(body.roots, func);
    }
    known_[func].emplace_back(inlined, &made);
    return made;
}

Body Bodies::make_body(std::vector<Expr> roots) {
    Body body{.roots = std::move(roots)};
    body.reads = find_reads(body.roots, graph_.reach());
    for (Read &read : body.reads)
        if (graph_.nodes[read.callee].stages.empty()) llvm::for_each(read.coordinates, assume_nearby);
    visit_all(body.roots, [&](Expr e) {
        body.size++;
        if (e.op() != Op::Mod || !e.type().is_index() || !is_const(e[1]) || e[1]->value > longest_period) return;
        for (int axis = 0; axis < 2; axis++)
            if (graph_.reach().axes_of(e) == bit(axis))
                body.periods[axis] = std::max(body.periods[axis], int(e[1]->value));
    });
    work_ += body.size;
    return body;
}

std::vector<std::vector<Expr>> Bodies::unrolled(const Body &body, const Unrollings &unrollings) {
    std::vector<std::vector<Expr>> copies{body.roots};
    for (const Unrolling &unrolling : unrollings) {
        const Symbol *symbol = graph_.reach().symbol_of(unrolling.axis);
        const Expr base = unrolling.kind == Unrolling::Kind::Whole    ? symbol->expr.arena().index(unrolling.first)
                          : unrolling.kind == Unrolling::Kind::Phased ? symbol->expr * unrolling.count
                                                                      : symbol->expr;
        std::vector<std::vector<Expr>> more;
        for (int i = 0; i < unrolling.count; i++) {
            const Expr value = base + i * unrolling.step;
            Rewriter shift([&](Expr e) { return e->depends_on(symbol); },
                           [&](Expr original, Expr e) { return original == symbol->expr ? value : e; });
            for (const std::vector<Expr> &roots : copies)
                for (Expr &root : more.emplace_back(roots)) root = shift(root);
        }
        copies = std::move(more);
        work_ += body.size * std::ssize(copies);
    }
    return copies;
}

/// Within a period, x % 8 moves by 1 and x / 8 by 0.
std::optional<double> Bodies::step_within_period(Expr coordinate, Across across) {
    if (across.period == 1) return {};
    const Symbol *symbol = graph_.reach().symbol_of(across.axis);
    auto in_lane = [&](int lane) { return substitute(coordinate, symbol, symbol->expr * across.period + lane); };
    const int last = std::max(across.lanes - 1, 1);
    const Expr first = in_lane(0), step = in_lane(1) - first, span = in_lane(last) - first;
    work_ += 20;
    if (!is_const(step) || !is_const(span) || span->value != step->value * last) return {};
    return double(step->value);
}

Access &Bodies::add_access(llvm::SmallVectorImpl<Access> &accesses, int func, int bytes,
                           llvm::ArrayRef<Expr> coordinates, Across across) {
    Access access{func, bytes, 0, true, 0};
    double pitch = 1;
    for (const auto [d, coordinate] : llvm::enumerate(coordinates)) {
        const Axes axes = graph_.reach().axes_of(coordinate);
        access.axes |= axes;
        if (axes & bit(across.axis)) {
            const Reach reach = graph_.reach()(coordinate);
            const bool is_scrambled = reach.scrambled & bit(across.axis);
            const std::optional<double> step = step_within_period(coordinate, across);
            access.stride += !step && is_scrambled ? Access::scattered
                                                   : std::abs(step.value_or(reach.step_along(across.axis))) * pitch;
            if (step != 0) {
                access.is_clamped = reach.is_clamped() && !is_scrambled;
                access.is_aligned = !reach.is_clamped() && reach.low == 0 && (reach.slopes.size() == 1 || step);
            }
        }
        if (const Region &whole = graph_.nodes[func].whole; d < whole.size()) pitch *= whole[d].extent();
    }
    access.stride = std::min(access.stride, Access::scattered);
    auto key = [](const Access &each) {
        return std::tie(each.func, each.bytes, each.stride, each.is_aligned, each.is_clamped, each.axes);
    };
    auto *alike = llvm::find_if(accesses, [&](const Access &other) { return key(other) == key(access); });
    if (alike == accesses.end()) return accesses.emplace_back(access);
    alike->count++;
    return *alike;
}

const Effort &Bodies::effort(int func, int stage, const Body &body, Across across, const Unrollings &unrollings) {
    const auto [known, is_new] = body.efforts.try_emplace({across, unrollings});
    Effort &effort = known->second;
    if (!is_new) return effort;

    const Node &node = graph_.nodes[func];
    std::vector<Expr> all;
    for (const std::vector<Expr> &roots : unrolled(body, unrollings)) {
        llvm::append_range(all, roots);
        for (const ir::Type type : node.func->types)
            add_access(effort.stores, func, type.bytes(),
                       llvm::ArrayRef(roots).take_back(node.stages[stage].stored.size()), across);
    }
    std::set<std::vector<uint32_t>> offsets;
    auto add_load = [&](Expr call) {
        Access &access = add_access(effort.loads, call->callee, call.type().bytes(), call->operands, across);
        if (access.stride < Access::scattered) return;
        std::vector<uint32_t> by_lane{uint32_t(call->callee)};
        for (Expr coordinate : call->operands)
            by_lane.push_back(graph_.reach().axes_of(coordinate) & bit(across.axis) ? coordinate->id + 1 : 0);
        access.sharing_offsets += !offsets.insert(std::move(by_lane)).second;
    };
    llvm::DenseMap<Expr, unsigned> last_touched;
    unsigned operations = 0;
    visit_all(all, [&](Expr e) {
        work_++;
        if (e->varies_in_time && (e.op() != Op::Call || e->callee != func)) {
            last_touched[e] = ++operations;
            for (Expr operand : e->operands) {
                const auto last = last_touched.find(operand);
                if (last == last_touched.end()) continue;
                const size_t scale = std::bit_width((operations - std::exchange(last->second, operations)) / 2);
                effort.reuses[std::min(scale, effort.reuses.size() - 1)]++;
            }
        }
        if (e.op() == Op::Call) return add_load(e);
        const double weight = weight_of(e);
        if (weight == 0) return;
        const Axes axes = graph_.reach().axes_of(e);
        auto *alike = llvm::find_if(effort.arithmetic, [&](const Arithmetic &other) { return other.axes == axes; });
        Arithmetic &total = alike == effort.arithmetic.end() ? effort.arithmetic.emplace_back(axes) : *alike;
        total.operations += weight;
        total.bytes += weight * widest_type(e);
    });
    return effort;
}

const ThreadEffort &Bodies::thread_effort(int func, int stage, const Body &body, const Unrollings &copies) {
    const auto [known, is_new] = body.thread_efforts.try_emplace(copies);
    const Node &node = graph_.nodes[func];
    if (!is_new) return known->second;
    for (const auto [position, unrolling] : llvm::enumerate(copies)) {
        if (unrolling.kind != Unrolling::Kind::Shifted || unrolling.count <= 2) continue;
        Unrollings one = copies, two = copies;
        one.erase(one.begin() + position);
        two[position].count = 2;
        return known->second = extrapolate(thread_effort(func, stage, body, one), thread_effort(func, stage, body, two),
                                           unrolling.count);
    }
    int steps = 1;
    for (const Unrolling &unrolling : copies)
        if (llvm::is_contained(node.stages[stage].ordered_axes, unrolling.axis)) steps *= unrolling.count;
    const std::vector<std::vector<Expr>> all = unrolled(body, copies);
    work_ += body.size * std::ssize(all);
    return known->second = find_thread_effort(node, node.stages[stage], body.roots, all, steps, graph_.reach());
}

} // namespace heddle::autoschedule
