#include "fuzz/vocabulary.h"

#include <heddle/heddle.h>

#include <algorithm>
#include <map>

namespace heddle::fuzz {
namespace {

using Operands = const std::vector<Expr> &;

constexpr Operation operations[] = {
    {Form::Add, "({1} + {2})", [](Type, Operands a) { return a[0] + a[1]; }},
    {Form::Sub, "({1} - {2})", [](Type, Operands a) { return a[0] - a[1]; }},
    {Form::Mul, "({1} * {2})", [](Type, Operands a) { return a[0] * a[1]; }},
    {Form::Div, "({1} / {2})", [](Type, Operands a) { return a[0] / a[1]; }},
    {Form::Mod, "({1} % {2})", [](Type, Operands a) { return a[0] % a[1]; }},
    {Form::Min, "min({1}, {2})", [](Type, Operands a) { return min(a[0], a[1]); }},
    {Form::Max, "max({1}, {2})", [](Type, Operands a) { return max(a[0], a[1]); }},
    {Form::AbsDiff, "absd({1}, {2})", [](Type, Operands a) { return absd(a[0], a[1]); }},
    {Form::Neg, "(-{1})", [](Type, Operands a) { return -a[0]; }},
    {Form::Abs, "abs({1})", [](Type, Operands a) { return abs(a[0]); }},
    {Form::And, "({1} & {2})", [](Type, Operands a) { return a[0] & a[1]; }},
    {Form::Or, "({1} | {2})", [](Type, Operands a) { return a[0] | a[1]; }},
    {Form::Xor, "({1} ^ {2})", [](Type, Operands a) { return a[0] ^ a[1]; }},
    {Form::Not, "~{1}", [](Type, Operands a) { return ~a[0]; }},
    {Form::Shl, "({1} << {2})", [](Type, Operands a) { return a[0] << a[1]; }},
    {Form::Shr, "({1} >> {2})", [](Type, Operands a) { return a[0] >> a[1]; }},
    {Form::Popcount, "popcount({1})", [](Type, Operands a) { return popcount(a[0]); }},
    {Form::Floor, "floor({1})", [](Type, Operands a) { return floor(a[0]); }},
    {Form::Sqrt, "sqrt({1})", [](Type, Operands a) { return sqrt(a[0]); }},
    {Form::Less, "({1} < {2})", [](Type, Operands a) { return a[0] < a[1]; }},
    {Form::LessEqual, "({1} <= {2})", [](Type, Operands a) { return a[0] <= a[1]; }},
    {Form::Equal, "({1} == {2})", [](Type, Operands a) { return a[0] == a[1]; }},
    {Form::NotEqual, "({1} != {2})", [](Type, Operands a) { return a[0] != a[1]; }},
    {Form::Select, "select({1}, {2}, {3})", [](Type, Operands a) { return select(a[0], a[1], a[2]); }},
    {Form::Clamp, "clamp({1}, {2}, {3})", [](Type, Operands a) { return clamp(a[0], a[1], a[2]); }},
    {Form::Cast, "cast<{0}>({1})", [](Type t, Operands a) { return cast(t, a[0]); }},
    {Form::SaturatingCast, "saturating_cast<{0}>({1})", [](Type t, Operands a) { return saturating_cast(t, a[0]); }},
    {Form::SaturatingAdd, "saturating_add({1}, {2})", [](Type, Operands a) { return saturating_add(a[0], a[1]); }},
    {Form::SaturatingSub, "saturating_sub({1}, {2})", [](Type, Operands a) { return saturating_sub(a[0], a[1]); }},
    {Form::HalvingAdd, "halving_add({1}, {2})", [](Type, Operands a) { return halving_add(a[0], a[1]); }},
    {Form::HalvingSub, "halving_sub({1}, {2})", [](Type, Operands a) { return halving_sub(a[0], a[1]); }},
    {Form::RoundingHalvingAdd, "rounding_halving_add({1}, {2})",
     [](Type, Operands a) { return rounding_halving_add(a[0], a[1]); }},
    {Form::WideningAdd, "widening_add({1}, {2})", [](Type, Operands a) { return widening_add(a[0], a[1]); }},
    {Form::WideningSub, "widening_sub({1}, {2})", [](Type, Operands a) { return widening_sub(a[0], a[1]); }},
    {Form::WideningMul, "widening_mul({1}, {2})", [](Type, Operands a) { return widening_mul(a[0], a[1]); }},
    {Form::RoundingShiftRight, "rounding_shift_right({1}, {2})",
     [](Type, Operands a) { return rounding_shift_right(a[0], a[1]); }},
    {Form::MulShiftRight, "mul_shift_right({1}, {2}, {3})",
     [](Type, Operands a) { return mul_shift_right(a[0], a[1], a[2]); }},
    {Form::RoundingMulShiftRight, "rounding_mul_shift_right({1}, {2}, {3})",
     [](Type, Operands a) { return rounding_mul_shift_right(a[0], a[1], a[2]); }},
    {Form::FastIntegerDivide, "fast_integer_divide({1}, {2})",
     [](Type, Operands a) { return fast_integer_divide(a[0], a[1]); }},
    {Form::ExtractBits, "extract_bits<{0}>({1}, {2})", [](Type t, Operands a) { return extract_bits(t, a[0], a[1]); }},
};

using Call = DirectiveCall &;

TailStrategy tail(Call c) {
    static const std::map<std::string, TailStrategy> tails{{"", TailStrategy::Auto},
                                                           {"RoundUp", TailStrategy::RoundUp},
                                                           {"GuardWithIf", TailStrategy::GuardWithIf},
                                                           {"Predicate", TailStrategy::Predicate},
                                                           {"PredicateLoads", TailStrategy::PredicateLoads},
                                                           {"PredicateStores", TailStrategy::PredicateStores},
                                                           {"RoundUpAndBlend", TailStrategy::RoundUpAndBlend},
                                                           {"ShiftInwardsAndBlend", TailStrategy::ShiftInwardsAndBlend},
                                                           {"ShiftInwards", TailStrategy::ShiftInwards}};
    return tails.at(c.option);
}

MemoryType memory(Call c) {
    static const std::map<std::string, MemoryType> memories{{"Heap", MemoryType::Heap},
                                                            {"Stack", MemoryType::Stack},
                                                            {"Register", MemoryType::Register},
                                                            {"GPUShared", MemoryType::GPUShared}};
    return memories.at(c.option);
}

LoopAlignStrategy alignment(Call c) {
    if (c.option.empty()) return LoopAlignStrategy::Auto;
    return c.option == "AlignStart" ? LoopAlignStrategy::AlignStart : LoopAlignStrategy::AlignEnd;
}

PrefetchBoundStrategy prefetch_bounds(Call c) {
    if (c.option.empty()) return PrefetchBoundStrategy::GuardWithIf;
    return c.option == "Clamp" ? PrefetchBoundStrategy::Clamp : PrefetchBoundStrategy::NonFaulting;
}

/// Tells overloads apart by how many loops and values they take.
struct Verb {
    std::string name;
    int loops; ///< -1 for any number.
    int values;
    void (*apply)(Call c, const VarOrRVar *l, const Expr *v);
};

using L = const VarOrRVar *;
using V = const Expr *;

const std::vector<Verb> &verbs() {
    // clang-format off
    static const std::vector<Verb> table{
        {"split", 3, 1, [](Call c, L l, V v) { c.stage.split(l[0], l[1], l[2], v[0], tail(c)); }},
        {"tile", 6, 2, [](Call c, L l, V v) { c.stage.tile(l[0], l[1], l[2], l[3], l[4], l[5], v[0], v[1], tail(c)); }},
        {"fuse", 3, 0, [](Call c, L l, V) { c.stage.fuse(l[0], l[1], l[2]); }},
        {"reorder", -1, 0, [](Call c, L, V) { c.stage.reorder(c.loops); }},
        {"vectorize", 1, 0, [](Call c, L l, V) { c.stage.vectorize(l[0]); }},
        {"vectorize", 1, 1, [](Call c, L l, V v) { c.stage.vectorize(l[0], v[0], tail(c)); }},
        {"unroll", 1, 0, [](Call c, L l, V) { c.stage.unroll(l[0]); }},
        {"unroll", 1, 1, [](Call c, L l, V v) { c.stage.unroll(l[0], v[0], tail(c)); }},
        {"parallel", 1, 0, [](Call c, L l, V) { c.stage.parallel(l[0]); }},
        {"parallel", 1, 1, [](Call c, L l, V v) { c.stage.parallel(l[0], v[0], tail(c)); }},
        {"gpu_blocks", 1, 0, [](Call c, L l, V) { c.stage.gpu_blocks(l[0]); }},
        {"gpu_blocks", 2, 0, [](Call c, L l, V) { c.stage.gpu_blocks(l[0], l[1]); }},
        {"gpu_blocks", 3, 0, [](Call c, L l, V) { c.stage.gpu_blocks(l[0], l[1], l[2]); }},
        {"gpu_threads", 1, 0, [](Call c, L l, V) { c.stage.gpu_threads(l[0]); }},
        {"gpu_threads", 2, 0, [](Call c, L l, V) { c.stage.gpu_threads(l[0], l[1]); }},
        {"gpu_threads", 3, 0, [](Call c, L l, V) { c.stage.gpu_threads(l[0], l[1], l[2]); }},
        {"gpu_lanes", 1, 0, [](Call c, L l, V) { c.stage.gpu_lanes(l[0]); }},
        {"gpu_tile", 3, 1, [](Call c, L l, V v) { c.stage.gpu_tile(l[0], l[1], l[2], v[0], tail(c)); }},
        {"gpu_tile", 6, 2, [](Call c, L l, V v) {
            c.stage.gpu_tile(l[0], l[1], l[2], l[3], l[4], l[5], v[0], v[1], tail(c)); }},
        {"gpu_tile", 9, 3, [](Call c, L l, V v) {
            c.stage.gpu_tile(l[0], l[1], l[2], l[3], l[4], l[5], l[6], l[7], l[8], v[0], v[1], v[2], tail(c)); }},
        {"atomic", 0, 0, [](Call c, L, V) { c.stage.atomic(); }},
        {"scan", 0, 0, [](Call c, L, V) { c.stage.scan(); }},
        {"tensor_core", 3, 1, [](Call c, L l, V) { c.stage.tensor_core(l[0], l[1], l[2], c.constant); }},
        {"rfactor", 2, 0, [](Call c, L l, V) { c.partial = c.stage.rfactor(l[0].rvar, l[1].var); }},
        {"compute_root", 0, 0, [](Call c, L, V) { c.func.compute_root(); }},
        {"compute_at", 1, 0, [](Call c, L l, V) { c.func.compute_at(LoopLevel(c.other, l[0])); }},
        {"store_root", 0, 0, [](Call c, L, V) { c.func.store_root(); }},
        {"store_at", 1, 0, [](Call c, L l, V) { c.func.store_at(LoopLevel(c.other, l[0])); }},
        {"store_in", 0, 0, [](Call c, L, V) { c.func.store_in(memory(c)); }},
        {"align_storage", 1, 1, [](Call c, L l, V v) { c.func.align_storage(l[0].var, v[0]); }},
        {"hoist_storage_root", 0, 0, [](Call c, L, V) { c.func.hoist_storage_root(); }},
        {"hoist_storage", 1, 0, [](Call c, L l, V) { c.func.hoist_storage(LoopLevel(c.other, l[0])); }},
        {"reorder_storage", 2, 0, [](Call c, L l, V) { c.func.reorder_storage(l[0].var, l[1].var); }},
        {"fold_storage", 1, 1, [](Call c, L l, V v) { c.func.fold_storage(l[0].var, v[0]); }},
        {"bound_storage", 1, 1, [](Call c, L l, V v) { c.func.bound_storage(l[0].var, v[0]); }},
        {"bound_extent", 1, 1, [](Call c, L l, V v) { c.func.bound_extent(l[0].var, v[0]); }},
        {"align_extent", 1, 1, [](Call c, L l, V v) { c.func.align_extent(l[0].var, v[0]); }},
        {"align_bounds", 1, 2, [](Call c, L l, V v) { c.func.align_bounds(l[0].var, v[0], v[1]); }},
        {"specialize", 0, 1, [](Call c, L, V v) { c.stage.specialize(v[0]); }},
        {"never_partition_all", 0, 0, [](Call c, L, V) { c.stage.never_partition_all(); }},
        {"always_partition_all", 0, 0, [](Call c, L, V) { c.stage.always_partition_all(); }},
        {"compute_with", 1, 0, [](Call c, L l, V) { c.stage.compute_with(c.other, l[0], alignment(c)); }},
        {"prefetch", 2, 1, [](Call c, L l, V v) { c.stage.prefetch(c.other, l[0], l[1], v[0], prefetch_bounds(c)); }},
        {"stream_loads", 0, 0, [](Call c, L, V) { c.stage.stream_loads(); }},
        {"stream_stores", 0, 0, [](Call c, L, V) { c.stage.stream_stores(); }},
        {"async", 0, 0, [](Call c, L, V) { c.func.async(); }},
        {"ring_buffer", 0, 1, [](Call c, L, V v) { c.func.ring_buffer(v[0]); }},
        {"memoize", 0, 0, [](Call c, L, V) { c.func.memoize(); }},
        {"copy_to_host", 0, 0, [](Call c, L, V) { c.func.copy_to_host(); }},
        {"copy_to_device", 0, 0, [](Call c, L, V) { c.func.copy_to_device(); }},
        {"bound", 1, 2, [](Call c, L l, V v) { c.func.bound(l[0].var, v[0], v[1]); }},
    };
    // clang-format on
    return table;
}

} // namespace

const Operation &operation_for(Form form) {
    return *std::ranges::find(operations, form, &Operation::form);
}

void apply_directive(const std::string &verb, DirectiveCall call) {
    const auto found = std::ranges::find_if(verbs(), [&](const Verb &entry) {
        return entry.name == verb && (entry.loops < 0 || entry.loops == std::ssize(call.loops)) &&
               entry.values == std::ssize(call.values);
    });
    if (found == verbs().end()) throw std::logic_error("the fuzzer has no directive " + verb);
    found->apply(call, call.loops.data(), call.values.data());
}

Func apply_boundary(const std::string &name, const ImageParam &input) {
    if (name == "repeat_edge") return BoundaryConditions::repeat_edge(input);
    if (name == "repeat_image") return BoundaryConditions::repeat_image(input);
    if (name == "mirror_image") return BoundaryConditions::mirror_image(input);
    if (name == "mirror_interior") return BoundaryConditions::mirror_interior(input);
    return BoundaryConditions::constant_exterior(input, cast(input.type(), exterior_value));
}

std::vector<Term> values_of(const Directive &directive, const std::vector<Box> &bounds) {
    if (directive.verb != "bound") return directive.values;
    const Interval bound = bounds[directive.func][directive.loops[0][0] - 'x'];
    return {number(bound.min), number(bound.extent())};
}

} // namespace heddle::fuzz
