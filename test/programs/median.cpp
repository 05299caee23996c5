#include "programs/programs.h"

namespace programs {
namespace {

Expr middle(const Expr &first, const Expr &second, const Expr &third) {
    return max(min(max(first, second), third), min(first, second));
}

TEST_CASE("a median filter sorts the columns of a crop into a Tuple") {
    const Target target = each_target();
    Buffer<uint8_t> input = with_noise(Buffer<uint8_t>(120, 30), 256);
    input.crop({{7, 101}, {3, 19}});

    const Func padded = BoundaryConditions::repeat_edge(input);
    const Expr above = padded(x, y - 1), here = padded(x, y), below = padded(x, y + 1);
    Func sorted("sorted"), median("median");
    sorted(x, y) = {min(above, here, below), middle(above, here, below), max(above, here, below)};
    const Tuple left = sorted(x - 1, y), centre = sorted(x, y), right = sorted(x + 1, y);
    median(x, y) = middle(max(left[0], centre[0], right[0]), middle(left[1], centre[1], right[1]),
                          min(left[2], centre[2], right[2]));

    if (target.has_gpu_feature()) {
        median.gpu_tile(x, y, xi, yi, 30, 4);
        sorted.compute_at(median, x).gpu_threads(x, y);
    } else {
        median.vectorize(x, 32).parallel(y, 4);
        sorted.compute_at(median, x).vectorize(x, 16);
    }
    Buffer<uint8_t> actual = Buffer<uint8_t>::make_with_shape_of(input), expected = input.copy();
    median.realize(actual, target);

    expected.for_each_element([&](int column, int row) {
        std::array<uint8_t, 9> window{};
        for (int i = 0; i < 9; i++)
            window[i] = input(std::clamp(column + i % 3 - 1, input.left(), input.right()),
                              std::clamp(row + i / 3 - 1, input.top(), input.bottom()));
        std::ranges::sort(window);
        expected(column, row) = window[4];
    });
    CHECK(mismatches(actual, expected) == 0);
}

} // namespace
} // namespace programs
