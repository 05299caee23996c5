// A program written for Halide, which must build against an installed Heddle as C++17.
#include "Halide.h"
#include "halide_image_io.h"

#include <cstdio>

using namespace Halide;

// The JIT finds this only if the program exports it.
extern "C" HALIDE_EXPORT_SYMBOL int identity(int value) {
    return value;
}
HalideExtern_1(int, identity, int);

int main() {
    Var x, y;
    Func gradient, brighter;
    gradient(x, y) = cast<uint8_t>(identity(x) + y);
    brighter(x, y) = gradient(x, y) * 2;
    brighter.vectorize(x, 8).parallel(y);
    Buffer<uint8_t> image = brighter.realize({37, 21});
    brighter.compile_to_static_library("brighter", {}, "brighter");
    Tools::save_image(image, "gradient.png");

    Buffer<uint8_t> loaded = Tools::load_image("gradient.png");
    for (int j = 0; j < 21; j++) {
        for (int i = 0; i < 37; i++) {
            if (loaded(i, j) == (i + j) * 2) continue;
            std::printf("(%d, %d) is %d\n", i, j, loaded(i, j));
            return 1;
        }
    }
    return 0;
}
