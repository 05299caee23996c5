"""Arrays in and out, on the CPU."""

import array
import gc
import io
import pickle
import weakref

import heddle as hl
import imageio.v3
import numpy as np
import pytest

GRID = np.arange(12 * 20, dtype=np.int32).reshape(12, 20)
VIEWS = {
    "whole": lambda a: a,
    "sliced": lambda a: a[2:9, 3:],
    "stepped": lambda a: a[::3, 1::2],
    "transposed": lambda a: a.T,
    "reversed": lambda a: a[::-1, ::-1],
    "column": lambda a: a[:, 4:5],
    "empty": lambda a: a[:0],
}
DTYPES = [
    "bool",
    "int8",
    "uint8",
    "int16",
    "uint16",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float16",
    "float32",
    "float64",
]


class OnlyDLPack:
    def __init__(self, held):
        self.held = held

    def __dlpack__(self, **options):
        return self.held.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.held.__dlpack_device__()


class OldDLPack(OnlyDLPack):
    def __dlpack__(self, stream=None):
        return self.held.__dlpack__()


@pytest.mark.parametrize("protocol", [lambda a: a, memoryview, OnlyDLPack, OldDLPack, hl.Buffer])
@pytest.mark.parametrize("view", VIEWS)
def test_any_strides_go_in_and_out(scale, protocol, view):
    target, expected = np.full_like(GRID, -1), np.full_like(GRID, -1)
    scale(protocol(VIEWS[view](GRID)), 3, protocol(VIEWS[view](target)))
    VIEWS[view](expected)[...] = VIEWS[view](GRID) * 3
    assert np.array_equal(target, expected)


@pytest.mark.parametrize("export", [np.asarray, np.from_dlpack])
@pytest.mark.parametrize("dtype", DTYPES)
def test_a_round_trip_shares_memory_and_reverses_the_axes(export, dtype):
    original = (GRID % 100).astype(dtype)[::-2, 1::3]
    buffer = hl.Buffer(OnlyDLPack(original))
    assert (buffer.height(), buffer.width()) == original.shape
    assert buffer[2, 1] == original[1, 2]
    back = export(buffer)
    assert (back.dtype, back.strides, back.ctypes.data) == (original.dtype, original.strides, original.ctypes.data)


def test_other_exporters_of_the_buffer_protocol():
    assert hl.Buffer(b"abc")[1] == ord("b")
    assert hl.Buffer(array.array("d", [1.5]))[0] == 1.5
    assert hl.Buffer(np.array(7, np.int16))[()] == 7
    assert bytes(hl.Buffer(np.frombuffer(b"abcd", np.uint8)[::2])) == b"ac"
    with pytest.raises(BufferError, match="contiguous"):
        io.BytesIO().write(hl.Buffer(GRID.T))


