#include "lower/tracing.h"

#include "arith/build.h"
#include "ir/walk.h"
#include "plan/extern_stage.h"
#include "support/diagnostics.h"

#include <heddle/trace.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;
using plan::Instance;

namespace {

bool is_traced(const plan::Func &func) {
    return !func.is_inlined && (func.tracing.loads || func.tracing.stores || func.tracing.realizations);
}

} // namespace

Tracer::Tracer(plan::Plan &plan) : plan_(plan) {
    auto new_id = [&](const std::string &name) { return plan.arena.new_symbol(name, int32_type); };
    if (plan.request.tracing.pipeline || llvm::any_of(plan.program.funcs, is_traced))
        pipeline_id_ = new_id("pipeline.id");
    for (const Instance &instance : plan.instances) {
        const std::string &name = instance.func->name;
        if (instance.func->tracing.realizations && !instance.func->is_input())
            ids_[&instance] = {new_id(name + ".realization"), new_id(name + ".production"),
                               new_id(name + ".consumption")};
    }
}

Invoke Tracer::event(int code, const std::string &name, Expr parent, llvm::ArrayRef<Expr> coordinates, Expr value,
                     int64_t element, const std::string &tag) {
    Arena &arena = plan_.arena;
    Invoke invoke{"heddle_rt_trace",
                  {arena.text(name), arena.text(tag), arena.index(code), parent, arena.index(element),
                   value ? plan::type_word(value.type(), arena) : arena.index(0), value ? value : arena.index(0),
                   arena.index(int64_t(coordinates.size()))}};
    invoke.only_observes = true;
    llvm::append_range(invoke.words, coordinates);
    return invoke;
}

/// Another thread's ids are out of scope, so an async Func's events are inside the pipeline's.
Expr Tracer::id_of(const Instance &instance, const Symbol *Ids::*which) const {
    auto found = ids_.find(&instance);
    bool is_known = found != ids_.end() && (!instance.async || which == &Ids::production);
    return (is_known ? found->second.*which : pipeline_id_)->expr;
}

Stmt Tracer::span(int code, const Instance &instance, const plan::Region &region, Expr parent, const Symbol *id,
                  Stmt body) {
    std::vector<Expr> shape;
    for (const Interval &range : region.dimensions)
        llvm::append_values(shape, range.min, select(region.used, range.max - range.min + 1, plan_.arena.index(0)));
    Invoke begin = event(code, instance.func->name, parent, shape);
    begin.results = {id};
    begin.rest = block({std::move(body), make(event(code + 1, instance.func->name, id->expr, shape))});
    return make(std::move(begin));
}

Stmt Tracer::pipeline(Stmt body) {
    if (!pipeline_id_) return body;
    Arena &arena = plan_.arena;
    const std::string &name = plan_.request.name;
    std::vector<Stmt> steps;
    auto add_tag = [&](const plan::Func &func, const std::string &tag) {
        steps.push_back(make(event(halide_trace_tag, func.name, pipeline_id_->expr, {}, {}, 0, tag)));
    };
    llvm::DenseSet<const plan::Func *> described;
    for (const Instance &instance : llvm::reverse(plan_.instances)) {
        const plan::Func &func = *instance.func;
        if (!is_traced(func) || !described.insert(&func).second) continue;
        // The form in which Halide's trace tools expect a Func's types and shape.
        std::string types = fmt::format("func_type_and_dim: {}", func.types.size());
        for (Type type : func.types)
            types += fmt::format(" {} {} 1", plan::type_word(type, arena)->value % 256, type.bits);
        Invoke tag{
            "heddle_rt_trace_shape",
            {arena.text(func.name), arena.text(types), pipeline_id_->expr, arena.index(int64_t(func.dimensions))}};
        for (const Interval &range : instance.whole.dimensions)
            llvm::append_values(tag.words, range.min, range.max - range.min + 1);
        steps.push_back(make(std::move(tag)));
    }
    for (const plan::Func &func : plan_.program.funcs)
        for (const std::string &tag : func.tracing.tags) add_tag(func, tag);
    llvm::append_values(steps, body, make(event(halide_trace_end_pipeline, name, pipeline_id_->expr)));
    Invoke begin = event(halide_trace_begin_pipeline, name, arena.index(0));
    begin.results = {pipeline_id_};
    begin.rest = block(std::move(steps));
    return make(std::move(begin));
}

Stmt Tracer::realization(const Instance &instance, Stmt body) {
    if (!ids_.contains(&instance)) return body;
    return span(halide_trace_begin_realization, instance, instance.allocated, pipeline_id_->expr,
                ids_[&instance].realization, std::move(body));
}

Stmt Tracer::production(const Instance &instance, Stmt body) {
    if (!ids_.contains(&instance)) return body;
    return span(halide_trace_produce, instance, instance.region, id_of(instance, &Ids::realization),
                ids_[&instance].production, std::move(body));
}

Stmt Tracer::consumption(const Instance &instance, Stmt body) {
    if (!ids_.contains(&instance) || instance.consumers.empty()) return body;
    return span(halide_trace_consume, instance, instance.region, id_of(instance, &Ids::realization),
                ids_[&instance].consumption, std::move(body));
}

Stmt Tracer::loads(const plan::Nest &nest, Flattener &flatten, bool early) {
    if (!pipeline_id_) return nullptr;
    const plan::Stage &stage = *nest.stage;
    std::vector<Expr> first = stage.early_effects;
    first.push_back(stage.data_condition);
    first = find_all(first, Op::Call);
    std::vector<Stmt> events;
    for (Expr call : stage.calls) {
        const Instance &source = *nest.producers.at(call->callee);
        bool is_own = &source == nest.instance;
        // A regrouped reduction keeps its running value in registers, and undef keeps an element by not storing it.
        bool is_kept = is_own && (nest.regrouping || (source.func->has_gaps && llvm::is_contained(stage.values, call)));
        if (!source.func->tracing.loads || llvm::is_contained(first, call) != early || is_kept) continue;
        std::vector<Expr> coordinates;
        for (Expr coordinate : call->operands) coordinates.push_back(flatten(coordinate));
        events.push_back(make(event(halide_trace_load, source.func->name,
                                    id_of(source, is_own ? &Ids::production : &Ids::consumption), coordinates,
                                    flatten(call), call->value)));
    }
    return block(std::move(events));
}

Stmt Tracer::stores(const plan::Nest &nest, Flattener &flatten, llvm::ArrayRef<Expr> coordinates,
                    llvm::ArrayRef<Expr> values) {
    const plan::Func &func = *nest.instance->func;
    if (!func.tracing.stores) return nullptr;
    std::vector<Expr> place;
    for (Expr coordinate : coordinates) place.push_back(flatten(coordinate));
    std::vector<Stmt> events;
    for (const auto &[element, value] : llvm::enumerate(values))
        if (!func.has_gaps || flatten(value) != flatten.stored_value(int(element)))
            events.push_back(make(event(halide_trace_store, func.name, id_of(*nest.instance, &Ids::production), place,
                                        flatten(value), int64_t(element))));
    return block(std::move(events));
}

} // namespace heddle::lower
