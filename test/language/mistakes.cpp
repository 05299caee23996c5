// Typical mistakes. Each message must give the line that is marked, then the cause, and on a later line the remedy.
#include "support/catch.h"
#include "support/targets.h"

#include <heddle/heddle.h>

namespace heddle::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

#define BLAMED(...) (line = __LINE__, __VA_ARGS__)

struct Mistake {
    template <typename Action>
    void expect(const char *cause, const char *remedy, Action action) {
        std::string message = "nothing was thrown";
        try {
            action();
        } catch (const Error &error) {
            message = error.what();
        }
        CHECK_THAT(message, StartsWith(__FILE__ ":" + std::to_string(line) + ": "));
        CHECK_THAT(message, ContainsSubstring(cause));
        CHECK_THAT(message.substr(std::min(message.find('\n'), message.size())), ContainsSubstring(remedy));
    }

    void when_compiled(const char *cause, const char *remedy, const Target &target = host()) {
        expect(cause, remedy, [&] { g.compile_jit(target); });
    }

    void when_run(const char *cause, const char *remedy) {
        expect(cause, remedy, [&] { g.realize({10, 10}, host()); });
    }

    void define_stencil() {
        f(x, y) = x + y;
        g(x, y) = f(x, y) + f(x + 1, y + 1);
    }

    int line = 0;
    Var x{"x"}, y{"y"}, z{"z"}, xi{"xi"}, yi{"yi"};
    RDom r{0, 100, "r"};
    Func f{"f"}, g{"g"};
    Buffer<uint8_t> bytes{100, 100, "bytes"};
};

#define MISTAKE(name) TEST_CASE_METHOD(Mistake, "mistake: " name)

// In definitions.

MISTAKE("a Var on the right that is not on the left") {
    expect("Var y", "Add it as a dimension", [&] { BLAMED(f(x) = x + y); });
}

MISTAKE("calling a Func before it is defined") {
    expect("needs f to be defined", "Define it first", [&] { BLAMED(g(x) = f(x) + 1); });
}

MISTAKE("too few coordinates, of a Func that has no name") {
    const Func unnamed = lambda(x, y, x);
    expect("2 dimensions", "coordinate", [&] { BLAMED(g(x) = unnamed(x) + 1); });
}

MISTAKE("a float coordinate") {
    expect("float32", "cast<int>", [&] { BLAMED(g(x) = bytes(x * 0.5f, 0)); });
}

MISTAKE("an expression on the left of a first definition") {
    expect("x + 1", "Define it everywhere first", [&] { BLAMED(f(x + 1) = x); });
}

MISTAKE("the same Var twice on the left") {
    expect("x twice", "different Var", [&] { BLAMED(f(x, x) = x); });
}

MISTAKE("an RDom in a first definition") {
    expect("uses the RVar r.x", "sum()", [&] { BLAMED(f(x) = bytes(x, r)); });
}

MISTAKE("an update of another type") {
    f(x) = 0;
    expect("gives float32", "Cast the value", [&] { BLAMED(f(x) = f(x) + 0.5f); });
}

MISTAKE("an update after the Func has been used") {
    define_stencil();
    expect("cannot take another definition", "before", [&] { BLAMED(f(x, y) += 1); });
}

MISTAKE("a recurrence over a pure Var") {
    f(x) = 1;
    expect("(x - 1)", "RDom", [&] { BLAMED(f(x) = f(x - 1) + 1); });
}

MISTAKE("two RDoms in one update") {
    const RDom s(0, 3, "s");
    f(x) = 0;
    expect("two RDoms", "Make one RDom", [&] { BLAMED(f(x) += r * s); });
}

MISTAKE("a select whose values differ in type") {
    expect("must have one type", "Cast one", [&] { BLAMED(select(x > 0, bytes(x, 0), cast<float>(x))); });
}

MISTAKE("a constant that the other operand's type cannot hold") {
    expect("300 does not fit uint8", "wider type", [&] { BLAMED(bytes(x, 0) + 300); });
}

MISTAKE("a Tuple used as one value") {
    f(x) = {x, x};
    expect("has 2 values", "f(x)[0]", [&] { BLAMED(g(x) = f(x) + 1); });
}

MISTAKE("an index with no bound") {
    const Buffer<int> indices(10, 10);
    BLAMED(g(x, y) = bytes(indices(x, y), y));
    when_compiled("bytes", "clamp");
}

// In schedules.

MISTAKE("scheduling a Var that the Func does not have") {
    define_stencil();
    expect("the loop z", "x, y", [&] { BLAMED(g.parallel(z)); });
}

MISTAKE("scheduling a Var that has been split away") {
    define_stencil();
    g.split(x, z, xi, 4);
    expect("the loop x", "xi, z, y", [&] { BLAMED(g.vectorize(x)); });
}

