"""The project's include graph, and the rule that it points one way."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SEARCH_PATH = [ROOT / folder for folder in ("include", "include/halide", "lib", "test", "apps", ".")]
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')

# A folder of lib/ may include those before it.
LAYERS = [
    "support",
    "ir",
    "arith",
    "lang",
    "plan",
    "gpu",
    "lower",
    "codegen",
    "emulator",
    "evaluate",
    "driver",
    "autoschedule",
    "generator",
]
# The evaluator is the reference for the rest, so it shares no code with them.
EVALUATOR_MAY_USE = ("lib/evaluate/", "lib/support/", "lib/lang/", "lib/ir/type.h", "lib/ir/op.h")
LLVM_USERS = ("lib/codegen/", "lib/emulator/", "lib/driver/", "test/")
LLVM_UTILITIES = ("llvm/ADT/", "llvm/Support/", "llvm/TargetParser/")


@functools.cache
def direct_includes(file: Path) -> list[tuple[int, str, Path | None]]:
    """Each include's line, its spelling, and the project's file that it names, if any."""
    found = []
    for number, line in enumerate(file.read_text(errors="replace").splitlines(), 1):
        if match := INCLUDE.match(line):
            candidates = (folder / match[1] for folder in [file.parent, *SEARCH_PATH])
            found.append((number, match[1], next((path.resolve() for path in candidates if path.is_file()), None)))
    return found


def closure(file: Path) -> set[Path]:
    """The file and every file of the project that it includes, however indirectly."""
    seen, pending = {file}, [file]
    while pending:
        new = {header for _, _, header in direct_includes(pending.pop()) if header} - seen
        seen |= new
        pending += new
    return seen


def library_fault(source: str, spelling: str) -> str | None:
    if source.startswith(("include/", "runtime/", "apps/")) and spelling.startswith(("llvm", "fmt/", "boost/")):
        return "only the compiler depends on LLVM, {fmt} and Boost"
    if spelling.startswith("llvm") and not spelling.startswith(LLVM_UTILITIES) and not source.startswith(LLVM_USERS):
        return "LLVM's IR belongs to codegen, emulator and driver"
    return None


def project_fault(source: str, header: str) -> str | None:
    top, *below = source.split("/")
    if top == "test":
        return None
    if header.startswith("include/halide/") and source.startswith(("include/heddle/", "lib/")):
        return "the aliases build on Heddle, not Heddle on them"
    if header.startswith("include/"):
        return None
    if top == "python_bindings" and header.startswith(("lib/", "runtime/")):
        return None
    if top != "lib":
        return None if header.startswith(top + "/") else f"{top}/ may use only public headers and its own"
    if below[0] not in LAYERS:
        return f"lib/{below[0]} has no place in LAYERS"
    if below[0] == "evaluate":
        return None if header.startswith(EVALUATOR_MAY_USE) else "the evaluator shares no code with the compiler"
    allowed = ("runtime/", *(f"lib/{layer}/" for layer in LAYERS[: LAYERS.index(below[0]) + 1]))
    return None if header.startswith(allowed) else f"includes point one way: {' < '.join(LAYERS)}"


def faults(file: Path) -> Iterator[str]:
    source = file.relative_to(ROOT).as_posix()
    for line, spelling, header in direct_includes(file):
        if header and header.is_relative_to(ROOT):
            fault = project_fault(source, header.relative_to(ROOT).as_posix())
        else:
            fault = library_fault(source, spelling)
        if fault:
            yield f"{source}:{line}: error: may not include {spelling}: {fault}"
