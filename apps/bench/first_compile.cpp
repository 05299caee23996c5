// Prints the microseconds that a fresh process takes to define, compile and run a one-line pipeline.
#include <Halide.h>

#include <chrono>
#include <iostream>

int main() {
    auto start = std::chrono::steady_clock::now();
    Halide::Func f;
    Halide::Var x, y;
    f(x, y) = x + y;
    Halide::Buffer<int> result = f.realize({16, 16}, Halide::get_host_target());
    std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;

    for (int j = 0; j < 16; j++)
        for (int i = 0; i < 16; i++)
            if (result(i, j) != i + j) return 1;
    std::cout << elapsed.count() << '\n';
}
