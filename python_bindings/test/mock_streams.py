"""Runs with the mock driver, whose device memory is the host's and whose kernels do nothing."""

import ctypes

import heddle as hl
import numpy as np
import pytest

driver = ctypes.CDLL("libcuda.so.1")
ctypes.c_int.in_dll(driver, "mock_records").value = 1
log = (ctypes.c_char * 1024).in_dll(driver, "mock_log")


def queued(call):
    log.value = b""
    call()
    return log.value.decode().split()


class OnGpu:
    def __init__(self, stream, **changes):
        self.memory = np.arange(64, dtype=np.int32)
        self.__cuda_array_interface__ = self.memory.__array_interface__ | {"stream": stream} | changes


image, (x, xi) = hl.ImageParam(hl.Int(32), 1, "image"), hl.vars("x xi")
on_cpu = hl.lambda_func(x, image[x]).compile_to_callable([image], "host")
f = hl.lambda_func(x, image[x] + 1).gpu_tile(x, xi, 32)
run = f.compile_to_callable([image], "host-cuda")

assert queued(lambda: run(OnGpu(70), OnGpu(70))) == ["launch:70"]
assert queued(lambda: run(OnGpu(1), OnGpu(1))) == ["launch:0"]
joined = ["event:80", "wait:70", "launch:70", "event:70", "wait:80"]
assert queued(lambda: run(OnGpu(70), OnGpu(80))) == joined
assert queued(lambda: run(OnGpu(80), hl.Buffer(OnGpu(80)), stream=70)) == joined
assert queued(lambda: run(OnGpu(None), OnGpu(None))) == ["launch:0", "sync:0"]
assert queued(lambda: run(OnGpu(70), np.empty(64, np.int32)))[:3] == ["upload:70", "launch:70", "download:70"]

source = OnGpu(70)
image.set(source)
assert queued(lambda: f.realize([64], "host-cuda")) == ["launch:70", "sync_all:0"]  # The result is freed.
source.__cuda_array_interface__["stream"] = 90
result = f.realize([64], "host-cuda")
assert result.device_dirty() and result.__dlpack_device__() == (2, 0)
assert queued(lambda: result.__dlpack__(stream=90)) == []
assert queued(lambda: f.realize(OnGpu(90), "host-cuda")) == ["launch:90"]

wrapped = hl.Buffer(source)
assert wrapped.cropped(0, 2, 9).__cuda_array_interface__["data"] == (source.memory.ctypes.data + 8, False)
assert wrapped[5] == 5
source.memory[5] = -1
wrapped[6] = -2
assert (wrapped[5], source.memory[6]) == (-1, -2)

for call, message in (
    (lambda: on_cpu(source, np.empty(64, np.int32)), '"image" must be on the CPU, but is on cuda:0'),
    (lambda: on_cpu(wrapped, np.empty(64, np.int32)), "must be on the CPU"),
    (lambda: run(source, OnGpu(70, data=(8, True))), "read-only"),
    (lambda: run(OnGpu(70, mask=source), source), "mask"),
    (lambda: run(OnGpu(70, shape="wide"), source), "describes itself wrongly"),
    (lambda: run(OnGpu(70, strides=(4, 4)), source), "describes itself wrongly"),
    (lambda: run(OnGpu(70, typestr="<c8"), source), "format"),
    (lambda: run(source, OnGpu(70), stream="fast"), "no CUDA stream"),
):
    with pytest.raises(hl.HeddleError, match=message):
        call()
print("done")
