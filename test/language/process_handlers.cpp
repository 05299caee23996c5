// The handlers that HalideRuntime.h sets, as compiled pipelines meet them.
#include "support/catch.h"

#include <Halide.h>

using namespace Halide;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("a compiled pipeline uses the process's handlers unless it has its own") {
    static std::atomic<int> allocations, frees, loops, own_loops;
    static std::string errors;
    struct Restore {
        ~Restore() {
            halide_set_custom_malloc(nullptr);
            halide_set_custom_free(nullptr);
            halide_set_custom_do_par_for(nullptr);
            halide_set_error_handler(nullptr);
        }
    } const restore;
    halide_set_custom_malloc([](void *, size_t bytes) { return ++allocations, std::malloc(bytes); });
    halide_set_custom_free([](void *, void *memory) { ++frees, std::free(memory); });
    halide_set_custom_do_par_for([](void *user_context, halide_task_t task, int min, int extent, uint8_t *closure) {
        return ++loops, halide_default_do_par_for(user_context, task, min, extent, closure);
    });
    halide_set_error_handler([](void *, const char *message) { errors += message; });

    const Var x, y;
    ImageParam input(Int(32), 1, "input");
    Func scaled, sum;
    scaled(x, y) = input(x) * y;
    sum(x, y) = scaled(x, y) + scaled(x + 1, y);
    scaled.compute_at(sum, y).store_in(MemoryType::Heap).vectorize(x, 16);
    sum.parallel(y);
    input.set(Buffer<int>(101).fill([](int i) { return i; }));
    const Target host("host");
    CHECK(Buffer<int>(sum.realize({100, 5}, host))(99, 4) == 796);
    CHECK((allocations > 0 && frees == allocations && loops == 1));

    host_supports_target_device(Target("host-cuda"));
    CHECK(errors.empty());
    CHECK_THROWS_AS(sum.realize({200, 5}, host), RuntimeError);
    CHECK_THAT(errors, ContainsSubstring("\"input\""));

    sum.jit_handlers().custom_do_par_for = [](JITUserContext *context, JITHandlers::Task task, int min, int extent,
                                              uint8_t *closure) {
        for (int i = min; i < min + extent; i++) task(context, i, closure);
        return ++own_loops, 0;
    };
    CHECK(Buffer<int>(sum.realize({100, 5}, host))(99, 4) == 796);
    CHECK((own_loops == 1 && loops == 1));
}
