#include "emulator/traffic.h"

#include "runtime/profile.h"

#include <fmt/core.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace heddle::emulator {

namespace {

constexpr uint64_t sector_bytes = 32, bank_bytes = 4, banks = 32;

/// The distinct aligned pieces of `unit` bytes that the accesses touch, by number.
std::vector<uint64_t> pieces_of(const std::vector<uint64_t> &addresses, uint64_t bytes, uint64_t unit) {
    std::vector<uint64_t> pieces;
    for (const uint64_t address : addresses)
        for (uint64_t piece = address / unit; piece * unit < address + bytes; piece++) pieces.push_back(piece);
    std::ranges::sort(pieces);
    pieces.erase(std::ranges::unique(pieces).begin(), pieces.end());
    return pieces;
}

} // namespace

void Traffic::record(uint32_t site, uint32_t thread, uint64_t address) {
    if (program_.sites[site].space == Space::Local || program_.sites[site].whole_bytes == 0) return;
    Visits &visits = visits_[site];
    const uint32_t nth = visits.by_lane[thread % visits.by_lane.size()]++;
    if (nth == visits.addresses.size()) visits.addresses.emplace_back();
    visits.addresses[nth].push_back(address);
}

void Traffic::settle_warp() {
    for (const auto &[index, visits] : visits_) {
        const Site &site = program_.sites[index];
        Totals &totals = totals_[{site.space, site.buffer}];
        for (const std::vector<uint64_t> &addresses : visits.addresses) {
            totals.accesses++;
            if (site.space == Space::Global) {
                totals.transactions += std::ssize(pieces_of(addresses, site.whole_bytes, sector_bytes));
                const uint64_t bytes = pieces_of(addresses, site.whole_bytes, site.bytes).size() * site.bytes;
                totals.least += static_cast<int64_t>(llvm::divideCeil(bytes, sector_bytes));
                continue;
            }
            const std::vector<uint64_t> words = pieces_of(addresses, site.whole_bytes, bank_bytes);
            std::array<int64_t, banks> in_bank{};
            for (const uint64_t word : words) in_bank[word % banks]++;
            totals.transactions += std::ranges::max(in_bank);
            totals.least += static_cast<int64_t>(llvm::divideCeil(words.size(), banks));
        }
    }
    visits_.clear();
}

void Traffic::report(const char *kernel) const {
    for (const auto &[key, totals] : totals_) {
        const std::string name = fmt::format("{}, by kernel {}", program_.buffer_names[key.second], kernel);
        const heddle_profile_row row{.name = name.c_str(),
                                     .kind = key.first == Space::Global ? HEDDLE_PROFILE_GLOBAL_ACCESSES
                                                                        : HEDDLE_PROFILE_SHARED_ACCESSES,
                                     .count = totals.accesses,
                                     .transactions = totals.transactions,
                                     .least_transactions = totals.least};
        heddle_rt_profile_accesses(&row);
    }
}

} // namespace heddle::emulator
