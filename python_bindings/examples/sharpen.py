"""sharpen.py IN OUT: an unsharp mask."""

import sys

import heddle as hl
import numpy as np
from heddle.imageio import imread, imwrite

TAPS = {-2: 1, -1: 4, 0: 6, 1: 4, 2: 1}


def sharpen(image: hl.Buffer) -> hl.Func:
    x, y, c, row = hl.vars("x y c row")
    wide, down, result = hl.funcs("wide down result")
    wide[x, y, c] = hl.i32(hl.BoundaryConditions.repeat_edge(image)[x, y, c])
    down[x, y, c] = sum(weight * wide[x, y + offset, c] for offset, weight in TAPS.items())
    blurred = sum(weight * down[x + offset, y, c] for offset, weight in TAPS.items())
    result[x, y, c] = hl.saturating_cast(image.type(), 2 * wide[x, y, c] - (blurred + 128) // 256)

    result.split(y, y, row, 16).parallel(y).vectorize(x, 32)
    down.compute_at(result, row).vectorize(x, 16)
    return result


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    photograph = imread(sys.argv[1])
    planes = photograph.reshape(-1, *photograph.shape[-2:])
    sharpened = np.empty_like(planes)
    sharpen(hl.Buffer(planes)).realize(sharpened)
    imwrite(sys.argv[2], sharpened)