MISTAKE("splitting into a Var that is in use") {
    define_stencil();
    expect("a loop called y", "Use a new Var", [&] { BLAMED(g.split(x, x, y, 4)); });
}

MISTAKE("splitting by zero") {
    define_stencil();
    expect("splits x by 0", "at least 1", [&] { BLAMED(g.split(x, x, xi, 0)); });
}

MISTAKE("vectorizing a loop of unknown extent") {
    define_stencil();
    BLAMED(g.vectorize(x));
    when_compiled("extent", "vectorize(x, ");
}

MISTAKE("scheduling an update that is not there") {
    define_stencil();
    expect("no update(0)", "numbered from 0", [&] { BLAMED(g.update().parallel(y)); });
}

MISTAKE("loop directives on an inline Func") {
    define_stencil();
    BLAMED(f.vectorize(x, 4));
    when_compiled("inline", "compute_");
}

MISTAKE("compute_at a loop that the consumer does not have") {
    define_stencil();
    BLAMED(f.compute_at(g, xi));
    when_compiled("xi", "compute_at(g, x)");
}

MISTAKE("compute_at one of two consumers") {
    Func other("other");
    f(x, y) = x + y;
    other(x, y) = f(x, y);
    g(x, y) = f(x, y) + other(x, y);
    other.compute_root();
    BLAMED(f.compute_at(g, x));
    when_compiled("other", "compute_root");
}

MISTAKE("storing further in than computing") {
    define_stencil();
    BLAMED(f.compute_at(g, y).store_at(g, x));
    when_compiled("at or outside the level", "store_at(g, y)");
}

MISTAKE("storing outside a parallel loop") {
    define_stencil();
    g.parallel(y);
    BLAMED(f.store_root().compute_at(g, x));
    when_compiled("would race", "store_at(g, y)");
}

MISTAKE("a parallel histogram") {
    g(x) = 0;
    g(bytes(r, 0)) += 1;
    BLAMED(g.update().parallel(r));
    when_compiled("race", "atomic()");
}

MISTAKE("a parallel scan, which atomic() would not mend") {
    g(x) = x;
    g(r + 1) += g(r);
    BLAMED(g.update().parallel(r));
    when_compiled("order matters", ".update(0).scan()");
}

MISTAKE("a GPU schedule for a CPU target") {
    define_stencil();
    BLAMED(g.gpu_tile(x, y, xi, yi, 8, 8));
    when_compiled("no GPU feature", "host-cuda");
}

MISTAKE("threads with no blocks") {
    define_stencil();
    BLAMED(g.split(x, x, xi, 8).gpu_threads(xi));
    when_compiled("not inside a gpu_blocks loop", "gpu_tile", emulator());
}

MISTAKE("too many threads in a block") {
    define_stencil();
    BLAMED(g.gpu_tile(x, y, xi, yi, 64, 64));
    when_compiled("4096 threads", "smaller tile", emulator());
}

MISTAKE("a misspelt target") {
    expect("cudda", "cuda", [&] { BLAMED(Target("host-cudda")); });
}

// Through templates, whose own lines must never be blamed.

MISTAKE("a late condition of a long select that is no bool") {
    const Expr holds = x > 0, number = x + 1;
    const Tuple pair(x, y);
    f(x) = x;
    const char *cause = "needs a bool", *remedy = "Compare it";
    expect(cause, remedy, [&] { BLAMED(select(holds, 1, holds, 2, holds, 3, number, 4, 5)); });
    expect(cause, remedy, [&] { BLAMED(select(holds, f(0), holds, f(1), number, f(2), f(3))); });
    expect(cause, remedy, [&] { BLAMED(select(holds, pair, holds, pair, number, pair, pair)); });
}

MISTAKE("a GeneratorParam that the other operand's type cannot hold") {
    const GeneratorParam<int> large("large", 1000);
    const Expr byte = bytes(x, y);
    const char *cause = "does not fit uint8", *remedy = "wider type";
    expect(cause, remedy, [&] { BLAMED(byte + large); });
    expect(cause, remedy, [&] { BLAMED(large < byte); });
    expect(cause, remedy, [&] { BLAMED(min(byte, large)); });
    expect(cause, remedy, [&] { BLAMED(max(large, byte)); });
}

MISTAKE("the bounds of an image that is undefined") {
    const Buffer<float> unloaded;
    const ImageParam unmade;
    const char *cause = "undefined image", *remedy = "load a Buffer";
    expect(cause, remedy, [&] { BLAMED(BoundaryConditions::repeat_edge(unloaded)); });
    expect(cause, remedy, [&] { BLAMED(BoundaryConditions::mirror_image(unmade, {{0, 1}})); });
    expect(cause, remedy, [&] { BLAMED(BoundaryConditions::constant_exterior(unmade, 0)); });
    expect(cause, remedy, [&] { BLAMED(RDom(unloaded)); });
}

