#include "driver/library_code.h"

#include "driver/llvm_types.h"
#include "driver/metadata.h"
#include "driver/runtime_object.h"
#include "ir/module.h"
#include "runtime/ahead_of_time.h"
#include "support/diagnostics.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace heddle::driver {

namespace {

void link_into(llvm::Module &whole, std::unique_ptr<llvm::Module> part) {
    invariant(!llvm::Linker::linkModules(whole, std::move(part)), "a Module's parts cannot be linked");
}

/// A heddle_buffer.
llvm::Constant *built_in_buffer(Constants &constants, const Runtime::Buffer<> &buffer) {
    std::vector<llvm::Constant *> shape;
    for (const halide_dimension_t &dimension : llvm::ArrayRef(buffer.raw_buffer()->dim, buffer.dimensions())) {
        shape.push_back(constants.record({constants.int32(dimension.min), constants.int32(dimension.extent),
                                          constants.int64(dimension.wide_stride())}));
    }
    llvm::GlobalVariable *data = constants.text({static_cast<const char *>(buffer.data()), buffer.size_in_bytes()});
    data->setAlignment(llvm::Align(64));
    return constants.record({data, constants.null(), constants.int64(0), constants.type(buffer.type()),
                             constants.int32(shape.size()), constants.global(constants.record(shape))});
}

/// The address of a heddle_rt_pipeline.
llvm::Constant *pipeline_record(Constants &constants, const ExportedPipeline &pipeline, bool uses_device,
                                llvm::Function *fast, llvm::Function *general) {
    const auto arguments = llvm::ArrayRef(pipeline.function.args).drop_front(pipeline.takes_user_context ? 1 : 0);
    std::string is_buffer;
    for (const Argument &input : arguments.take_front(pipeline.input_count))
        is_buffer += input.is_buffer() ? '\1' : '\0';
    std::vector<llvm::Constant *> buffers;
    for (const Runtime::Buffer<> &buffer : pipeline.built_in) buffers.push_back(built_in_buffer(constants, buffer));
    llvm::GlobalVariable *built_in = constants.global(constants.record(buffers));
    built_in->setConstant(false);
    return constants.global(constants.record({constants.int32(HEDDLE_RT_VERSION), constants.int32(uses_device ? 1 : 0),
                                              constants.int32(pipeline.input_count), constants.int32(buffers.size()),
                                              constants.int32(arguments.size() - pipeline.input_count),
                                              constants.text(is_buffer), built_in, fast, general}));
}

/// Defines the functions that c_header() declares.
class EntryPoints {
public:
    EntryPoints(llvm::Module &module, const ExportedPipeline &pipeline, llvm::Constant *record)
        : module_(module), pipeline_(pipeline), record_(record), b_(module.getContext()) {}

    void define_all() {
        define_typed("", pipeline_.takes_user_context ? Leading::UserContext : Leading::Nothing);
        if (pipeline_.is_visible()) define_typed("_with_context", Leading::Context);
        if (pipeline_.has_argv()) define_argv();
        if (!pipeline_.has_metadata()) return;
        Constants constants(module_);
        begin("_metadata", b_.getPtrTy(), {});
        b_.CreateRet(emit_metadata(constants, pipeline_));
    }

private:
    enum class Leading : uint8_t { Nothing, UserContext, Context };

    llvm::Function *begin(const char *suffix, llvm::Type *result, llvm::ArrayRef<llvm::Type *> parameters) {
        auto *function =
            llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                                   llvm::GlobalValue::ExternalLinkage, pipeline_.function.name + suffix, module_);
        function->setDoesNotThrow();
        b_.SetInsertPoint(llvm::BasicBlock::Create(b_.getContext(), "", function));
        return function;
    }

    llvm::Value *null() { return llvm::ConstantPointerNull::get(b_.getPtrTy()); }

    void finish(llvm::Value *context, llvm::Value *user, llvm::Value *arguments) {
        llvm::Type *pointer = b_.getPtrTy();
        const auto call =
            module_.getOrInsertFunction("heddle_rt_call", b_.getInt32Ty(), pointer, pointer, pointer, pointer);
        b_.CreateRet(b_.CreateCall(call, {record_, context, user, arguments}));
    }

    llvm::Type *parameter_type(const Argument &argument) {
        if (argument.is_buffer()) return b_.getPtrTy();
        return argument.type.is_bool() ? b_.getInt8Ty() : scalar_type(b_.getContext(), argument.type);
    }

