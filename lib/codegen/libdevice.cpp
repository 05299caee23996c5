#include "codegen/passes.h"
#include "support/diagnostics.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstdlib>

namespace heddle::codegen {
namespace {

bool is_from_libdevice(const llvm::Function &function) {
    return function.getName().starts_with("__nv_");
}

std::vector<std::string> candidate_paths() {
    const std::string in_toolkit = "/nvvm/libdevice/libdevice.10.bc";
    std::vector<std::string> paths;
    for (const char *variable : {"CUDA_HOME", "CUDA_PATH"}) {
        const char *root = std::getenv(variable);
        if (root && *root) paths.push_back(root + in_toolkit);
    }
    paths.push_back("/usr/local/cuda" + in_toolkit);
#ifdef HEDDLE_LIBDEVICE_PATH
    paths.emplace_back(HEDDLE_LIBDEVICE_PATH);
#endif
    paths.emplace_back("/usr/lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc");
    paths.push_back("/usr/lib/cuda" + in_toolkit);
    return paths;
}

/// Reads the bodies of functions only when they are linked.
std::unique_ptr<llvm::Module> open_libdevice(llvm::LLVMContext &context, llvm::StringRef needed) {
    const char *remedy = "Install the CUDA toolkit, or set CUDA_HOME to the folder that holds its nvvm/libdevice.";
    const std::vector<std::string> paths = candidate_paths();
    for (const std::string &path : paths) {
        auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
        if (!file) continue;
        auto library = llvm::getOwningLazyBitcodeModule(std::move(*file), context);
        if (library) return std::move(*library);
        refuse(ErrorKind::File, {}, fmt::format("{} is damaged: {}.", path, llvm::toString(library.takeError())),
               remedy);
    }
    refuse(ErrorKind::Target, {},
           fmt::format("A kernel calls {}, which needs CUDA's libdevice. It is at none of: {}.", needed.str(),
                       join(paths)),
           remedy);
}

/// libdevice asks about its surroundings through calls of __nvvm_reflect. Answering early lets its dead branches go.
void answer_reflection(llvm::Module &device, bool flush_denormals) {
    llvm::Function *reflect = device.getFunction("__nvvm_reflect");
    if (!reflect) return;
    for (llvm::User *user : llvm::make_early_inc_range(reflect->users())) {
        auto *call = llvm::cast<llvm::CallInst>(user);
        auto *text = llvm::dyn_cast<llvm::GlobalVariable>(call->getArgOperand(0)->stripPointerCasts());
        auto *question = text ? llvm::dyn_cast<llvm::ConstantDataArray>(text->getInitializer()) : nullptr;
        if (!question || question->getAsCString() == "__CUDA_ARCH") continue;
        const bool answer = question->getAsCString() == "__CUDA_FTZ"              ? flush_denormals
                            : question->getAsCString().starts_with("__CUDA_PREC") ? !flush_denormals
                                                                                  : false;
        call->replaceAllUsesWith(llvm::ConstantInt::get(call->getType(), answer));
        call->eraseFromParent();
    }
}

/// Where fast_math allows, exp and log become the hardware's own approximations.
void use_approximations(llvm::Module &device) {
    for (const auto &[exact, quick] :
         {std::pair("__nv_expf", "__nv_fast_expf"), std::pair("__nv_logf", "__nv_fast_logf")}) {
        llvm::Function *function = device.getFunction(exact);
        if (!function) continue;
        for (llvm::User *user : llvm::make_early_inc_range(function->users())) {
            auto *call = llvm::cast<llvm::CallInst>(user);
            if (call->hasApproxFunc())
                call->setCalledFunction(device.getOrInsertFunction(quick, function->getFunctionType()));
        }
        if (function->use_empty()) function->eraseFromParent();
    }
}

} // namespace

void link_libdevice(llvm::Module &device, bool flush_denormals) {
    use_approximations(device);
    const auto first = llvm::find_if(device, is_from_libdevice);
    if (first == device.end()) return;
    auto library = open_libdevice(device.getContext(), first->getName().drop_front(5));
    library->setTargetTriple(device.getTargetTriple());
    library->setDataLayout(device.getDataLayout());
    const bool failed = llvm::Linker::linkModules(device, std::move(library), llvm::Linker::LinkOnlyNeeded);
    invariant(!failed, "libdevice links");

    for (llvm::Function &function : device) {
        if (function.isDeclaration()) {
            invariant(!is_from_libdevice(function), "libdevice has every math function");
        } else if (function.getCallingConv() != llvm::CallingConv::PTX_Kernel) {
            function.setLinkage(llvm::GlobalValue::InternalLinkage);
            if (!function.hasFnAttribute(llvm::Attribute::NoInline)) function.addFnAttr(llvm::Attribute::AlwaysInline);
        } else if (!function.hasFnAttribute("denormal-fp-math-f32")) {
            flush_denormals = false;
        }
    }
    answer_reflection(device, flush_denormals);
}

} // namespace heddle::codegen
