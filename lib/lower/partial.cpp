#include "lower/partial.h"

#include "arith/build.h"
#include "lower/storage.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;

Combiner::Combiner(const plan::Nest &nest, const plan::Program &program)
    : reduction_(*nest.stage->reduction), identity_(reduction_.identities), contribution_(reduction_.operands) {
    if (reduction_.commutative) return;
    Arena &arena = identity_[0].arena();
    std::vector<Slice> digits;
    for (const auto &[r, range] : llvm::enumerate(nest.stage->domain))
        digits.push_back({program.reduction_variables[r]->expr - range.min, range.max - range.min + 1});
    Slice position = combine_slices(digits, arena);
    Type type{TypeCode::Int, uint8_t(digits.size() == 1 || position.count->range.fits(int32_type) ? 32 : 64)};
    identity_.push_back(arena.integer(type, Range::of(type).max));
    // A NaN key wins no comparison, so it is as if the point were not there.
    Expr key = contribution_[reduction_.key];
    contribution_.push_back(select(build(Op::Eq, {key, key}, true), cast(type, position.index), identity_.back()));
}

Rewriter Combiner::between(llvm::ArrayRef<Expr> earlier, llvm::ArrayRef<Expr> later) const {
    Bindings bindings;
    for (size_t i = 0; i < reduction_.earlier.size(); i++) {
        bindings[reduction_.earlier[i]] = earlier[i];
        bindings[reduction_.later[i]] = later[i];
    }
    return substitution(std::move(bindings));
}

Expr Combiner::has_point(const Partial &partial) const {
    return lt(partial.back(), identity_.back());
}

Partial Combiner::merge(const Partial &a, const Partial &b) const {
    if (reduction_.commutative) return finish(a, b);
    Expr b_wins = select(lt(b.back(), a.back()), negate(between(b, a)(reduction_.takes_later)),
                         between(a, b)(reduction_.takes_later));
    b_wins = both(has_point(b), either(negate(has_point(a)), b_wins));
    Partial merged;
    for (const auto &[of_a, of_b] : llvm::zip_equal(a, b)) merged.push_back(select(b_wins, of_b, of_a));
    return merged;
}

std::vector<Expr> Combiner::finish(llvm::ArrayRef<Expr> old, const Partial &total) const {
    Rewriter bind = between(old, total);
    std::vector<Expr> values;
    for (const auto &[i, combined] : llvm::enumerate(reduction_.combined))
        values.push_back(reduction_.commutative ? bind(combined) : select(has_point(total), bind(combined), old[i]));
    return values;
}

Cells::Cells(const std::string &name, const Partial &like, Memory memory, Expr count, bool only_total_matters)
    : count_(count) {
    for (Expr element : like) {
        // The emulator tells apart by name the buffers that share the same shared memory.
        const std::string own_name = like.size() == 1 ? name : name + "." + std::to_string(buffers_.size());
        Buffer *buffer = count.arena().new_buffer(own_name, element.type(), memory);
        buffer->small_offsets = count->range.max <= plan::small_offset_limit;
        buffer->per_thread = memory == Memory::Stack;
        buffer->only_total_matters = only_total_matters;
        buffer->alignment = 16;
        buffers_.push_back(buffer);
    }
}

void Cells::do_without_masks() {
    for (Buffer *buffer : buffers_) buffer->needs_no_masks = true;
}

Partial Cells::load(Expr offset) const {
    Partial value;
    for (const Buffer *buffer : buffers_) value.push_back(ir::load(buffer, offset));
    return value;
}

Stmt Cells::store(Expr offset, const Partial &value) const {
    Store store;
    for (const auto &[buffer, element] : llvm::zip_equal(buffers_, value))
        store.writes.push_back({buffer, offset, element});
    return make(std::move(store));
}

Stmt Cells::allocate(Stmt body) const {
    for (const Buffer *buffer : buffers_) body = make(Allocate{buffer, {count_}, body});
    return body;
}

} // namespace heddle::lower
