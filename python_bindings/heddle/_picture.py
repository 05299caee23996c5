"""A Buffer as a picture, for notebooks."""

import numpy as np

from ._core import Buffer

LONGEST_SIDE = 2048
MOST_CHANNELS = 4


def to_png(buffer: Buffer) -> bytes | None:
    """None unless it has two dimensions, or three with up to four channels last or first."""
    import imageio.v3  # It takes a while to load.

    if not buffer.defined() or buffer.is_bounds_query() or buffer.type().is_bfloat() or not buffer.number_of_elements():
        return None
    pixels = np.asarray(buffer)
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    elif pixels.ndim == 3 and pixels.shape[0] <= MOST_CHANNELS:
        pixels = np.moveaxis(pixels, 0, 2)
    if pixels.ndim != 3 or pixels.shape[2] > MOST_CHANNELS:
        return None
    step = -(-max(pixels.shape[:2]) // LONGEST_SIDE)
    pixels = pixels[::step, ::step]
    levels = np.nan_to_num(pixels.astype(np.float64))
    if pixels.dtype in (np.uint8, np.uint16):
        levels /= np.iinfo(pixels.dtype).max
    elif pixels.dtype.kind in "iu":
        levels = (levels - levels.min()) / max(np.ptp(levels), 1)
    samples = np.rint(levels.clip(0, 1) * 255).astype(np.uint8)
    return imageio.v3.imwrite("<bytes>", samples[..., 0] if samples.shape[2] == 1 else samples, extension=".png")
