#!/usr/bin/env python3
"""Runs what is in this pack.

run test [REGEX]             the tests whose names match, each in a process of its own
run memcheck [REGEX]         the same under compute-sanitizer; also racecheck, synccheck and initcheck
run fuzz|demo|bench [ARG...]
"""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

PACK = Path(__file__).resolve().parent
TESTS = str(PACK / "test/heddle_tests")
SANITIZERS = ("memcheck", "racecheck", "synccheck", "initcheck")
SKIPPED = 77
TIME_LIMIT_S = 300


def sanitizer(tool: str) -> list[str]:
    program = shutil.which("compute-sanitizer") or shutil.which("/usr/local/cuda/bin/compute-sanitizer")
    if not program:
        sys.exit("run: compute-sanitizer is not installed")
    # Many tests never touch CUDA, some provoke its errors, and those that fault on purpose do so in a child process.
    lenience = "--require-cuda-init no --report-api-errors no --target-processes application-only"
    return [program, "--tool", tool, "--error-exitcode", "1", "--launch-timeout", str(TIME_LIMIT_S), *lenience.split()]


def run_test(launcher: list[str], name: str) -> tuple[str, str]:
    """The outcome, and what to print about it."""
    command = [*launcher, TESTS, re.sub(r'([\\,\[\]~"])', r"\\\1", name)]
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=TIME_LIMIT_S)
    except subprocess.TimeoutExpired:
        return "failed", f"FAILED: {name}: still running after {TIME_LIMIT_S} s\n"
    # compute-sanitizer does not pass on the status of a program that never used CUDA.
    if result.returncode == 0 and "FAILED" not in result.stdout:
        return "passed", ""
    if result.returncode == SKIPPED:
        return "skipped", "".join(re.findall(r"(?m)^SKIPPED.*\n", result.stdout))
    return "failed", f"FAILED: {name}: status {result.returncode}\n{(result.stdout + result.stderr)[:3000]}\n"


def run_tests(launcher: list[str], pattern: str = "") -> int:
    listing = subprocess.run([TESTS, "--list-test-names-only"], stdout=subprocess.PIPE, text=True).stdout
    names = [name for name in listing.splitlines() if re.search(pattern, name)]
    counts: Counter[str] = Counter()
    failed = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = {pool.submit(run_test, launcher, name): name for name in names}
        for finished in as_completed(runs):
            outcome, text = finished.result()
            counts[outcome] += 1
            print(text, end="", flush=True)
            if outcome == "failed":
                failed.append(runs[finished])
    print("".join(f"failed: {name}\n" for name in sorted(failed)), end="")
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if failed or not names else 0


def halide_library() -> str:
    features = set(Path("/proc/cpuinfo").read_text().split())
    return str(PACK / "halide" / ("avx512.so" if {"avx512bw", "avx512dq", "avx512vl"} <= features else "avx2.so"))


def main(command: str = "", *arguments: str) -> int:
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, [str(PACK / "lib"), os.environ.get("LD_LIBRARY_PATH")]))
    if (PACK / "data").is_dir():
        os.environ.setdefault("HEDDLE_TEST_DATA", str(PACK / "data"))
    programs = {
        "fuzz": [str(PACK / "test/heddle_fuzz")],
        "demo": [str(PACK / "apps/heddle_demo")],
        "bench": [str(PACK / "apps/heddle_bench"), "--halide", halide_library(), "--peer-sources", str(PACK / "peers")],
    }
    if command in programs:
        os.execv(programs[command][0], [*programs[command], *arguments])
    if command in ("test", *SANITIZERS) and len(arguments) <= 1:
        return run_tests([] if command == "test" else sanitizer(command), *arguments)
    sys.exit(__doc__)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
