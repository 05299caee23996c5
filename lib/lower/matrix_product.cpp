#include "lower/matrix_product.h"

#include "arith/build.h"
#include "arith/prover.h"
#include "gpu/fragments.h"
#include "ir/walk.h"
#include "lower/bulk_source.h"
#include "lower/pipeline.h"
#include "plan/matrix_tiles.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;
using plan::size_of;

namespace {

constexpr int warpgroup_capability = 90, swizzle_alignment = 1024;

Stmt repeat(const Symbol *counter, LoopKind kind, Stmt body) {
    return make(For{counter, counter->expr.arena().index(0), most_iterations(counter), kind, std::move(body)});
}

class ProductBuilder {
public:
    ProductBuilder(StatementBuilder &builder, const plan::Nest &nest, const plan::MatrixTile &tile,
                   llvm::ArrayRef<Loop> loops)
        : builder_(builder), arena_(builder.plan.arena), nest_(nest), tile_(tile), kernel_(*nest.loops.back()->kernel),
          loops_(loops), flatten_(builder.storage, nest, {}),
          stages_(nest.schedule().matrix_tile->stages), // NOLINT(bugprone-unchecked-optional-access)
          fragments_{size_of(tile.columns), thread_number(),
                     builder.plan.request.cuda_capability == warpgroup_capability} {}

    Stmt run() {
        number_steps();
        const Operand left = operand(tile_.left, tile_.rows, tile_.columns);
        const Operand right = operand(tile_.right, tile_.columns, tile_.rows);
        const int64_t stage_size = left.tile.size() + right.tile.size();
        make_buffers(left.tile.type);
        const Expr left_start = step_->expr % stages_ * stage_size, right_start = left_start + left.tile.size();

        const MatrixProduct product{sums_,
                                    tiles_,
                                    fragments_.operand(left.tile, left_start, true),
                                    fragments_.operand(right.tile, right_start, false),
                                    int(left.tile.depth / left.tile.step()),
                                    fragments_.by_warpgroups,
                                    plain_product(left.tile, left_start, right.tile, right_start)};
        // The bulk copies' flags follow the stages.
        const bool has_bulk = left.bulk || right.bulk;
        const Expr flags = arena_.index(stage_size * stages_), flag = flags + step_->expr % stages_ * flag_size();
        auto signal = [&](BulkSignal::What what, Expr first, int count = 1) {
            const Expr round = what == BulkSignal::What::Wait ? step_->expr / stages_ : arena_.index(0);
            return has_bulk ? make(BulkSignal{what, tiles_, first, is_leader(), round, count}) : nullptr;
        };
        using enum BulkSignal::What;
        const Stmt barrier = has_bulk ? make(Barrier{}) : nullptr;
        const Stmt fills = block({fill(left, left_start, flag), fill(right, right_start, flag), signal(Started, flag)});
        const Stmt steps =
            block({barrier, signal(Open, flags, stages_),
                   software_pipeline({step_, step_count_, LoopKind::Serial, stages_, fills, make(product),
                                      fragments_.by_warpgroups ? sums_ : nullptr, signal(Wait, flag)}),
                   barrier, signal(Close, flags, stages_), barrier});
        const Stmt clear = over_sums(LoopKind::Unrolled, [&](Expr slot, Expr, Expr) {
            return make(Store{{{sums_, slot, zero_of(arena_, sums_->type)}}});
        });
        const Stmt body =
            block({clear, make(Allocate{tiles_, {flags + has_bulk * stages_ * flag_size()}, steps}), deliver()});
        return builder_.wrap(loops_.take_front(tile_.first_step),
                             make(Allocate{sums_, {arena_.index(fragments_.count())}, body}), &kernel_, *nest_.stage);
    }

private:
    struct Operand {
        gpu::OperandTile tile;
        const Symbol *across;
        Expr value;
        std::vector<Expr> conditions;
        const Symbol *along = nullptr, *down = nullptr; ///< Which of `across` and the depth a row of the tile follows.
        std::optional<BulkSource> bulk;
    };

    Expr is_leader() const { return le(fragments_.thread, 0); }
    int64_t flag_size() const { return 8 / tiles_->type.bytes(); }

    Expr thread_number() const {
        const auto &index = kernel_.thread_index;
        return index[0]->expr + (index[1]->expr + index[2]->expr * kernel_.threads[1]) * kernel_.threads[0];
    }

    const Symbol *new_counter(const char *name, int64_t count) {
        return arena_.new_symbol(nest_.stage->name + name, index_type, {0, count - 1});
    }

