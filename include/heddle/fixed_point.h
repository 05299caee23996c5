// Fixed-point arithmetic.
#pragma once

#include <heddle/expr.h>