MISTAKE("one argument too many, of a function that takes any number") {
    f(x, y) = x;
    expect("3 bounds", "at most one", [&] { BLAMED(BoundaryConditions::constant_exterior(f, 0, 0, 1, 0, 1, 0, 1)); });
    expect("names z", "(x, y)", [&] { BLAMED(f.reorder_storage(x, y, z)); });
    int first = 0, second = 0;
    expect("2 results", "one pointer", [&] { BLAMED(evaluate(Tuple(Expr(1)), &first, &second)); });
}

MISTAKE("an element that a Tuple lacks") {
    expect("no element 2", "from 0", [&] { BLAMED(Tuple(x, y)[2]); });
}

MISTAKE("an Expr that has been through a standard container") {
    const Expr number = BLAMED(x + 1);
    std::vector<std::pair<Expr, int>> cases;
    cases.emplace_back(number, 0);
    expect("needs a bool", "Compare it", [&] { select(std::move(cases[0].first), 1, 2); });
}

// At run time.

MISTAKE("a stencil with no boundary condition") {
    const ImageParam in = BLAMED(ImageParam(UInt(8), 2, "in"));
    f(x, y) = in(x - 1, y);
    g(x, y) = f(x, y) + f(x, y + 1);
    ImageParam(in).set(bytes);
    when_run("g needs [-1, 8], but it has [0, 99].\nIt is read by way of in -> in_im -> f -> g.", "repeat_edge");
}

MISTAKE("a stencil that reads around its Buffer's boundary condition") {
    const Buffer<uint8_t> in(10, 10);
    SECTION("repeat_edge") {
        f = BLAMED(BoundaryConditions::repeat_edge(in));
    }
    SECTION("constant_exterior") {
        f = BLAMED(BoundaryConditions::constant_exterior(in, 0));
    }
    SECTION("a plain Func") {
        f = BLAMED(Func(in));
    }
    g(x, y) = in(x - 1, y);
    when_run("needs [-1, 8], but it has [0, 9]", "repeat_edge");
}

MISTAKE("a tail that reads past the input") {
    ImageParam in = BLAMED(ImageParam(UInt(8), 2, "in"));
    in.set(bytes.cropped(0, 0, 10));
    f(x, y) = in(x, y);
    g(x, y) = f(x, y);
    const std::string split = __FILE__ ":" + std::to_string(__LINE__ + 1);
    f.compute_root().vectorize(x, 8, TailStrategy::RoundUp);
    when_run(("widened by the RoundUp tail of f's split of x at " + split).c_str(), "GuardWithIf");
}

MISTAKE("an input that was never set") {
    const ImageParam in(UInt(8), 2, "in");
    g(x, y) = in(x, y);
    expect("\"in\"", "set", [&] { BLAMED(g.realize({10, 10}, host())); });
}

MISTAKE("a small input, for an ImageParam that a standard container made") {
    std::vector<ImageParam> inputs;
    inputs.emplace_back(UInt(8), 2, "in").set(bytes);
    g(x, y) = inputs[0](x - 1, y);
    expect("needs [-1, 8]", "repeat_edge", [&] { BLAMED(g.realize({10, 10}, host())); });
}

MISTAKE("an input of another type") {
    ImageParam in(Float(32), 2, "in");
    expect("uint8", "of its own type", [&] { BLAMED(in.set(bytes)); });
}

MISTAKE("too few sizes") {
    define_stencil();
    expect("2 dimensions", "one size for each", [&] { BLAMED(g.realize({10}, host())); });
}

MISTAKE("an output of another type") {
    BLAMED(g(x, y) = x * 0.5f);
    expect("must have type float32", "Convert it", [&] { g.realize(bytes, host()); });
}

MISTAKE("a bound that is too tight") {
    define_stencil();
    BLAMED(f.compute_root().bound(x, 0, 10));
    when_run("[0, 10]", "Widen the bound");
}

MISTAKE("a fold that is too small") {
    define_stencil();
    BLAMED(f.store_root().compute_at(g, y).fold_storage(y, 1));
    when_run("too small", "larger");
}

MISTAKE("a Param outside its range") {
    Param<int> radius = BLAMED(Param<int>("radius", 9, 0, 4));
    g(x, y) = x + radius;
    when_run("radius", "range");
}

MISTAKE("a requirement that fails") {
    BLAMED(g(x, y) = require(x < 5, x, "x is", x));
    when_run("x is 5", "requirement");
}

} // namespace
} // namespace heddle::test