    /// The loops over RVars around the tile become one, so that the pipeline never drains.
    void number_steps() {
        const llvm::ArrayRef<Loop> around = loops_.drop_back(3).drop_front(tile_.first_step);
        step_count_ = arena_.index(1);
        for (const Loop &loop : around) step_count_ = step_count_ * max(loop.trip_count, 0);
        step_ = new_counter(".step", std::max<int64_t>(step_count_->range.max, 1));
        Expr rest = step_->expr;
        for (const Loop &loop : llvm::reverse(around)) {
            step_values_[loop.counter] = &loop == around.begin() ? rest : rest % max(loop.trip_count, 1);
            rest = rest / max(loop.trip_count, 1);
        }
        for (const Loop &loop : loops_.drop_front(tile_.first_step)) llvm::append_range(guards_, loop.guards);
        for (const Loop &loop : loops_.take_back(3)) guards_.push_back(lt(loop.value, loop.trip_count));
    }

    Operand operand(Expr factor, const plan::Level *own, const plan::Level *other) {
        Rewriter in_step = substitution(step_values_);
        Operand result{{factor.type(), size_of(own), size_of(tile_.depth)}, own->counter, in_step(flatten_(factor))};
        for (Expr condition : guards_)
            if (!condition->depends_on(other->counter)) result.conditions.push_back(in_step(condition));
        // Its rows follow the memory that it reads. Only 16-bit elements can be transposed on their way to the units.
        int votes = 0;
        for (Expr load : find_all(result.value, Op::Load)) {
            auto is_dense_in = [&](const Symbol *counter) {
                auto at = [&](int i) { return substitute(load[0], counter, arena_.index(i)); };
                return is_const(at(1) - at(0), 1);
            };
            votes += is_dense_in(own->counter) - is_dense_in(tile_.depth->counter);
        }
        result.tile.is_transposed = votes > 0 && factor.type().bits == 16;
        result.along = result.tile.is_transposed ? result.across : tile_.depth->counter;
        result.down = result.tile.is_transposed ? tile_.depth->counter : result.across;
        if (fragments_.by_warpgroups)
            result.bulk = find_bulk_source(result.value, result.along, result.down, step_, builder_.plan.assumptions);
        return result;
    }

    void make_buffers(Type operand_type) {
        sums_ = arena_.new_buffer(nest_.stage->name + ".sums", nest_.stage->values[0].type(), Memory::Stack);
        sums_->per_thread = true;
        tiles_ = arena_.new_buffer(nest_.stage->name + ".tiles", {TypeCode::UInt, operand_type.bits}, Memory::Shared);
        tiles_->alignment = swizzle_alignment;
        tiles_->is_staged = true;
    }

    /// Holds if `conditions` do wherever `counters` are within their ranges.
    Expr throughout(llvm::ArrayRef<Expr> conditions, llvm::ArrayRef<const Symbol *> counters) {
        SymbolIntervals ranges;
        for (const Symbol *counter : counters) ranges[counter] = {arena_.index(0), most_iterations(counter) - 1};
        IntervalAnalysis analysis(std::move(ranges));
        Expr all = arena_.boolean(true);
        for (Expr part : conjuncts(all_of(conditions, arena_))) {
            const Expr worst = part.op() == Op::Le && part[0].type().is_index() ? analysis(part[0]).max : Expr();
            all = both(all, worst ? le(worst, 0) : arena_.boolean(false));
        }
        return all;
    }

    /// Each thread takes a piece of every so many rows.
    Stmt fill(const Operand &operand, Expr start, Expr flag) {
        const gpu::OperandTile &tile = operand.tile;
        const int64_t threads = (kernel_.threads[0] * kernel_.threads[1] * kernel_.threads[2])->value;
        const int64_t rows = tile.size() / tile.row_length(), rows_at_once = threads / gpu::pieces_in_row;
        const Symbol *pass = new_counter(".pass", (rows + rows_at_once - 1) / rows_at_once);
        const Symbol *lane = new_counter(".lane", tile.piece());
        const Expr row = fragments_.thread / gpu::pieces_in_row + pass->expr * rows_at_once;
        const Expr piece = fragments_.thread % gpu::pieces_in_row;
        const Expr along = row / tile.panel_rows() * tile.row_length() + piece * tile.piece() + lane->expr;
        Rewriter here = substitution({{operand.along, along}, {operand.down, row % tile.panel_rows()}});
        auto store = [&](Expr value) {
            return make(Store{{{tiles_, start + tile.offset_of_piece(row, piece) + lane->expr, value}}});
        };
        const Stmt copy = store(convert(Op::Reinterpret, tiles_->type, here(operand.value)));
        const Stmt whole_piece = repeat(lane, LoopKind::Vectorized, copy);

        std::vector<Expr> conditions;
        for (Expr condition : operand.conditions) conditions.push_back(here(condition));
        const Stmt part_of_piece = repeat(
            lane, LoopKind::Serial, make(If{all_of(conditions, arena_), copy, store(zero_of(arena_, tiles_->type))}));
        const Stmt any_piece = make(If{throughout(conditions, lane), whole_piece, part_of_piece});
        Expr is_whole = throughout(operand.conditions, {operand.across, tile_.depth->counter});
        Stmt whole = repeat(pass, LoopKind::Unrolled, guard(lt(row, rows), whole_piece));
        if (const std::optional<BulkSource> &bulk = operand.bulk) {
            // By the engine's own coordinates, so that the emulator checks them.
            const Expr from = (bulk->row + row % tile.panel_rows()) * bulk->stride + bulk->column + along;
            const Stmt each = store(convert(Op::Reinterpret, tiles_->type, load(bulk->buffer, from)));
            is_whole = both(is_whole, bulk->is_valid);
            whole = make(
                BulkCopy{bulk->buffer, tiles_, bulk->stride, int(tile.panel_rows()), int(rows / tile.panel_rows()),
                         bulk->column, bulk->row, start, flag, is_leader(),
                         repeat(pass, LoopKind::Serial, guard(lt(row, rows), repeat(lane, LoopKind::Serial, each)))});
        }
        return make(If{is_whole, whole, repeat(pass, LoopKind::Serial, guard(lt(row, rows), any_piece))});
    }

