#include "checks.h"

#include <heddle/halide_handlers.h>

#include <atomic>
#include <cstdlib>

namespace heddle::test {

namespace {

const Var x("x");
const Target host("host");

struct Record : JITUserContext {
    std::vector<std::string> errors;
    std::vector<size_t> sizes;
    std::vector<int> loop;
    std::atomic<int> frees = 0, tasks = 0;

    static Record &of(JITUserContext *context) { return *static_cast<Record *>(context); }
};

void note_error(JITUserContext *context, const char *message) {
    Record::of(context).errors.emplace_back(message);
}

int errors_of_the_func = 0;

void count_error(JITUserContext *context, const char * /*message*/) {
    errors_of_the_func += context ? 1 : 0;
}

/// `Skew` bytes past a multiple of 64.
template <size_t Skew>
void use_allocator(JITHandlers &handlers) {
    handlers.custom_malloc = [](JITUserContext *context, size_t bytes) -> void * {
        Record::of(context).sizes.push_back(bytes);
        return static_cast<char *>(std::aligned_alloc(64, bytes / 64 * 64 + 128)) + Skew;
    };
    handlers.custom_free = [](JITUserContext *context, void *memory) {
        Record::of(context).frees++;
        std::free(static_cast<char *>(memory) - Skew);
    };
}

struct Handled {
    static constexpr int size = 1 << 16;
    ImageParam input{Int(32), 1, "input"};
    Func doubled{"doubled"}, f{"handled"};
    Record record;

