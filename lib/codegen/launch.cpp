// A Launch becomes a kernel in the device module, and a call of the runtime in the host module.
#include "codegen/bulk_copies.h"
#include "codegen/codegen.h"
#include "codegen/control.h"
#include "codegen/device_module.h"
#include "codegen/llvm_versions.h"
#include "codegen/memory.h"
#include "codegen/statements.h"
#include "codegen/values.h"
#include "ir/walk.h"
#include "support/diagnostics.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace heddle::codegen {
namespace {

constexpr int64_t max_blocks_in_y_or_z = 65535;
constexpr int64_t max_threads = 1024;

constexpr std::array block_registers{llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_x,
                                     llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                                     llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_z};
constexpr std::array thread_registers{llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x,
                                      llvm::Intrinsic::nvvm_read_ptx_sreg_tid_y,
                                      llvm::Intrinsic::nvvm_read_ptx_sreg_tid_z};

Value *read_index(Builder &b, llvm::Intrinsic::ID id, Expr count, int64_t limit) {
    const int64_t end = std::min(count->range.max, limit);
    if (end <= 1) return b.getInt32(0);
    llvm::CallInst *index = call_intrinsic(b, id, {});
    index->addRangeRetAttr(llvm::ConstantRange(llvm::APInt(32, 0), llvm::APInt(32, end)));
    return index;
}

void set_attributes(llvm::Function &kernel, const ir::Launch &launch, const Frame &frame) {
    kernel.setCallingConv(llvm::CallingConv::PTX_Kernel);
    kernel.setDoesNotThrow();
    kernel.setConvergent();
    if (frame.traits.fast_math && !frame.has_strict_floats) {
        kernel.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    }
    int64_t most = 1;
    for (Expr count : launch.threads) most *= std::clamp<int64_t>(count->range.max, 0, max_threads + 1);
    if (most == 0) return;
    const auto &threads = launch.threads;
    if (most <= max_threads && llvm::all_of(threads, [](Expr count) { return is_const(count); })) {
        declare_threads(kernel, "reqntid", {threads[0]->value, threads[1]->value, threads[2]->value});
    } else {
        // This leaves registers for the largest block that may be asked for.
        declare_threads(kernel, "maxntid", {std::min(most, max_threads)});
    }
}

/// Moves the body of `draft` to a function whose parameters replace the placeholders.
llvm::Function *give_parameters(llvm::Function *draft, llvm::ArrayRef<Value *> placeholders, const std::string &name) {
    llvm::IRBuilder<> b(draft->getContext());
    llvm::SmallVector<llvm::Type *> types;
    for (Value *placeholder : placeholders)
        types.push_back(bits_of(placeholder) == 1 ? b.getInt8Ty() : placeholder->getType());
    auto *kernel = llvm::Function::Create(llvm::FunctionType::get(b.getVoidTy(), types, false),
                                          llvm::GlobalValue::ExternalLinkage, name, draft->getParent());
    kernel->splice(kernel->end(), draft);
    draft->eraseFromParent();
    for (auto [placeholder, parameter] : llvm::zip(placeholders, kernel->args())) {
        auto *instruction = llvm::cast<llvm::Instruction>(placeholder);
        b.SetInsertPoint(instruction);
        instruction->replaceAllUsesWith(bits_of(instruction) == 1 ? b.CreateIsNotNull(&parameter) : &parameter);
        instruction->eraseFromParent();
    }
    return kernel;
}

struct Kernel {
    std::string symbol;
    bool takes_block_base;
    llvm::SmallVector<Value *> arguments; ///< The host's values; null for those that the runtime supplies.
};

Kernel emit_kernel(Context &cx, const ir::Launch &launch) {
    Builder &b = cx.b;
    const auto earlier = llvm::count_if(*cx.device, [](const llvm::Function &f) { return !f.isDeclaration(); });
    auto outgrows_grid = [&](size_t axis) { return axis > 0 && launch.blocks[axis]->range.max > max_blocks_in_y_or_z; };
    Kernel kernel{fmt::format("kernel{}_{}", earlier, sanitize_symbol(launch.name)),
                  outgrows_grid(1) || outgrows_grid(2)};

    auto *draft = llvm::Function::Create(llvm::FunctionType::get(b.getVoidTy(), false),
                                         llvm::GlobalValue::ExternalLinkage, "draft", cx.device);
    Frame frame;
    cx.open_frame(frame, draft, cx.device_traits);
    llvm::SmallVector<Value *> placeholders;
    for (size_t axis = 0; axis < 3; axis++) {
        Value *block =
            read_index(b, block_registers[axis], launch.blocks[axis], axis ? max_blocks_in_y_or_z : INT32_MAX);
        if (axis > 0 && kernel.takes_block_base) {
            placeholders.push_back(b.CreateFreeze(llvm::PoisonValue::get(b.getInt32Ty())));
            kernel.arguments.push_back(nullptr);
            if (outgrows_grid(axis)) block = b.CreateNSWAdd(block, placeholders.back());
        }
        Value *thread = read_index(b, thread_registers[axis], launch.threads[axis], max_threads);
        if (launch.block_index[axis]) cx.binding(launch.block_index[axis]) = cx.here(block);
        if (launch.thread_index[axis]) cx.binding(launch.thread_index[axis]) = cx.here(thread);
    }
    const std::vector<const ir::Buffer *> written = ir::buffers_written(launch.body);
    b.kernel_writes = written;
    emit_statement(cx, launch.body);
    flush_stores(cx);
    b.kernel_writes = {};
    b.CreateRetVoid();
    cx.close_frame();

    for (auto [argument, placeholder] : frame.captures) {
        kernel.arguments.push_back(bits_of(argument) == 1 ? b.resize(argument, 8, false) : argument);
        placeholders.push_back(placeholder);
    }
    if (placeholders.size() > max_kernel_parameters) {
        refuse(ErrorKind::Resource, {},
               fmt::format("The kernel for \"{}\" needs {} parameters, and the limit is {}.", launch.name,
                           placeholders.size(), max_kernel_parameters),
               "Split it into several kernels with compute_root(), or pass the scalars in a buffer.");
    }
    llvm::Function *function = give_parameters(draft, placeholders, kernel.symbol);
    set_attributes(*function, launch, frame);
    for (llvm::Argument &parameter : function->args())
        if (cx.is_tile_map(kernel.arguments[parameter.getArgNo()]))
            declare_constant_bytes(parameter, tile_map_bytes, tile_map_alignment);
    return kernel;
}

/// A heddle_rt_kernel.
llvm::Constant *kernel_record(Context &cx, const Kernel &kernel, const std::string &name) {
    llvm::Constant *contents = llvm::ConstantStruct::getAnon(
        {device_module_record(*cx.host), constant_text(cx, kernel.symbol), constant_text(cx, name),
         llvm::ConstantPointerNull::get(cx.b.getPtrTy()), cx.b.getInt32(kernel.takes_block_base)});
    return new llvm::GlobalVariable(*cx.host, contents->getType(), false, llvm::GlobalValue::InternalLinkage, contents,
                                    "heddle.kernel");
}

} // namespace

