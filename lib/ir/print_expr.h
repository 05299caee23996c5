// Turns expressions into text, naming long values that are used more than once.
#pragma once

#include "ir/expr.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include <vector>

namespace heddle::ir {

class ExprPrinter {
public:
    /// Call for every root before printing any, so that the printer knows what is shared.
    void count_uses(llvm::ArrayRef<Expr> roots);

    std::string text(Expr e);
    std::string name(const Symbol *symbol) { return unique_name(symbol, symbol->name); }
    std::string name(const Buffer *buffer) { return unique_name(buffer, buffer->name); }

    /// The lines "let t0 = ..." that the text since the last call relies on.
    std::vector<std::string> take_definitions();

    size_t scope() const { return named_.size(); }
    /// Forgets the temporaries named since `scope` was taken.
    void leave(size_t scope);

private:
    struct Text {
        std::string text;
        bool needs_parentheses = false;
    };

    std::string unique_name(const void *owner, const std::string &wanted);
    Text compose(Expr e);
    std::string operand(Expr e, bool enclose);
    std::string sum(Expr e, int sign);

    llvm::DenseMap<Expr, int> uses_;
    llvm::DenseMap<Expr, Text> texts_;
    llvm::DenseMap<Expr, std::string> temporaries_;
    std::vector<Expr> named_;
    std::vector<std::string> definitions_;
    llvm::DenseMap<const void *, std::string> names_;
    llvm::StringMap<int> name_counts_;
    int next_temporary_ = 0;
};

} // namespace heddle::ir
