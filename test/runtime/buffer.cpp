// Runtime::Buffer on the host, through Halide's names.
#include "support/catch.h"

#include <HalideBuffer.h>
#include <halide_benchmark.h>

#include <thread>

using Catch::Matchers::ContainsSubstring;
using Halide::Runtime::Buffer;

// The layout that Halide's callers were compiled for.
static_assert(sizeof(halide_type_t) == 4 && sizeof(halide_dimension_t) == 16 && sizeof(halide_buffer_t) == 56);
static_assert(offsetof(halide_buffer_t, host) == 16 && offsetof(halide_buffer_t, dim) == 40);
static_assert(!std::is_convertible_v<Buffer<const int>, Buffer<int>> &&
              !std::is_convertible_v<Buffer<int>, Buffer<float>>);

namespace {

Buffer<int> numbered() {
    Buffer<int> buffer(4, 3, 2);
    buffer.set_min(-1, 10);
    return buffer.fill([](int x, int y, int c) { return x + 10 * y + 1000 * c; });
}

} // namespace

TEST_CASE("Views share memory and keep coordinates") {
    Buffer<int> buffer = numbered();
    CHECK(reinterpret_cast<uintptr_t>(buffer.data()) % 128 == 0);
    CHECK(std::tuple(buffer.left(), buffer.bottom(), buffer.stride(2)) == std::tuple(-1, 12, 12));
    CHECK(buffer.cropped({{1, 2}, {11, 1}})(2, 11, 1) == 1112);
    CHECK(buffer.sliced(1, 12)(0, 1) == 1120);
    CHECK(buffer.translated({1, -10})(0, 0, 0) == 99);
    CHECK(buffer.transposed({2, 0, 1})(11, 1, 2) == 1112);
    CHECK(buffer.embedded(0, 7).embedded(4).embedded(1, 3)(7, 3, 2, 11, 1, 0) == 1112);
    CHECK((buffer.contains(2, 12) && !buffer.contains(3, 12)));

    Buffer<int> slice = buffer.sliced(2, 1);
    slice(0, 10) = -5;
    CHECK(buffer(0, 10, 1) == -5);
    buffer.reset();
    CHECK(slice(1, 10) == 1101);
}

TEST_CASE("Buffers are made in every layout") {
    int array[2][3] = {{1, 2, 3}, {4, 5, 6}};
    CHECK(Buffer<int>(array)(2, 1) == 6);
    CHECK(Buffer<const int>::make_interleaved(&array[0][0], 2, 1, 3)(1, 0, 1) == 5);
    const Buffer<int> reversed(&array[1][2], {{0, 3, -1}, {0, 2, -3}});
    CHECK((reversed.begin() == &array[0][0] && reversed.end() == &array[1][2] + 1));
    CHECK(reversed.copy().data()[1] == 5);
    CHECK(Buffer<float>::make_scalar().fill(2.5F)() == 2.5F);

    const Buffer<int> interleaved = numbered().copy_to_interleaved();
    CHECK(std::tuple(interleaved.stride(0), interleaved.stride(2), interleaved(2, 11, 1)) == std::tuple(2, 1, 1112));
    CHECK(Buffer<float>::make_with_shape_of(interleaved.cropped(0, 0, 2)).stride(1) == 4);
    CHECK(interleaved.copy_to_planar().stride(0) == 1);
    CHECK((!Buffer<int>(0, 3).is_bounds_query() && Buffer<int>(nullptr, 0, 3).is_bounds_query()));
}

TEST_CASE("copy_from takes the common part, even from overlapping memory") {
    Buffer<int> target = Buffer<int>(3, 20, 1).fill(0);
    target.copy_from(numbered());
    CHECK(std::tuple(target(2, 12), target(2, 13)) == std::tuple(122, 0));

    Buffer<int> square = Buffer<int>(5, 5).fill([](int x, int y) { return x + 10 * y; });
    square.copy_from(square.transposed(0, 1));
    square.for_each_element([&](int x, int y) { CHECK(square(x, y) == y + 10 * x); });
}

TEST_CASE("Loops visit each element once") {
    const Buffer<int> source = numbered().copy_to_interleaved().cropped(0, 0, 3);
    Buffer<int> sum = numbered().cropped(0, 0, 3);
    sum.for_each_value([](int &total, int added) { total += added; }, source);
    int visits = 0;
    sum.for_each_element([&](const int *position) { visits += sum(position) == 2 * source(position); });
    CHECK(visits == 18);
    sum.for_each_element([&](int, int) { --visits; });
    Buffer<int>(0, 3).for_each_element([&](int, int) { --visits; }).for_each_value([&](int) { --visits; });
    CHECK(visits == 9);
}

TEST_CASE("Changes through raw_buffer() take effect") {
    Buffer<int> buffer = numbered();
    buffer.raw_buffer()->host += 3 * sizeof(int);
    buffer.raw_buffer()->dim[0].stride = -1;
    CHECK(buffer.copy()(-1, 10, 0) == 102);

    Buffer<int> query(nullptr, 0, 0);
    heddle::Runtime::NativeView view(query.raw_buffer());
    view.get()->dim[0] = {-2, 5, 1};
    view.get()->dim[1] = {3, 1, -(int64_t{1} << 40)};
    view.finish();
    query.allocate();
    CHECK(query.fill(8)(2, 3) == 8);
    CHECK(query.dim(1).wide_stride() == -(int64_t{1} << 40));
}

TEST_CASE("Misused buffers throw") {
    Buffer<> buffer = numbered();
    CHECK_THROWS_WITH(buffer.as<float>(), ContainsSubstring("int32 cannot be used as one of float32.\nDeclare"));
    CHECK_THROWS_WITH((Buffer<int, 2>(buffer)), ContainsSubstring("3 dimensions"));
    CHECK_THROWS_WITH(buffer.crop(0, 0, 4), ContainsSubstring("it has min -1 and extent 4"));
    CHECK_THROWS_WITH(buffer.dim(3), ContainsSubstring("no dimension 3"));
    CHECK_THROWS_WITH(buffer.transpose({0, 0, 1}), ContainsSubstring("once"));
    CHECK_THROWS_WITH(buffer.set_min(INT32_MAX), ContainsSubstring("32 bits"));
    CHECK_THROWS_WITH(buffer.copy_from(Buffer<int>(2)), ContainsSubstring("1-dimensional"));
    CHECK_THROWS_WITH(Buffer<int>(2).for_each_value([](int, int) {}, Buffer<int>(3)), ContainsSubstring("equal"));
    CHECK_THROWS_WITH(Buffer<int>(nullptr, 2).fill(0), ContainsSubstring("no memory"));
    CHECK_THROWS_WITH(Buffer<int>(2, -1), ContainsSubstring("negative"));
    CHECK_THROWS_WITH(Buffer<int>(1 << 30, 1 << 30, 1 << 30), ContainsSubstring("2^63"));
    CHECK_THROWS_WITH(Buffer<int>(1 << 30, 1 << 25), ContainsSubstring("Out of memory"));
    CHECK(buffer.as<int>()(2, 11, 1) == 1112);
}

TEST_CASE("benchmark gives the time of one iteration") {
    int calls = 0;
    const auto nap = [&] {
        ++calls;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    };
    CHECK(Halide::Tools::benchmark(2, 3, nap) >= 0.001);
    CHECK(calls == 6);
    const Halide::Tools::BenchmarkResult result = Halide::Tools::benchmark(nap, {0.01, 0.02});
    CHECK((result.samples >= 3 && result.wall_time >= 0.001));
}
