// The outputs are compared first. Only if one is wrong does the pipeline run again, to find the first Func that is:
// with its stores traced, or where kernels rule that out, with each compute_root Func as an output of its own.
#include <heddle/check_schedule.h>

#include "driver/expectation.h"
#include "driver/pipeline_state.h"
#include "driver/realize.h"
#include "driver/shapes.h"
#include "lang/handles.h"
#include "lang/walk.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace heddle {

namespace {

using driver::Expectation;
using Difference = Expectation::Difference;
using Functions = std::vector<const lang::Function *>;

/// Fused multiply-adds would flip the rounding of integer outputs, which is no fault of a schedule.
Target target_to_check(const Target &target, SourceLocation where) {
    const Target known = target.has_unknowns() ? get_jit_target_from_environment(where) : target;
    return known.has_feature(Target::FastMath) ? known : known.with_feature(Target::StrictFloat);
}

/// Compiles apart from the pipeline's own cache, where it would become the target that realize() last used.
std::shared_ptr<const driver::Realizer> compile(const Pipeline &pipeline, const Target &target, SourceLocation where) {
    return driver::Cache().get(pipeline, target, 0, where);
}

JITHandlers throwing_handlers(const Pipeline &pipeline, SourceLocation where) {
    JITHandlers handlers = driver::PipelineState::of(pipeline, where).handlers;
    handlers.custom_error = nullptr;
    return handlers;
}

struct StoreWatcher : JITUserContext {
    std::mutex mutex;
    std::map<std::string, Expectation *, std::less<>> by_name;

    static int32_t on_event(JITUserContext *context, const halide_trace_event_t *event) {
        auto &self = *static_cast<StoreWatcher *>(context);
        const auto found = self.by_name.find(event->func);
        if (event->event != halide_trace_store || found == self.by_name.end()) return 0;
        const std::lock_guard lock(self.mutex);
        const int lanes = event->type.lanes;
        reference::Point point(event->dimensions / lanes);
        for (int lane = 0; lane < lanes; lane++) {
            for (auto [d, coordinate] : llvm::enumerate(point)) coordinate = event->coordinates[d * lanes + lane];
            found->second->observe(point, event->value_index,
                                   static_cast<const std::byte *>(event->value) +
                                       ptrdiff_t{lane} * event->type.bytes());
        }
        return 0;
    }
};

class Check {
public:
    Check(const Pipeline &pipeline, const Target &target, const Tolerance &tolerance, SourceLocation where)
        : pipeline_(pipeline), target_(target_to_check(target, where)), tolerance_(tolerance), where_(where),
          code_(compile(pipeline, target_, where)), outputs_(functions_of(pipeline)), evaluator_(outputs_) {
        if (!(tolerance.absolute >= 0 && tolerance.relative.value_or(0) >= 0))
            refuse(ErrorKind::Argument, where, "A Tolerance cannot be negative or NaN.", "Give 0 or more.");
    }

    void with_sizes(const std::vector<int32_t> &sizes) {
        auto realize = [&](const driver::Realizer &code, const JITUserContext *user) {
            driver::CallContext context(user, throwing_handlers(pipeline_, where_));
            return driver::realize_sizes(code, pipeline_.outputs(), context, sizes, where_);
        };
        std::vector<Runtime::Buffer<>> results;
        for (Buffer<> &buffer : realize(*code_, nullptr)) results.push_back(*buffer.get());
        compare(expect(results), results,
                [&](const driver::Realizer &code, const JITUserContext *user) { realize(code, user); });
    }

    void with_buffers(const std::vector<halide_buffer_t *> &raw) {
        auto run = [&](const driver::Realizer &code, const JITUserContext *user) {
            driver::CallContext context(user, throwing_handlers(pipeline_, where_));
            driver::realize_into(code, context, raw, where_);
        };
        std::vector<Runtime::Buffer<>> results, before;
        for (halide_buffer_t *buffer : raw) {
            if (!buffer || buffer->is_bounds_query()) {
                refuse(ErrorKind::Argument, where_, "check_schedule() was given an output buffer that has no memory.",
                       "Allocate it, or pass sizes.");
            }
            before.push_back(results.emplace_back(*buffer).copy());
        }
        // An output may be an input too, so it is put back before the evaluator, or another run, reads it.
        auto restore = [&] {
            for (auto [result, original] : llvm::zip(results, before)) result.copy_from(original);
        };
        run(*code_, nullptr);
        std::vector<Runtime::Buffer<>> computed;
        for (const Runtime::Buffer<> &result : results) computed.push_back(result.copy());
        restore();
        compare(expect(results), computed, [&](const driver::Realizer &code, const JITUserContext *user) {
            run(code, user);
            restore();
        });
        for (auto [result, value] : llvm::zip(results, computed)) result.copy_from(value);
    }

private:
    using Rerun = llvm::function_ref<void(const driver::Realizer &, const JITUserContext *)>;

    static Functions functions_of(const Pipeline &pipeline) {
        Functions functions;
        for (const Func &output : pipeline.outputs()) functions.push_back(lang::Handles::function(output).get());
        return functions;
    }

    std::vector<Expectation> expect(const std::vector<Runtime::Buffer<>> &buffers) {
        for (auto [parameter, buffer] : llvm::zip(code_->outputs, buffers)) evaluator_.bind(*parameter, buffer);
        std::vector<Expectation> expectations;
        size_t next = 0;
        for (const lang::Function *output : outputs_) {
            expectations.emplace_back(evaluator_, *output, driver::points_of(buffers[next]), tolerance_);
            next += output->types.size();
        }
        return expectations;
    }

