#include "demo/picture.h"

namespace apps {

using namespace heddle;

namespace {

/// A picture's samples by x, y and channel. A grey file has no third dimension.
struct Samples {
    int channels, colours;
    float white;
    Func at{"samples"};

    explicit Samples(const Buffer<> &picture)
        : channels(picture.dimensions() > 2 ? picture.channels() : 1), colours(channels < 3 ? 1 : 3),
          white(picture.type().bits() == 8 ? 255.0f : 65535.0f) {
        Var x("x"), y("y"), c("c");
        ImageParam source(picture.type(), picture.dimensions(), "picture");
        source.set(picture);
        at(x, y, c) = picture.dimensions() > 2 ? source(x, y, c) : source(x, y);
    }
};

} // namespace

Buffer<> draw_test_picture() {
    constexpr int width = 640, height = 480;
    Var x("x"), y("y"), c("c");
    Func crisp("crisp"), soft("soft"), picture("picture");

    Expr dx = x - width / 2, dy = y - height / 2, distance_squared = dx * dx + dy * dy;
    Expr rings = distance_squared / 1500 % 2, checks = (x / 32 + y / 32) % 2, bars = x * x / 4000 % 2;
    Expr pattern = select(distance_squared < 170 * 170, rings, y < height - 56, checks, bars);
    Expr tint = select(c == 0, cast<float>(x) / width, c == 1, cast<float>(y) / height, 1 - cast<float>(x) / width);
    crisp(x, y, c) = (0.45f + 0.35f * pattern) * (0.5f + 0.5f * tint);

    RDom lens(-1, 3, -1, 3);
    soft(x, y, c) += crisp(x + lens.x, y + lens.y, c) / 9;
    picture(x, y, c) = cast<uint8_t>(soft(x, y, c) * 255);
    crisp.compute_root();
    return picture.realize({width, height, 3}, get_host_target());
}

Buffer<float> colour_planes(const Buffer<> &picture) {
    Samples samples(picture);
    Var x("x"), y("y"), c("c");
    Func planes("planes");
    planes(x, y, c) = samples.at(x, y, min(c, samples.colours - 1)) / samples.white;
    return planes.realize({picture.width(), picture.height(), 3}, get_host_target());
}

Buffer<> with_colours(const Buffer<> &original, const Buffer<float> &planes) {
    Samples samples(original);
    Var x("x"), y("y"), c("c");
    Func picture("result");
    Expr colour = cast(original.type(), round(clamp(planes(x, y, min(c, 2)), 0.0f, 1.0f) * samples.white));
    picture(x, y, c) = select(c < samples.colours, colour, samples.at(x, y, c));
    return picture.realize({original.width(), original.height(), samples.channels}, get_host_target());
}

} // namespace apps
