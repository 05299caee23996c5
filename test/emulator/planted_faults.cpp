// Faults planted by hand in what the compiler made of a real schedule.
#include "arith/build.h"
#include "driver/inspect.h"
#include "ir/walk.h"
#include "support/catch.h"

#include <heddle/heddle.h>

namespace heddle {

namespace {

using Catch::Matchers::ContainsSubstring;

template <typename Edit>
ir::Stmt edit_all(const ir::Stmt &stmt, Edit edit) {
    return edit(ir::map_children(stmt, [&](const ir::Stmt &child) { return edit_all(child, edit); }));
}

struct Blur {
    const Target target{"host-cuda-emulate"};
    Var x, y, xi, yi;
    Func rows{"rows"}, blur{"blur"};

    Blur() {
        rows(x, y) = x * x + y;
        blur(x, y) = rows(x, y - 1) + rows(x, y + 1);
        blur.gpu_tile(x, y, xi, yi, 8, 4);
    }

    /// Checks that the module is right as it stands, and returns what it throws after the edit.
    template <typename Edit>
    std::string report_after(Edit edit) {
        ir::Module module = driver::lowered_module(blur, target);
        Buffer<int> output(16, 8);
        driver::run_module(module, blur, target, output);
        CHECK(output(15, 7) == 2 * (15 * 15 + 7));
        module.body = edit_all(module.body, edit);
        try {
            driver::run_module(module, blur, target, Buffer<int>(16, 8));
        } catch (const RuntimeError &error) {
            CHECK(error.kind() == ErrorKind::Device);
            return error.what();
        }
        return "nothing was reported";
    }
};

} // namespace

TEST_CASE_METHOD(Blur, "a barrier removed by hand is caught") {
    rows.compute_at(blur, x).gpu_threads(x, y);
    CHECK_THAT(report_after([](const ir::Stmt &stmt) { return ir::as<ir::Barrier>(stmt) ? nullptr : stmt; }),
               ContainsSubstring("data race on " + rows.name()));
}

TEST_CASE_METHOD(Blur, "an allocation shrunk by hand is caught") {
    const std::string space = GENERATE("global", "shared", "local");
    if (space == "global") rows.compute_root().gpu_tile(x, y, xi, yi, 8, 2);
    if (space == "shared") rows.compute_at(blur, x).gpu_threads(x, y);
    if (space == "local") rows.compute_at(blur, xi);
    auto shrink = [](const ir::Stmt &stmt) {
        const auto *allocation = ir::as<ir::Allocate>(stmt);
        if (!allocation) return stmt;
        ir::Expr elements = allocation->extents[0].arena().index(1);
        for (const ir::Expr extent : allocation->extents) elements = elements * extent;
        return ir::make(ir::Allocate{allocation->buffer, {elements - 1}, allocation->body});
    };
    CHECK_THAT(report_after(shrink),
               ContainsSubstring("out-of-bounds store to " + rows.name() + " (" + space + " memory)"));
}

} // namespace heddle
