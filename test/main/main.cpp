#include "main/run_tests.h"

#include <cstdlib>

int main(int argc, char **argv) {
    setenv("HEDDLE_CACHE_DIR", "", 0);
    return heddle::test::run_tests(argc, argv);
}
