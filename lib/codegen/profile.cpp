#include "codegen/profile.h"

#include "codegen/brief_loops.h"
#include "codegen/memory.h"
#include "codegen/values.h"
#include "runtime/profile.h"

namespace heddle::codegen {
namespace {

Value *address_of_word(Context &cx, int64_t word) {
    return cx.b.byte_offset(cx.frame().profile_slot, 8 * word);
}

/// Volatile, since only the sampling thread reads it.
void show_meter(Context &cx, int meter) {
    const int64_t word = cx.brief_loops_meter < 0 ? meter : (int64_t{cx.brief_loops_meter + 1} << 32) | uint32_t(meter);
    cx.b.CreateStore(cx.b.getInt64(word), address_of_word(cx, HEDDLE_RT_SHOWN_WORD), true);
}

Value *run_clock_for(Context &cx, Value *meter) {
    return cx.b.call_external("heddle_rt_profile_time", cx.b.getInt32Ty(), {cx.frame().profile_slot, meter});
}

void emit_tally(Context &cx, const ir::Tally &tally, Value *repeats = nullptr) {
    Builder &b = cx.b;
    const bool is_peak = tally.figure == ir::Tally::Figure::PeakBytes;
    Value *amount = evaluate_lanes(cx, tally.amount);
    if (cx.mask) amount = b.CreateSelect(cx.current_mask(), amount, llvm::Constant::getNullValue(amount->getType()));
    if (lanes_of(amount)) amount = is_peak ? b.CreateIntMaxReduce(amount) : b.CreateAddReduce(amount);
    if (repeats && !is_peak) amount = b.CreateMul(amount, repeats);
    const int64_t word =
        HEDDLE_RT_FIRST_FIGURE_WORD + int64_t{HEDDLE_RT_FIGURES} * tally.meter + static_cast<int>(tally.figure);
    Value *address = address_of_word(cx, word), *old = b.CreateLoad(b.getInt64Ty(), address);
    b.CreateStore(is_peak ? b.CreateBinaryIntrinsic(llvm::Intrinsic::umax, old, amount) : b.CreateAdd(old, amount),
                  address);
}

} // namespace

void declare_profile(Context &cx, const ir::Module &module) {
    if (module.meters.empty()) return;
    Builder &b = cx.b;
    llvm::SmallVector<llvm::Constant *> meters;
    for (const ir::Meter &meter : module.meters) {
        meters.push_back(llvm::ConstantStruct::getAnon({constant_text(cx, meter.name), b.getInt32(meter.func),
                                                        b.getInt32(meter.root), b.getInt32(meter.in_kernel)}));
    }
    llvm::Constant *table = llvm::ConstantArray::get(llvm::ArrayType::get(meters[0]->getType(), meters.size()), meters);
    llvm::Constant *contents =
        llvm::ConstantStruct::getAnon({constant_text(cx, module.name), constant_data(cx, table),
                                       b.getInt64(meters.size()), llvm::ConstantPointerNull::get(b.getPtrTy())});
    cx.profile = new llvm::GlobalVariable(*cx.host, contents->getType(), false, llvm::GlobalValue::InternalLinkage,
                                          contents, "heddle.profile");
    for (const auto [i, meter] : llvm::enumerate(module.meters)) cx.is_root_meter.push_back(meter.root == int(i));
}

void with_profile_slot(Context &cx, bool is_call, Emit body) {
    if (!cx.profile) return body();
    Builder &b = cx.b;
    Value *result = pass_in_memory(cx, {nullptr});
    call_runtime_or_leave(cx, "heddle_rt_profile_enter", {cx.profile, b.getInt32(is_call), result});
    cx.frame().profile_slot = b.CreateLoad(b.getPtrTy(), result, "profile");
    const Frame::Cleanup cleanup{"heddle_rt_profile_leave", cx.frame().profile_slot};
    cx.frame().cleanups.push_back(cleanup);
    show_meter(cx, cx.meter);
    body();
    cx.frame().cleanups.pop_back();
    clean_up(cx, cleanup);
}

void with_meters(Context &cx, const ir::Produce &produce, Emit body) {
    for (const ir::Tally &tally : produce.tallies) emit_tally(cx, tally);
    if (produce.meter < 0) return body();
    flush_stores(cx);
    const int outer = std::exchange(cx.meter, produce.meter);
    Value *timed_before = cx.is_root_meter[produce.meter] ? run_clock_for(cx, cx.b.getInt32(produce.meter)) : nullptr;
    show_meter(cx, produce.meter);
    body();
    flush_stores(cx);
    show_meter(cx, cx.meter = outer);
    if (timed_before) run_clock_for(cx, timed_before);
}

void iterate_with_meters(Context &cx, const ir::For &loop, llvm::function_ref<void(const ir::Stmt &)> iterate) {
    Builder &b = cx.b;
    const bool may_be_brief = cx.meter >= 0 && cx.brief_loops_meter < 0 && !b.traits.gpu;
    const std::optional<BriefLoop> brief = may_be_brief ? as_brief_loop(loop, cx.is_root_meter) : std::nullopt;
    if (!brief) return iterate(loop.body);
    Value *begin = evaluate_index(cx, loop.begin, 64),
          *iterations = b.CreateSub(evaluate_index(cx, loop.end, 64), begin);
    for (const auto &[tally, times] : brief->tallies) emit_tally(cx, tally, b.CreateMul(iterations, b.getInt64(times)));
    Value *may_hurry = b.CreateLoad(b.getInt64Ty(), address_of_word(cx, HEDDLE_RT_MAY_HURRY_WORD), true);
    Value *ends_soon = b.CreateICmpSLE(iterations, b.getInt64(brief->most_untimed_iterations));
    auto run = [&](int shown, const ir::Stmt &body) {
        show_meter(cx, shown);
        iterate(body);
    };
    cx.brief_loops_meter = cx.meter;
    branch(
        cx, b.CreateAnd(b.CreateIsNotNull(may_hurry), ends_soon), [&] { run(HEDDLE_RT_UNSHOWN, brief->untimed_body); },
        [&] { run(cx.meter, brief->timed_body); }, Expect::Then);
    cx.brief_loops_meter = -1;
    show_meter(cx, cx.meter);
}

void while_waiting(Context &cx, bool stops_clock, Emit body) {
    if (cx.meter < 0) return body();
    Value *timed_before = stops_clock ? run_clock_for(cx, cx.b.getInt32(-1)) : nullptr;
    show_meter(cx, -1);
    body();
    show_meter(cx, cx.meter);
    if (timed_before) run_clock_for(cx, timed_before);
}

} // namespace heddle::codegen
