// The state of emission: where code is going, what each symbol and buffer stands for, and what is already computed.
//
// The open scopes form a stack. Each has a last block that stays unterminated until the scopes inside it are closed,
// so a value can still be added to it. That is how a pure node leaves every loop that it does not depend on:
//
//     for y:                                   for y:
//         for x:                                   row = out + y * stride
//             out[y * stride + x] = 0              for x:
//                                                      row[x] = 0
//
// A parallel loop or a kernel is a function of its own, a frame, which captures what it uses of the frames around it.
#pragma once

#include "codegen/builder.h"
#include "codegen/deep_stack.h"

#include <llvm/ADT/MapVector.h>

#include <array>
#include <map>
#include <optional>

namespace heddle::codegen {

struct Frame {
    /// Frees one allocation on the way out of a failed call.
    struct Cleanup {
        const char *routine;
        Value *memory;
        /// For one that a Release may have freed: `memory` is then where its address is kept, or null after that.
        const ir::Buffer *releasable = nullptr;
        llvm::PHINode *status = nullptr; ///< Heads its block, once something can fail.
    };

    Frame *parent = nullptr;
    Traits traits;
    llvm::BasicBlock *prologue = nullptr; ///< Holds allocas and captures.
    int root = 0;                         ///< Its outermost scope.
    Value *runtime_context = nullptr;
    Value *closure = nullptr;
    /// From the parent's value to this frame's. In a kernel that is a placeholder until the parameters are known.
    llvm::MapVector<Value *, Value *> captures;
    std::vector<Cleanup> cleanups = {{nullptr, nullptr}}; ///< The first only returns.
    llvm::AllocaInst *scratch = nullptr;
    /// Buffers on the stack have allocas of their own up to a total, and the rest take turns in one.
    llvm::AllocaInst *pool = nullptr;
    uint64_t own_stack_bytes = 0, pool_bytes_in_use = 0;
    bool has_strict_floats = false;
    Value *profile_slot = nullptr; ///< See codegen/profile.h.
};

/// The vectorized loops around a statement, outermost first.
struct Shape {
    std::vector<std::pair<const ir::Symbol *, int>> loops;
    int lanes = 0; ///< 0 outside of any.
    unsigned id = 0;

    /// The value of loop `loop`'s counter in `lane`.
    int counter(size_t loop, int lane) const;
};

struct Binding {
    Value *value = nullptr; ///< Null for the counter of a vectorized loop.
    int scope = -1;
    uint64_t time = 0;
    bool is_vector = false;
    Expr definition; ///< Of a vector index that is a pure function of other symbols.
};

/// The lanes of one access whose offsets differ by constants.
struct LaneGroup {
    struct Element {
        int lane;
        int64_t offset;
    };
    Expr base;
    llvm::SmallVector<Element, 8> elements;
};
using LaneGroups = std::vector<LaneGroup>;

/// Vector stores with gaps, held back in the hope that the next ones fill them.
struct PendingStores {
    struct Element {
        Pick value, mask; ///< The mask has no source if the store is unconditional.
    };
    const ir::Buffer *buffer;
    Expr base;
    std::map<int64_t, Element> elements;
};

/// What tells the bulk copy engine the shape of a source and of its tiles. It is a kernel's parameter.
struct TileMap {
    const ir::Buffer *source;
    Expr stride;
    int rows;
    Binding address;
};

/// Which of a node's values is wanted.
struct Form {
    bool low_half = false;  ///< An index modulo 2^32.
    bool broadcast = false; ///< A scalar in every lane.
    const ir::Buffer *address_in = nullptr;
};

class Context {
public:
    enum class ScopeKind : uint8_t { Branch, Loop };

    Context(ir::Arena &arena, llvm::LLVMContext &llvm_context) : arena(arena), b(llvm_context, {}) {}

