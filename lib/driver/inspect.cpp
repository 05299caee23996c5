#include "driver/inspect.h"

#include "driver/compiled_pipeline.h"
#include "lower/lower.h"

namespace heddle::driver {

namespace {

Listing listing_of(const Pipeline &pipeline, const Target &target, uint64_t dropped) {
    plan::Request none;
    return compile_to_text(lowered_module(pipeline, target, dropped), machine_for_text(take_tracing(none, target), {}));
}

} // namespace

ir::Module lowered_module(const Pipeline &pipeline, const Target &target, uint64_t dropped) {
    plan::Request request = make_request(pipeline, {});
    set_machine(request, machine_for_text(take_tracing(request, target), {}));
    request.dropped_assumptions = dropped;
    return lower::lower(request);
}

std::string host_assembly(const Pipeline &pipeline, const Target &target, uint64_t dropped) {
    return listing_of(pipeline, target, dropped).host;
}

std::string ptx(const Pipeline &pipeline, const Target &target, uint64_t dropped) {
    return listing_of(pipeline, target, dropped).ptx;
}

uint64_t last_variant() {
    return CompiledPipeline::last_variant();
}

void run_module(const ir::Module &module, const Pipeline &pipeline, const Target &target,
                const RealizationArg &outputs) {
    std::vector<const void *> arguments = bound_values(make_request(pipeline, {}).inputs, {});
    for (const halide_buffer_t *output : outputs.buffers) arguments.push_back(output);
    run_module(module, target, arguments);
}

} // namespace heddle::driver
