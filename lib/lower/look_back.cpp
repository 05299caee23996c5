#include "lower/look_back.h"

#include "arith/build.h"
#include "plan/kernels.h"

#include <bit>

namespace heddle::lower {

using namespace ir;

namespace {

// A word has 32 bits of data, and above them a bit that says it has been written. So it needs no fence.
constexpr Type word_type{TypeCode::UInt, 64}, data_type{TypeCode::UInt, 32};
constexpr int64_t lone_radix = 4, clearing_threads = 256;

int words_for(Expr value) {
    return value.type().bits == 64 ? 2 : 1;
}

Type bits_type(Expr value) {
    return {TypeCode::UInt, value.type().bits};
}

Expr shifted(Op op, Expr index, Expr bits) {
    return cast(index_type, cast(int32_type, build(op, {cast(data_type, index), cast(data_type, bits)})));
}

} // namespace

LookBack::LookBack(StatementBuilder &builder, const plan::Stage &stage, const Steps &steps, Slice block, Slice chain,
                   Slice lanes)
    : builder_(builder), stage_(stage), steps_(steps), block_(block), chain_(chain), lanes_(lanes),
      mailboxes_(builder.plan.arena.new_buffer(stage.name + ".blocks", word_type, Memory::Device)) {
    mailboxes_->is_mailbox = true;
    mailboxes_->alignment = 16;
    for (Expr value : steps.identity()) words_ += words_for(value);
}

Stmt LookBack::publish(const Partial &stretch) const {
    Arena &arena = builder_.plan.arena;
    std::vector<Stmt> updates;
    Expr offset = (chain_.index * block_.count + block_.index) * words_;
    for (Expr value : stretch) {
        const Expr bits = cast(word_type, convert(Op::Reinterpret, bits_type(value), build(Op::Freeze, {value})));
        for (int i = 0; i < words_for(value); i++, offset = offset + 1) {
            const Expr data = cast(word_type, cast(data_type, build(Op::Shr, {bits, constant_like(bits, 32 * i)})));
            const Symbol *old = arena.new_symbol("old", word_type);
            updates.push_back(
                make(AtomicUpdate{mailboxes_, offset, old, either(old->expr, data + (int64_t{1} << 32))}));
        }
    }
    return block(std::move(updates));
}

Partial LookBack::receive(Expr from, Expr mask) const {
    Partial stretch;
    Expr offset = (chain_.index * block_.count + from) * words_;
    for (Expr like : steps_.identity()) {
        Expr bits = zero_of(like.arena(), word_type);
        for (int i = 0; i < words_for(like); i++, offset = offset + 1)
            bits = bits + cast(word_type, cast(data_type, load(mailboxes_, offset, mask))) * (int64_t{1} << 32 * i);
        stretch.push_back(select(mask, convert(Op::Reinterpret, like.type(), cast(bits_type(like), bits)), like));
    }
    return stretch;
}

Stmt LookBack::exchange(const Partial &total, Expr takes_part,
                        llvm::function_ref<Stmt(const Partial &)> deliver) const {
    Arena &arena = builder_.plan.arena;
    const int64_t lanes = lanes_.count->value, radix = lanes > 1 ? lanes : lone_radix;
    const int digit_bits = std::countr_zero(uint64_t(radix));
    const Symbol *level = arena.new_symbol(stage_.name + ".level", index_type, {0, 31 / digit_bits});
    const Expr number = block_.index, shift = level->expr * digit_bits, span = shifted(Op::Shl, arena.index(1), shift);
    const Expr groups = shifted(Op::Shr, number, shift), digit = groups % radix;
    const Expr levels =
        ceil_div(32 - cast(index_type, cast(int32_type, build(Op::LeadingZeros, {cast(data_type, number + 1)}))),
                 arena.index(digit_bits));
    auto group = [&](Expr i) { return receive((groups - digit + i + 1) * span - 1, both(takes_part, lt(i, digit))); };

    const Cells cells(stage_.name + ".before", steps_.identity(), Memory::Stack, arena.index(2));
    const Expr before = arena.index(0), part = arena.index(1);
    const Expr is_last_of_group = both(eq((groups + 1) * span, number + 1), lt(digit, radix - 1));
    std::vector<Stmt> each{guard(both(both(takes_part, le(lanes_.index, 0)), is_last_of_group),
                                 publish(steps_.compose(cells.load(before), total))),
                           cells.store(part, group(lanes_.index))};
    for (int64_t i = 1; lanes == 1 && i < radix - 1; i++)
        each.push_back(cells.store(part, steps_.compose(cells.load(part), group(arena.index(i)))));
    // Lane 0 gathers what the later lanes have.
    for (int64_t reach = 1; reach < lanes; reach *= 2)
        each.push_back(cells.store(
            part, steps_.compose(cells.load(part), shuffle_each(cells.load(part), lanes_.index + reach, lanes))));
    const Partial gathered = lanes > 1 ? shuffle_each(cells.load(part), arena.index(0), lanes) : cells.load(part);
    each.push_back(cells.store(before, steps_.compose(gathered, cells.load(before))));
    return cells.allocate(block({cells.store(before, steps_.identity()),
                                 make(For{level, arena.index(0), levels, LoopKind::Serial, block(std::move(each))}),
                                 guard(takes_part, deliver(cells.load(before)))}));
}

Stmt LookBack::around(const Stmt &launch) const {
    Arena &arena = builder_.plan.arena;
    const Expr size = max(chain_.count * block_.count * words_, 0), one = arena.index(1);
    const plan::Kernel kernel = plan::shape_kernel({arena.index(clearing_threads), one, one}, false);
    const Symbol *chunk = arena.new_symbol(stage_.name + ".chunk", index_type, {0, INT32_MAX});
    const Symbol *word = arena.new_symbol(stage_.name + ".word", index_type, {0, clearing_threads - 1});
    const Expr offset = chunk->expr * clearing_threads + word->expr;
    const std::array loops{
        Loop{chunk, chunk->expr, ceil_div(size, kernel.threads[0]), LoopKind::GpuBlock, 0},
        Loop{word, word->expr, kernel.threads[0], LoopKind::GpuThread, 0, false, {lt(offset, size)}}};
    const Stmt clear =
        builder_.wrap(loops, make(Store{{{mailboxes_, offset, zero_of(arena, word_type)}}}), &kernel, stage_);
    return make(Allocate{mailboxes_, {size}, block({clear, launch})});
}

} // namespace heddle::lower