    ir::Arena &arena;
    Builder b;
    DeepStack stack;
    llvm::Module *host = nullptr, *device = nullptr;
    Traits device_traits;
    llvm::Constant *profile = nullptr; ///< A heddle_rt_profile, if the pipeline is profiled.
    std::vector<bool> is_root_meter;
    int meter = -1;             ///< That of the innermost Produce.
    int brief_loops_meter = -1; ///< Inside a loop of codegen/brief_loops.h.
    /// The heddle_buffer of each argument and mirrored allocation in scope.
    llvm::DenseMap<const ir::Buffer *, Binding> handles;
    /// The address of offset 0.
    llvm::DenseMap<const ir::Buffer *, Binding> bases;
    llvm::DenseMap<const ir::Buffer *, int64_t> stack_sizes; ///< In elements.
    std::vector<TileMap> tile_maps;                          ///< Of the launch.
    Shape shape;
    Value *mask = nullptr; ///< Of the vector Ifs around the statement; at least one lane is set.
    std::vector<PendingStores> pending;
    llvm::DenseMap<std::pair<Expr, unsigned>, std::optional<LaneGroups>> lane_groups;

    Frame &frame() { return *scopes_[active_].frame; }
    /// Opens a scope that starts with `block`.
    void open(ScopeKind kind, llvm::BasicBlock *block);
    /// Returns the scope's last block, and goes on at the end of the outer scope's.
    llvm::BasicBlock *close();
    void open_frame(Frame &frame, llvm::Function *function, const Traits &traits);
    void close_frame();

    /// `value`, as of here and now.
    Binding here(Value *value);
    Binding &binding(const ir::Symbol *symbol);
    /// The bound value, captured if it belongs to an outer frame.
    Value *reach(const Binding &binding);
    /// Such a pointer stands for bytes that a kernel gets by value, not for global memory.
    bool is_tile_map(const Value *pointer) const;
    void enter_vector_loop(const ir::Symbol *counter, int extent);
    Value *current_mask() { return mask ? b.widen(mask, shape.lanes) : nullptr; }

    bool is_vector(Expr e);
    /// The scope in which a node would be computed; a larger number is further in.
    int placement(Expr e);
    bool is_loop_counter(Expr e);
    /// The value that `compute` gave for this node and form, if it still holds. Otherwise runs it, with the builder
    /// in the outermost place that will do.
    Value *remember(Expr e, Form form, llvm::function_ref<Value *()> compute);

    /// The node being computed reads `buffer`.
    void note_load(const ir::Buffer *buffer);
    void note_store(const ir::Buffer *buffer);
    /// The node being computed has an effect, so the next statement must compute it again.
    void note_effect() { loads_ = ~uint64_t{0}; }
    void forget_loads() { last_stores_.fill(++clock_); }

private:
    struct Scope {
        ScopeKind kind;
        llvm::BasicBlock *block;
        Frame *frame;
        uint64_t opened;
    };
    struct Needs {
        int scope = 0;      ///< The innermost that binds one of its symbols.
        uint64_t bound = 0; ///< When the latest of them was bound.
        bool is_vector = false;
    };
    struct Remembered {
        Binding result;
        uint64_t loads; ///< One bit per slot of last_stores_.
    };

    Needs needs_of(Expr e);
    int outermost_allowed(Expr e, bool is_local);
    int hoist_to(int scope) const;
    bool still_holds(const Remembered &entry, const Needs &needs, int outermost) const;
    void activate(int scope);
    Value *capture(Frame &frame, Value *value, const Frame *owner);

    std::vector<Scope> scopes_;
    int active_ = 0;
    uint64_t clock_ = 0;
    std::vector<Binding> bindings_;
    std::map<std::tuple<unsigned, uint32_t, int>, unsigned> shape_ids_;
    llvm::DenseMap<std::tuple<Expr, const ir::Buffer *, unsigned>, Remembered> remembered_;
    /// When each buffer was last stored to. Buffers share slots, which costs only a repeated load.
    std::array<uint64_t, 64> last_stores_{};
    uint64_t loads_ = 0;
};

/// Binds a symbol for as long as it lives.
class ScopedBinding {
public:
    ScopedBinding(Context &cx, const ir::Symbol *symbol, const Binding &binding)
        : cx_(cx), symbol_(symbol), outer_(std::exchange(cx.binding(symbol), binding)) {}
    ~ScopedBinding() { cx_.binding(symbol_) = outer_; }
    ScopedBinding(const ScopedBinding &) = delete;
    ScopedBinding &operator=(const ScopedBinding &) = delete;

private:
    Context &cx_;
    const ir::Symbol *symbol_;
    Binding outer_;
};

/// Buffers with different classes never share an address at the same time.
uint32_t alias_class(const ir::Buffer *buffer);

} // namespace heddle::codegen
