"""Arrays on a GPU: CuPy's and JAX's on a real one, and the order of the driver's calls on a mock."""

import os
from pathlib import Path

import heddle as hl
import numpy as np
import pytest

needs_gpu = pytest.mark.skipif(not hl.host_supports_target_device("host-cuda"), reason="no CUDA device")


def test_streams_are_chosen_and_ordered(python):
    folder = os.environ.get("HEDDLE_MOCK_CUDA")
    if not folder:
        pytest.skip("the mock driver needs the CUDA toolkit's header")
    assert python(Path(__file__).with_name("mock_streams.py"), LD_LIBRARY_PATH=folder) == "done\n"


@needs_gpu
def test_cupy_arrays_keep_their_pointers_on_a_side_stream(make_scale):
    cupy = pytest.importorskip("cupy")
    scale = make_scale("host-cuda")
    with cupy.cuda.Stream(non_blocking=True):
        source, output = cupy.zeros((2, 4096, 4096), cupy.int32)
        for _ in range(200):
            source += 1
        scale(source[::-1], 2, output)
        assert (output == 400).all()
        for export in cupy.asarray, cupy.from_dlpack:
            assert export(hl.Buffer(output)).data.ptr == output.data.ptr


@needs_gpu
def test_a_result_stays_on_the_gpu_for_jax():
    jax = pytest.importorskip("jax")
    image, (x, xi) = hl.ImageParam(hl.Float(32), 1), hl.vars("x xi")
    image.set(jax.numpy.arange(1000.0) + 1)
    result = hl.lambda_func(x, image[x] * 2).gpu_tile(x, xi, 64).realize([1000], "host-cuda")
    assert result.device_dirty()
    taken = jax.dlpack.from_dlpack(result)
    assert taken.unsafe_buffer_pointer() == result.__cuda_array_interface__["data"][0]
    assert np.array_equal(taken, np.arange(1, 1001) * 2)
