// A kernel so small that its time is the cost of a call: it adds one to each of a few floats.
#include "kernels/sweep.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int threads = 32;

struct Launch {
    ImageParam input{Float(32), 1, "input"};
    Func output{"incremented"};
    Var x{"x"}, thread{"thread"};

    Launch() { output(x) = input(x) + 1.0f; }

    Program tiled() {
        output.gpu_tile(x, thread, threads);
        return {{input}, output};
    }
};

Expected reference(const Setting &, const std::vector<const void *> &inputs) {
    return [input = static_cast<const float *>(inputs[0])](size_t i) { return input[i] + 1.0f; };
}

Setting sized(int width, int height) {
    Shape array{Float(32), {width * height}};
    return {{array}, array};
}

} // namespace

Workload launch() {
    Setting cuda = sized(threads, 1);
    cuda.peers = {"driver"};
    cuda.variants = {variant("warp", &Launch::tiled)};
    return {"launch", {}, cuda, sized, reference};
}

} // namespace apps
