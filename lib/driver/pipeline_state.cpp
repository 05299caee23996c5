// Makes Pipelines, and changes their settings.
#include "driver/pipeline_state.h"

#include "driver/cache.h"
#include "lang/checks.h"
#include "lang/revision.h"
#include "lang/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle {

using driver::PipelineState;

namespace {

std::shared_ptr<PipelineState> make_state(std::shared_ptr<driver::Cache> cache = std::make_shared<driver::Cache>()) {
    auto state = std::make_shared<PipelineState>();
    state->cache = std::move(cache);
    return state;
}

std::shared_ptr<PipelineState> own_state(const Func &func) {
    lang::Function &function = *lang::Handles::function(func);
    const std::lock_guard lock(driver::function_mutex);
    if (!function.compiled) function.compiled = make_state();
    return std::static_pointer_cast<PipelineState>(function.compiled);
}

/// The state of a Pipeline whose code is about to differ from that of its outputs alone.
PipelineState &changing(const Pipeline &pipeline, SourceLocation where) {
    PipelineState &state = PipelineState::of(pipeline, where);
    state.cache = std::make_shared<driver::Cache>();
    state.revision = lang::next_revision();
    return state;
}

bool leads_to(const JITExtern &external, const PipelineState &goal) {
    if (!external.pipeline().defined()) return false;
    const PipelineState &state = PipelineState::of(external.pipeline(), {});
    return &state == &goal ||
           llvm::any_of(state.externs, [&](const auto &entry) { return leads_to(entry.second, goal); });
}

bool varies(const lang::Node &node) {
    using enum ir::Op;
    return llvm::is_contained({Var, RVar, Placeholder, Call, CallBuffer, Random}, node->op);
}

} // namespace

PipelineState &PipelineState::of(const Pipeline &pipeline, SourceLocation where) {
    if (!pipeline.defined()) {
        refuse(ErrorKind::Definition, where, "The Pipeline has no output.", "Construct it from one or more Funcs.");
    }
    return *pipeline.state_;
}

lang::Function PipelineState::requirements_as_function() const {
    lang::Function function;
    function.stages.emplace_back().values = requirements;
    return function;
}

uint64_t driver::revision_of(const Pipeline &pipeline) {
    const PipelineState &state = PipelineState::of(pipeline, {});
    const lang::Function requirements = state.requirements_as_function();
    std::vector<const lang::Function *> functions{&requirements};
    for (const Func &output : pipeline.outputs()) functions.push_back(lang::Handles::function(output).get());
    uint64_t newest = std::max(state.revision, lang::pipeline_revision(functions));
    for (const auto &[name, external] : state.externs) {
        if (external.pipeline().defined()) newest = std::max(newest, revision_of(external.pipeline()));
    }
    return newest;
}

Pipeline::Pipeline(const Func &output) : Pipeline(std::vector<Func>{output}) {}

Pipeline::Pipeline(const std::vector<Func> &outputs)
    : outputs_(outputs), state_(outputs.size() == 1 ? make_state(own_state(outputs[0])->cache) : make_state()) {}

Pipeline Pipeline::of(const Func &func) {
    Pipeline pipeline;
    pipeline.outputs_.push_back(func);
    pipeline.state_ = own_state(func);
    return pipeline;
}

std::vector<std::shared_ptr<lang::Function>>
driver::written_functions(const std::vector<std::shared_ptr<lang::Function>> &outputs, CalleeOrder order) {
    struct Step {
        std::shared_ptr<lang::Function> function;
        bool producers_are_done;
    };
    std::vector<Step> pending;
    for (const auto &output : llvm::reverse(outputs)) pending.push_back({output, false});
    llvm::DenseSet<const lang::Function *> entered;
    std::vector<std::shared_ptr<lang::Function>> functions;
    while (!pending.empty()) {
        const Step step = std::move(pending.back());
        pending.pop_back();
        if (step.producers_are_done) {
            functions.push_back(step.function);
        } else if (entered.insert(step.function.get()).second) {
            pending.push_back({step.function, true});
            auto callees = lang::callees_of(*step.function);
            if (order == CalleeOrder::ByName) std::ranges::sort(callees, {}, &lang::Function::name);
            for (auto &callee : llvm::reverse(callees)) pending.push_back({std::move(callee), false});
        }
    }
    return functions;
}

Func Pipeline::get_func(size_t index, Where where) const {
    std::vector<std::shared_ptr<lang::Function>> functions;
    functions.reserve(outputs_.size());
    for (const Func &output : outputs_) functions.push_back(lang::Handles::function(output));
    functions = driver::written_functions(functions, driver::CalleeOrder::ByName);
    if (index < functions.size()) return lang::Handles::func(functions[index]);
    refuse(ErrorKind::Argument, where,
           fmt::format("get_func({}) was called on a Pipeline of {}.", index, lang::count_of(functions.size(), "Func")),
           "They are counted from 0.");
}

void Pipeline::add_requirement(const Expr &condition, const std::vector<Expr> &message) {
    const SourceLocation where = lang::location_of(condition);
    lang::bool_node(condition, "add_requirement", where);
    std::vector<Expr> values{0};
    llvm::append_range(values, message);
    lang::Node requirement = lang::Handles::node(require(condition, values));
    if (const lang::Node varying = lang::find_node(requirement, varies)) {
        refuse(ErrorKind::Definition, where,
               fmt::format("A requirement cannot depend on {}.", lang::to_string(varying)),
               "Use only constants, Params and the shapes of buffers; or call require() in a Func.");
    }
    changing(*this, where).requirements.push_back(std::move(requirement));
}

void Pipeline::trace_pipeline(Where where) {
    changing(*this, where).traces_pipeline = true;
}

JITHandlers &Pipeline::jit_handlers(Where where) {
    return PipelineState::of(*this, where).handlers;
}

void Pipeline::set_jit_externs(const std::map<std::string, JITExtern> &externs, Where where) {
    for (const auto &[name, external] : externs) {
        if (!external.pipeline().defined() && !external.extern_c_function().address()) {
            refuse(ErrorKind::Argument, where, fmt::format("The JIT extern \"{}\" is null.", name),
                   "Give a C function, a Func or a Pipeline.");
        }
        if (leads_to(external, PipelineState::of(*this, where))) {
            refuse(ErrorKind::Argument, where,
                   fmt::format("Through the JIT extern \"{}\", the Pipeline would call itself.", name),
                   "For recursion, write a C function that realizes it.");
        }
    }
    changing(*this, where).externs = externs;
}

const std::map<std::string, JITExtern> &Pipeline::get_jit_externs(Where where) const {
    return PipelineState::of(*this, where).externs;
}

} // namespace heddle
