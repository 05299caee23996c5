#include "autoschedule/test_bench.h"

#include "driver/pipeline_state.h"
#include "driver/realize.h"
#include "driver/shapes.h"
#include "evaluate/scalar.h"
#include "lang/handles.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <chrono>
#include <random>

namespace heddle::autoschedule {

namespace {

constexpr double shortest_batch_microseconds = 2000;

driver::Shape shape_of(const Region &region) {
    driver::Shape shape;
    for (const Span &span : region) shape.emplace_back(int(std::floor(span.min)), int(span.extent()), 0);
    return shape;
}

/// Nothing unless every dimension has constant estimates.
std::optional<driver::Shape> estimated_shape(const lang::Parameter &input) {
    driver::Shape shape;
    for (const lang::DimensionConstraint &dimension : input.dimensions) {
        const auto &[min, extent] = dimension.estimate;
        if (!min || !extent || min->op != ir::Op::Const || extent->op != ir::Op::Const) return {};
        shape.emplace_back(int(min->value), int(extent->value), 0);
    }
    return shape;
}

/// Small, so that sums of their products do not overflow.
void fill_at_random(Runtime::Buffer<> &buffer, ir::Type type, std::mt19937 &random) {
    for (size_t offset = 0; offset < buffer.size_in_bytes(); offset += type.bytes()) {
        const uint32_t bits = random();
        reference::store(type.is_float()
                             ? reference::from_real(type, bits % 1024 / 1024.0L)
                             : reference::from_bits(type, type.code == ir::TypeCode::Handle ? 0 : bits % 251),
                         static_cast<std::byte *>(buffer.begin()) + offset);
    }
}

/// Floats may differ by what regrouping a sum or fusing a multiply-add does, relative to their usual magnitude.
bool agree(const Runtime::Buffer<> &expected, const Runtime::Buffer<> &actual) {
    const size_t bytes = expected.size_in_bytes();
    if (std::memcmp(expected.begin(), actual.begin(), bytes) == 0) return true;
    const ir::Type type = lang::to_ir(expected.type());
    if (!type.is_float()) return false;
    const void *const rights = expected.begin(), *const givens = actual.begin();
    auto at = [&](const void *data, size_t offset) {
        const std::byte *address = static_cast<const std::byte *>(data) + offset;
        if (type == ir::float32_type) return double(*reinterpret_cast<const float *>(address));
        return double(reference::to_real(reference::load(type, address)));
    };
    const size_t step = type.bytes();
    const double share = double(step) / double(bytes);
    double usual = 0;
    for (size_t offset = 0; offset < bytes; offset += step)
        if (const double value = at(rights, offset); std::isfinite(value)) usual += std::abs(value) * share;
    const double relative = type.bits == 16 ? 1e-2 : type.bits == 32 ? 1e-4 : 1e-10;
    for (size_t offset = 0; offset < bytes; offset += step) {
        const double right = at(rights, offset), given = at(givens, offset);
        if (right == given || (std::isnan(right) && std::isnan(given))) continue;
        if (!std::isfinite(right) || !(std::abs(right - given) <= relative * std::max(std::abs(right), usual)))
            return false;
    }
    return true;
}

bool all_agree(const std::vector<Runtime::Buffer<>> &expected, const std::vector<Runtime::Buffer<>> &actual) {
    return std::ranges::equal(expected, actual, agree);
}

std::vector<halide_buffer_t *> raw_buffers(std::vector<Runtime::Buffer<>> &buffers) {
    std::vector<halide_buffer_t *> raw;
    raw.reserve(buffers.size());
    for (Runtime::Buffer<> &buffer : buffers) raw.push_back(buffer.raw_buffer());
    return raw;
}

} // namespace

TestBench::TestBench(const Pipeline &pipeline, const Scheduler &scheduler, const Target &target, Script reference,
                     SourceLocation where)
    : pipeline_(pipeline), scheduler_(scheduler), target_(target), reference_(std::move(reference)), where_(where),
      data_(scheduler.request()) {
    const Code code = compile(reference_, false);
    bind_inputs(code);
    expected_ = result_of(code);
}

TestBench::Code TestBench::compile(const Script &script, bool is_strict) const {
    const driver::Snapshot copy(scheduler_.request());
    plan::Request request = scheduler_.scheduled(copy, script);
    Target target = target_.without_feature(Target::JIT).without_feature(Target::NoRuntime);
    if (is_strict) target = target.without_feature(Target::FastMath).with_feature(Target::StrictFloat);
    const driver::Machine machine = driver::machine_for_jit(driver::take_tracing(request, target), 0, where_);
    driver::Parameters outputs;
    for (const auto &output : data_.request().outputs) llvm::append_range(outputs, output->output_buffers);
    return Code(new driver::Realizer{
        target, data_.request().inputs, outputs, {request, machine, driver::Externs(pipeline_, machine, where_)}});
}

void TestBench::bind_inputs(const Code &code) {
    driver::Shapes shapes;
    for (const auto [output, region] :
         llvm::zip_equal(data_.request().outputs, scheduler_.space().graph.output_regions()))
        for (const auto &buffer : output->output_buffers) shapes[buffer.get()] = shape_of(region);
    driver::Parameters invented;
    for (const auto [input, original] : llvm::zip_equal(data_.request().inputs, scheduler_.request().inputs)) {
        if (const lang::Node &estimate = input->estimate; estimate && estimate->op == ir::Op::Const)
            reference::store(input->type.is_float()
                                 ? reference::from_real(input->type, std::bit_cast<double>(estimate->value))
                                 : reference::from_bits(input->type, estimate->value),
                             &input->scalar);
        if (!input->is_buffer) continue;
        input->buffer = original->buffer;
        if (input->buffer) {
            const halide_buffer_t &raw = *lang::Handles::bound_buffer(*input).raw_buffer();
            shapes[input.get()] = {raw.dim, raw.dim + raw.dimensions};
            continue;
        }
        invented.push_back(input);
        if (const std::optional<driver::Shape> shape = estimated_shape(*input)) shapes[input.get()] = *shape;
    }
    auto allocate = [&](const lang::Parameter &parameter) {
        driver::meet_constraints(parameter, shapes, where_);
        Runtime::Buffer<> buffer(lang::to_public(parameter.type), nullptr, shapes.at(&parameter));
        buffer.allocate();
        return buffer;
    };
    for (const auto &input : invented)
        if (shapes.contains(input.get())) input->buffer = lang::Handles::contents(Buffer<>(allocate(*input)));
    for (const auto &output : code->outputs) outputs_.push_back(allocate(*output));

    driver::CallContext context(nullptr);
    driver::infer_input_bounds(*code, context, raw_buffers(outputs_), where_);
    std::mt19937 random; // NOLINT(cert-msc32-c,cert-msc51-cpp): the same data each time.
    for (const auto &input : invented) fill_at_random(*lang::Handles::bound_buffer(*input).get(), input->type, random);
}

void TestBench::run(const Code &code, int calls) {
    JITHandlers handlers = driver::PipelineState::of(pipeline_, where_).handlers;
    handlers.custom_error = nullptr;
    const std::vector<halide_buffer_t *> raw = raw_buffers(outputs_);
    for (int call = 0; call < calls; call++) {
        driver::CallContext context(nullptr, handlers);
        driver::realize_into(*code, context, raw, where_);
    }
    for (const Runtime::Buffer<> &output : outputs_) output.device_sync();
}

const TestBench::Outputs &TestBench::outputs_of(const Code &code) {
    // Or a candidate that left a point out would pass on the last one's value.
    for (Runtime::Buffer<> &output : outputs_) {
        output.copy_to_host();
        std::memset(output.begin(), 1, output.size_in_bytes());
        output.set_host_dirty();
    }
    run(code, 1);
    for (Runtime::Buffer<> &output : outputs_) output.copy_to_host();
    return outputs_;
}

TestBench::Outputs TestBench::result_of(const Code &code) {
    Outputs copies;
    for (const Runtime::Buffer<> &output : outputs_of(code)) {
        Runtime::Buffer<> &copy =
            copies.emplace_back(output.type(), int(output.size_in_bytes() / output.type().bytes()));
        std::memcpy(copy.begin(), output.begin(), output.size_in_bytes());
    }
    return copies;
}

TestBench::Prepared TestBench::prepare(const Script &script) const {
    const Tentative tentative;
    auto loaded = [&](bool is_strict) {
        Code code = compile(script, is_strict);
        driver::CallContext context(nullptr);
        code->compiled.load(context, where_);
        return code;
    };
    return {loaded(false), needs_strict_ ? loaded(true) : nullptr};
}

void TestBench::check(const Script &script, const Prepared &prepared) {
    if (all_agree(expected_, outputs_of(prepared.code))) return;
    // A fused multiply-add can flip a rounding, and with it a pixel. Without them, the two must agree.
    needs_strict_ = true;
    if (strictly_expected_.empty()) strictly_expected_ = result_of(compile(reference_, true));
    if (all_agree(strictly_expected_, outputs_of(prepared.strict ? prepared.strict : compile(script, true)))) return;
    throw RuntimeError(ErrorKind::Schedule, "Its output differs from that of a plain schedule.", where_);
}

double TestBench::microseconds(const Code &code) {
    if (target_.has_gpu_feature()) run(code, 1); // The last one may have left the buffers on the other side.
    for (int calls = 1;; calls *= 4) {
        const auto start = std::chrono::steady_clock::now();
        run(code, calls);
        const double elapsed =
            std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
        if (elapsed >= shortest_batch_microseconds) return elapsed / calls;
    }
}

} // namespace heddle::autoschedule
