#include "plan/effects.h"

#include "arith/build.h"
#include "ir/walk.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

/// The `value` of a Require node that overflowed() made.
constexpr int64_t overflow_mark = 1;

/// The letter that tells heddle_rt_print how to write a word.
char format_of(Expr item) {
    Type type = item.type();
    if (type.code == TypeCode::Handle) return item.op() == Op::Text ? 's' : 'p';
    if (type.is_float()) return type.bits == 64 ? 'e' : 'f';
    return type.is_bool() ? 'b' : type.is_signed() ? 'i' : 'u';
}

} // namespace

void extract_effects(Stage &stage, int func) {
    std::vector<Expr> *found = &stage.early_effects;
    Rewriter extract([](Expr e) { return e->varies_in_time; },
                     [&](Expr, Expr e) {
                         if (e.op() != Op::Print && e.op() != Op::Require) return e;
                         if (e->value == overflow_mark) refuse_overflow(e, stage.source->where);
                         found->push_back(e);
                         return e[0];
                     });
    std::vector<Expr *> all = stage.stored_coordinates();
    llvm::append_range(all, stage.results());
    stage.data_condition = extract(stage.data_condition);
    found = &stage.effects;
    for (Expr *e : all) *e = extract(*e);
    // A regrouped reduction has no running value to show.
    if (llvm::any_of(find_all(stage.effects, Op::Call), [&](Expr call) { return call->callee == func; }))
        stage.reduction.reset();
}

Expr overflowed(Expr wrapped, const std::string &written) {
    Arena &arena = wrapped.arena();
    return opaque(arena, Op::Require, wrapped.type(), {wrapped, arena.boolean(false), arena.text(written)},
                  overflow_mark);
}

void refuse_overflow(Expr marked, SourceLocation where) {
    refuse(ErrorKind::Definition, where,
           fmt::format("{} overflows {}, which leaves its value undefined.", marked.arena().text_of(marked[2]),
                       to_string(marked.type())),
           "Compute it in an unsigned type, which wraps, or in a wider one.");
}

Stmt effect_statement(Expr effect) {
    Arena &arena = effect.arena();
    bool fails = effect.op() == Op::Require;
    Invoke invoke{fails ? "heddle_rt_requirement_failed" : "heddle_rt_print", {Expr()}};
    invoke.only_observes = true;
    std::string formats;
    for (Expr item : effect->operands.drop_front(2)) {
        formats += format_of(item);
        invoke.words.push_back(item.type().is_float() ? cast({TypeCode::Float, 64}, item) : item);
    }
    invoke.words[0] = arena.text(formats);
    return guard(fails ? negate(effect[1]) : effect[1], make(std::move(invoke)));
}

} // namespace heddle::plan
