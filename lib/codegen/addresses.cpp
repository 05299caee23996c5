#include "codegen/addresses.h"

#include "arith/build.h"
#include "arith/linear.h"
#include "arith/rewrite.h"
#include "codegen/device_module.h"
#include "codegen/values.h"

#include <llvm/IR/MDBuilder.h>

namespace heddle::codegen {
namespace {

using ir::Linear;
using ir::Term;

/// Half of the margin that Buffer::small_offsets leaves: an offset less two such amounts still fits in 32 bits.
constexpr ir::Range small_step{-(1 << 19) + 1, (1 << 19) - 1};

bool has_small_offsets(const ir::Buffer *buffer) {
    return buffer->small_offsets || buffer->memory == ir::Memory::Stack || buffer->memory == ir::Memory::Shared;
}

Value *base_of(Context &cx, const ir::Buffer *buffer) {
    return cx.reach(cx.bases.lookup(buffer));
}

/// Takes one step per loop, so that each loop only adds its own terms to a pointer.
Value *exact_pointer(Context &cx, const ir::Buffer *buffer, Expr offset) {
    if (is_const(offset, 0)) return base_of(cx, buffer);
    int innermost = 0;
    for (const Term &term : Linear(offset).terms) innermost = std::max(innermost, cx.placement(term.atom));
    const ir::SplitSum parts = ir::split_sum(offset, [&](Expr atom) { return cx.placement(atom) == innermost; });
    return cx.remember(offset, {.address_in = buffer}, [&] {
        Value *outer = exact_pointer(cx, buffer, parts.rest);
        return cx.b.element_offset(outer, evaluate(cx, parts.matching), buffer->type.bytes());
    });
}

/// A GPU's registers have 32 bits, so the offset is summed in those. A short loop's own steps stay outside of the
/// sum, where they become immediates once the loop is unrolled.
Value *narrow_pointer(Context &cx, const ir::Buffer *buffer, Expr offset) {
    ir::SplitSum parts = ir::split_sum(offset, [&](Expr atom) { return cx.is_loop_counter(atom); });
    if (!parts.matching->range.within(small_step)) parts = {cx.arena.index(0), offset};
    Value *pointer = base_of(cx, buffer);
    if (!is_const(parts.rest, 0)) {
        pointer = cx.remember(parts.rest, {.low_half = true, .address_in = buffer}, [&] {
            return cx.b.element_offset(pointer, evaluate_index(cx, parts.rest, 32), buffer->type.bytes());
        });
    }
    if (is_const(parts.matching)) return pointer;
    return cx.b.element_offset(pointer, evaluate(cx, parts.matching), buffer->type.bytes());
}

llvm::Align alignment_of(const Builder &b, const ir::Buffer *buffer, Expr offset) {
    const auto bytes = static_cast<uint64_t>(buffer->type.bytes());
    if (buffer->memory == ir::Memory::Argument && !b.traits.gpu) return llvm::Align(bytes);
    const auto steps = static_cast<uint64_t>(offset->congruence.modulus | offset->congruence.remainder);
    const uint64_t known = llvm::MinAlign(llvm::MinAlign(buffer->alignment, b.traits.gpu ? 16 : 64), steps * bytes);
    return llvm::Align(std::max(known, bytes));
}

/// Looks through Lets, which would hide how the lanes are laid out.
Expr inline_vector_lets(Context &cx, Expr e) {
    for (;;) {
        ir::Bindings definitions;
        for (const ir::Symbol *symbol : e->free_symbols) {
            if (Expr definition = cx.binding(symbol).definition) definitions[symbol] = definition;
        }
        if (definitions.empty()) return e;
        e = ir::substitution(definitions)(e);
    }
}

ir::SplitSum split_by_lane(Context &cx, Expr offset) {
    return ir::split_sum(inline_vector_lets(cx, offset), [&](Expr atom) { return cx.is_vector(atom); });
}

bool is_function_of_counters(Context &cx, Expr e) {
    return !e->varies_in_time && llvm::none_of(e->free_symbols, [&](const ir::Symbol *symbol) {
        return cx.binding(symbol).is_vector && cx.binding(symbol).value;
    });
}

Expr in_lane(Context &cx, Expr e, int lane) {
    ir::Bindings counters;
    for (size_t loop = 0; loop < cx.shape.loops.size(); loop++) {
        counters[cx.shape.loops[loop].first] = cx.arena.index(cx.shape.counter(loop, lane));
    }
    return ir::substitution(counters)(e);
}

std::optional<LaneGroups> find_groups(Context &cx, Expr lane_part) {
    // Multiples of a stride are worth having as scalars, since they leave the loop.
    const bool is_strided = llvm::all_of(Linear(lane_part).terms, [](const Term &term) {
        return term.atom.op() == Op::Symbol || term.atom.op() == Op::Mul;
    });
    const int lanes = cx.shape.lanes;
    const size_t most = is_strided || cx.b.traits.gpu ? lanes : lanes / 2;
    LaneGroups groups;
    for (int lane = 0; lane < lanes; lane++) {
        Linear offset(in_lane(cx, lane_part, lane));
        const int64_t constant = std::exchange(offset.constant, 0);
        const Expr base = offset.to_expr(cx.arena);
        auto group = llvm::find_if(groups, [&](const LaneGroup &other) { return other.base == base; });
        if (group == groups.end()) {
            if (groups.size() == most) return std::nullopt;
            group = groups.insert(group, {base});
        }
        group->elements.push_back({lane, constant});
    }
    return groups;
}

/// Matches a counter under any chain of minima and maxima with scalars, and of rising linear steps.
std::optional<ClampedRamp> match_clamps(Context &cx, Expr e, int depth = 8) {
    if (e.op() == Op::Symbol) return ClampedRamp{.start = cx.arena.index(0)};
    if (depth == 0) return std::nullopt;
    if (e.op() == Op::Min || e.op() == Op::Max) {
        if (cx.is_vector(e[0]) == cx.is_vector(e[1])) return std::nullopt;
        const size_t rising = cx.is_vector(e[0]) ? 0 : 1;
        const Expr bound = e[1 - rising];
        std::optional<ClampedRamp> ramp = match_clamps(cx, e[rising], depth - 1);
        if (ramp && e.op() == Op::Min) ramp->high = ramp->high ? ir::min(ramp->high, bound) : bound;
        if (ramp && e.op() == Op::Max) {
            ramp->low = ramp->low ? ir::max(ramp->low, bound) : bound;
            if (ramp->high) ramp->high = ir::max(ramp->high, bound);
        }
        return ramp;
    }
    if (e.op() != Op::Sum) return std::nullopt;
    const ir::SplitSum parts = ir::split_sum(e, [&](Expr atom) { return cx.is_vector(atom); });
    const Linear rising(parts.matching);
    const int64_t scale = rising.terms[0].coefficient;
    if (rising.terms.size() != 1 || scale < 1 || scale > 4) return std::nullopt;
    std::optional<ClampedRamp> ramp = match_clamps(cx, rising.terms[0].atom, depth - 1);
    if (!ramp) return ramp;
    ramp->step *= scale;
    for (Expr *part : {&ramp->start, &ramp->low, &ramp->high}) {
        if (*part) *part = *part * scale + parts.rest;
    }
    return ramp;
}

bool is_constant_in_kernel(const Builder &b, const ir::Buffer *buffer) {
    if (buffer->memory == ir::Memory::Stack || buffer->memory == ir::Memory::Shared) return false;
    return llvm::none_of(b.kernel_writes,
                         [&](const ir::Buffer *written) { return alias_class(written) == alias_class(buffer); });
}

void stream(llvm::Instruction *access) {
    llvm::IRBuilder<> before(access);
    auto *load = llvm::dyn_cast<llvm::LoadInst>(access);
    // x86's own non-temporal load is an ordinary one in cached memory, and LLVM 22 crashes on a narrow one.
    if (load && triple_of(*access->getModule()).isX86()) {
        constexpr int read = 0, no_locality = 0, data = 1;
        before.CreateIntrinsic(
            llvm::Intrinsic::prefetch, {before.getPtrTy()},
            {load->getPointerOperand(), before.getInt32(read), before.getInt32(no_locality), before.getInt32(data)});
        return;
    }
    access->setMetadata(llvm::LLVMContext::MD_nontemporal,
                        llvm::MDNode::get(before.getContext(), llvm::ConstantAsMetadata::get(before.getInt32(1))));
}

} // namespace

Address address_of(Context &cx, const ir::Buffer *buffer, Expr base, int64_t extra) {
    const Expr offset = extra ? base + extra : base;
    Linear sum(offset);
    int64_t constant = std::exchange(sum.constant, 0);
    Expr varying = sum.to_expr(cx.arena);
    Value *pointer = nullptr;
    if (cx.b.traits.gpu && has_small_offsets(buffer)) {
        if (!ir::Range{constant, constant}.within(small_step) && !is_const(varying)) {
            varying = offset;
            constant = 0;
        }
        pointer = narrow_pointer(cx, buffer, varying);
    } else {
        pointer = exact_pointer(cx, buffer, varying);
    }
    const auto bytes = static_cast<int64_t>(static_cast<uint64_t>(constant) * buffer->type.bytes());
    return {cx.b.byte_offset(pointer, bytes), alignment_of(cx.b, buffer, offset)};
}

Scattered scattered_addresses(Context &cx, const ir::Buffer *buffer, Expr offset) {
    const ir::SplitSum parts = ir::split_sum(offset, [&](Expr atom) { return cx.is_vector(atom); });
    const bool is_narrow = fits_32_bits(parts.matching);
    // A kernel sums small offsets modulo 2^32, which is right only for the whole.
    if (has_small_offsets(buffer) && (!is_narrow || cx.b.traits.gpu)) {
        return {base_of(cx, buffer), evaluate_index(cx, offset, 32, true)};
    }
    return {address_of(cx, buffer, parts.rest).pointer, evaluate_index(cx, parts.matching, is_narrow ? 32 : 64, true)};
}

std::optional<LaneGroups> group_lanes(Context &cx, Expr offset, Value *mask) {
    const auto [lane_part, uniform] = split_by_lane(cx, offset);
    if (!is_function_of_counters(cx, lane_part)) return std::nullopt;
    auto [known, is_new] = cx.lane_groups.try_emplace({lane_part, 2 * cx.shape.id + cx.b.traits.gpu});
    if (is_new) known->second = find_groups(cx, lane_part);
    std::optional<LaneGroups> groups = known->second;
    if (!groups) return groups;

    Linear shared(uniform);
    const int64_t constant = std::exchange(shared.constant, 0);
    const Expr shared_base = shared.to_expr(cx.arena);
    auto *fixed = llvm::dyn_cast_or_null<llvm::Constant>(mask);
    for (LaneGroup &group : *groups) {
        group.base = group.base + shared_base;
        for (LaneGroup::Element &element : group.elements) element.offset += constant;
        llvm::erase_if(group.elements, [&](LaneGroup::Element element) {
            return fixed && !fixed->getAggregateElement(element.lane)->isOneValue();
        });
    }
    llvm::erase_if(*groups, [](const LaneGroup &group) { return group.elements.empty(); });
    return groups;
}

std::optional<ClampedRamp> as_clamped_ramp(Context &cx, Expr offset) {
    if (cx.shape.loops.size() != 1) return std::nullopt;
    const auto [lane_part, uniform] = split_by_lane(cx, offset);
    // With the counter as its only symbol, the lanes' offsets are constants.
    if (lane_part->free_symbols.size() < 2 || !is_function_of_counters(cx, lane_part)) return std::nullopt;
    std::optional<ClampedRamp> ramp = match_clamps(cx, lane_part);
    if (!ramp || (!ramp->low && !ramp->high) || ramp->step > 8) return std::nullopt;
    ramp->base = uniform;
    return ramp;
}

int device_access_lanes(const ir::Buffer *buffer, Address address, int64_t available) {
    // Private memory is meant to become registers, one per element.
    if (buffer->memory == ir::Memory::Stack) return 1;
    const uint64_t aligned = address.alignment.value() / buffer->type.bytes();
    return static_cast<int>(std::min(aligned, llvm::bit_floor(static_cast<uint64_t>(available))));
}

Value *annotate(Builder &b, Value *access, const ir::Buffer *buffer) {
    auto *instruction = llvm::cast<llvm::Instruction>(access);
    llvm::LLVMContext &context = b.getContext();
    if (b.traits.gpu) {
        instruction->setMetadata(buffer_metadata,
                                 llvm::MDNode::get(context, llvm::MDString::get(context, buffer->name)));
        if (buffer->is_staged && b.traits.async_copies && llvm::isa<llvm::StoreInst>(instruction))
            instruction->setMetadata(staged_metadata, llvm::MDNode::get(context, {}));
        if (llvm::isa<llvm::LoadInst>(instruction) && is_constant_in_kernel(b, buffer)) {
            instruction->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(context, {}));
        }
    }
    if (llvm::isa<llvm::AllocaInst>(instruction)) return access;
    const bool is_store = llvm::isa<llvm::StoreInst>(instruction);
    if ((is_store || llvm::isa<llvm::LoadInst>(instruction)) &&
        llvm::is_contained(is_store ? b.streamed_stores : b.streamed_loads, buffer))
        stream(instruction);
    // Each class poses as a type of its own. Unlike lists of alias scopes, that costs nothing per other buffer.
    llvm::MDBuilder metadata(context);
    llvm::MDNode *type = metadata.createTBAAScalarTypeNode("buffer " + std::to_string(alias_class(buffer)),
                                                           metadata.createTBAARoot("heddle"));
    instruction->setMetadata(llvm::LLVMContext::MD_tbaa, metadata.createTBAAStructTagNode(type, type, 0));
    return access;
}

} // namespace heddle::codegen
