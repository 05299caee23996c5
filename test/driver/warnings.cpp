#include "driver/checks.h"
#include "support/targets.h"

namespace heddle::test {
namespace {

struct Warned : CompileTimeErrorReporter {
    Warned() {
        set_custom_compile_time_error_reporter(this);
        producer(x, y) = x * y;
    }
    ~Warned() override { set_custom_compile_time_error_reporter(nullptr); }

    void warning(const char *message) override { heard += message; }
    void error(const char *) override {}

    std::string warnings_of(Func func) {
        func.compile_jit(host());
        return std::exchange(heard, "");
    }

    std::string heard;
    Var x{"x"}, y{"y"}, yi{"yi"};
    Func producer{"producer"}, out{"out"};
};

TEST_CASE_METHOD(Warned, "a window that cannot slide is reported, with the reason") {
    std::string reason;
    SECTION("it moves diagonally") {
        out(x, y) = producer(x + y, y) + producer(x + y + 1, y + 1);
        reason = out.name() + ".y moves it along both x and y";
    }
    SECTION("it moves to and fro") {
        out(x, y) = producer(x, y % 7) + producer(x, y % 7 + 1);
        reason = out.name() + ".y is not known to move it steadily one way along y";
    }
    SECTION("its tail leaves it") {
        out(x, y) = producer(x, y) + producer(x, y + 1);
        producer.split(y, y, yi, 4, TailStrategy::RoundUp);
        reason = "store outside the window along y";
    }
    const int line = __LINE__ + 1;
    producer.store_root().compute_at(out, y);
    CHECK_THAT(warnings_of(out),
               ContainsSubstring("warnings.cpp:" + std::to_string(line) + ": warning: the window of producer") &&
                   ContainsSubstring(reason) && ContainsSubstring("hoist_storage"));
}

TEST_CASE_METHOD(Warned, "a window that slides, or has nothing to reuse, is not reported") {
    const int reach = GENERATE(0, 2);
    out(x, y) = producer(x, y) + producer(x, y + reach);
    producer.store_root().compute_at(out, y);
    CHECK(warnings_of(out).empty());
}

TEST_CASE_METHOD(Warned, "inlining that multiplies the work is reported, until its remedy is taken") {
    const ImageParam in(Float(32), 2, "in");
    std::vector<Func> stages{in};
    for (int i = 0; i < 10; i++) {
        const Func last = stages.back();
        stages.emplace_back("stage" + std::to_string(i))(x, y) =
            last(x - 1, y) + last(x + 1, y) + last(x, y - 1) + last(x, y + 1);
    }
    CHECK_THAT(warnings_of(stages.back()), ContainsSubstring("inlining multiplies the work of stage9") &&
                                               ContainsSubstring("stage5.compute_root()"));
    stages[6].compute_root();
    CHECK(warnings_of(stages.back()).empty());
}

} // namespace
} // namespace heddle::test
