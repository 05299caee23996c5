#include "fuzz/check.h"

#include "driver/inspect.h"
#include "fuzz/build.h"
#include "fuzz/layout.h"
#include "fuzz/regions.h"
#include "lang/handles.h"
#include "support/guarded_buffer.h"
#include "support/reference.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <fmt/format.h>
#include <regex>

namespace heddle::fuzz {
namespace {

class RunBuffers {
public:
    std::vector<Buffer<>> inputs, outputs;

    RunBuffers(const Case &c, const Run &run, const Regions &regions)
        : side_(run.parameters[byte_parameter] % 3 == 0 ? test::Against::Start : test::Against::End) {
        for (int i = 0; i < std::ssize(c.inputs); i++) {
            const ir::Type type = c.inputs[i].type;
            const Layout layout = input_layout(run, i, regions.inputs[i]);
            const test::GuardedBuffer &input = make(input_memory_, type, layout);
            for (int64_t k = 0; k < layout.size; k++) {
                reference::store(sample(type, i, k), &input.storage()[k * type.bytes()]);
            }
            inputs.push_back(input.buffer());
        }
        for (int f = 0; f < std::ssize(c.funcs); f++) {
            for (int e = 0; c.funcs[f].is_output && e < c.funcs[f].tuple_size(); e++) {
                const Layout layout = output_layout(run, f, e, regions.funcs[f]);
                outputs.push_back(make(output_memory_, c.funcs[f].stages[0].values[e].type, layout).buffer());
            }
        }
    }

    bool canaries_are_whole() const {
        return std::ranges::all_of(output_memory_, &test::GuardedBuffer::canaries_are_whole);
    }

private:
    const test::GuardedBuffer &make(std::deque<test::GuardedBuffer> &owner, ir::Type type, const Layout &layout) const {
        test::Shape shape;
        for (size_t d = 0; d < layout.box.size(); d++) {
            shape.emplace_back(layout.box[d].min, layout.box[d].extent(), layout.strides[d]);
        }
        return owner.emplace_back(lang::to_public(type), shape, side_);
    }

    test::Against side_;
    std::deque<test::GuardedBuffer> input_memory_, output_memory_;
};

std::string as_condition(const test::Mismatch &mismatch) {
    const std::string element = fmt::format("out{}({})", mismatch.buffer, fmt::join(mismatch.point, ", "));
    if (!mismatch.expected.type.is_float()) return fmt::format("uint64_t({}) == {}u", element, mismatch.expected.bits);
    const auto real = static_cast<double>(reference::to_real(mismatch.expected));
    if (std::isnan(real)) return fmt::format("double({0}) != double({0})", element);
    if (std::isinf(real)) return fmt::format("double({}) == {} / 0.0", element, real < 0 ? -1 : 1);
    return fmt::format("double({}) == {:a}", element, real);
}

/// The sizes that the fuzzer does not choose, and so may be past a stated limit: the threads and storage of a Func
/// computed in another's blocks, how many partial results a reduction needs, and the extent that a guessed size
/// must hold. Nor does it know which reads fold away and leave nothing to prefetch, or what ends up inside the loops of
/// an async Func.
bool is_past_limit(const Case &c, const Error &error) {
    static const std::regex of_nested_func("threads (in a|per) block|bytes of shared memory|known to (be|have) at "
                                           "most|block of constant size|ran out of memory");
    static const std::regex of_any_func("partial results in registers|is too small: the extent|reads no storage|"
                                        "between the levels|RVar that is not serial");
    const auto is_nested = [](const Directive &directive) { return directive.verb == "compute_at"; };
    return (std::ranges::any_of(c.schedule, is_nested) && std::regex_search(error.what(), of_nested_func)) ||
           std::regex_search(error.what(), of_any_func);
}

Verdict judge(const Case &c, const Error &error) {
    if (error.kind() == ErrorKind::Internal) return Verdict::InternalError;
    if (std::string_view(error.what()).find("leaves its value undefined") != std::string_view::npos)
        return Verdict::Undefined;
    if (c.estimated_extents.empty() && is_past_limit(c, error)) return Verdict::RefusedRightly;
    const bool is_fault = error.kind() == ErrorKind::Device && dynamic_cast<const RuntimeError *>(&error) != nullptr;
    return is_fault ? Verdict::Mismatched : Verdict::Refused;
}

class Checker {
public:
    Checker(const Case &c, const std::string &target)
        : case_(c), regions_(find_regions(c)), target_(Target(target).with_feature(Target::StrictFloat)), plain_(c),
          scheduled_(c) {
        scheduled_.schedule(regions_.bounds);
        pipeline_ = Pipeline(scheduled_.outputs());
        if (!c.estimated_extents.empty()) scheduled_.autoschedule(pipeline_, target_);
    }

    Outcome run_all() {
        for (size_t r = 0; r < case_.runs.size() && !outcome_.failed(); r++) run(case_.runs[r], regions_.runs[r]);
        if (!outcome_.failed() && outcome_.fast_runs + outcome_.general_runs > 0) outcome_.verdict = Verdict::Passed;
        return outcome_;
    }

private:
    void run(const Run &run, const Regions &regions) {
        const RunBuffers buffers(case_, run, regions);
        const Realization outputs(buffers.outputs);
        // The evaluator reads a copy with no schedule, because rfactor rewrites definitions.
        plain_.bind(run, buffers.inputs);
        scheduled_.bind(run, buffers.inputs);
        const test::Reference expected(plain_.outputs(), outputs);
        if (expected.overflowed()) {
            outcome_.verdict = Verdict::Undefined;
        } else if (!realize(outputs, regions)) {
            outcome_.verdict = Verdict::RefusedRightly;
        } else if (const std::optional<test::Mismatch> mismatch = expected.find_mismatch()) {
            outcome_.verdict = Verdict::Mismatched;
            outcome_.message = mismatch->text;
            outcome_.check = as_condition(*mismatch);
        } else if (!buffers.canaries_are_whole()) {
            outcome_.verdict = Verdict::Mismatched;
            outcome_.message = "memory outside an output was written";
        } else {
            (driver::last_variant() == 0 ? outcome_.fast_runs : outcome_.general_runs)++;
        }
    }

    /// False if it is refused for a size that a named tail strategy does not allow.
    bool realize(const Realization &outputs, const Regions &regions) {
        try {
            pipeline_.realize(outputs, target_);
            if (has_directive(case_, "memoize")) pipeline_.realize(outputs, target_); // Now from the cache.
            return true;
        } catch (const RuntimeError &error) {
            if (regions.violates_tail && error.kind() == ErrorKind::Bounds) return false;
            throw;
        }
    }

    const Case &case_;
    CaseRegions regions_;
    Target target_;
    BuiltCase plain_, scheduled_;
    Pipeline pipeline_;
    Outcome outcome_;
};

} // namespace

Outcome check(const Case &c, const std::string &target) {
    try {
        return Checker(c, target).run_all();
    } catch (const Error &error) {
        return {.verdict = judge(c, error), .message = error.what()};
    } catch (const std::exception &error) {
        return {.verdict = Verdict::InternalError, .message = error.what()};
    }
}

} // namespace heddle::fuzz
