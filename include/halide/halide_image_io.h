// heddle/image_io.h under Halide's names.
#pragma once

#include "HalideRuntime.h"

#include <heddle/image_io.h>

// Programs written for halide_image_io.h use these without including them.
#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <set>

namespace Halide::Tools {

using heddle::Tools::convert_and_save_image;
using heddle::Tools::ImageTypeConversion;
using heddle::Tools::load;
using heddle::Tools::load_and_convert_image;
using heddle::Tools::load_image;
using heddle::Tools::save;
using heddle::Tools::save_image;

namespace Internal {
using heddle::Tools::Internal::CheckFail;
using heddle::Tools::Internal::CheckFunc;
using heddle::Tools::Internal::CheckReturn;
} // namespace Internal

} // namespace Halide::Tools
