// The hyperbolic functions, made of exp and log, and erf. Near 0, where terms would cancel, a minimax polynomial takes
// over.
#include "codegen/elementary.h"

#include <numbers>

namespace heddle::codegen {
namespace {

/// Past this, x * x + 1 is x * x.
constexpr double large = 0x1p12;

Value *is_below(Builder &b, Value *x, double limit) {
    return b.CreateFCmpOLT(x, real_like(x, limit));
}

/// log(1 + u), or where `is_large`, log(2 * x). The second term makes up for the rounding of 1 + u.
Value *log_of_one_plus(Builder &b, Value *u, Value *is_large, Value *x) {
    Value *one = real_like(u, 1), *sum = b.CreateFAdd(u, one);
    Value *lost = b.CreateFDiv(b.CreateFSub(u, b.CreateFSub(sum, one)), sum);
    Value *main_term = inline_log(b, b.CreateSelect(is_large, x, sum));
    return b.CreateFAdd(main_term, b.CreateSelect(is_large, real_like(u, std::numbers::ln2), lost));
}

Value *hyperbolic_sine(Builder &b, Value *size) {
    Value *half = inline_exp(b, size, -1), *far = b.CreateFSub(half, b.CreateFDiv(real_like(size, 0.25), half));
    Value *near = odd_polynomial(b, size, {2.78392508e-06, 0.000198426351, 0.00833331142, 0.166666672});
    return b.CreateSelect(is_below(b, size, 1), near, far);
}

Value *hyperbolic_cosine(Builder &b, Value *size) {
    Value *half = inline_exp(b, size, -1);
    return b.CreateFAdd(half, b.CreateFDiv(real_like(size, 0.25), half));
}

Value *hyperbolic_tangent(Builder &b, Value *size) {
    Value *one = real_like(size, 1), *growth = inline_exp(b, b.CreateFAdd(size, size));
    Value *far = b.CreateFSub(one, b.CreateFDiv(real_like(size, 2), b.CreateFAdd(growth, one)));
    Value *near = odd_polynomial(b, size, {-0.00571620278, 0.0206497088, -0.0537431724, 0.133314863, -0.333332837});
    return b.CreateSelect(is_below(b, size, 0.625), near, far);
}

/// log(1 + a + a^2 / (1 + sqrt(1 + a^2)))
Value *inverse_sine(Builder &b, Value *size) {
    Value *one = real_like(size, 1), *root = square_root(b, multiply_add(b, size, size, one));
    Value *u = multiply_add(b, size, b.CreateFDiv(size, b.CreateFAdd(root, one)), size);
    return log_of_one_plus(b, u, b.CreateFCmpOGT(size, real_like(size, large)), size);
}

/// log(1 + t + sqrt(t^2 + 2 * t)), where t = x - 1.
Value *inverse_cosine(Builder &b, Value *x) {
    Value *t = b.CreateFSub(x, real_like(x, 1));
    Value *u = b.CreateFAdd(t, square_root(b, multiply_add(b, t, t, b.CreateFAdd(t, t))));
    Value *result = log_of_one_plus(b, u, b.CreateFCmpOGT(x, real_like(x, large)), x);
    return b.CreateSelect(is_below(b, x, 1), llvm::ConstantFP::getNaN(x->getType()), result);
}

/// log(1 + 2 * a / (1 - a)) / 2
Value *inverse_tangent(Builder &b, Value *size) {
    Value *one = real_like(size, 1), *u = b.CreateFDiv(b.CreateFAdd(size, size), b.CreateFSub(one, size));
    return b.CreateFMul(log_of_one_plus(b, u, b.CreateFCmpOEQ(size, one), u), real_like(size, 0.5));
}

/// From 1 on, the polynomial is the eighth root of 1 - erf(a). At 4 the result is already 1.
Value *error_function(Builder &b, Value *size) {
    Value *series = polynomial(
        b, b.CreateFMul(size, size),
        {7.92036808e-05, -0.000803076138, 0.00519073382, -0.026855126, 0.112836182, -0.376126289, 0.128379166});
    Value *near = multiply_add(b, size, series, size);
    Value *one = real_like(size, 1), *four = real_like(size, 4);
    Value *past_one = b.CreateFSub(b.CreateSelect(b.CreateFCmpOLT(four, size), four, size), one);
    Value *rest = polynomial(
        b, past_one,
        {0.000144685153, -0.00154778454, 0.00278852438, 0.0186553709, -0.0404494852, -0.26177913, 0.793580174});
    for (int i = 0; i < 2; i++) rest = b.CreateFMul(rest, rest);
    Value *far = multiply_add(b, b.CreateFNeg(rest), rest, one);
    return b.CreateSelect(is_below(b, size, 1), near, far);
}

} // namespace

Value *inline_hyperbolic(Builder &b, Op op, Value *x) {
    if (op == Op::Acosh) return inverse_cosine(b, x);
    Value *size = absolute(b, x);
    switch (op) {
    case Op::Cosh: return hyperbolic_cosine(b, size);
    case Op::Sinh: return b.CreateCopySign(hyperbolic_sine(b, size), x);
    case Op::Tanh: return b.CreateCopySign(hyperbolic_tangent(b, size), x);
    case Op::Asinh: return b.CreateCopySign(inverse_sine(b, size), x);
    case Op::Atanh: return b.CreateCopySign(inverse_tangent(b, size), x);
    default: return b.CreateCopySign(error_function(b, size), x);
    }
}

} // namespace heddle::codegen
