"""Typical mistakes. Each message must give the line that is marked, then the cause, and on a later line the remedy."""

import inspect

import heddle as hl
import numpy as np
import pytest

x, y = hl.vars("x y")


def free_var():
    hl.Func()[x] = x + y  # blamed


def float_coordinate():
    hl.lambda_func(x, x)[x / 2.0] + 1  # blamed


def unknown_loop():
    f = hl.Func()
    f[x] = x
    f.parallel(y)  # blamed


def late_schedule_error():
    f = hl.Func()
    f[x] = x
    f.vectorize(x)  # blamed
    f.realize([4])


def out_of_bounds():
    image = hl.ImageParam(hl.UInt(8), 1, "image")  # blamed
    f = hl.Func("f")
    f[x] = image[x + 1]
    image.set(hl.Buffer(np.zeros(4, np.uint8)))
    f.realize([4])


def float64_array():
    image = hl.ImageParam(hl.Float(32), 1, "image")
    image.set(hl.Buffer(np.zeros(4)))  # blamed


def lost_counts():
    r, bins = hl.RDom([(0, 8)]), hl.Func("bins")
    bins[x] = 0
    bins[r.x / 4] += 1  # blamed
    bins.update().allow_race_conditions().vectorize(r.x, 4)
    hl.check_schedule(bins, [2])


@pytest.mark.parametrize(
    ("mistake", "cause", "remedy"),
    [
        (free_var, "Var y", "Add it as a dimension"),
        (float_coordinate, "float32", "cast"),
        (unknown_loop, "y", "x"),
        (late_schedule_error, "extent", "vectorize(x, "),
        (out_of_bounds, "needs [1, 4]", "repeat_edge"),
        (float64_array, "float64", "of its own type"),
        (lost_counts, "bins(0) is 1, but its definition gives 4", "allow_race_conditions"),
    ],
)
def test_the_message_has_the_line_the_cause_and_a_remedy(mistake, cause, remedy):
    lines, first = inspect.getsourcelines(mistake)
    line = first + next(i for i, text in enumerate(lines) if "# blamed" in text)
    with pytest.raises(hl.HeddleError) as raised:
        mistake()
    said, _, advice = str(raised.value).partition("\n")
    assert said.startswith(f"{__file__}:{line}: ")
    assert cause in said
    assert remedy in advice
