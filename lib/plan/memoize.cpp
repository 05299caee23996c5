#include "plan/memoize.h"

#include "arith/build.h"
#include "ir/print.h"
#include "plan/import.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/xxhash.h>

namespace heddle::plan {

using namespace ir;

namespace {

Expr hash_of(const std::string &text, Arena &arena) {
    return arena.integer(int64_type, int64_t(llvm::xxh3_64bits(text)));
}

/// Tells apart the Funcs of separately compiled pipelines, which may have the same names.
Expr fingerprint(const Plan &plan, const Func &memoized) {
    std::string text;
    llvm::SetVector<int> funcs;
    funcs.insert(memoized.id);
    for (size_t next = 0; next < funcs.size(); next++) {
        const Func &func = plan.program.funcs[funcs[next]];
        text += fmt::format("{} {}\n", func.id, func.name);
        for (Stage stage : func.stages) {
            for (const Expr *e : stage.stored_coordinates()) text += to_string(*e) + ",";
            for (const Expr *e : stage.results()) text += to_string(*e) + to_string(e->type()) + ",";
            for (Expr condition : stage.conditions) text += to_string(condition) + ",";
            for (const Interval &range : stage.domain) text += to_string(range.min) + ":" + to_string(range.max);
            if (stage.external) text += to_string(stage.external->name);
            for (Expr call : stage.calls) funcs.insert(call->callee);
        }
    }
    return hash_of(text, plan.arena);
}

class KeyFinder {
public:
    KeyFinder(Plan &plan, const Func &func) : plan_(plan), func_(func) {}

    std::vector<Expr> run() {
        key_.insert(fingerprint(plan_, func_));
        functions_.insert(func_.source);
        for (size_t next = 0; next < functions_.size(); next++) {
            const lang::Function &function = *functions_[next];
            for (const lang::Definition &definition : function.stages) {
                std::vector<lang::Node> pending = lang::expressions_of(definition);
                if (definition.domain)
                    for (const lang::DomainVariable &variable : definition.domain->variables)
                        llvm::append_values(pending, variable.min, variable.extent);
                visit(function, std::move(pending));
            }
        }
        return {key_.begin(), key_.end()};
    }

private:
    void visit(const lang::Function &caller, std::vector<lang::Node> pending) {
        llvm::DenseSet<const lang::ExprNode *> seen;
        while (!pending.empty()) {
            lang::Node node = std::move(pending.back());
            pending.pop_back();
            if (!seen.insert(node.get()).second) continue;
            if (node->op == Op::MemoizeTag) {
                for (const lang::Node &tag : llvm::drop_begin(node->operands)) add(tag);
                continue;
            }
            if (node->function) functions_.insert(lang::resolve_call(caller, *node->function));
            if (node->parameter) add_parameter(node);
            llvm::append_range(pending, node->operands);
        }
    }

    void add(const lang::Node &node) {
        key_.insert(node->op == Op::Text ? hash_of(node->name, plan_.arena) : Importer(plan_.signature).value(node));
    }

    void add_parameter(const lang::Node &node) {
        const lang::Parameter &parameter = *node->parameter;
        bool reads_buffer = node->op == Op::CallBuffer;
        if (reads_buffer ? !parameter.is_embedded : node->type == handle_type)
            refuse(ErrorKind::Schedule, func_.source->schedule.memoize_where,
                   fmt::format("{} cannot be memoized: it depends on {}, whose contents no key can stand for.",
                               func_.name, parameter.name),
                   "Wrap that use in memoize_tag(value, keys...), with keys that change whenever the contents do.");
        if (!reads_buffer) return add(node);
        int argument = plan_.signature.argument_of(parameter);
        auto is_input = [&](const Instance &instance) { return instance.func->argument == argument; };
        const Instance *input = &*llvm::find_if(plan_.instances, is_input);
        auto digest = llvm::find_if(plan_.digests, [&](const auto &entry) { return entry.first == input; });
        if (digest == plan_.digests.end())
            digest = plan_.digests.emplace(digest, input, plan_.arena.new_symbol(parameter.name + ".hash", int64_type));
        key_.insert(digest->second->expr);
    }

    Plan &plan_;
    const Func &func_;
    llvm::SetVector<Expr> key_;
    llvm::SetVector<const lang::Function *> functions_;
};

bool overshoots(const Level *loop) {
    return loop->nest->overshoots || llvm::any_of(loop->members, [](const Nest *nest) { return nest->overshoots; });
}

/// A consumer that rounds up asks for points that nothing needs, and Funcs computed further out have no values for
/// those. So the key says which part of the region is needed, and so right.
void add_needed_part(Plan &plan, Regions &regions, Instance &instance) {
    const std::vector<Level *> loops = levels_between(instance.compute, &plan.root());
    if (llvm::none_of(loops, overshoots)) return;
    Region part = instance.region;
    for (const Level *loop : loops) {
        if (loop->parent->computed.empty()) continue;
        const Region &needed = regions.required(instance, *loop->parent);
        part.used = both(part.used, needed.used);
        for (auto [range, limit] : llvm::zip_equal(part.dimensions, needed.dimensions))
            if (limit.bounded()) range = {max(range.min, limit.min), min(range.max, limit.max)};
    }
    instance.memo_key.push_back(select(part.used, plan.arena.index(1), plan.arena.index(0)));
    for (const Interval &range : part.dimensions)
        instance.memo_key.insert(instance.memo_key.end(), {range.min, range.max});
}

} // namespace

void find_memo_keys(Plan &plan, Regions &regions) {
    for (Instance &instance : plan.instances) {
        const Func &func = *instance.func;
        if (func.is_input() || !func.source->schedule.is_memoized) continue;
        auto reject = [&](const std::string &reason, const std::string &remedy) {
            refuse(ErrorKind::Schedule, func.source->schedule.memoize_where,
                   fmt::format("{} cannot be memoized: {}.", func.name, reason), remedy);
        };
        if (instance.store != instance.compute || llvm::any_of(instance.folds, [](Expr fold) { return bool(fold); }))
            reject("its storage is folded, or outside the level where it is computed",
                   "Store it where it is computed.");
        instance.memo_key = KeyFinder(plan, func).run();
        add_needed_part(plan, regions, instance);
    }
}

} // namespace heddle::plan
