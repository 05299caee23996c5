import os
import signal
import time

import heddle as hl
import numpy as np
import pytest

da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")
hd = pytest.importorskip("heddle.dask")

x, y, c, yi = hl.vars("x y c yi")
PIXELS = np.random.default_rng(1).random((203, 317), np.float32)
CHUNKED = da.from_array(PIXELS, chunks=(50, 64))


def stencils(image, extend=hl.BoundaryConditions.repeat_edge):
    f = extend(image)
    for reach in 1, 2, 4:
        g = hl.Func()
        g[x, y] = f[x - reach, y] * 0.3 + f[x, y + reach] * 0.4 + f[x + reach, y - reach] * 0.3
        f = g.compute_root().vectorize(x, 16)
    return f.split(y, y, yi, 8).parallel(y)


def resize(image):
    """To whatever size is asked for."""
    edged, f = hl.BoundaryConditions.repeat_edge(image), hl.Func()
    width, height = hl.Param(hl.Int(32), "width"), hl.Param(hl.Int(32), "height")
    u, v = (x + 0.5) * image.width() / width - 0.5, (y + 0.5) * image.height() / height - 0.5
    left, top = hl.i32(hl.floor(u)), hl.i32(hl.floor(v))
    rows = [hl.lerp(edged[left, top + i], edged[left + 1, top + i], u - left) for i in (0, 1)]
    f[x, y] = hl.lerp(rows[0], rows[1], v - top)
    return f.vectorize(x, 8), width, height


def equal(lazy, expected):
    return np.array_equal(lazy.compute(), expected)


def whole(func, values, shape):
    for parameter, value in values.items():
        parameter.set(np.asarray(value) if isinstance(parameter, hl.ImageParam) else value)
    return np.asarray(func.realize(shape[::-1]))


@pytest.fixture
def image():
    return hl.ImageParam(hl.Float(32), 2, "image")


@pytest.mark.parametrize(
    "condition", ["repeat_edge", "mirror_image", "mirror_interior", "constant_exterior", "repeat_image"]
)
def test_boundaries_are_those_of_the_whole_image(image, condition):
    extend = getattr(hl.BoundaryConditions, condition)
    f = stencils(image, (lambda f: extend(f, 9)) if condition == "constant_exterior" else extend)
    result = hd.apply(f, {image: CHUNKED}, allow_whole_input=condition == "repeat_image")
    assert result.chunks == CHUNKED.chunks
    assert equal(result, whole(f, {image: PIXELS}, PIXELS.shape))
    middle = result.dask.cull({(result.name, 2, 2)})
    assert sum(key[0] == CHUNKED.name for key in middle) == (25 if condition == "repeat_image" else 9)


@pytest.mark.parametrize("shape", [(77, 100), (450, 701)])
def test_resampling_refers_to_the_whole_image(image, shape):
    f, width, height = resize(image)
    values = {image: CHUNKED, width: shape[1], height: shape[0]}
    assert equal(hd.apply(f, values, shape=shape, chunks=37), whole(f, values, shape))


def test_tuples_tables_constraints_and_outputs_that_grow():
    image, table = hl.ImageParam(hl.UInt(8), 3, "image"), hl.ImageParam(hl.Int(64), 1, "table")
    image.dim(0).set_bounds(0, 3).dim(1).set_min(0).set_stride(3)
    f = hl.Func()
    f[c, x, y] = (table[hl.i32(image[2 - c, x, y])], image.height() - x)
    f.bound(c, 0, 3).unroll(c).align_bounds(x, 4)
    pixels, squares = (PIXELS[:40, :96] * 255).astype(np.uint8).reshape(40, 32, 3), np.arange(256) ** 2
    values, columns = hd.apply(f, {image: da.from_array(pixels, chunks=(11, 7, 2)), table: squares})
    assert equal(values, squares[pixels[..., ::-1]])
    assert equal(columns[0, :, 0], 32 - np.arange(32))
    with pytest.raises(hl.HeddleError, match="extent 4 in dimension 0, but must have 3"):
        hd.apply(f, {image: da.zeros((8, 8, 4), dtype=np.uint8, chunks=2), table: squares}, shape=(8, 8, 3))[
            0
        ].compute()


def test_a_chunk_that_needs_everything_says_so(image):
    r = hl.RDom(image)
    f = hl.lambda_func(x, y, image[x, y] / hl.maximum(image[r.x, r.y]))
    with pytest.raises(hl.HeddleError, match='needs the whole of "image'):
        hd.apply(f, {image: CHUNKED})
    small = PIXELS[:6, :6]
    assert equal(hd.apply(f, {image: da.from_array(small, chunks=3)}, allow_whole_input=True), small / small.max())


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (CHUNKED, {}, r"needs \"image.*at \[0:50, -1:63\], but it is \[0:203, 0:317\]"),
        (CHUNKED.astype(float), {}, "must have 2 axes of float32, but has 2 of float64"),
        (CHUNKED[0], {}, "but has 1 of float32"),
        (CHUNKED[CHUNKED[:, 0] > 0.5], {}, "compute_chunk_sizes"),
        (CHUNKED, {"shape": (5,)}, "has 2 axes"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(image, given, options, message):
    with pytest.raises(hl.HeddleError, match=message):
        hd.apply(hl.lambda_func(x, y, image[x - 1, y]), {image: given}, **options)


def test_a_cluster_is_exact_when_a_worker_is_killed(image, tmp_path, capsys):
    marker = tmp_path / "killed"

    def die_once(block, block_id=None):
        if block_id == (2, 2) and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.01)
        return block

    CHUNKED.to_zarr(tmp_path / "in.zarr")
    second = hl.ImageParam(hl.Float(32), 2, "second")
    blurred, (resized, width, height) = stencils(image), resize(second)
    middle = hd.apply(blurred, {image: da.from_zarr(tmp_path / "in.zarr")}).map_blocks(die_once, meta=CHUNKED._meta)
    result = hd.apply(resized, {second: middle, width: 500, height: 130}, shape=(130, 500))
    with distributed.Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
        hd.to_zarr(result, tmp_path / "out.zarr")
    assert marker.exists() and "100%" in capsys.readouterr().out
    expected = whole(
        resized, {second: whole(blurred, {image: PIXELS}, PIXELS.shape), width: 500, height: 130}, (130, 500)
    )
    assert equal(da.from_zarr(tmp_path / "out.zarr"), expected)
