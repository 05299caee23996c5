// Every suite and the fuzzer in one program, so that a pack holds one copy of LLVM for them all. It is linked with
// --wrap=main, which turns the fuzzer's main into __real_main.
#include "main/run_tests.h"

#include <string_view>

extern "C" int __real_main(int argc, char **argv);

extern "C" int __wrap_main(int argc, char **argv) {
    if (std::string_view(argv[0]).ends_with("heddle_fuzz")) return __real_main(argc, argv);
    return heddle::test::run_tests(argc, argv);
}
