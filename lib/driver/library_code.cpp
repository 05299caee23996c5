#include "driver/library_code.h"

#include "driver/constants.h"
#include "driver/entry_points.h"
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
llvm::GlobalVariable *pipeline_record(Constants &constants, const ExportedPipeline &pipeline, bool uses_device,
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

/// By which a function for several targets finds this one's heddle_rt_pipeline.
std::string record_symbol(const std::string &function) {
    return function + ".pipeline";
}

/// The address of a heddle_rt_choices.
llvm::Constant *choices_record(llvm::Module &module, const std::string &name,
                               const std::vector<TargetChoice> &choices) {
    static_assert(Target::FeatureEnd <= 64 * HEDDLE_RT_FEATURE_WORDS);
    Constants constants(module);
    std::vector<llvm::Constant *> entries;
    for (const TargetChoice &choice : choices) {
        uint64_t words[HEDDLE_RT_FEATURE_WORDS] = {};
        for (int i = 0; i < Target::FeatureEnd; i++)
            words[i / 64] |= uint64_t{choice.target.get_features_bitset()[i]} << i % 64;
        for (const uint64_t word : words) entries.push_back(constants.int64(word));
        entries.push_back(module.getOrInsertGlobal(record_symbol(choice.function), constants.null()->getType()));
    }
    llvm::GlobalVariable *record = constants.global(
        constants.record({constants.null(), constants.text(name), constants.global(constants.record(entries)),
                          constants.int32(choices.size())}));
    record->setConstant(false);
    return record;
}

} // namespace

LibraryCode::LibraryCode(const ExportedPipelines &pipelines, const std::vector<TargetChoice> &choices,
                         const codegen::Options &options, SourceLocation where)
    : options_(options), compiler_(options), context_(std::make_unique<llvm::LLVMContext>()),
      module_(std::make_unique<llvm::Module>("heddle", *context_)) {
    compiler_.adopt(*module_);
    for (const auto &pipeline : pipelines)
        link_into(*module_, choices.empty() ? emit(*pipeline, where) : emit_dispatch(*pipeline, choices, where));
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

    Constants constants(*module);
    llvm::GlobalVariable *record = pipeline_record(constants, pipeline, uses_device, fast, general);
    if (pipeline.is_visible()) {
        record->setName(record_symbol(name));
        record->setLinkage(llvm::GlobalValue::ExternalLinkage);
        record->setVisibility(llvm::GlobalValue::HiddenVisibility);
    }
    define_entry_points(*module, pipeline, record, /*chooses=*/false, where);
    return module;
}

std::unique_ptr<llvm::Module> LibraryCode::emit_dispatch(const ExportedPipeline &pipeline,
                                                         const std::vector<TargetChoice> &choices,
                                                         SourceLocation where) {
    auto module = std::make_unique<llvm::Module>(pipeline.function.name, *context_);
    compiler_.adopt(*module);
    define_entry_points(*module, pipeline, choices_record(*module, pipeline.function.name, choices), /*chooses=*/true,
                        where);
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
