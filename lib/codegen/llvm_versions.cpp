#include "codegen/llvm_versions.h"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Pass.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>

#if LLVM_VERSION_MAJOR < 22
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/DeadStoreElimination.h>
#endif

namespace heddle::codegen {

#if LLVM_VERSION_MAJOR >= 22

void set_target(llvm::Module &module, const llvm::Triple &triple) {
    module.setTargetTriple(triple);
    module.setDataLayout(triple.computeDataLayout());
}

void call_barrier(llvm::IRBuilderBase &b) {
    call_intrinsic(b, llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all, {b.getInt32(0)});
}

llvm::Attribute not_captured(llvm::LLVMContext &context) {
    return llvm::Attribute::getWithCaptureInfo(context, llvm::CaptureInfo::none());
}

void declare_threads(llvm::Function &kernel, const std::string &kind, llvm::ArrayRef<int64_t> counts) {
    std::string text;
    for (const int64_t count : counts) text += (text.empty() ? "" : ",") + std::to_string(count);
    kernel.addFnAttr("nvvm." + kind, text);
}

llvm::Pass *create_scalarizer(unsigned least_bits) {
    return llvm::createScalarizerPass({.ScalarizeMinBits = least_bits});
}

llvm::Pass *create_dead_store_elimination() {
    return llvm::createDeadStoreEliminationPass();
}

#else

namespace {

/// Runs a pass that exists only for the new pass manager.
template <typename NewPass>
class Adapted : public llvm::FunctionPass {
public:
    explicit Adapted(NewPass pass) : FunctionPass(identity), pass_(std::move(pass)) {}

    bool runOnFunction(llvm::Function &function) override {
        llvm::PassBuilder builder;
        llvm::LoopAnalysisManager loops;
        llvm::FunctionAnalysisManager functions;
        llvm::CGSCCAnalysisManager cycles;
        llvm::ModuleAnalysisManager modules;
        builder.registerModuleAnalyses(modules);
        builder.registerFunctionAnalyses(functions);
        builder.crossRegisterProxies(loops, functions, cycles, modules);
        return !pass_.run(function, functions).areAllPreserved();
    }

private:
    static inline char identity = 0;
    NewPass pass_;
};

} // namespace

void set_target(llvm::Module &module, const llvm::Triple &triple) {
    std::string error;
    const std::unique_ptr<llvm::TargetMachine> machine(
        llvm::TargetRegistry::lookupTarget(triple.str(), error)->createTargetMachine(triple.str(), "", "", {}, {}));
    module.setTargetTriple(triple.str());
    module.setDataLayout(machine->createDataLayout());
}

void call_barrier(llvm::IRBuilderBase &b) {
    call_intrinsic(b, llvm::Intrinsic::nvvm_barrier0, {});
}

llvm::Attribute not_captured(llvm::LLVMContext &context) {
    return llvm::Attribute::get(context, llvm::Attribute::NoCapture);
}

void declare_threads(llvm::Function &kernel, const std::string &kind, llvm::ArrayRef<int64_t> counts) {
    llvm::LLVMContext &context = kernel.getContext();
    for (const auto [axis, count] : llvm::enumerate(counts)) {
        llvm::Metadata *entry[] = {
            llvm::ValueAsMetadata::get(&kernel), llvm::MDString::get(context, kind + "xyz"[axis]),
            llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), count))};
        kernel.getParent()->getOrInsertNamedMetadata("nvvm.annotations")->addOperand(llvm::MDNode::get(context, entry));
    }
}

llvm::Pass *create_scalarizer(unsigned least_bits) {
    return new Adapted(llvm::ScalarizerPass({.ScalarizeMinBits = least_bits}));
}

llvm::Pass *create_dead_store_elimination() {
    return new Adapted(llvm::DSEPass());
}

#endif

void declare_constant_bytes(llvm::Argument &parameter, uint64_t bytes, uint64_t alignment) {
    llvm::LLVMContext &context = parameter.getContext();
    parameter.addAttr(
        llvm::Attribute::getWithByValType(context, llvm::ArrayType::get(llvm::Type::getInt8Ty(context), bytes)));
    parameter.addAttr(llvm::Attribute::getWithAlignment(context, llvm::Align(alignment)));
#if LLVM_VERSION_MAJOR >= 22
    parameter.addAttr(llvm::Attribute::get(context, "nvvm.grid_constant"));
#else
    // One entry lists all of a kernel's.
    std::vector<llvm::Metadata *> numbers;
    llvm::Function *kernel = parameter.getParent();
    for (const llvm::Argument &each : kernel->args())
        if (each.hasByValAttr())
            numbers.push_back(llvm::ConstantAsMetadata::get(
                llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), each.getArgNo() + 1)));
    llvm::MDNode *entry =
        llvm::MDNode::get(context, {llvm::ValueAsMetadata::get(kernel), llvm::MDString::get(context, "grid_constant"),
                                    llvm::MDNode::get(context, numbers)});
    llvm::NamedMDNode *entries = kernel->getParent()->getOrInsertNamedMetadata("nvvm.annotations");
    numbers.size() == 1 ? entries->addOperand(entry) : entries->setOperand(entries->getNumOperands() - 1, entry);
#endif
}

} // namespace heddle::codegen
