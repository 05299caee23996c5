#include "driver/entry_points.h"

#include "driver/llvm_types.h"
#include "driver/metadata.h"
#include "driver/runtime_object.h"
#include "support/diagnostics.h"

namespace heddle::driver {

namespace {

class EntryPoints {
public:
    EntryPoints(llvm::Module &module, const ExportedPipeline &pipeline, llvm::Constant *record, bool chooses)
        : module_(module), pipeline_(pipeline), record_(record), chooses_(chooses), b_(module.getContext()) {}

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

    /// Null if no target can run.
    llvm::Value *pipeline(llvm::Value *context, llvm::Value *user) {
        if (!chooses_) return record_;
        llvm::Type *pointer = b_.getPtrTy();
        const auto choose = module_.getOrInsertFunction("heddle_rt_choose", pointer, pointer, pointer, pointer);
        return b_.CreateCall(choose, {record_, context, user});
    }

    void finish(llvm::Value *context, llvm::Value *user, llvm::Value *arguments) {
        llvm::Type *pointer = b_.getPtrTy();
        const auto call =
            module_.getOrInsertFunction("heddle_rt_call", b_.getInt32Ty(), pointer, pointer, pointer, pointer);
        b_.CreateRet(b_.CreateCall(call, {pipeline(context, user), context, user, arguments}));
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
        b_.CreateRet(b_.CreateCall(call, {pipeline(null(), null()), arguments}));
    }

    llvm::Module &module_;
    const ExportedPipeline &pipeline_;
    llvm::Constant *record_;
    bool chooses_;
    llvm::IRBuilder<> b_;
};

} // namespace

void define_entry_points(llvm::Module &module, const ExportedPipeline &pipeline, llvm::Constant *record, bool chooses,
                         SourceLocation where) {
    for (const std::string &symbol : pipeline.symbols()) {
        if (!module.getNamedValue(symbol) && !runtime_uses_symbol(symbol)) continue;
        refuse(
            ErrorKind::Argument, where,
            fmt::format("The function name \"{}\" is that of something that the pipeline or the runtime uses.", symbol),
            "Choose another.");
    }
    EntryPoints(module, pipeline, record, chooses).define_all();
}

} // namespace heddle::driver
