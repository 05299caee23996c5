"""Runs clang-tidy, with system headers precompiled and passes remembered by content."""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from includes import ROOT, SEARCH_PATH, closure, direct_includes

BUILD = ROOT / "build"
# Outside build/, like ccache's, so that a fresh checkout reuses it.
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "heddle-lint"
WARNINGS = ["-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Wno-pragma-once-outside-header"]
STANDARD_HEADERS = (
    "algorithm array atomic chrono cmath cstring filesystem fstream functional iostream map memory mutex optional "
    "random set span sstream stdexcept string thread tuple unordered_map unordered_set variant vector"
)
precompiling = threading.Lock()


@functools.cache
def compile_commands() -> dict[Path, list[str]]:
    """Each built file's macros, include folders and language standard."""
    commands = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        commands[Path(entry["file"]).resolve()] = [w for w in words if w.startswith(("-D", "-I", "-isystem", "-std="))]
    return commands


def flags_for(file: Path) -> list[str]:
    if file in compile_commands():
        return compile_commands()[file] + WARNINGS
    search = [f"-I{folder}" for folder in SEARCH_PATH]
    if file.suffix == ".c":
        return search + WARNINGS
    system = {flag for flags in compile_commands().values() for flag in flags if flag.startswith("-isystem")}
    return ["-xc++-header" if file.suffix == ".h" else "-xc++", "-std=gnu++20", *search, *sorted(system), *WARNINGS]


@functools.cache
def precompiled(with_catch: bool) -> Path:
    header = BUILD / "lint" / ("catch.h" if with_catch else "standard.h")
    header.parent.mkdir(exist_ok=True)
    names = STANDARD_HEADERS.split() + ["catch2/catch.hpp"] * with_catch
    header.write_text("".join(f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in names))
    output = header.with_suffix(".pch")
    options = ["-xc++-header", "-std=gnu++20", "-fpch-instantiate-templates"]
    subprocess.run(["clang++-22", *options, header, "-o", output], check=True)
    return output


def precompiled_flags(file: Path, flags: list[str]) -> list[str]:
    if "-std=gnu++20" not in flags or "CATCH_CONFIG_" in file.read_text(errors="replace"):
        return []
    spellings = {spelling for part in closure(file) for _, spelling, _ in direct_includes(part)}
    with precompiling:
        return ["-include-pch", str(precompiled("catch2/catch.hpp" in spellings))]


@functools.cache
def tool_identity() -> bytes:
    version = subprocess.run(["clang-tidy-22", "--version"], check=True, capture_output=True).stdout
    return version + Path(__file__).read_bytes() + b"".join(p.read_bytes() for p in configurations())


def configurations() -> list[Path]:
    return [ROOT / ".clang-tidy", *sorted(ROOT.glob("*/.clang-tidy"))]


def content_key(file: Path, flags: list[str]) -> str:
    digest = hashlib.sha256(tool_identity())
    digest.update(repr([str(file), *flags]).replace(str(ROOT), "").encode())
    for part in sorted(closure(file)):
        digest.update(hashlib.sha256(part.read_bytes()).digest())
    return digest.hexdigest()


def findings(file: Path) -> list[str]:
    if file not in compile_commands() and any(spelling == "cuda.h" for _, spelling, _ in direct_includes(file)):
        print(f"{file.relative_to(ROOT)}: clang-tidy skipped, as there is no CUDA toolkit", flush=True)
        return []
    flags = flags_for(file)
    record = PASSES / content_key(file, flags)
    if record.exists():
        return []
    command = ["clang-tidy-22", "--quiet", str(file), "--", *flags, *precompiled_flags(file, flags)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode == 0:
        record.touch()
        return []
    report = result.stdout.replace(f"{ROOT}/", "") or f"{file}: {result.stderr}"
    return [part for part in re.split(r"(?m)^(?=\S+:\d+:\d+: error)", report) if part]


def check(files: list[Path]) -> bool:
    """Prints each finding once. A header is checked through the files that include it, or else by itself."""
    PASSES.mkdir(parents=True, exist_ok=True)
    sources = [file for file in files if file.suffix in (".c", ".cpp")]
    covered = {part for source in sources for part in closure(source)}
    sources += [file for file in files if file.suffix == ".h" and file not in covered]
    seen = set()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for reports in pool.map(findings, sources):
            for report in reports:
                headline = report.partition("\n")[0]
                if headline not in seen:
                    seen.add(headline)
                    print(report, end="", flush=True)
    return not seen
