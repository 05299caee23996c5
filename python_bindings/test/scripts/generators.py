import halide as hl
import numpy as np
from common import noise, show

x, y = hl.vars("x y")


@hl.generator(name="box")
class Box:
    radius = hl.GeneratorParam(1)
    vectorize = hl.GeneratorParam(True)
    source = hl.InputBuffer(hl.UInt(8), 2)
    bias = hl.InputScalar(hl.Int(32))
    total = hl.OutputBuffer(hl.Int(32), 2)

    def generate(g):
        r = hl.RDom([(-g.radius, 2 * g.radius + 1)])
        g.total[x, y] = hl.sum(hl.i32(g.source[hl.clamp(x + r, 0, 39), y])) + g.bias
        if g.vectorize:
            g.total.vectorize(x, g.natural_vector_size(hl.Int(32)))


@hl.generator(name="slope")
class Slope:
    reach = hl.GeneratorParam(1)
    source = hl.InputBuffer(hl.UInt(8), 2)
    slope = hl.OutputBuffer(hl.Int(32), 2)

    def generate(self):
        self.slope[x, y] = hl.i32(self.source[hl.min(x + self.reach, 39), y]) - self.source[x, y]


@hl.generator()
class Bands:
    count = hl.GeneratorParam(1)
    source = hl.InputBuffer(hl.UInt(8), 2)
    first = hl.OutputBuffer(None, 2)

    def configure(self):
        for i in range(1, self.count):
            self.add_output(f"band{i}", hl.OutputBuffer(hl.Int(32), 2))

    def generate(self):
        self.first[x, y] = hl.cast(self.first.type(), self.source[x, y]) * 3
        for i in range(1, self.count):
            slope = Slope.call(self.source, generator_params={"reach": i})
            getattr(self, f"band{i}")[x, y] = slope[x, y] * 2 - self.source[x, y]


image, output = noise((9, 40)), np.empty((9, 40), np.int32)
target = hl.get_jit_target_from_environment()
with hl.GeneratorContext(target):
    Box(generator_params={"radius": 2}).compile_to_callable()(image, 5, output)
show("box", output)
with hl.GeneratorContext(target):
    Box().compile_to_callable()(image, bias=-1, total=output)
show("default", output)
bands = [np.empty((9, 40), kind) for kind in (np.uint16, np.int32, np.int32)]
with hl.GeneratorContext(target):
    Bands(generator_params={"count": "3", "first.type": "uint16"}).compile_to_callable()(image, *bands)
for band in bands:
    show("band", band)
