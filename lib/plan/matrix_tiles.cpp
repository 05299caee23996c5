#include "plan/matrix_tiles.h"

#include "arith/build.h"
#include "arith/rewrite.h"
#include "ir/walk.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

constexpr int least_capability = 80;
constexpr int64_t longest_side = 256, most_sums = 128 * 256;
constexpr Type int8_type{TypeCode::Int, 8}, uint8_type{TypeCode::UInt, 8};
constexpr const char *product_remedy =
    "Write it as c(x, y) += cast<T>(a(r, y)) * cast<T>(b(x, r)), with any coordinates that keep x out of one factor "
    "and "
    "y out of the other. T is float for two float16 or two bfloat16 factors, and int for int8 or uint8 ones.";

const lang::MatrixTile &directive_of(const Nest &nest) {
    return *nest.schedule().matrix_tile; // NOLINT(bugprone-unchecked-optional-access)
}

[[noreturn]] void reject(const Nest &nest, const std::string &reason, const std::string &remedy) {
    refuse(ErrorKind::Schedule, directive_of(nest).where,
           fmt::format("{} cannot use tensor_core(): {}.", nest.stage->name, reason), remedy);
}

/// Null unless `e` is exactly a value of a type that the matrix units take.
Expr narrowed(Expr e) {
    if (e.type().is_float())
        return e.op() == Op::Cast && e[0].type().is_float() && e[0].type().bits == 16 ? e[0] : Expr();
    for (const Type type : {uint8_type, int8_type})
        if (e->range.fits(type)) return cast(type, e);
    return {};
}

/// The factors, or else the reason why there are none.
std::variant<std::array<Expr, 2>, std::string> match_product(const Stage &stage) {
    const Type type = stage.values[0].type();
    if (!stage.reduction || stage.values.size() != 1 || stage.reduction->combined[0].op() != Op::Add ||
        !is_true(stage.data_condition))
        return "it is not a plain sum";
    if (type != float32_type && type != int32_type) return "its sums are " + to_string(type);
    Expr product = stage.reduction->operands[0];
    if (type == int32_type && product.op() == Op::Cast && product[0].op() == Op::Mul &&
        (product[0][0]->range * product[0][1]->range).fits(product[0].type()))
        product = product[0];
    if (product.op() != Op::Mul) return "what it adds is not a product of two widened factors";
    const std::array factors{narrowed(product[0]), narrowed(product[1])};
    if (!factors[0] || !factors[1] || (type.is_float() && factors[0].type() != factors[1].type()))
        return "the matrix units lack the types of its factors";
    return factors;
}

std::array<Expr, 2> find_factors(const Nest &nest) {
    const auto matched = match_product(*nest.stage);
    if (const auto *reason = std::get_if<std::string>(&matched)) reject(nest, *reason, product_remedy);
    return std::get<0>(matched);
}

MatrixTile find_loops(const Nest &nest) {
    const lang::MatrixTile &directive = directive_of(nest);
    std::array<Level *, 3> tile{};
    const llvm::ArrayRef<Level *> loops = nest.loops;
    for (Level *loop : loops.take_back(3))
        if (const auto *at = llvm::find(directive.loops, loop->variable_name()); at != directive.loops.end())
            tile[at - directive.loops.begin()] = loop;
    if (llvm::is_contained(tile, nullptr))
        reject(nest, "the loops that it names are no longer the three innermost",
               "Call it after the stage's splits and reorders.");
    auto is_reduction = [&](const Level *loop) { return nest.schedule().variables[loop->variable].is_reduction; };
    if (is_reduction(tile[0]) || is_reduction(tile[1]) || !tile[2]->is_reduced)
        reject(nest, "it must name two pure Vars, and then an RVar that is summed over", product_remedy);

    size_t first = loops.size() - 3;
    while (loops[first - 1]->is_reduced) first--;
    for (const auto &[i, loop] : llvm::enumerate(loops)) {
        if (i < first ? is_reduction(loop) : loop->kind != LoopKind::Serial || loop->shared)
            reject(nest, fmt::format("{} is not a serial loop in or just around the tile", loop->variable_name()),
                   "Reorder all RVars inside the other loops, and leave them and the tile serial. To share out the "
                   "depth between blocks, use rfactor().");
        if (i >= first && (!loop->computed.empty() || !loop->stored.empty() || !loop->hoisted.empty()))
            reject(nest, fmt::format("a Func is computed or stored at its loop {}", loop->variable_name()),
                   "Inline that Func, since the directive stages both factors itself; or compute it further out.");
    }
    const Level *around = loops[first - 1];
    const bool in_thread = llvm::any_of(levels_between(loops[first - 1], nullptr), [](const Level *loop) {
        return loop->is_thread() || loop->kind == LoopKind::Vectorized;
    });
    if (!around->kernel || in_thread)
        reject(nest, "a whole GPU block works on the tile, but it is not directly inside one",
               "Put it inside gpu_blocks loops, and outside all thread loops and vectors.");
    return {tile[0], tile[1], tile[2], first};
}

void check_shape(const Nest &nest, const MatrixTile &tile) {
    const int64_t columns = size_of(tile.columns), rows = size_of(tile.rows), depth = size_of(tile.depth);
    const int64_t unit = panel_bytes / tile.left.type().bytes();
    auto fits = [](int64_t size, int64_t multiple) { return size > 0 && size <= longest_side && size % multiple == 0; };
    if (fits(columns, warpgroup_rows) && fits(rows, warpgroup_rows) && fits(depth, unit) && columns * rows <= most_sums)
        return;
    auto spelled = [](int64_t size) { return size > 0 && size < 1 << 20 ? std::to_string(size) : "unbounded"; };
    reject(nest, fmt::format("its tile is {} by {} by {}", spelled(columns), spelled(rows), spelled(depth)),
           fmt::format("Split the columns and the rows by 64, 128, 192 or 256, with at most {} sums in a tile, and the "
                       "depth by a multiple of {} up to {}.",
                       most_sums, unit, longest_side));
}

