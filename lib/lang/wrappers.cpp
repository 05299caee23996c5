// Func::in. Definitions stay as they were written: resolve_call says which wrapper a call goes to.
//
// A Func owns its global wrapper, and a consumer the wrappers made for it. A wrapper that belongs, in this way, to the
// Func that it wraps does not own that Func in return; a handle to it keeps the owner alive instead.
#include "lang/checks.h"
#include "lang/define.h"
#include "lang/revision.h"
#include "lang/walk.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace heddle::lang {

namespace {

using FunctionPointer = std::shared_ptr<Function>;

FunctionPointer redirection(const Function &consumer, const Function &callee) {
    for (const auto &[wrapped, wrapper] : consumer.redirections)
        if (wrapped == &callee) return wrapper;
    return nullptr;
}

/// `callee`, and then each wrapper that `consumer` puts around it.
llvm::SmallVector<const Function *, 4> wrapper_chain(const Function &consumer, const Function &callee) {
    llvm::SmallVector<const Function *, 4> chain;
    for (const Function *next = &callee; next;) {
        chain.push_back(next);
        if (const FunctionPointer own = redirection(consumer, *next)) {
            next = own.get();
        } else {
            next = consumer.is_wrapper && next == &callee ? nullptr : next->global_wrapper.get();
        }
    }
    return chain;
}

FunctionPointer make_wrapper(const FunctionPointer &wrapped, const std::string &name, SourceLocation where) {
    std::vector<Node> point, values;
    for (const std::string &variable : wrapped->variables) point.push_back(make_var(variable));
    for (size_t i = 0; i < wrapped->types.size(); i++) values.push_back(make_call(wrapped, point, static_cast<int>(i)));
    FunctionPointer wrapper = make_function(name);
    define(*wrapper, std::move(point), std::move(values), where);
    wrapper->is_wrapper = wrapper->frozen = true;
    return wrapper;
}

/// Adds `consumer` if it calls `callee`, and otherwise the Funcs through which it does, such as the one behind a sum().
void add_callers(const FunctionPointer &consumer, const Function &callee, std::vector<FunctionPointer> &callers,
                 SourceLocation where) {
    bool found = false;
    std::vector<FunctionPointer> pending{consumer};
    llvm::DenseSet<const Function *> seen{consumer.get(), &callee};
    while (!pending.empty()) {
        const FunctionPointer next = std::move(pending.back());
        pending.pop_back();
        const std::vector<FunctionPointer> called = callees_of(*next);
        const bool calls = std::ranges::any_of(called, [&](const FunctionPointer &written) {
            return llvm::is_contained(wrapper_chain(*next, *written), &callee);
        });
        if (calls) {
            found = true;
            if (!llvm::is_contained(callers, next)) callers.push_back(next);
            continue;
        }
        for (const FunctionPointer &producer : called)
            if (seen.insert(producer.get()).second) pending.push_back(producer);
    }
    if (!found)
        refuse(ErrorKind::Schedule, where,
               fmt::format("{0}.in({1}) wraps nothing, because {1} does not use {0}.", callee.name, consumer->name),
               fmt::format("Name a Func that uses {}, once it has all its definitions.", callee.name));
}

bool same_owner(const FunctionPointer &a, const FunctionPointer &b) {
    return !a.owner_before(b) && !b.owner_before(a);
}

} // namespace

const Function *resolve_call(const Function &consumer, const Function &callee) {
    return wrapper_chain(consumer, callee).back();
}

} // namespace heddle::lang

namespace heddle {

using namespace lang;

Func Func::in(Where where) {
    require_defined(*function_, "in()", ErrorKind::Schedule, where);
    if (!function_->global_wrapper)
        function_->global_wrapper = make_wrapper(unowned(function_), name() + "_global_wrapper", where);
    return Handles::func({function_, function_->global_wrapper.get()});
}

Func Func::in(const Func &consumer, Where where) {
    return in(std::vector<Func>{consumer}, where);
}

Func Func::in(const std::vector<Func> &consumers, Where where) {
    require_defined(*function_, "in()", ErrorKind::Schedule, where);
    if (consumers.empty())
        refuse(ErrorKind::Schedule, where, fmt::format("{}.in() is given an empty list.", name()),
               "Name some consumers, or call in() with no argument for all of them.");
    std::vector<FunctionPointer> callers;
    for (const Func &consumer : consumers) add_callers(consumer.function_, *function_, callers, where);

    FunctionPointer wrapper = redirection(*callers[0], *function_);
    for (const FunctionPointer &caller : callers) {
        if (redirection(*caller, *function_) != wrapper)
            refuse(ErrorKind::Schedule, where,
                   fmt::format("{}.in() cannot give {} and {} one wrapper, because one of them already has another.",
                               name(), callers[0]->name, caller->name),
                   "Name all the consumers that share a wrapper in the first call of in().");
    }
    const bool is_owned_here =
        std::ranges::any_of(callers, [&](const FunctionPointer &caller) { return same_owner(caller, function_); });
    if (!wrapper) {
        wrapper =
            make_wrapper(is_owned_here ? unowned(function_) : function_, name() + "_in_" + consumers[0].name(), where);
        for (const FunctionPointer &caller : callers) {
            caller->redirections.emplace_back(function_.get(), wrapper);
            caller->frozen = true;
            caller->revision = next_revision();
        }
        for (const Func &consumer : consumers) consumer.function_->frozen = true;
    }
    const bool owns_wrapped = wrapper->stages[0].values[0]->function.use_count() != 0;
    return Handles::func(owns_wrapped ? wrapper : FunctionPointer(function_, wrapper.get()));
}

} // namespace heddle
