"""The directives that only Heddle has, on the emulator."""

import heddle as hl
import numpy as np

TARGET = hl.Target("host-cuda-emulate")
x, y, xo, yo = hl.vars("x y xo yo")


def test_a_scan_runs_across_threads_and_blocks():
    values = np.random.default_rng(1).integers(-9, 9, 1009, dtype=np.int32)
    r, block, thread = hl.RDom([(1, len(values) - 1)]), hl.RVar("block"), hl.RVar("thread")
    total = hl.Func("total")
    total[x] = hl.Buffer(values)[x]
    total[r] += total[r - 1]
    total.update().scan().split(r, block, thread, 64).gpu_threads(thread).gpu_blocks(block)
    assert np.array_equal(total.realize([len(values)], TARGET), values.cumsum())


def test_a_product_runs_on_the_matrix_units(tmp_path):
    random = np.random.default_rng(2)
    a, b = (random.integers(-7, 7, shape).astype(np.float16) for shape in ((37, 101), (101, 67)))
    k, ko, ki = hl.RDom([(0, 101)]), hl.RVar("ko"), hl.RVar("ki")
    product = hl.Func("product")
    product[x, y] = 0.0
    product[x, y] += hl.f32(hl.Buffer(a)[k, y]) * hl.f32(hl.Buffer(b)[x, k])
    update = product.update().tile(x, y, xo, yo, x, y, 64, 64).split(k, ko, ki, 64)
    update.reorder(x, y, ki, ko, xo, yo).gpu_blocks(xo, yo).tensor_core(x, y, ki, stages=2)
    assert np.array_equal(product.realize([67, 37], TARGET), a.astype(np.float64) @ b.astype(np.float64))
    product.compile_to_assembly(str(tmp_path / "product.s"), [], "product", hl.Target("host-cuda-cuda_capability_80"))
    assert "mma.sync" in (tmp_path / "product.s").read_text()
