// Calls the library that consumer.cpp compiles, as a program written for Halide would.
#include "HalideBuffer.h"

// As the library's header declares it. That exists only once consumer.cpp has run.
#if __has_include("brighter.h")
#include "brighter.h"
#else
extern "C" int brighter(halide_buffer_t *output);
#endif

extern "C" int identity(int value) {
    return value;
}

int main() {
    Halide::Runtime::Buffer<uint8_t> image(37, 21);
    return brighter(image) == 0 && image(36, 20) == 112 ? 0 : 1;
}
