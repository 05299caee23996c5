import halide as hl
from common import noise, show

source = hl.ImageParam(hl.UInt(16), 2, "source")
x, y, xi, yi = hl.vars("x y xi yi")
across, down = hl.funcs("across down")
edged = hl.BoundaryConditions.repeat_edge(source)
across[x, y] = (hl.u32(edged[x - 1, y]) + edged[x, y] + edged[x + 1, y]) // 3
down[x, y] = hl.u16((across[x, y - 1] + across[x, y] + across[x, y + 1]) / 3)
down.split(y, y, yi, 8).parallel(y).vectorize(x, 16)
across.store_at(down, y).compute_at(down, yi).vectorize(x, factor=16)

for height, width in (37, 101), (8, 16):
    pixels = noise((height, width), "uint16")
    source.set(hl.Buffer(pixels))
    result = down.realize([width, height])
    show("blur", result)
    print(result.width(), result.height(), result.type() == hl.UInt(16), result[3, 2], result.dim(1).stride())
print([argument.name for argument in down.infer_arguments()])
