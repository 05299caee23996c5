// Random choices that are the same on every machine, which the standard library's distributions are not.
// C++ leaves the order of a call's arguments open, so no two arguments of one call may both draw.
#pragma once

#include <algorithm>
#include <random>
#include <vector>

namespace heddle::fuzz {

class Random {
public:
    explicit Random(uint64_t seed) : engine_(seed) {}

    uint64_t bits() { return engine_(); }
    int below(size_t count) { return static_cast<int>(bits() % count); }
    int between(int min, int max) { return min + below(max - min + 1); }
    bool percent(int chance) { return below(100) < chance; }

    template <typename T>
    T one_of(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

    template <typename T>
    T one_of(const std::vector<T> &choices) {
        return choices[below(choices.size())];
    }

    /// An entry of `table`, each as likely as its `weight`.
    template <typename Table>
    const auto &weighted(const Table &table) {
        int total = 0;
        for (const auto &entry : table) total += entry.weight;
        auto entry = std::begin(table);
        for (int left = below(total); left >= entry->weight; ++entry) left -= entry->weight;
        return *entry;
    }

    template <typename T>
    void shuffle(std::vector<T> &items) {
        for (size_t i = items.size(); i > 1; i--) std::swap(items[i - 1], items[below(i)]);
    }

private:
    std::mt19937_64 engine_;
};

} // namespace heddle::fuzz
