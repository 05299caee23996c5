#include "plan/program.h"

#include "arith/build.h"
#include "arith/prover.h"
#include "ir/walk.h"
#include "lang/random.h"
#include "lang/reduction.h"
#include "plan/effects.h"
#include "plan/import.h"
#include "plan/pairing.h"
#include "plan/secure_coordinates.h"
#include "plan/skipping.h"
#include "plan/specializations.h"
#include "plan/undefined.h"
#include "support/default_location.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

class ProgramImporter {
public:
    ProgramImporter(const Request &request, Signature &signature)
        : request_(request), signature_(signature), arena_(signature.arena()) {}

    Program run(const std::vector<const lang::Function *> &functions) {
        for (const auto &input : request_.inputs) {
            if (!input->is_buffer) continue;
            Func func{.id = int(program_.funcs.size()), .name = input->name, .types = {input->type}};
            func.dimensions = input->dimensions.size();
            func.argument = signature_.argument_of(*input);
            func.tracing = traced(input->tracing);
            ids_[input.get()] = func.id;
            program_.funcs.push_back(std::move(func));
        }
        for (const lang::Function *function : functions)
            if (function->extern_side)
                for (const auto &callee : lang::callees_of(*function))
                    read_by_externs_.insert(lang::resolve_call(*function, *callee));
        for (const lang::Function *function : functions) add(*function);
        find_partners(program_);
        find_conditional_uses(program_);
        secure_coordinates(program_);
        for (Func &func : program_.funcs)
            for (Stage &stage : func.stages)
                if (!func.is_inlined) find_calls(stage);
        return std::move(program_);
    }

private:
    lang::Tracing traced(lang::Tracing own) const {
        own.loads |= request_.tracing.loads;
        own.stores |= request_.tracing.stores;
        own.realizations |= request_.tracing.realizations;
        return own;
    }

    Expr variable(std::vector<const Symbol *> &symbols, size_t position, const char *prefix) {
        while (symbols.size() <= position)
            symbols.push_back(
                arena_.new_symbol(prefix + std::to_string(symbols.size()), index_type, Range::of(int32_type)));
        return symbols[position]->expr;
    }

    void add(const lang::Function &function) {
        if (function.stages.empty())
            refuse(ErrorKind::Definition, function.where, fmt::format("Func {} has no definition.", function.name),
                   "Define it before compiling the pipeline.");
        Func func{
            .id = int(program_.funcs.size()), .name = function.name, .source = &function, .types = function.types};
        func.dimensions = function.variables.size();
        if (llvm::any_of(request_.outputs, [&](const auto &output) { return output.get() == &function; }))
            func.argument = signature_.argument_of(*function.output_buffers[0]);
        const auto &level = function.schedule.compute;
        bool needs_storage = func.is_output() || function.stages.size() > 1 || func.is_extern() ||
                             function.schedule.transfer || read_by_externs_.contains(&function);
        func.is_inlined = !needs_storage && (!level || level->kind == lang::Level::Kind::Inline);
        func.tracing = traced(function.tracing);
        func.ring = import_size(function.schedule.ring, fmt::format("{}.ring_buffer() has the extent", function.name),
                                function.schedule.ring_where);
        for (size_t d = 0; d < func.dimensions; d++) {
            variable(program_.variables, d, "v");
            func.shapes.push_back(import_shape(function, d));
        }
        for (size_t number = 0; number < function.stages.size(); number++) add_stages(func, number);
        ids_[&function] = func.id;
        program_.funcs.push_back(std::move(func));
    }

    void add_stages(Func &func, size_t number) {
        const lang::Definition &definition = func.source->stages[number];
        Stage general = import_stage(func, definition, number);
        if (!func.is_inlined) {
            func.has_gaps |= drop_undefined_stores(general, func.id);
            extract_effects(general, func.id);
        }
        if (number == 0) func.pure_values = general.values;
        for (const Branch &branch : branches_of(definition, general.name, signature_)) {
            Stage stage = general;
            stage.taken = branch.taken;
            if (branch.specialization) {
                lang::Definition &source = program_.specialized.emplace_back(definition);
                source.schedule = branch.specialization->schedule;
                stage.source = &source;
            }
            import_factors(stage);
            simplify_for_branch(stage);
            func.stages.push_back(std::move(stage));
        }
    }

    /// A size that is not a constant is checked on entry.
    Expr import_size(const lang::Node &node, const std::string &what, SourceLocation where) {
        if (!node) return {};
        Expr size = Importer(signature_).index(node);
        signature_.require(le(1, size), ErrorKind::Schedule, where, {what + " ", ".\n  It must be at least 1."},
                           {size});
        return max(size, 1);
    }

