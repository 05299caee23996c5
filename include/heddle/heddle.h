// The Heddle language. docs/language.md is its reference.
#pragma once

#include <heddle/boundary_conditions.h>
#include <heddle/buffer.h>
#include <heddle/callable.h>
#include <heddle/cuda_kernel.h>
#include <heddle/effects.h>
#include <heddle/error.h>
#include <heddle/expr.h>
#include <heddle/extern.h>
#include <heddle/fixed_point.h>
#include <heddle/func.h>
#include <heddle/generator.h>
#include <heddle/inline_reductions.h>
#include <heddle/jit_extern.h>
#include <heddle/jit_handlers.h>
#include <heddle/math_functions.h>
#include <heddle/module.h>
#include <heddle/operators.h>
#include <heddle/param.h>
#include <heddle/pipeline.h>
#include <heddle/realization.h>
#include <heddle/target.h>
#include <heddle/type.h>
#include <heddle/var.h>
