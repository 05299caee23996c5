"""What one call of a tiny pipeline costs from Python, in microseconds; on a GPU, beside a Triton launch."""

import importlib.util
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import heddle as hl
import numpy as np

SIZE, CALLS, ROUNDS = 64, 2000, 25


def report(name: str, call: Callable[[], object], wait: Callable[[], object] = lambda: None) -> None:
    times = []
    for _ in range(ROUNDS):
        wait()
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        times.append((time.perf_counter() - start) / CALLS)
    print(f"{name:20} {1e6 * float(np.median(times)):6.2f}")


def compile_scale(target: str) -> hl.Callable:
    image, factor = hl.ImageParam(hl.Float(32), 1), hl.Param(hl.Float(32))
    x, lane = hl.vars("x lane")
    scaled = hl.lambda_func(x, image[x] * factor)
    scaled = scaled.gpu_tile(x, lane, SIZE) if "cuda" in target else scaled.vectorize(x, 16)
    return scaled.compile_to_callable([image, factor], target)


def on_gpu(torch: Any) -> None:
    import cupy
    import triton
    import triton.language as tl

    def kernel(source, factor, result):  # type: ignore[no-untyped-def]  # Triton would evaluate annotations.
        lanes = tl.arange(0, 64)
        tl.store(result + lanes, tl.load(source + lanes) * factor)

    scale, (source, result) = compile_scale("host-cuda"), torch.ones(2, SIZE, device="cuda")
    report("PyTorch, GPU", partial(scale, source, 2.0, result), torch.cuda.synchronize)
    report("CuPy", partial(scale, cupy.asarray(source), 2.0, cupy.asarray(result)), torch.cuda.synchronize)
    report("a Triton launch", partial(triton.jit(kernel)[(1,)], source, 2.0, result), torch.cuda.synchronize)


def main() -> None:
    scale, (source, result) = compile_scale("host"), np.ones((2, SIZE), np.float32)
    report("NumPy", partial(scale, source, 2.0, result))
    report("Buffers", partial(scale, hl.Buffer(source), 2.0, hl.Buffer(result)))
    if importlib.util.find_spec("torch"):
        import torch

        report("PyTorch, CPU", partial(scale, torch.from_numpy(source), 2.0, torch.from_numpy(result)))
        if torch.cuda.is_available():
            on_gpu(torch)


if __name__ == "__main__":
    main()
