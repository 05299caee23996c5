#!/usr/bin/env python3
"""Record what the compatibility programs print under Halide, or check a build of one against the record."""

import argparse
import difflib
import math
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
RELATIVE_TOLERANCE = 1e-4
ABSOLUTE_TOLERANCE = 2e-5


def words_match(expected: str, actual: str) -> bool:
    """A word that starts with a tilde is a float, and need only be close."""
    if expected == actual:
        return True
    if not (expected.startswith("~") and actual.startswith("~")):
        return False
    try:
        return math.isclose(
            float(expected[1:]), float(actual[1:]), rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE
        )
    except ValueError:
        return False


def lines_match(expected: str, actual: str) -> bool:
    wanted, got = expected.split(" "), actual.split(" ")
    return len(wanted) == len(got) and all(map(words_match, wanted, got))


def check(expected_file: Path, command: list[str]) -> int:
    expected = expected_file.read_text().splitlines()
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, errors="replace", check=False)
    actual = result.stdout.splitlines()
    # Lines within the tolerance take the recorded spelling, so that the diff shows only real differences.
    for index, (wanted, got) in enumerate(zip(expected, actual, strict=False)):
        if lines_match(wanted, got):
            actual[index] = wanted
    for line in difflib.unified_diff(expected, actual, str(expected_file), "actual output", lineterm=""):
        print(line)
    if result.returncode != 0:
        print(f"{shlex.join(command)} ended with status {result.returncode}")
    return int(result.returncode != 0 or actual != expected)


def record(halide: Path, names: list[str]) -> int:
    library = next(halide.glob("lib*/libHalide.*"), None)
    if library is None:
        sys.exit(f"{halide} has no libHalide in lib/ or lib64/: name the root of a Halide installation")
    compiler = [*shlex.split(os.environ.get("CXX", "c++")), "-std=c++17", "-pthread"]
    compiler += ["-isystem", str(halide / "include"), "-isystem", str(halide / "share/tools")]
    link = ["-rdynamic", f"-L{library.parent}", f"-Wl,-rpath,{library.parent}", "-lHalide"]
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        # Halide.h takes longer to compile than any program. GCC and Clang both find a .gch beside an -include.
        header = Path(scratch, "precompiled.h")
        header.write_text('#include "Halide.h"\n')
        subprocess.run([*compiler, "-x", "c++-header", header, "-o", f"{header}.gch"], check=True)
        for name in names or sorted(source.stem for source in HERE.glob("*.cpp")):
            print(name, flush=True)
            program = Path(scratch, "program")
            try:
                subprocess.run([*compiler, "-include", header, HERE / f"{name}.cpp", "-o", program, *link], check=True)
                output = subprocess.check_output([program], text=True)
            except subprocess.CalledProcessError:
                failed.append(name)
            else:
                (HERE / "expected" / f"{name}.txt").write_text(output)
    if failed:
        print("not recorded:", *failed, file=sys.stderr)
    return int(bool(failed))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    checker = actions.add_parser("check", help="run a command and compare its output with a record")
    checker.add_argument("expected_file", type=Path)
    checker.add_argument("command", nargs=argparse.REMAINDER)
    recorder = actions.add_parser("record", help="build programs against Halide with $CXX and write expected/")
    recorder.add_argument("halide_dir", type=Path)
    recorder.add_argument("names", nargs="*", metavar="name", help="default: every program")
    arguments = parser.parse_args()
    if arguments.action == "record":
        return record(arguments.halide_dir.resolve(), arguments.names)
    if not arguments.command:
        checker.error("name the command to run")
    return check(arguments.expected_file, arguments.command)


if __name__ == "__main__":
    sys.exit(main())
