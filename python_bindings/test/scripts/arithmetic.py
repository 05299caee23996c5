import halide as hl

seven, byte, real = hl.Expr(-7), hl.u8(200), hl.f32(7.5)
cases = {
    "division": (
        seven / 2,
        seven // 2,
        seven % 2,
        7 / hl.Expr(-2),
        real // 2,
        -real % 2,
        hl.div_round_to_zero(seven, 2),
    ),
    "promotion": (
        byte + 100,
        100 + byte,
        byte + seven,
        byte * 0.5,
        hl.min(byte, 3),
        hl.max(1, byte, 2),
        hl.i64(1) << 40,
    ),
    "constants": (hl.Expr(2**40), hl.Expr(0.1), hl.f64(0.1), hl.cast(hl.Float(64), 0.1), hl.u32(4000000000), hl.i8(-3)),
    "bits": (byte >> 3, byte & 15, 1 | byte, hl.popcount(byte), hl.reinterpret(hl.UInt(32), real), ~byte),
    "logic": (seven < 0, seven > 0, (seven != 1) & (byte >= 200), hl.logical_not(seven == -7), hl.is_nan(real)),
    "rounding": (hl.round(2.5), hl.floor(-real), hl.trunc(-real), hl.fract(real), hl.u8_sat(seven), hl.i8_sat(byte)),
    "fixed": (hl.widening_mul(byte, byte), hl.halving_add(byte, byte), hl.mul_shift_right(byte, byte, 8), seven**2),
}
for name, values in cases.items():
    print(name, [(str(value.type().code()), value.type().bits(), hl.evaluate(value)) for value in values])

print(hl.evaluate(hl.Int(16).max()), hl.UInt(8).can_represent(hl.Int(8)), hl.Float(32).with_bits(64).bytes())
target = hl.Target("x86-64-linux-avx2-sse41-avx")
print(target.natural_vector_size(hl.Float(32)), target.has_feature(hl.TargetFeature.AVX2), target.arch, target.bits)
for mistake in lambda: bool(seven < 0), lambda: byte + 300, lambda: hl.Func("f").realize([1]):
    try:
        mistake()
    except (ValueError, hl.HalideError) as error:
        print(isinstance(error, hl.HalideError))