    Shape import_shape(const lang::Function &function, size_t d) {
        const lang::DimensionSchedule &given = function.schedule.dimensions[d];
        auto size = [&](const lang::Node &node) {
            return import_size(
                node, fmt::format("the schedule of {} gives {} the size", function.name, function.variables[d]),
                given.where);
        };
        Shape shape{.extent = given.bound_min ? Expr() : size(given.bound_extent),
                    .bounds_modulus = size(given.bounds_modulus),
                    .extent_modulus = size(given.extent_modulus),
                    .storage_extent = size(given.storage_extent),
                    .fold = size(given.fold)};
        Importer importer(signature_);
        if (given.bounds_modulus) shape.bounds_remainder = importer.index(given.bounds_remainder);
        if (given.bound_min)
            shape.bound = {importer.index(given.bound_min),
                           importer.index(given.bound_min) + importer.index(given.bound_extent) - 1};
        return shape;
    }

    Expr inline_call(const Func &callee, int element, llvm::ArrayRef<Expr> coordinates) {
        Expr &result = inlined_[call(arena_, callee.id, element, callee.types[element], coordinates)];
        if (result) return result;
        Bindings bindings;
        for (size_t d = 0; d < coordinates.size(); d++)
            if (coordinates[d] != program_.variables[d]->expr) bindings[program_.variables[d]] = coordinates[d];
        return result = substitution(std::move(bindings))(callee.pure_values[element]);
    }

    int place_of(const lang::Function &function) {
        if (places_.empty()) {
            std::vector<const lang::Function *> outputs;
            outputs.reserve(request_.outputs.size());
            for (const auto &output : request_.outputs) outputs.push_back(output.get());
            places_ = lang::number_functions(outputs);
        }
        return places_.at(&function);
    }

    Stage import_stage(const Func &func, const lang::Definition &definition, size_t number) {
        const DefaultLocation at_definition(definition.where);
        const lang::Function &function = *func.source;
        Stage stage{&definition, number == 0 ? func.name : fmt::format("{}.update({})", func.name, number - 1)};
        std::vector<const Symbol *> placeholders;
        std::vector<lang::Node> expansions;
        std::optional<Importer> importer;
        auto resolve = [&](const lang::Node &node, llvm::ArrayRef<Expr> operands) {
            int element = int(node->value);
            switch (node->op) {
            case Op::Var: {
                size_t position = llvm::find(function.variables, node->name) - function.variables.begin();
                return cast(int32_type, program_.variables.at(position)->expr);
            }
            case Op::RVar: return cast(int32_type, variable(program_.reduction_variables, node->value, "r"));
            case Op::Placeholder: return placeholders.at(node->value)->expr;
            case Op::Random:
                expansions.push_back(lang::expand_random(node, place_of(function)));
                return importer->value(lang::Node(expansions.back()));
            case Op::Extern:
                signature_.declare_external(node->operands[0]->name, definition.where);
                return opaque(arena_, Op::Extern, node->type, operands, node->value);
            case Op::CallSelf: return call(arena_, func.id, element, node->type, operands);
            case Op::CallBuffer:
                signature_.argument_of(*node->parameter);
                return call(arena_, ids_.at(node->parameter.get()), 0, node->type, operands);
            default: break;
            }
            const Func &callee = program_.funcs[ids_.at(lang::resolve_call(function, *node->function))];
            return callee.is_inlined ? inline_call(callee, element, operands)
                                     : call(arena_, callee.id, element, node->type, operands);
        };
        importer.emplace(signature_, resolve, request_.strict_float);

        for (const lang::Node &coordinate : definition.coordinates) {
            stage.coordinates.push_back(importer->index(coordinate));
            stage.is_pure.push_back(coordinate->op == Op::Var);
        }
        if (func.is_extern()) stage.external = import_extern(function, *importer);
        for (const lang::Node &value : definition.values)
            stage.values.push_back(func.is_extern() ? zero_of(arena_, value->type) : importer->value(value));
        for (const lang::PointStore &written : definition.earlier_stores) {
            PointStore &store = stage.earlier_stores.emplace_back();
            for (const lang::Node &coordinate : written.coordinates)
                store.coordinates.push_back(importer->index(coordinate));
            for (const lang::Node &value : written.values) store.values.push_back(importer->value(value));
        }
        stage.data_condition = arena_.boolean(true);
        if (definition.predicate) {
            for (Expr part : conjuncts(importer->value(definition.predicate))) {
                if (part->varies_in_time || part.op() == Op::Undef)
                    stage.data_condition = part.op() == Op::Undef ? part : both(stage.data_condition, part);
                else
                    stage.conditions.push_back(part);
            }
        }
        stage.definition = number;
        if (!definition.domain) return stage;

        Importer bounds(signature_);
        for (const lang::DomainVariable &each : definition.domain->variables) {
            variable(program_.reduction_variables, stage.domain.size(), "r");
            Expr first = bounds.index(each.min);
            stage.domain.push_back({first, first + bounds.index(each.extent) - 1});
        }
        if (std::optional<lang::Reduction> found = lang::match_reduction(definition)) {
            for (const char *name : {"earlier", "later"})
                for (Type type : func.types) placeholders.push_back(arena_.new_symbol(name, type));
            stage.reduction = import_reduction(*found, *importer, placeholders);
        }
        return stage;
    }

