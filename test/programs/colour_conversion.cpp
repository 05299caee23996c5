#include "programs/programs.h"

namespace programs {
namespace {

TEST_CASE("interleaved RGB becomes interleaved YCbCr") {
    const Target target = each_target();
    constexpr int weights[3][3] = {{66, 129, 25}, {-38, -74, 112}, {112, -94, -18}}, offsets[3] = {16, 128, 128};

    ImageParam rgb(UInt(8), 3, "rgb");
    std::vector<Expr> channels;
    for (int i = 0; i < 3; i++) {
        Expr total = 128;
        for (int j = 0; j < 3; j++) total += weights[i][j] * i32(rgb(x, y, j));
        channels.push_back((total >> 8) + offsets[i]);
    }
    Func ycc("ycc");
    ycc(x, y, c) = u8_sat(mux(c, channels));

    rgb.dim(0).set_stride(3).dim(2).set_stride(1).set_bounds(0, 3);
    ycc.output_buffer().dim(0).set_stride(3).dim(2).set_stride(1).set_bounds(0, 3);
    ycc.reorder(c, x, y).bound(c, 0, 3).unroll(c);
    if (target.has_gpu_feature())
        ycc.gpu_tile(x, y, xi, yi, 32, 8);
    else
        ycc.vectorize(x, target.natural_vector_size<uint8_t>()).parallel(y);
    const Callable convert = ycc.compile_to_callable({rgb}, target);

    for (const int width : {1, 31, 203}) {
        const Buffer<uint8_t> input = with_noise(Buffer<uint8_t>::make_interleaved(width, 11, 3), 256);
        Buffer<uint8_t> actual = Buffer<uint8_t>::make_interleaved(width, 11, 3), expected(width, 11, 3);
        REQUIRE(convert(input, actual) == 0);
        expected.for_each_element([&](int column, int row, int i) {
            int total = 128;
            for (int j = 0; j < 3; j++) total += weights[i][j] * input(column, row, j);
            expected(column, row, i) = static_cast<uint8_t>((total >> 8) + offsets[i]);
        });
        CHECK(mismatches(actual, expected) == 0);
    }
}

} // namespace
} // namespace programs
