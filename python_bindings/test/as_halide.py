"""as_halide.py SCRIPT: runs a script that was written for Halide."""

import runpy
import sys
from pathlib import Path

import heddle

sys.modules["halide"] = heddle
sys.path.insert(0, str(Path(sys.argv[1]).parent))
runpy.run_path(sys.argv[1], run_name="__main__")
