"""The profiler, and the page that shows a schedule, as a browser sees it."""

import json
import shutil

import heddle as hl
import numpy as np
import pytest

MARKUP = ["<script>document.title='run'</script>", '"><img src=x onerror="document.title=1">', "</svg></table>&lt;é"]


def pipeline(names):
    x, y, xi, yi = hl.vars("x y xi yi")
    image = hl.Buffer(np.ones((64, 64), np.float32), names[0])
    turned, out = hl.Func(names[1]), hl.Func(names[2])
    turned[x, y] = image[x, y] * 2
    out[x, y] = turned[y, x]
    out.gpu_tile(x, y, xi, yi, 32, 32)
    turned.compute_at(out, x).gpu_threads(x, y)
    return out


def test_rows_and_trace(tmp_path):
    hl.reset_profile()
    pipeline(["image", "turned", "out"]).realize([64, 64], "host-cuda-emulate-profile")
    rows = {(row.kind, row.name): row for row in hl.profile_rows()}
    assert rows["kernel", "out"].count == 1
    assert rows["func", "turned"].in_kernel
    hl.write_profile_trace(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert "image to the device" in [event["name"] for event in events]


def test_names_stay_text_in_a_browser(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("there is no chromium")
    out = pipeline(MARKUP)
    out.realize([64, 64], "host-cuda-emulate-profile")
    out.compile_to_lowered_stmt(str(tmp_path / "page.html"), [], hl.StmtOutputFormat.HTML, hl.Target("host-cuda"))
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "page.html").as_uri())
        assert requests == [page.url]
        assert page.locator("script, img").count() == 0
        assert page.locator("h1").inner_text() == MARKUP[2]
        assert page.locator("svg title").all_text_contents() == MARKUP
        assert page.locator("mark").all_inner_texts() == ["bank conflicts"]
        assert page.locator("h2").all_inner_texts() == [
            *("Profile", "Kernels", "Stages", "Loops", "Regions", "Allocations"),
            *("Statements", "PTX", "Assembly", "Source"),
        ]
        page.locator(".tree summary", has_text=f"produce {MARKUP[1]}").first.locator("a").click()
        assert "turned.compute_at(out, x)" in page.locator("tr:target").inner_text()
