// Extern functions, and extern stages with their bounds queries.
#include "correctness/checks.h"

#include <HalideRuntime.h>
#include <HalideRuntimeCuda.h>

#include <atomic>

namespace heddle::test {
namespace {

using View = Runtime::Buffer<int>;

std::atomic<int> calls, points;

int next_number() {
    return ++calls;
}

double mixed(int8_t a, float b, bool c, const char *text) {
    calls++;
    return a * static_cast<double>(b) + (c ? text[1] : 0);
}

/// out(x, y) = in(x - reach, y) + 2 * in(x + reach, y + 1)
int spread_out(halide_buffer_t *input, int reach, halide_buffer_t *output) {
    if (input->is_bounds_query()) {
        input->dim[0] = {output->dim[0].min - reach, output->dim[0].extent + 2 * reach, 0};
        input->dim[1] = {output->dim[1].min, output->dim[1].extent + 1, 0};
        return 0;
    }
    const View in(*input);
    View out(*output);
    out.for_each_element([&](int i, int j) { out(i, j) = in(i - reach, j) + 2 * in(i + reach, j + 1); });
    calls++;
    points += static_cast<int>(out.number_of_elements());
    return 0;
}

/// Can compute only rows that start at 0 and are 16 long.
int whole_rows(halide_buffer_t *sums, halide_buffer_t *products) {
    if (sums->is_bounds_query()) {
        sums->dim[0] = products->dim[0] = {0, 16, 0};
        return 0;
    }
    if (sums->dim[0].min != 0 || sums->dim[0].extent != 16) return 1;
    View(*sums).fill([](int i, int j) { return i + j; });
    View(*products).fill([](int i, int j) { return i * j; });
    return 0;
}

int failing(void *context, int in_query, halide_buffer_t *output) {
    if (output->is_bounds_query() != (in_query != 0)) return 0;
    halide_error(context, "the disk is full");
    return -7;
}

/// Asks for more when it is asked for less.
int contrary(halide_buffer_t *input, halide_buffer_t *output) {
    if (input->is_bounds_query()) input->dim[0] = {0, 100 - output->dim[0].extent, 0};
    return 0;
}

int copy_on_device(halide_buffer_t *input, halide_buffer_t *output) {
    if (input->is_bounds_query()) {
        input->dim[0] = output->dim[0];
        return 0;
    }
    calls += input->host == nullptr && output->host == nullptr;
    return halide_buffer_copy(nullptr, input, get_device_interface_for_device_api(DeviceAPI::CUDA, emulator()), output);
}

constexpr const char *doubling_source = R"(
extern "C" __global__ void twice(const int *in, int *out, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = 2 * in[i];
})";

int double_by_kernel(halide_buffer_t *input, halide_buffer_t *output) {
    if (input->is_bounds_query()) {
        input->dim[0] = output->dim[0];
        return 0;
    }
    const int count = output->dim[0].extent;
    View out(*output);
    CudaKernel("twice", doubling_source)
        .launch({{(count + 31) / 32}, {32}}, Runtime::Buffer<const int>(*input), out, count);
    if (output->host) out.copy_to_host();
    return 0;
}

Pipeline with_externs(const Func &output) {
    calls = points = 0;
    Pipeline pipeline(output);
    pipeline.set_jit_externs({{"next_number", JITExtern(next_number)},
                              {"mixed", JITExtern(mixed)},
                              {"spread_out", JITExtern(spread_out)},
                              {"whole_rows", JITExtern(whole_rows)},
                              {"failing", JITExtern(failing)},
                              {"contrary", JITExtern(contrary)},
                              {"copy_on_device", JITExtern(copy_on_device)},
                              {"double_by_kernel", JITExtern(double_by_kernel)}});
    return pipeline;
}

TEST_CASE("an extern function gets C's types, once for each active lane") {
    Func f("f");
    f(x) = call_extern(Float(64), "mixed", {cast<int8_t>(-x), 0.5f, x == 2, Expr("AB")},
                       {Int(8), Float(32), Bool(), Handle()});
    if (GENERATE(false, true)) f.vectorize(x, 4, TailStrategy::GuardWithIf);
    const Buffer<double> out = with_externs(f).realize({7}, host());
    CHECK((out(1) == -0.5 && out(2) == 'B' - 1 && out(6) == -3));
    CHECK(calls == 7);
}

TEST_CASE("an impure function is called at every point, even with the same arguments") {
    Func f("f");
    const Expr number = call_extern(Int(32), "next_number", {}, {});
    f(x) = number + 100 * number;
    if (GENERATE(false, true)) f.unroll(x, 3);
    const Buffer<int> out = with_externs(f).realize({6}, host());
    for (int i = 0; i < 6; i++) CHECK(out(i) == 101 * (i + 1));
}

TEST_CASE("a wrong argument or name of an extern function is refused") {
    require_error(ErrorKind::Definition, {"Argument 1", "float32", "int32"},
                  [] { call_extern(Int(32), "f", {x}, {Float(32)}); });
    require_error(ErrorKind::Definition, {"C function"}, [] { call_extern(Int(32), "a\"b", {}, {}); });
    Func f("f");
    f(x) = call_extern(Int(32), "next_number", {}, {});
    require_error(std::nullopt, {"next_number"}, [&] { f.realize({4}, host()); });
    f.gpu_tile(x, xo, xi, 4);
    require_error(ErrorKind::Schedule, {"GPU kernel", "next_number"},
                  [&] { with_externs(f).realize({4}, emulator()); });
}

struct Spread {
    Func g{"g"}, e{"e"}, f{"f"};
    Param<int> reach{"reach", 2};

