#include "main/run_tests.h"

int main(int argc, char **argv) {
    return heddle::test::run_tests(argc, argv);
}
