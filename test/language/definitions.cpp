#include "lang/revision.h"
#include "language/meaning.h"

#include <array>

using namespace heddle;
using namespace heddle::test;

using Values = std::vector<double>;

TEST_CASE("compound assignments start an undefined Func") {
    const Var x;
    const RDom r(1, 4);
    Func total, factorial, counts;
    total(x) += r * x;
    factorial() *= r;
    counts(r / 2) += 1;
    CHECK(row(total, 1, 2) == Values{10, 20});
    CHECK(value_of(factorial()) == 24);
    CHECK(row(counts, 0, 3) == Values{1, 2, 1, 0});
}

TEST_CASE("a tuple element is updated alone") {
    const Var x;
    Func f;
    f(x) = {x, 0.5f};
    f(x)[0] += 10;
    f(x)[1] = f(x)[1] * f(x)[0];
    f(x) *= Tuple(2, 2.0f);
    CHECK(row(f, 2, 2) == Values{24, 12});
}

TEST_CASE("the placeholder fills the missing dimensions") {
    const Var x, y, z;
    Func g, f;
    g(x, y, z) = x + 10 * y + 100 * z;
    f(_, x) = g(x, _);
    CHECK(f.dimensions() == 3);
    CHECK(values_at(f, {{1, 2, 3}}) == Values{213});
}

TEST_CASE("inline reductions") {
    const Var x;
    std::array<int, 6> table{3, 9, -2, 9, -2, 4};
    const Buffer<int> in(table.data(), 6);
    const RDom r(in), window(0, 2);
    CHECK(row(lambda(x, sum(in(x + window))), 0, 2) == Values{12, 7, 7});
    CHECK(value_of(product(in(window))) == 27);
    CHECK(value_of(minimum(in(r))) == -2);
    CHECK(value_of(argmax(in(r))[0]) == 1);
    CHECK(value_of(argmin(in(r))[0]) == 2);
    CHECK(value_of(sum(r, 2)) == 12);
    CHECK(value_of(maximum(r, sum(window, in(r)*window + 1))) == 11);

    RDom below(0, 6);
    below.where(below < x);
    CHECK(row(lambda(x, sum(in(below))), 0, 2) == Values{0, 3, 12});
    CHECK_REFUSED("uses no RDom", sum(x));
    CHECK_REFUSED("two RDoms", sum(r + window));
}

TEST_CASE("boundary conditions") {
    using namespace BoundaryConditions;
    std::array<int, 3> table{1, 2, 3};
    Buffer<int> in(table.data(), 3);
    in.set_min(5);
    CHECK(row(repeat_edge(in), 2, 10) == Values{1, 1, 1, 1, 2, 3, 3, 3, 3});
    CHECK(row(repeat_image(in), 2, 10) == Values{1, 2, 3, 1, 2, 3, 1, 2, 3});
    CHECK(row(mirror_image(in), 2, 10) == Values{3, 2, 1, 1, 2, 3, 3, 2, 1});
    CHECK(row(mirror_interior(in), 2, 10) == Values{2, 3, 2, 1, 2, 3, 2, 1, 2});
    CHECK(row(mirror_interior(in, {{6, 1}}), 4, 7) == Values{2, 2, 2, 2});

    ImageParam image(Int(32), 1);
    image.set(in);
    CHECK(row(constant_exterior(image, 9), 4, 8) == Values{9, 1, 2, 3, 9});

    const Var x, y;
    Func pair;
    pair(x, y) = {x, y};
    CHECK(values_at(repeat_edge(pair, {{Expr(), Expr()}, {0, 2}}), {{7, 7}}) == Values{7, 1});
    CHECK(values_at(constant_exterior(pair, {-1, -2}, {{0, 2}}), {{1, 7}, {2, 7}}) == Values{1, 7, -1, -2});
    CHECK_REFUSED("half of the bounds", repeat_edge(pair, {{0, Expr()}}));
}

TEST_CASE("parameters hold values of their own type") {
    Param<uint8_t> byte("byte");
    Param<> half(Float(16));
    CHECK(byte.get() == 0);
    byte.set(200);
    half.set(1.5);
    CHECK(value_of(half * byte) == 300);
    CHECK(half.get<float16_t>() == float16_t(1.5));
    CHECK_REFUSED("300 does not fit uint8", byte.set(300));
    CHECK_REFUSED("cannot be used as float32", half.get<float>());
    CHECK_REFUSED("-1 does not fit uint8", byte.set_range(-1, 5));

    ImageParam image(UInt(8), 2, "image");
    CHECK_REFUSED("but the Buffer is float32", image.set(Buffer<float>(1, 1)));
    CHECK_REFUSED("no dimension 2", image.channels());
    CHECK_REFUSED("is given 1 coordinate", image(0));
    CHECK_REFUSED("cannot depend on x", image.dim(0).set_min(Var("x")));
}

