// Part of Halide.h: the names for compiling and running.
#pragma once

#include <heddle/heddle.h>