    Spread() {
        g(x, y) = x * x + 100 * y;
        e.define_extern("spread_out", {g, reach}, Int(32), {x, y});
        f(x, y) = e(x, y) - e(x + 1, y);
    }

    void check(const Target &target = host()) {
        const Buffer<int> out = with_externs(f).realize({10, 7}, target);
        const auto spread = [](int i, int j) { return (i - 2) * (i - 2) + 2 * (i + 2) * (i + 2) + 300 * j + 200; };
        out.for_each_element([&](int i, int j) { CHECK(out(i, j) == spread(i, j) - spread(i + 1, j)); });
    }
};

TEST_CASE_METHOD(Spread, "an extern stage's producer computes what its bounds query asks for, at any level") {
    const int level = GENERATE(0, 1, 2, 3, 4);
    if (level == 0) g.compute_root(), e.compute_root();
    if (level == 1) g.compute_root(), e.compute_at(f, y), f.parallel(y);
    if (level == 2) g.compute_at(f, y).vectorize(x, 4), e.compute_at(f, y);
    if (level == 3) g.store_root().compute_at(f, y), e.compute_at(f, y);
    if (level == 4) {
        g.compute_at(f, y).vectorize(x, 4, TailStrategy::RoundUp).hoist_storage_root();
        g.bound_storage(x, 16).bound_storage(y, 2);
        e.compute_at(f, y);
    }
    check();
    CHECK(calls == (level == 0 ? 1 : 7));
    CHECK(points == 11 * 7);
    CHECK((e.is_extern() && e.extern_function_name() == "spread_out" && !g.is_extern()));
}

TEST_CASE_METHOD(Spread, "an extern stage is called once for each tile") {
    e.compute_root().tile(x, y, xo, yo, xi, yi, 4, 4).parallel(yo);
    if (GENERATE(false, true)) g.compute_at(e, xo);
    check();
    CHECK(calls == 3 * 2);
    CHECK(points == 11 * 7);
}

TEST_CASE_METHOD(Spread, "an extern stage on the host sits between kernels") {
    const Target target = each_gpu_target();
    g.compute_root().gpu_tile(x, xo, xi, 4);
    e.compute_root();
    f.gpu_tile(x, xo, xi, 4);
    check(target);
}

TEST_CASE_METHOD(Spread, "what an extern stage cannot do is refused") {
    require_error(ErrorKind::Definition, {"extern stage", "update"}, [] {
        Func other;
        other.define_extern("whole_rows", {}, Int(32), 1);
        other(x) += 1;
    });
    require_error(ErrorKind::Definition, {"already defined"}, [&] { g.define_extern("whole_rows", {}, Int(32), 1); });
    require_error(ErrorKind::Definition, {"cannot depend on x"},
                  [] { Func().define_extern("a", {x + 1}, Int(32), 1); });
    g.compute_at(f, y).hoist_storage_root();
    require_error(ErrorKind::Bounds, {"extern stage", "bound_storage"}, [&] { check(); });
    g.bound_storage(x, 4).bound_storage(y, 2);
    require_error(ErrorKind::Bounds, {"bound_storage(x, 4)", "is 15"}, [&] { check(); });
    g.compute_root();
    e.compute_root().vectorize(x, 4);
    require_error(ErrorKind::Schedule, {"vectorized", "extern stage"}, [&] { check(); });
}

TEST_CASE("an extern stage's query decides what is required of an input") {
    ImageParam in(Int(32), 2, "in");
    Func e("e");
    e.define_extern("spread_out", {in, 3}, Int(32), 2);
    Pipeline pipeline = with_externs(e);
    pipeline.infer_input_bounds({5, 4}, host());
    CHECK((in.get().dim(0).min() == -3 && in.get().width() == 11 && in.get().height() == 5));
    Buffer<int>(in.get()).fill(1);
    CHECK(Buffer<int>(pipeline.realize({5, 4}, host())).all_equal(3));
    require_error(ErrorKind::Bounds, {"in"}, [&] { pipeline.realize({6, 4}, host()); });
}

TEST_CASE("an extern stage may widen what it computes, and have several outputs") {
    Func e("e"), f("f");
    e.define_extern("whole_rows", {}, {Int(32), Int(32)}, 2);
    f(x, y) = e(x + 3, y)[0] * 100 + e(x + 3, y)[1];
    e.compute_at(f, y);
    const Buffer<int> out = with_externs(f).realize({4, 3}, host());
    CHECK(out(2, 2) == 710);
    const Realization own = with_externs(e.compute_root()).realize({4, 3}, host());
    CHECK((Buffer<int>(own[1])(3, 2) == 6 && own[1].width() == 4));
}

TEST_CASE("an extern stage's failure is the pipeline's") {
    const int in_query = GENERATE(0, 1);
    Func e("e"), f("f");
    e.define_extern("failing", {user_context_value(), in_query}, Int(32), 1);
    f(x) = e(x);
    e.compute_root();
    require_error(ErrorKind::Argument,
                  {e.name(), "failing returned -7", in_query ? "bounds query" : "the disk is full"},
                  [&] { with_externs(f).realize({4}, host()); });
}

TEST_CASE("inconsistent answers never take an extern stage outside its input") {
    Func g("g"), e("e"), f("f");
    g(x) = x;
    e.define_extern("contrary", {g}, Int(32), 1);
    f(x) = e(x);
    g.compute_root();
    e.compute_at(f, x);
    require_error(ErrorKind::Bounds, {e.name(), "[0, 98]"}, [&] { with_externs(f).realize({8}, host()); });
}

TEST_CASE("an extern stage on the device is given device memory") {
    Func g("g"), e("e"), f("f");
    g(x) = 3 * x;
    e.define_extern("copy_on_device", {g}, Int(32), 1, NameMangling::C, DeviceAPI::CUDA);
    f(x) = e(x + 2);
    g.compute_root();
    e.compute_root();
    if (GENERATE(false, true)) g.gpu_tile(x, xo, xi, 4), f.gpu_tile(x, xo, xi, 4);
    CHECK(Buffer<int>(with_externs(f).realize({9}, emulator()))(8) == 30);
    CHECK(calls == 1);
    require_error(ErrorKind::Target, {"no GPU feature"}, [&] { with_externs(f).realize({9}, host()); });
}

TEST_CASE("an extern stage launches a kernel that was compiled from CUDA source") {
    if (!has_gpu()) SKIP("no GPU");
    Func g("g"), e("e"), f("f");
    g(x) = x + 1;
    e.define_extern("double_by_kernel", {g}, Int(32), 1, NameMangling::C, GENERATE(DeviceAPI::Host, DeviceAPI::CUDA));
    f(x) = e(x + 5);
    g.compute_root().gpu_tile(x, xo, xi, 32);
    e.compute_root();
    CHECK(Buffer<int>(with_externs(f).realize({100}, Target("host-cuda")))(99) == 210);
}

} // namespace
} // namespace heddle::test
