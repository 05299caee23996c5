"""Scripts that were written for Halide, the examples, and the stubs."""

import ast
import re
from pathlib import Path

import heddle as hl
import numpy as np
import pytest
from heddle.imageio import imread, imwrite

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


@pytest.mark.parametrize("expected", sorted(HERE.glob("scripts/expected/*.txt")), ids=lambda path: path.stem)
def test_a_script_prints_what_it_does_with_halide(python, expected):
    assert (
        python(HERE / "as_halide.py", HERE / f"scripts/{expected.stem}.py", HEDDLE_TARGET="host")
        == expected.read_text()
    )


@pytest.mark.parametrize("shape", [(3, 20, 30), (20, 30), (4, 20, 30)])
def test_the_example_sharpens_an_edge(python, tmp_path, shape):
    edge = np.full(shape, 80, np.uint8)
    edge[..., 15:] = 160
    imwrite(tmp_path / "in.png", edge)
    python(HERE.parent / "examples/sharpen.py", tmp_path / "in.png", tmp_path / "out.png")
    row = imread(tmp_path / "out.png").reshape(-1, 30)[0]
    assert list(row[12:18]) == [80, 75, 55, 185, 165, 160]


@pytest.mark.parametrize(
    "code",
    re.findall(r"```python\n(.*?)```", "".join(map(Path.read_text, sorted(ROOT.glob("docs/*.md")))), re.DOTALL),
    ids=lambda code: str(len(code)),
)
def test_an_example_in_the_manual_runs(python, tmp_path, monkeypatch, code):
    for module in re.findall(r"^import (torch|dask)", code, re.MULTILINE):
        pytest.importorskip(module)
    assert "assert" in code
    monkeypatch.chdir(tmp_path)
    Path("example.py").write_text(code)
    python("example.py")


def signatures(stubs):
    found = []
    for node in ast.parse(stubs).body:
        for member in node.body if isinstance(node, ast.ClassDef) else [node]:
            if isinstance(member, ast.FunctionDef) and member.name != "__buffer__":
                names = [each.arg for each in ast.walk(member.args) if isinstance(each, ast.arg)]
                found.append((node.name, member.name, names))
    return found


def test_the_stubs_are_those_of_the_module(python, tmp_path):
    pytest.importorskip("nanobind")
    python(
        "-m",
        "nanobind.stubgen",
        "-P",
        "-m",
        "heddle._core",
        "-p",
        HERE.parent / "stub_patterns.txt",
        "-o",
        tmp_path / "_core.pyi",
    )
    package = Path(hl.__file__).parent
    assert signatures((package / "_core.pyi").read_text()) == signatures((tmp_path / "_core.pyi").read_text()), (
        "run tools/stubs"
    )
    assert (package / "py.typed").exists()
