// The user's expressions, exactly as written: immutable, reference-counted, typed, and never folded.
// Promotion has been made explicit, so operands have the types that ir/op.h asks for; coordinates are int32.
#pragma once

#include "ir/op.h"
#include "ir/type.h"

#include <memory>
#include <string>
#include <vector>

namespace heddle::lang {

struct Domain;
struct ExprNode;
struct Function;
struct Parameter;

using Node = std::shared_ptr<const ExprNode>;

struct ExprNode {
    ir::Op op = ir::Op::Const;
    ir::Type type;
    /// Call, CallBuffer, CallSelf: the coordinates. Random: the values to hash.
    std::vector<Node> operands;
    /// Const: as in ir::Node. Call, CallSelf: the tuple element. RVar, BufferMin, BufferExtent, BufferStride: the
    /// dimension. Placeholder: its number. Random: which call it is within its Func.
    int64_t value = 0;
    std::string name;                     ///< Var: equal names are the same Var. Text: the text.
    std::shared_ptr<Function> function;   ///< Call. An update reads its own Func by CallSelf, which makes no cycle.
    std::shared_ptr<Parameter> parameter; ///< Param, CallBuffer, BufferMin, BufferExtent, BufferStride.
    std::shared_ptr<Domain> domain;       ///< RVar.

    ~ExprNode(); ///< Does not recurse, however deep the expression or long the chain of Funcs.
};

} // namespace heddle::lang
