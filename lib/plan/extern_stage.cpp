#include "plan/extern_stage.h"

#include "arith/build.h"
#include "plan/access.h"
#include "runtime/routines.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

std::string argument_layout(const Stage &stage) {
    std::string layout;
    for (const ExternCall::Argument &argument : stage.external->arguments)
        layout += argument.value.op() == Op::Call ? 'b' : 's';
    return layout + std::string(stage.values.size(), 'b');
}

Expr type_word(Type type, Arena &arena) {
    int code = type.code == TypeCode::BFloat   ? HEDDLE_TYPE_BFLOAT
               : type.code == TypeCode::Handle ? HEDDLE_TYPE_HANDLE
               : type.code == TypeCode::Float  ? HEDDLE_TYPE_FLOAT
               : type.is_signed()              ? HEDDLE_TYPE_INT
                                               : HEDDLE_TYPE_UINT;
    return arena.index(code + 256 * type.bits);
}

BoundsQuery::BoundsQuery(const Stage &stage, const Region &asked) : stage_(stage), used_(asked.used) {
    Arena &arena = used_.arena();
    Expr zero = arena.index(0);
    std::string layout = argument_layout(stage);
    std::vector<Expr> words{arena.text(stage.name), arena.index(HEDDLE_RT_EXTERN_QUERY),
                            arena.index(llvm::count(layout, 'b'))};
    auto add_view = [&](Type type, std::vector<Expr> shape) {
        llvm::append_values(words, zero, type_word(type, arena), arena.index(int64_t(shape.size() / 3)));
        llvm::append_range(words, shape);
    };
    std::vector<Expr> scalars, output_shape;
    first_output_ = 1;
    for (const auto &[value, shape] : stage.external->arguments) {
        if (value.op() != Op::Call) {
            scalars.push_back(value);
            continue;
        }
        add_view(value.type(), shape.empty() ? std::vector(3 * value->operands.size(), zero) : shape);
        first_output_ += 2 * int64_t(value->operands.size());
    }
    for (const Interval &range : asked.dimensions)
        llvm::append_values(output_shape, range.min, range.max - range.min + 1, zero);
    for (Expr value : stage.values) add_view(value.type(), output_shape);

    std::vector<Expr> operands{stage.external->name, arena.text(layout), used_};
    llvm::append_range(operands, words);
    llvm::append_range(operands, scalars);
    query_ = opaque(arena, Op::Query, int64_type, operands, int64_t(words.size()));
}

Region BoundsQuery::region_at(int64_t position, size_t dimensions) const {
    auto next = [&] { return cast(index_type, opaque(used_.arena(), Op::Answer, int32_type, query_, position++)); };
    Region region{{}, used_};
    for (size_t d = 0; d < dimensions; d++) {
        Expr first = next(), extent = next();
        region.dimensions.push_back({first, first + extent - 1});
        region.used = both(region.used, le(1, extent));
    }
    return region;
}

Region BoundsQuery::output() const {
    return region_at(first_output_, stage_.coordinates.size());
}

Region BoundsQuery::input(const Func &callee, Prover &prover) const {
    Region all = unused_region(callee.dimensions, used_.arena());
    int64_t position = 1;
    for (const ExternCall::Argument &argument : stage_.external->arguments) {
        Expr read = argument.value;
        if (read.op() != Op::Call) continue;
        if (read->callee == callee.id) all = hull(all, region_at(position, callee.dimensions), prover);
        position += 2 * int64_t(read->operands.size());
    }
    return all;
}

Stmt BoundsQuery::check() const {
    Expr status = cast(index_type, opaque(used_.arena(), Op::Answer, int32_type, query_, 0));
    return assertion(eq(status, 0), ErrorKind::Argument, stage_.source->where,
                     {fmt::format("the bounds query of the extern stage {} failed: {} returned ", stage_.name,
                                  used_.arena().text_of(stage_.external->name)),
                      ".\n  A function that is given buffers with no memory must set their shapes and return 0."},
                     {status});
}

} // namespace heddle::plan