TEST_CASE("copies of a Buffer share its shape and its memory") {
    Buffer<int> a(4, 3, "a");
    a.fill([](int x, int y) { return x + 10 * y; });
    Buffer<> untyped = a;
    untyped.set_min(1, 1);
    CHECK(a.name() == "a");
    CHECK(a(2, 2) == 11);
    CHECK(value_of(a(Expr(2), 2)) == 11);
    CHECK(a.sliced(1, 3).cropped(0, 2, 1).all_equal(21));
    const Buffer<const int, 2> copy = a.copy();
    a.for_each_value([](int &value, int old) { value = -old; }, copy);
    CHECK(a(2, 2) == -11);
    CHECK_THROWS_AS(untyped.as<float>(), RuntimeError);
    CHECK_THROWS_AS(Buffer<int>().width(), RuntimeError);
}

TEST_CASE("illegal definitions are refused at the user's line, and change nothing") {
    const Var x("x"), y("y");
    RDom r(0, 4), plane(0, 2, 0, 2);
    Func f, g, pair, user;
    CHECK_REFUSED("to be defined", g(x) = f(x));
    CHECK_REFUSED("must be over Vars", f(x + 1) = 0);
    CHECK_REFUSED("Var x twice", f(x, x) = 0);
    CHECK_REFUSED("uses the Var y", f(x) = y);
    CHECK_REFUSED("uses the Var y", f(x) += y);
    CHECK_REFUSED("uses the RVar", f(x) = r);
    CHECK_REFUSED("declared as float32", Func(Float(32), 1, "declared")(x) = x);
    CHECK_FALSE(f.defined());

    f(x, y) = x + y;
    pair(x) = {x, x};
    CHECK_REFUSED("is given 1 coordinate", f(x) = 0);
    CHECK_REFUSED("may not fit an int32", g(x) = f(x, 0.5f));
    CHECK_REFUSED("may not fit an int32", g(x) = f(x, cast<uint32_t>(x)));
    CHECK_REFUSED("gives float32", f(x, y) += 0.5f);
    CHECK_REFUSED("does not stand alone", f(y, x) = 0);
    CHECK_REFUSED("does not stand alone", f(x, 0) = y);
    CHECK_REFUSED("at (x - 1)", f(x, y) = f(x - 1, y));
    CHECK_REFUSED("two RDoms", f(r, plane.x) = 0);
    CHECK_REFUSED("used as one variable", f(plane, 0) = 0);
    CHECK_REFUSED("no such dimension", f(plane.z, 0) = 0);
    CHECK_REFUSED("used as one", g(x) = pair(x) + 1);
    CHECK_REFUSED("no element 2", pair(x)[2]);
    CHECK_REFUSED("cannot depend on x", RDom(0, x));
    CHECK(f.num_update_definitions() == 0);

    f(r, y) += 1;
    CHECK_REFUSED("already used", r.where(r < 2));
    user(x) = f(x, x);
    CHECK_REFUSED("cannot take another definition", f(x, y) += 1);
}

TEST_CASE("nothing owns itself") {
    std::vector<std::weak_ptr<const void>> watched;
    {
        const Var x;
        const ImageParam a(Int(32), 1), b(Int(32), 1);
        a.dim(0).set_extent(b.width()).set_stride(a.width());
        b.dim(0).set_min(a.left());
        const Buffer<int> table(4);
        Func f, g;
        f(x) = a(x) + table(x);
        RDom r(0, b.width());
        r.where(f(x) < r);
        f(x) += r;
        g(x) = f(x);
        g(x) += r;
        g.update().rfactor(r, Var());
        f.in(g).in(g).compute_at(g, x);
        f.in(f.in()).in();
        watched = {lang::Handles::function(f),  lang::Handles::function(g), lang::Handles::parameter(a),
                   lang::Handles::parameter(b), lang::Handles::domain(r),   lang::Handles::contents(table)};
    }
    for (const auto &pointer : watched) CHECK(pointer.expired());
}

TEST_CASE("a wrapper keeps what it wraps alive, and a constraint what it mentions") {
    const Var x;
    const Func wrapper = lambda(x, x * 2).in().in();
    CHECK(row(wrapper, 1, 2) == Values{2, 4});
    wrapper.output_buffer().dim(0).set_min(Param<int>("origin"));
    CHECK(lang::pipeline_parameters({&data(wrapper)}).back()->name == "origin");
}

TEST_CASE("large programs neither overflow the stack nor blow up") {
    const Var x;
    Expr deep = x, squared = x;
    for (int i = 0; i < 100000; i++) deep = deep + 1;
    for (int i = 0; i < 100; i++) squared = squared * squared;
    CHECK(row(lambda(x, deep + squared), 1, 1) == Values{100002});
    CHECK(text_of(deep).size() > 500000);
    CHECK(text_of(squared).size() < 5000);

    Func chain = lambda(x, x);
    for (int i = 0; i < 20000; i++) chain = lambda(x, chain(x) + 1);
    for (int i = 0; i < 1000; i++) chain(x) += 1;
    CHECK(lang::pipeline_revision({&data(chain)}) == lang::latest_revision());
    CHECK(row(chain, 0, 0) == Values{21000});
}
