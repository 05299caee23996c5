"""Calls everything with arguments of every kind. Any exception will do, but for an internal error."""

import contextlib
import faulthandler
import io
import random
import re
import sys
import tempfile
import warnings

import heddle as hl
import numpy as np

ROUNDS, SEED = map(int, sys.argv[1:] or (40, 1))
# They change the process or the object's class, or have no end.
LEFT_OUT = {
    "main",
    "__class__",
    "__init_subclass__",
    "__subclasshook__",
    "__setattr__",
    "__delattr__",
    "__new__",
    "__dir__",
}
ALIASES = {
    "ExprLike": "_Operand int float",
    "TupleLike": "_Operand int float list",
    "LoopLike": "Var RVar RDom",
    "ArrayLike": "Buffer ndarray",
    "Sequence": "list",
}


def specimens():
    x, y, r = hl.Var("x"), hl.Var("y"), hl.RDom([(0, 3), (0, 2)])
    image, param = hl.ImageParam(hl.UInt(8), 2), hl.Param(hl.Int(32))
    f, pair = hl.lambda_func(x, y, image[x, y] + param), hl.Func()
    pair[x] = (x, 1.0)
    pair[x] += (r.x, 1.0)
    buffer, query = hl.Buffer(np.zeros((3, 4), np.uint8)), hl.Buffer.make_bounds_query(hl.UInt(8), [2, 2])
    objects = [x, y, hl._, r, r.x, hl.RVar(), hl.RDom(), hl.Expr(), x + 1, x < y, hl.Expr("text"), f[x, y], pair[x]]
    objects += [
        pair[x][0],
        hl.Func()[x],
        hl.Func()[x] + 1,
        f,
        pair,
        hl.Func(),
        pair.update(),
        image,
        hl.ImageParam(),
        image.dim(0),
        param,
    ]
    objects += [
        f.output_buffer(),
        hl.OutputImageParam(),
        param.parameter(),
        image.parameter(),
        hl.ImageParam().parameter(),
        hl.Argument(),
    ]
    objects += [buffer, query, hl.Buffer(), hl.Buffer(hl.Float(32), []), hl.Buffer(hl.Bool(), [0]), buffer.dim(0)]
    objects += [
        hl.Pipeline(f),
        hl.Pipeline(),
        hl.LoopLevel(),
        hl.LoopLevel(f, x),
        hl.Range(),
        hl.Module("m", hl.Target()),
    ]
    objects += [
        hl.Type(),
        hl.UInt(8),
        hl.Int(3),
        hl.Float(8),
        hl.Int(200),
        hl.Int(32, 4),
        hl.Handle(),
        hl.Target(),
        hl.Target("host"),
        COMPILED,
    ]
    plain = [
        None,
        True,
        0,
        1,
        2,
        -1,
        40,
        2**31 - 1,
        -(2**31),
        2**70,
        0.5,
        float("nan"),
        "",
        "a\0\udc80",
        b"b",
        object(),
    ]
    plain += [
        [],
        [0],
        [1, 0],
        [-1, 2],
        [x, y],
        [f],
        [image, param],
        [(0, 2)],
        [(r.x, y)],
        [None],
        {},
        np.ones((2, 2), np.uint8),
        hl.Func.__new__(hl.Func),
    ]
    plain += [hl.TargetFeature.FeatureEnd, hl.TailStrategy.RoundUp, hl.DeviceAPI.None_, hl.MemoryType.Register]
    return objects, objects + plain


def attempt(function, arguments):
    try:
        function(*arguments)
    except hl.HeddleError as error:
        assert error.kind != "internal", f"{function} {arguments}: {error}"
    except Exception:
        pass


def suits(value, annotation):
    kinds = {kind.__name__ for kind in type(value).__mro__}
    kinds |= {alias for alias, members in ALIASES.items() if kinds & set(members.split())}
    return bool(kinds & set(re.findall(r"\w+", annotation.partition("[")[0])))


def argument_pools(function, values):
    """For each signature, the values to draw each argument from: mostly those of its annotation."""
    lines = [line.rpartition(") ->")[0] for line in (function.__doc__ or "").splitlines() if ") ->" in line]
    signatures = [re.split(r"\w+: ", line)[1:] for line in lines] or [[""] * count for count in range(4)]
    return [[[each for each in values if suits(each, kind)] * 40 + values for kind in kinds] for kinds in signatures]


faulthandler.enable()
warnings.simplefilter("ignore")
COMPILED = hl.lambda_func(hl.Var(), hl.Var(), hl.u8(1)).compile_to_callable([])
choose, count = random.Random(SEED), 0
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
    for position in range(-1, len(specimens()[0])):
        for name in sorted(set(dir(specimens()[0][position] if position >= 0 else hl)) - LEFT_OUT):
            objects, values = specimens()
            with contextlib.suppress(hl.HeddleError, AttributeError):
                function = getattr(objects[position] if position >= 0 else hl, name)
                is_private = name.startswith("_") and not name.startswith("__")
                signatures = argument_pools(function, values) if callable(function) and not is_private else []
                for pools in choose.choices(signatures, k=ROUNDS) if signatures else []:
                    attempt(function, [choose.choice(pool) for pool in pools[: choose.choice([1, 2, 4, 99, 99])]])
                    count += 1
print(count, "calls survived")
