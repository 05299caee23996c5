"""large_image.py FOLDER: two workers of 1 GB each blur an 8 GiB Zarr image there. Checks a sample of the result."""

import os
import resource
import sys
import time
from pathlib import Path

import dask.array as da
import distributed
import heddle as hl
import heddle.dask
import numpy as np

SHAPE, CHUNK = (65536, 65536), 2048


def blur(image: hl.ImageParam) -> hl.Func:
    x, y, row = hl.vars("x y row")
    edged, across, down = hl.BoundaryConditions.repeat_edge(image), hl.Func(), hl.Func("blur")
    across[x, y] = hl.u32(edged[x - 1, y]) + edged[x, y] + edged[x + 1, y]
    down[x, y] = hl.u16((across[x, y - 1] + across[x, y] + across[x, y + 1]) // 9)
    down.split(y, y, row, 32).vectorize(x, 32)
    across.store_at(down, y).compute_at(down, row).vectorize(x, 16)
    return down


def main(folder: Path) -> None:
    with distributed.Client(
        n_workers=2, threads_per_worker=1, memory_limit="1GB", host="127.0.0.1", dashboard_address=None
    ) as client:
        noise = da.random.default_rng(1).integers(0, 4096, SHAPE, dtype=np.uint16, chunks=CHUNK)
        heddle.dask.to_zarr(noise, folder / "in.zarr")
        workers, start = client.run(os.getpid), time.perf_counter()
        image, source = hl.ImageParam(hl.UInt(16), 2, "image"), da.from_zarr(folder / "in.zarr")
        heddle.dask.to_zarr(heddle.dask.apply(blur(image), {image: source}), folder / "out.zarr")
        seconds = time.perf_counter() - start
        assert workers == client.run(os.getpid), "a worker was restarted"
        peaks = client.run(lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
        print(f"\n{source.nbytes / 2**30:.0f} GiB in {seconds:.0f} s; the workers' peaks: {[*peaks.values()]} MiB")

        for corner in 0, 5 * CHUNK - 50, SHAPE[0] - 100:
            low, high = max(corner - 1, 0), min(corner + 101, SHAPE[0])
            padded = np.pad(
                source[low:high, low:high].compute().astype(int), (low - corner + 1, corner + 101 - high), "edge"
            )
            expected = np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).sum((2, 3)) // 9
            window = slice(corner, corner + 100)
            assert np.array_equal(da.from_zarr(folder / "out.zarr")[window, window].compute(), expected)


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
