#include "harness.h"

#include "codegen/codegen.h"
#include "ir/walk.h"
#include "support/assemble.h"
#include "support/catch.h"

#include <fmt/core.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Verifier.h>
#include <sys/mman.h>
#include <unistd.h>

namespace heddle::test {
namespace {

void require_valid(const llvm::Module &module) {
    std::string complaints;
    llvm::raw_string_ostream stream(complaints);
    llvm::verifyModule(module, &stream);
    REQUIRE(complaints == "");
}

} // namespace

codegen::Options x86(const std::string &cpu) {
    return {"x86_64-unknown-linux-gnu", cpu};
}

codegen::Options arm() {
    return {"aarch64-unknown-linux-gnu"};
}

std::vector<Place> cpus() {
    return {{"host", {codegen::Options::host()}}, {"baseline", {{codegen::Options::host().triple}}}};
}

std::vector<Place> gpus() {
    std::vector<Place> places{{"emulator", {codegen::Options::host(), driver::Device::Emulator}}};
    places[0].machine.options.cuda_capability = 90;
    heddle_context quiet{.on_error = [](heddle_context *, int, const char *) {}};
    if (int capability = 0; heddle_device_capability(&quiet, &capability) == HEDDLE_OK) {
        places.push_back({"cuda", {codegen::Options::host(), driver::Device::Cuda}});
        places[1].machine.options.cuda_capability = capability;
    }
    return places;
}

std::vector<Place> all_places() {
    std::vector<Place> places = cpus();
    std::ranges::copy(gpus(), std::back_inserter(places));
    return places;
}

int occurrences(const std::string &text, const std::string &part) {
    return static_cast<int>(llvm::StringRef(text).count(part));
}

Array::Array(ir::Buffer *buffer, int count) : buffer(buffer), count(count) {
    const auto page = static_cast<size_t>(getpagesize());
    const size_t bytes = static_cast<size_t>(count) * buffer->type.bytes();
    mapped_bytes_ = llvm::alignTo(bytes, page) + page;
    mapping_ = static_cast<std::byte *>(
        mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    REQUIRE(mprotect(mapping_ + mapped_bytes_ - page, page, PROT_NONE) == 0);
    data = mapping_ + mapped_bytes_ - page - bytes;
}

Array::~Array() {
    munmap(mapping_, mapped_bytes_);
}

reference::Scalar Array::at(int64_t i) const {
    return reference::load(buffer->type, data + i * buffer->type.bytes());
}

void Array::set(int64_t i, reference::Scalar value) {
    reference::store(value, data + i * buffer->type.bytes());
}

Array &Array::fill(const std::function<int64_t(int64_t)> &value) {
    const ir::Type type = buffer->type;
    for (int i = 0; i < count; i++) {
        set(i, type.is_float() ? reference::from_real(type, value(i)) : reference::from_bits(type, value(i)));
    }
    return *this;
}

Array &Program::add_array(ir::ArgumentKind kind, ir::Type type, int count) {
    const std::string name = fmt::format("array{}", arrays_.size());
    ir::Buffer *buffer = module.arena->new_buffer(name, type, ir::Memory::Argument);
    buffer->read_only = kind == ir::ArgumentKind::Input;
    buffer->small_offsets = true;
    module.arguments.push_back({.kind = kind,
                                .name = name,
                                .type = type,
                                .buffer = buffer,
                                .dimensions = {{.required_min = index(0), .required_max = index(count - 1)}},
                                .used = module.arena->boolean(true)});
    return arrays_.emplace_back(buffer, count);
}

ir::Expr Program::parameter(int32_t value, ir::Range range) {
    const ir::Symbol *symbol = module.arena->new_symbol("p", ir::index_type, range);
    module.arguments.push_back({.kind = ir::ArgumentKind::Scalar, .name = "p", .type = i32, .scalar = symbol});
    scalars_.push_back(value);
    return symbol->expr;
}

ir::Stmt Program::loop(ir::LoopKind kind, ir::Expr extent, const Body &body) {
    const ir::Symbol *counter =
        module.arena->new_symbol("i", ir::index_type, {0, std::max<int64_t>(extent->range.max - 1, 1)});
    return ir::make(ir::For{counter, index(0), extent, kind, body(counter->expr)});
}

ir::Stmt Program::launch(ir::Expr blocks, int threads, const std::function<ir::Stmt(ir::Expr, ir::Expr)> &body,
                         int shared_bytes, int axis) {
    ir::Launch launch{.name = "a \"kernel\"", .shared_bytes = index(shared_bytes)};
    launch.blocks = launch.threads = {index(1), index(1), index(1)};
    launch.blocks[axis] = blocks;
    launch.threads[0] = index(threads);
    for (int i = 0; i < 3; i++) {
        launch.block_index[i] = module.arena->new_symbol("block", ir::index_type, {0, launch.blocks[i]->range.max});
        launch.thread_index[i] = module.arena->new_symbol("thread", ir::index_type, {0, launch.threads[i]->range.max});
    }
    launch.body = body(launch.block_index[axis]->expr, launch.thread_index[0]->expr);
    return ir::make(launch);
}

ir::Stmt Program::on(const Place &place, const ir::Stmt &body) {
    return place.is_gpu() ? launch(index(1), 1, [&](ir::Expr, ir::Expr) { return body; }) : body;
}

void Program::set_body(const ir::Stmt &body) {
    module.uses_device = ir::contains<ir::Launch>(body);
    module.body = body;
    for (const Array &array : arrays_) {
        const ir::Side side = module.uses_device ? ir::Side::Device : ir::Side::Host;
        module.body = ir::make(ir::Acquire{array.buffer, side, !array.buffer->read_only, module.body});
    }
}

int Program::run(const Place &place, const ir::Stmt &body, heddle_context context) {
    set_body(body);
    {
        llvm::LLVMContext llvm_context;
        require_valid(*codegen::emit(module, place.machine.options, llvm_context, "entry").host);
    }
    if (module.uses_device) ptx(body);
    const driver::Executable executable(module, place.machine);
    context.device_interface = place.machine.device_interface();

    std::deque<heddle_dimension> dimensions;
    std::deque<heddle_buffer> buffers;
    std::vector<void *> arguments;
    auto scalar = scalars_.begin();
    for (const ir::Argument &argument : module.arguments) {
        if (argument.kind == ir::ArgumentKind::Scalar) {
            arguments.push_back(&*scalar++);
            continue;
        }
        const Array &array = arrays_[buffers.size()];
        const ir::Type type = argument.type;
        const uint8_t code = type == bf16 ? uint8_t{HEDDLE_TYPE_BFLOAT} : static_cast<uint8_t>(type.code);
        dimensions.push_back({0, array.count, 1});
        buffers.push_back(
            {.host = array.data, .type = {code, type.bits, 1}, .dimensions = 1, .dim = &dimensions.back()});
        REQUIRE(heddle_buffer_wrap_host(&context, &buffers.back()) == HEDDLE_OK);
        arguments.push_back(&buffers.back());
    }
    const int status = executable(&context, arguments.data());
    for (heddle_buffer &buffer : buffers) {
        if (status == HEDDLE_OK) CHECK(heddle_buffer_acquire(&context, &buffer, HEDDLE_HOST, 0, nullptr) == HEDDLE_OK);
        heddle_storage_release(buffer.storage);
    }
    if (status != HEDDLE_OK) UNSCOPED_INFO(heddle_last_error());
    return status;
}

std::string Program::assembly(const codegen::Options &options, const ir::Stmt &body) {
    set_body(body);
    llvm::LLVMContext context;
    const codegen::Modules modules = codegen::emit(module, options, context, "entry");
    require_valid(*modules.host);
    const codegen::HostCompiler compiler(options);
    compiler.optimize(*modules.host);
    return compiler.assembly(*modules.host);
}

std::string Program::ptx(const ir::Stmt &body, int capability, bool fast_math) {
    set_body(body);
    codegen::Options options = codegen::Options::host();
    options.cuda_capability = capability;
    options.fast_math = fast_math;
    llvm::LLVMContext context;
    const codegen::Modules modules = codegen::emit(module, options, context, "entry");
    require_valid(*modules.device);
    const std::string text = codegen::compile_to_ptx(*modules.device, options);
    REQUIRE(ptxas_errors(text) == "");
    return text;
}

} // namespace heddle::test
