#include "checks.h"
#include "driver/cache.h"
#include "driver/pipeline_state.h"
#include "emulator/memory.h"
#include "lang/handles.h"

#include <fstream>

namespace heddle::test {

namespace {

const Var x("x"), xi("xi");

/// Of the process's executable memory that no file backs: the JIT's.
size_t code_bytes() {
    size_t total = 0;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        if (line.find(" r-xp 00000000 00:00 0") == std::string::npos) continue;
        total += std::stoull(line.substr(line.find('-') + 1), nullptr, 16) - std::stoull(line, nullptr, 16);
    }
    return total;
}

} // namespace

TEST_CASE("code is kept for each target until the pipeline changes") {
    Func f;
    f(x) = x;
    auto code = [&](const char *target) {
        return driver::PipelineState::of(f, {}).cache->get(f, Target(target), 0, {});
    };
    const auto first = code("host");
    CHECK(code("host-strict_float") != first);
    lambda(x, x).vectorize(x, 4);
    CHECK(code("host") == first);
    f.vectorize(x, 4);
    const auto second = code("host");
    CHECK(second != first);
    Pipeline(f).invalidate_cache();
    CHECK(code("host") != second);
}

TEST_CASE("the last handle frees the code, the Funcs and the device's memory") {
    const size_t code_before = code_bytes();
    const size_t allocations_before = emulator::count_global_allocations();
    std::weak_ptr<lang::Function> function;
    std::weak_ptr<detail::BufferContents> contents;
    {
        const Buffer<int> table = ramp(8);
        Func g, f;
        g(x) = table(x);
        f(x) = g(x) + 1;
        g.in().compute_root();
        f.gpu_tile(x, xi, 4);
        CHECK(values_of(f.realize({8}, Target("host-cuda-emulate"))).back() == 8);
        CHECK(code_bytes() > code_before);
        function = lang::Handles::function(f);
        contents = lang::Handles::contents(table);
    }
    CHECK(function.expired());
    CHECK(contents.expired());
    CHECK(code_bytes() == code_before);
    CHECK(emulator::count_global_allocations() == allocations_before);
}

} // namespace heddle::test
