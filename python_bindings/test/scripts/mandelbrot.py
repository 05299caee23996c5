import halide as hl
from common import show


class Fixed:
    """A complex number with 12 fractional bits."""

    def __init__(self, real, imaginary):
        self.real, self.imaginary = hl.clamp(real, -30000, 30000), hl.clamp(imaginary, -30000, 30000)

    def squared_plus(self, other):
        real = (self.real * self.real - self.imaginary * self.imaginary) >> 12
        return Fixed(real + other.real, ((self.real * self.imaginary) >> 11) + other.imaginary)

    def as_tuple(self):
        return hl.Tuple([self.real, self.imaginary])


x, y, t = hl.vars("x y t")
start = Fixed(x * 200 - 8192, y * 260 - 4096)
orbit = hl.Func("orbit")
orbit[x, y, t] = (0, 0)
step = hl.RDom([hl.Range(1, 20)])
previous = orbit[x, y, step - 1]
orbit[x, y, step] = Fixed(previous[0], previous[1]).squared_plus(start).as_tuple()

real, imaginary = orbit[x, y, step][0], orbit[x, y, step][1]
first, inside = hl.argmin((hl.abs(real) < 8192) & (hl.abs(imaginary) < 8192))
escape = hl.Func("escape")
escape[x, y] = hl.select(inside, (0, hl.u8(1)), (first, hl.u8(0)))
escape.vectorize(x, 4)
orbit.compute_at(escape, x)
steps, mask = escape.realize([61, 32])
show("steps", steps)
show("mask", mask)
print(escape.outputs(), [str(kind) for kind in escape.types()], len(escape[x, y]))
