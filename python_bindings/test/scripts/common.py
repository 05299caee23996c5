"""What the scripts share. Each is written for Halide; expected/ has what it prints with Halide 21."""

import zlib

import numpy as np


def noise(shape, dtype=np.uint8, seed=1):
    """The same on every version of NumPy."""
    count = np.arange(np.prod(shape), dtype=np.uint64) + np.uint64(seed * 7919)
    mixed = (count * np.uint64(2654435761) ^ (count * count >> np.uint64(3))) * np.uint64(40503) >> np.uint64(9)
    values = mixed % np.uint64(1000) / 1000 if np.dtype(dtype).kind == "f" else mixed
    return values.astype(dtype).reshape(shape)


def show(label, image):
    """Integers exactly, and floats to the digits that do not depend on rounding."""
    array = np.asarray(image)
    if array.dtype.kind == "f":
        weights = 1 + np.arange(array.size).reshape(array.shape) % 7
        summary = f"{(array * weights).mean(dtype=np.float64):.4g} {array.min():.3g} {array.max():.3g}"
    else:
        summary = f"{zlib.crc32(array.tobytes()):08x}"
    print(label, array.dtype, array.shape, summary)
