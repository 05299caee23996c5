"""Pickled Callables."""

import pickle

import heddle as hl
import numpy as np
import pytest
from heddle._transport import restore_callable

WORKER = """
import pickle, sys, numpy as np
compiled = pickle.load(open(sys.argv[1], "rb"))
compiled = pickle.loads(pickle.dumps(compiled))
for source in np.arange(40, dtype=np.uint8), np.arange(40, dtype=np.uint8)[::-13]:
    output = np.empty(len(source), np.int64)
    compiled(source, 2, output)
    print(np.array_equal(output, source.astype(int) ** 2 + 2))
"""


def test_it_runs_in_another_process_with_its_buffers_and_on_any_shape(python, tmp_path):
    x, image, bias = hl.Var(), hl.ImageParam(hl.UInt(8), 1), hl.Param(hl.Int(32))
    squares = hl.Buffer(np.arange(256) ** 2)
    f = hl.lambda_func(x, squares[hl.i32(image[x])] + bias).vectorize(x, 16).parallel(x)
    (tmp_path / "f").write_bytes(pickle.dumps(f.compile_to_callable([image, bias])))
    assert python("-c", WORKER, tmp_path / "f").split() == ["True", "True"]


def test_another_version_and_damage_are_refused(scale):
    release, checksum, parts = scale.__reduce__()[1]
    with pytest.raises(hl.HeddleError, match=f"by Heddle 9.9.9, and this is Heddle {hl.__version__}"):
        restore_callable("9.9.9", b"another layout")
    with pytest.raises(hl.HeddleError, match="damaged"):
        restore_callable(release, checksum, parts[:-9] + b"?" + parts[-8:])


def test_a_processor_that_lacks_a_feature_is_refused(scale):
    parts = list(scale._parts())
    parts[6] += ",+time-travel"
    with pytest.raises(hl.HeddleError, match="time-travel, which this one lacks"):
        hl.Callable._from_parts(*parts)


def test_what_cannot_travel_says_so(make_scale):
    with pytest.raises(hl.HeddleError, match="emulated"):
        pickle.dumps(make_scale("host-cuda-emulate"))
    with pytest.raises(TypeError, match="compile_to_callable"):
        pickle.dumps(hl.Func())
