"""A generator executable: `python brighten_generator.py -o FOLDER target=host gain=2` writes a library for C."""

import heddle as hl


@hl.generator(name="brighten")
class Brighten(hl.Generator):
    gain = hl.GeneratorParam(1)
    image = hl.InputBuffer(hl.UInt(8), 2)
    offset = hl.InputScalar(hl.Int(16))
    result = hl.OutputBuffer(hl.UInt(8), 2)

    def generate(self) -> None:
        x, y = hl.vars("x y")
        self.result[x, y] = hl.u8_sat(hl.i32(self.image[x, y]) * self.gain + self.offset)
        self.result.vectorize(x, self.natural_vector_size(hl.UInt(8))).parallel(y, 16)


if __name__ == "__main__":
    hl.main()
