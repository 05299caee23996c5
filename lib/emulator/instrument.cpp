#include "emulator/instrument.h"

#include "codegen/device_module.h"
#include "emulator/poison_flow.h"
#include "support/diagnostics.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace heddle::emulator {

using namespace llvm;

namespace {

/// What the kernels of one module share.
struct Tables {
    Program program;
    ArrayRef<std::string> outputs;
    StringMap<uint16_t> buffer_indices;
    uint32_t places = 0;

    uint16_t buffer_of(const Instruction &instruction) {
        const MDNode *node = instruction.getMetadata(codegen::buffer_metadata);
        invariant(node != nullptr, "a kernel's access names no buffer");
        const StringRef name = cast<MDString>(node->getOperand(0))->getString();
        invariant(buffer_indices.size() < UINT16_MAX, "the kernels use too many buffers to emulate");
        auto [entry, added] = buffer_indices.try_emplace(name, program.buffer_names.size());
        if (added) program.buffer_names.push_back(name.str());
        return entry->second;
    }
};

class KernelRewriter {
public:
    KernelRewriter(Function &source, Tables &tables, Kernel &kernel)
        : source_(source), tables_(tables), kernel_(kernel), builder_(source.getContext()), flow_(source, builder_) {}

    void run() {
        std::vector<Instruction *> original;
        for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&source_)) {
            for (Instruction &instruction : *block) original.push_back(&instruction);
        }
        declare_entry();
        for (Instruction *instruction : original) {
            builder_.SetInsertPoint(instruction);
            if (rewrite(*instruction)) replaced_.push_back(instruction);
        }
        flow_.finish();
        for (Instruction *instruction : reverse(replaced_)) {
            if (isa<AllocaInst>(instruction)) {
                instruction->replaceAllUsesWith(
                    ConstantExpr::getIntToPtr(builder_.getInt64(window_base), instruction->getType()));
            }
            instruction->eraseFromParent();
        }
        move_body();
    }

