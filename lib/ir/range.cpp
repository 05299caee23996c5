#include "ir/range.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace heddle::ir {
namespace {

using Wide = __int128;

/// A bound that leaves int64 is dropped if that widens the range, and otherwise pulled back inside.
Range saturate(Wide min, Wide max) {
    return {int64_t(std::clamp<Wide>(min, Range::no_min, Range::no_max - 1)),
            int64_t(std::clamp<Wide>(max, Range::no_min + 1, Range::no_max))};
}

Wide wide_gcd(Wide a, Wide b) {
    while (b != 0) a = std::exchange(b, a % b);
    return a < 0 ? -a : a;
}

Congruence reduce(Wide modulus, Wide remainder) {
    if (modulus > Range::no_max) return {};
    if (modulus != 0) return {int64_t(modulus), int64_t((remainder % modulus + modulus) % modulus)};
    return remainder > Range::no_max || remainder < Range::no_min ? Congruence{} : Congruence{0, int64_t(remainder)};
}

} // namespace

Range Range::of(Type type) {
    if (!type.is_integer()) return {};
    if (type.bits == 64) return {type.is_signed() ? no_min : 0, no_max};
    int64_t count = int64_t{1} << type.bits;
    return type.is_signed() ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
}

Range operator+(Range a, Range b) {
    return saturate(a.has_min() && b.has_min() ? Wide(a.min) + b.min : Range::no_min,
                    a.has_max() && b.has_max() ? Wide(a.max) + b.max : Range::no_max);
}

Range operator*(Range a, Range b) {
    // A missing bound times anything but zero saturates again, except that -1 * no_max is one short.
    auto widen = [](int64_t bound) { return bound == Range::no_max ? Wide(bound) + 1 : Wide(bound); };
    auto [least, greatest] = std::minmax({widen(a.min) * widen(b.min), widen(a.min) * widen(b.max),
                                          widen(a.max) * widen(b.min), widen(a.max) * widen(b.max)});
    return saturate(least, greatest);
}

Range hull(Range a, Range b) {
    return {std::min(a.min, b.min), std::max(a.max, b.max)};
}

Range intersect(Range a, Range b) {
    return {std::max(a.min, b.min), std::min(a.max, b.max)};
}

Congruence operator+(Congruence a, Congruence b) {
    return reduce(std::gcd(a.modulus, b.modulus), Wide(a.remainder) + b.remainder);
}

Congruence operator*(Congruence a, Congruence b) {
    Wide cross = wide_gcd(Wide(a.modulus) * b.remainder, Wide(b.modulus) * a.remainder);
    return reduce(wide_gcd(Wide(a.modulus) * b.modulus, cross), Wide(a.remainder) * b.remainder);
}

Congruence hull(Congruence a, Congruence b) {
    return reduce(wide_gcd(std::gcd(a.modulus, b.modulus), Wide(a.remainder) - b.remainder), a.remainder);
}

int64_t euclidean_mod(int64_t a, int64_t b) {
    if (b == 0 || b == -1) return 0;
    int64_t remainder = a % b;
    if (remainder >= 0) return remainder;
    return b > 0 ? remainder + b : remainder - b;
}

int64_t euclidean_div(int64_t a, int64_t b) {
    if (b == 0) return 0;
    if (b == -1) return int64_t(0 - uint64_t(a));
    if (a % b >= 0) return a / b;
    return b > 0 ? a / b - 1 : a / b + 1;
}

} // namespace heddle::ir
