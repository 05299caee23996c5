// Scaled dot-product attention, as in a transformer. Each array is indexed by feature, position and head.
#include "reference.h"

#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr int features = 64, most_heads = 8;
constexpr float scale = 0.125f;

struct Attention : Generator<Attention> {
    Input<Buffer<float, 3>> query{"query"}, key{"key"}, value{"value"};
    Output<Buffer<float, 3>> output{"output"};
    Func dots{"dots"}, scores{"scores"}, highest{"highest"}, weights{"weights"}, total{"total"}, mixed{"mixed"};
    Var c{"c"}, k{"k"}, q{"q"}, h{"h"}, ci{"ci"}, qi{"qi"}, tc{"tc"}, tq{"tq"};
    RDom feature{0, features}, each;

    void generate() {
        each = RDom(0, key.dim(1).extent());
        dots(k, q, h) = 0.0f;
        dots(k, q, h) += key(feature, k, h) * query(feature, q, h);
        scores(k, q, h) = dots(k, q, h) * scale;
        highest(q, h) = Float(32).min();
        highest(q, h) = max(highest(q, h), scores(each, q, h));
        weights(k, q, h) = exp(scores(k, q, h) - highest(q, h));
        total(q, h) = 0.0f;
        total(q, h) += weights(each, q, h);
        mixed(c, q, h) = 0.0f;
        mixed(c, q, h) += value(c, each, h) * weights(each, q, h);
        output(c, q, h) = mixed(c, q, h) / total(q, h);

        for (auto *input : {&query, &key, &value}) input->dim(0).set_bounds(0, features).dim(1).set_stride(features);
        output.dim(0).set_bounds(0, features).dim(1).set_stride(features);
    }

    /// Gives `result` patches, and keeps one patch of its sums in registers while their steps run.
    void multiply(Func result, Func sums, const Var &column, const RDom &step, int lanes, int vectors, int rows) {
        result.tile(column, q, ci, qi, vectors * lanes, rows).vectorize(ci, lanes).unroll(ci).unroll(qi);
        sums.vectorize(column, lanes).unroll(column).unroll(q);
        sums.update().reorder(column, q, step).vectorize(column, lanes).unroll(column).unroll(q).unroll(step, 4);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        Func turned = key.in().compute_root().reorder_storage(_1, _0, _2).reorder(_1, _0);
        if (get_target().has_gpu_feature()) {
            turned.gpu_tile(_1, _0, tc, tq, 32, 8).gpu_blocks(_2);
            multiply(scores, dots, k, feature, 4, 1, 8);
            scores.compute_root().gpu_tile(k, q, tc, tq, 32, 4).gpu_blocks(h);
            dots.compute_at(scores, tc);

            const RVar step("step"), thread("thread");
            weights.compute_root().split(k, k, tc, 32).reorder(k, tc).gpu_threads(tc).gpu_tile(q, tq, 4).gpu_blocks(h);
            weights.unroll(k, 8);
            Func parts = highest.update().split(each, step, thread, 32).rfactor(thread, tc);
            parts.in().compute_at(weights, q).reorder(tc, q).gpu_threads(tc, q);
            parts.update().unroll(step, 8);
            highest.compute_at(weights, tc).update().unroll(thread);

            multiply(output, mixed, c, each, 4, 1, 2);
            output.gpu_tile(c, q, tc, tq, 16, 4).gpu_blocks(h);
            mixed.compute_at(output, tc);
            total.compute_at(output, tc).unroll(q).update().reorder(q, each).unroll(q).unroll(each, 4);
            return;
        }
        const int lanes = natural_vector_size<float>(), vectors = lanes == 16 ? 4 : 2, rows = 6;
        turned.vectorize(_1, lanes).parallel(_2);
        multiply(output, mixed, c, each, lanes, vectors, rows);
        output.split(q, q, tq, 8).parallel(q).parallel(h);
        mixed.compute_at(output, c);
        multiply(scores, dots, k, feature, lanes, vectors, rows);
        scores.compute_at(output, q).reorder(q, k);
        dots.compute_at(scores, q);
        weights.compute_at(output, tq).vectorize(k, lanes);
        for (Func f : {highest, total}) f.compute_at(output, tq).update().atomic().vectorize(each, lanes);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto *query = static_cast<const float *>(inputs[0]), *key = static_cast<const float *>(inputs[1]),
               *value = static_cast<const float *>(inputs[2]);
    const size_t head_size = size_t{features} * setting.output.extents[1];
    std::vector<double> output(head_size * setting.output.extents[2]);
    for (size_t row = 0; row < output.size(); row += features) {
        const size_t head = row - row % head_size;
        double total = 0;
        for (size_t other = head; other < head + head_size; other += features) {
            double dot = 0;
            for (size_t i = 0; i < features; i++) dot += double{key[other + i]} * query[row + i];
            const double weight = std::exp(dot * scale);
            total += weight;
            for (size_t i = 0; i < features; i++) output[row + i] += weight * value[other + i];
        }
        for (size_t i = 0; i < features; i++) output[row + i] /= total;
    }
    return table(std::move(output));
}

Setting sized(int heads, int length) {
    const Shape shape{Float(32), {features, length, std::min(heads, most_heads)}, 2, 1, true};
    return {{shape, shape, shape}, shape};
}

} // namespace

Workload attention() {
    Workload app = image_app("attention", sized, most_heads, 1024, reference, {1e-4});
    app.emulated_sizes = {{1, 1}, {2, 19}};
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Attention, attention)
