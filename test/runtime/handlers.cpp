// The process's handlers, and what an extern function's calls of the runtime reach.
#include "runtime/device_interface.h"
#include "runtime/extern_scope.h"
#include "runtime/pipeline_support.h"
#include "support/catch.h"

#include <HalideRuntime.h>
#include <halide_malloc_trace.h>

#include <atomic>

using Catch::Matchers::ContainsSubstring;

namespace {

std::string heard;
void *heard_user;

void hear(void *user_context, const char *text) {
    heard += text;
    heard_user = user_context;
}

/// Leaves the process with no handlers.
struct Handlers {
    heddle_context context{.size = sizeof context, .user = this};
    std::string own; ///< What the context's handlers were given.

    Handlers() { heard.clear(); }
    ~Handlers() {
        halide_set_custom_print(nullptr);
        halide_set_error_handler(nullptr);
        halide_set_custom_trace(nullptr);
        halide_set_custom_malloc(nullptr);
        halide_set_custom_free(nullptr);
        halide_set_custom_do_task(nullptr);
        halide_set_custom_do_par_for(nullptr);
    }
    void give_context_handlers() {
        context.print = [](heddle_context *call, const char *text) {
            static_cast<Handlers *>(call->user)->own += text;
        };
        context.on_error = [](heddle_context *call, int, const char *text) { call->print(call, text); };
    }
};

int add_index(heddle_context *, int64_t index, void *total) {
    *static_cast<std::atomic<int64_t> *>(total) += index;
    return 0;
}

} // namespace

TEST_CASE_METHOD(Handlers, "The process's handlers serve a call that has none of its own") {
    const halide_print_t standard = halide_set_custom_print(hear);
    halide_set_error_handler(hear);
    heddle_print(&context, "a");
    CHECK(heard_user == this);
    halide_print(nullptr, "b");
    halide_error(nullptr, "c");
    CHECK(heddle_rt_fail(nullptr, HEDDLE_ERROR_BOUNDS, "d") == halide_error_code_access_out_of_bounds);
    give_context_handlers();
    heddle_print(&context, "e");
    heddle_rt_fail(&context, HEDDLE_ERROR_BOUNDS, "f");
    CHECK(std::tuple(heard, own) == std::tuple("abcd", "ef"));
    CHECK(halide_set_custom_print(standard) == hear);
    CHECK(halide_set_custom_print(nullptr) == standard);

    heard.clear();
    const auto fail = [](heddle_context *call, int64_t, void *) {
        return heddle_rt_fail(call, HEDDLE_ERROR_FILE, "x");
    };
    CHECK(heddle_rt_parallel_for(nullptr, fail, 0, 100, nullptr) == HEDDLE_ERROR_FILE);
    halide_profiler_reset();
    halide_profiler_report(nullptr);
    CHECK(heard == "x");
}

TEST_CASE_METHOD(Handlers, "An extern function reaches the running call") {
    halide_set_error_handler(hear);
    give_context_handlers();
    heddle_context *outer = heddle_rt_enter_extern(&context);
    halide_print(nullptr, "printed");
    CHECK(heddle_rt_extern_message() == nullptr);

    heddle_context *inner = heddle_rt_enter_extern(nullptr);
    halide_error(nullptr, "inner");
    CHECK(heddle_rt_extern_message() == std::string("inner"));
    heddle_rt_leave_extern(inner);
    CHECK(heddle_rt_extern_message() == nullptr);

    const halide_task_t task = [](void *user_context, int index, uint8_t *) {
        if (index == 77) halide_error(user_context, "from a task");
        return index == 77 ? 5 : 0;
    };
    CHECK(halide_do_par_for(nullptr, task, 0, 100, nullptr) == 5);
    CHECK(heddle_rt_extern_message() == std::string("from a task"));
    heddle_rt_leave_extern(outer);
    CHECK(std::tuple(heard, own) == std::tuple("", "printed"));
}

TEST_CASE_METHOD(Handlers, "A pipeline inside a parallel extern function tells its own handler") {
    give_context_handlers();
    heddle_context outer{.user = &context, .on_error = [](heddle_context *, int, const char *) {}};
    const auto task = [](heddle_context *call, int64_t, void *) {
        heddle_context *previous = heddle_rt_enter_extern(call);
        heddle_rt_fail(static_cast<heddle_context *>(call->user), HEDDLE_ERROR_BOUNDS, "nested");
        heddle_rt_leave_extern(previous);
        return 0;
    };
    CHECK(heddle_rt_parallel_for(&outer, task, 0, 1, nullptr) == 0);
    CHECK(own == "nested");
}

