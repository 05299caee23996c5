"""The peers `torch`, `torch.compile` and `cudnn`, checked and timed as measure.cpp does it for the others.

Each argument is WORKLOAD,PEER,EXTENT..., with the extents of the first input, innermost first. For each, this prints
the workload, the peer and the microseconds per call.
"""

import importlib
import itertools
import statistics
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

ROUNDS = 11
BATCH_US = 8_000
ROTATION_BYTES = 256 << 20

Tensor = Any

try:
    torch: Any = importlib.import_module("torch")
except ImportError:
    torch = None


@dataclass(frozen=True)
class Workload:
    inputs: Callable[[list[int]], list[Tensor]]
    function: Callable[..., Tensor]
    tolerance: float
    least_magnitude: float = 1


def uniform(shape: list[int]) -> Tensor:
    return torch.rand(shape, device="cuda")


def saxpy(scaled: Tensor, added: Tensor) -> Tensor:
    return torch.add(added, scaled, alpha=2.5)


def row_sum(matrix: Tensor) -> Tensor:
    return matrix.sum(dim=1)


def column_sum(matrix: Tensor) -> Tensor:
    return matrix.sum(dim=0)


def softmax(matrix: Tensor) -> Tensor:
    return torch.softmax(matrix, dim=1)


def layer_norm(matrix: Tensor, gain: Tensor, bias: Tensor) -> Tensor:
    return torch.nn.functional.layer_norm(matrix, gain.shape, gain, bias, eps=1e-5)


def convolution_inputs(shape: list[int]) -> list[Tensor]:
    features = shape[-1]
    filters = (uniform([features, 3, 3, features]) - 0.5) / 10
    return [each.half().permute(0, 3, 1, 2) for each in (uniform(shape), filters)]


def convolution(images: Tensor, filters: Tensor) -> Tensor:
    """Without the bias and the rectifier, which would be kernels of their own."""
    return torch.nn.functional.conv2d(images, filters)


WORKLOADS = {
    "scan": Workload(lambda shape: [uniform(shape)], lambda array: array.cumsum(0), 1e-3),
    "conv_half": Workload(convolution_inputs, convolution, 2e-3),
    "saxpy": Workload(lambda shape: [uniform(shape), uniform(shape)], saxpy, 1e-6),
    "row_sum": Workload(lambda shape: [uniform(shape)], row_sum, 1e-5),
    "column_sum": Workload(lambda shape: [uniform(shape)], column_sum, 1e-5),
    "softmax": Workload(lambda shape: [(8 * uniform(shape)).half()], softmax, 1e-3, 2**-14),
    "layer_norm": Workload(
        lambda shape: [uniform(each).half() for each in (shape, shape[1:], shape[1:])], layer_norm, 1e-3
    ),
}


def verify(workload: Workload, inputs: list[Tensor], output: Tensor) -> None:
    expected = workload.function(*(array.double() for array in inputs))
    allowed = workload.tolerance * expected.abs().clamp(min=workload.least_magnitude)
    if output.shape != expected.shape or not ((output.double() - expected).abs() <= allowed).all():
        raise ValueError("the output is wrong")


def median_us(function: Callable[..., Tensor], sets: list[list[Tensor]]) -> float:
    rotation = itertools.cycle(sets)

    def per_call(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            function(*next(rotation))
        torch.cuda.synchronize()
        return (time.perf_counter() - start) * 1e6 / calls

    def sample(calls: int) -> float:
        per_call(2)
        return per_call(calls)

    per_call(len(sets))
    calls = int(BATCH_US / per_call(2 * len(sets))) + 1
    return statistics.median(sample(calls) for _ in range(ROUNDS))


def replayed_us(function: Callable[..., Tensor], sets: list[list[Tensor]]) -> float:
    """From a graph, for a kernel so short that Python could not keep up with it."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        outputs = [function(*inputs) for inputs in sets]
    return median_us(graph.replay, [[]]) / len(outputs)


def measure(workload: Workload, peer: str, shape: list[int]) -> float:
    torch.backends.cudnn.benchmark = True
    function = torch.compile(workload.function, dynamic=False) if peer == "torch.compile" else workload.function
    first = workload.inputs(shape)
    output = function(*first)
    verify(workload, first, output)
    bytes_moved = sum(array.nbytes for array in [*first, output])
    timer = replayed_us if peer == "cudnn" else median_us
    return timer(function, [first, *(workload.inputs(shape) for _ in range(ROTATION_BYTES // bytes_moved))])


def main(jobs: list[str]) -> int:
    if torch is None or not torch.cuda.is_available():
        print("bench: the peers torch and torch.compile are skipped: python3 has no PyTorch for CUDA", file=sys.stderr)
        return 0
    status = 0
    for job in jobs:
        name, peer, *extents = job.split(",")
        try:
            microseconds = measure(WORKLOADS[name], peer, [int(each) for each in extents[::-1]])
            print(name, peer, microseconds, flush=True)
        except Exception:
            print(f"bench: {name}, {peer}: {traceback.format_exc(limit=-2)}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
