"""What the scripts for Halide do not show: errors, threads, and Python's own spellings."""

import inspect
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import heddle as hl
import numpy as np
import pytest

x, y, xi = hl.vars("x y xi")


def line():
    return f"{__file__}:{inspect.currentframe().f_back.f_lineno}:"


def test_an_error_names_the_users_line():
    f, g = hl.funcs("f g")
    for mistake, where in (
        (lambda: f.__setitem__(x, y), line()),
        (lambda: hl.u8(x) + 256, line()),
        (lambda: hl.select(x, 1, 2), line()),
        (lambda: hl.BoundaryConditions.repeat_edge(f, [(0, 1)]), line()),
        (lambda: hl.Target("pdp-11"), line()),
        (lambda: hl.sqrt(g[x]), line()),
    ):
        with pytest.raises(hl.HeddleError) as raised:
            mistake()
        assert str(raised.value).startswith(where)


def test_a_late_error_names_the_line_of_its_directive():
    f, g, other = (hl.Func(name) for name in ("f", "g", "other"))
    f[x], other[x] = x, x
    g[x] = f[x]
    _, where = f.compute_at(other, x), line()
    with pytest.raises(hl.HeddleError) as raised:
        g.realize([4])
    assert str(raised.value).startswith(where)
    assert pickle.loads(pickle.dumps(raised.value)).kind == "schedule"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f, a: f(a, 1), 'was not given "output'),
        (lambda f, a: f(a, 1, a, a), "takes 3 arguments, but was given 4"),
        (lambda f, a: f(a, 1, a, image=a), "twice"),
        (lambda f, a: f(a, 1, result=a), 'no argument "result"'),
        (lambda f, a: f(a, 1.5, a.copy()), "takes a scalar of int32, but was given 1.5"),
        (lambda f, a: f(a, 2**31, a.copy()), "but was given 2147483648"),
        (lambda f, a: f(a, "1", a.copy()), "but was given str"),
        (lambda f, a: f(a, 1, a.copy(), stream=5), "compiled for the CPU"),
        (lambda f, a: f(hl.Buffer(), 1, a), "is null"),
    ],
)
def test_a_wrong_call_is_explained(scale, call, message):
    with pytest.raises(hl.HeddleError, match=message):
        call(scale, np.zeros((2, 8), np.int32))


def test_compound_updates_of_tuples_and_of_their_elements():
    r, f = hl.RDom([(1, 4)]), hl.Func()
    f[x] *= (r + x, 2.0)
    f[x] -= (1, 1.0)
    f[x][1] += 0.5
    f[r] = (7, f[r][1])
    assert [np.asarray(each).tolist() for each in f.realize([5])] == [[23, 7, 7, 7, 7], [15.5] * 5]
    g = hl.Func()
    with pytest.raises(hl.HeddleError):
        g[x] = g[x + 1] + 1


def test_numpys_scalars_are_numbers():
    assert hl.evaluate(np.float32(1.5) * hl.Expr(np.int64(2)) + np.uint8(1)) == 4
    assert (np.int16(1) + hl.u8(x)).type() == hl.UInt(8)
    with pytest.raises(TypeError):
        x + np.ones(1)


def test_printing_goes_to_sys_stdout_from_any_thread(capsys):
    f = hl.lambda_func(x, hl.print(x, "seen")).parallel(x)
    f.realize([3])
    assert sorted(capsys.readouterr().out.splitlines()) == ["0 seen", "1 seen", "2 seen"]
    f.print_loop_nest()
    assert "parallel" in capsys.readouterr().out


def slow_func(stages, points):
    r, f = hl.RDom([(0, points)]), hl.Func()
    f[x] = hl.u32(x)
    for i in range(stages):
        f[x] = (f[x] * 3) ^ hl.u32(r + i)
    return f


def longest_pause(work):
    """This thread's longest wait while another works, as a fraction of that work."""
    worker, times = threading.Thread(target=work), [time.perf_counter()]
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        times.append(time.perf_counter())
    times.append(time.perf_counter())
    return np.diff(times).max() / (times[-1] - times[0])


def test_the_gil_is_released_while_compiling_and_running():
    assert longest_pause(slow_func(200, 8).compile_jit) < 0.5
    long = slow_func(1, 500_000_000)
    compiled = long.compile_to_callable([])
    assert longest_pause(lambda: long.realize([1])) < 0.5
    assert longest_pause(lambda: compiled(np.empty(1, np.uint32))) < 0.5


def test_threads_may_change_what_another_is_running():
    image, factor = hl.ImageParam(hl.Int(32), 1), hl.Param(hl.Int(32), 1)
    f = hl.lambda_func(x, image[x] * factor)
    image.set(np.ones(1 << 18, np.int32))

    def work(i):
        factor.set(i)
        image.set(np.full(1 << 18, i, np.int32))
        if i % 16 == 0:
            f.split(x, x, hl.Var(), 2)
        return np.ptp(np.asarray(f.realize([1 << 18])))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(64))) == {0}


def test_no_argument_crashes_the_interpreter(python):
    assert "calls survived" in python(Path(__file__).with_name("misuse.py"))
