// Part of Halide.h: the fixed-point, bit and approximate functions.
#pragma once

#include <heddle/heddle.h>
