import halide as hl
import numpy as np
from common import noise, show

pixels = noise((19, 41, 3))
source = hl.ImageParam(hl.UInt(8), 3, "source")
source.dim(0).set_stride(3)
source.dim(2).set_stride(1).set_bounds(0, 3)
strength = hl.Param(hl.UInt(8), "strength")
invert = hl.Param(hl.Bool(), "invert")
x, y, c = hl.vars("x y c")

red, green, blue = (hl.u16(source[x, y, channel]) for channel in range(3))
luma = hl.Func("luma")
luma[x, y] = hl.u8(hl.rounding_shift_right(77 * red + 150 * green + 29 * blue, 8))
tinted = hl.mux(c, [hl.saturating_add(luma[x, y], hl.u8(40)), luma[x, y], hl.absd(luma[x, y], hl.u8(30))])
mixed = hl.lerp(source[x, y, c], tinted, strength)
output = hl.Func("output")
output[x, y, c] = hl.select(invert, ~mixed, (x + y) % 7 == 0, mixed ^ 1, mixed)
output.bound(c, 0, 3).reorder(c, x, y).unroll(c).vectorize(x, 16)
output.specialize(invert).parallel(y)

source.set(hl.Buffer(pixels.transpose(2, 0, 1)))
for amount, flip in (0, False), (200, True):
    strength.set(amount)
    invert.set(flip)
    planar = np.zeros((3, 19, 41), np.uint8)
    output.realize(hl.Buffer(planar))
    show("graded", planar)
