// Brings each row of a float16 matrix to a mean of 0 and a variance of 1, computing in float, and then applies a gain
// and a bias for each column. The rows' length is fixed, as it is in a model.
#include "common/parallel.h"
#include "kernels/sweep.h"

#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr int length = 4096, lanes = 8;
constexpr float epsilon = 1e-5f;

struct LayerNorm {
    ImageParam input{Float(16), 2, "input"}, gain{Float(16), 1, "gain"}, bias{Float(16), 1, "bias"};
    Func value{"value"}, total{"total"}, centred{"centred"}, squares{"squares"}, scale{"scale"}, output{"normalized"};
    Var x{"x"}, y{"y"};
    RDom r{0, length, "r"};

    LayerNorm() {
        value(x, y) = cast<float>(input(x, y));
        total(y) = 0.0f;
        total(y) += value(r, y);
        centred(x, y) = value(x, y) - total(y) * (1.0f / length);
        squares(y) = 0.0f;
        squares(y) += centred(r, y) * centred(r, y);
        scale(y) = 1.0f / sqrt(squares(y) * (1.0f / length) + epsilon);
        output(x, y) = cast(Float(16), centred(x, y) * scale(y) * cast<float>(gain(x)) + cast<float>(bias(x)));
        for (const ImageParam &array : {input, gain, bias}) array.dim(0).set_bounds(0, length);
        output.output_buffer().dim(0).set_bounds(0, length);
    }

    static Sweep whole_row(int threads) { return {lanes, threads, length / (lanes * threads)}; }

    /// A block sweeps its row three times, and finds it in the cache after the first.
    Program reloading(int threads) {
        whole_row(threads).apply(output, x).gpu_blocks(y);
        for (Func each : {total, squares, scale}) each.compute_at(output, y).store_in(MemoryType::Register);
        for (Func reduction : {total, squares}) whole_row(threads).apply(reduction.update(), r.x);
        return {{input, gain, bias}, output};
    }

    /// The row stays in the registers of the block's threads.
    Program in_registers(int threads) {
        whole_row(threads).apply(value.compute_at(output, y).store_in(MemoryType::Register), x);
        return reloading(threads);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    auto at = [=](int array, size_t i) { return double(static_cast<const float16_t *>(inputs[array])[i]); };
    std::vector<double> means(setting.output.extents[1]), variances(means.size());
    in_parallel(means.size(), 64, [&](size_t begin, size_t end) {
        for (size_t i = begin * length; i < end * length; i++) means[i / length] += at(0, i) / length;
        for (size_t i = begin * length; i < end * length; i++)
            variances[i / length] += std::pow(at(0, i) - means[i / length], 2) / length;
    });
    return [=](size_t i) {
        size_t x = i % length, y = i / length;
        return (at(0, i) - means[y]) / std::sqrt(variances[y] + epsilon) * at(1, x) + at(2, x);
    };
}

Setting sized(int, int height) {
    Shape matrix{Float(16), {length, height}}, row{Float(16), {length}};
    return {{matrix, row, row}, matrix};
}

} // namespace

Workload layer_norm() {
    Setting cuda = sized(length, 16384);
    cuda.peers = {"torch.compile", "copy"};
    cuda.variants = {
        variant("registers256", &LayerNorm::in_registers, 256), variant("registers128", &LayerNorm::in_registers, 128),
        variant("registers512", &LayerNorm::in_registers, 512), variant("registers64", &LayerNorm::in_registers, 64),
        variant("reloading256", &LayerNorm::reloading, 256),
    };
    return {"layer_norm", {}, cuda, sized, reference, {1e-3}};
}

} // namespace apps
