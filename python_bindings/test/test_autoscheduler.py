"""The autoscheduler and the tuner, from Python."""

import json
import multiprocessing
import re
import subprocess
import sys

import heddle as hl
import numpy as np
import pytest


def equalizer():
    x, y = hl.vars("x y")
    image = hl.ImageParam(hl.UInt(8), 2, "image")
    r = hl.RDom([(0, image.width()), (0, image.height())])
    counts, across, out = hl.Func("counts"), hl.Func(), hl.Func("lambda")
    counts[x] = 0
    counts[hl.i32(image[r.x, r.y])] += 1
    across[x, y] = counts[hl.i32(hl.BoundaryConditions.repeat_edge(image)[x, y])]
    out[x, y] = across[x, y] + across[x, y + 1]
    image.set_estimates([(0, 4000), (0, 3000)])
    out.set_estimates([(0, 4000), (0, 3000)])
    return image, hl.Pipeline(out)


def check(image, pipeline, target):
    data = (np.arange(35 * 9).reshape(9, 35) % 7).astype(np.uint8)
    image.set(hl.Buffer(data))
    assert (np.asarray(pipeline.realize([35, 9], target)) == 90).all()


def lowered(target, path, pasted=None):
    image, pipeline = equalizer()
    if pasted:
        exec(pasted, {"hl": hl, "pipeline": pipeline})
    else:
        hl.load_plugin("autoschedule_adams2019")
        params = hl.AutoschedulerParams("Adams2019", {"parallelism": "8"})
        pasted = pipeline.apply_autoscheduler(hl.Target(target), params).python_schedule_source
    pipeline.compile_to_lowered_stmt(str(path), [image], hl.StmtOutputFormat.Text, target)
    check(image, pipeline, target)
    return pasted, re.sub(r"\S+:\d+", "", path.read_text())


@pytest.mark.parametrize("target", ["host", "host-cuda-emulate"])
def test_a_printed_schedule_gives_the_same_code(target, tmp_path):
    # Names count up through a process, so each side has its own.
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as processes:
        source, chosen = processes.apply(lowered, (target, tmp_path / "chosen"))
        assert processes.apply(lowered, (target, tmp_path / "pasted", source))[1] == chosen
    assert re.search("parallel|gpu_blocks", source)


def test_a_missing_estimate_points_to_the_call():
    x = hl.Var("x")
    ramp = hl.Func("ramp")
    ramp[x] = x
    with pytest.raises(hl.HeddleError, match=r"(?s)test_autoscheduler.py.*ramp\S*\.set_estimate\(x"):
        hl.Pipeline(ramp).apply_autoscheduler("host")


def test_tuning(tmp_path):
    image, pipeline = equalizer()
    seen = []
    path = tmp_path / "tuned.json"
    hl.tune_schedule(pipeline, "host", results_file=path, progress=lambda now: seen.append(now) or len(seen) < 2)
    assert [now.candidate for now in seen] == [1, 2]
    assert len(json.loads(path.read_text())["results"]) == 1
    check(image, pipeline, "host")


def test_an_exception_from_progress_leaves_the_pipeline_unscheduled():
    _, pipeline = equalizer()
    with pytest.raises(ZeroDivisionError):
        hl.tune_schedule(pipeline, "host", progress=lambda _: 1 / 0)
    assert "parallel" in pipeline.apply_autoscheduler("host").schedule_source


def test_a_generator_is_autoscheduled(tmp_path):
    script = tmp_path / "generators.py"
    script.write_text("""
import heddle as hl

@hl.generator(name="ramp")
class Ramp:
    out = hl.OutputBuffer(hl.Float(32), 2)

    def generate(self):
        x, y = hl.vars("x y")
        self.out[x, y] = hl.sqrt(hl.f32(x + y))
        assert self.using_autoscheduler()
        self.out.set_estimates([(0, 1000), (0, 1000)])

hl.main()
""")
    flags = ["-g", "ramp", "-o", tmp_path, "-e", "schedule", "target=host", "autoscheduler=Mullapudi2016"]
    subprocess.run([sys.executable, script, *flags], check=True)
    assert ".parallel(y)" in (tmp_path / "ramp.schedule.h").read_text()