    void define_typed(const char *suffix, Leading leading) {
        const auto arguments = llvm::ArrayRef(pipeline_.function.args).drop_front(pipeline_.takes_user_context ? 1 : 0);
        const size_t first = leading == Leading::Nothing ? 0 : 1;
        llvm::SmallVector<llvm::Type *> parameters(first, b_.getPtrTy());
        for (const Argument &argument : arguments) parameters.push_back(parameter_type(argument));
        llvm::Function *function = begin(suffix, b_.getInt32Ty(), parameters);
        llvm::SmallVector<llvm::Value *> pointers;
        for (const auto [i, argument] : llvm::enumerate(arguments)) {
            llvm::Value *value = function->getArg(first + i);
            pointers.push_back(argument.is_buffer() ? value : address_of_copy(b_, value));
        }
        finish(leading == Leading::Context ? function->getArg(0) : null(),
               leading == Leading::UserContext ? function->getArg(0) : null(), array_of_pointers(b_, pointers));
    }

    void define_argv() {
        llvm::Value *arguments = begin("_argv", b_.getInt32Ty(), {b_.getPtrTy()})->getArg(0);
        if (!pipeline_.takes_user_context) return finish(null(), null(), arguments);
        const auto call =
            module_.getOrInsertFunction("heddle_rt_call_with_user", b_.getInt32Ty(), b_.getPtrTy(), b_.getPtrTy());
        b_.CreateRet(b_.CreateCall(call, {record_, arguments}));
    }

    llvm::Module &module_;
    const ExportedPipeline &pipeline_;
    llvm::Constant *record_;
    llvm::IRBuilder<> b_;
};

} // namespace

LibraryCode::LibraryCode(const ExportedPipelines &pipelines, const codegen::Options &options, SourceLocation where)
    : options_(options), compiler_(options), context_(std::make_unique<llvm::LLVMContext>()),
      module_(std::make_unique<llvm::Module>("heddle", *context_)) {
    compiler_.adopt(*module_);
    for (const auto &pipeline : pipelines) link_into(*module_, emit(*pipeline, where));
    for (const auto &pipeline : pipelines) {
        if (!pipeline->is_visible())
            module_->getFunction(pipeline->function.name)->setLinkage(llvm::GlobalValue::InternalLinkage);
    }
    compiler_.optimize(*module_);
}

LibraryCode::~LibraryCode() = default;

std::unique_ptr<llvm::Module> LibraryCode::emit(const ExportedPipeline &pipeline, SourceLocation where) {
    const std::string &name = pipeline.function.name;
    auto module = std::make_unique<llvm::Module>(name, *context_);
    compiler_.adopt(*module);
    bool uses_device = false;
    auto add_variant = [&](uint64_t dropped, const char *suffix) {
        constexpr const char *entry_name = "heddle_entry";
        const ir::Module lowered = pipeline.lower(dropped);
        uses_device |= lowered.uses_device;
        codegen::Modules modules = codegen::emit(lowered, options_, *context_, entry_name);
        if (modules.device) {
            const std::string ptx = codegen::compile_to_ptx(*modules.device, options_);
            codegen::embed_device_image(*modules.host, ptx);
            if (dropped == 0) ptx_ += ptx;
        }
        link_into(*module, std::move(modules.host));
        llvm::Function *entry = module->getFunction(entry_name);
        entry->setName(name + suffix);
        entry->setLinkage(llvm::GlobalValue::InternalLinkage);
        return entry;
    };
    llvm::Function *fast = add_variant(0, ".fast"), *general = add_variant(~uint64_t{0}, ".general");

    for (const std::string &symbol : pipeline.symbols()) {
        if (!module->getNamedValue(symbol) && !runtime_uses_symbol(symbol)) continue;
        refuse(
            ErrorKind::Argument, where,
            fmt::format("The function name \"{}\" is that of something that the pipeline or the runtime uses.", symbol),
            "Choose another.");
    }
    Constants constants(*module);
    EntryPoints(*module, pipeline, pipeline_record(constants, pipeline, uses_device, fast, general)).define_all();
    return module;
}

/// Names the processor, which here only `compiler_` knows.
std::unique_ptr<llvm::Module> LibraryCode::for_other_tools() const {
    std::unique_ptr<llvm::Module> copy = llvm::CloneModule(*module_);
    for (llvm::Function &function : *copy) {
        if (function.isDeclaration()) continue;
        if (!options_.cpu.empty()) function.addFnAttr("target-cpu", options_.cpu);
        if (!options_.features.empty()) function.addFnAttr("target-features", options_.features);
    }
    return copy;
}

std::string LibraryCode::object() const {
    return compiler_.object(*llvm::CloneModule(*module_));
}

std::string LibraryCode::assembly() const {
    return compiler_.assembly(*llvm::CloneModule(*module_));
}

std::string LibraryCode::llvm_assembly() const {
    return codegen::to_text(*for_other_tools());
}

std::string LibraryCode::bitcode() const {
    std::string bytes;
    llvm::raw_string_ostream stream(bytes);
    llvm::WriteBitcodeToFile(*for_other_tools(), stream);
    return bytes;
}

} // namespace heddle::driver
