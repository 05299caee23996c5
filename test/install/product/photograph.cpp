// photograph IN SHARPENED: checks the library, and a file that the runner wrote, against plain C++.
#include "sharpen.h"

#include <heddle/image_io.h>

#include <algorithm>
#include <cstdio>

using Image = heddle::Runtime::Buffer<uint8_t>;

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    Image input = heddle::Tools::load_image(argv[1]), saved = heddle::Tools::load_image(argv[2]);
    Image output(input.width() - 2, input.height(), input.channels());
    output.set_min(1, 0, 0);
    if (sharpen(input, -7, output) != 0 || saved.width() != output.width()) return 1;
    int wrong = 0;
    output.for_each_element([&](int x, int y, int c) {
        const int expected =
            std::clamp(5 * input(x, y, c) - 2 * input(x - 1, y, c) - 2 * input(x + 1, y, c) - 7, 0, 255);
        wrong += output(x, y, c) != expected || saved(x - 1, y, c) != expected;
    });
    std::printf("%d wrong\n", wrong);
}
