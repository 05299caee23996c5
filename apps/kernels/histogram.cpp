// How often each value occurs in an array of bytes.
#include "kernels/sweep.h"

#include <cstdint>

namespace apps {

namespace {

using namespace Halide;

constexpr int bins = 256, lanes = 16, banks = 32;

struct Histogram {
    ImageParam input{UInt(8), 1, "input"};
    Func counts{"counts"};
    Var bin{"bin"}, part{"part"}, thread{"thread"};

    Histogram() {
        start_at_zero(input);
        counts(bin) = 0;
        counts.bound(bin, 0, bins).gpu_tile(bin, thread, bins);
    }

    /// Each block counts `passes` sweeps in shared memory, and adds its counts to the totals.
    Program per_block(int threads, int steps, int passes) {
        RDom r(0, input.width(), "r");
        counts(cast<int>(input(r))) += 1;

        Sweep sweep{lanes, threads, steps};
        RVar block("block"), pass("pass");
        Func partial = counts.update().split(r, block, pass, sweep.points() * passes).rfactor(block, part);
        counts.update().atomic().reorder(bin, block).gpu_blocks(block).gpu_threads(bin);
        partial.compute_at(counts, block).gpu_threads(bin);
        sweep.apply(partial.update().atomic(), pass);
        return {{input}, counts};
    }

    /// Likewise, with a copy of the counts in each bank of shared memory, so that a warp's lanes never collide.
    Program per_bank(int threads, int steps, int passes) {
        int points = lanes * threads * steps * passes;
        Expr parts = (input.width() + points - 1) / points;
        RDom r(0, lanes, 0, threads, 0, steps * passes, "r");
        Expr position = ((part * passes * steps + r.z) * threads + r.y) * lanes + r.x;
        r.where(position < input.width());
        Var bank("bank");
        Func partial("partial");
        partial(bank, bin, part) = 0;
        partial(r.y % banks, cast<int>(input(min(position, input.width() - 1))), part) += 1;
        // Each bin starts at another bank, for the same reason.
        RDom copy(0, banks, 0, parts, "copy");
        counts(bin) += partial((copy.x + bin) % banks, bin, copy.y);

        RVar pass("pass"), step("step");
        Var cell("cell");
        counts.update().atomic().reorder(copy.x, bin, copy.y).gpu_blocks(copy.y).gpu_threads(bin).vectorize(copy.x, 2);
        partial.compute_at(counts, copy.y).fuse(bank, bin, cell).split(cell, cell, thread, threads).gpu_threads(thread);
        partial.update().atomic().split(r.z, pass, step, steps).reorder(r.x, step, pass, r.y);
        partial.update().vectorize(r.x).unroll(step).gpu_threads(r.y);
        return {{input}, counts};
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto *input = static_cast<const uint8_t *>(inputs[0]);
    std::vector<double> counts(bins);
    for (int i = 0; i < setting.inputs[0].extents[0]; i++) counts[input[i]]++;
    return table(std::move(counts));
}

Setting sized(int width, int height) {
    return {{{UInt(8), {width * height}, bins}}, {Int(32), {bins}}};
}

} // namespace

Workload histogram() {
    Setting cuda = sized(1 << 14, 1 << 14);
    cuda.peers = {"cub"};
    cuda.variants = {
        variant("banks1024x2x8", &Histogram::per_bank, 1024, 2, 8),
        variant("banks512x4x8", &Histogram::per_bank, 512, 4, 8),
        variant("banks512x2x8", &Histogram::per_bank, 512, 2, 8),
        variant("banks512x4x16", &Histogram::per_bank, 512, 4, 16),
        variant("256x4x4", &Histogram::per_block, 256, 4, 4),
        variant("512x2x4", &Histogram::per_block, 512, 2, 4),
    };
    return {"histogram", {}, cuda, sized, reference};
}

} // namespace apps
