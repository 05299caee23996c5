import subprocess
from pathlib import Path

import heddle as hl
import numpy as np
import pytest

EXAMPLE = Path(__file__).parents[1] / "examples/brighten_generator.py"
CALLER = """
#include "brighten.h"
int main(void) {
    uint8_t in[2] = {10, 250}, out[2];
    halide_dimension_t shape[2] = {{0, 2, 1}, {0, 1, 2}};
    halide_buffer_t from = {.host = in, .type = {halide_type_uint, 8, 1}, .dimensions = 2, .dim = shape}, to = from;
    to.host = out;
    return brighten(&from, 7, &to) || out[0] != 27 || out[1] != 255;
}"""
x = hl.Var("x")


@hl.alias(thrice={"factor": 3})
@hl.generator(name="times")
class Times:
    factor = hl.GeneratorParam(2)
    source = hl.InputBuffer(None, 1)
    bias = hl.InputScalar(hl.UInt(8))
    result = hl.OutputBuffer(None, None)

    def generate(self):
        self.add_requirement(self.bias < 100, "too much bias")
        self.result[x] = self.source[x] * self.factor + self.bias


def test_an_alias_has_its_settings():
    output = np.empty(3, np.int16)
    hl.create_callable_from_generator("host", "thrice", {"source.type": "int16"})(np.int16([1, 2, 3]), 1, output)
    assert output.tolist() == [4, 7, 10]


def test_a_called_generator_takes_its_types_and_keeps_its_requirements():
    bias = hl.Param(hl.UInt(8), 1)
    with hl.GeneratorContext("host"):
        result = Times.call(Times.call(np.float32([1, 2]), 5), bias=bias)
    assert np.asarray(result.realize([2])).tolist() == [15, 19]
    bias.set(100)
    with pytest.raises(hl.HeddleError, match="too much bias"):
        result.realize([2])


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("absent", {}, "There are: thrice, times"),
        ("times", {"size": "1"}, "It has: factor, source.type"),
        ("times", {"factor": "two"}, "takes a value of int, but was given 'two'"),
        ("times", {"source.type": "byte"}, "takes a type"),
        ("times", {"source.dim": "2"}, "is declared with 1, but its setting has 2"),
        ("times", {}, "set source.type"),
    ],
)
def test_a_wrong_setting_is_explained(name, settings, message):
    with pytest.raises(hl.HeddleError, match=message):
        hl.create_callable_from_generator("host", name, settings)


def test_a_script_makes_a_library_for_c(python, tmp_path):
    assert "It has: gain" in python(EXAMPLE, "-o", tmp_path, "target=host", "loss=2", status=1)
    assert not list(tmp_path.iterdir())
    python(EXAMPLE, "-g", "brighten", "-o", tmp_path, "target=host", "gain=2")
    (tmp_path / "main.c").write_text(CALLER)
    subprocess.run(
        ["cc", f"-I{hl.install_dir()}/include", "main.c", "brighten.a", "-lm", "-ldl", "-pthread"],
        cwd=tmp_path,
        check=True,
    )
    assert subprocess.run([tmp_path / "a.out"]).returncode == 0
