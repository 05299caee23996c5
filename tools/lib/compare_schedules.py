"""Counts the random schedules that Halide accepts and Heddle refuses, with test/peer/schedules.cpp built for each.

Halide accepts a schedule if it gives the right values with no error or warning. To save time, a schedule that Heddle
runs correctly is only lowered by Halide, unless --run-all is given. Fails if Heddle refuses 2% or more, or has a fault.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

SOURCE = Path(__file__).resolve().parents[2] / "test/peer/schedules.cpp"
BATCH = 40
MOST_REFUSED = 0.02


class Result(NamedTuple):
    verdict: str
    message: str


class Comparison(NamedTuple):
    seed: int
    heddle: Result
    halide: Result


def build_for_halide(halide: Path, program: Path) -> None:
    library = next(halide.resolve().glob("lib*/libHalide.so"), None)
    if library is None:
        sys.exit(f"{halide} has no lib/libHalide.so: name the folder that holds Halide's include/ and lib/")
    if program.exists() and all(file.stat().st_mtime < program.stat().st_mtime for file in SOURCE.parent.iterdir()):
        return
    flags = ["-std=c++17", "-pthread", f"-I{halide / 'include'}", f"-Wl,-rpath,{library.parent}"]
    subprocess.run([os.environ.get("CXX", "c++"), *flags, SOURCE, library, "-o", program], check=True)


def run(program: Path, mode: str, seeds: list[int]) -> dict[int, Result]:
    """Each seed's result. The program limits its own time, and is started again after the seed that ends it."""
    results: dict[int, Result] = {}
    while pending := [seed for seed in seeds if seed not in results]:
        done = subprocess.run([program, mode, *map(str, pending)], capture_output=True, text=True, errors="replace")
        for seed, verdict, message in re.findall(r"^(\d+)\t(\w+)\t(.*)$", done.stdout, re.MULTILINE):
            results[int(seed)] = Result(verdict, message.strip())
        if done.returncode > 0:
            sys.exit(f"{program} failed: {done.stderr}")
        if unfinished := [seed for seed in pending if seed not in results]:
            timed_out = -done.returncode in (signal.SIGPROF, signal.SIGALRM)
            cause = f"{signal.strsignal(-done.returncode)} {done.stderr[-300:]}".strip()
            results[unfinished[0]] = Result("timeout" if timed_out else "crash", cause)
    return results


def compare(heddle: Path, halide: Path, seeds: list[int], run_all: bool) -> list[Comparison]:
    ours = run(heddle, "--run", seeds)
    theirs = run(halide, "--run" if run_all else "--lower", seeds)
    if not run_all:
        theirs |= run(halide, "--run", [s for s in seeds if theirs[s].verdict == "ok" and ours[s].verdict != "ok"])
    return [Comparison(seed, ours[seed], theirs[seed]) for seed in seeds]


def cause_of(result: Result) -> str:
    """The message without its place, its remedy, or the names and numbers that differ from seed to seed."""
    cause = re.sub(r"^\S+:\d+: ", "", result.message).split("\t")[0]
    cause = re.sub(r"\bf\d[\w$]*(\.update\(\d\))?", "F", cause)
    cause = re.sub(r"\b(r\d[\w.]*|r?[xyu][io]*(_\w+)?(\.inner)?)\b", "V", cause)
    return f"{result.verdict}: " + re.sub(r"-?\d+", "N", cause)


def print_groups(title: str, comparisons: list[Comparison]) -> None:
    groups = defaultdict(list)
    for comparison in comparisons:
        groups[cause_of(comparison.heddle)].append(comparison)
    print(f"\n{title}: {len(comparisons)}")
    for cause, members in sorted(groups.items(), key=lambda group: -len(group[1])):
        examples = ", ".join(f"{member.seed} (Halide: {member.halide.verdict})" for member in members[:8])
        print(f"{len(members):5}  {cause}\n       seeds {examples}")


def summarize(comparisons: list[Comparison]) -> bool:
    """Prints the findings, and says whether they are good enough."""
    print("Halide:", dict(Counter(each.halide.verdict for each in comparisons)))
    print("Heddle:", dict(Counter(each.heddle.verdict for each in comparisons)))
    accepted = [each for each in comparisons if each.halide.verdict == "ok"]
    refused = [each for each in accepted if each.heddle.verdict == "refused"]
    faults = [each for each in comparisons if each.heddle.verdict not in ("ok", "refused")]
    share = len(refused) / max(len(accepted), 1)
    print(
        f"Halide accepted {len(accepted)} of {len(comparisons)}; Heddle refused {len(refused)} of those ({share:.1%})"
    )
    print_groups("Refused, though Halide accepts them", refused)
    print_groups("Wrong values, internal errors, crashes and timeouts in Heddle", faults)
    return bool(accepted) and share < MOST_REFUSED and not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("halide", type=Path, help="the folder that Halide is installed in")
    parser.add_argument("program", type=Path, help="the Heddle build of the program; Halide's is put beside it")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1600, help="the number of seeds")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--run-all", action="store_true", help="have Halide run every schedule")
    parser.add_argument("--log", type=Path, default=Path(os.devnull), help="gets each seed's results as they come")
    options = parser.parse_args()

    heddle = options.program.resolve()
    if not heddle.is_file():
        parser.error(f"{heddle} does not exist: build it first")
    halide = heddle.with_name(heddle.name + "_halide")
    build_for_halide(options.halide, halide)
    seeds = list(range(options.first, options.first + options.count))
    batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
    comparisons: list[Comparison] = []
    with ThreadPoolExecutor(options.jobs) as pool, options.log.open("w") as log:
        for batch in pool.map(lambda seeds: compare(heddle, halide, seeds, options.run_all), batches):
            comparisons += batch
            print(*batch, sep="\n", file=log, flush=True)
    return 0 if summarize(comparisons) else 1


if __name__ == "__main__":
    os.environ["HEDDLE_CACHE_DIR"] = ""
    # Heddle's warnings are advice on speed, while Halide's may mean that it ignored a directive.
    os.environ["HEDDLE_WARNINGS"] = "0"
    sys.exit(main())
