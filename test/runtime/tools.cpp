// halide_thread_pool.h and halide_trace_config.h.
#include "support/catch.h"

#include <halide_thread_pool.h>
#include <halide_trace_config.h>

using Catch::Matchers::ContainsSubstring;
using Halide::Tools::ThreadPool;
using namespace Halide::Trace;

TEST_CASE("A ThreadPool runs tasks side by side, and finishes them all") {
    std::promise<void> second_started;
    ThreadPool<int> pool(2);
    std::future<int> first = pool.async([&] { return second_started.get_future().wait(), 1; });
    std::future<int> second = pool.async([&](int a, int b) { return second_started.set_value(), a * b; }, 6, 7);
    CHECK(first.get() + second.get() == 43);
    CHECK_THROWS_WITH(pool.async([]() -> int { throw std::runtime_error("thrown"); }).get(), "thrown");

    std::atomic<int> done = 0;
    {
        ThreadPool<void> brief;
        for (int i = 0; i < 100; ++i) brief.async([&] { ++done; });
    }
    CHECK(done == 100);
}

TEST_CASE("Trace settings are written as Halide's tags, and read back") {
    FuncConfig config;
    CHECK(config.to_trace_tag() == "htv_func_config: -1 -1 -1 -2147483648 -2147483648 0  -2 nan nan 0  -1 4294967295");
    CHECK(std::isnan(FuncConfig(config.to_trace_tag()).max));
    config.zoom = 2.5F;
    config.pos = {5, 6};
    config.strides = {{7, 8}, {9, 10}};
    config.max = 13;
    config.labels = {{"a b", {14, 15}, 16, 0.5F}, {""}};
    const std::string tag = config.to_trace_tag();
    CHECK_THAT(tag, ContainsSubstring(": 2.5 -1 -1 5 6 2 7 8 9 10  -2 nan 13 2 a\\x20b 14 15 16 0.5 "));
    CHECK((FuncConfig(tag).to_trace_tag() == tag && FuncConfig(tag).labels[0].text == "a b"));

    GlobalConfig global;
    global.auto_layout = true;
    CHECK(global.to_trace_tag() == "htv_global_config: 1920 1080 1 2 250 10000 1 -1 -1 32 32 4294967295");
    CHECK((GlobalConfig(global.to_trace_tag()).auto_layout && !GlobalConfig::match(tag)));

    const FuncTypeAndDim shape("func_type_and_dim: 1 2 32 1 2 0 2 -1 5");
    CHECK((shape.types[0] == halide_type_of<float>() && shape.dims[1].min == -1 && shape.dims[1].extent == 5));
    CHECK_THROWS_WITH(FuncTypeAndDim("func_type_and_dim: 99999999999 2"), ContainsSubstring("not a whole"));
    CHECK_THROWS_WITH(GlobalConfig(tag), ContainsSubstring("not a whole"));
}
