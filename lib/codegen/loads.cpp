#include "arith/build.h"
#include "codegen/control.h"
#include "codegen/memory.h"
#include "codegen/strided_loads.h"
#include "codegen/tables.h"
#include "codegen/values.h"
#include "codegen/vector_access.h"
#include "ir/walk.h"

namespace heddle::codegen {
namespace {

using Element = LaneGroup::Element;

/// Elements, sorted by offset, that are close enough to be loaded together with what lies between them.
struct Window {
    Expr base;
    llvm::ArrayRef<Element> elements;

    int64_t first() const { return elements.front().offset; }
    int64_t last() const { return elements.back().offset; }
    int span() const { return static_cast<int>(last() - first() + 1); }
};

std::vector<Window> find_windows(LaneGroups &groups, uint64_t longest_step) {
    std::vector<Window> windows;
    for (LaneGroup &group : groups) {
        std::ranges::sort(group.elements, {}, [](Element element) { return std::pair(element.offset, element.lane); });
        for (llvm::ArrayRef<Element> left = group.elements; !left.empty();) {
            size_t count = 1;
            auto step = [&] { return static_cast<uint64_t>(left[count].offset) - left[count - 1].offset; };
            while (count < left.size() && step() <= longest_step) count++;
            windows.push_back({group.base, left.take_front(count)});
            left = left.drop_front(count);
        }
    }
    return windows;
}

/// The distance between each element and the next other one, or 0 if that is not always the same.
int even_step(const Window &window) {
    int64_t step = 0;
    for (const auto &[element, next] : llvm::zip(window.elements, window.elements.drop_front())) {
        const int64_t gap = next.offset - element.offset;
        if (gap != 0 && step != 0 && gap != step) return 0;
        step = std::max(step, gap);
    }
    return static_cast<int>(std::max<int64_t>(step, 1));
}

/// A window that is not simply the vector is covered by whole registers, the last moved back to end with it.
void load_window(Builder &b, const ir::Buffer *buffer, Address first, const Window &window,
                 llvm::MutableArrayRef<Pick> picks) {
    const int step = even_step(window), span = window.span(), lanes = static_cast<int>(picks.size());
    auto position = [&](const Element &element) { return static_cast<int>(element.offset - window.first()); };
    auto load = [&](int start, int width) {
        const int bytes = start * buffer->type.bytes();
        const Address address{b.byte_offset(first.pointer, bytes), llvm::commonAlignment(first.alignment, bytes)};
        return load_if(b, buffer, address, width == 1 ? 0 : width);
    };
    if (step > 1) {
        Value *loaded = strided_load(b, buffer, first, step, (span - 1) / step + 1);
        for (const Element &element : window.elements) picks[element.lane] = {loaded, position(element) / step};
        return;
    }
    // As in f((x + 1) / 2), which interleaves two loads.
    if (lanes > 2 && lanes % 2 == 0 && std::ssize(window.elements) == lanes &&
        llvm::all_of(window.elements, [&](Element element) { return position(element) == (element.lane + 1) / 2; })) {
        const std::array halves{load(0, lanes / 2), load(1, lanes / 2)};
        for (int lane = 0; lane < lanes; lane++) picks[lane] = {halves[lane % 2], lane / 2};
        return;
    }
    int width = span;
    if (step != 1 || (lanes % span != 0 && span > 4)) {
        width = std::min<int>(llvm::bit_floor<unsigned>(span), b.traits.vector_bytes / buffer->type.bytes());
    }
    Value *loaded = nullptr;
    int start = 0;
    for (const Element &element : window.elements) {
        if (!loaded || position(element) >= start + width) {
            start = std::min(position(element), span - width);
            loaded = load(start, width);
        }
        picks[element.lane] = {loaded, position(element) - start};
    }
}

/// Each load is as wide as its alignment allows.
void load_window_on_device(Context &cx, const ir::Buffer *buffer, const Window &window, Value *mask,
                           llvm::MutableArrayRef<Pick> picks) {
    Value *loaded = nullptr;
    int64_t start = 0;
    int width = 0;
    for (const Element &element : window.elements) {
        if (mask || !loaded || element.offset >= start + width) {
            start = element.offset;
            const Address address = address_of(cx, buffer, window.base, start);
            width = mask ? 1 : device_access_lanes(buffer, address, window.last() - start + 1);
            loaded =
                load_if(cx.b, buffer, address, width == 1 ? 0 : width, mask ? cx.b.lane(mask, element.lane) : mask);
        }
        picks[element.lane] = {loaded, static_cast<int>(element.offset - start)};
    }
}

/// Set for each element of the window that some set lane reads.
Value *window_mask(Builder &b, const Window &window, Value *mask) {
    if (window.span() == 1 && static_cast<int>(window.elements.size()) == lanes_of(mask)) return b.any(mask);
    std::vector<llvm::SmallVector<Pick, 16>> readers;
    size_t rank = 0;
    for (size_t i = 0; i < window.elements.size(); i++) {
        const Element &element = window.elements[i];
        rank = i > 0 && window.elements[i - 1].offset == element.offset ? rank + 1 : 0;
        if (rank == readers.size()) readers.emplace_back(window.span());
        readers[rank][element.offset - window.first()] = {mask, element.lane};
    }
    Value *result = nullptr;
    for (const auto &picks : readers) {
        Value *part = window.span() == 1 ? b.lane(mask, picks[0].lane) : b.assemble(b.getInt1Ty(), picks);
        result = result ? b.CreateOr(result, part) : part;
    }
    return result;
}

void load_masked_window(Context &cx, const ir::Buffer *buffer, const Window &window, Value *mask,
                        llvm::MutableArrayRef<Pick> picks) {
    const Address address = address_of(cx, buffer, window.base, window.first());
    mask = window_mask(cx.b, window, mask);
    Value *loaded =
        lanes_of(mask) ? masked_load(cx.b, buffer, address.pointer, mask) : load_if(cx.b, buffer, address, 0, mask);
    for (const Element &element : window.elements) {
        picks[element.lane] = {loaded, static_cast<int>(element.offset - window.first())};
    }
}

/// Under a mask, the clamp closes in on the first and last lanes that are set, whose elements surely exist.
Value *load_between_set_lanes(Builder &b, const ir::Buffer *buffer, Value *start, Value *low, Value *high, int step,
                              Value *mask) {
    return b.guarded(b.any(mask), [&] {
        Value *bits = b.mask_bits(mask);
        auto zeros = [&](llvm::Intrinsic::ID count) {
            return b.CreateZExtOrTrunc(b.CreateBinaryIntrinsic(count, bits, b.getTrue()), b.getInt64Ty());
        };
        auto clamped = [&](Value *lane) {
            return b.minimum(b.maximum(low, b.CreateMul(lane, b.getInt64(step))), high);
        };
        Value *first = clamped(zeros(llvm::Intrinsic::cttz));
        Value *top = b.getInt64(bits->getType()->getIntegerBitWidth() - 1);
        Value *last = clamped(b.CreateSub(top, zeros(llvm::Intrinsic::ctlz)));
        return clamped_load(b, buffer, start, first, last, step, lanes_of(mask));
    });
}

/// Even at an image's edge most vectors are not clamped, and those are loaded directly.
Value *load_clamped(Context &cx, const ir::Buffer *buffer, const ClampedRamp &ramp, Value *mask) {
    Builder &b = cx.b;
    const int lanes = cx.shape.lanes, step = static_cast<int>(ramp.step);
    Expr unclamped = cx.arena.boolean(true);
    if (ramp.low) unclamped = ir::le(ramp.low, ramp.start);
    if (ramp.high) unclamped = ir::both(unclamped, ir::le(ramp.start + ramp.step * (lanes - 1), ramp.high));
    Value *low = ramp.low ? evaluate(cx, ramp.low - ramp.start) : b.getInt64(0);
    Value *high = ramp.high ? evaluate(cx, ramp.high - ramp.start) : b.getInt64(INT64_MAX);
    const Address start = address_of(cx, buffer, ramp.base + ramp.start);
    if (mask) return load_between_set_lanes(b, buffer, start.pointer, low, high, step, mask);

    Value *is_direct = evaluate(cx, unclamped);
    llvm::SmallVector<Element, 32> elements;
    for (int lane = 0; lane < lanes; lane++) elements.push_back({lane, ramp.step * lane});
    auto direct = [&] {
        llvm::SmallVector<Pick, 32> picks(lanes);
        load_window(b, buffer, start, {{}, elements}, picks);
        return b.assemble(b.memory_type(buffer->type), picks);
    };
    return b.usually(is_direct, direct, [&] { return clamped_load(b, buffer, start.pointer, low, high, step, lanes); });
}

/// Lanes that are masked off hold 0 or another element.
Value *load_vector(Context &cx, const ir::Buffer *buffer, Expr offset, Value *mask) {
    Builder &b = cx.b;
    const int lanes = cx.shape.lanes;
    if (auto *fixed = llvm::dyn_cast_or_null<llvm::Constant>(mask); fixed && fixed->isAllOnesValue()) mask = nullptr;
    if (buffer->needs_no_masks) mask = nullptr;
    if (!b.traits.gpu) {
        if (const auto ramp = as_clamped_ramp(cx, offset)) return load_clamped(cx, buffer, *ramp, mask);
    }

    if (std::optional<LaneGroups> groups = group_lanes(cx, offset, mask)) {
        Value *varying_mask = llvm::isa_and_nonnull<llvm::Constant>(mask) ? nullptr : mask;
        // What a kernel loads between its elements could race with the thread that owns it.
        const int longest_step = b.traits.gpu ? 1 : varying_mask ? 4 : longest_stride;
        const std::vector<Window> windows = find_windows(*groups, longest_step);
        if (b.traits.gpu || !varying_mask || static_cast<int>(windows.size()) <= std::max(2, lanes / 4)) {
            llvm::SmallVector<Pick, 32> picks(lanes);
            for (const Window &window : windows) {
                if (b.traits.gpu) {
                    load_window_on_device(cx, buffer, window, varying_mask, picks);
                } else if (varying_mask) {
                    load_masked_window(cx, buffer, window, varying_mask, picks);
                } else {
                    load_window(b, buffer, address_of(cx, buffer, window.base, window.first()), window, picks);
                }
            }
            return b.assemble(b.memory_type(buffer->type), picks);
        }
    }
    if (Value *entries = look_up_in_registers(cx, buffer, offset)) return entries;
    return gather(b, buffer, scattered_addresses(cx, buffer, offset), mask);
}

Value *load_bytes(Context &cx, Expr e) {
    Builder &b = cx.b;
    const ir::Buffer *buffer = e->buffer;
    const Expr offset = e[0];
    Value *own_mask = e->operands.size() > 1 ? evaluate(cx, e[1]) : nullptr;
    // The mask of an If does not apply to a scalar, as some lane is always set.
    if (!cx.is_vector(e)) return load_if(b, buffer, address_of(cx, buffer, offset), 0, own_mask);

    Value *mask = cx.current_mask();
    if (!own_mask) return load_vector(cx, buffer, offset, mask);
    if (lanes_of(own_mask)) {
        Value *loaded = load_vector(cx, buffer, offset, mask ? b.CreateAnd(mask, own_mask) : own_mask);
        return b.CreateSelect(own_mask, loaded, llvm::Constant::getNullValue(loaded->getType()));
    }
    // Threads that skip the load still take part in the shuffles of its offset.
    if (b.traits.gpu && offset->varies_in_time) {
        for (Expr shuffle : ir::find_all(offset, Op::Shuffle)) {
            evaluate(cx, shuffle, {.low_half = shuffle.type().is_index() && fits_32_bits(shuffle)});
            evaluate(cx, shuffle);
        }
    }
    return value_if(cx, own_mask, [&] { return load_vector(cx, buffer, offset, mask); });
}

} // namespace

Value *load_pairs(Context &cx, Expr even, Expr odd) {
    auto is_plain = [&](Expr e) {
        return e.op() == Op::Load && e->operands.size() == 1 && !e.type().is_bool() && !e[0]->varies_in_time;
    };
    if (cx.mask || !is_plain(even) || !is_plain(odd) || even->buffer != odd->buffer) return nullptr;
    if (!cx.is_vector(even) || odd[0] != even[0] + 1) return nullptr;
    const std::optional<LaneGroups> groups = group_lanes(cx, even[0], nullptr);
    if (!groups || groups->size() != 1) return nullptr;
    const LaneGroup &group = groups->front();
    const int64_t first = group.elements[0].offset;
    if (llvm::any_of(group.elements, [&](Element e) { return e.offset != first + 2 * e.lane; })) return nullptr;
    flush_stores(cx, even->buffer);
    cx.note_load(even->buffer);
    return load_if(cx.b, even->buffer, address_of(cx, even->buffer, group.base, first), 2 * cx.shape.lanes);
}

Value *compute_load(Context &cx, Expr e) {
    flush_stores(cx, e->buffer);
    Value *loaded = load_bytes(cx, e);
    cx.note_load(e->buffer);
    return e.type().is_bool() ? cx.b.CreateIsNotNull(loaded) : loaded;
}

} // namespace heddle::codegen
