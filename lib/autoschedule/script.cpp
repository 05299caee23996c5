#include "autoschedule/script.h"

#include "lang/handles.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace heddle::autoschedule {

namespace {

constexpr std::array verb_names{"compute_root", "compute_at",        "store_at", "split",       "fuse",
                                "reorder",      "vectorize",         "unroll",   "parallel",    "gpu_blocks",
                                "gpu_threads",  "gpu_single_thread", "atomic",   "tensor_core", "rfactor"};

[[noreturn]] void misfit() {
    refuse(ErrorKind::Schedule, {}, "A stored schedule does not fit the pipeline.", "Tune the pipeline again.");
}

void apply_to_stage(const Directive &directive, Stage stage, const std::vector<VarOrRVar> &loops) {
    auto loop = [&](size_t position) -> const VarOrRVar & {
        return position < loops.size() ? loops[position] : (misfit(), loops[0]);
    };
    const TailStrategy tail = directive.is_guarded ? TailStrategy::GuardWithIf : TailStrategy::Auto;
    const int factor = directive.factor;
    switch (directive.verb) {
    case Verb::Split: stage.split(loop(0), loop(1), loop(2), factor, tail); break;
    case Verb::Fuse: stage.fuse(loop(0), loop(1), loop(2)); break;
    case Verb::Reorder: stage.reorder(loops); break;
    case Verb::Vectorize: factor ? stage.vectorize(loop(0), factor, tail) : stage.vectorize(loop(0)); break;
    case Verb::Unroll: stage.unroll(loop(0)); break;
    case Verb::Parallel: stage.parallel(loop(0)); break;
    case Verb::GpuBlocks:
        if (loops.empty()) stage.gpu_blocks(Var::outermost());
        for (const VarOrRVar &each : loops) stage.gpu_blocks(each);
        break;
    case Verb::GpuThreads:
        for (const VarOrRVar &each : loops) stage.gpu_threads(each);
        break;
    case Verb::GpuSingleThread: stage.gpu_single_thread(); break;
    case Verb::Atomic: stage.atomic(); break;
    case Verb::TensorCore: stage.tensor_core(loop(0), loop(1), loop(2)); break;
    default: misfit();
    }
}

} // namespace

const char *name_of(Verb verb) {
    return verb_names.at(size_t(verb));
}

std::optional<Verb> verb_named(std::string_view name) {
    const auto *found = llvm::find(verb_names, name);
    return found == verb_names.end() ? std::nullopt : std::optional(Verb(found - verb_names.begin()));
}

LoopNames::LoopNames(const Functions &functions) {
    for (const auto &function : functions) {
        Names &names = funcs_.emplace_back(function->variables);
        taken_.insert(function->variables.begin(), function->variables.end());
        for (const lang::Definition &stage : function->stages) {
            std::vector<RVar> &rvars = names.rvars.emplace_back();
            for (int r = 0; stage.domain && r < std::ssize(stage.domain->variables); r++)
                taken_.insert(rvars.emplace_back(lang::Handles::rvar(stage.domain, r)).name());
        }
    }
}

std::string LoopNames::stem_of(const std::string &name, const LoopName &loop) {
    const bool is_plain = !name.empty() && llvm::isAlpha(name[0]) && llvm::all_of(name, llvm::isAlnum);
    if (is_plain) return name;
    const std::string letter =
        loop.position < 4 ? std::string(1, "xyzw"[loop.position]) : fmt::format("d{}", loop.position);
    return loop.kind == LoopName::Kind::RVar ? "r" + letter : letter;
}

VarOrRVar LoopNames::operator()(const StageName &stage, const LoopName &loop) const {
    auto element = [](const auto &list, int position) -> decltype(auto) {
        if (position < 0 || position >= std::ssize(list)) misfit();
        return list[position];
    };
    const Names &names = element(funcs_, stage.func);
    const bool is_rvar = loop.kind == LoopName::Kind::RVar;
    std::string name = "part";
    if (loop.kind != LoopName::Kind::Partial) {
        const VarOrRVar own = is_rvar ? VarOrRVar(element(element(names.rvars, stage.stage), loop.position))
                                      : VarOrRVar(Var(element(names.dimensions, loop.position)));
        if (!loop.suffix) return own;
        name = stem_of(own.name(), loop) + loop.suffix;
    }
    while (taken_.contains(name)) name += '_';
    return {name, is_rvar};
}

void apply(const Script &script, const Functions &functions, SourceLocation where) {
    const LoopNames names(functions);
    std::map<int, Func> partials;
    auto func_of = [&](const StageName &name) {
        if (name.func < 0 || name.func >= std::ssize(functions)) misfit();
        Func own = lang::Handles::func(functions[name.func]);
        if (name.role != StageName::Role::Partial) return name.role == StageName::Role::Own ? own : own.in(where);
        if (!partials.contains(name.func)) misfit();
        return partials.at(name.func);
    };
    for (const Directive &directive : script) {
        const bool names_host = directive.verb == Verb::ComputeAt || directive.verb == Verb::StoreAt;
        std::vector<VarOrRVar> loops;
        for (const LoopName &loop : directive.loops)
            loops.emplace_back(names(names_host ? directive.host : directive.subject, loop)).location = where;
        Func func = func_of(directive.subject);
        Stage stage = directive.subject.stage == 0 ? Stage(func) : func.update(directive.subject.stage - 1, where);
        if (directive.verb == Verb::ComputeRoot)
            func.compute_root(where);
        else if (directive.verb == Verb::ComputeAt && loops.size() == 1)
            func.compute_at(func_of(directive.host), loops[0]);
        else if (directive.verb == Verb::StoreAt && loops.size() == 1)
            func.store_at(func_of(directive.host), loops[0]);
        else if (directive.verb == Verb::Rfactor && loops.size() == 2)
            partials.insert_or_assign(directive.subject.func, stage.rfactor(loops[0].rvar, loops[1].var, where));
        else
            apply_to_stage(directive, stage, loops);
    }
}

} // namespace heddle::autoschedule