    Handled() {
        doubled(x) = input(x) * 2;
        f(x) = doubled(x) + 1;
        input.set(ramp(size));
    }
    std::string refusal(ErrorKind kind) {
        return message_of<RuntimeError>(kind, [&] { f.realize(&record, {size}, host); });
    }
};

} // namespace

TEST_CASE_METHOD(Handled, "custom_error takes the place of an exception") {
    input.set(ramp(2));
    record.handlers.custom_error = note_error;
    f.realize(&record, Buffer<int>(3), host);
    CHECK(values_of(f.realize(&record, {3}, host)) == std::vector{0, 0, 0});
    const Callable callable = f.compile_to_callable({input}, host);
    CHECK(callable(&record, ramp(2), Buffer<int>(3)) == HEDDLE_ERROR_BOUNDS);
    CHECK(callable(&record, 7, Buffer<int>(3)) == HEDDLE_ERROR_ARGUMENT);
    CHECK(callable(&record, ramp(3), Buffer<int>(3)) == 0);
    input.reset();
    f.realize(&record, {3}, host);

    REQUIRE(record.errors.size() == 5);
    for (int i = 0; i < 3; i++) CHECK_THAT(record.errors[i], ContainsSubstring("out of bounds"));
    CHECK_THAT(record.errors[3], ContainsSubstring("must be a 1-dimensional buffer"));
    CHECK_THAT(record.errors[4], ContainsSubstring("has no buffer"));

    f.vectorize(x);
    CHECK_THROWS_AS(f.realize(&record, {3}, host), CompileError);
}

TEST_CASE_METHOD(Handled, "a context's handlers replace a Func's one by one, and a Pipeline has its own") {
    errors_of_the_func = 0;
    input.set(ramp(2));
    Func(f).jit_handlers().custom_error = count_error;
    f.realize({3}, host);
    f.realize(&record, {3}, host);
    CHECK(errors_of_the_func == 2);
    CHECK(record.handlers.custom_error == nullptr);

    record.handlers.custom_error = note_error;
    f.realize(&record, {3}, host);
    CHECK(record.errors.size() == 1);

    Pipeline pipeline(f);
    CHECK_THROWS_AS(pipeline.realize({3}, host), RuntimeError);
    Pipeline(pipeline).jit_handlers().custom_error = count_error;
    pipeline.realize({3}, host);
    CHECK(errors_of_the_func == 3);

    const Callable callable = f.compile_to_callable({input}, host);
    f.jit_handlers().custom_error = nullptr;
    CHECK(callable(ramp(2), Buffer<int>(3)) == HEDDLE_ERROR_BOUNDS);
    CHECK(errors_of_the_func == 4);
    CHECK_THROWS_AS(f.realize({3}, host), RuntimeError);
}

TEST_CASE_METHOD(Handled, "custom_error replaces the process's error handler") {
    errors_of_the_func = 0;
    const auto previous = heddle_halide_set_error_handler([](void *, const char *) { errors_of_the_func++; });
    record.handlers.custom_error = note_error;
    f.realize(&record, {size + 1}, host);
    heddle_halide_set_error_handler(previous);
    CHECK(record.errors.size() == 1);
    CHECK(errors_of_the_func == 0);
}

TEST_CASE_METHOD(Handled, "custom_malloc is asked for the exact size, and need align only as malloc does") {
    doubled.compute_root().vectorize(x, 16, TailStrategy::RoundUp);
    f.vectorize(x, 16, TailStrategy::RoundUp);
    use_allocator<16>(f.jit_handlers());
    const Buffer<int> result = f.realize(&record, {size}, host);
    CHECK(result(size - 1) == 2 * size - 1);
    CHECK(record.sizes == std::vector{size * sizeof(int)});
    CHECK(record.frees == 1);

    use_allocator<8>(record.handlers);
    CHECK_THAT(refusal(ErrorKind::Argument), ContainsSubstring("not aligned to 16 bytes"));
    CHECK(record.frees == 2);
}

TEST_CASE("Storage is given back after its last use, and once only if a later allocation fails") {
    static int live, most, allowed;
    Func last("stage0");
    last(x) = x;
    for (int i = 1; i <= 6; i++) {
        Func next("stage" + std::to_string(i));
        next(x) = last.compute_root()(x) + last(x + 1);
        last = next;
    }
    last.jit_handlers().custom_malloc = [](JITUserContext *, size_t bytes) -> void * {
        if (allowed-- == 0) return nullptr;
        most = std::max(most, ++live);
        return std::malloc(bytes);
    };
    last.jit_handlers().custom_free = [](JITUserContext *, void *memory) {
        live--;
        std::free(memory);
    };
    for (int granted = 0; granted < 6; granted++) {
        allowed = granted;
        CHECK_THROWS_AS(last.realize({100}, host), RuntimeError);
        CHECK(live == 0);
    }
    allowed = 6;
    CHECK(Buffer<int>(last.realize({100}, host))(10) == 64 * 13);
    CHECK(live == 0);
    CHECK(most == 2);
}

TEST_CASE_METHOD(Handled, "an allocator that fails, or is half set, is reported") {
    doubled.compute_root();
    record.handlers.custom_malloc = [](JITUserContext *, size_t) -> void * { return nullptr; };
    CHECK_THAT(refusal(ErrorKind::Resource), ContainsSubstring("Out of memory") && ContainsSubstring("doubled"));
    record.handlers.custom_malloc = [](JITUserContext *context, size_t) -> void * { return context; };
    CHECK_THAT(refusal(ErrorKind::Argument), ContainsSubstring("Set both"));
    use_allocator<0>(record.handlers);
    record.handlers.custom_malloc = nullptr;
    CHECK_THAT(refusal(ErrorKind::Argument), ContainsSubstring("Set both"));
}

TEST_CASE_METHOD(Handled, "custom_do_task and custom_do_par_for run parallel loops") {
    f.parallel(x);
    record.handlers.custom_do_task = [](JITUserContext *context, JITHandlers::Task task, int index, uint8_t *closure) {
        Record::of(context).tasks++;
        return task(context, index, closure);
    };
    CHECK(values_of(f.realize(&record, {4}, host)) == std::vector{1, 3, 5, 7});
    CHECK(record.tasks == 4);

    record.handlers.custom_do_par_for = [](JITUserContext *context, JITHandlers::Task task, int min, int extent,
                                           uint8_t *closure) {
        Record::of(context).loop = {min, extent};
        for (int index = min + extent - 1; index >= min; index--) {
            if (const int status = task(context, index, closure)) return status;
        }
        return 0;
    };
    Buffer<int> shifted(3);
    shifted.set_min(5);
    f.realize(&record, shifted, host);
    CHECK(values_of(shifted) == std::vector{11, 13, 15});
    CHECK(record.loop == std::vector{0, 3});
    CHECK(record.tasks == 4);
}

TEST_CASE_METHOD(Handled, "a handler's failure or exception reaches the caller") {
    doubled.compute_root();
    f.parallel(x, size / 4);
    use_allocator<0>(record.handlers);
    record.handlers.custom_do_task = [](JITUserContext *, JITHandlers::Task, int, uint8_t *) { return 1; };
    CHECK_THAT(refusal(ErrorKind::Resource), ContainsSubstring("failed with 1"));
    record.handlers.custom_do_task = [](JITUserContext *, JITHandlers::Task, int, uint8_t *) -> int {
        throw std::domain_error("mine");
    };
    CHECK_THROWS_AS(f.realize(&record, {size}, host), std::domain_error);
    CHECK(record.frees == 2);
}

TEST_CASE_METHOD(Handled, "the CUDA handlers are refused by a call that uses a device") {
    record.handlers.custom_cuda_get_stream = [](JITUserContext *, void *, void **) { return 0; };
    CHECK(values_of(f.realize(&record, {2}, host)) == std::vector{1, 3});
    f.gpu_tile(x, Var(), 8);
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { f.realize(&record, {8}, Target("host-cuda-emulate")); }),
               ContainsSubstring("Set device_ordinal and stream"));
}

} // namespace heddle::test