    ExternCall import_extern(const lang::Function &function, Importer &importer) {
        const std::vector<lang::Node> &operands = function.stages[0].values[0]->operands;
        ExternCall call{importer.value(operands[0]), {}, *function.extern_side};
        signature_.declare_external(operands[0]->name, function.where);
        for (const lang::Node &operand : llvm::drop_begin(operands)) {
            bool is_buffer = operand->op == Op::Call || operand->op == Op::CallBuffer;
            ExternCall::Argument &argument = call.arguments.emplace_back();
            argument.value = is_buffer ? importer.value(operand) : Importer(signature_).value(operand);
            for (size_t d = 0; operand->op == Op::CallBuffer && d < operand->operands.size(); d++)
                for (Op field : {Op::BufferMin, Op::BufferExtent, Op::BufferStride})
                    argument.shape.push_back(signature_.field_of(*operand->parameter, field, int(d)));
        }
        return call;
    }

    void import_factors(Stage &stage) {
        for (const auto &step : stage.source->schedule.steps) {
            const auto *split = std::get_if<lang::Split>(&step);
            Expr factor = split ? Importer(signature_).index(split->factor) : arena_.index(1);
            if (factor->range.min < 1)
                signature_.require(
                    either(negate(stage.taken), le(1, factor)), ErrorKind::Schedule, split->where,
                    {fmt::format("{} is split by ", stage.name), ".\n  A split factor must be at least 1."}, {factor});
            stage.factors.push_back(max(factor, 1));
        }
    }

    static Reduction import_reduction(const lang::Reduction &found, Importer &importer,
                                      llvm::ArrayRef<const Symbol *> placeholders) {
        size_t count = found.operands.size();
        Reduction reduction{.earlier = placeholders.take_front(count),
                            .later = placeholders.drop_front(count),
                            .commutative = found.commutative,
                            .key = found.key};
        for (size_t i = 0; i < count; i++) {
            reduction.operands.push_back(importer.value(found.operands[i]));
            reduction.combined.push_back(importer.value(found.combined[i]));
            reduction.identities.push_back(importer.value(found.identities[i]));
        }
        if (found.key >= 0) {
            // An element that follows the key shows which side won, once the two sides are told apart.
            size_t follower = found.key == 0 ? 1 : 0;
            Expr chosen = reduction.combined.at(follower);
            Expr one = constant_like(chosen, 1);
            chosen = substitution(
                {{reduction.earlier[follower], constant_like(chosen, 0)}, {reduction.later[follower], one}})(chosen);
            reduction.takes_later = chosen.op() != Op::Select ? eq(chosen, one)
                                    : chosen[1] == one        ? chosen[0]
                                                              : negate(chosen[0]);
        }
        return reduction;
    }

    static void find_calls(Stage &stage) {
        std::vector<Expr> all;
        for (const Expr *e : stage.results()) all.push_back(*e);
        for (const Expr *e : stage.stored_coordinates()) all.push_back(*e);
        stage.calls = find_all(all, Op::Call);
    }

    const Request &request_;
    Signature &signature_;
    Arena &arena_;
    Program program_;
    llvm::DenseMap<const void *, int> ids_;
    llvm::DenseMap<Expr, Expr> inlined_;
    llvm::DenseSet<const lang::Function *> read_by_externs_;
    std::unordered_map<const lang::Function *, int> places_;
};

} // namespace

std::vector<Expr *> Stage::results() {
    std::vector<Expr *> all;
    auto add = [&](std::vector<Expr> &list) { llvm::append_range(all, llvm::make_pointer_range(list)); };
    add(values);
    for (PointStore &store : earlier_stores) add(store.values);
    all.push_back(&data_condition);
    add(early_effects);
    add(effects);
    // A regrouped reduction reads its operands, which the values may have folded away.
    if (reduction) add(reduction->operands);
    if (external)
        for (ExternCall::Argument &argument : external->arguments) all.push_back(&argument.value);
    return all;
}

std::vector<Expr *> Stage::stored_coordinates() {
    std::vector<Expr *> all;
    llvm::append_range(all, llvm::make_pointer_range(coordinates));
    for (PointStore &store : earlier_stores) llvm::append_range(all, llvm::make_pointer_range(store.coordinates));
    return all;
}

Program import_program(const Request &request, const std::vector<const lang::Function *> &functions,
                       Signature &signature) {
    return ProgramImporter(request, signature).run(functions);
}

} // namespace heddle::plan
