#include "correctness/checks.h"

#include "driver/inspect.h"
#include "driver/signature.h"
#include "lang/handles.h"
#include "support/assemble.h"
#include "support/reference.h"

#include <deque>
#include <random>
#include <regex>

namespace heddle::test {
namespace {

Binding binding_of(const Buffer<> &buffer) {
    Binding binding;
    for (int d = 0; d < buffer.dimensions(); d++) {
        binding.dimensions.push_back({buffer.min(d), buffer.extent(d), buffer.dim(d).wide_stride()});
    }
    return binding;
}

Binding binding_of(const lang::Parameter &input) {
    if (input.is_buffer) return binding_of(lang::Handles::bound_buffer(input));
    return {{}, static_cast<int64_t>(reference::load(input.type, &input.scalar).bits)};
}

/// Many tests run one pipeline at many sizes, so each variant of each is assembled only once.
void assemble_once(const Pipeline &pipeline, uint64_t variant, const Verified &run) {
    static std::set<std::pair<std::string, uint64_t>> assembled;
    if (!has_ptxas() || !assembled.emplace(pipeline.outputs().back().name(), variant).second) return;
    const std::string ptx = run.ptx();
    if (!ptx.empty()) REQUIRE(ptxas_errors(ptx) == "");
}

int writes_outside_loops(const ir::Stmt &stmt, const std::string &name) {
    const auto *loop = ir::as<ir::For>(stmt);
    if (!stmt || (loop != nullptr && loop->kind != ir::LoopKind::Vectorized)) return 0;
    int count = 0;
    if (const auto *store = ir::as<ir::Store>(stmt)) {
        for (const ir::Write &write : store->writes) count += is_named(write.buffer->name, name) ? 1 : 0;
    }
    ir::for_each_child(stmt, [&](const ir::Stmt &child) { count += writes_outside_loops(child, name); });
    return count;
}

} // namespace

Target each_target() {
    return GENERATE(from_range(all_targets()));
}

Target each_gpu_target() {
    return GENERATE(from_range(gpu_targets()));
}

void spread(Stage stage, const Var &loop, const Target &target) {
    if (target.has_gpu_feature()) stage.gpu_tile(loop, Var("block"), loop, 4);
}

void fill_with_noise(const Buffer<> &buffer) {
    const ir::Type type = lang::to_ir(buffer.type());
    std::mt19937_64 engine(buffer.number_of_elements());
    static_cast<void>(Runtime::Buffer<>(*buffer.get()).data()); // Counts as a write on the host.
    for_each_element(buffer, [&](const std::vector<int32_t> &, const std::byte *element) {
        const uint64_t bits = engine();
        const int small = static_cast<int>(bits % 2001) - 1000;
        const reference::Scalar value = type.is_float()
                                            ? reference::from_real(type, small / 7.0)
                                            : reference::from_bits(type, type == ir::int32_type ? small : bits);
        reference::store(value, const_cast<std::byte *>(element));
    });
}

Buffer<> noise(Type type, const Box &box) {
    std::vector<int> mins;
    std::vector<int> extents;
    for (const auto &[min, extent] : box) {
        mins.push_back(min);
        extents.push_back(extent);
    }
    Buffer<> buffer(type, extents);
    buffer.set_min(mins);
    fill_with_noise(buffer);
    return buffer;
}

Verified::Verified(Pipeline pipeline, const Target &target, const Realization &outputs, int ulps)
    : pipeline_(std::move(pipeline)), target_(target) {
    INFO("on " << target.to_string());
    const Reference expected(pipeline_.outputs(), outputs);
    REQUIRE_FALSE(expected.overflowed());
    pipeline_.realize(outputs, target);
    variant_ = driver::last_variant();
    if (const std::optional<Mismatch> mismatch = expected.find_mismatch(ulps)) FAIL(mismatch->text);
    for (size_t i = 0; i < outputs.size(); i++) outputs_.push_back(binding_of(outputs[i]));
    if (target.has_feature(Target::Emulate)) assemble_once(pipeline_, variant_, *this);
}

ir::Module Verified::module() const {
    return driver::lowered_module(pipeline_, target_, variant_);
}

std::string Verified::ptx() const {
    return driver::ptx(pipeline_, target_, variant_);
}

std::string Verified::assembly() const {
    return target_.has_gpu_feature() ? ptx() : driver::host_assembly(pipeline_, target_, variant_);
}

Execution Verified::execution() const {
    const plan::Request request = driver::make_request(pipeline_.outputs(), {});
    std::vector<Binding> bindings;
    for (const auto &input : request.inputs) bindings.push_back(binding_of(*input));
    bindings.insert(bindings.end(), outputs_.begin(), outputs_.end());
    return execute(module(), bindings);
}

Verified verify(const Pipeline &pipeline, const Target &target, const Box &box, int ulps) {
    std::deque<GuardedBuffer> memory;
    std::vector<Buffer<>> outputs;
    for (const Func &output : pipeline.outputs()) {
        for (const Type &type : output.types())
            outputs.push_back(memory.emplace_back(type, dense(box), Against::End).buffer());
    }
    Verified run(pipeline, target, Realization(outputs), ulps);
    for (const GuardedBuffer &output : memory) REQUIRE(output.canaries_are_whole());
    return run;
}

Verified verify_into(const Pipeline &pipeline, const Target &target, const Realization &outputs) {
    return {pipeline, target, outputs, 0};
}

Error require_error(std::optional<ErrorKind> kind, const std::vector<std::string> &words,
                    const std::function<void()> &action) {
    std::optional<Error> caught;
    try {
        action();
    } catch (const Error &error) {
        caught = error;
    }
    REQUIRE(caught.has_value());
    const std::string message = caught->what();
    INFO(message);
    CHECK(caught->kind() != ErrorKind::Internal);
    CHECK(caught->kind() == kind.value_or(caught->kind()));
    for (const std::string &word : words) CHECK_THAT(message, Catch::Matchers::ContainsSubstring(word));
    CHECK(has_match(message, "\n\\s*\\S"));
    return *caught;
}

std::optional<ir::Memory> memory_of(const ir::Module &module, const std::string &name) {
    for (const ir::Allocate &allocate : find_all<ir::Allocate>(module)) {
        if (is_named(allocate.buffer->name, name)) return allocate.buffer->memory;
    }
    return std::nullopt;
}

std::set<int64_t> vector_widths(const ir::Module &module) {
    std::set<int64_t> widths;
    for (const ir::For &loop : find_all<ir::For>(module)) {
        if (loop.kind == ir::LoopKind::Vectorized) widths.insert(loop.end->value);
    }
    return widths;
}

int most_writes_per_iteration(const ir::Module &module, const std::string &name) {
    int most = writes_outside_loops(module.body, name);
    for (const ir::For &loop : find_all<ir::For>(module)) most = std::max(most, writes_outside_loops(loop.body, name));
    return most;
}

bool has_match(const std::string &text, const std::string &regex) {
    return std::regex_search(text, std::regex(regex));
}

} // namespace heddle::test
