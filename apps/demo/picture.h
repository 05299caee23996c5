// Pictures as the demo needs them: three planes of floats, whatever the file held.
#pragma once

#include <heddle/heddle.h>

namespace apps {

/// A slightly soft colour picture of rings, checks and bars, with 8-bit samples.
heddle::Buffer<> draw_test_picture();

/// Red, green and blue in [0, 1], from grey or colour samples of 8 or 16 bits. Alpha is left out.
heddle::Buffer<float> colour_planes(const heddle::Buffer<> &picture);

/// A picture of the same kind as `original` and with its alpha, but with these colours.
heddle::Buffer<> with_colours(const heddle::Buffer<> &original, const heddle::Buffer<float> &planes);

} // namespace apps
