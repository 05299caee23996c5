// Prints the middle of a sharpened edge.
#include "sharpen.h"

#include <stdio.h>

int main(void) {
    uint8_t in[] = {100, 100, 110, 110}, out[2];
    halide_dimension_t from[] = {{0, 4, 1, 0}, {0, 1, 4, 0}, {0, 1, 4, 0}}, to[] = {{1, 2, 1, 0}, from[1], from[2]};
    halide_buffer_t input = {.host = in, .type = {halide_type_uint, 8, 1}, .dimensions = 3, .dim = from};
    halide_buffer_t output = {.host = out, .type = input.type, .dimensions = 3, .dim = to};
    if (sharpen(&input, 0, &output)) return 1;
    printf("%d %d\n", out[0], out[1]);
}
