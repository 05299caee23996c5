#include "fuzz/layout.h"

#include "fuzz/random.h"
#include "fuzz/regions.h"

#include <numeric>

namespace heddle::fuzz {
namespace {

Layout draw_layout(const Run &run, int buffer, const Box &box) {
    Random random(run.layout_seed + buffer);
    const auto happens = [&](int chance) { return run.layout_seed != 0 && random.percent(chance); };
    std::vector<int> order(box.size());
    std::iota(order.begin(), order.end(), 0);
    if (happens(10)) random.shuffle(order);

    Layout layout{box, std::vector<int64_t>(box.size()), 0, 1};
    int64_t stride = happens(10) ? random.between(2, 3) : 1;
    for (const int d : order) {
        const int64_t span = stride * std::max<int64_t>(box[d].extent() - 1, 0);
        const bool is_flipped = happens(d == 0 ? 6 : 20);
        layout.strides[d] = is_flipped ? -stride : stride;
        layout.origin += is_flipped ? span : 0;
        layout.size += span;
        stride += span + (happens(50) ? random.between(1, 9) : 0);
    }
    if (volume(box) == 0) layout.origin = layout.size = 0;
    return layout;
}

} // namespace

Layout input_layout(const Run &run, int input, const Box &box) {
    return draw_layout(run, -1 - input, box);
}

Layout output_layout(const Run &run, int func, int element, const Box &box) {
    return draw_layout(run, 2 * func + element, box);
}

// An int32 stays small, because its overflow is undefined.
const char *const sample_source = R"(template <typename T>
T sample(int input, uint64_t position) {
    uint64_t bits = (position * 2 + input + 1) * 0x9e3779b97f4a7c15;
    bits ^= bits >> 29;
    const int small = int(bits % 2001) - 1000;
    if constexpr (!std::is_integral_v<T>) return T(small / 7.0);
    else return std::is_same_v<T, int32_t> ? T(small) : T(bits);
}
)";

reference::Scalar sample(ir::Type type, int input, int64_t position) {
    uint64_t bits = static_cast<uint64_t>(position * 2 + input + 1) * 0x9e3779b97f4a7c15;
    bits ^= bits >> 29;
    const int small = static_cast<int>(bits % 2001) - 1000;
    if (type.is_float()) return reference::from_real(type, small / 7.0);
    return reference::from_bits(type, type == ir::int32_type ? static_cast<uint64_t>(small) : bits);
}

} // namespace heddle::fuzz
