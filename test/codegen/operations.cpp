// Every operation on awkward operands, against the reference evaluator's arithmetic.
#include "harness.h"
#include "support/catch.h"

#include <fmt/core.h>

#include <cmath>

namespace heddle::test {
namespace {

using ir::Expr;
using ir::Op;
using reference::Scalar;

const std::vector integer_types{u8, i8, u16, i16, u32, i32, u64, i64};
const std::vector float_types{f16, bf16, f32, f64};

std::vector<Scalar> awkward_values(ir::Type type) {
    std::vector<Scalar> values;
    if (type.is_float()) {
        // Among them, ties of each narrow type and values just past a tie, which rounding twice gets wrong.
        for (long double size : {0.0L,
                                 0.5L,
                                 1.0L,
                                 2.5L,
                                 0.1L,
                                 127.5L,
                                 255.9L,
                                 32768.0L,
                                 65519.0L,
                                 65520.0L,
                                 0x1p31L,
                                 0x1p32L,
                                 0x1p63L,
                                 0x1p64L,
                                 0x1p-24L,
                                 0x1.8p-24L,
                                 0x1p-140L,
                                 0x1.002p0L,
                                 0x1.0020000001p0L,
                                 0x1.0100000001p0L,
                                 1e300L,
                                 static_cast<long double>(INFINITY),
                                 static_cast<long double>(NAN),
                                 7.0L}) {
            values.push_back(reference::from_real(type, size));
            values.push_back(reference::from_real(type, -size));
        }
        return values;
    }
    const uint64_t top = uint64_t{1} << (type.bits - 1);
    for (uint64_t size : std::initializer_list<uint64_t>{0, 1, 2, 3, 7, type.bits, type.bits - 1U, 129, 0x1010001,
                                                         0x4040000000000001, top, top - 1}) {
        values.push_back(reference::from_bits(type, size));
        values.push_back(reference::from_bits(type, -size));
    }
    return values;
}

/// Applies many operations to every pair of awkward values, in one pipeline.
class OperationTable {
public:
    OperationTable(ir::Type first, ir::Type second) {
        const std::vector<Scalar> xs = awkward_values(first), ys = awkward_values(second);
        count_ = static_cast<int>(xs.size() * ys.size());
        x_ = &program_.input(first, count_);
        y_ = &program_.input(second, count_);
        for (int i = 0; i < count_; i++) {
            x_->set(i, xs[i % xs.size()]);
            y_->set(i, ys[i / xs.size()]);
        }
    }

    void unary(Op op, double tolerance = 0) { add(op, 1, {}, tolerance); }
    void binary(Op op, double tolerance = 0) { add(op, 2, {}, tolerance); }
    void by_constant(Op op, int64_t value) { add(op, 2, {}, 0, value); }
    void convert(Op op, ir::Type type) { add(op, 1, type, 0); }

    void check(const Place &place, int lanes) {
        const ir::Stmt body = program_.serial(count_ / lanes, [&](Expr outer) {
            return program_.vector(lanes, [&](Expr inner) {
                std::vector<ir::Stmt> stores;
                const Expr i = outer * lanes + inner;
                for (const Row &row : rows_) stores.push_back(row.results->store(i, build(row, i)));
                return ir::block(stores);
            });
        });
        REQUIRE(program_.run(place, program_.on(place, body)) == HEDDLE_OK);
        for (const Row &row : rows_) {
            for (int i = 0; i < count_; i++) {
                const std::array operands{
                    x_->at(i), row.constant ? reference::from_bits(y_->buffer->type, *row.constant) : y_->at(i)};
                const Scalar got = row.results->at(i);
                const Scalar expected = reference::apply(row.op, got.type, std::span(operands).first(row.arity));
                if (reference::same_value(got, expected) || is_close(got, expected, row.tolerance)) continue;
                FAIL_CHECK(fmt::format("{}, {} lanes: {} of {} {} and {} gave {} {}, not {}", place.name, lanes,
                                       to_string(row.op), to_string(operands[0].type), to_string(operands[0]),
                                       to_string(operands[1]), to_string(got.type), to_string(got),
                                       to_string(expected)));
                break;
            }
        }
    }

