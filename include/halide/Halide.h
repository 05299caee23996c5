// Heddle under Halide's names. `Halide` is a namespace of its own, so that programs may add to it.
#pragma once

#include "HalideBuffer.h"
#include "HalideRuntime.h"
#include "halide_arithmetic_names.h"
#include "halide_compile_names.h"
#include "halide_extern_macros.h"
#include "halide_generator_names.h"

#include <heddle/heddle.h>

// Programs written for Halide.h use these without including them.
#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <sstream>
#include <stack>
#include <string>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#define HALIDE_WITH_EXCEPTIONS 1
#define HALIDE_NO_USER_CODE_INLINE

namespace Halide {

using heddle::_;
using heddle::_0;
using heddle::_1;
using heddle::_2;
using heddle::_3;
using heddle::_4;
using heddle::_5;
using heddle::_6;
using heddle::_7;
using heddle::_8;
using heddle::_9;
using heddle::abs;
using heddle::absd;
using heddle::acos;
using heddle::acosh;
using heddle::all_device_apis;
using heddle::AnyDims;
using heddle::argmax;
using heddle::argmin;
using heddle::Argument;
using heddle::ArgumentEstimates;
using heddle::asin;
using heddle::asinh;
using heddle::atan;
using heddle::atan2;
using heddle::atanh;
using heddle::BFloat;
using heddle::bfloat16_t;
using heddle::Bool;
using heddle::Buffer;
using heddle::Callable;
using heddle::cast;
using heddle::ceil;
using heddle::clamp;
using heddle::CompileError;
using heddle::CompileTimeErrorReporter;
using heddle::cos;
using heddle::cosh;
using heddle::count_leading_zeros;
using heddle::count_trailing_zeros;
using heddle::DeviceAPI;
using heddle::div_round_to_zero;
using heddle::erf;
using heddle::Error;
using heddle::evaluate;
using heddle::evaluate_may_gpu;
using heddle::EvictionKey;
using heddle::exp;
using heddle::Expr;
using heddle::ExternFuncArgument;
using heddle::fast_exp;
using heddle::fast_inverse;
using heddle::fast_inverse_sqrt;
using heddle::fast_log;
using heddle::fast_pow;
using heddle::Float;
using heddle::float16_t;
using heddle::floor;
using heddle::fma;
using heddle::fract;
using heddle::Func;
using heddle::FuncRef;
using heddle::FuncTupleElementRef;
using heddle::gather;
using heddle::get_default_device_api_for_target;
using heddle::get_device_interface_for_device_api;
using heddle::get_host_target;
using heddle::get_jit_target_from_environment;
using heddle::get_target_from_environment;
using heddle::Handle;
using heddle::host_supports_target_device;
using heddle::HTML;
using heddle::hypot;
using heddle::ImageParam;
using heddle::Int;
using heddle::InternalError;
using heddle::is_finite;
using heddle::is_inf;
using heddle::is_nan;
using heddle::JITUserContext;
using heddle::lambda;
using heddle::lerp;
using heddle::likely;
using heddle::likely_if_innermost;
using heddle::log;
using heddle::LoopAlignStrategy;
using heddle::LoopLevel;
using heddle::max;
using heddle::maximum;
using heddle::memoize_tag;
using heddle::MemoryType;
using heddle::min;
using heddle::minimum;
using heddle::mod_round_to_zero;
using heddle::mux;
using heddle::NameMangling;
using heddle::OutputImageParam;
using heddle::Param;
using heddle::Parameter;
using heddle::Partition;
using heddle::Pipeline;
using heddle::popcount;
using heddle::pow;
using heddle::PrefetchBoundStrategy;
using heddle::print;
using heddle::print_when;
using heddle::product;
using heddle::random_float;
using heddle::random_int;
using heddle::random_uint;
using heddle::Range;
using heddle::RDom;
using heddle::Realization;
using heddle::Region;
using heddle::reinterpret;
using heddle::require;
using heddle::round;
using heddle::RuntimeError;
using heddle::RVar;
using heddle::saturating_cast;
using heddle::scatter;
using heddle::select;
using heddle::set_custom_compile_time_error_reporter;
using heddle::sin;
using heddle::sinh;
using heddle::sqrt;
using heddle::Stage;
using heddle::StmtOutputFormat;
using heddle::strict_float;
using heddle::sum;
using heddle::TailStrategy;
using heddle::tan;
using heddle::tanh;
using heddle::Target;
using heddle::target_feature_for_device_api;
using heddle::Text;
using heddle::trunc;
using heddle::Tuple;
using heddle::Type;
using heddle::type_of;
using heddle::UInt;
using heddle::undef;
using heddle::unsafe_promise_clamped;
using heddle::user_context_value;
using heddle::Var;
using heddle::VarOrRVar;
using heddle::operator+;
using heddle::operator-;
using heddle::operator*;
using heddle::operator/;
using heddle::operator%;
using heddle::operator<;
using heddle::operator<=;
using heddle::operator>;
using heddle::operator>=;
using heddle::operator==;
using heddle::operator!=;
using heddle::operator&;
using heddle::operator|;
using heddle::operator^;
using heddle::operator~;
using heddle::operator!;
using heddle::operator<<;
using heddle::operator>>;
using heddle::operator&&;
using heddle::operator||;
using heddle::operator+=;
using heddle::operator-=;
using heddle::operator*=;
using heddle::operator/=;

namespace BoundaryConditions = heddle::BoundaryConditions;
namespace ConciseCasts = heddle::ConciseCasts;

inline bool exceptions_enabled() {
    return true;
}

/// Programs open it without using it. Halide's compiler internals are not offered.
namespace Internal {
using heddle::Dimension;

/// How JIT programs reach the cache of memoized Funcs.
struct JITSharedRuntime {
    static void memoization_cache_set_size(int64_t bytes) { heddle_memo_set_size(bytes); }
    static void memoization_cache_evict(uint64_t key) { heddle_memo_evict(key); }
};
} // namespace Internal

} // namespace Halide
