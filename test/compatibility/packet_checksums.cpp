// Scrambles and checksums packets of awkward lengths under every tail strategy, leaving the bytes around them alone.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

namespace {

struct Plan {
    const char *name;
    TailStrategy output, producer, update, reduction;
    std::vector<int> lengths;
};

} // namespace

int main() {
    using Tail = TailStrategy;
    const Plan plans[] = {
        {"auto", Tail::Auto, Tail::Auto, Tail::Auto, Tail::Auto, {16, 101}},
        {"guard", Tail::GuardWithIf, Tail::GuardWithIf, Tail::GuardWithIf, Tail::GuardWithIf, {1, 15, 101}},
        {"predicate", Tail::Predicate, Tail::Predicate, Tail::Predicate, Tail::Predicate, {1, 15, 101}},
        {"loads_and_stores", Tail::PredicateStores, Tail::PredicateLoads, Tail::RoundUp, Tail::GuardWithIf, {15, 101}},
        {"shift", Tail::ShiftInwards, Tail::ShiftInwards, Tail::ShiftInwardsAndBlend, Tail::Auto, {16, 101}},
        {"round_up", Tail::RoundUp, Tail::RoundUp, Tail::RoundUpAndBlend, Tail::Auto, {16, 96}},
    };
    const int packets = 3;
    Buffer<uint8_t> wire = noise<uint8_t>({160, packets}, 51, 0, 255);
    wire.set_min(-20, 0);

    for (const Plan &plan : plans) {
        ImageParam payload(UInt(8), 2, "payload");
        Param<int> length("length");
        Var i("i"), p("p");

        Func keyed("keyed"), mixed("mixed"), scrambled("scrambled");
        keyed(i, p) = payload(i, p) ^ u8(i * 37 + p);
        mixed(i, p) = keyed(i, p) + keyed(i + 1, p);
        mixed(i, p) = (mixed(i, p) << 3 | mixed(i, p) >> 5) + u8(p);
        scrambled(i, p) = ~mixed(i, p);

        // Fletcher's two sums, the XOR of big-endian words, and a CRC.
        RDom r(5, length, "r");
        Func fletcher("fletcher"), parity("parity"), table("table"), crc("crc"), trailer("trailer");
        fletcher(p) = {u32(0), u32(0)};
        fletcher(p) += Tuple(u32(payload(r, p)), widen_right_mul(u32(length + 5 - r), u16(payload(r, p))));
        Expr word = concat_bits({payload(r + 1, p), payload(r, p)});
        parity(p) = u16(0);
        parity(p) = parity(p) ^ word;
        Expr entry = u32(i);
        for (int bit = 0; bit < 8; bit++) entry = (entry >> 1) ^ ((entry & 1) * Expr(0xEDB88320U));
        table(i) = entry;
        crc(p) = UInt(32).max();
        crc(p) = table(extract_bits<uint8_t>(crc(p), 0) ^ payload(r, p)) ^ (crc(p) >> 8);
        trailer(i, p) = mux(i, {u32(fast_integer_modulo(fletcher(p)[0], u8(255))),
                                mod_round_to_zero(fletcher(p)[1], u32(255)), u32(parity(p)), ~crc(p)});

        scrambled.vectorize(i, 16, plan.output);
        keyed.compute_at(scrambled, p).vectorize(i, 8, plan.producer);
        mixed.compute_at(scrambled, p).vectorize(i, 8, Tail::GuardWithIf).update().vectorize(i, 8, plan.update);
        fletcher.compute_root().update().atomic().vectorize(r, 8, plan.reduction);
        parity.compute_root().update().unroll(r, 3, plan.reduction);
        crc.compute_root().update().unroll(r, 4, plan.reduction).parallel(p);
        table.compute_root().vectorize(i, 8);
        Pipeline sender({scrambled, trailer});

        payload.set(wire);
        for (int size : plan.lengths) {
            Buffer<uint8_t> memory(128, packets);
            memory.fill(0xAA);
            Buffer<uint8_t> body = memory.cropped(0, 5, size);
            Buffer<uint32_t> sums(4, packets);
            length.set(size);
            sender.realize({body, sums});
            std::printf("%s, %d bytes\n", plan.name, size);
            digest("  memory", memory);
            digest("  sums", sums);
        }
    }
    return 0;
}