    void check_everywhere() {
        for (const Place &place : all_places()) {
            if (!place.is_gpu()) check(place, 1);
            check(place, place.is_gpu() ? 2 : 8);
        }
    }

private:
    struct Row {
        Op op;
        size_t arity;
        std::optional<ir::Type> converts_to;
        double tolerance;
        std::optional<int64_t> constant;
        Array *results;
    };

    static bool is_close(Scalar got, Scalar expected, double tolerance) {
        const long double error = std::abs(reference::to_real(got) - reference::to_real(expected));
        return tolerance > 0 && error <= tolerance * std::abs(reference::to_real(expected)) + 1e-44;
    }

    Expr build(const Row &row, Expr i) {
        const Expr x = (*x_)(i), y = row.constant ? ir::constant_like((*y_)(i), *row.constant) : (*y_)(i);
        if (row.converts_to) return ir::convert(row.op, *row.converts_to, x);
        return row.arity == 1 ? ir::build(row.op, {x}) : ir::build(row.op, {x, y});
    }

    void add(Op op, size_t arity, std::optional<ir::Type> type, double tolerance,
             std::optional<int64_t> constant = {}) {
        Row &row = rows_.emplace_back(Row{op, arity, type, tolerance, constant});
        row.results = &program_.output(build(row, program_.index(0)).type(), count_);
    }

