import halide as hl
from common import noise, show

image = hl.Buffer(noise((64, 90)) // 3, "image")
x, y, level, lane = hl.Var("x"), hl.Var("y"), hl.Var("level"), hl.Var("lane")
histogram, running, output = hl.Func("histogram"), hl.Func("running"), hl.Func("output")

r = hl.RDom(image)
histogram[level] = 0
histogram[hl.i32(image[r.x, r.y])] += 1
bins = hl.RDom([(1, 255)], "bins")
running[level] = histogram[0]
running[bins.x] = running[bins.x - 1] + histogram[bins.x]
output[x, y] = hl.u8_sat(running[hl.i32(image[x, y])] * 255 // (image.width() * image.height()))

rows, within = hl.RVar("rows"), hl.RVar("within")
partial = histogram.update().split(r.y, rows, within, 16).rfactor(rows, lane)
partial.compute_root().update().parallel(lane)
histogram.compute_root().bound(level, 0, 256)
running.compute_root()
output.vectorize(x, 8)
show("equalized", output.realize([90, 64]))
print(running.num_update_definitions(), running.has_update_definition(), len(r), r.x.name() != r.y.name())
