import halide as hl
import numpy as np
from common import noise, show

a, b = hl.ImageParam(hl.Float(32), 2, "a"), hl.ImageParam(hl.Float(32), 2, "b")
scale = hl.Param(hl.Float(32), "scale", 1.0)
i, j, ii, ji = hl.vars("i j ii ji")
k = hl.RDom([(0, a.dim(0).extent())], "k")
product, result = hl.Func("product"), hl.Func("result")
product[j, i] += a[k, i] * b[j, k]
result[j, i] = scale * product[j, i] ** 2 - 1 / (1 + hl.exp(-product[j, i] / 8))

result.tile(j, i, ji, ii, xfactor=16, yfactor=4).vectorize(ji).unroll(ii).parallel(i)
product.compute_at(result, j).vectorize(j).unroll(i)
product.update(0).reorder(j, i, k).vectorize(j).unroll(i)
multiply = result.compile_to_callable([a, b, scale])

left, right = noise((23, 31), np.float32), noise((31, 45), np.float32, 2)
output = np.empty((23, 45), np.float32)
print(multiply(left, right, 0.5, output))
show("by position", output)
multiply(hl.Buffer(left), scale=2.0, result=output, b=right)
show("by name", output)
