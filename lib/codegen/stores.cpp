#include "arith/build.h"
#include "arith/linear.h"
#include "codegen/idioms.h"
#include "codegen/memory.h"
#include "codegen/values.h"
#include "codegen/vector_access.h"

namespace heddle::codegen {
namespace {

/// The most elements that are held back for one buffer.
constexpr size_t pending_limit = 1024;

/// Stores consecutive elements. One whose value has no source is a gap, and is masked off.
void store_run(Context &cx, const PendingStores &stores, int64_t first, llvm::ArrayRef<PendingStores::Element> run) {
    Builder &b = cx.b;
    const ir::Buffer *buffer = stores.buffer;
    const bool is_masked = run[0].mask.source != nullptr;
    while (!run.empty()) {
        const Address address = address_of(cx, buffer, stores.base, first);
        int count = static_cast<int>(run.size());
        if (b.traits.gpu) count = is_masked ? 1 : device_access_lanes(buffer, address, count);
        llvm::SmallVector<Pick, 32> values, masks;
        for (const auto &element : run.take_front(count)) {
            values.push_back(element.value);
            masks.push_back(element.mask);
        }
        if (count == 1) {
            Value *value = b.lane(values[0].source, values[0].lane);
            store_if(b, buffer, address, value, is_masked ? b.lane(masks[0].source, masks[0].lane) : nullptr);
        } else if (Value *value = b.assemble(b.memory_type(buffer->type), values); is_masked) {
            masked_store(b, buffer, address.pointer, value, b.assemble(b.getInt1Ty(), masks));
        } else {
            store_if(b, buffer, address, value);
        }
        run = run.drop_front(count);
        first += count;
    }
}

bool is_masked(const PendingStores &stores) {
    return stores.elements.begin()->second.mask.source != nullptr;
}

void emit_pending(Context &cx, const PendingStores &stores) {
    const uint64_t longest_step = is_masked(stores) && !cx.b.traits.gpu ? 4 : 1;
    std::vector<PendingStores::Element> run;
    int64_t first = 0;
    for (const auto &[offset, element] : stores.elements) {
        if (!run.empty() && static_cast<uint64_t>(offset) - first - (run.size() - 1) > longest_step) {
            store_run(cx, stores, first, run);
            run.clear();
        }
        if (run.empty()) first = offset;
        run.resize(offset - first);
        run.push_back(element);
    }
    store_run(cx, stores, first, run);
}

/// Joins `group` to the stores that are held back, and emits them once they are dense.
void store_group(Context &cx, const ir::Buffer *buffer, const LaneGroup &group, Value *value, Value *mask) {
    auto find = [&] { return llvm::find_if(cx.pending, [&](const auto &stores) { return stores.buffer == buffer; }); };
    auto joins = [&](const PendingStores &stores) {
        // Which of two masked stores to one element wins is known only at run time.
        auto collides = [&](LaneGroup::Element element) { return stores.elements.contains(element.offset); };
        return stores.base == group.base && is_masked(stores) == (mask != nullptr) &&
               !(mask && llvm::any_of(group.elements, collides));
    };
    if (find() == cx.pending.end() || !joins(*find())) {
        flush_stores(cx, buffer);
        cx.pending.push_back({buffer, group.base});
    }
    auto &elements = find()->elements;
    for (auto [lane, offset] : group.elements) elements[offset] = {{value, lane}, {mask, lane}};
    const bool is_dense = static_cast<uint64_t>(elements.rbegin()->first) - elements.begin()->first < elements.size();
    if (is_dense || elements.size() > pending_limit) flush_stores(cx, buffer);
}

/// Whether storing group by group has the effect of storing lane by lane, and is not much longer than a scatter.
bool stores_by_group(const Builder &b, const LaneGroups &groups, bool is_masked) {
    int previous_lane = -1;
    for (const LaneGroup &group : groups) {
        if (group.elements.front().lane < previous_lane) return false;
        previous_lane = group.elements.back().lane;
        if (!is_masked) continue;
        llvm::SmallVector<int64_t, 32> offsets;
        for (LaneGroup::Element element : group.elements) offsets.push_back(element.offset);
        llvm::sort(offsets);
        if (std::ranges::adjacent_find(offsets) != offsets.end()) return false;
        const bool is_sparse = offsets.size() == 1 || static_cast<uint64_t>(offsets[1]) - offsets[0] > 4;
        if (is_sparse && !b.traits.gpu) return false;
    }
    return true;
}

/// `offset` with symbols for the scalar terms that read memory, so that it means the same when its store is emitted.
Expr pin_loads(Context &cx, Expr offset) {
    if (!offset->varies_in_time) return offset;
    const auto [loaded, rest] =
        ir::split_sum(offset, [&](Expr atom) { return atom->varies_in_time && !cx.is_vector(atom); });
    if (is_const(loaded)) return offset;
    const ir::Symbol *pinned = cx.arena.new_symbol("pinned", ir::index_type, loaded->range, loaded->congruence);
    const Binding binding = cx.here(evaluate_index(cx, loaded, exact_bits(cx, loaded)));
    cx.binding(pinned) = binding;
    return pinned->expr + rest;
}

/// One write with everything evaluated that another write of the same statement could change.
struct PreparedWrite {
    const ir::Buffer *buffer;
    Value *value;
    std::optional<Address> address;
    std::optional<LaneGroups> groups;
    Scattered scattered{};
    Value *mask = nullptr;
};

PreparedWrite prepare(Context &cx, const ir::Write &write, Value *mask) {
    const bool is_vector = cx.is_vector(write.offset) || cx.is_vector(write.value);
    PreparedWrite prepared{write.buffer, compute_partial_sum(cx, write)};
    if (!prepared.value) prepared.value = evaluate(cx, write.value, {.broadcast = is_vector});
    if (is_vector && mask && write.buffer->needs_no_masks) {
        Value *old = evaluate(cx, ir::load(write.buffer, write.offset), {.broadcast = true});
        prepared.value = cx.b.CreateSelect(std::exchange(mask, nullptr), prepared.value, old);
    }
    prepared.mask = mask;
    if (write.buffer->type.is_bool()) prepared.value = cx.b.resize(prepared.value, 8, false);
    if (!is_vector) {
        prepared.address = address_of(cx, write.buffer, write.offset);
        return prepared;
    }
    prepared.groups = group_lanes(cx, pin_loads(cx, write.offset), mask);
    if (prepared.groups && !stores_by_group(cx.b, *prepared.groups, mask && !llvm::isa<llvm::Constant>(mask))) {
        prepared.groups.reset();
    }
    if (!prepared.groups) prepared.scattered = scattered_addresses(cx, write.buffer, write.offset);
    return prepared;
}

} // namespace

void flush_stores(Context &cx, const ir::Buffer *buffer) {
    auto overlaps = [&](const PendingStores &stores) {
        return !buffer || alias_class(stores.buffer) == alias_class(buffer);
    };
    for (auto found = llvm::find_if(cx.pending, overlaps); found != cx.pending.end();
         found = llvm::find_if(cx.pending, overlaps)) {
        const PendingStores stores = std::move(*found);
        cx.pending.erase(found);
        emit_pending(cx, stores);
    }
}

void emit_store(Context &cx, const ir::Store &store) {
    llvm::SmallVector<PreparedWrite, 2> writes;
    for (const ir::Write &write : store.writes) writes.push_back(prepare(cx, write, cx.current_mask()));

    for (const PreparedWrite &write : writes) {
        if (write.groups) {
            Value *varying_mask = llvm::isa_and_nonnull<llvm::Constant>(write.mask) ? nullptr : write.mask;
            for (const LaneGroup &group : *write.groups)
                store_group(cx, write.buffer, group, write.value, varying_mask);
        } else {
            flush_stores(cx, write.buffer);
            if (write.address) {
                store_if(cx.b, write.buffer, *write.address, write.value);
            } else {
                scatter(cx.b, write.buffer, write.scattered, write.value, write.mask);
            }
        }
    }
    for (const PreparedWrite &write : writes) cx.note_store(write.buffer);
}

} // namespace heddle::codegen
