#include "driver/externs.h"

#include "driver/cache.h"
#include "driver/llvm_types.h"
#include "ir/module.h"
#include "lang/handles.h"
#include "runtime/extern_scope.h"
#include "support/diagnostics.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <dlfcn.h>

namespace heddle::driver {

namespace {

/// LLVM's types have no sign, so neither have these words.
std::string describe(const llvm::Type *type) {
    if (type->isVoidTy()) return "void";
    if (type->isPointerTy()) return "pointer";
    if (type->isIntegerTy(1)) return "bool";
    return fmt::format("{}{}", type->isIntegerTy() ? "int" : "float", type->getScalarSizeInBits());
}

std::string describe(const llvm::FunctionType &type) {
    std::vector<std::string> parameters;
    for (const llvm::Type *parameter : type.params()) parameters.push_back(describe(parameter));
    return fmt::format("{}({})", describe(type.getReturnType()), join(parameters));
}

void check_calls(const llvm::Function &callee, const llvm::FunctionType &actual, SourceLocation where,
                 const std::string &remedy) {
    for (const llvm::User *user : callee.users()) {
        const auto *call = llvm::dyn_cast<llvm::CallInst>(user);
        if (!call || call->getFunctionType() == &actual) continue;
        refuse(ErrorKind::Argument, where,
               fmt::format("The JIT extern \"{}\" is called as {}, but it is {}.", callee.getName().str(),
                           describe(*call->getFunctionType()), describe(actual)),
               remedy);
    }
}

llvm::FunctionType *type_of_function(llvm::LLVMContext &context, const ExternSignature &signature) {
    llvm::SmallVector<llvm::Type *> parameters;
    for (const Type &type : signature.arg_types()) parameters.push_back(scalar_type(context, type));
    return llvm::FunctionType::get(signature.is_void_return() ? llvm::Type::getVoidTy(context)
                                                              : scalar_type(context, signature.ret_type()),
                                   parameters, false);
}

/// Runs on behalf of the pipeline that is calling an extern stage on this thread.
int run_as_stage(const CompiledPipeline *pipeline, const void *const *values) noexcept {
    heddle_context *calling = heddle_rt_enter_extern(nullptr);
    heddle_rt_leave_extern(calling);
    if (!calling) return HEDDLE_ERROR_ARGUMENT; // It was called as a function of scalars.
    CallContext &outer = CallContext::of(calling);
    return outer.keep_failure<int>(HEDDLE_ERROR_ARGUMENT, [&] {
        CallContext context(outer.user_context(), outer.handlers());
        pipeline->run(context, values, {});
        return HEDDLE_OK;
    });
}

void define_as_pipeline(llvm::Function &callee, const CompiledPipeline &pipeline, SourceLocation where) {
    llvm::IRBuilder<> b(callee.getContext());
    const std::vector<CompiledPipeline::Slot> &slots = pipeline.slots();
    llvm::SmallVector<llvm::Type *> parameters;
    std::vector<std::string> inputs;
    for (const CompiledPipeline::Slot &slot : slots) {
        parameters.push_back(slot.is_buffer ? b.getPtrTy() : scalar_type(b.getContext(), slot.type));
        if (inputs.size() < pipeline.input_count()) inputs.push_back('"' + slot.name + '"');
    }
    const bool takes_context = callee.arg_size() == slots.size() + 1;
    if (takes_context) parameters.insert(parameters.begin() + inputs.size(), b.getPtrTy());
    check_calls(callee, *llvm::FunctionType::get(b.getInt32Ty(), parameters, false), where,
                fmt::format("Give define_extern the pipeline's inputs in the order of infer_arguments() ({}), and a "
                            "type for each of its outputs.",
                            inputs.empty() ? "it has none" : join(inputs)));

    callee.setLinkage(llvm::GlobalValue::InternalLinkage);
    b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "", &callee));
    llvm::SmallVector<llvm::Value *> values;
    for (const auto [i, slot] : llvm::enumerate(slots)) {
        llvm::Value *value = callee.getArg(i + (takes_context && i >= inputs.size()));
        values.push_back(slot.is_buffer ? value : address_of_copy(b, value));
    }
    auto constant = [&](auto *address) {
        return b.CreateIntToPtr(b.getInt64(reinterpret_cast<uintptr_t>(address)), b.getPtrTy());
    };
    b.CreateRet(b.CreateCall(llvm::FunctionType::get(b.getInt32Ty(), {b.getPtrTy(), b.getPtrTy()}, false),
                             constant(run_as_stage), {constant(&pipeline), array_of_pointers(b, values)}));
}

} // namespace

void *exported_function(const std::string &name, SourceLocation where) {
    if (void *address = dlsym(RTLD_DEFAULT, name.c_str())) return address;
    refuse(ErrorKind::Argument, where,
           fmt::format("The extern function \"{}\" is not among the symbols that the program exports.", name),
           "Define it as extern \"C\", with default visibility, and link with -rdynamic; or give it to "
           "Pipeline::set_jit_externs.");
}

Externs::Externs(const Pipeline &pipeline, const Machine &machine, SourceLocation where) {
    for (const auto &[name, external] : pipeline.get_jit_externs(where)) {
        const Pipeline &stage = external.pipeline();
        if (!stage.defined()) {
            functions_.emplace(name, external.extern_c_function());
            continue;
        }
        plan::Request request = make_request(stage, where);
        std::vector<Argument> passed;
        for (const auto &input : request.inputs) {
            if (!input->is_embedded) passed.emplace_back(lang::Handles::parameter_handle(input));
        }
        order_inputs(request, passed, where);
        const size_t built_in_count = request.inputs.size() - passed.size();
        pipelines_.emplace(
            name, std::make_shared<CompiledPipeline>(request, machine, Externs(stage, machine, where), built_in_count));
        freeze_outputs(request);
    }
}

LinkedObject::Symbols Externs::bind(const ir::Module &module, llvm::Module &host) const {
    LinkedObject::Symbols symbols;
    for (const ir::ExternalFunction &function : module.external_functions) {
        llvm::Function *callee = host.getFunction(function.name);
        if (!callee || !callee->isDeclaration()) continue;
        if (const auto pipeline = pipelines_.find(function.name); pipeline != pipelines_.end()) {
            define_as_pipeline(*callee, *pipeline->second, function.where);
        } else if (const auto given = functions_.find(function.name); given != functions_.end()) {
            check_calls(*callee, *type_of_function(host.getContext(), given->second.signature()), function.where,
                        "Make the call's arguments and result match the C function's.");
            symbols[function.name] = given->second.address();
        } else {
            symbols[function.name] = exported_function(function.name, function.where);
        }
    }
    return symbols;
}

} // namespace heddle::driver
