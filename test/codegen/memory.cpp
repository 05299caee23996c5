// Vector loads and stores of every layout. Each array ends with the last element used, so an overrun faults.
#include "harness.h"
#include "support/catch.h"

namespace heddle::test {
namespace {

using ir::Expr;

/// Offsets as functions of the lane and of numbers that the compiler cannot see, for expressions and integers alike.
template <typename Number>
std::vector<Number> layouts(Number lane, int64_t lanes, Number one, Number three) {
    using std::max, std::min;
    return {lane + one,
            (lanes - 1) - lane,
            three,
            lane * 2,
            lane * 3 + one,
            lane * 9,
            lane / 2,
            (lane + three) / 2,
            lane * three,
            lane % 4 + lane / 4 * three * 2,
            max(min(lane - three, three + one), one - 1),
            max(lane - one, one - 1),
            min(lane + one, three * 40),
            min(lane + three * 50, three),
            min(lane * 2 + one, three * 3),
            max(min(lane - one, three * 4), one) * 3,
            lane * lane * one % 7};
}

enum class Mask : uint8_t { None, Constant, Varying };

/// Runs one load and one store for each layout, on the lanes that `mask` leaves.
void check_layouts(const Place &place, ir::Type type, int lanes, Mask mask) {
    INFO(place.name << ", " << lanes << " lanes of " << to_string(type) << ", mask " << static_cast<int>(mask));
    const int active = mask == Mask::None ? lanes : lanes - 2;
    std::vector<std::vector<int64_t>> offsets(layouts<int64_t>(0, 1, 1, 3).size());
    for (int64_t lane = 0; lane < active; lane++) {
        for (size_t i = 0; i < offsets.size(); i++) offsets[i].push_back(layouts<int64_t>(lane, lanes, 1, 3)[i]);
    }

    Program p;
    const Expr one = p.parameter(1, {-100, 100}), three = p.parameter(3, {-100, 100});
    const Expr limit = mask == Mask::Varying ? p.parameter(active) : p.index(active);
    std::vector<std::array<Array *, 3>> arrays;
    const ir::Stmt body = p.vector(lanes, [&](Expr lane) {
        std::vector<ir::Stmt> stores;
        for (Expr offset : layouts(lane, lanes, one, three)) {
            const int size = static_cast<int>(std::ranges::max(offsets[arrays.size()])) + 1;
            Array &in = p.input(type, size).fill([](int64_t i) { return i % 251 + 1; });
            Array &loaded = p.output(type, active), &stored = p.output(type, size);
            arrays.push_back({&in, &loaded, &stored});
            stores.push_back(loaded.store(lane, in(offset)));
            stores.push_back(stored.store(offset, ir::cast(type, ir::cast(i32, lane + 1))));
        }
        return ir::guard(ir::lt(lane, limit), ir::block(stores));
    });
    REQUIRE(p.run(place, p.on(place, body)) == HEDDLE_OK);

    for (size_t i = 0; i < arrays.size(); i++) {
        INFO("layout " << i);
        const auto [in, loaded, stored] = arrays[i];
        std::vector<int64_t> expected(stored->count), got;
        for (int lane = 0; lane < active; lane++) {
            REQUIRE(loaded->number(lane) == in->number(offsets[i][lane]));
            expected[offsets[i][lane]] = lane + 1;
        }
        for (int j = 0; j < stored->count; j++) got.push_back(stored->number(j));
        REQUIRE(got == expected);
    }
    if (place.name == "host") {
        CHECK(occurrences(p.assembly(x86("sapphirerapids"), body), "ret") > 0);
        CHECK(occurrences(p.assembly(arm(), body), "ret") > 0);
    }
}

} // namespace

TEST_CASE("vectors load and store through any layout, and touch nothing past it") {
    const Mask mask = GENERATE(Mask::None, Mask::Constant, Mask::Varying);
    for (const Place &place : all_places()) {
        check_layouts(place, u8, place.is_gpu() ? 4 : 32, mask);
        check_layouts(place, u16, 7, mask);
        check_layouts(place, f32, 8, mask);
        check_layouts(place, mask == Mask::None ? i32 : f64, mask == Mask::None ? 24 : 3, mask);
    }
}

TEST_CASE("a load's own mask gives zero and guards its offset") {
    const Place place = GENERATE(from_range(all_places()));
    Program p;
    const Expr five = p.parameter(5);
    Array &in = p.input(i16, 5).fill([](int64_t i) { return 4 - i; });
    Array &out = p.output(i16, 32);
    const ir::Stmt body = p.vector(8, [&](Expr lane) {
        const Expr inside = ir::lt(lane, five), never = ir::lt(five, 0);
        return ir::block({out.store(lane, in(ir::cast(ir::index_type, in(lane, inside)), inside)),
                          out.store(lane + 8, in(lane / 2, inside)), out.store(lane + 16, in(lane + five, never)),
                          out.store(lane + 24, in(five, never) + in(five - 5, ir::negate(never)))});
    });
    REQUIRE(p.run(place, p.on(place, body)) == HEDDLE_OK);
    for (int lane = 0; lane < 8; lane++) {
        CHECK(out.number(lane) == (lane < 5 ? lane : 0));
        CHECK(out.number(lane + 8) == (lane < 5 ? 4 - lane / 2 : 0));
        CHECK(out.number(lane + 16) == 0);
        CHECK(out.number(lane + 24) == 4);
    }
}

TEST_CASE("a dense load of narrow elements takes just the lanes that are on, in any pattern") {
    const Place place = GENERATE(from_range(cpus()));
    const ir::Type type = GENERATE(values({u8, i16, f16}));
    const int lanes = GENERATE(8, 16, 32, 64), left_off = GENERATE(1, 2, 3, 7), period = GENERATE(2, 5, 100);
    const auto is_on = [=](int64_t lane) { return lane < lanes - left_off && lane % period != 1; };
    Program p;
    Array &in = p.input(type, lanes - left_off).fill([](int64_t i) { return i + 1; });
    Array &on = p.input(i32, lanes).fill(is_on);
    Array &out = p.output(type, lanes);
    const ir::Stmt body = p.vector(lanes, [&](Expr lane) {
        return out.store(lane, in(lane, ir::lt(p.index(0), ir::cast(ir::index_type, on(lane)))));
    });
    REQUIRE(p.run(place, body) == HEDDLE_OK);
    for (int lane = 0; lane < lanes; lane++) CHECK(out.number(lane) == (is_on(lane) ? lane + 1 : 0));
}

TEST_CASE("nested vector loops are rows of dense runs, under the masks of both") {
    const Place place = GENERATE(from_range(all_places()));
    Program p;
    const Expr stride = p.parameter(10), rows = p.parameter(3);
    Array &in = p.input(f32, 24).fill([](int64_t i) { return i + 1; });
    Array &out = p.output(f32, 16);
    const ir::Stmt body = p.vector(4, [&](Expr y) {
        const ir::Stmt transpose = p.vector(4, [&](Expr x) { return out.store(x * 4 + y, in(y * stride + x)); });
        return ir::make(ir::If{ir::lt(y, rows), transpose, out.store(y, in(p.index(7)))});
    });
    REQUIRE(p.run(place, p.on(place, body)) == HEDDLE_OK);
    for (int i = 0; i < 16; i++) CHECK(out.number(i) == (i % 4 < 3 ? i % 4 * 10 + i / 4 + 1 : i == 3 ? 8 : 0));
}

TEST_CASE("stores that interleave become one, and a load between them still sees the earlier ones") {
    const Place place = GENERATE(from_range(cpus()));
    Program p;
    Array &in = p.input(u8, 16).fill([](int64_t i) { return 10 * i; });
    Array &out = p.output(u8, 48);
    auto channel = [&](int c, bool from_previous) {
        return p.vector(
            16, [&](Expr x) { return out.store(x * 3 + c, from_previous ? out(x * 3 + c - 1) + 1 : in(x) + c); });
    };
    const bool chained = GENERATE(false, true);
    const ir::Stmt body = ir::block({channel(0, false), channel(1, chained), channel(2, false)});
    REQUIRE(p.run(place, body) == HEDDLE_OK);
    for (int i = 0; i < 48; i++) CHECK(out.number(i) == i / 3 * 10 + i % 3);
    if (!chained) CHECK(occurrences(p.assembly(x86("x86-64-v3"), body), "vpextrb") == 0);
}

TEST_CASE("a store evaluates everything first, and later loads see it") {
    const Place place = GENERATE(from_range(all_places()));
    Program p;
    Array &a = p.output(i32, 8).fill([](int64_t i) { return i; });
    Array &b = p.output(i32, 8).fill([](int64_t i) { return 100 + i; });
    const ir::Stmt body = p.vector(4, [&](Expr x) {
        const Expr at = ir::cast(ir::index_type, a(p.index(0))) + x * 2;
        const ir::Stmt swap = ir::make(ir::Store{{{a.buffer, at, b(at)}, {b.buffer, at, a(at)}}});
        return ir::block({swap, p.serial(3, [&](Expr) { return b.store(x * 2, b(x * 2) + a(x * 2)); })});
    });
    REQUIRE(p.run(place, p.on(place, body)) == HEDDLE_OK);
    for (int i = 0; i < 8; i++) {
        CHECK(a.number(i) == (i % 2 ? i : 100 + i));
        CHECK(b.number(i) == (i % 2 ? 100 + i : i + 3 * (100 + i)));
    }
}

} // namespace heddle::test
