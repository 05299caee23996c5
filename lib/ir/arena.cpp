#include "ir/arena.h"

#include "ir/derive.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Allocator.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>

namespace heddle::ir {
namespace {

struct ByContent : llvm::DenseMapInfo<const Node *> {
    static unsigned getHashValue(const Node *node) {
        uint64_t hash = uint64_t(node->op) << 16 | uint64_t(node->type.code) << 8 | node->type.bits;
        auto mix = [&](uint64_t word) { hash = (std::rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15; };
        mix(node->value);
        mix(node->symbol ? node->symbol->id : node->buffer ? node->buffer->id : node->callee);
        for (Expr operand : node->operands) mix(operand->id);
        for (int64_t coefficient : node->coefficients) mix(coefficient);
        return hash >> 32;
    }

    static bool isEqual(const Node *a, const Node *b) {
        if (a == b) return true;
        if (a == getEmptyKey() || a == getTombstoneKey() || b == getEmptyKey() || b == getTombstoneKey()) return false;
        return a->op == b->op && a->type == b->type && a->strict == b->strict && a->value == b->value &&
               a->callee == b->callee && a->symbol == b->symbol && a->buffer == b->buffer &&
               a->operands == b->operands && a->coefficients == b->coefficients;
    }
};

bool by_id(const Symbol *a, const Symbol *b) {
    return a->id < b->id;
}

bool varies_by_itself(Op op) {
    return op == Op::Call || op == Op::Load || op == Op::Shuffle || op == Op::Extern || op == Op::Print ||
           op == Op::Require;
}

/// Rounds to nearest even, to a format with this many significant bits and this greatest exponent.
double round_to_format(double value, int precision, int max_exponent) {
    if (!std::isfinite(value) || value == 0) return value;
    int unit = std::max(std::ilogb(value), 1 - max_exponent) - (precision - 1);
    double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
    return std::fabs(rounded) >= std::ldexp(1.0, max_exponent + 1) ? std::copysign(HUGE_VAL, value) : rounded;
}

} // namespace

struct Arena::Storage {
    llvm::BumpPtrAllocator memory;
    llvm::DenseSet<const Node *, ByContent> nodes;
    std::deque<Symbol> symbols;
    std::deque<Buffer> buffers;
    std::deque<std::string> texts;
    llvm::StringMap<int64_t> text_numbers;

    template <typename T>
    llvm::ArrayRef<T> keep(llvm::ArrayRef<T> items) {
        return items.empty() ? llvm::ArrayRef<T>() : llvm::ArrayRef<T>(items.copy(memory));
    }

    /// Shares an operand's list where that already has them all, as it usually does.
    llvm::ArrayRef<const Symbol *> union_of_symbols(llvm::ArrayRef<Expr> operands) {
        llvm::SmallVector<const Symbol *, 16> all, merged;
        llvm::ArrayRef<const Symbol *> longest;
        for (Expr operand : operands) {
            llvm::ArrayRef<const Symbol *> own = operand->free_symbols;
            if (own.size() > longest.size()) longest = own;
            merged.clear();
            std::set_union(all.begin(), all.end(), own.begin(), own.end(), std::back_inserter(merged), by_id);
            all.swap(merged);
        }
        return all.size() == longest.size() ? longest : keep<const Symbol *>(all);
    }
};

Arena::Arena() : storage_(std::make_unique<Storage>()) {}
Arena::~Arena() = default;

const Symbol *Arena::new_symbol(std::string name, Type type, Range range, Congruence congruence) {
    Symbol &symbol = storage_->symbols.emplace_back(Symbol{uint32_t(storage_->symbols.size()), std::move(name), {}});
    symbol.expr = intern({.op = Op::Symbol, .type = type, .symbol = &symbol, .range = range, .congruence = congruence});
    return &symbol;
}

Buffer *Arena::new_buffer(std::string name, Type type, Memory memory) {
    Buffer buffer{.id = uint32_t(storage_->buffers.size()), .name = std::move(name), .type = type, .memory = memory};
    buffer.alignment = type.bytes();
    return &storage_->buffers.emplace_back(std::move(buffer));
}

Buffer &Arena::edit(const Buffer *buffer) {
    return storage_->buffers[buffer->id];
}

Expr Arena::intern(const Node &key) {
    if (auto found = storage_->nodes.find(&key); found != storage_->nodes.end()) return Expr(*found);
    Node *node = new (storage_->memory) Node(key);
    node->id = storage_->nodes.size();
    node->arena = this;
    node->operands = storage_->keep(key.operands);
    node->coefficients = storage_->keep(key.coefficients);
    node->varies_in_time =
        varies_by_itself(key.op) || std::ranges::any_of(key.operands, [](Expr e) { return e->varies_in_time; });
    node->free_symbols =
        key.symbol ? storage_->keep<const Symbol *>(key.symbol) : storage_->union_of_symbols(key.operands);
    node->range = derive_range(*node);
    node->congruence = derive_congruence(*node);
    storage_->nodes.insert(node);
    return Expr(node);
}

Expr Arena::integer(Type type, int64_t value) {
    int unused = 64 - type.bits;
    uint64_t top = uint64_t(value) << unused;
    return intern({.type = type, .value = type.is_signed() ? int64_t(top) >> unused : int64_t(top >> unused)});
}

Expr Arena::real(Type type, double value) {
    if (type.code == TypeCode::BFloat)
        value = round_to_format(value, 8, 127);
    else if (type.bits == 16)
        value = round_to_format(value, 11, 15);
    else if (type.bits == 32)
        value = float(value);
    return intern({.type = type, .value = std::bit_cast<int64_t>(value)});
}

Expr Arena::text(const std::string &content) {
    auto [entry, is_new] = storage_->text_numbers.try_emplace(content, int64_t(storage_->texts.size()));
    if (is_new) storage_->texts.push_back(content);
    return intern({.op = Op::Text, .type = handle_type, .value = entry->second});
}

const std::string &Arena::text_of(Expr text) const {
    return storage_->texts.at(text->value);
}

double Node::float_value() const {
    return std::bit_cast<double>(value);
}

bool Node::depends_on(const Symbol *other) const {
    return std::binary_search(free_symbols.begin(), free_symbols.end(), other, by_id);
}

} // namespace heddle::ir
