// Every operation, for the user's expressions and the compiler's alike, with its one written meaning.
// Operands have the result's type unless a comment says otherwise. All are total: none traps.
#pragma once

#include <cstdint>

namespace heddle::ir {

enum class Op : uint8_t {
    Const,

    // Integers wrap. Floats follow IEEE 754, except that a multiply and an add may fuse unless one is strict.
    Add,
    Sub,
    Mul,
    Div,      ///< Integers: Euclidean, x / 0 = 0, and the minimum / -1 wraps.
    Mod,      ///< Integers: never negative, x % 0 = 0. Floats: a - b * floor(a / b), unfused.
    DivTrunc, ///< Integers, rounding to zero; x / 0 = 0.
    ModTrunc, ///< Integers, with the sign of x; x % 0 = 0.
    Min,      ///< a < b ? a : b
    Max,      ///< a > b ? a : b
    Neg,      ///< Floats: flips the sign bit.
    Abs,      ///< Of a signed integer, has the unsigned type.
    AbsDiff,  ///< Of integers, has the unsigned type.

    // The result is bool.
    Eq,
    Lt,
    Le,

    // Bitwise on integers, logical on bool.
    And,
    Or,
    Xor,
    Not,
    /// The count has the value's width and either signedness. A negative count shifts the other way; one of the
    /// width or more gives 0, or the sign for a right shift of a signed value.
    Shl,
    Shr,
    Popcount,
    LeadingZeros,  ///< Of 0, the width.
    TrailingZeros, ///< Of 0, the width.

    Select, ///< (bool, then, else); evaluates both arms.

    /// Integer to integer wraps (to bool: the low bit). Float to integer truncates and saturates, NaN giving 0 (to
    /// bool: x != 0). To float rounds to nearest even, once. From index to int32, the value is known to fit.
    Cast,
    SaturatingCast, ///< Between integer types, clamps to the result's range. Otherwise as Cast.
    Reinterpret,

    // Floats. 16-bit ones are computed in float32 and rounded once.
    Floor,
    Ceil,
    Round, ///< Ties to even.
    Trunc,
    Sqrt,
    Fma,
    Exp,
    Log,
    Pow,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
    FastInverse,     ///< float32; may use the hardware's estimate, good to 2^-11.
    FastInverseSqrt, ///< Likewise.

    Likely, ///< Its operand, expected in the steady state. In the compiler's expressions, only ever a bool.
    Call,   ///< One element of a Func or input at the operands' coordinates. Flattening turns it into Load.

    // Effects. Each happens when the statement that holds it runs, once for each active lane.
    Text,        ///< A handle to constant text.
    UserContext, ///< The handle that the call was given.
    Extern,      ///< (Text name, arguments...): a C function. `value` is an ExternKind.
    Print,       ///< (value, bool, items...): the value. Where the bool holds, prints the items.
    Require,     ///< (value, bool, items...): the value. Where the bool is false, fails with the items as the message.

    // Only in the user's expressions (lang/expr_node.h).
    Undef,      ///< While it is imported: (value, where that is defined).
    MemoizeTag, ///< (value, keys...): the value.
    Gather,     ///< Each operand in turn. Definitions hold none: they are expanded.
    StrictFloat,
    Var,
    RVar,
    Param,
    BufferMin,
    BufferExtent,
    BufferStride,
    CallBuffer,
    CallSelf,
    Placeholder,
    Random,

    // Only in the compiler's expressions (ir/expr.h).
    Symbol,
    Sum,    ///< Index: value + the sum of coefficients[i] * operands[i]. Index has no Add or Sub.
    Load,   ///< buffer[offset], with operands (offset) or (offset, mask); where the mask is false, 0 and no access.
    Freeze, ///< Its operand, which may legally come from unwritten memory: the emulator's poison stops here.
    /// (value, index lane): the value in that lane of this thread's group of `Node::value` lanes, a power of two up
    /// to 32. The lane is taken modulo the group's size. Every thread of the warp runs it together.
    Shuffle,
    /// (Text name, Text layout, bool, words..., scalars...): an extern stage's bounds query, made only if the bool
    /// holds. A pure int64, whose only use is Answer. `value` counts the words; see runtime/routines.h.
    Query,
    Answer, ///< (Query): the int32 at position `value` of its answer.
};

enum class ExternKind : uint8_t { Impure, Pure, Stage };

/// The spelling in printed code: "+", "min", "sqrt".
const char *to_string(Op op);

} // namespace heddle::ir
