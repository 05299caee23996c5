// The directives that arrange loops, which Func and Stage share; and Stage.
#include "conversions.h"

#include <nanobind/stl/pair.h>

namespace heddle::python {

namespace {

using Loop = const Like<VarOrRVar> &;
using Loops = Many<VarOrRVar>;
using Tail = TailStrategy;
using Alignments = const std::vector<std::pair<Like<VarOrRVar>, LoopAlignStrategy>> &;

/// Makes `body(stage, arguments...)` a method that edits a Func or a Stage, and returns it.
template <typename Body, typename... Arguments>
auto as_method(Body body, void (Body::* /*signature*/)(Stage &, Arguments...) const) {
    return [body](Self self, Arguments... arguments) {
        auto stage = convert<Stage>(self.object);
        const Editing editing;
        body(stage, arguments...);
        return self;
    };
}

class Directives {
public:
    explicit Directives(nb::handle type) : type_(type) {}

    template <typename Body, typename... Extra>
    const Directives &operator()(const char *name, Body body, const Extra &...extra) const {
        add_method(type_, name, as_method(body, &Body::operator()), extra...);
        return *this;
    }

private:
    nb::handle type_;
};

std::vector<std::pair<VarOrRVar, LoopAlignStrategy>> aligned(Alignments given) {
    std::vector<std::pair<VarOrRVar, LoopAlignStrategy>> pairs;
    for (const auto &[loop, strategy] : given) pairs.emplace_back(loop.get(), strategy);
    return pairs;
}

void add_splits(const Directives &add) {
    const auto tail = "tail"_a = Tail::Auto;
    add(
        "split",
        [](Stage &s, Loop whole, Loop outer, Loop inner, Value factor, Tail t) {
            s.split(whole, outer, inner, factor, t);
        },
        "old"_a, "outer"_a, "inner"_a, "factor"_a, tail, "The old loop becomes outer * factor + inner.");
    add(
        "fuse", [](Stage &s, Loop inner, Loop outer, Loop fused) { s.fuse(inner, outer, fused); }, "inner"_a, "outer"_a,
        "fused"_a, "Makes two loops one.");
    add("rename", [](Stage &s, Loop from, Loop to) { s.rename(from, to); }, "old_name"_a, "new_name"_a);
    add(
        "reorder", [](Stage &s, const nb::args &loops) { s.reorder(convert_arguments<VarOrRVar>(loops)); },
        nb::sig("def reorder(self, *vars: LoopLike | collections.abc.Sequence[LoopLike]) -> typing.Self"),
        "Innermost first.");
    add(
        "tile",
        [](Stage &s, Loop x, Loop y, Loop xo, Loop yo, Loop xi, Loop yi, Value width, Value height, Tail t) {
            s.tile(x, y, xo, yo, xi, yi, width, height, t);
        },
        "x"_a, "y"_a, "xo"_a, "yo"_a, "xi"_a, "yi"_a, "xfactor"_a, "yfactor"_a, tail,
        "Splits each loop, and puts the inner loops inside the outer ones.");
    add(
        "tile",
        [](Stage &s, Loop x, Loop y, Loop xi, Loop yi, Value width, Value height, Tail t) {
            s.tile(x, y, xi, yi, width, height, t);
        },
        "x"_a, "y"_a, "xi"_a, "yi"_a, "xfactor"_a, "yfactor"_a, tail);
    add(
        "tile",
        [](Stage &s, Loops wholes, Loops outers, Loops inners, Many<Expr> factors, Tail t) {
            s.tile(all(wholes), all(outers), all(inners), all(factors), t);
        },
        "previous"_a, "outers"_a, "inners"_a, "factors"_a, tail);
    add(
        "tile",
        [](Stage &s, Loops wholes, Loops inners, Many<Expr> factors, Tail t) {
            s.tile(all(wholes), all(inners), all(factors), t);
        },
        "previous"_a, "inners"_a, "factors"_a, tail);
    add("serial", [](Stage &s, Loop loop) { s.serial(loop); }, "var"_a);
    add("parallel", [](Stage &s, Loop loop) { s.parallel(loop); }, "var"_a, "Runs the loop on the thread pool.");
    add(
        "parallel", [](Stage &s, Loop loop, Value size, Tail t) { s.parallel(loop, size, t); }, "var"_a, "task_size"_a,
        tail);
    add(
        "vectorize", [](Stage &s, Loop loop) { s.vectorize(loop); }, "var"_a,
        "Runs the loop, of a constant extent, as one vector.");
    add(
        "vectorize", [](Stage &s, Loop loop, Value factor, Tail t) { s.vectorize(loop, factor, t); }, "var"_a,
        "factor"_a, tail);
    add(
        "unroll", [](Stage &s, Loop loop) { s.unroll(loop); }, "var"_a,
        "Writes out each iteration of a loop of constant extent.");
    add(
        "unroll", [](Stage &s, Loop loop, Value factor, Tail t) { s.unroll(loop, factor, t); }, "var"_a, "factor"_a,
        tail);
}

void add_gpu_directives(const Directives &add) {
    using On = DeviceAPI;
    const auto tail = "tail"_a = Tail::Auto, on = "device_api"_a = On::Default_GPU;
    add(
        "gpu_blocks", [](Stage &s, Loop x, On d) { s.gpu_blocks(x, d); }, "block_x"_a, on,
        "Runs the loops as a kernel's blocks.");
    add("gpu_blocks", [](Stage &s, Loop x, Loop y, On d) { s.gpu_blocks(x, y, d); }, "block_x"_a, "block_y"_a, on);
    add(
        "gpu_blocks", [](Stage &s, Loop x, Loop y, Loop z, On d) { s.gpu_blocks(x, y, z, d); }, "block_x"_a,
        "block_y"_a, "block_z"_a, on);
    add(
        "gpu_threads", [](Stage &s, Loop x, On d) { s.gpu_threads(x, d); }, "thread_x"_a, on,
        "Runs the loops as a block's threads.");
    add("gpu_threads", [](Stage &s, Loop x, Loop y, On d) { s.gpu_threads(x, y, d); }, "thread_x"_a, "thread_y"_a, on);
    add(
        "gpu_threads", [](Stage &s, Loop x, Loop y, Loop z, On d) { s.gpu_threads(x, y, z, d); }, "thread_x"_a,
        "thread_y"_a, "thread_z"_a, on);
    add(
        "gpu_lanes", [](Stage &s, Loop x, On d) { s.gpu_lanes(x, d); }, "thread_x"_a, on,
        "Runs the loop as the lanes of a warp.");
    add("gpu_single_thread", [](Stage &s, On d) { s.gpu_single_thread(d, here()); }, on);
    add("gpu", [](Stage &s, Loop bx, Loop tx, On d) { s.gpu(bx, tx, d); }, "block_x"_a, "thread_x"_a, on);
    add(
        "gpu", [](Stage &s, Loop bx, Loop by, Loop tx, Loop ty, On d) { s.gpu(bx, by, tx, ty, d); }, "block_x"_a,
        "block_y"_a, "thread_x"_a, "thread_y"_a, on);
    add(
        "gpu",
        [](Stage &s, Loop bx, Loop by, Loop bz, Loop tx, Loop ty, Loop tz, On d) { s.gpu(bx, by, bz, tx, ty, tz, d); },
        "block_x"_a, "block_y"_a, "block_z"_a, "thread_x"_a, "thread_y"_a, "thread_z"_a, on);
    add(
        "gpu_tile",
        [](Stage &s, Loop x, Loop bx, Loop tx, Value width, Tail t, On d) { s.gpu_tile(x, bx, tx, width, t, d); },
        "x"_a, "bx"_a, "tx"_a, "x_size"_a, tail, on,
        "tile, with the outer loops as blocks and the inner ones as threads.");
    add(
        "gpu_tile", [](Stage &s, Loop x, Loop tx, Value width, Tail t, On d) { s.gpu_tile(x, tx, width, t, d); }, "x"_a,
        "tx"_a, "x_size"_a, tail, on);
    add(
        "gpu_tile",
        [](Stage &s, Loop x, Loop y, Loop bx, Loop by, Loop tx, Loop ty, Value width, Value height, Tail t, On d) {
            s.gpu_tile(x, y, bx, by, tx, ty, width, height, t, d);
        },
        "x"_a, "y"_a, "bx"_a, "by"_a, "tx"_a, "ty"_a, "x_size"_a, "y_size"_a, tail, on);
    add(
        "gpu_tile",
        [](Stage &s, Loop x, Loop y, Loop tx, Loop ty, Value width, Value height, Tail t, On d) {
            s.gpu_tile(x, y, tx, ty, width, height, t, d);
        },
        "x"_a, "y"_a, "tx"_a, "ty"_a, "x_size"_a, "y_size"_a, tail, on);
    add(
        "gpu_tile",
        [](Stage &s, Loop x, Loop y, Loop z, Loop bx, Loop by, Loop bz, Loop tx, Loop ty, Loop tz, Value width,
           Value height, Value depth, Tail t,
           On d) { s.gpu_tile(x, y, z, bx, by, bz, tx, ty, tz, width, height, depth, t, d); },
        "x"_a, "y"_a, "z"_a, "bx"_a, "by"_a, "bz"_a, "tx"_a, "ty"_a, "tz"_a, "x_size"_a, "y_size"_a, "z_size"_a, tail,
        on);
    add(
        "gpu_tile",
        [](Stage &s, Loop x, Loop y, Loop z, Loop tx, Loop ty, Loop tz, Value width, Value height, Value depth, Tail t,
           On d) { s.gpu_tile(x, y, z, tx, ty, tz, width, height, depth, t, d); },
        "x"_a, "y"_a, "z"_a, "tx"_a, "ty"_a, "tz"_a, "x_size"_a, "y_size"_a, "z_size"_a, tail, on);
}

void add_others(const Directives &add) {
    using Align = LoopAlignStrategy;
    using Other = const Like<Stage> &;
    add(
        "partition", [](Stage &s, Loop loop, Partition policy) { s.partition(loop, policy); }, "var"_a,
        "partition_policy"_a);
    add("never_partition", [](Stage &s, Loops loops) { s.never_partition(all(loops)); }, "vars"_a);
    add("always_partition", [](Stage &s, Loops loops) { s.always_partition(all(loops)); }, "vars"_a);
    add("never_partition_all", [](Stage &s) { s.never_partition_all(here()); });
    add("always_partition_all", [](Stage &s) { s.always_partition_all(here()); });
    add(
        "compute_with", [](Stage &s, Other other, Loop loop, Align align) { s.compute_with(other.get(), loop, align); },
        "stage"_a, "var"_a, "align"_a = Align::Auto,
        "Runs this stage's loops, down to that one, as one with the other's.");
    add(
        "compute_with",
        [](Stage &s, Other other, Loop loop, Alignments align) { s.compute_with(other.get(), loop, aligned(align)); },
        "stage"_a, "var"_a, "align"_a);
    add(
        "compute_with", [](Stage &s, const LoopLevel &level, Align align) { s.compute_with(level, align, here()); },
        "loop_level"_a, "align"_a = Align::Auto);
    add(
        "compute_with",
        [](Stage &s, const LoopLevel &level, Alignments align) { s.compute_with(level, aligned(align), here()); },
        "loop_level"_a, "align"_a);
    const auto strategy = "strategy"_a = PrefetchBoundStrategy::GuardWithIf;
    add(
        "prefetch",
        [](Stage &s, const Func &source, Loop at, Loop from, Value offset, PrefetchBoundStrategy how) {
            s.prefetch(source, at, from, offset, how);
        },
        "func"_a, "at"_a, "from_"_a, "offset"_a = 1, strategy, "Asks the cache for what a later iteration will read.");
    add(
        "prefetch",
        [](Stage &s, const ImageParam &source, Loop at, Loop from, Value offset, PrefetchBoundStrategy how) {
            s.prefetch(source.parameter(), at, from, offset, how);
        },
        "image"_a, "at"_a, "from_"_a, "offset"_a = 1, strategy);
    add(
        "stream_loads", [](Stage &s, const std::vector<Func> &sources) { s.stream_loads(sources, here()); },
        "sources"_a);
    add("stream_loads", [](Stage &s) { s.stream_loads(here()); });
    add("stream_stores", [](Stage &s) { s.stream_stores(here()); });
    add(
        "hexagon", [](Stage &s, Loop loop) { s.hexagon(loop); }, "x"_a = Var::outermost(),
        "Refused: there is no such back end.");
    add(
        "atomic", [](Stage &s, bool untested) { s.atomic(untested, here()); }, "override_associativity_test"_a = false,
        "Makes each store of an update atomic, so that its RVars may run in parallel.");
    add("allow_race_conditions", [](Stage &s) { s.allow_race_conditions(here()); });
}

} // namespace

void add_loop_directives(nb::handle type) {
    const Directives add(type);
    add_splits(add);
    add_gpu_directives(add);
    add_others(add);
    add_method(
        type, "specialize",
        [](const Like<Stage> &self, Value condition) { return self.get().specialize(condition, here()); },
        "condition"_a, Edits(), "A copy of the schedule, which is used instead when the condition holds.");
    add_method(
        type, "specialize_fail",
        [](const Like<Stage> &self, const std::string &message) { self.get().specialize_fail(message, here()); },
        "message"_a, Edits());
}

void bind_loops(nb::module_ &module) {
    nb::class_<LoopLevel>(module, "LoopLevel", "A place in a pipeline's loop nest.")
        .def(nb::init())
        .def(
            "__init__",
            [](LoopLevel *self, const Func &func, Loop loop, int stage) { new (self) LoopLevel(func, loop, stage); },
            "func"_a, "var"_a, "stage_index"_a = -1)
        .def("set", &LoopLevel::set, Edits())
        .def("is_inlined", &LoopLevel::is_inlined)
        .def("is_root", &LoopLevel::is_root)
        .def_static("inlined", &LoopLevel::inlined)
        .def_static("root", &LoopLevel::root)
        .def("__repr__", [](const LoopLevel &self) { return "<heddle.LoopLevel " + self.to_string() + ">"; });

    nb::class_<Stage> stage(module, "Stage", "One definition of a Func, to be scheduled.");
    stage.def("name", &Stage::name)
        .def(
            "unscheduled", [](Stage &self) { self.unscheduled(here()); }, Edits())
        .def(
            "rfactor",
            [](Stage &self, const Like<RVar> &kept, const Var &dimension) {
                return self.rfactor(kept, dimension, here());
            },
            "r"_a, "v"_a, Edits(), "Turns an associative update into two, and gives the Func of the partial results.")
        .def(
            "rfactor",
            [](Stage &self, const std::vector<std::pair<Like<RVar>, Var>> &given) {
                std::vector<std::pair<RVar, Var>> pairs;
                for (const auto &[kept, dimension] : given) pairs.emplace_back(kept.get(), dimension);
                return self.rfactor(pairs, here());
            },
            "preserved"_a, Edits());
    const Directives add(stage);
    add(
        "scan", [](Stage &s) { s.scan(here()); },
        "Lets the RVar of a first-order recurrence be bound to vectors, threads and blocks.");
    add(
        "tensor_core",
        [](Stage &s, Loop columns, Loop rows, Loop depth, int stages) { s.tensor_core(columns, rows, depth, stages); },
        "columns"_a, "rows"_a, "depth"_a, "stages"_a = 3,
        "Runs these loops as one matrix product on a GPU's matrix units.");
    add_loop_directives(stage);
}

} // namespace heddle::python
