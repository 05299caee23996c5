// Multiplies polynomials exactly with an in-place number-theoretic transform, and takes medians with a sorting network.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

namespace {

constexpr int stages = 7, length = 1 << stages;
constexpr uint32_t prime = 998244353;
Var lane("lane"), i("i");

uint32_t power(uint64_t base, uint32_t exponent) {
    uint64_t result = 1;
    for (; exponent != 0; exponent /= 2, base = base * base % prime)
        if (exponent % 2 != 0) result = result * base % prime;
    return static_cast<uint32_t>(result);
}

Expr times(Expr a, Expr b) {
    return u32(widening_mul(a, b) % u64(Expr(prime)));
}

Func transform(Func input, uint32_t root) {
    Buffer<uint32_t> twiddles(length / 2);
    twiddles.for_each_element([&](int n) { twiddles(n) = power(root, n); });

    Func data("data");
    data(lane, i) = input(lane, i);
    RDom swap(0, length);
    Expr reversed = 0;
    for (int bit = 0; bit < stages; bit++) reversed = 2 * reversed + (swap >> bit) % 2;
    swap.where(swap < reversed);

    data(lane, scatter(swap, reversed)) = gather(data(lane, reversed), data(lane, swap));

    RDom r(0, length / 2, 0, stages);
    Expr half = 1 << r.y, within = r.x & (half - 1);
    Expr low = clamp(2 * r.x - within, 0, length - 1), high = clamp(low + half, 0, length - 1);
    Expr a = data(lane, low);
    Expr b = times(data(lane, high), twiddles(clamp(within << (stages - 1 - r.y), 0, length / 2 - 1)));
    data(lane, scatter(low, high)) = gather(a + b, a + Expr(prime) - b) % Expr(prime);

    data.compute_root().vectorize(lane, 4);
    data.update(0).reorder(lane, swap).vectorize(lane, 4);
    data.update(1).vectorize(lane, 4).parallel(lane);
    return data;
}

void multiply_polynomials() {
    const int count = 6, terms = 59;
    Buffer<uint32_t> p = noise<uint32_t>({count, terms}, 45, 0, 4000), q = noise<uint32_t>({count, terms}, 46, 0, 4000);
    const uint32_t root = power(3, (prime - 1) / length);
    Func a = transform(BoundaryConditions::constant_exterior(p, u32(0)), root);
    Func b = transform(BoundaryConditions::constant_exterior(q, u32(0)), root);
    Func back = transform(lambda(lane, i, times(a(lane, i), b(lane, i))), power(root, prime - 2));
    Func result = lambda(lane, i, times(back(lane, i), Expr(power(length, prime - 2))));
    Buffer<uint32_t> product = result.realize({count, 2 * terms - 1});
    digest("product", product);

    RDom pair(0, terms, 0, terms);
    Func schoolbook("schoolbook");
    schoolbook(lane, i) = u32(0);
    schoolbook(lane, pair.x + pair.y) += p(lane, pair.x) * q(lane, pair.y);
    digest("schoolbook", schoolbook.realize({count, 2 * terms - 1})[0]);
}

void running_median() {
    Buffer<int8_t> signal = noise<int8_t>({1009}, 47, -128, 127);
    Func window("window"), median("median");
    window(i, lane) = signal(i + lane);
    const int network[][2] = {{0, 1}, {3, 4}, {2, 4}, {2, 3}, {0, 3}, {0, 2}, {1, 4}, {1, 3}, {1, 2}};
    for (const auto &[first, second] : network) {
        Expr a = window(i, first), b = window(i, second);
        window(i, scatter(first, second)) = gather(min(a, b), max(a, b));
    }
    median(i) = window(i, 2);
    median.vectorize(i, 16);
    window.compute_at(median, i).store_in(MemoryType::Register).vectorize(i).unroll(lane);
    for (int update = 0; update < window.num_update_definitions(); update++) window.update(update).vectorize(i);
    digest("median", median.realize({1005})[0]);
}

} // namespace

int main() {
    multiply_polynomials();
    running_median();
    return 0;
}
