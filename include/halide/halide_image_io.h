// heddle/image_io.h under Halide's names.
#pragma once

#include "HalideRuntime.h"

#include <heddle/image_io.h>

namespace Halide::Tools {

using heddle::Tools::convert_and_save_image;
using heddle::Tools::ImageTypeConversion;
using heddle::Tools::load;
using heddle::Tools::load_and_convert_image;
using heddle::Tools::load_image;
using heddle::Tools::save;
using heddle::Tools::save_image;

} // namespace Halide::Tools
