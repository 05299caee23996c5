// One fuzzer case as plain data: a pipeline, its schedule, and the sizes to run it at. The same data is drawn, built
// through the public API, shrunk and printed.
#pragma once

#include "ir/type.h"

#include <array>
#include <functional>
#include <optional>
#include <vector>

namespace heddle::fuzz {

// clang-format off
enum class Form : uint8_t {
    Const, Var, RVar, Param, InputWidth, Input, Call, Self,
    Add, Sub, Mul, Div, Mod, Min, Max, AbsDiff, Neg, Abs, And, Or, Xor, Not, Shl, Shr, Popcount, Floor, Sqrt,
    Less, LessEqual, Equal, NotEqual, Select, Clamp, Cast, SaturatingCast,
    SaturatingAdd, SaturatingSub, HalvingAdd, HalvingSub, RoundingHalvingAdd, WideningAdd, WideningSub, WideningMul,
    RoundingShiftRight, MulShiftRight, RoundingMulShiftRight, FastIntegerDivide, ExtractBits,
};
// clang-format on

struct Term {
    Form form = Form::Const;
    ir::Type type;
    std::vector<Term> operands;
    /// Const: the integer, or four times the float. Var, RVar: the dimension. Otherwise which Param, input or Func.
    int64_t value = 0;
    int element = 0; ///< Call, Self.

    bool operator==(const Term &) const = default;
};

inline Term number(int64_t value, ir::Type type = ir::int32_type) {
    return {Form::Const, type, {}, value};
}

/// Every case has these Params. `offset` and `count` are small int32s, and `count` is not negative.
enum Parameter : uint8_t { offset_parameter, count_parameter, byte_parameter, float_parameter };
constexpr int parameter_count = 4;

/// What a schedule may do with an update's RVars.
enum class Regrouping : uint8_t {
    None,
    InOrder,    ///< argmin and argmax.
    AnyOrder,   ///< Associative and commutative, storing at coordinates that use no RVar.
    Atomically, ///< A histogram.
};

struct Domain {
    std::vector<Term> mins, extents;
    std::vector<Term> conditions;
};

struct Definition {
    std::vector<Term> coordinates, values;
    Domain domain;
    Regrouping regrouping = Regrouping::None;

    bool is_pure_in(int dimension) const { return coordinates[dimension].form == Form::Var; }
};

struct Function {
    std::vector<Definition> stages;
    bool is_output = false;
    /// Made by in(): a copy of the Func that it calls, for `wrapper_for`, or for every consumer if that is -1.
    bool is_wrapper = false;
    int wrapper_for = -1;
    int clone_of = -1;        ///< A wrapper that clone_in() makes instead, with the stages of this Func.
    bool has_sibling = false; ///< The Func before it does not feed it, and may share its loops.

    int dimensions() const { return static_cast<int>(stages[0].coordinates.size()); }
    int tuple_size() const { return static_cast<int>(stages[0].values.size()); }
};

struct Input {
    ir::Type type;
    int dimensions = 1;
    std::string boundary; ///< A function in BoundaryConditions, or nothing.
};

/// The call `subject.verb(other, loops..., values..., option)`.
struct Directive {
    int func = 0;
    int stage = 0;
    std::string verb;
    std::vector<std::string> loops; ///< A name that starts with 'r' is an RVar.
    std::vector<Term> values;
    std::string option;      ///< A TailStrategy or a MemoryType.
    int other = -1;          ///< A Func.
    bool on_partial = false; ///< The subject is the Func that rfactor made of `func`.
    /// How far a named RoundUp or ShiftInwards may take each dimension beyond the region that is required.
    std::array<int, 3> overreach{};
};

struct Interval {
    int64_t min = 0, max = -1;

    int64_t extent() const { return std::max<int64_t>(max - min + 1, 0); }
};

using Box = std::vector<Interval>;

/// One call of the compiled pipeline.
struct Run {
    std::vector<Box> outputs; ///< By Func. A buffer is larger where an update or another output needs more.
    std::vector<Box> inputs;  ///< Of those with a boundary condition. The rest are just as large as they have to be.
    std::array<int, parameter_count> parameters{};
    uint64_t layout_seed = 0;   ///< Gives the buffers' strides. With 0 they are dense.
    bool ignores_tails = false; ///< Outputs are not grown to suit a named tail strategy, so a refusal may be right.
};

struct Case {
    std::vector<Input> inputs;
    std::vector<Function> funcs; ///< Producers first.
    std::vector<Directive> schedule;
    std::vector<Run> runs;
    /// If it has any, the autoscheduler adds to the schedule. They serve every output, and every input.
    std::vector<int> estimated_extents;
};

/// Visits `term` and all that is in it.
void for_each_term(const Term &term, const std::function<void(const Term &)> &visit);
void for_each_term(const Definition &definition, const std::function<void(const Term &)> &visit);
bool mentions(const Term &term, Form form);

/// For each Func, whether an output depends on it.
std::vector<bool> live_funcs(const Case &c);

/// The Func that `func` is a copy of, through any wrappers. Definitions name that one, and in() redirects them.
int unwrapped(const Case &c, int func);

/// For each Func, whether a program must define it: a clone needs its original, even if nothing else does.
std::vector<bool> defined_funcs(const Case &c);

bool has_directive(const Case &c, const std::string &verb);

std::string variable_name(int dimension);
std::string domain_name(int func, int stage);
std::string reduction_variable_name(int func, int stage, int dimension);

} // namespace heddle::fuzz
