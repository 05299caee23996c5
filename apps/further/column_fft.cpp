// The Fourier transform of each column of 256 complex samples, in four passes of radix 4 (Stockham's order).
#include "reference.h"

#include <cmath>
#include <complex>

namespace apps {

namespace {

using namespace Halide;

constexpr int length = 256;
constexpr double turn = -6.283185307179586 / length;

struct ColumnFft : Generator<ColumnFft> {
    Input<Buffer<float, 3>> input{"input"}; // Column, row, real or imaginary.
    Output<Buffer<float, 3>> output{"output"};
    Func twiddle{"twiddle"};
    std::vector<Func> passes;
    Var x{"x"}, y{"y"}, c{"c"}, k{"k"}, q{"q"}, g{"g"}, xi{"xi"}, t{"t"};

    /// Element k + span * q of the transform of every (64 / span)th sample, from the gth.
    void add_pass(int span) {
        const int groups = length / 4 / span, before = std::max(span / 4, 1);
        Expr re[4], im[4];
        for (int m = 0; m < 4; m++) {
            if (passes.empty()) {
                re[m] = input(x, g + groups * m, 0);
                im[m] = input(x, g + groups * m, 1);
                continue;
            }
            const Tuple z = passes.back()(x, k % before, k / before, g + groups * m), w = twiddle(m * groups * k);
            re[m] = m == 0 ? z[0] : z[0] * w[0] - z[1] * w[1];
            im[m] = m == 0 ? z[1] : z[0] * w[1] + z[1] * w[0];
        }
        auto butterfly = [&](const Expr *own, const Expr &rotated) {
            Expr even = own[0] + own[2], odd = own[1] + own[3], difference = own[0] - own[2];
            return mux(q, {even + odd, difference + rotated, even - odd, difference - rotated});
        };
        Func pass("pass");
        pass(x, k, q, g) = {butterfly(re, im[1] - im[3]), butterfly(im, re[3] - re[1])};
        passes.push_back(pass);
    }

    void generate() {
        twiddle(k) = {cos(k * float(turn)), sin(k * float(turn))};
        for (int span = 1; span < length; span *= 4) add_pass(span);
        const Tuple result = passes.back()(x, y % (length / 4), y / (length / 4), 0);
        output(x, y, c) = mux(c, {result[0], result[1]});
        output.dim(1).set_bounds(0, length).dim(2).set_bounds(0, 2);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        const bool is_gpu = get_target().has_gpu_feature();
        const int lanes = natural_vector_size<float>();
        twiddle.compute_root();
        output.split(x, x, xi, is_gpu ? 8 : lanes).split(y, q, k, length / 4).unroll(q).unroll(c);
        if (is_gpu) {
            twiddle.gpu_tile(k, t, 32);
            output.reorder(c, q, xi, k, x).gpu_threads(xi, k).gpu_blocks(x);
        } else {
            output.reorder(xi, c, q, k, x).vectorize(xi).split(x, x, t, 8).parallel(x);
        }
        for (size_t i = 0; i + 1 < passes.size(); i++) {
            Func pass = passes[i];
            pass.reorder(q, x, k, g).unroll(q);
            if (is_gpu)
                pass.compute_at(output, x).fuse(k, g, t).gpu_threads(x, t);
            else
                pass.compute_at(output, t).vectorize(x, lanes);
        }
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto input = Planes<double>::of<float>(setting.inputs[0], inputs[0]);
    std::vector<std::complex<double>> twiddles(length), column(length);
    for (int i = 0; i < length; i++) twiddles[i] = std::polar(1.0, i * turn);
    Planes<double> output(input.width, length, 2);
    for (int x = 0; x < input.width; x++) {
        for (int y = 0; y < length; y++) column[y] = {input(x, y, 0), input(x, y, 1)};
        for (int k = 0; k < length; k++) {
            std::complex<double> total;
            for (int y = 0; y < length; y++) total += column[y] * twiddles[k * y % length];
            output(x, k, 0) = total.real();
            output(x, k, 1) = total.imag();
        }
    }
    return table(std::move(output));
}

Setting sized(int width, int /*height*/) {
    const Shape columns{.type = Float(32), .extents = {width, length, 2}, .is_signed = true};
    return {{columns}, columns};
}

} // namespace

Workload column_fft() {
    Workload app = image_app("column_fft", sized, 6000, length, reference, {1e-4});
    app.emulated_sizes = {{1, 1}, {37, 1}};
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::ColumnFft, column_fft)
