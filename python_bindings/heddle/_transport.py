"""Pickling. A Callable is machine code, so it travels only between equal versions and is no format for storage."""

import hashlib
import pickle
from typing import Any

import numpy as np

from . import _core
from ._core import Buffer, Callable, Type, UInt
from ._errors import error

BUFFER_FORMAT = 1


def _release() -> str:
    return f"{_core.__version__} (runtime {_core._runtime_identity})"


def reduce_callable(compiled: Callable) -> tuple[Any, ...]:
    parts = pickle.dumps(compiled._parts())
    return restore_callable, (_release(), hashlib.sha256(parts).digest(), parts)


def restore_callable(release: str, *contents: bytes) -> Callable:
    """Every version keeps this name and its first argument, so that each can refuse the others."""
    if release != _release():
        cause = f"The Callable was pickled by Heddle {release}, and this is Heddle {_release()}."
        raise error("file", cause, "Install one version on every machine, or compile it again here.")
    checksum, parts = contents
    if hashlib.sha256(parts).digest() != checksum:
        raise error("file", "The pickled Callable is damaged.", "Compile it again.")
    return Callable._from_parts(*pickle.loads(parts))


def _as_bits(buffer: Buffer) -> Buffer:
    """NumPy has no bfloat16."""
    return buffer._viewed_as(UInt(8 * buffer.type().bytes()))


def reduce_buffer(buffer: Buffer) -> tuple[Any, ...]:
    if not buffer.defined():
        return Buffer, ()
    if buffer.is_bounds_query():
        raise TypeError("A Buffer that has no memory does not pickle.")
    mins = [buffer.dim(d).min() for d in range(buffer.dimensions())]
    return restore_buffer, (BUFFER_FORMAT, buffer.name(), buffer.type(), mins, np.asarray(_as_bits(buffer)))


def restore_buffer(version: int, *contents: Any) -> Buffer:
    if version != BUFFER_FORMAT:
        raise error("file", f"The Buffer was pickled in format {version}, by a later Heddle.", "Upgrade Heddle.")
    name: str
    element: Type
    name, element, mins, bits = contents
    buffer = Buffer(np.array(bits), name)._viewed_as(element)
    buffer.set_min(mins)
    return buffer
