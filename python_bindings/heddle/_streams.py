"""CUDA streams, as other libraries name them."""

import sys
from typing import Any

from ._errors import error


def handle_of(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        described = stream.__cuda_stream__
        return int((described() if callable(described) else described)[1])
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int) or not 0 <= handle < 2**63:
        raise error("argument", f"{stream!r} is no CUDA stream.", "Pass PyTorch's or CuPy's, or a handle as an int.")
    return handle


def current_stream(array: Any, has_cuda_interface: bool) -> int | None:
    """For an array whose class has no DLPack exchange interface."""
    torch = sys.modules.get("torch")
    if torch and isinstance(array, torch.Tensor):
        return handle_of(torch.cuda.current_stream(array.device))
    stream = array.__cuda_array_interface__.get("stream") if has_cuda_interface else None
    return None if stream is None else handle_of(stream)
