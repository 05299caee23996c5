// The runtime under sanitizers, with many callers, and with no memory. test/driver/hardiness/ holds the C programs.
#include "checks.h"
#include "support/c_program.h"

namespace heddle::test {
namespace {

struct Hardiness : CProgram {
    /// `busy` gives 6 * input(x) + 3 * y + 5, by way of all that allocates or starts threads.
    Hardiness() {
        const Var x("x"), y("y"), strip("strip");
        ImageParam input(Int(32), 1, "input");
        Func doubled("doubled"), copied("copied"), rows("rows"), ahead("ahead"), busy("busy"), twice("twice");
        twice(x) = input(x) * 2;
        doubled.define_extern("twice", {input}, Int(32), 1);
        copied(x, y) = doubled(x) + y;
        rows(x, y) = copied(x, y) + copied(x, y + 1);
        ahead(x, y) = copied(x, y) + 4;
        busy(x, y) = rows(x, y) + ahead(x, y);
        doubled.compute_root();
        copied.compute_root().parallel(y).parallel(x, 16);
        ahead.compute_root().async();
        busy.split(y, strip, y, 4).parallel(strip).parallel(y);
        rows.compute_at(busy, strip).store_in(MemoryType::Heap);
        const Target target("host-no_runtime");
        link_modules("busy", {busy.compile_to_module({input}, "busy", target),
                              twice.compile_to_module({input}, "twice", target)})
            .compile({{OutputFileType::object, path("busy.o")}, {OutputFileType::c_header, path("busy.h")}});
    }

    std::string run_with(const std::string &program, const std::string &flags) const {
        const std::string root = (include_folder() / "..").string();
        const std::string errors =
            build("#include \"" + root + "/test/driver/hardiness/" + program + "\"\n",
                  "-g -O1 -D_GNU_SOURCE -Wno-missing-field-initializers '" + root + "'/runtime/*.c busy.o " + flags);
        // Old sanitizers cannot start where addresses are as random as new kernels make them.
        return errors.empty() ? shell("export HEDDLE_NUM_THREADS=4 TSAN_OPTIONS=die_after_fork=0; setarch -R true && "
                                      "exec setarch -R ./program; ./program")
                              : errors;
    }
};

TEST_CASE_METHOD(Hardiness, "16 callers, nested loops, fork and exit are clean under the sanitizers") {
    const std::string sanitizer = GENERATE("address,undefined", "thread");
    CHECK(run_with("callers.c", "-fsanitize=" + sanitizer) == "0 wrong, child 0\n");
}

TEST_CASE_METHOD(Hardiness, "each allocation that fails gives an error and leaks nothing, and later calls make none") {
    CHECK(run_with("no_memory.c",
                   "-fsanitize=address "
                   "-Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=free,--wrap=pthread_create") ==
          "some failed, 0 wrong, 0 leaked\n0 wrong with few threads\n0 allocations after the first call\n");
}

} // namespace
} // namespace heddle::test
