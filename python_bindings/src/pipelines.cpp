// Pipeline, and the methods that it shares with Func to compile and run in this process.
#include "call_site.h"
#include "callable.h"
#include "conversions.h"
#include "driver/inspect.h"
#include "driver/pipeline_state.h"
#include "driver/realize.h"
#include "lang/handles.h"

#include <heddle/check_schedule.h>

#include <fmt/core.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>

namespace heddle::python {

namespace {

using Source = const Like<Pipeline> &;
using Sizes = const std::vector<int32_t> &;

Target jit_target(OptionalTarget target) {
    const Target given = target ? target->get() : Target();
    return given.has_unknowns() ? get_jit_target_from_environment(here()) : given;
}

/// A call with the values that are bound to the pipeline's Params and ImageParams.
class Realizing {
public:
    Realizing(Source source, OptionalTarget target, nb::handle stream)
        : pipeline(source.get()), code(compile(target ? target->get() : Target())),
          site(code->compiled, stream_from(stream)) {
        for (const auto &input : code->inputs) {
            if (input->buffer) site.add(*input->buffer->buffer.raw_buffer(), input->name, false);
        }
    }

    const Reading reading;
    const SourceLocation where = here();
    const Pipeline pipeline;
    const std::shared_ptr<const driver::Realizer> code;
    CallSite site;

private:
    std::shared_ptr<const driver::Realizer> compile(const Target &target) const {
        const nb::gil_scoped_release released;
        return driver::PipelineState::of(pipeline, where).cache->get(pipeline, target, 0, where);
    }
};

nb::object realize_sizes(Source source, Sizes sizes, OptionalTarget target, nb::handle stream) {
    Realizing call(source, target, stream);
    std::vector<Buffer<>> results;
    call.site.run([&](driver::CallContext &context) {
        const bool to_host = !call.site.has_device_arrays();
        results = driver::realize_sizes(*call.code, call.pipeline.outputs(), context, sizes, call.where, to_host);
    });
    return results.size() == 1 ? nb::cast(results[0]) : nb::tuple(nb::cast(results));
}

void realize_into(Source source, std::vector<Buffer<>> outputs, OptionalTarget target, nb::handle stream) {
    Realizing call(source, target, stream);
    std::vector<halide_buffer_t *> buffers;
    for (Buffer<> &output : outputs) {
        const size_t index = buffers.size();
        buffers.push_back(output.defined() ? output.raw_buffer() : nullptr);
        if (output.defined() && index < call.code->outputs.size())
            call.site.add(*buffers.back(), call.code->outputs[index]->name, true);
    }
    call.site.run(
        [&](driver::CallContext &context) { driver::realize_into(*call.code, context, buffers, call.where); });
}

void check(Source source, Sizes sizes, OptionalTarget given, double absolute, std::optional<double> relative) {
    const Target target = jit_target(given);
    Realizing call(source, given, nb::none());
    call.site.run(
        [&](driver::CallContext &) { check_schedule(call.pipeline, sizes, target, {absolute, relative}, call.where); });
}

/// With `wholes`, for pieces of larger buffers: see driver::WholeBuffer.
Compiled compile(Source source, Many<Argument> listed, OptionalTarget given, const driver::WholeBuffers &wholes) {
    const Reading reading;
    const SourceLocation where = here();
    const Pipeline pipeline = source;
    const std::vector<Argument> arguments = all(listed);
    const Target target = jit_target(given);
    const nb::gil_scoped_release released;
    return {driver::compile_for_calls(pipeline, arguments, target, wholes, where), target};
}

template <typename Outputs>
void infer_input_bounds(Source source, const Outputs &outputs, OptionalTarget given) {
    const Target target = jit_target(given);
    const SourceLocation where = here();
    Pipeline pipeline = source;
    {
        const Reading reading;
        const nb::gil_scoped_release released;
        pipeline.compile_jit(target, where);
    }
    const Editing editing;
    pipeline.infer_input_bounds(outputs, target, where);
}

void add_jit_methods(nb::class_<Compilable> &type) {
    const auto target = "target"_a = nb::none(), stream = "stream"_a = nb::none();
    type.def(
            "realize",
            [](Source self, const Like<Buffer<>> &output, OptionalTarget to, nb::handle on) {
                realize_into(self, {output.get()}, to, on);
            },
            "dst"_a, target, nb::kw_only(), stream, "Compiles if need be, and fills a Buffer or an array.")
        .def("realize", realize_sizes, "sizes"_a = nb::tuple(), target, nb::kw_only(), stream,
             nb::sig("def realize(self, sizes: collections.abc.Sequence[int] = (), target: Target | str | None = None, "
                     "*, stream: object | None = None) -> typing.Any"),
             "Gives a new Buffer of those sizes, or a tuple of them if there are several outputs.")
        .def(
            "realize",
            [](Source self, Many<Buffer<>> outputs, OptionalTarget to, nb::handle on) {
                realize_into(self, all(outputs), to, on);
            },
            "dst"_a, target, nb::kw_only(), stream)
        .def(
            "compile_jit",
            [](Source self, OptionalTarget to) {
                const Reading reading;
                const SourceLocation where = here();
                const Target known = jit_target(to);
                Pipeline pipeline = self;
                const nb::gil_scoped_release released;
                pipeline.compile_jit(known, where);
            },
            target)
        .def(
            "compile_to_callable",
            [](Source self, Many<Argument> arguments, OptionalTarget to) { return compile(self, arguments, to, {}); },
            "arguments"_a, target, "The arguments must list every Param and ImageParam that is used.")
        .def(
            "_compile_for_pieces",
            [](Source self, Many<Argument> arguments, OptionalTarget to,
               const std::vector<std::pair<OutputImageParam, std::vector<std::pair<int, bool>>>> &shapes) {
                driver::WholeBuffers wholes;
                for (const auto &[buffer, shape] : shapes) {
                    if (std::ssize(shape) != buffer.dimensions())
                        throw nb::value_error("A shape has the wrong length.");
                    driver::WholeBuffer &whole = wholes.emplace_back(lang::Handles::parameter(buffer));
                    for (const auto &[extent, is_cut] : shape) whole.dimensions.push_back({extent, is_cut});
                }
                return compile(self, arguments, to, wholes);
            },
            "arguments"_a, "target"_a.none(), "shapes"_a)
        .def(
            "infer_input_bounds",
            [](Source self, const Like<Buffer<>> &output, OptionalTarget to) {
                infer_input_bounds(self, Realization(output.get()), to);
            },
            "dst"_a, target, "Gives each ImageParam that has no buffer one of the region that such outputs need.")
        .def("infer_input_bounds", infer_input_bounds<std::vector<int32_t>>, "dst"_a, target)
        .def(
            "infer_input_bounds",
            [](Source self, Many<Buffer<>> outputs, OptionalTarget to) {
                infer_input_bounds(self, Realization(all(outputs)), to);
            },
            "dst"_a, target)
        .def(
            "infer_arguments", [](Source self) { return self.get().infer_arguments(here()); },
            "The Params, ImageParams and Buffers that are used.")
        .def("print_loop_nest", [](Source self) { nb::print(driver::loop_nest(self, here()).c_str(), nb::str("")); })
        .def("__reduce__", [](nb::handle) {
            throw nb::type_error("A Func or a Pipeline does not pickle. Send what compile_to_callable() gives.");
        });
}

} // namespace

void bind_pipelines(nb::module_ &module) {
    nb::class_<Compilable> compilable(module, "_Compilable", "What Func and Pipeline have in common.");
    add_jit_methods(compilable);
    add_file_outputs(compilable);
    module.def("check_schedule", check, "pipeline"_a, "sizes"_a, "target"_a = nb::none(), nb::kw_only(),
               "absolute"_a = 0.0, "relative"_a = nb::none(),
               "Raises a HeddleError that names the first Func and point at which a run differs from the definitions.");

    nb::class_<Pipeline>(module, "Pipeline", nb::handle(compilable), "Outputs that are computed by one call.")
        .def(nb::init())
        .def(nb::init<const Func &>(), Edits())
        .def(nb::init<const std::vector<Func> &>(), Edits())
        .def("defined", &Pipeline::defined)
        .def("outputs", &Pipeline::outputs)
        .def(
            "get_func", [](const Pipeline &self, size_t index) { return self.get_func(index, here()); }, "index"_a)
        .def(
            "add_requirement",
            [](Pipeline &self, Value condition, const nb::args &message) {
                const std::vector<Expr> parts = convert_each<Expr>(message);
                const Editing editing;
                self.add_requirement(condition.get(), parts);
            },
            nb::sig("def add_requirement(self, condition: ExprLike, /, *message: ExprLike) -> None"),
            "Each call fails, with the message, unless the condition holds.")
        .def(
            "trace_pipeline", [](Pipeline &self) { self.trace_pipeline(here()); }, Edits())
        .def("invalidate_cache", &Pipeline::invalidate_cache, Edits());
}

} // namespace heddle::python
