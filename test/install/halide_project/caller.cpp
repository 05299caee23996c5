#include "HalideBuffer.h"
#include "blend.h"
#include "pyramid.h"
#include "soften.h"
#include "soften_bytes.h"

#include <cstdio>
#include <cstring>

using Halide::Runtime::Buffer;

namespace {

const halide_filter_metadata_t *registered;

template <typename T>
Buffer<T> patterned(Buffer<T> buffer) {
    unsigned state = 1;
    buffer.for_each_element([&](const int *position) { buffer(position) = (state = state * 75 % 65537) % 100; });
    return buffer;
}

template <typename T>
void show(const char *name, int status, const Buffer<T> &buffer) {
    double digest = 0;
    int place = 0;
    buffer.for_each_element(
        [&](const int *position) { digest += static_cast<double>(buffer(position)) * (++place % 7); });
    std::printf("%s: %d %.3f\n", name, status, digest);
}

void describe(const halide_filter_metadata_t &metadata) {
    std::printf("%s takes", metadata.name);
    for (int i = 0; i < metadata.num_arguments; i++) {
        const halide_filter_argument_t &argument = metadata.arguments[i];
        std::printf(" %s(%d %d %d:%d", argument.name, argument.kind, argument.dimensions, argument.type.code,
                    argument.type.bits);
        if (argument.scalar_max)
            std::printf(" %g %g %g", argument.scalar_def->u.f32, argument.scalar_max->u.f32,
                        argument.scalar_estimate->u.f32);
        if (argument.buffer_estimates && argument.buffer_estimates[1])
            std::printf(" ~%d", static_cast<int>(*argument.buffer_estimates[1]));
        std::printf(")");
    }
    std::printf("\n");
}

} // namespace

extern "C" void halide_register_argv_and_metadata(int (*)(void **), const halide_filter_metadata_t *metadata,
                                                  const char *const *) {
    registered = metadata;
}

int main() {
    Buffer<uint16_t> words = patterned(Buffer<uint16_t>(37, 21)), soft_words(37, 21);
    show("soften", soften(words, soft_words), soft_words);
    Buffer<uint8_t> grey = patterned(Buffer<uint8_t>(37, 21)), soft_grey(37, 21);
    show("bytes", bytes(grey, soft_grey), soft_grey);

    Buffer<float> image = patterned(Buffer<float>(20, 12)), full(20, 12), half(10, 6), quarter(5, 3);
    Buffer<int> peak_x = Buffer<int>::make_scalar(), peak_y = Buffer<int>::make_scalar();
    Buffer<float> peak = Buffer<float>::make_scalar();
    show("pyramid", pyramid(nullptr, image, 0.25F, full, half, quarter, peak_x, peak_y, peak), quarter);
    std::printf("peak: %d %d %g\n", peak_x(), peak_y(), peak());

    Buffer<uint8_t> base(nullptr, 0, 0, 0), result = Buffer<uint8_t>::make_interleaved(37, 21, 3);
    blend(base, 0, 0, grey, soft_grey, result);
    for (int d = 0; d < 3; d++)
        std::printf("base needs %d %d %d\n", base.dim(d).min(), base.dim(d).extent(), base.dim(d).stride());
    base.allocate();
    show("blend", blend(patterned(base), 40, 9, grey, soft_grey, result), result);
    halide_set_error_handler([](void *, const char *text) {
        std::printf("told: %d\n", std::strstr(text, "a negative offset: -1") != nullptr);
    });
    std::printf("refused: %d\n", blend(base, -1, 0, grey, soft_grey, result) != halide_error_code_success);

    describe(*registered);
    describe(*blend_metadata());
    describe(*bytes_metadata());
}
