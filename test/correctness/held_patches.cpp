// An update whose steps surround a patch of vectors and unrolled points keeps that patch in registers.
#include "correctness/checks.h"

using namespace heddle;
using namespace heddle::test;

namespace {

constexpr int steps = 11;

struct Product {
    ImageParam a, b;
    RDom r{0, steps};
    Var xi{"xi"}, yi{"yi"};
    Func out{"out"};

    explicit Product(Type type = Int(32)) : a(type, 2, "a"), b(type, 2, "b") {
        a.set(noise(type, {{0, steps}, {0, 40}}));
        b.set(noise(type, {{0, 80}, {0, steps}}));
    }

    Expr term() const { return a(r, y) * b(x, r); }

    Stage tile(int lanes = 8, TailStrategy tail = TailStrategy::Auto) {
        return out.update().tile(x, y, xi, yi, lanes, 4, tail).reorder(xi, yi, r, x, y).vectorize(xi).unroll(yi);
    }

    /// How often each point is stored, the pure definition included.
    int64_t stores_per_point(int width, int height, const Target &target = host()) const {
        return verify(out, target, {{0, width}, {0, height}}).execution()["out"].stores / (int64_t{width} * height);
    }
};

} // namespace

TEST_CASE("a patch of sums is stored once, with and without tails") {
    const Type type = GENERATE(Int(8), UInt(16), Int(32), Int(64), Float(32), Float(64));
    const int lanes = GENERATE(1, 3, 16);
    Product product(type);
    product.out(x, y) = cast(type, x + y);
    product.out(x, y) += product.term();
    product.tile(lanes);
    for (const auto &[width, height] : {std::pair(48, 8), {71, 13}, {2, 1}})
        CHECK(product.stores_per_point(width, height, host().with_feature(Target::StrictFloat)) == 2);
}

TEST_CASE("a GPU's thread stores its patch of sums once, whether or not its steps are unrolled") {
    const Target target = each_gpu_target();
    const bool is_unrolled = GENERATE(false, true);
    Product product;
    product.out(x, y) = x + y;
    product.out(x, y) += product.term();
    const Var thread("thread");
    product.tile(2).split(x, x, thread, 8).gpu_threads(thread).gpu_blocks(x, y);
    if (is_unrolled) product.out.update().unroll(product.r);
    for (const auto &[width, height] : {std::pair(48, 8), {71, 13}, {2, 1}})
        CHECK(product.stores_per_point(width, height, target) == 2);
}

TEST_CASE("a held patch takes its steps in order, for every element of a Tuple") {
    Product product;
    Func out = product.out;
    out(x, y) = {x + 1, y < x, cast<uint8_t>(y)};
    out(x, y) = {product.term() / out(x, y)[0] - out(x, y)[0], out(x, y)[1] != (out(x, y)[0] > 0), out(x, y)[2]};
    product.tile();
    verify(out, host(), {{0, 21}, {0, 7}});
}

TEST_CASE("a held patch outlasts producers, and steps with a tail of their own") {
    Product product;
    Func staged("staged");
    staged(x, y) = product.b(x, y) + 1;
    product.out(x, y) = 0;
    product.out(x, y) += product.a(product.r, y) * staged(x, product.r);
    const RVar step("step");
    product.tile().split(product.r, product.r, step, 4).unroll(step).parallel(y);
    staged.compute_at(product.out, product.r);
    CHECK(product.stores_per_point(21, 7) == 2);
}

TEST_CASE("a patch stays in memory where its steps do more than update their own point") {
    Product product;
    Func out = product.out;
    out(x, y) = x - y;
    SECTION("a predicate") {
        product.r.where(product.r <= x + 2);
        out(x, y) += product.term();
        product.tile();
    }
    SECTION("a blended tail") {
        out(x, y) += product.term();
        product.tile(8, TailStrategy::ShiftInwardsAndBlend);
    }
    CHECK(product.stores_per_point(21, 7) > 2);
}
