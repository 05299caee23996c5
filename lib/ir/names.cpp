// The printed names of types, operations and loop kinds.
#include "ir/op.h"
#include "ir/stmt.h"
#include "ir/type.h"

namespace heddle::ir {

std::string to_string(Type type) {
    std::string bits = std::to_string(type.bits);
    switch (type.code) {
    case TypeCode::Int: return "int" + bits;
    case TypeCode::UInt: return type.is_bool() ? "bool" : "uint" + bits;
    case TypeCode::Float: return "float" + bits;
    case TypeCode::BFloat: return "bfloat" + bits;
    case TypeCode::Handle: return "handle";
    case TypeCode::Index: return "index";
    }
    return "?";
}

const char *to_string(Op op) {
    switch (op) {
    case Op::Const: return "const";
    case Op::Add: return "+";
    case Op::Sub: return "-";
    case Op::Mul: return "*";
    case Op::Div: return "/";
    case Op::Mod: return "%";
    case Op::DivTrunc: return "div_round_to_zero";
    case Op::ModTrunc: return "mod_round_to_zero";
    case Op::Min: return "min";
    case Op::Max: return "max";
    case Op::Neg: return "neg";
    case Op::Abs: return "abs";
    case Op::AbsDiff: return "absd";
    case Op::Eq: return "==";
    case Op::Lt: return "<";
    case Op::Le: return "<=";
    case Op::And: return "&";
    case Op::Or: return "|";
    case Op::Xor: return "^";
    case Op::Not: return "not";
    case Op::Shl: return "<<";
    case Op::Shr: return ">>";
    case Op::Popcount: return "popcount";
    case Op::LeadingZeros: return "count_leading_zeros";
    case Op::TrailingZeros: return "count_trailing_zeros";
    case Op::Select: return "select";
    case Op::Cast: return "cast";
    case Op::SaturatingCast: return "saturating_cast";
    case Op::Reinterpret: return "reinterpret";
    case Op::Floor: return "floor";
    case Op::Ceil: return "ceil";
    case Op::Round: return "round";
    case Op::Trunc: return "trunc";
    case Op::Sqrt: return "sqrt";
    case Op::Fma: return "fma";
    case Op::Exp: return "exp";
    case Op::Log: return "log";
    case Op::Pow: return "pow";
    case Op::Sin: return "sin";
    case Op::Cos: return "cos";
    case Op::Tan: return "tan";
    case Op::Asin: return "asin";
    case Op::Acos: return "acos";
    case Op::Atan: return "atan";
    case Op::Atan2: return "atan2";
    case Op::Sinh: return "sinh";
    case Op::Cosh: return "cosh";
    case Op::Tanh: return "tanh";
    case Op::Asinh: return "asinh";
    case Op::Acosh: return "acosh";
    case Op::Atanh: return "atanh";
    case Op::Erf: return "erf";
    case Op::FastInverse: return "fast_inverse";
    case Op::FastInverseSqrt: return "fast_inverse_sqrt";
    case Op::Likely: return "likely";
    case Op::Call: return "call";
    case Op::Text: return "text";
    case Op::UserContext: return "user_context";
    case Op::Extern: return "call_extern";
    case Op::Print: return "print";
    case Op::Require: return "require";
    case Op::Undef: return "undef";
    case Op::MemoizeTag: return "memoize_tag";
    case Op::Gather: return "gather";
    case Op::StrictFloat: return "strict_float";
    case Op::Var: return "var";
    case Op::RVar: return "rvar";
    case Op::Param: return "param";
    case Op::BufferMin: return "buffer_min";
    case Op::BufferExtent: return "buffer_extent";
    case Op::BufferStride: return "buffer_stride";
    case Op::CallBuffer: return "call_buffer";
    case Op::CallSelf: return "call_self";
    case Op::Placeholder: return "placeholder";
    case Op::Random: return "random";
    case Op::Symbol: return "symbol";
    case Op::Sum: return "sum";
    case Op::Load: return "load";
    case Op::Freeze: return "freeze";
    case Op::Shuffle: return "shuffle";
    case Op::Query: return "bounds_query";
    case Op::Answer: return "answer";
    }
    return "?";
}

const char *to_string(LoopKind kind) {
    switch (kind) {
    case LoopKind::Serial: return "for";
    case LoopKind::Parallel: return "parallel";
    case LoopKind::Vectorized: return "vectorized";
    case LoopKind::Unrolled: return "unrolled";
    case LoopKind::GpuBlock: return "gpu_block";
    case LoopKind::GpuThread: return "gpu_thread";
    case LoopKind::GpuLane: return "gpu_lane";
    }
    return "?";
}

} // namespace heddle::ir
