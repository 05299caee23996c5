"""Runs a pipeline on one piece of a large image. Boxes and shapes here have NumPy's order of axes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import ArgumentKind, Buffer, Callable, Type
from ._errors import error

Box = tuple[range, ...]
Array = NDArray[Any]


def dtype_of(element: Type) -> np.dtype[Any]:
    if element.is_bfloat() or element.is_handle():
        raise error("argument", f"NumPy has no {element}.", "Cast to another type in the pipeline.")
    return np.dtype(bool if element.is_bool() else str(element))


def slices(part: Box, within: Box) -> tuple[slice, ...]:
    return tuple(slice(p.start - w.start, p.stop - w.start) for p, w in zip(part, within, strict=True))


def _placed(buffer: Buffer, box: Box) -> Buffer:
    buffer.set_min([axis.start for axis in reversed(box)])
    return buffer


def _box_of(buffer: Buffer) -> Box:
    return tuple(range(buffer.dim(d).min(), buffer.dim(d).max() + 1) for d in reversed(range(buffer.dimensions())))


@dataclass(frozen=True)
class Regions:
    """What one piece reads of each input that is cut, and what it must compute of each output."""

    inputs: dict[int, Box]
    outputs: list[Box]
    wanted: Box


@dataclass(frozen=True)
class PiecePipeline:
    compiled: Callable
    fixed: Mapping[int, object]
    """The arguments that every piece gets whole, by position."""

    def regions(self, wanted: Box) -> Regions:
        """By a bounds query. A schedule or a bound may need more of an output than is wanted."""
        arguments = self.compiled.arguments()
        queries = {}
        for i, argument in enumerate(arguments):
            if i not in self.fixed:
                box = wanted if argument.kind == ArgumentKind.OutputBuffer else (range(0),) * argument.dimensions
                queries[i] = _placed(Buffer.make_bounds_query(argument.type, [len(axis) for axis in box[::-1]]), box)
        outputs = [query for i, query in queries.items() if arguments[i].kind == ArgumentKind.OutputBuffer]
        for _ in range(16):
            asked = [_box_of(output) for output in outputs]
            self.compiled(*(queries[i] if i in queries else self.fixed[i] for i in range(len(arguments))))
            if asked == [_box_of(output) for output in outputs]:
                inputs = {i: _box_of(query) for i, query in queries.items() if i < len(arguments) - len(outputs)}
                return Regions(inputs, asked, wanted)
        raise error("bounds", "The region that a chunk computes keeps growing.", "Loosen the output's bounds or tails.")

    def run(self, regions: Regions, *parts: Sequence[tuple[Box, Array]]) -> tuple[Array, ...]:
        """`parts` has, for each input that is cut, the arrays that make up its region."""
        arguments = self.compiled.arguments()
        values = dict(self.fixed)
        for (i, box), pieces in zip(regions.inputs.items(), parts, strict=True):
            joined = pieces[0][1] if len(pieces) == 1 else np.empty(list(map(len, box)), dtype_of(arguments[i].type))
            for place, piece in pieces if len(pieces) > 1 else []:
                joined[slices(place, box)] = piece
            values[i] = _placed(Buffer(np.asarray(joined), arguments[i].name), box)
        first_output = len(values)
        results = []
        for i, box in enumerate(regions.outputs, first_output):
            result = np.empty(list(map(len, box)), dtype_of(arguments[i].type))
            values[i] = _placed(Buffer(result), box)
            results.append(result)
        self.compiled(*(values[i] for i in range(len(arguments))))
        for i in range(first_output, len(arguments)):
            np.asarray(values[i])  # Brings it back from a GPU.
        return tuple(
            cut(result, slices(regions.wanted, box)) for result, box in zip(results, regions.outputs, strict=True)
        )


def cut(array: Array, part: tuple[slice, ...]) -> Array:
    """A part is copied, so that the rest can be freed."""
    view = np.asarray(array[part])
    return array if view.shape == array.shape else view.copy()
