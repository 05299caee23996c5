// Two dense layers with a rectifier between them and the input added back, as in a transformer, for a batch of rows.
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int outer = 128, inner = 512;

struct Perceptron : Generator<Perceptron> {
    Input<Buffer<float, 2>> input{"input"};                   // Feature, row.
    Input<Buffer<float, 2>> widen{"widen"}, narrow{"narrow"}; // To which feature, from which.
    Output<Buffer<float, 2>> output{"output"};
    Func first{"first"}, hidden{"hidden"}, second{"second"};
    Var c{"c"}, n{"n"}, ci{"ci"}, ni{"ni"}, tc{"tc"}, tn{"tn"};
    RDom from_input{0, outer}, from_hidden{0, inner};

    void generate() {
        first(c, n) = 0.0f;
        first(c, n) += widen(c, from_input) * input(from_input, n);
        hidden(c, n) = max(first(c, n), 0.0f);
        second(c, n) = 0.0f;
        second(c, n) += narrow(c, from_hidden) * hidden(from_hidden, n);
        output(c, n) = input(c, n) + second(c, n) * (1.0f / inner);

        input.dim(0).set_bounds(0, outer).dim(1).set_stride(outer);
        widen.dim(0).set_bounds(0, inner).dim(1).set_stride(inner);
        narrow.dim(0).set_bounds(0, outer).dim(1).set_stride(outer);
        output.dim(0).set_bounds(0, outer).dim(1).set_stride(outer);
    }

    /// Keeps a patch of sums in registers while its steps run.
    void accumulate(Func sums, const RDom &step, const Func &layer, const Var &patch, int lanes) {
        sums.compute_at(layer, patch).vectorize(c, lanes).unroll(c).unroll(n);
        sums.update().reorder(c, n, step).vectorize(c, lanes).unroll(c).unroll(n).unroll(step, 4);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        const bool is_gpu = get_target().has_gpu_feature();
        const int lanes = is_gpu ? 4 : natural_vector_size<float>(), vectors = is_gpu ? 1 : lanes == 16 ? 4 : 2;
        for (Func layer : {hidden, Func(output)}) {
            layer.tile(c, n, ci, ni, vectors * lanes, is_gpu ? 8 : 6).vectorize(ci, lanes).unroll(ci).unroll(ni);
            if (is_gpu)
                layer.compute_root().gpu_tile(c, n, tc, tn, 32, 4);
            else // The weights of a few features stay in the cache while the rows pass.
                layer.split(n, n, tn, 32).reorder(tn, c, n);
        }
        if (!is_gpu) {
            output.parallel(n);
            hidden.compute_at(output, n);
            widen.in().compute_at(hidden, c).vectorize(_0, lanes);
            narrow.in().compute_at(output, c).vectorize(_0, lanes);
        }
        accumulate(first, from_input, hidden, is_gpu ? tc : tn, lanes);
        accumulate(second, from_hidden, output, is_gpu ? tc : tn, lanes);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto *input = static_cast<const float *>(inputs[0]), *widen = static_cast<const float *>(inputs[1]),
               *narrow = static_cast<const float *>(inputs[2]);
    std::vector<double> output(input, input + size_t{outer} * setting.output.extents[1]);
    for (size_t row = 0; row < output.size(); row += outer) {
        double hidden[inner] = {};
        for (size_t from = 0; from < outer; from++)
            for (size_t to = 0; to < inner; to++) hidden[to] += double{widen[from * inner + to]} * input[row + from];
        for (size_t from = 0; from < inner; from++)
            for (size_t to = 0; to < outer; to++)
                output[row + to] += narrow[from * outer + to] * std::max(hidden[from], 0.0) / inner;
    }
    return table(std::move(output));
}

Setting batch(int rows) {
    auto matrix = [](int columns, int count) {
        return Shape{.type = Float(32), .extents = {columns, count}, .is_signed = true};
    };
    return {{matrix(outer, rows), matrix(inner, outer), matrix(outer, inner)}, matrix(outer, rows)};
}

} // namespace

Workload perceptron() {
    Workload app = image_app("perceptron", [](int, int rows) { return batch(rows); }, outer, 8192, reference, {1e-4});
    app.emulated_sizes = {{1, 1}, {1, 37}};
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Perceptron, perceptron)
