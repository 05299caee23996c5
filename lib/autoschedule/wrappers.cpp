#include "autoschedule/wrappers.h"

#include "lang/handles.h"
#include "lang/scratch_names.h"

#include <llvm/ADT/DenseSet.h>

namespace heddle::autoschedule {

namespace {

bool is_traced(const auto &tracing) {
    return tracing.loads || tracing.stores || tracing.realizations;
}

} // namespace

Wrapped wrap_updated_funcs(const plan::Request &copy, Freedoms &freedoms) {
    Wrapped wrapped;
    if (!copy.cuda_capability || is_traced(copy.tracing)) return wrapped;
    llvm::DenseSet<const lang::Function *> redirected;
    for (const lang::Function *function : reachable_functions(copy))
        for (const auto &[callee, wrapper] : function->redirections) redirected.insert(callee);

    const lang::ScratchNames names;
    for (const auto &function : scripted_functions(copy)) {
        const Freedom freedom = freedoms.lookup(function.get());
        const bool has_wrapper = function->global_wrapper || redirected.contains(function.get());
        if (function->stages.size() < 2 || !freedom.may_nest || !freedom.may_arrange || has_wrapper ||
            is_traced(function->tracing))
            continue;
        lang::Handles::func(function).in();
        const lang::Function *wrapper = function->global_wrapper.get();
        wrapped[wrapper] = function.get();
        freedoms[wrapper] = {.may_place = true, .may_nest = true, .may_inline = true, .may_arrange = true};
    }
    return wrapped;
}

} // namespace heddle::autoschedule
