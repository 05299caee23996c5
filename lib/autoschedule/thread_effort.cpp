#include "autoschedule/thread_effort.h"

#include "ir/walk.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <set>

namespace heddle::autoschedule {

using namespace ir;

namespace {

Instruction instruction_of_division(Expr e) {
    if (e.type().is_float()) return is_const(e[1]) ? FloatProduct : Special;
    if (!is_const(e[1])) return Routine;
    // A wide product and its corrections take about as long as a float's division.
    return std::has_single_bit(uint64_t(e[1]->value)) ? Indexing : Special;
}

std::optional<Instruction> instruction_of(Expr e) {
    if (e->operands.empty() || (!e->varies_in_time && e->free_symbols.empty())) return {};
    if (!e->varies_in_time && e[0].type().is_index() && !e.type().is_float()) {
        if (e.op() == Op::Sum || e.op() == Op::Likely || e.op() == Op::Cast) return {};
        return e.op() == Op::Min || e.op() == Op::Max ? Clamp : Indexing;
    }
    const bool is_float = e.type().is_float();
    const bool is_narrow = !e[0].type().is_float() && !e[0].type().is_bool() && e[0].type().bits < 32;
    switch (e.op()) {
    case Op::Min:
    case Op::Max:
    case Op::Lt:
    case Op::Le:
    case Op::Shr: return is_narrow ? Narrow : Simple;
    case Op::AbsDiff: return Difference;
    case Op::Likely:
    case Op::Reinterpret: return {};
    case Op::Cast: return is_float == e[0].type().is_float() ? Resizing : Conversion;
    case Op::Floor:
    case Op::Ceil:
    case Op::Round:
    case Op::Trunc: return Conversion;
    case Op::Add:
    case Op::Sub: return is_float ? FloatSum : Simple;
    case Op::Mul: return is_float ? FloatProduct : Simple;
    case Op::Div:
    case Op::DivTrunc:
    case Op::Mod:
    case Op::ModTrunc: return instruction_of_division(e);
    case Op::Sqrt:
    case Op::Exp:
    case Op::Log: return Special;
    case Op::Pow:
    case Op::Extern: return Routine;
    case Op::SaturatingCast:
    case Op::Select: return Compound;
    default: return e.op() >= Op::Sin && e.op() <= Op::Erf ? Routine : Simple;
    }
}

void visit_all(llvm::ArrayRef<Expr> roots, llvm::function_ref<void(Expr)> visit) {
    post_order(roots, [](Expr) { return true; }, visit);
}

bool is_alike(const ThreadAccess &a, const ThreadAccess &b) {
    auto moves_alike = [](const Reach &c, const Reach &d) {
        return c.slopes == d.slopes && c.scrambled == d.scrambled;
    };
    return a.func == b.func && a.bytes == b.bytes && std::ranges::equal(a.coordinates, b.coordinates, moves_alike);
}

class AccessList {
public:
    AccessList(std::vector<ThreadAccess> &accesses, ReachAnalysis &reach) : accesses_(accesses), reach_(reach) {}

    /// `value` tells apart the elements of a tuple.
    void add(int func, int value, Type type, llvm::ArrayRef<Expr> coordinates, int depth) {
        std::vector<uint32_t> place{uint32_t(func), uint32_t(value)};
        for (Expr coordinate : llvm::reverse(coordinates)) place.push_back(coordinate->id);
        if (!points_.insert(place).second) return;
        ThreadAccess &access = find({func, type.bytes(), reach_(coordinates)});
        for (Expr coordinate : coordinates) access.axes |= reach_.axes_of(coordinate);
        if (!coordinates.empty() && !coordinates[0]->varies_in_time) place.pop_back();
        access.rows += rows_.insert(std::move(place)).second;
        access.count++;
        access.depth = std::max(access.depth, depth);
    }

private:
    ThreadAccess &find(ThreadAccess access) {
        const auto known = llvm::find_if(accesses_, [&](const ThreadAccess &other) { return is_alike(access, other); });
        if (known == accesses_.end()) return accesses_.emplace_back(std::move(access));
        for (auto [coordinate, more] : llvm::zip_equal(known->coordinates, access.coordinates)) coordinate.widen(more);
        return *known;
    }