    void compare(std::vector<Expectation> expectations, const std::vector<Runtime::Buffer<>> &results, Rerun rerun) {
        size_t next = 0;
        for (Expectation &expectation : expectations) {
            for (size_t i = 0; i < expectation.function().types.size(); i++) expectation.observe(i, results[next++]);
            if (const std::optional<Difference> wrong = expectation.first_difference())
                report(find_cause(expectation.function(), rerun).value_or(*wrong), *wrong);
        }
    }

    std::optional<Difference> find_cause(const lang::Function &output, Rerun rerun) {
        Functions producers = lang::reachable_functions({&output});
        llvm::erase(producers, &output);
        std::vector<Expectation> expectations;
        for (const lang::Function *producer : producers)
            expectations.emplace_back(evaluator_, *producer, evaluator_.points_evaluated(*producer), tolerance_);
        if (!watch_stores(expectations, rerun)) llvm::for_each(expectations, [&](auto &each) { realize_alone(each); });
        for (const Expectation &expectation : expectations)
            if (std::optional<Difference> wrong = expectation.first_difference()) return wrong;
        return {};
    }

    bool watch_stores(std::vector<Expectation> &expectations, Rerun rerun) {
        StoreWatcher watcher;
        watcher.handlers.custom_trace = StoreWatcher::on_event;
        watcher.handlers.custom_print = [](JITUserContext *, const char *) {};
        for (Expectation &each : expectations) watcher.by_name[each.function().name] = &each;
        try {
            const Tentative tentative;
            rerun(*compile(pipeline_, target_.with_feature(Target::TraceStores), where_), &watcher);
            return true;
        } catch (const CompileError &) {
            return false;
        }
    }

    /// Does nothing for a Func that cannot be an output as it is scheduled.
    void realize_alone(Expectation &expectation) {
        const lang::Function &function = expectation.function();
        const auto &level = function.schedule.compute;
        if (!level || level->kind != lang::Level::Kind::Root || expectation.points().empty()) return;
        driver::Shape shape;
        for (size_t d = 0; d < function.variables.size(); d++) {
            const auto [low, high] =
                std::ranges::minmax(expectation.points(), {}, [&](const reference::Point &point) { return point[d]; });
            shape.emplace_back(low[d], high[d] - low[d] + 1, 0);
        }
        try {
            const Tentative tentative;
            const auto code = compile(Pipeline(handle_of(function)), target_, where_);
            driver::CallContext context(nullptr, throwing_handlers(pipeline_, where_));
            std::vector<Runtime::Buffer<>> buffers;
            buffers.reserve(function.types.size());
            std::vector<halide_buffer_t *> raw;
            for (const ir::Type type : function.types)
                raw.push_back(buffers.emplace_back(lang::to_public(type), nullptr, shape).raw_buffer());
            driver::realize_into(*code, context, raw, where_); // A bounds query: updates and tails may store further.
            for (Runtime::Buffer<> &buffer : buffers) buffer.allocate();
            driver::realize_into(*code, context, raw, where_);
            for (const auto [element, buffer] : llvm::enumerate(buffers)) expectation.observe(element, buffer);
        } catch (const Error &) {
            return;
        }
    }

    /// Borrowed: the pipeline keeps it alive.
    static Func handle_of(const lang::Function &function) {
        return lang::Handles::func({std::shared_ptr<void>(), const_cast<lang::Function *>(&function)});
    }

    std::string remedy_for(const lang::Function &function) const {
        auto any_stage = [&](bool lang::StageSchedule::*flag) {
            return llvm::any_of(function.stages, [&](const lang::Definition &stage) { return stage.schedule.*flag; });
        };
        if (any_stage(&lang::StageSchedule::allow_race_conditions))
            return "Its schedule has allow_race_conditions(). Remove that, and use rfactor() or a serial RVar.";
        if (any_stage(&lang::StageSchedule::override_associativity_test))
            return "Its schedule has atomic(true), which lets its points run in any order. Keep its RVars serial.";
        if (evaluator_.overflowed())
            return "int32 arithmetic overflowed on these inputs, which is undefined. Use uint32 or int64 there.";
        return "If that is only rounding, of a math function or a regrouped sum, pass a larger Tolerance. Otherwise "
               "look for an unsafe_promise_clamped that is broken; without one, this is a fault in Heddle.";
    }

    [[noreturn]] void report(const Difference &cause, const Difference &effect) const {
        std::string message =
            fmt::format("{}. Of its {} values that were checked, {} differ.", cause.text, cause.checked, cause.wrong);
        if (cause.function != effect.function) message += fmt::format(" In the output, {}.", effect.text);
        throw ScheduleMismatch(message + "\n  " + remedy_for(*cause.function),
                               cause.function->stages.back().where.file ? cause.function->stages.back().where : where_,
                               cause.function->name, cause.point);
    }

    const Pipeline &pipeline_;
    Target target_;
    Tolerance tolerance_;
    SourceLocation where_;
    std::shared_ptr<const driver::Realizer> code_;
    Functions outputs_;
    reference::Evaluator evaluator_;
};

} // namespace

void check_schedule(const Pipeline &pipeline, const std::vector<int32_t> &sizes, const Target &target,
                    const Tolerance &tolerance, SourceLocation where) {
    Check(pipeline, target, tolerance, where).with_sizes(sizes);
}

void check_schedule(const Pipeline &pipeline, const RealizationArg &outputs, const Target &target,
                    const Tolerance &tolerance, SourceLocation where) {
    Check(pipeline, target, tolerance, where).with_buffers(outputs.buffers);
}

} // namespace heddle
