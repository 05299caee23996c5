// A despeckling pipeline that hands two stages to plain C++: a tiled median filter, and a two-output row sort.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

// Median over a square window. A query asks which part of the input the output needs.
extern "C" HALIDE_EXPORT_SYMBOL int extern_median_filter(halide_buffer_t *in, int radius, halide_buffer_t *out) {
    if (in->is_bounds_query()) {
        for (int d = 0; d < 2; d++) {
            in->dim[d].min = out->dim[d].min - radius;
            in->dim[d].extent = out->dim[d].extent + 2 * radius;
        }
    }
    if (in->is_bounds_query() || out->is_bounds_query()) return 0;
    Runtime::Buffer<const uint8_t> source(*in);
    Runtime::Buffer<uint8_t> result(*out);
    result.for_each_element([&](int x, int y) {
        std::vector<uint8_t> window;
        for (int dy = -radius; dy <= radius; dy++)
            for (int dx = -radius; dx <= radius; dx++) window.push_back(source(x + dx, y + dy));
        std::sort(window.begin(), window.end());
        result(x, y) = window[window.size() / 2];
    });
    return 0;
}

// Sorts whole rows, whatever part of them is asked for. The offsets come as a plain buffer argument.
extern "C" HALIDE_EXPORT_SYMBOL int extern_median_rank(halide_buffer_t *in, halide_buffer_t *offsets, int width,
                                                       halide_buffer_t *values, halide_buffer_t *columns) {
    if (in->is_bounds_query()) {
        in->dim[0].min = 0;
        in->dim[0].extent = width;
        in->dim[1].min = values->dim[1].min;
        in->dim[1].extent = values->dim[1].extent;
        return 0;
    }
    if (in->type != halide_type_of<int16_t>() || in->dimensions != 2) return -1;
    Runtime::Buffer<int16_t, 2> source(*in), sorted(*values), offset(*offsets);
    Runtime::Buffer<int32_t, 2> origin(*columns);
    for (int y = sorted.dim(1).min(); y <= sorted.dim(1).max(); y++) {
        std::vector<std::pair<int, int>> row;
        for (int x = 0; x < width; x++) row.emplace_back(source(x, y) + offset(x % 2, y % 2), x);
        std::sort(row.begin(), row.end());
        for (int x : sorted.dim(0)) {
            sorted(x, y) = static_cast<int16_t>(row.at(x).first);
            origin(x, y) = row.at(x).second;
        }
    }
    return 0;
}

int main() {
    const int width = 101, height = 67;
    Buffer<uint8_t> image = photo({width, height}, 38);
    Buffer<int16_t> black_level = noise<int16_t>({2, 2}, 39, -5, 5);
    Param<int> radius("radius");
    Var x("x"), y("y"), xo("xo"), yo("yo"), xi("xi"), yi("yi");

    Func edged("edged"), median("median"), residue("residue"), ranked("ranked"), extremes("extremes");
    edged(x, y) = BoundaryConditions::mirror_interior(image)(x, y);
    median.define_extern("extern_median_filter", {edged, radius}, UInt(8), {x, y});
    residue(x, y) = widening_sub(image(x, y), median(x, y));
    std::vector<ExternFuncArgument> arguments{residue, black_level, Expr(width)};
    ranked.define_extern("extern_median_rank", arguments, {Int(16), Int(32)}, 2);
    Expr rank = select(x < 3, x, width - 6 + x);
    extremes(x, y) = ranked(clamp(rank, 0, width - 1), y);

    extremes.split(y, yo, yi, 10).parallel(yo);
    ranked.compute_at(extremes, yo);
    residue.compute_at(extremes, yo).vectorize(x, 16, TailStrategy::GuardWithIf);
    median.compute_root().tile(x, y, xo, yo, xi, yi, 32, 16).parallel(yo);
    edged.compute_at(median, xo).vectorize(x, 8);
    confirm("median is extern", median.is_extern() && !residue.is_extern());
    std::printf("ranked has %d outputs and %d dimensions\n", ranked.outputs(), ranked.dimensions());

    for (int size : {1, 3}) {
        radius.set(size);
        Realization result = extremes.realize({6, height});
        digest("speckle", result[0]);
        digest("column", result[1]);
    }

    // An extern stage can also be the output, and can read an ImageParam.
    ImageParam input(UInt(8), 2, "input");
    Func direct("direct");
    direct.define_extern("extern_median_filter", {input, 2}, UInt(8), 2);
    input.set(image);
    Buffer<uint8_t> interior(width - 4, height - 4);
    interior.set_min(2, 2);
    direct.realize(interior);
    digest("interior", interior);
    return 0;
}
