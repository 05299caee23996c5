// The compiler's expressions: immutable nodes, interned in an arena, so equal expressions are the same pointer.
//
// Build them with arith/build.h, which folds. Invariants:
//  - Index arithmetic is in normal form: a Const, an atom, or a Sum of atoms sorted by id. An atom is anything else
//    of index type: Symbol, Mul, Div, Mod, Min, Max, Select, or a Cast from an integer.
//  - An index comparison is Le(e, 0) or Eq(e, 0).
//  - There are no lets. A node whose `varies_in_time` is false may be evaluated anywhere that its symbols are in
//    scope; any other is evaluated by the statement that holds it, under that statement's guards.
//  - Ids follow the order of construction, so nothing depends on addresses.
#pragma once

#include "ir/op.h"
#include "ir/range.h"
#include "ir/type.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMapInfo.h>

#include <string>

namespace heddle::ir {

class Arena;
struct Node;

class Expr {
public:
    Expr() = default;
    explicit Expr(const Node *node) : node_(node) {}

    const Node *get() const { return node_; }
    const Node *operator->() const { return node_; }
    explicit operator bool() const { return node_ != nullptr; }
    /// Identity, which interning makes structural equality. To build a comparison, call eq().
    bool operator==(const Expr &) const = default;

    inline Op op() const;
    inline Type type() const;
    inline Expr operator[](size_t operand) const;
    inline Arena &arena() const;

private:
    const Node *node_ = nullptr;
};

/// A loop counter, an argument's field, a GPU index or a Let. The name is only for printing.
struct Symbol {
    uint32_t id;
    std::string name;
    Expr expr; ///< Its Op::Symbol node, which holds its type, range and congruence.
};

enum class Memory : uint8_t {
    Argument, ///< The caller's buffer; reached inside an Acquire.
    Mirrored, ///< An intermediate used by host and device, kept coherent by the runtime; reached inside an Acquire.
    Heap,
    Stack,  ///< Of constant size. In a kernel: private to the thread, and in registers when offsets are constant.
    Device, ///< GPU global memory that only kernels touch.
    Shared, ///< GPU shared memory.
};

/// Flat storage for values of one type; a Tuple has one buffer per element. A bool takes one byte.
struct Buffer {
    uint32_t id;
    std::string name; ///< The Func's or input's, for printing and for the emulator's reports.
    Type type;
    Memory memory = Memory::Heap;
    bool read_only = false;     ///< Nothing stores to it, under any name, while the pipeline runs.
    bool may_alias = false;     ///< May share addresses with other buffers that say so. The rest are disjoint.
    bool small_offsets = false; ///< Every offset that is accessed lies within +-(2^31 - 2^20).
    bool per_thread = false;    ///< In a kernel, no two threads touch the same element.
    bool in_registers = false;  ///< Stack: by the end of lowering, every lane's offset is a constant.
    /// Its elements are partial results that all merge into one, so any of them may take any contribution.
    bool only_total_matters = false;
    /// Shared: a ring that is filled ahead of its use. Its loop has its own barriers and waits, and a store to it may
    /// not land until its thread has passed an Await.
    bool is_staged = false;
    /// Device: blocks of one launch write its words atomically, and a load waits until its word is not 0.
    bool is_mailbox = false;
    /// Stack: lanes that are masked off reach it too, and store what was there. It can then stay in registers.
    bool needs_no_masks = false;
    int alignment = 1;   ///< In bytes, of offset 0. For an Argument, on the device; on the host, the type's.
    int stack_bytes = 0; ///< Heap: if it turns out to need no more than this, it goes on the stack instead.
    Expr shared_offset;  ///< Shared: where it starts in the block's shared memory, in bytes.
};

struct Node {
    Op op = Op::Const;
    Type type;
    bool strict = false;         ///< Float arithmetic that may not be fused, reordered or approximated.
    bool varies_in_time = false; ///< It is or contains a Call, Load, Shuffle or effect.
    uint32_t id = 0;
    /// Const: the integer, sign- or zero-extended, or for any float type the bits of the equal double.
    /// Sum: the constant term. Call: the tuple element. Shuffle: the group's size. Text: see Arena::text_of.
    int64_t value = 0;
    int callee = -1;                ///< Call: an index into plan::Program::funcs.
    const Symbol *symbol = nullptr; ///< Symbol.
    const Buffer *buffer = nullptr; ///< Load.
    llvm::ArrayRef<Expr> operands;
    llvm::ArrayRef<int64_t> coefficients;        ///< Sum.
    llvm::ArrayRef<const Symbol *> free_symbols; ///< Sorted by id.
    Range range;                                 ///< Integers, wherever the node may be evaluated.
    Congruence congruence;                       ///< Index.
    Arena *arena = nullptr;

    double float_value() const;
    bool depends_on(const Symbol *symbol) const;
};

Op Expr::op() const {
    return node_->op;
}
Type Expr::type() const {
    return node_->type;
}
Expr Expr::operator[](size_t operand) const {
    return node_->operands[operand];
}
Arena &Expr::arena() const {
    return *node_->arena;
}

inline bool is_const(Expr e) {
    return e.op() == Op::Const;
}
inline bool is_const(Expr e, int64_t value) {
    return is_const(e) && !e.type().is_float() && e->value == value;
}
inline bool is_true(Expr e) {
    return is_const(e, 1);
}
inline bool is_false(Expr e) {
    return is_const(e, 0);
}

} // namespace heddle::ir

template <>
struct llvm::DenseMapInfo<heddle::ir::Expr> {
    using Expr = heddle::ir::Expr;
    using Pointer = DenseMapInfo<const heddle::ir::Node *>;
    static Expr getEmptyKey() { return Expr(Pointer::getEmptyKey()); }
    static Expr getTombstoneKey() { return Expr(Pointer::getTombstoneKey()); }
    static unsigned getHashValue(Expr e) { return Pointer::getHashValue(e.get()); }
    static bool isEqual(Expr a, Expr b) { return a == b; }
};