    Program program_;
    Array *x_, *y_;
    int count_;
    std::vector<Row> rows_;
};

} // namespace

TEST_CASE("integer operations have their written meanings") {
    for (ir::Type type : integer_types) {
        OperationTable table(type, type);
        for (Op op : {Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Mod, Op::DivTrunc, Op::ModTrunc, Op::Min, Op::Max,
                      Op::AbsDiff, Op::Eq, Op::Lt, Op::Le, Op::And, Op::Or, Op::Xor, Op::Shl, Op::Shr}) {
            table.binary(op);
        }
        for (Op op : {Op::Abs, Op::Not, Op::Popcount, Op::LeadingZeros, Op::TrailingZeros}) table.unary(op);
        for (Op op : {Op::Div, Op::Mod, Op::DivTrunc, Op::ModTrunc, Op::Shr}) {
            for (int constant : {-1, -3, 4, 7}) table.by_constant(op, constant);
        }
        table.check_everywhere();
    }
}

TEST_CASE("a shift's count may have the other signedness") {
    for (auto [value, count] : {std::pair(u8, i8), std::pair(i32, u32), std::pair(u64, i64)}) {
        OperationTable table(value, count);
        table.binary(Op::Shl);
        table.binary(Op::Shr);
        table.check_everywhere();
    }
}

TEST_CASE("float operations keep NaN, infinities, signed zeros and denormals") {
    for (ir::Type type : float_types) {
        OperationTable table(type, type);
        for (Op op :
             {Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Mod, Op::Min, Op::Max, Op::AbsDiff, Op::Eq, Op::Lt, Op::Le}) {
            table.binary(op);
        }
        for (Op op : {Op::Neg, Op::Abs, Op::Floor, Op::Ceil, Op::Round, Op::Trunc, Op::Sqrt}) table.unary(op);
        table.check_everywhere();
    }
}

TEST_CASE("math functions are accurate") {
    for (ir::Type type : {f32, f64}) {
        OperationTable table(type, type);
        const double tolerance = type == f32 ? 1e-6 : 1e-14;
        for (Op op : {Op::Exp, Op::Log, Op::Sin, Op::Cos, Op::Tan, Op::Asin, Op::Acos, Op::Atan, Op::Sinh, Op::Cosh,
                      Op::Tanh, Op::Asinh, Op::Acosh, Op::Atanh, Op::Erf}) {
            table.unary(op, tolerance);
        }
        table.binary(Op::Pow, tolerance);
        table.binary(Op::Atan2, tolerance);
        table.check_everywhere();
    }
}

TEST_CASE("exp and log are within 1.5 units in the last place, and alike on scalars and vectors") {
    const Place place = GENERATE(from_range(cpus()));
    const Op op = GENERATE(Op::Exp, Op::Log);
    constexpr int count = 1 << 18;
    Program p;
    Array &in = p.input(f32, count), &scalars = p.output(f32, count), &vectors = p.output(f32, count);
    for (int i = 0; i < count; i++) in.set(i, reference::from_bits(f32, uint64_t{16383} * i));
    auto apply = [&](Array &out, Expr i) { return out.store(i, ir::build(op, {in(i)})); };
    const ir::Stmt scalar_loop = p.serial(count, [&](Expr i) { return apply(scalars, i); });
    const ir::Stmt vector_loop = p.serial(
        count / 8, [&](Expr i) { return p.vector(8, [&](Expr lane) { return apply(vectors, i * 8 + lane); }); });
    REQUIRE(p.run(place, ir::block({scalar_loop, vector_loop})) == HEDDLE_OK);

    double worst = 0;
    int differences = 0;
    for (int i = 0; i < count; i++) {
        const auto x = static_cast<double>(reference::to_real(in.at(i)));
        const double exact = op == Op::Exp ? std::exp(x) : std::log(x);
        differences += !reference::same_value(scalars.at(i), vectors.at(i));
        if (reference::same_value(scalars.at(i), reference::from_real(f32, exact))) continue;
        const double unit = std::ldexp(1, std::clamp(std::ilogb(exact), -126, 127) - 23);
        const double error = std::abs(static_cast<double>(reference::to_real(scalars.at(i))) - exact) / unit;
        worst = std::isnan(error) ? INFINITY : std::max(worst, error);
    }
    CHECK(worst <= 1.5);
    CHECK(differences == 0);
}

TEST_CASE("conversions wrap, saturate and round once") {
    std::vector<ir::Type> types = integer_types;
    types.insert(types.end(), float_types.begin(), float_types.end());
    types.push_back(ir::bool_type);
    for (ir::Type from : types) {
        OperationTable table(from, ir::bool_type);
        for (ir::Type to : types) {
            if (to == from) continue;
            table.convert(Op::Cast, to);
            if (from.is_integer() && to.is_integer()) table.convert(Op::SaturatingCast, to);
        }
        table.check_everywhere();
    }
}

TEST_CASE("indices are exact on either side of 32 bits") {
    const Place place = GENERATE(from_range(all_places()));
    const int64_t scale = GENERATE(int64_t{1}, int64_t{1} << 33);
    Program p;
    const Expr start = p.parameter(-9), divisor = p.parameter(-3);
    Array &out = p.output(i64, 5 * 16);
    const ir::Stmt body = p.vector(16, [&](Expr lane) {
        const Expr x = (start + lane) * scale + 1;
        const std::array results{x / 7, x % divisor, ir::min(x, divisor), x / divisor,
                                 ir::select(ir::le(x, divisor * scale), x * divisor, lane)};
        std::vector<ir::Stmt> stores;
        for (int64_t i = 0; i < 5; i++) stores.push_back(out.store(lane + 16 * i, ir::cast(i64, results[i])));
        return ir::block(stores);
    });
    REQUIRE(p.run(place, p.on(place, body)) == HEDDLE_OK);
    for (int64_t lane = 0; lane < 16; lane++) {
        const int64_t x = (lane - 9) * scale + 1;
        CHECK(out.number(lane) == ir::euclidean_div(x, 7));
        CHECK(out.number(lane + 16) == ir::euclidean_mod(x, -3));
        CHECK(out.number(lane + 32) == std::min<int64_t>(x, -3));
        CHECK(out.number(lane + 48) == ir::euclidean_div(x, -3));
        CHECK(out.number(lane + 64) == (x <= -3 * scale ? x * -3 : lane));
    }
}

} // namespace heddle::test
