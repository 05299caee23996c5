"""Image files as arrays with the axes (channel, y, x), which a pipeline indexes as [x, y, channel]."""

import os
from typing import Any

import imageio.v3
import numpy as np
from numpy.typing import NDArray

from ._core import Buffer

__all__ = ["copy_to_interleaved", "copy_to_planar", "imread", "imwrite"]

_MOST_CHANNELS = 4


def _is_interleaved(pixels: NDArray[Any]) -> bool:
    return pixels.ndim == 3 and pixels.shape[2] <= _MOST_CHANNELS < pixels.shape[0]


def copy_to_planar(image: Buffer | NDArray[Any]) -> NDArray[Any]:
    """With the axes (channel, y, x). An image that already has them is not copied."""
    pixels = np.asarray(image)
    return np.moveaxis(pixels, 2, 0).copy() if _is_interleaved(pixels) else pixels


def copy_to_interleaved(image: Buffer | NDArray[Any]) -> NDArray[Any]:
    """With the axes (y, x, channel). An image that already has them is not copied."""
    pixels = np.asarray(image)
    return np.moveaxis(pixels, 0, 2).copy() if pixels.ndim == 3 and not _is_interleaved(pixels) else pixels


def imread(uri: str | os.PathLike[str], **options: Any) -> NDArray[Any]:
    """Reads whatever imageio does. A grey image has no channel axis."""
    pixels: NDArray[Any] = imageio.v3.imread(os.fspath(uri), **options)
    return np.moveaxis(pixels, 2, 0).copy() if pixels.ndim == 3 else pixels


def imwrite(uri: str | os.PathLike[str], image: Buffer | NDArray[Any], **options: Any) -> None:
    """Writes a planar or an interleaved image, in the format that the name's extension gives."""
    pixels = copy_to_interleaved(image)
    imageio.v3.imwrite(os.fspath(uri), pixels[..., 0] if pixels.shape[2:] == (1,) else pixels, **options)
