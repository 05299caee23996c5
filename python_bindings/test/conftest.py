import os
import subprocess
import sys

import heddle as hl
import pytest


@pytest.fixture
def python():
    """Runs a new interpreter, and gives what it printed."""

    def run(*arguments, status=0, **environment):
        done = subprocess.run(
            [sys.executable, "-B", *map(str, arguments)],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def make_scale():
    """Compiles `output = image * factor`, over two dimensions of int32."""

    def make(target="host"):
        image, factor = hl.ImageParam(hl.Int(32), 2, "image"), hl.Param(hl.Int(32), "factor")
        x, y, xi = hl.vars("x y xi")
        output = hl.Func("output")
        output[x, y] = image[x, y] * factor
        if hl.Target(target).has_gpu_feature():
            output.gpu_tile(x, xi, 32)
        else:
            output.vectorize(x, 8)
        return output.compile_to_callable([image, factor], target)

    return make


@pytest.fixture
def scale(make_scale):
    return make_scale()
