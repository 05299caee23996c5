// One checked call of the pipeline that hardiness.cpp compiles.
#pragma once

#include <heddle/halide_abi.h>

int busy_with_context(heddle_context *context, halide_buffer_t *input, halide_buffer_t *output);

enum { WIDTH = 50, HEIGHT = 16, WRONG = 1 };

/// The call's status, or WRONG.
static int checked_call(heddle_context *context, int seed) {
    int in[WIDTH], out[HEIGHT][WIDTH];
    for (int x = 0; x < WIDTH; x++) in[x] = x * seed;
    halide_dimension_t shape[] = {{0, WIDTH, 1, 0}, {0, HEIGHT, WIDTH, 0}};
    halide_buffer_t input = {.host = (uint8_t *)in, .type = {halide_type_int, 32, 1}, .dimensions = 1, .dim = shape};
    halide_buffer_t output = {.host = (uint8_t *)out, .type = input.type, .dimensions = 2, .dim = shape};
    const int status = busy_with_context(context, &input, &output);
    for (int y = 0; y < HEIGHT && !status; y++)
        for (int x = 0; x < WIDTH; x++)
            if (out[y][x] != 6 * in[x] + 3 * y + 5) return WRONG;
    return status;
}