    std::vector<ThreadAccess> &accesses_;
    ReachAnalysis &reach_;
    std::set<std::vector<uint32_t>> points_, rows_;
};

} // namespace

ThreadEffort find_thread_effort(const Node &node, const Stage &stage, llvm::ArrayRef<Expr> body,
                                llvm::ArrayRef<std::vector<Expr>> copies, int steps, ReachAnalysis &reach) {
    ThreadEffort effort;
    AccessList loads(effort.loads, reach), stores(effort.stores, reach);
    Axes ordered = 0;
    for (const int axis : stage.ordered_axes) ordered |= bit(axis);
    auto count = [&](Expr e, Axes axes, double times) {
        const std::optional<Instruction> instruction = instruction_of(e);
        if (!instruction) return;
        auto *alike = llvm::find_if(effort.arithmetic, [&](const auto &other) { return other.axes == axes; });
        ThreadArithmetic &total = alike == effort.arithmetic.end() ? effort.arithmetic.emplace_back(axes) : *alike;
        total.counts[*instruction] += times * (e.type().bits == 64 && !e.type().is_index() ? 2 : 1);
    };

    // What is made from the last step's value differs in each step, though it may look the same.
    llvm::DenseSet<Expr> carried;
    auto is_carried = [&](Expr e) {
        const bool is = (e.op() == Op::Call && e->callee == node.func->id) ||
                        llvm::any_of(e->operands, [&](Expr operand) { return carried.contains(operand); });
        if (is) carried.insert(e);
        return is;
    };
    visit_all(body, [&](Expr e) {
        if (is_carried(e) && e.op() != Op::Call && !(reach.axes_of(e) & ordered))
            count(e, ~Axes{0}, double(copies.size()) * (steps - 1) / steps);
    });

    std::vector<Expr> all;
    for (const std::vector<Expr> &roots : copies) llvm::append_range(all, roots);
    llvm::DenseMap<Expr, int> depths;
    auto depth_of = [&](llvm::ArrayRef<Expr> operands) {
        int depth = 0;
        for (Expr operand : operands) depth = std::max(depth, depths.lookup(operand));
        return depth;
    };
    visit_all(all, [&](Expr e) {
        const int depth = depth_of(e->operands);
        if (e->varies_in_time) depths[e] = depth + (e.op() == Op::Call);
        const Axes axes = reach.axes_of(e) | (is_carried(e) ? ordered : 0);
        if (e.op() == Op::Call)
            loads.add(e->callee, int(e->value), e.type(), e->operands, depth);
        else
            count(e, axes, 1);
    });

    for (const std::vector<Expr> &roots : copies) {
        const auto coordinates = llvm::ArrayRef(roots).take_back(stage.stored.size());
        for (const auto [value, type] : llvm::enumerate(node.func->types))
            stores.add(node.func->id, int(value), type, coordinates, depth_of(coordinates));
    }
    return effort;
}

ThreadEffort extrapolate(const ThreadEffort &one, ThreadEffort two, int count) {
    auto extend = [&](auto first, auto &second) { second += (second - first) * (count - 2); };
    for (ThreadArithmetic &part : two.arithmetic) {
        const auto *first = llvm::find_if(one.arithmetic, [&](const auto &other) { return other.axes == part.axes; });
        for (const auto [kind, total] : llvm::enumerate(part.counts))
            extend(first == one.arithmetic.end() ? 0 : std::min(first->counts[kind], total), total);
    }
    for (const auto list : {&ThreadEffort::loads, &ThreadEffort::stores}) {
        for (ThreadAccess &access : two.*list) {
            const auto first = llvm::find_if(one.*list, [&](const auto &other) { return is_alike(access, other); });
            if (first == (one.*list).end()) continue;
            extend(std::min(first->count, access.count), access.count);
            extend(std::min(first->rows, access.rows), access.rows);
            for (auto [narrow, wide] : llvm::zip_equal(first->coordinates, access.coordinates)) {
                extend(narrow.low, wide.low);
                extend(narrow.high, wide.high);
            }
        }
    }
    return two;
}

} // namespace heddle::autoschedule
