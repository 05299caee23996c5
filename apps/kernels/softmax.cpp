// The softmax of each row of a float16 matrix, computed in float. The rows' length is fixed, as it is in a model.
#include "common/parallel.h"
#include "kernels/sweep.h"

#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr int length = 4096, lanes = 8;

struct Softmax {
    ImageParam input{Float(16), 2, "input"};
    Func score{"score"}, peak{"peak"}, weight{"weight"}, total{"total"}, scale{"scale"}, output{"softmax"};
    Var x{"x"}, y{"y"};
    RDom r{0, length, "r"};

    Softmax() {
        score(x, y) = cast<float>(input(x, y));
        peak(y) = Float(32).min();
        peak(y) = max(peak(y), score(r, y));
        weight(x, y) = exp(score(x, y) - peak(y));
        total(y) = 0.0f;
        total(y) += weight(r, y);
        scale(y) = 1.0f / total(y);
        output(x, y) = cast(Float(16), weight(x, y) * scale(y));
        input.dim(0).set_bounds(0, length);
        output.output_buffer().dim(0).set_bounds(0, length);
    }

    static Sweep whole_row(int threads) { return {lanes, threads, length / (lanes * threads)}; }

    /// A block sweeps its row three times, and finds it in the cache after the first.
    Program reloading(int threads) {
        whole_row(threads).apply(output, x).gpu_blocks(y);
        for (Func value : {peak, total, scale}) value.compute_at(output, y).store_in(MemoryType::Register);
        for (Func reduction : {peak, total}) whole_row(threads).apply(reduction.update(), r.x);
        return {{input}, output};
    }

    /// The row, and then its exponentials, stay in the registers of the block's threads.
    Program in_registers(int threads) {
        for (Func row : {score, weight})
            whole_row(threads).apply(row.compute_at(output, y).store_in(MemoryType::Register), x);
        return reloading(threads);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto *input = static_cast<const float16_t *>(inputs[0]);
    // In double, these inputs are too small to overflow without the peak.
    auto weight = [=](size_t i) { return std::exp(static_cast<double>(input[i])); };
    std::vector<double> totals(setting.output.extents[1]);
    in_parallel(totals.size(), 64, [&](size_t begin, size_t end) {
        for (size_t i = begin * length; i < end * length; i++) totals[i / length] += weight(i);
    });
    return [=](size_t i) { return weight(i) / totals[i / length]; };
}

Setting sized(int, int height) {
    Shape matrix{Float(16), {length, height}, 8};
    return {{matrix}, matrix};
}

} // namespace

Workload softmax() {
    Setting cuda = sized(length, 16384);
    cuda.peers = {"torch.compile", "copy"};
    cuda.variants = {
        variant("registers256", &Softmax::in_registers, 256), variant("registers128", &Softmax::in_registers, 128),
        variant("registers512", &Softmax::in_registers, 512), variant("registers64", &Softmax::in_registers, 64),
        variant("reloading256", &Softmax::reloading, 256),
    };
    // Below its least normal value, a float16 has fewer digits.
    return {"softmax", {}, cuda, sized, reference, {1e-3, 0x1p-14}};
}

} // namespace apps
