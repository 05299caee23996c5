#include "lang/random.h"

#include "lang/checks.h"
#include "lang/walk.h"

#include <heddle/math_functions.h>
#include <heddle/operators.h>

namespace heddle::lang {

namespace {

using ir::Op;

constexpr ir::Type word{ir::TypeCode::UInt, 32};

/// A bijection in which every input bit reaches every output bit. The constants are those of Chris Wellons's
/// lowbias32, which is in the public domain.
Node mix(Node x) {
    const auto fold_down = [&](int bits) {
        x = make_binary(Op::Xor, x, make_binary(Op::Shr, x, make_constant(word, bits)));
    };
    const auto multiply = [&](int64_t factor) { x = make_binary(Op::Mul, x, make_constant(word, factor)); };
    fold_down(16);
    multiply(0x7feb352d);
    fold_down(15);
    multiply(0x846ca68b);
    fold_down(16);
    return x;
}

} // namespace

std::unordered_map<const Function *, int> number_functions(const std::vector<const Function *> &outputs) {
    std::unordered_map<const Function *, int> places;
    const auto number = [&](const Function *function) {
        return places.try_emplace(function, static_cast<int>(places.size())).first->second;
    };

    llvm::DenseSet<const Function *> seen;
    std::vector<const Function *> pending(outputs.rbegin(), outputs.rend());
    while (!pending.empty()) {
        const Function *function = pending.back();
        pending.pop_back();
        if (!seen.insert(function).second) continue;
        if (function->random_calls > 0 && function->factored_from.expired()) number(function);
        pending.insert(pending.end(), function->written_callees.rbegin(), function->written_callees.rend());
    }

    for (const Function *function : reachable_functions(outputs)) {
        const Function *origin = function;
        while (const auto parent = origin->factored_from.lock()) origin = parent.get();
        if (function->random_calls > 0) places.try_emplace(function, number(origin));
    }
    return places;
}

Node expand_random(const Node &random, int place) {
    Node state = make_constant(word, 0);
    const auto absorb = [&](const Node &value) {
        // The odd constant keeps a run of zeros from hashing to zero.
        state = mix(
            make_binary(Op::Xor, make_binary(Op::Add, state, make_constant(word, 0x9e3779b9)), make_cast(word, value)));
    };
    absorb(make_constant(word, place));
    absorb(make_constant(word, random->value));
    absorb(random->operands[0]);
    // The first coordinate usually varies fastest; taking it last lets the rest be computed outside its loop.
    for (size_t i = random->operands.size() - 1; i > 0; i--) absorb(random->operands[i]);
    return state;
}

} // namespace heddle::lang

namespace heddle {

using namespace lang;

Expr random_uint(Expr seed, SourceLocation where) {
    const Node value = seed.defined() ? Handles::node(seed) : make_constant(ir::int32_type, 0);
    if (!value->type.is_integer() || value->type.bits > 32)
        refuse_definition(
            where, fmt::format("The seed of a random value is {}, a {}.", to_string(value), to_string(value->type)),
            "Convert it with cast<int>().");
    return Handles::expr(make_node(ir::Op::Random, word, {make_cast(word, value)}), where);
}

Expr random_int(Expr seed, SourceLocation where) {
    return reinterpret<int32_t>(random_uint(std::move(seed), where));
}

Expr random_float(Expr seed, SourceLocation where) {
    // A float32 holds 24 bits exactly, so nothing rounds on any target.
    return cast<float>(cast<int32_t>(random_uint(std::move(seed), where) >> 8)) * 0x1p-24f;
}

} // namespace heddle
