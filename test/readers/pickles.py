"""libFuzzer, through Atheris, damages a pickled Callable. It must be refused, or be whole."""

import sys

import atheris
import heddle as hl
import numpy as np

x = hl.Var()
restore, (release, *good) = hl.lambda_func(x, x * 3).compile_to_callable([], "host").__reduce__()


@atheris.instrument_func
def damage(data):
    source = atheris.FuzzedDataProvider(data)
    parts = [release.encode(), *good]
    which = source.ConsumeIntInRange(0, len(parts) - 1)
    start = source.ConsumeIntInRange(0, len(parts[which]))
    end = start + source.ConsumeIntInRange(0, 255)
    parts[which] = parts[which][:start] + source.ConsumeBytes(len(data)) + parts[which][end:]
    try:
        run = restore(parts[0].decode(errors="replace"), *parts[1:])
    except hl.HeddleError as error:
        assert error.kind == "file"
        return
    result = np.zeros(3, np.int32)
    run(result)
    assert list(result) == [0, 3, 6]


atheris.Setup(sys.argv, damage)
atheris.Fuzz()
