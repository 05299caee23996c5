#include "codegen/matrix_units.h"

#include "arith/build.h"
#include "codegen/addresses.h"
#include "codegen/async_copies.h"
#include "codegen/control.h"
#include "codegen/device_module.h"
#include "codegen/memory.h"
#include "codegen/statements.h"
#include "codegen/values.h"
#include "support/diagnostics.h"

#include <llvm/IR/Module.h>

namespace heddle::codegen {
namespace {

using Values = llvm::SmallVector<Value *, 4>;
using Operand = ir::MatrixProduct::Operand;

/// "{$4, $5}"
std::string registers(size_t first, size_t count) {
    std::vector<std::string> names;
    for (size_t i = first; i < first + count; i++) names.push_back(fmt::format("${}", i));
    return "{" + join(names) + "}";
}

const char *spelling(ir::Type type) {
    if (type.bits == 32) return type.is_float() ? "f32" : "s32";
    if (type.is_float()) return type.code == ir::TypeCode::BFloat ? "bf16" : "f16";
    return type.is_signed() ? "s8" : "u8";
}

/// Runs `work` on a thread's sums, as registers.
void update_sums(Context &cx, const ir::Buffer *sums, llvm::function_ref<void(llvm::MutableArrayRef<Value *>)> work) {
    Builder &b = cx.b;
    auto place = [&](size_t i) { return address_of(cx, sums, cx.arena.index(int64_t(i))).pointer; };
    Values values(cx.stack_sizes.lookup(sums));
    for (auto [i, value] : llvm::enumerate(values)) value = b.CreateLoad(b.memory_type(sums->type), place(i));
    work(values);
    for (auto [i, value] : llvm::enumerate(values)) b.CreateStore(value, place(i));
}

/// A tile with the 128-byte swizzle, whose groups of eight rows are 1,024 bytes apart.
Value *descriptor(Context &cx, const ir::MatrixProduct &product, const Operand &operand, int step) {
    constexpr uint64_t swizzle = uint64_t{1} << 62, row_bytes = 128, rows_in_step = 16;
    const uint64_t panel_bytes = operand.is_transposed ? product.steps * rows_in_step * row_bytes : 16;
    Builder &b = cx.b;
    // Later steps are a constant on from the first, which the device then adds in its uniform registers.
    const Expr ahead = (operand.offsets[step] - operand.offsets[0]) * operand.type.bytes() / 16;
    Value *first = b.CreateLShr(b.CreateAnd(shared_address(cx, product.tiles, operand.offsets[0]), 0x3ffff), 4);
    Value *low = b.CreateAdd(b.CreateOr(first, (panel_bytes >> 4) << 16), evaluate_index(cx, ahead, 32));
    return b.CreateOr(b.CreateZExt(low, b.getInt64Ty()), swizzle | (8 * row_bytes >> 4) << 32);
}

void by_warpgroups(Context &cx, const ir::MatrixProduct &product, llvm::MutableArrayRef<Value *> sums) {
    Builder &b = cx.b;
    const Operand &left = product.left, &right = product.right;
    cx.device->getOrInsertNamedMetadata(warpgroups_metadata);
    const size_t count = sums.size();
    const std::string options =
        left.type.is_float() ? fmt::format(", 1, 1, {:d}, {:d}", left.is_transposed, right.is_transposed) : "";
    const std::string text =
        fmt::format("wgmma.mma_async.sync.aligned.m64n{}k{}.{}.{}.{} {}, ${}, ${}, 1{};", 2 * count,
                    256 / left.type.bits, spelling(product.accumulators->type), spelling(left.type),
                    spelling(right.type), registers(0, count), 2 * count, 2 * count + 1, options);
    call_assembly(b, "wgmma.fence.sync.aligned;", {}, sums);
    for (int step = 0; step < product.steps; step++)
        call_assembly(b, text, {descriptor(cx, product, left, step), descriptor(cx, product, right, step)}, sums);
    call_assembly(b, "wgmma.commit_group.sync.aligned;");
}

void by_warps(Context &cx, const ir::MatrixProduct &product, llvm::MutableArrayRef<Value *> sums) {
    Builder &b = cx.b;
    auto load_squares = [&](const Operand &operand, int step) {
        const size_t count = operand.offsets.size() / product.steps;
        std::vector<Values> squares;
        for (Expr offset : llvm::ArrayRef(operand.offsets).slice(step * count, count))
            call_assembly(b,
                          fmt::format("ldmatrix.sync.aligned.m8n8.x4{}.shared.b16 {}, [$4];",
                                      operand.is_transposed ? ".trans" : "", registers(0, 4)),
                          shared_address(cx, product.tiles, offset), squares.emplace_back(4, nullptr));
        return squares;
    };
    const std::string text =
        fmt::format("mma.sync.aligned.m16n8k{0}.row.col.{1}.{2}.{3}.{1} {4}, {5}, {6}, {4};",
                    256 / product.left.type.bits, spelling(product.accumulators->type), spelling(product.left.type),
                    spelling(product.right.type), registers(0, 4), registers(8, 4), registers(12, 2));
    for (int step = 0; step < product.steps; step++) {
        const std::vector<Values> lefts = load_squares(product.left, step), rights = load_squares(product.right, step);
        size_t slot = 0;
        for (const Values &left : lefts)
            for (const Values &right : rights)
                for (size_t half = 0; half < 2; half++, slot += 4)
                    call_assembly(b, text, {left[0], left[1], left[2], left[3], right[half], right[half + 2]},
                                  sums.slice(slot, 4));
    }
}

} // namespace

void on_hardware(Context &cx, Emit real, Emit emulated) {
    flush_stores(cx);
    branch(cx, cx.b.call_external(hardware_test_name, cx.b.getInt1Ty(), {}), real, emulated);
    cx.forget_loads();
}

Value *shared_address(Context &cx, const ir::Buffer *tiles, Expr offset) {
    return cx.b.CreatePtrToInt(address_of(cx, tiles, offset).pointer, cx.b.getInt32Ty());
}

void emit_matrix_product(Context &cx, const ir::MatrixProduct &product) {
    on_hardware(
        cx,
        [&] {
            update_sums(cx, product.accumulators, [&](llvm::MutableArrayRef<Value *> sums) {
                (product.by_warpgroups ? by_warpgroups : by_warps)(cx, product, sums);
            });
        },
        [&] { emit_statement(cx, product.body); });
}

void emit_await(Context &cx, const ir::Await &await) {
    Builder &b = cx.b;
    if (!b.traits.async_copies) return;
    on_hardware(cx, [&] {
        if (await.what == ir::Await::What::Nothing) return call_assembly(b, "cp.async.commit_group;");
        if (await.what == ir::Await::What::Copies) {
            call_assembly(b, fmt::format("cp.async.wait_group {};", await.pending));
            if (await.feeds_warpgroups) call_assembly(b, "fence.proxy.async.shared::cta;");
            return;
        }
        // Passing through the wait keeps the sums from being read before it.
        update_sums(cx, await.accumulators, [&](llvm::MutableArrayRef<Value *> sums) {
            call_assembly(b, fmt::format("wgmma.wait_group.sync.aligned {};", await.pending), {}, sums);
        });
    });
}

void choose_hardware(llvm::Module &device, bool is_real) {
    llvm::Function *test = device.getFunction(hardware_test_name);
    if (!test) return;
    while (!test->use_empty()) {
        auto *call = llvm::cast<llvm::Instruction>(test->user_back());
        auto *choice = llvm::cast<llvm::BranchInst>(call->user_back());
        choice->getSuccessor(is_real)->removePredecessor(choice->getParent());
        llvm::IRBuilder<>(choice).CreateBr(choice->getSuccessor(!is_real));
        choice->eraseFromParent();
        call->eraseFromParent();
    }
    test->eraseFromParent();
}

} // namespace heddle::codegen
