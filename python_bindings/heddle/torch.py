"""A pipeline as a PyTorch operator, which torch.compile and CUDA graphs can hold."""

import keyword
import re
from collections.abc import Callable as Function
from collections.abc import Sequence
from typing import Any

import torch

from ._core import Argument, ArgumentKind, Callable
from ._errors import error

__all__ = ["operator"]


def _dtype(argument: Argument) -> Any:
    return torch.bool if argument.type.is_bool() else getattr(torch, str(argument.type))


def _schema(inputs: Sequence[Argument], output_count: int) -> str:
    parameters: dict[str, str] = {}
    for argument in inputs:
        name = re.sub(r"\W", "_", argument.name.partition("$")[0], flags=re.ASCII)
        if not name.isidentifier() or keyword.iskeyword(name) or name in parameters:
            name = f"argument_{len(parameters)}"
        scalar = "bool" if argument.type.is_bool() else "float" if argument.type.is_float() else "SymInt"
        parameters[name] = "Tensor" if argument.kind == ArgumentKind.InputBuffer else scalar
    results = "Tensor" if output_count == 1 else f"({', '.join(['Tensor'] * output_count)})"
    return f"({', '.join(f'{kind} {name}' for name, kind in parameters.items())}) -> {results}"


def operator(name: str, *pipelines: Callable, shape: Function[..., Any] | None = None) -> Any:
    """Registers "namespace::name", which takes a pipeline's inputs and returns its outputs as new tensors.

    Give a Callable for the CPU, one for CUDA, or both; the tensors' device chooses. `shape` takes the same inputs and
    gives the output's shape in PyTorch's order, or a list of shapes; by default each has that of the first tensor.
    The result is torch.library's operator, so register_autograd() gives it a gradient.
    """
    by_device = {"cuda" if pipeline.target().has_gpu_feature() else "cpu": pipeline for pipeline in pipelines}
    signatures = {tuple((each.kind, each.type, each.dimensions) for each in one.arguments()) for one in pipelines}
    if len(signatures) != 1 or len(by_device) != len(pipelines):
        cause = f'The operator "{name}" needs one Callable for each of its devices, all with the same arguments.'
        raise error("argument", cause)
    inputs = [each for each in pipelines[0].arguments() if each.kind != ArgumentKind.OutputBuffer]
    outputs = pipelines[0].arguments()[len(inputs) :]
    first = next((i for i, each in enumerate(inputs) if each.kind == ArgumentKind.InputBuffer), None)
    if first is None:
        raise error(
            "argument", f'The operator "{name}" has no input tensor to take its device from.', "Add an ImageParam."
        )
    dtypes = [_dtype(output) for output in outputs]

    def allocate(*arguments: Any) -> Any:
        like = arguments[first]
        shapes = like.shape if shape is None else shape(*arguments)
        if not (len(shapes) and isinstance(shapes[0], Sequence)):
            shapes = [shapes] * len(outputs)
        results = tuple(like.new_empty(sizes, dtype=dtype) for sizes, dtype in zip(shapes, dtypes, strict=True))
        return results[0] if len(results) == 1 else results

    def run(*arguments: Any) -> Any:
        device = arguments[first].device.type
        if device not in by_device:
            cause = f'The tensor "{inputs[first].name}" must be on {" or ".join(by_device)}, but is on {device}.'
            raise error("argument", cause, f'Move it, or give "{name}" a Callable for that device.')
        results = allocate(*arguments)
        detached = [
            each.detach() if isinstance(each, torch.Tensor) and each.requires_grad else each for each in arguments
        ]
        by_device[device](*detached, *(results if isinstance(results, tuple) else [results]))
        return results

    registered = torch.library.custom_op(name, run, mutates_args=(), schema=_schema(inputs, len(outputs)))
    registered.register_fake(allocate)
    return registered
