import halide as hl
from common import noise, show

x, y, xo, yo, xi, yi, tile = hl.vars("x y xo yo xi yi tile")


def shrink(f):
    rows, both = hl.Func(), hl.Func()
    rows[x, y, hl._] = (f[x, 2 * y - 1, hl._] + 2 * f[x, 2 * y, hl._] + f[x, 2 * y + 1, hl._]) // 4
    both[x, y, hl._] = (rows[2 * x - 1, y, hl._] + 2 * rows[2 * x, y, hl._] + rows[2 * x + 1, y, hl._]) // 4
    both.compute_root().vectorize(x, 8)
    rows.compute_at(hl.LoopLevel(both, y))
    return both


image = hl.Buffer(noise((3, 50, 70), "int16") // 8)
for extend in hl.BoundaryConditions.mirror_interior, hl.BoundaryConditions.repeat_image:
    levels = [extend(image)]
    levels += [shrink(levels[0])]
    levels += [shrink(levels[1])]
    detail, coarse = hl.Func("detail"), hl.Func("coarse")
    detail[x, y, hl._] = levels[0][x, y, hl._] - levels[1][x // 2, y // 2, hl._]
    coarse[x, y, hl._] = levels[2][x, y, hl._]
    detail.tile(x, y, xo, yo, xi, yi, 32, 8).fuse(xo, yo, tile).parallel(tile)
    levels[1].in_(detail).compute_at(detail, tile).store_in(hl.MemoryType.Stack)
    outputs = [hl.Buffer(hl.Int(16), [70, 50, 3]), hl.Buffer(hl.Int(16), [18, 13, 3])]
    hl.Pipeline([detail, coarse]).realize(outputs)
    show("detail", outputs[0])
    show("coarse", outputs[1])

framed = hl.BoundaryConditions.constant_exterior(hl.lambda_func(x, y, x * y), -1, [(1, 3), (0, 2)])
show("framed", framed.realize([6, 4]))