TEST_CASE_METHOD(Handlers, "The default trace prints events as Halide does") {
    halide_set_custom_print(hear);
    int32_t coordinates[] = {0, 1, -7, -7};
    const auto line = [&](halide_trace_event_code_t code, halide_type_t type, auto value, const char *tag = "") {
        const halide_trace_event_t event{"f", &value, coordinates, tag, type, code, 0, 1, *tag ? 0 : 2 * type.lanes};
        heard.clear();
        static int32_t last = 0;
        const int32_t id = heddle_trace(&context, &event);
        CHECK(id > std::exchange(last, id));
        return heard;
    };
    CHECK(line(halide_trace_store, {halide_type_float, 32, 2}, std::array{2.0F, 0.5F}) ==
          "Store f.1(<0, 1>, <-7, -7>) = <2.000000, 0.500000>\n");
    CHECK(line(halide_trace_load, {halide_type_int, 8}, int8_t{-1}) == "Load f.1(0, 1) = -1\n");
    CHECK(line(halide_trace_load, {halide_type_uint, 64}, UINT64_MAX) == "Load f.1(0, 1) = 18446744073709551615\n");
    CHECK(line(halide_trace_load, {halide_type_float, 64}, 1e10 / 7) == "Load f.1(0, 1) = 1.428571e+09\n");
    CHECK(line(halide_trace_load, {halide_type_float, 16}, uint16_t{0xbe00}) == "Load f.1(0, 1) = -1.500000e+00\n");
    CHECK(line(halide_trace_end_realization, {halide_type_int, 32}, 0) == "End realization f.1(0, 1)\n");
    CHECK(line(halide_trace_tag, {halide_type_int, 32}, 0, "100%s") == "Tag f.1() tag = \"100%s\"\n");

    halide_set_custom_trace(
        [](void *, const halide_trace_event_t *event) { return event->value_index + event->lanes; });
    const halide_trace_event_t event{.type = {halide_type_int, 8, 2}, .value_index = 40};
    CHECK((heddle_trace(nullptr, &event) == 42 && halide_trace(nullptr, &event) == 42));
}

TEST_CASE_METHOD(Handlers, "A custom malloc need not align, and its memory goes back to its own free") {
    static int live = 0;
    halide_set_custom_malloc([](void *, size_t bytes) -> void * {
        ++live;
        char *block = static_cast<char *>(std::malloc(bytes + 1));
        return block + 1;
    });
    halide_set_custom_free([](void *, void *memory) {
        --live;
        std::free(static_cast<char *>(memory) - 1);
    });
    const int64_t extent = 1000;
    void *memory = nullptr;
    REQUIRE(heddle_rt_allocate_heap(nullptr, "f", 4, &extent, 1, &memory) == 0);
    std::memset(memory, 1, 4000);
    CHECK((live == 1 && reinterpret_cast<uintptr_t>(memory) % 128 == 0));
    halide_free(nullptr, halide_malloc(nullptr, 10));
    Halide::Tools::halide_enable_malloc_trace();
    halide_set_custom_print(hear);
    heddle_rt_free_heap(nullptr, memory);
    CHECK((live == 0 && heard.empty()));

    REQUIRE(heddle_rt_allocate_heap(nullptr, "f", 4, &extent, 1, &memory) == 0);
    heddle_rt_free_heap(nullptr, memory);
    CHECK_THAT(heard, ContainsSubstring("halide_malloc => 0x") && ContainsSubstring("\nhalide_free => 0x"));
    CHECK(halide_default_malloc(nullptr, SIZE_MAX) == nullptr);
    halide_set_custom_malloc([](void *, size_t) -> void * { return nullptr; });
    CHECK(heddle_rt_allocate_heap(nullptr, "f", 4, &extent, 1, &memory) == halide_error_code_out_of_memory);
}

TEST_CASE_METHOD(Handlers, "Parallel loops go through the custom do_par_for and do_task") {
    static std::atomic<int> tasks;
    static std::vector<std::pair<int, int>> loops;
    halide_set_custom_do_task([](void *user_context, halide_task_t task, int index, uint8_t *closure) {
        ++tasks;
        return halide_default_do_task(user_context, task, index, closure);
    });
    std::atomic<int64_t> total = 0;
    CHECK(heddle_rt_parallel_for(&context, add_index, -3, 7, &total) == 0);
    CHECK((tasks == 10 && total == 15));

    halide_set_custom_do_par_for([](void *user_context, halide_task_t task, int min, int extent, uint8_t *closure) {
        loops.emplace_back(min, extent);
        heard_user = user_context;
        return halide_default_do_par_for(user_context, task, min, extent, closure);
    });
    const int64_t far = int64_t{1} << 40;
    CHECK(heddle_rt_parallel_for(&context, add_index, -3, 7, &total) == 0);
    CHECK(heddle_rt_parallel_for(&context, add_index, far, far + 2, &total) == 0);
    CHECK((tasks == 22 && total == 31 + 2 * far && heard_user == this));
    CHECK(loops == std::vector<std::pair<int, int>>{{-3, 10}, {0, 2}});
}
