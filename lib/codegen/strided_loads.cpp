#include "codegen/strided_loads.h"

#include "codegen/vector_access.h"

#include <llvm/Analysis/VectorUtils.h>

namespace heddle::codegen {
namespace {

/// On the load of the whole span: the step, and the size of a register.
constexpr const char *strided_metadata = "heddle.strided";

/// Inclusive, in elements from a base pointer.
struct Span {
    int64_t first, last;

    int64_t size() const { return last - first + 1; }
};

struct Strided {
    llvm::LoadInst *load;
    Span span;
    int step, register_bytes;

    llvm::Type *element() const { return load->getType()->getScalarType(); }
    int bytes() const { return bits_of(load) / 8; }
    int count() const { return (lanes_of(load) - 1) / step + 1; }
};

/// Reads the neighbourhood of one strided load, at the time of that load.
Value *read(Builder &b, const Strided &strided, int64_t first, int lanes) {
    const int64_t bytes = (first - strided.span.first) * strided.bytes();
    llvm::LoadInst *load = b.CreateAlignedLoad(vector_of(strided.element(), lanes),
                                               b.byte_offset(strided.load->getPointerOperand(), bytes),
                                               llvm::commonAlignment(strided.load->getAlign(), bytes));
    load->copyMetadata(*strided.load, llvm::LLVMContext::MD_tbaa);
    return load;
}

/// Where a run of `length` elements starts, less than `step` before `first`. Runs are laid from the start of `known`,
/// so that neighbours choose the same ones, and are moved back to stay within it.
int64_t run_start(Span known, int64_t first, int64_t length, int step) {
    return std::min(first - (first - known.first) % step, known.last - length + 1);
}

/// The form that back ends know as an interleaved access, and NEON has instructions for.
Value *by_one_load(Builder &b, const Strided &strided, Span known) {
    const int length = strided.count() * strided.step;
    const int64_t start = run_start(known, strided.span.first, length, strided.step);
    return b.CreateShuffleVector(read(b, strided, start, length),
                                 llvm::createStrideMask(strided.span.first - start, strided.step, strided.count()));
}

/// Takes each `step` elements as one integer. If the result is then widened, no shuffle is left at all.
Value *by_shifts(Builder &b, const Strided &strided, Span known, int width) {
    const int bits = 8 * strided.bytes(), per_register = width / strided.step;
    llvm::SmallVector<Value *> parts;
    for (int64_t first = strided.span.first; first <= strided.span.last; first += width) {
        const int64_t start = run_start(known, first, width, strided.step);
        // An element in between may be poison, which must not spread to the one that it is joined with.
        Value *joined = b.CreateBitCast(b.CreateFreeze(read(b, strided, start, width)),
                                        vector_of(b.getIntNTy(bits * strided.step), per_register));
        parts.push_back(b.CreateLShr(joined, bits * (first - start)));
    }
    return b.resize(b.concatenate(parts), bits);
}

Value *by_registers(Builder &b, const Strided &strided, Span known, int width) {
    llvm::SmallVector<Pick, 32> picks;
    Value *loaded = nullptr;
    int64_t start = 0;
    for (int64_t at = strided.span.first; at <= strided.span.last; at += strided.step) {
        if (!loaded || at >= start + width) {
            start = run_start(known, at, width, width);
            loaded = read(b, strided, start, width == 1 ? 0 : width);
        }
        picks.push_back({loaded, static_cast<int>(at - start)});
    }
    return b.assemble(strided.element(), picks);
}

/// Every element of `known` may be read. `is_local` storage is likely to become registers.
Value *expansion(Builder &b, const Strided &strided, Span known, bool is_local) {
    const int step = strided.step, length = strided.count() * step, step_bytes = step * strided.bytes();
    const bool is_whole = known.size() >= length;
    const auto longest = static_cast<int>(llvm::bit_floor<uint64_t>(std::min<int64_t>(known.size(), length)));
    const int width = std::min(longest, strided.register_bytes / strided.bytes());
    if (b.traits.x86 && (step_bytes == 2 || step_bytes == 4) && width > step && length % width == 0) {
        return by_shifts(b, strided, known, width);
    }
    if (is_whole && !is_local && step <= 4 && llvm::isPowerOf2_32(strided.count())) {
        return by_one_load(b, strided, known);
    }
    // Shuffles gain nothing where 16 bytes hold less than one element that is wanted.
    return by_registers(b, strided, known, step <= 4 || step_bytes <= 16 || is_whole ? width : 1);
}

void expand_neighbours(llvm::MutableArrayRef<Strided> loads, bool is_local) {
    std::ranges::sort(loads, {}, [](const Strided &strided) { return strided.span.first; });
    while (!loads.empty()) {
        Span known = loads[0].span;
        size_t count = 1;
        for (; count < loads.size() && loads[count].span.first <= known.last + 1; count++) {
            known.last = std::max(known.last, loads[count].span.last);
        }
        for (const Strided &strided : loads.take_front(count)) {
            Builder b(strided.load->getContext(), {.x86 = triple_of(*strided.load->getModule()).isX86()});
            b.SetInsertPoint(strided.load);
            auto *selection = llvm::cast<llvm::Instruction>(strided.load->user_back());
            selection->replaceAllUsesWith(expansion(b, strided, known, is_local));
            selection->eraseFromParent();
            strided.load->eraseFromParent();
        }
        loads = loads.drop_front(count);
    }
}

} // namespace

Value *strided_load(Builder &b, const ir::Buffer *buffer, Address first, int step, int count) {
    auto *load = llvm::cast<llvm::Instruction>(load_if(b, buffer, first, (count - 1) * step + 1));
    auto number = [&](int n) { return llvm::ConstantAsMetadata::get(b.getInt32(n)); };
    load->setMetadata(strided_metadata,
                      llvm::MDNode::get(b.getContext(), {number(step), number(b.traits.vector_bytes)}));
    return b.CreateShuffleVector(load, llvm::createStrideMask(0, step, count));
}

void expand_strided_loads(llvm::Function &function) {
    const unsigned kind = function.getContext().getMDKindID(strided_metadata);
    for (llvm::BasicBlock &block : function) {
        llvm::MapVector<std::pair<Value *, int>, llvm::SmallVector<Strided, 4>> by_base;
        for (llvm::Instruction &instruction : block) {
            const llvm::MDNode *note = instruction.getMetadata(kind);
            if (!note) continue;
            auto number = [&](int i) {
                return static_cast<int>(llvm::mdconst::extract<llvm::ConstantInt>(note->getOperand(i))->getSExtValue());
            };
            auto *load = llvm::cast<llvm::LoadInst>(&instruction);
            llvm::APInt bytes(64, 0);
            Value *base =
                load->getPointerOperand()->stripAndAccumulateConstantOffsets(function.getDataLayout(), bytes, true);
            const int64_t first = bytes.getSExtValue() / (bits_of(load) / 8);
            by_base[{base, bits_of(load)}].push_back({load, {first, first + lanes_of(load) - 1}, number(0), number(1)});
        }
        for (auto &[key, loads] : by_base) expand_neighbours(loads, llvm::isa<llvm::AllocaInst>(key.first));
    }
}

} // namespace heddle::codegen
