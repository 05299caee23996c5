// The main() of a generator executable that has none of its own.
#include <heddle/generator.h>

int main(int argc, char **argv) {
    return heddle::generate_filter_main(argc, argv);
}
