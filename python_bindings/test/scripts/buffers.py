import halide as hl
import numpy as np
from common import noise, show


def describe(buffer):
    print([(buffer.dim(d).min(), buffer.dim(d).extent(), buffer.dim(d).stride()) for d in range(buffer.dimensions())])


array = noise((4, 5, 6), np.int16)
buffer = hl.Buffer(array, name="cube")
describe(buffer)
describe(hl.Buffer(array, reverse_axes=False))
describe(buffer.reverse_axes())
print(buffer.name(), buffer.channels(), buffer.size_in_bytes(), buffer.number_of_elements(), buffer.type().bits())
buffer[1, 2, 3] = -7
print(array[3, 2, 1], np.shares_memory(np.asarray(buffer), array))

window = hl.Buffer(array)
window.crop(0, 2, 3)
window.translate([10, 0, -1])
describe(window)
print(window.left(), window.right(), window.contains([12, 0, -1]), window[12, 0, -1] == array[0, 0, 2])
window.fill(9)
print(window.all_equal(9), buffer.all_equal(9))
show("filled", array)
show("slice", buffer.sliced(1, 2).copy())
show("transposed", buffer.transposed(0, 2))

canvas = hl.Buffer(hl.Float(64), [3, 2])
canvas.set_min([5, 7])
canvas.for_each_element(lambda at: canvas.__setitem__(at, at[0] / at[1]))
show("canvas", canvas)
describe(hl.Buffer.make_interleaved(hl.UInt(8), 4, 3, 2))
scalar = hl.Buffer.make_scalar(hl.Int(32))
scalar[()] = 11
print(scalar[()], scalar.dimensions())
try:
    canvas[0, 0]
except IndexError:
    print("outside")
