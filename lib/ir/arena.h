// Owns the symbols, buffers and expressions of one compilation. Not thread-safe: compilations share nothing.
#pragma once

#include "ir/expr.h"

#include <memory>

namespace heddle::ir {

class Arena {
public:
    Arena();
    ~Arena();
    Arena(const Arena &) = delete;
    Arena &operator=(const Arena &) = delete;

    const Symbol *new_symbol(std::string name, Type type = index_type, Range range = {}, Congruence congruence = {});
    Buffer *new_buffer(std::string name, Type type, Memory memory);

    /// For the passes that finish deciding where a buffer lives.
    Buffer &edit(const Buffer *buffer);

    /// The one node with `key`'s op, type, strictness, payload and operands; derives the rest. Folds nothing.
    Expr intern(const Node &key);

    Expr index(int64_t value) { return integer(index_type, value); }
    Expr boolean(bool value) { return integer(bool_type, value); }
    /// Wraps `value` into `type`.
    Expr integer(Type type, int64_t value);
    /// Rounds `value` to `type`.
    Expr real(Type type, double value);
    Expr text(const std::string &content);
    const std::string &text_of(Expr text) const;

private:
    struct Storage;
    std::unique_ptr<Storage> storage_;
};

} // namespace heddle::ir
