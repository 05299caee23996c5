// Func::in and clone_in. Definitions stay as they were written: resolve_call says which wrapper a call goes to.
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
                 const std::string &directive, SourceLocation where) {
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
               fmt::format("{0}.{2}({1}) wraps nothing, because {1} does not use {0}.", callee.name, consumer->name,
                           directive),
               fmt::format("Name a Func that uses {}, once it has all its definitions.", callee.name));
}

bool same_owner(const FunctionPointer &a, const FunctionPointer &b) {
    return !a.owner_before(b) && !b.owner_before(a);
}

FunctionPointer make_clone(const FunctionPointer &original, const std::string &name) {
    FunctionPointer clone = make_function(name);
    const std::string own_name = clone->name;
    original->frozen = true;
    *clone = *original;
    clone->name = own_name;
    clone->global_wrapper = nullptr;
    clone->compiled = nullptr;
    clone->factored_from = original; // For its random values.
    clone->revision = next_revision();
    for (auto &buffer : clone->output_buffers) {
        buffer = make_parameter(buffer->type, true, clone->variables.size(), own_name, buffer->where);
        buffer->is_output = true;
    }
    return clone;
}

enum class Role : uint8_t { Wrapper, Clone };

/// The Func that `consumers` read in place of `original`. It is made if they have none.
FunctionPointer stand_in(const FunctionPointer &original, const std::vector<Func> &consumers, Role role,
                         SourceLocation where) {
    const std::string directive = role == Role::Clone ? "clone_in" : "in", &name = original->name;
    require_defined(*original, directive + "()", ErrorKind::Schedule, where);
    if (consumers.empty())
        refuse(ErrorKind::Schedule, where, fmt::format("{}.{}() is given an empty list.", name, directive),
               "Name some consumers.");
    std::vector<FunctionPointer> callers;
    for (const Func &consumer : consumers)
        add_callers(Handles::function(consumer), *original, callers, directive, where);

    FunctionPointer made = redirection(*callers[0], *original);
    for (const FunctionPointer &caller : callers) {
        if (redirection(*caller, *original) != made)
            refuse(ErrorKind::Schedule, where,
                   fmt::format("{}.{}() cannot give {} and {} one wrapper, because one of them already has another.",
                               name, directive, callers[0]->name, caller->name),
                   fmt::format("Name all the consumers that share a wrapper in the first call of {}().", directive));
    }
    if (!made) {
        const bool is_owned_here =
            std::ranges::any_of(callers, [&](const FunctionPointer &caller) { return same_owner(caller, original); });
        const std::string made_name = fmt::format("{}_{}_{}", name, directive, consumers[0].name());
        made = role == Role::Clone ? make_clone(original, made_name)
                                   : make_wrapper(is_owned_here ? unowned(original) : original, made_name, where);
        for (const FunctionPointer &caller : callers) {
            caller->redirections.emplace_back(original.get(), made);
            caller->frozen = true;
            caller->revision = next_revision();
        }
        for (const Func &consumer : consumers) Handles::function(consumer)->frozen = true;
    }
    const bool is_clone = made->factored_from.lock() == original;
    const bool stands_alone = is_clone || made->stages[0].values[0]->function.use_count() != 0;
    return stands_alone ? made : FunctionPointer(original, made.get());
}

void make_transfer(Function &function, ir::Side side, const char *directive, SourceLocation where) {
    require_defined(function, directive, ErrorKind::Schedule, where);
    const Definition &pure = function.stages[0];
    const auto is_copy = [&](const Node &value) {
        return (value->op == ir::Op::Call || value->op == ir::Op::CallBuffer) &&
               std::ranges::equal(value->operands, pure.coordinates, equal);
    };
    if (function.stages.size() != 1 || !std::ranges::all_of(pure.values, is_copy))
        refuse(ErrorKind::Schedule, where,
               fmt::format("{}.{} needs a Func that only copies another, point for point.", function.name, directive),
               fmt::format("Use {}.in().{}.", function.name, directive));
    function.schedule.transfer = side;
    function.schedule.transfer_where = where;
    function.frozen = true;
    function.revision = next_revision();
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
    return Handles::func(stand_in(function_, consumers, Role::Wrapper, where));
}

Func Func::clone_in(const Func &consumer, Where where) {
    return clone_in(std::vector<Func>{consumer}, where);
}

Func Func::clone_in(const std::vector<Func> &consumers, Where where) {
    return Handles::func(stand_in(function_, consumers, Role::Clone, where));
}

Func Func::copy_to_device(DeviceAPI device, Where where) {
    if (device == DeviceAPI::Host) return copy_to_host(where);
    if (device != DeviceAPI::CUDA && device != DeviceAPI::Default_GPU)
        refuse(ErrorKind::Schedule, where,
               fmt::format("{}.copy_to_device() names a device API other than CUDA, the only one that Heddle has.",
                           name()),
               "Use DeviceAPI::CUDA or DeviceAPI::Default_GPU.");
    make_transfer(*function_, ir::Side::Device, "copy_to_device()", where);
    return *this;
}

Func Func::copy_to_host(Where where) {
    make_transfer(*function_, ir::Side::Host, "copy_to_host()", where);
    return *this;
}

} // namespace heddle
