"""run.py DEMO COMPILER [FLAG...]: compiles and runs every C++ example in the README and docs/."""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^ *```cpp( continued)?\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
PRELUDE = """#include <heddle/heddle.h>
#include <heddle/image_io.h>
#include <iostream>
using namespace heddle;
"""


def examples(page):
    """Each example's place and text, with the blocks that continue it."""
    text, found = page.read_text(), []
    for match in BLOCK.finditer(text):
        name, line = page.relative_to(ROOT), text.count("\n", 0, match.start(2)) + 1
        code = f'#line {line} "{name}"\n{match[2]}'
        if match[1] and found:
            found[-1][1] += code
        else:
            found.append([f"{name}:{line}", code])
    return found


def as_program(code):
    if re.search(r"\bint main\(", code):
        return code
    include = re.compile(r"^ *#include.*$", re.MULTILINE)
    includes = "".join(line + "\n" for line in include.findall(code))
    return f"{includes}{PRELUDE}int main() {{\n{include.sub('', code)}}}\n"


def failure(code, photo, compiler, flags):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "example.cpp").write_text(as_program(code))
        Path(folder, "photo.png").write_bytes(photo)
        environment = os.environ | {"HEDDLE_TARGET": "host-cuda-emulate"}
        for command in ([compiler, "-std=c++17", "example.cpp", "-o", "example", *flags], ["./example"]):
            result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
            if result.returncode != 0:
                return f"{command[0]} gave status {result.returncode}\n{result.stdout}{result.stderr}"
    return None


def main(demo, compiler, *flags):
    pages = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))]
    found = [example for page in pages for example in examples(page)]
    if not found:
        print("There are no examples.")
        return 77
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([demo], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        photo = Path(folder, "sharpened.png").read_bytes()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(lambda example: failure(example[1], photo, compiler, flags), found))
    for (place, _), text in zip(found, failures, strict=True):
        print(f"{place}: {text or 'ok'}")
    return 1 if any(failures) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