llvm::GlobalVariable *device_module_record(llvm::Module &host) {
    if (llvm::GlobalVariable *record = host.getNamedGlobal(device_module_symbol)) return record;
    llvm::IRBuilder<> b(host.getContext());
    auto *type = llvm::StructType::get(b.getPtrTy(), b.getInt64Ty(), b.getPtrTy());
    return new llvm::GlobalVariable(host, type, false, llvm::GlobalValue::InternalLinkage,
                                    llvm::Constant::getNullValue(type), device_module_symbol);
}

void emit_launch(Context &cx, const ir::Launch &launch) {
    Builder &b = cx.b;
    invariant(!b.traits.gpu && !cx.shape.lanes, "a launch is on the host, outside of vectors");
    flush_stores(cx);
    llvm::SmallVector<Value *> slots;
    for (Expr count : launch.blocks) slots.push_back(evaluate(cx, count));
    for (Expr count : launch.threads) slots.push_back(evaluate(cx, count));
    slots.push_back(launch.shared_bytes ? evaluate(cx, launch.shared_bytes) : b.getInt64(0));
    make_tile_maps(cx, launch);
    const Kernel kernel = emit_kernel(cx, launch);

    // The shape, then the arguments, then a pointer to each.
    const auto first_argument = static_cast<int64_t>(slots.size());
    const auto count = static_cast<int64_t>(kernel.arguments.size());
    Value *memory = pass_in_memory(cx, {});
    llvm::append_range(slots, kernel.arguments);
    for (int64_t i = 0; i < count; i++)
        slots.push_back(cx.is_tile_map(kernel.arguments[i]) ? kernel.arguments[i]
                                                            : b.byte_offset(memory, 8 * (first_argument + i)));
    pass_in_memory(cx, slots);
    call_runtime_or_leave(
        cx, "heddle_rt_launch",
        {kernel_record(cx, kernel, launch.name), memory, b.byte_offset(memory, 8 * (first_argument + count))});
}

} // namespace heddle::codegen
