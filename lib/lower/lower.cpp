#include "lower/lower.h"

#include "gpu/batch_loads.h"
#include "gpu/converge.h"
#include "gpu/registers.h"
#include "ir/verify.h"
#include "ir/walk.h"
#include "lower/acquire.h"
#include "lower/partition.h"
#include "lower/release.h"
#include "lower/simplify.h"
#include "lower/statements.h"
#include "lower/unroll.h"
#include "lower/vectorize.h"
#include "plan/describe.h"
#include "plan/placement.h"
#include "support/default_location.h"

namespace heddle::lower {
namespace {

/// Storage can outlast its kernels, where those turn out to be dead.
bool needs_device(const ir::Stmt &stmt) {
    const auto *allocate = ir::as<ir::Allocate>(stmt);
    if (!allocate) return ir::works_on_device(stmt);
    return allocate->buffer->memory == ir::Memory::Device || allocate->buffer->memory == ir::Memory::Mirrored;
}

} // namespace

ir::Module lower(const plan::Request &request) {
    const DefaultLocation output(request.outputs[0]->stages[0].where);
    ir::Module module;
    module.name = request.name;
    plan::Plan plan(request, module);
    plan::make_plan(plan);

    ir::Stmt body = build_statements(plan); // Each launch gets its shared memory and barriers as it is built.
    body = simplify_guards(body);
    body = partition_loops(body, plan);
    body = unroll_loops(body);
    body = gpu::resolve_registers(body);
    body = simplify_guards(body);
    body = unify_vector_loops(body);
    body = gpu::converge_threads(body);
    body = gpu::batch_loads(body);
    body = release_early(body);
    module.body = acquire_buffers(body);

    module.uses_device = ir::any_stmt(module.body, needs_device);
    ir::verify(module);
    return module;
}

std::string describe_loop_nest(const plan::Request &request) {
    ir::Module module;
    plan::Plan plan(request, module);
    plan::place_funcs(plan);
    return plan::describe_loops(plan);
}

plan::Outline outline(const plan::Request &request) {
    ir::Module module;
    plan::Plan plan(request, module);
    plan::make_plan(plan);
    return plan::outline_of(plan);
}

} // namespace heddle::lower
