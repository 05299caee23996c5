"""Pipelines over Dask arrays, for images that are larger than one machine's memory."""

import bisect
import itertools
import operator
import sys
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

import dask.array as da
import dask.diagnostics
import distributed
import numpy as np
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import DataNode, List, Task, TaskRef

from ._core import Func, ImageParam, Param, Pipeline, Target
from ._errors import error
from ._pieces import Box, PiecePipeline, cut, dtype_of, slices

__all__ = ["apply", "to_zarr"]

_Chunks = tuple[tuple[int, ...], ...]


class _Grid:
    def __init__(self, chunks: _Chunks) -> None:
        self.edges = [list(itertools.accumulate(sizes, initial=0)) for sizes in chunks]
        self.whole: Box = tuple(range(edges[-1]) for edges in self.edges)
        self.is_cut = any(len(sizes) > 1 for sizes in chunks)
        self.description = [(sum(sizes), len(sizes) > 1) for sizes in reversed(chunks)]

    def box(self, index: Sequence[int]) -> Box:
        return tuple(range(edges[i], edges[i + 1]) for edges, i in zip(self.edges, index, strict=True))

    def touching(self, box: Box) -> list[tuple[int, ...]]:
        spans = [
            range(bisect.bisect_right(edges, axis.start) - 1, bisect.bisect_left(edges, axis.stop) if axis else 0)
            for edges, axis in zip(self.edges, box, strict=True)
        ]
        return list(itertools.product(*spans))


def _describe(box: Box) -> str:
    return "[" + ", ".join(f"{axis.start}:{axis.stop}" for axis in box) + "]"


def _check_input(image: ImageParam, array: Any) -> None:
    if array.dtype != dtype_of(image.type()) or array.ndim != image.dimensions():
        wanted = f"{image.dimensions()} axes of {image.type()}"
        cause = f'"{image.name()}" must have {wanted}, but has {array.ndim} of {array.dtype}.'
        raise error("argument", cause, "Convert it with astype(), or change the ImageParam.")
    if not all(0 <= extent < 2**31 for extent in array.shape):
        cause = f'"{image.name()}" has the shape {array.shape}, and each extent must be known and below 2^31.'
        raise error("argument", cause, "If one is unknown, call compute_chunk_sizes().")


def _output_chunks(first: Any, dimensions: int, shape: Sequence[int] | None, chunks: Any, dtype: Any) -> _Chunks:
    is_alike = first is not None and first.ndim == dimensions
    if shape is None and is_alike:
        shape = first.shape
    if shape is None or len(shape) != dimensions or not all(0 < extent < 2**31 for extent in shape):
        raise error(
            "argument",
            f"The output has {dimensions} axes, and its shape is {shape}.",
            "Pass a shape with that many extents, from 1 to 2^31 - 1.",
        )
    if chunks is None:
        chunks = "auto" if not is_alike else first.chunks if first.shape == tuple(shape) else first.chunksize
    normal: _Chunks = da.core.normalize_chunks(chunks, tuple(shape), dtype=dtype)
    return normal


class _Graph:
    """One task for each chunk of the output, and one for each part that it needs of a neighbour's input."""

    def __init__(self, pieces: PiecePipeline, arrays: Mapping[int, Any], grid: _Grid, allow_whole_input: bool) -> None:
        self.name = f"{pieces.compiled.name().partition('$')[0]}-{uuid.uuid4().hex}"
        self.pieces, self.arrays = pieces, arrays
        self.grids = {i: _Grid(array.chunks) for i, array in arrays.items()}
        self.refuses_whole = grid.is_cut and not allow_whole_input
        source = f"pipeline-{self.name}"
        self.tasks: dict[Any, Any] = {source: DataNode(source, pieces)}
        for index in itertools.product(*(range(len(edges) - 1) for edges in grid.edges)):
            regions = pieces.regions(grid.box(index))
            parts = [self._gather(i, box, regions.wanted) for i, box in regions.inputs.items()]
            self._add((self.name, *index), PiecePipeline.run, TaskRef(source), regions, *parts)

    def _add(self, key: Any, function: Any, *arguments: Any) -> Any:
        self.tasks[key] = Task(key, function, *arguments)
        return key

    def _check(self, position: int, needed: Box, wanted: Box) -> None:
        grid, name = self.grids[position], self.pieces.compiled.arguments()[position].name
        if all(needed) and any(n.start < 0 or n.stop > w.stop for n, w in zip(needed, grid.whole, strict=True)):
            need = f'The output at {_describe(wanted)} needs "{name}" at {_describe(needed)}'
            cause = f"{need}, but it is {_describe(grid.whole)}."
            raise error("bounds", cause, "Add a boundary condition such as repeat_edge, or ask for a smaller shape.")
        if not (self.refuses_whole and grid.is_cut and needed == grid.whole):
            return
        # A chunk of a small image may reach all of it with an ordinary halo.
        point = tuple(axis[:1] for axis in wanted)
        if self.pieces.regions(point).inputs[position] == grid.whole:
            cause = f'The output at {_describe(wanted)} needs the whole of "{name}", so chunks would save no memory.'
            remedy = (
                "Compute what is global first and pass it in, or bound the coordinates, or pass allow_whole_input=True."
            )
            raise error("bounds", cause, remedy)

    def _gather(self, position: int, needed: Box, wanted: Box) -> Any:
        self._check(position, needed, wanted)
        grid, parts = self.grids[position], []
        for index in grid.touching(needed):
            chunk, key = grid.box(index), (self.arrays[position].name, *index)
            part = tuple(range(max(c.start, n.start), min(c.stop, n.stop)) for c, n in zip(chunk, needed, strict=True))
            if part != chunk:
                corners = [end for axis in part for end in (axis.start, axis.stop)]
                key = self._add((f"halo-{self.name}", position, *corners), cut, TaskRef(key), slices(part, chunk))
            parts.append(List(DataNode(None, part), TaskRef(key)))
        return List(*parts)