def test_read_only_arrays_are_read_and_never_written(scale):
    frozen, output = np.broadcast_to(np.int32(2), (3, 9)), np.empty((3, 9), np.int32)
    scale(frozen, 4, output)
    assert (output == 8).all()
    buffer = hl.Buffer(frozen).cropped(0, 1, 4)
    assert not np.asarray(buffer).flags.writeable and not np.from_dlpack(buffer).flags.writeable
    fill = hl.lambda_func(hl.Var(), hl.Var(), 1)
    for write in (
        lambda: scale(output, 1, frozen),
        lambda: scale(output, 1, OnlyDLPack(frozen)),
        lambda: scale(output, 1, buffer),
        lambda: fill.realize(frozen),
        lambda: buffer.fill(0),
        lambda: buffer.copy_from(output),
        lambda: buffer.__setitem__((1, 0), 0),
    ):
        with pytest.raises(hl.HeddleError, match="read-only"):
            write()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (GRID.astype(np.float64), "must be a 2-dimensional buffer of int32, but is a 2-dimensional buffer of float64"),
        (GRID[0], "but is a 1-dimensional buffer of int32"),
        (hl.Buffer(GRID.astype(np.uint8)), "must have type int32, but has type uint8"),
        (GRID[:, :5], r"needs \[0, 19\], but it has \[0, 4\]"),
        (GRID.astype(">i4"), "byte order"),
        (GRID.astype(complex), "format"),
        (GRID.astype(object), "format"),
        (GRID.astype("datetime64[s]"), "cannot be shared"),
        (np.zeros((12, 20), "i4,i1")["f0"], "no whole number of elements"),
        (np.zeros(961, np.uint8)[1:].view(np.int32).reshape(12, 20), "not aligned"),
        (np.broadcast_to(np.int32(0), (1, 2**31)), "limit is 2147483647"),
        (GRID.tolist(), "must be a Buffer or an array, but is list"),
        (None, "but is NoneType"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_array_is_named(scale, given, message):
    output = np.zeros_like(GRID)
    with pytest.raises(hl.HeddleError, match=f'"image.*{message}'.replace(".*", "(?s:.*)")):
        scale(given, 1, output)
    assert not output.any()


def test_an_output_whose_elements_share_memory_is_refused(scale):
    repeated = np.lib.stride_tricks.as_strided(np.zeros(20, np.int32), (12, 20), (0, 4))
    with pytest.raises(hl.HeddleError, match="broadcast"):
        scale(GRID, 1, repeated)


@pytest.mark.parametrize(
    "hold",
    [
        hl.Buffer,
        lambda a: hl.Buffer(OnlyDLPack(a)).sliced(0, 1),
        lambda a: np.from_dlpack(hl.Buffer(a)),
        lambda a: hl.Buffer(a).__dlpack__(),
        lambda a: memoryview(hl.Buffer(a)),
        lambda a: hl.Func(hl.Buffer(a)),
        lambda a: hl.Func(hl.Buffer(a)).compile_to_callable([]),
        lambda a: (image := hl.ImageParam(hl.Int(32), 2), image.set(a)),
    ],
)
def test_an_array_lives_exactly_as_long_as_what_uses_it(hold):
    original = GRID.copy()
    alive, holder = weakref.ref(original), hold(original)
    del original
    gc.collect()
    assert alive() is not None
    del holder
    gc.collect()
    assert alive() is None


def test_an_export_outlives_its_buffers_memory():
    buffer = hl.Buffer(hl.Int(32), [1 << 20])
    buffer.fill(5)
    view = np.asarray(buffer)
    buffer.deallocate()
    assert view.sum() == 5 << 20
    with pytest.raises(BufferError, match="no memory"):
        memoryview(buffer)


def test_host_arrays_follow_a_gpu_pipeline(make_scale):
    scale, source, output = make_scale("host-cuda-emulate"), GRID.copy(), np.empty_like(GRID)
    for _ in range(2):
        source += 1
        scale(source, 2, output)
        assert np.array_equal(output, source * 2)

    image, (x, y, xi) = hl.ImageParam(hl.Int(32), 2), hl.vars("x y xi")
    negated = hl.lambda_func(x, y, -image[x, y]).gpu_tile(x, xi, 4)
    image.set(source)
    for _ in range(2):
        source += 1
        negated.realize(output, "host-cuda-emulate")
        assert np.array_equal(output, -source)


def test_a_buffer_pickles_with_its_mins():
    buffer = hl.Buffer(hl.BFloat(16), [3, 2], "halves")
    buffer.set_min([-1, 4])
    buffer.fill(1.5)
    copy = pickle.loads(pickle.dumps(buffer.transposed(0, 1)))
    assert (copy.type(), copy.left(), copy.top(), copy[5, 1]) == (hl.BFloat(16), 4, -1, 1.5)


def test_a_buffer_shows_as_a_picture():
    colour = (np.arange(6 * 7 * 3) % 256).astype(np.uint8).reshape(6, 7, 3)
    for same in colour, colour.transpose(2, 0, 1), colour / 255, colour.astype(np.uint16) * 257:
        assert np.array_equal(imageio.v3.imread(hl.Buffer(same)._repr_png_()), colour)
    assert imageio.v3.imread(hl.Buffer(GRID)._repr_png_())[[0, -1], [0, -1]].tolist() == [0, 255]
    assert hl.Buffer(GRID[0])._repr_png_() is None


def test_jax_arrays_go_in_and_out(scale):
    jax = pytest.importorskip("jax")
    source = jax.device_put(GRID, jax.devices("cpu")[0])
    assert np.asarray(hl.Buffer(source)).ctypes.data == source.unsafe_buffer_pointer()
    output = hl.Buffer(hl.Int(32), [20, 12])
    scale(source, 2, output)
    result = jax.dlpack.from_dlpack(output)
    assert result.unsafe_buffer_pointer() == np.asarray(output).ctypes.data
    assert np.array_equal(result, GRID * 2)
    with pytest.raises(hl.HeddleError, match="read-only"):
        scale(GRID, 2, source)