/// Only if the user has said nothing of where the pure stage runs.
bool can_absorb_start(const Nest &nest) {
    const Instance &instance = *nest.instance;
    const Stage &start = *instance.nests[0].stage;
    const bool is_plain = !start.source->schedule.touched && is_true(start.taken) && is_true(start.data_condition) &&
                          start.effects.empty() && start.early_effects.empty() && !instance.func->has_gaps;
    return is_plain && nest.stage->definition == 1 && is_true(nest.stage->taken) && !nest.overshoots &&
           nest.stage->conditions.empty() && !llvm::is_contained(nest.stage->is_pure, false) &&
           !instance.func->tracing.stores && find_all(start.values, Op::Extern).empty() &&
           llvm::all_of(instance.nests[0].loops,
                        [](const Level *loop) {
                            return loop->computed.empty() && loop->stored.empty() && loop->hoisted.empty() &&
                                   !loop->shared;
                        }) &&
           llvm::none_of(instance.nests[0].producers, [&](const auto &producer) {
               // Storage outside kernels was placed for a pure stage on the host.
               return producer.second != &instance && !producer.second->func->is_input() &&
                      (!instance.compute->kernel || producer.second->sharing == Sharing::Distributed);
           });
}

int64_t threads_needed(const Nest &nest) {
    return size_of(nest.matrix_tile->rows) / warpgroup_rows *
           warpgroup_threads; // NOLINT(bugprone-unchecked-optional-access)
}

} // namespace

int matrix_factor_bytes(const Stage &stage) {
    const auto matched = match_product(stage);
    return matched.index() == 0 ? std::get<0>(matched)[0].type().bytes() : 0;
}

void settle_matrix_tile(const Plan &plan, Nest &nest) {
    const std::array<Expr, 2> factors = find_factors(nest);
    MatrixTile tile = find_loops(nest);
    if (const int capability = plan.request.cuda_capability; capability < least_capability)
        refuse(ErrorKind::Target, directive_of(nest).where,
               fmt::format("{} uses tensor_core(), which needs CUDA capability 8.0, but the target has {}.{}.",
                           nest.stage->name, capability / 10, capability % 10),
               "Add cuda_capability_80 or later to the target, or schedule it with gpu_threads.");
    for (const auto &[id, producer] : nest.producers)
        if (producer->sharing == Sharing::Distributed ||
            (producer == nest.instance && producer->sharing == Sharing::Private))
            reject(nest, fmt::format("{} is stored in registers", producer->func->name),
                   "Remove its store_in. The sums stay in registers anyway, until they are complete.");

    Rewriter bind = substitution(nest.bindings);
    auto uses = [&](Expr e, const Level *loop) { return bind(e)->depends_on(loop->counter); };
    const size_t left = uses(factors[0], tile.columns) || uses(factors[1], tile.rows);
    tile.left = factors[left];
    tile.right = factors[1 - left];
    if (uses(tile.left, tile.columns) || uses(tile.right, tile.rows))
        reject(nest,
               fmt::format("one of its factors depends on both {} and {}", tile.columns->variable_name(),
                           tile.rows->variable_name()),
               product_remedy);
    for (const Level *loop : llvm::drop_begin(nest.loops, tile.first_step)) {
        for (Expr guard : loop->guards) {
            const bool on_depth = llvm::any_of(
                nest.loops, [&](const Level *other) { return other->is_reduced && guard->depends_on(other->counter); });
            if (on_depth + guard->depends_on(tile.columns->counter) + guard->depends_on(tile.rows->counter) > 1)
                reject(nest, "the points that it visits are not a product of columns, rows and depths",
                       "Move the RDom's where() into one of the factors, as a select.");
        }
    }
    check_shape(nest, tile);
    tile.absorbs_start = can_absorb_start(nest);
    nest.matrix_tile = tile;
}

std::vector<const Nest *> matrix_tiles_in(const Plan &plan, const Kernel &kernel) {
    std::vector<const Nest *> found;
    for (const Instance &instance : plan.instances)
        for (const Nest &nest : instance.nests)
            if (nest.matrix_tile && nest.loops.back()->kernel == &kernel) found.push_back(&nest);
    return found;
}

std::array<Expr, 3> threads_for_product(const Nest &nest, std::array<Expr, 3> threads) {
    const Expr count = threads[0] * threads[1] * threads[2];
    Expr &outermost = threads[!is_const(threads[2], 1) ? 2 : !is_const(threads[1], 1)];
    if (is_const(count) && threads_needed(nest) % count->value == 0)
        outermost = outermost * (threads_needed(nest) / count->value);
    return threads;
}

void check_threads_for_product(const Nest &nest, const std::array<Expr, 3> &threads) {
    if (const int64_t needed = threads_needed(nest); !is_const(threads[0] * threads[1] * threads[2], needed))
        reject(
            nest,
            fmt::format("its tile takes a block of {} threads, and the kernel's other stages do not fit that", needed),
            fmt::format("Give their thread loops constant extents whose product divides {}.", needed));
}

} // namespace heddle::plan