def apply(
    pipeline: Func | Pipeline,
    arguments: Mapping[Any, object],
    *,
    shape: Sequence[int] | None = None,
    chunks: Any = None,
    target: Target | str | None = None,
    allow_whole_input: bool = False,
) -> Any:
    """Gives the output as a lazy Dask array, or a tuple of them. It equals what one realize() of the whole would give.

    `arguments` maps each ImageParam and Param to its value. A Dask array is read in the region that each chunk needs;
    any other array goes whole to every chunk. `shape` and `chunks` have NumPy's order of axes, and by default are those
    of the first Dask array. `target` must suit every worker.
    """
    pipeline = Pipeline(pipeline) if isinstance(pipeline, Func) else pipeline
    arrays: dict[int, Any] = {}
    fixed: dict[int, object] = {}
    for i, (parameter, value) in enumerate(arguments.items()):
        if not isinstance(parameter, ImageParam | Param):
            raise error("argument", f"{parameter!r} is no ImageParam or Param.", "Use the pipeline's own as the keys.")
        if isinstance(parameter, ImageParam) and isinstance(value, da.Array):
            _check_input(parameter, value)
            arrays[i] = value
        elif isinstance(parameter, ImageParam) and hasattr(value, "chunks"):
            raise error("argument", f'"{parameter.name()}" is no Dask array.', "Open it with dask.array.from_zarr().")
        else:
            fixed[i] = value
    outputs = [buffer for func in pipeline.outputs() for buffer in func.output_buffers()]
    if len({output.dimensions() for output in outputs}) != 1:
        raise error(
            "argument", "The pipeline needs outputs that all have the same dimensions.", "Apply each by itself."
        )
    dtypes = [dtype_of(output.type()) for output in outputs]
    chunks = _output_chunks(next(iter(arrays.values()), None), outputs[0].dimensions(), shape, chunks, dtypes[0])
    grid, parameters = _Grid(chunks), list(arguments)
    wholes = [(parameters[i], _Grid(array.chunks).description) for i, array in arrays.items()]
    compiled = pipeline._compile_for_pieces(parameters, target, wholes + [(each, grid.description) for each in outputs])

    graph = _Graph(PiecePipeline(compiled, fixed), arrays, grid, allow_whole_input)
    results = []
    for element, dtype in enumerate(dtypes):
        name = f"output{element}-{graph.name}"
        picks = {
            (name, *index): Task((name, *index), operator.getitem, TaskRef((graph.name, *index)), element)
            for index in grid.touching(grid.whole)
        }
        layers = HighLevelGraph.from_collections(name, graph.tasks | picks, dependencies=list(arrays.values()))
        results.append(da.Array(layers, name, chunks, meta=np.empty((0,) * len(chunks), dtype)))
    return results[0] if len(results) == 1 else tuple(results)


def to_zarr(array: Any, store: Any, *, progress: bool = True, **options: Any) -> None:
    """Computes a Dask array into a Zarr store, on the current cluster if there is one, with a progress bar.

    The options are those of dask.array.to_zarr.
    """
    stored = da.to_zarr(array, store, compute=False, **options)
    try:
        client = distributed.get_client()
    except ValueError:
        with dask.diagnostics.ProgressBar(minimum=1 if progress else float("inf"), out=sys.stdout):
            stored.compute()
        return
    future = client.compute(stored)
    if progress:
        distributed.progress(future, notebook=False)
    future.result()