private:
    void declare_entry() {
        auto *type = FunctionType::get(builder_.getVoidTy(), {builder_.getPtrTy(), builder_.getPtrTy()}, false);
        entry_ = Function::Create(type, GlobalValue::ExternalLinkage, kernel_.symbol, source_.getParent());
        entry_->setDoesNotThrow();
        kernel_.parameters.resize(source_.arg_size());
    }

    void move_body() {
        entry_->splice(entry_->end(), &source_);
        builder_.SetInsertPoint(entry_->getEntryBlock().begin());
        for (Argument &parameter : source_.args()) {
            Value *slot = builder_.CreateConstGEP1_32(builder_.getPtrTy(), entry_->getArg(1), parameter.getArgNo());
            Value *address = builder_.CreateLoad(builder_.getPtrTy(), slot);
            parameter.replaceAllUsesWith(builder_.CreateAlignedLoad(parameter.getType(), address, Align(1)));
        }
        source_.eraseFromParent();

        // Unoptimised code may give every value a slot of its own, and a vector several.
        for (Instruction &instruction : instructions(*entry_)) {
            auto *vector = dyn_cast<FixedVectorType>(instruction.getType());
            kernel_.stack_bytes += vector ? 64 + 32 * vector->getNumElements() : 32;
        }
    }

    /// Returns whether `instruction` has been replaced.
    bool rewrite(Instruction &instruction) {
        if (auto *alloca = dyn_cast<AllocaInst>(&instruction)) {
            add_local(*alloca);
        } else if (auto *load = dyn_cast<LoadInst>(&instruction)) {
            rewrite_load(*load);
        } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
            rewrite_store(*store);
        } else if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
            rewrite_update(*update);
        } else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
            rewrite_swap(*swap);
        } else if (auto *call = dyn_cast<CallInst>(&instruction)) {
            return rewrite_call(*call);
        } else {
            keep(instruction);
            return false;
        }
        return true;
    }

    void keep(Instruction &instruction) {
        if (isa<BranchInst, SwitchInst>(instruction) && flow_.may_be_poison(&instruction)) {
            hook("branch", builder_.getVoidTy(), {flow_.of(instruction.getOperand(0))});
        }
        flow_.propagate(instruction);
        if (instruction.isIntDivRem()) make_total(instruction);
    }

    /// Where a GPU's division gives some value, a CPU's traps.
    void make_total(Instruction &division) {
        Value *divisor = division.getOperand(1);
        if (isa<Constant>(divisor)) return;
        Type *type = divisor->getType();
        Value *traps = builder_.CreateIsNull(divisor);
        if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
            Value *lowest = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
            Value *overflows = builder_.CreateAnd(builder_.CreateICmpEQ(divisor, Constant::getAllOnesValue(type)),
                                                  builder_.CreateICmpEQ(division.getOperand(0), lowest));
            traps = builder_.CreateOr(traps, overflows);
        }
        division.setOperand(1, builder_.CreateSelect(traps, ConstantInt::get(type, 1), divisor));
    }

    Value *hook(StringRef name, Type *result, ArrayRef<Value *> arguments) {
        SmallVector<Value *> all{entry_->getArg(0)};
        all.append(arguments.begin(), arguments.end());
        SmallVector<Type *> types;
        for (Value *argument : all) types.push_back(argument->getType());
        auto *type = FunctionType::get(result, types, false);
        return builder_.CreateCall(entry_->getParent()->getOrInsertFunction(("heddle_hook_" + name).str(), type), all);
    }

    struct WithPoison {
        Value *value, *poison;
    };

    WithPoison tracked_hook(StringRef name, Type *type, ArrayRef<Value *> arguments) {
        Value *pair = hook(name, StructType::get(builder_.getInt64Ty(), builder_.getInt64Ty()), arguments);
        Value *bits = builder_.CreateExtractValue(pair, 0);
        Value *poison = builder_.CreateExtractValue(pair, 1);
        return {builder_.CreateBitCast(builder_.CreateTrunc(bits, bits_type(type)), type),
                builder_.CreateTrunc(poison, builder_.getInt32Ty())};
    }

    Type *bits_type(Type *type) { return builder_.getIntNTy(type->getScalarSizeInBits()); }

    // Memory.

    void add_local(AllocaInst &alloca) {
        const uint64_t bytes = alloca.getAllocationSize(source_.getDataLayout())->getFixedValue();
        locals_[&alloca] = kernel_.locals.size();
        kernel_.locals.push_back({kernel_.local_bytes, bytes});
        kernel_.local_bytes += bytes;
    }

    /// The site of the first element of an access.
    Site describe(Instruction &access, Value *pointer, Type *type, Align alignment, Mode mode) {
        Site site;
        site.mode = mode;
        site.bytes = (type->getScalarSizeInBits() + 7) / 8;
        invariant(isPowerOf2_32(site.bytes) && site.bytes <= 8, "a kernel's element has 1, 2, 4 or 8 bytes");
        site.alignment = alignment.value();
        const auto *vector = dyn_cast<FixedVectorType>(type);
        site.whole_bytes = site.bytes * (vector ? vector->getNumElements() : 1);
        site.buffer = tables_.buffer_of(access);
        while (auto *step = dyn_cast<GEPOperator>(pointer)) pointer = step->getPointerOperand();
        if (auto *parameter = dyn_cast<Argument>(pointer)) {
            site.base = parameter->getArgNo();
            site.is_output = is_contained(tables_.outputs, tables_.program.buffer_names[site.buffer]);
        } else if (auto *alloca = dyn_cast<AllocaInst>(pointer)) {
            site.space = Space::Local;
            site.base = locals_.at(alloca);
            return site;
        } else {
            invariant(pointer->getName() == codegen::shared_memory_name, "a kernel's pointer has no known origin");
            site.space = Space::Shared;
        }
        Usage &usage = site.space == Space::Shared ? kernel_.shared : kernel_.parameters[site.base];
        usage.accessed = true;
        usage.written |= !isa<LoadInst>(access);
        usage.granule = std::min<uint8_t>(usage.granule, mode == Mode::AtomicWord ? 1 : site.bytes);
        return site;
    }

    /// The leading arguments of the load and store hooks.
    SmallVector<Value *> locate(Site site, Value *pointer, unsigned lane) {
        Value *address = builder_.CreatePtrToInt(pointer, builder_.getInt64Ty());
        if (lane > 0) {
            address = builder_.CreateAdd(address, builder_.getInt64(uint64_t{lane} * site.bytes));
            site.alignment = 1;
            site.whole_bytes = 0;
        }
        tables_.program.sites.push_back(site);
        return {builder_.getInt32(tables_.program.sites.size() - 1), address, flow_.of(pointer)};
    }

    WithPoison read(const Site &site, Value *pointer, Type *type, unsigned lane = 0) {
        return tracked_hook("load", type, locate(site, pointer, lane));
    }

    void write(const Site &site, Value *pointer, WithPoison element, unsigned lane = 0) {
        SmallVector<Value *> arguments = locate(site, pointer, lane);
        Value *bits = builder_.CreateBitCast(element.value, bits_type(element.value->getType()));
        arguments.append({builder_.CreateZExt(bits, builder_.getInt64Ty()), element.poison});
        hook("store", builder_.getVoidTy(), arguments);
    }

    void rewrite_load(LoadInst &load) {
        Value *pointer = load.getPointerOperand();
        Type *type = load.getType();
        const Site site =
            describe(load, pointer, type, load.getAlign(), load.isAtomic() ? Mode::AtomicWord : Mode::Plain);
        WithPoison result{Constant::getNullValue(type), Constant::getNullValue(flow_.shape_of(type))};
        if (auto *vector = dyn_cast<FixedVectorType>(type)) {
            for (unsigned lane = 0; lane < vector->getNumElements(); lane++) {
                const WithPoison element = read(site, pointer, type->getScalarType(), lane);
                result = {builder_.CreateInsertElement(result.value, element.value, lane),
                          builder_.CreateInsertElement(result.poison, element.poison, lane)};
            }
        } else {
            result = read(site, pointer, type);
        }
        flow_.replace(load, result.value, result.poison);
    }

    void rewrite_store(StoreInst &store) {
        Value *pointer = store.getPointerOperand();
        Value *value = store.getValueOperand();
        const Site site = describe(store, pointer, value->getType(), store.getAlign(), Mode::Plain);
        auto *vector = dyn_cast<FixedVectorType>(value->getType());
        if (!vector) return write(site, pointer, {value, flow_.of(value)});
        for (unsigned lane = 0; lane < vector->getNumElements(); lane++) {
            write(site, pointer,
                  {builder_.CreateExtractElement(value, lane), builder_.CreateExtractElement(flow_.of(value), lane)},
                  lane);
        }
    }

    // A thread gives way only at a barrier or shuffle, so a load and then a store are indivisible.
    void rewrite_update(AtomicRMWInst &update) {
        Value *pointer = update.getPointerOperand();
        Value *operand = update.getValOperand();
        const Site site = describe(update, pointer, update.getType(), update.getAlign(), Mode::Atomic);
        const WithPoison old = read(site, pointer, update.getType());
        write(site, pointer,
              {buildAtomicRMWValue(update.getOperation(), builder_, old.value, operand),
               flow_.either(old.poison, flow_.of(operand))});
        flow_.replace(update, old.value, old.poison);
    }

    void rewrite_swap(AtomicCmpXchgInst &swap) {
        Value *pointer = swap.getPointerOperand();
        Value *wanted = swap.getNewValOperand();
        const Site site = describe(swap, pointer, wanted->getType(), swap.getAlign(), Mode::AtomicWord);
        const WithPoison old = read(site, pointer, wanted->getType());
        Value *matches = builder_.CreateICmpEQ(old.value, swap.getCompareOperand());
        write(site, pointer, {builder_.CreateSelect(matches, wanted, old.value), flow_.of(wanted)});
        Value *result = builder_.CreateInsertValue(PoisonValue::get(swap.getType()), old.value, 0);
        result = builder_.CreateInsertValue(result, matches, 1);
        flow_.replace(swap, result, old.poison);
    }

    // Calls.

    bool rewrite_call(CallInst &call) {
        StringRef name = call.getCalledFunction()->getName();
        if (name.consume_front("llvm.nvvm.")) {
            rewrite_nvvm(call, name);
        } else if (call.isLifetimeStartOrEnd()) {
            const uint32_t local = locals_.at(cast<AllocaInst>(call.getArgOperand(call.arg_size() - 1)));
            hook("begin_local", builder_.getVoidTy(), {builder_.getInt32(local)});
        } else if (name == codegen::shared_lifetime_name) {
            hook("begin_shared", builder_.getVoidTy(),
                 {builder_.getInt32(tables_.buffer_of(call)),
                  builder_.CreatePtrToInt(call.getArgOperand(0), builder_.getInt64Ty()), call.getArgOperand(1)});
        } else {
            flow_.propagate(call);
            return false;
        }
        return true;
    }

    void rewrite_nvvm(CallInst &call, StringRef name) {
        if (name.consume_front("read.ptx.sreg.")) {
            call.replaceAllUsesWith(read_register(name));
        } else if (name.starts_with("barrier")) {
            hook("barrier", builder_.getVoidTy(), {builder_.getInt32(tables_.places++)});
        } else if (name == "shfl.sync.idx.i32") {
            Value *value = call.getArgOperand(1);
            Value *lane = call.getArgOperand(2);
            const uint64_t group = 32 - (cast<ConstantInt>(call.getArgOperand(3))->getZExtValue() >> 8);
            const WithPoison result = tracked_hook(
                "shuffle", call.getType(),
                {builder_.getInt32(tables_.places++), value, flow_.of(value), lane, builder_.getInt32(group)});
            flow_.replace(call, result.value, flow_.either(flow_.of(lane), result.poison));
        } else if (name == "rcp.approx.ftz.f" || name == "rsqrt.approx.f") {
            Value *operand = call.getArgOperand(0);
            Value *divisor =
                name.starts_with("rcp") ? operand : builder_.CreateUnaryIntrinsic(Intrinsic::sqrt, operand);
            flow_.replace(call, builder_.CreateFDiv(ConstantFP::get(call.getType(), 1), divisor), flow_.of(operand));
        } else {
            internal_error("the emulator does not know llvm.nvvm." + name.str());
        }
    }

    Value *read_register(StringRef name) {
        size_t offset = sizeof(uint32_t) * (name.back() - 'x');
        if (name.starts_with("ctaid.")) {
            offset += offsetof(Registers, block_index);
        } else if (name.starts_with("nctaid.")) {
            offset += offsetof(Registers, grid_size);
        } else {
            invariant(name.starts_with("tid."), "a kernel reads a special register that the emulator lacks");
        }
        return builder_.CreateLoad(builder_.getInt32Ty(),
                                   builder_.CreateConstGEP1_32(builder_.getInt8Ty(), entry_->getArg(0), offset));
    }

    Function &source_;
    Tables &tables_;
    Kernel &kernel_;
    IRBuilder<> builder_;
    PoisonFlow flow_;
    Function *entry_ = nullptr;
    DenseMap<const AllocaInst *, uint32_t> locals_;
    std::vector<Instruction *> replaced_;
};

