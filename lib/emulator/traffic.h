// What a profiled launch's accesses would cost a GPU. A warp's threads run one after another here, so the nth time that
// each of them reaches a site is taken to be one access by the warp.
#pragma once

#include "emulator/program.h"

#include <map>

namespace heddle::emulator {

class Traffic {
public:
    explicit Traffic(const Program &program) : program_(program) {}

    void record(uint32_t site, uint32_t thread, uint64_t address);
    /// The warp has ended, or reached a barrier.
    void settle_warp();
    /// To the profiler.
    void report(const char *kernel) const;

private:
    struct Visits {
        std::array<uint32_t, 32> by_lane{};
        std::vector<std::vector<uint64_t>> addresses; ///< Of each access by the warp.
    };
    struct Totals {
        int64_t accesses = 0, transactions = 0, least = 0;
    };

    const Program &program_;
    std::map<uint32_t, Visits> visits_;
    std::map<std::pair<Space, uint16_t>, Totals> totals_;
};

} // namespace heddle::emulator