    Stmt over_sums(LoopKind kind, llvm::function_ref<Stmt(Expr slot, Expr row, Expr column)> body, LoopKind pairs) {
        const Symbol *band = new_counter(".band", fragments_.bands()), *half = new_counter(".half", 2);
        const Symbol *square = new_counter(".square", fragments_.squares()), *column = new_counter(".column", 2);
        const Stmt each =
            body(fragments_.slot(band->expr, square->expr, half->expr, column->expr),
                 fragments_.row_of(band->expr, half->expr), fragments_.column_of(square->expr, column->expr));
        return repeat(band, kind, repeat(half, kind, repeat(square, kind, repeat(column, pairs, each))));
    }
    Stmt over_sums(LoopKind kind, llvm::function_ref<Stmt(Expr, Expr, Expr)> body) {
        return over_sums(kind, body, kind);
    }

    Stmt plain_product(const gpu::OperandTile &left, Expr left_start, const gpu::OperandTile &right, Expr right_start) {
        const Symbol *deep = new_counter(".deep", left.depth);
        auto factor = [&](const gpu::OperandTile &tile, Expr start, Expr across) {
            return cast(sums_->type,
                        convert(Op::Reinterpret, tile.type, load(tiles_, start + tile.offset(across, deep->expr))));
        };
        return repeat(deep, LoopKind::Serial, over_sums(LoopKind::Serial, [&](Expr slot, Expr row, Expr column) {
                          const Expr product = factor(left, left_start, row) * factor(right, right_start, column);
                          return make(Store{{{sums_, slot, load(sums_, slot) + product}}});
                      }));
    }

    Stmt deliver() {
        Expr start = flatten_.stored_value(0);
        if (tile_.absorbs_start) {
            const plan::Nest &pure = nest_.instance->nests[0];
            start = Flattener(builder_.storage, pure, {})(substitution(nest_.bindings)(pure.stage->values[0]));
        }
        std::vector<Expr> conditions = guards_;
        llvm::erase_if(conditions, [&](Expr condition) {
            return llvm::any_of(
                loops_, [&](const Loop &loop) { return loop.is_reduced && condition->depends_on(loop.counter); });
        });
        const Symbol *rows = tile_.rows->counter, *columns = tile_.columns->counter;
        const Symbol *total = arena_.new_symbol("total", sums_->type);
        const Stmt point = flatten_.store(start + total->expr);
        auto over_points = [&](const Stmt &each, LoopKind pairs) {
            return over_sums(
                LoopKind::Unrolled,
                [&](Expr slot, Expr row, Expr column) {
                    return substitution({{rows, row}, {columns, column}, {total, load(sums_, slot)}})(each);
                },
                pairs);
        };
        return make(If{throughout(conditions, {rows, columns}), over_points(point, LoopKind::Vectorized),
                       over_points(guard(all_of(conditions, arena_), point), LoopKind::Unrolled)});
    }

    StatementBuilder &builder_;
    Arena &arena_;
    const plan::Nest &nest_;
    const plan::MatrixTile &tile_;
    const plan::Kernel &kernel_;
    llvm::ArrayRef<Loop> loops_;
    Flattener flatten_;
    int stages_;
    gpu::Fragments fragments_;
    const Symbol *step_ = nullptr;
    Expr step_count_;
    Bindings step_values_;
    std::vector<Expr> guards_;
    Buffer *sums_ = nullptr, *tiles_ = nullptr;
};

} // namespace

Stmt matrix_product(StatementBuilder &builder, const plan::Nest &nest, llvm::ArrayRef<Loop> loops) {
    return ProductBuilder(builder, nest, *nest.matrix_tile, loops).run(); // NOLINT(bugprone-unchecked-optional-access)
}

} // namespace heddle::lower