/// Leaves no trace of the GPU among the module's globals.
void retarget_globals(Module &module) {
    if (GlobalVariable *shared = module.getNamedGlobal(codegen::shared_memory_name)) {
        Constant *base = ConstantInt::get(Type::getInt64Ty(module.getContext()), window_base);
        shared->replaceAllUsesWith(ConstantExpr::getIntToPtr(base, shared->getType()));
        shared->eraseFromParent();
    }
    for (Function &function : make_early_inc_range(module)) {
        StringRef name = function.getName();
        if (function.isDeclaration() && function.use_empty()) {
            function.eraseFromParent();
        } else if (name.consume_front("__nv_")) {
            function.setName(name.str());
        }
    }
}

} // namespace

Program instrument(Module &module, ArrayRef<std::string> outputs) {
    codegen::choose_hardware(module, false);
    Tables tables;
    tables.outputs = outputs;
    std::vector<Function *> sources;
    for (Function &function : module) {
        if (function.isDeclaration()) continue;
        Kernel &kernel = tables.program.kernels.emplace_back();
        kernel.name = function.getName().str();
        kernel.symbol = "heddle_kernel_" + std::to_string(sources.size());
        function.setName("");
        sources.push_back(&function);
    }
    for (auto [source, kernel] : zip(sources, tables.program.kernels)) {
        EliminateUnreachableBlocks(*source);
        KernelRewriter(*source, tables, kernel).run();
    }
    retarget_globals(module);
    std::string faults;
    raw_string_ostream stream(faults);
    if (verifyModule(module, &stream)) internal_error("an instrumented kernel is ill-formed: " + faults);
    return std::move(tables.program);
}

} // namespace heddle::emulator
