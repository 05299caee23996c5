#include "codegen/context.h"

#include "codegen/device_module.h"
#include "support/diagnostics.h"

namespace heddle::codegen {
namespace {

/// Past this many parameters, a kernel computes for itself what the host could have.
constexpr size_t hoisted_parameter_limit = 96;
/// The host and the device may round a math function differently. Floats have room of their own, so that the number of
/// indices, which differs between variants, does not decide which of them computes one.
constexpr size_t hoisted_float_limit = 384;

size_t store_slot(const ir::Buffer *buffer) {
    return alias_class(buffer) % 64;
}

} // namespace

uint32_t alias_class(const ir::Buffer *buffer) {
    if (buffer->may_alias) return 0;
    return buffer->memory == ir::Memory::Shared ? 1 : buffer->id + 2;
}

int Shape::counter(size_t loop, int lane) const {
    for (size_t inner = loop + 1; inner < loops.size(); inner++) lane /= loops[inner].second;
    return lane % loops[loop].second;
}

void Context::activate(int scope) {
    if (scope == active_) return;
    scopes_[active_].block = b.GetInsertBlock();
    active_ = scope;
    b.SetInsertPoint(scopes_[scope].block);
    b.traits = frame().traits;
}

void Context::open(ScopeKind kind, llvm::BasicBlock *block) {
    scopes_.push_back({kind, block, &frame(), ++clock_});
    activate(active_ + 1);
    // A store late in the body comes before the next iteration's loads.
    if (kind == ScopeKind::Loop) forget_loads();
}

llvm::BasicBlock *Context::close() {
    llvm::BasicBlock *last = b.GetInsertBlock();
    activate(active_ - 1);
    scopes_.pop_back();
    return last;
}

void Context::open_frame(Frame &opened, llvm::Function *function, const Traits &traits) {
    opened.parent = scopes_.empty() ? nullptr : &frame();
    opened.traits = traits;
    opened.root = static_cast<int>(scopes_.size());
    opened.prologue = llvm::BasicBlock::Create(b.getContext(), "prologue", function);
    auto *start = llvm::BasicBlock::Create(b.getContext(), "start", function);
    llvm::IRBuilder<>(opened.prologue).CreateBr(start);
    scopes_.push_back({ScopeKind::Loop, start, &opened, ++clock_});
    activate(opened.root);
    b.SetInsertPoint(start);
    b.traits = traits;
}

void Context::close_frame() {
    if (frame().parent) close();
    forget_loads();
}

Binding Context::here(Value *value) {
    return {value, active_, ++clock_, lanes_of(value) != 0};
}

Binding &Context::binding(const ir::Symbol *symbol) {
    if (symbol->id >= bindings_.size()) bindings_.resize(2 * size_t{symbol->id} + 1);
    return bindings_[symbol->id];
}

bool Context::is_tile_map(const Value *pointer) const {
    return llvm::any_of(tile_maps, [&](const TileMap &map) { return map.address.value == pointer; });
}

Value *Context::capture(Frame &into, Value *value, const Frame *owner) {
    if (&into == owner) return value;
    value = capture(*into.parent, value, owner);
    const auto slot = static_cast<int64_t>(into.captures.size());
    Value *&captured = into.captures[value];
    if (captured) return captured;
    llvm::IRBuilder<> prologue(into.prologue->getTerminator());
    llvm::Type *type = value->getType();
    if (into.traits.gpu) {
        if (type->isPointerTy() && !is_tile_map(value)) type = prologue.getPtrTy(global_address_space);
        return captured = prologue.CreateFreeze(llvm::PoisonValue::get(type));
    }
    return captured = prologue.CreateLoad(type, prologue.CreatePtrAdd(into.closure, prologue.getInt64(8 * slot)));
}

Value *Context::reach(const Binding &bound) {
    invariant(bound.value != nullptr, "a symbol or buffer is used only where it is in scope");
    if (llvm::isa<llvm::Constant>(bound.value)) return bound.value;
    return capture(frame(), bound.value, scopes_[bound.scope].frame);
}

void Context::enter_vector_loop(const ir::Symbol *counter, int extent) {
    // Loops over the same counters get the same id, so that unrolled copies share their values.
    shape.id = shape_ids_.try_emplace({shape.id, counter->id, extent}, shape_ids_.size() + 1).first->second;
    shape.loops.emplace_back(counter, extent);
    shape.lanes = std::max(shape.lanes, 1) * extent;
}

Context::Needs Context::needs_of(Expr e) {
    Needs needs;
    for (const ir::Symbol *symbol : e->free_symbols) {
        const Binding &bound = binding(symbol);
        if (bound.scope < 0) internal_error(fmt::format("the symbol {} is used out of scope", symbol->name));
        needs.scope = std::max(needs.scope, bound.scope);
        needs.bound = std::max(needs.bound, bound.time);
        needs.is_vector |= bound.is_vector;
    }
    return needs;
}

bool Context::is_vector(Expr e) {
    return shape.lanes && needs_of(e).is_vector;
}

bool Context::is_loop_counter(Expr e) {
    return e.op() == Op::Symbol && llvm::isa_and_nonnull<llvm::PHINode>(binding(e->symbol).value) &&
           binding(e->symbol).scope > frame().root;
}

int Context::outermost_allowed(Expr e, bool is_local) {
    const size_t limit = e.type().is_float() ? hoisted_float_limit : hoisted_parameter_limit;
    const bool is_full = frame().traits.gpu && frame().captures.size() >= limit;
    return is_local || is_full || e->varies_in_time ? frame().root : 0;
}

/// Leaving a branch gains nothing, and would make the other branch pay.
int Context::hoist_to(int scope) const {
    while (scope < active_ && scopes_[scope + 1].kind == ScopeKind::Branch) scope++;
    return scope;
}

int Context::placement(Expr e) {
    if (e->varies_in_time) return active_;
    const Needs needs = needs_of(e);
    return hoist_to(std::max(needs.scope, outermost_allowed(e, needs.is_vector)));
}

bool Context::still_holds(const Remembered &entry, const Needs &needs, int outermost) const {
    const Binding &result = entry.result;
    if (result.scope < outermost || result.scope > active_) return false;
    if (scopes_[result.scope].opened > result.time || needs.bound > result.time) return false;
    for (uint64_t left = entry.loads; left; left &= left - 1) {
        if (last_stores_[llvm::countr_zero(left)] > result.time) return false;
    }
    return true;
}

Value *Context::remember(Expr e, Form form, llvm::function_ref<Value *()> compute) {
    Needs needs = needs_of(e);
    if (form.address_in) {
        const Binding base = bases.lookup(form.address_in);
        needs.scope = std::max(needs.scope, base.scope);
        needs.bound = std::max(needs.bound, base.time);
    }
    const bool has_lanes = needs.is_vector || form.broadcast;
    // Only scalars are captured, and a kernel is given whole buffers.
    const int outermost = outermost_allowed(e, has_lanes || (form.address_in && b.traits.gpu));
    const std::tuple key(e, form.address_in, (has_lanes ? 2 * shape.id : 0) + form.low_half);
    if (auto found = remembered_.find(key);
        found != remembered_.end() && still_holds(found->second, needs, outermost)) {
        loads_ |= found->second.loads;
        return reach(found->second.result);
    }

    const int user = active_;
    const uint64_t users_loads = std::exchange(loads_, 0);
    if (!e->varies_in_time) activate(hoist_to(std::max(needs.scope, outermost)));
    Value *value = nullptr;
    stack.descend([&] { value = compute(); });
    frame().has_strict_floats |= e->strict;
    const Binding result = here(value);
    remembered_[key] = {result, loads_};
    loads_ |= users_loads;
    activate(user);
    return reach(result);
}

void Context::note_load(const ir::Buffer *buffer) {
    if (!buffer->read_only) loads_ |= uint64_t{1} << store_slot(buffer);
}

void Context::note_store(const ir::Buffer *buffer) {
    last_stores_[store_slot(buffer)] = ++clock_;
}

} // namespace heddle::codegen
