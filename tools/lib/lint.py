"""The checks behind tools/lint."""

import subprocess
import sys
from pathlib import Path

import includes
import tidy
from includes import ROOT

# These compile only against Halide itself, which the checks do not depend on.
NEEDS_HALIDE = ROOT / "apps/bench/halide"
SAMPLE_PROJECTS = ROOT / "test/install"


def project_files(paths: list[str]) -> list[Path]:
    """The files at or under `paths` that git does not ignore."""
    wanted = [Path(path).resolve() for path in paths]
    for path in wanted:
        if not path.exists() or not path.is_relative_to(ROOT):
            sys.exit(f"lint: {path} is no file or folder of this project")
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *map(str, wanted)]
    names = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.split("\0")
    return sorted({ROOT / name for name in names if (ROOT / name).is_file()})


def can_be_parsed(file: Path) -> bool:
    """Not a sample project's caller of a generated header, which exists only while its test runs."""
    if file.is_relative_to(SAMPLE_PROJECTS) and any(
        name.endswith(".h") and not found and f'"{name}"' in file.read_text()
        for _, name, found in includes.direct_includes(file)
    ):
        print(f"{file.relative_to(ROOT)}: clang-tidy skipped, as it includes a generated header", flush=True)
        return False
    return not file.is_relative_to(NEEDS_HALIDE)


def passes(command: str, files: list[Path]) -> bool:
    names = [str(file.relative_to(ROOT)) for file in files]
    return not files or subprocess.run([*command.split(), *names], cwd=ROOT).returncode == 0


def includes_point_one_way(files: list[Path]) -> bool:
    faults = [fault for file in files for fault in includes.faults(file)]
    for fault in faults:
        print(fault, flush=True)
    return not faults


def main() -> int:
    files = project_files(sys.argv[1:])
    native = [file for file in files if file.suffix in (".c", ".cpp", ".h", ".cu")]
    python = [file for file in files if file.suffix in (".py", ".pyi")]
    typed = [file for file in python if not {"test", "tests"} & set(file.relative_to(ROOT).parts)]
    results = {
        "clang-format": passes("clang-format-22 --dry-run --Werror", native),
        "includes": includes_point_one_way(native),
        "ruff check": passes("ruff check --quiet", python),
        "ruff format": passes("ruff format --quiet --diff", python),
        "mypy": passes("mypy --no-error-summary", typed),
        "clang-tidy": tidy.check([file for file in native if can_be_parsed(file)]),
    }
    failed = [name for name, passed in results.items() if not passed]
    print(f"lint: {', '.join(failed)} failed" if failed else f"lint: {len(native) + len(python)} files are clean")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
