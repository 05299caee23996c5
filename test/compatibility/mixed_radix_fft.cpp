// A batch of 120-point complex FFTs in radices 4, 2, 3 and 5, checked against the plain DFT and by a round trip.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace compat;

namespace {

constexpr int length = 120, batch = 13;
constexpr double tau = 6.283185307179586;
Var s("s"), k("k"), j("j");

Tuple multiply(const Tuple &a, const Tuple &b) {
    return {a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]};
}

Func roots_of_unity(int sign) {
    Func roots;
    Expr angle = Expr(sign * tau / length) * k;
    roots(k) = {cast<float>(cos(angle)), cast<float>(sin(angle))};
    return roots.compute_root();
}

// After each pass, stage(s, k, j) is bin k of the transform of samples j, j + stride, ... of signal s.
Func fft(Func signal, int sign) {
    Func roots = roots_of_unity(sign), stage;
    stage(s, k, j) = signal(s, j);
    int size = 1;
    for (int radix : {4, 2, 3, 5}) {
        const int stride = length / (size * radix);
        Expr real = 0.0f, imaginary = 0.0f;
        for (int i = 0; i < radix; i++) {
            Tuple term = multiply(stage(s, k % size, j + i * stride), roots(k * i * stride % length));
            real += term[0];
            imaginary += term[1];
        }
        Func next;
        next(s, k, j) = Tuple(real, imaginary);
        next.compute_root().bound(k, 0, size * radix).vectorize(s, 4).unroll(k, radix);
        if (stride > 1) next.parallel(j);
        stage = next;
        size *= radix;
    }
    Func spectrum;
    const float scale = 1 / std::sqrt(static_cast<float>(length));
    spectrum(s, k) = {stage(s, k, 0)[0] * scale, stage(s, k, 0)[1] * scale};
    return spectrum;
}

} // namespace

int main() {
    Buffer<float> samples = noise<float>({2, length, batch}, 4, -1, 1);
    Func signal("signal");
    signal(s, k) = {samples(0, k, s), samples(1, k, s)};

    Realization spectrum = fft(signal, -1).realize({batch, length});
    Buffer<float> real = spectrum[0], imaginary = spectrum[1];
    digest("real", real);
    digest("imaginary", imaginary);

    RDom n(0, length);
    Func direct("direct");
    Tuple term = multiply(signal(s, n), roots_of_unity(-1)(n * k % length));
    direct(s, k) = {0.0f, 0.0f};
    direct(s, k) += term;
    direct.compute_root().update().reorder(s, n, k).parallel(k);
    RDom all(real);
    Expr scale = sqrt(Expr(length));
    Expr distance = hypot(direct(all.x, all.y)[0] / scale - real(all.x, all.y),
                          direct(all.x, all.y)[1] / scale - imaginary(all.x, all.y));
    confirm("equals the DFT", evaluate<float>(maximum(distance)) < 1e-4f);

    Func stored("stored");
    stored(s, k) = {real(s, k), imaginary(s, k)};
    Realization back = fft(stored, 1).realize({batch, length});
    Buffer<float> restored = back[0];
    float worst = 0;
    restored.for_each_element(
        [&](int a, int b) { worst = std::max(worst, std::abs(restored(a, b) - samples(0, b, a))); });
    confirm("round trip", worst < 1e-4f);
    return 0;
}
