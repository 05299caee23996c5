import pathlib
import tempfile

import halide as hl
from common import noise, show

source = hl.ImageParam(hl.UInt(8), 2, "source")
radius = hl.Param(hl.Int(32), "radius", 3)
radius.set_range(0, 8)
x, y = hl.vars("x y")
disc = hl.RDom([(-radius, 2 * radius + 1), (-radius, 2 * radius + 1)])
disc.where(disc.x * disc.x + disc.y * disc.y <= radius * radius)
dilated = hl.Func("dilated")
dilated[x, y] = hl.maximum(source[x + disc.x, y + disc.y])
pipeline = hl.Pipeline(dilated)
pipeline.add_requirement(radius != 2, "two is unlucky:", radius)

pipeline.infer_input_bounds([20, 10])
needed = source.get()
print([(needed.dim(d).min(), needed.dim(d).extent()) for d in range(2)])
filled = hl.Buffer(noise((16, 26)))
filled.set_min([-3, -3])
needed.copy_from(filled)
show("dilated", pipeline.realize([20, 10]))
for value, sizes in (3, [21, 10]), (2, [1, 1]), (9, [1, 1]):
    radius.set(value)
    try:
        pipeline.realize(sizes)
    except hl.HalideError as error:
        print("refused", "unlucky" in str(error))

query, wanted = hl.Buffer.make_bounds_query(hl.UInt(8), [0, 0]), hl.Buffer(hl.UInt(8), [4, 4])
wanted.set_min([100, 200])
pipeline.compile_to_callable([source, radius])(query, 2, wanted)
print([(query.dim(d).min(), query.dim(d).extent()) for d in range(2)])

with tempfile.TemporaryDirectory() as folder:
    dilated.compile_to_static_library(f"{folder}/dilate", [source, radius], "dilate")
    dilated.compile_to({hl.OutputFileType.object: f"{folder}/other.o"}, [source, radius], "other")
    print(sorted(path.name for path in pathlib.Path(folder).iterdir()))
hl.evaluate(hl.print(hl.Expr(4) * 5, "is", 2 * hl.Expr(10)))
