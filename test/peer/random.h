// Random choices that are the same with every standard library.
#pragma once

#include <random>
#include <vector>

namespace peer {

class Random {
public:
    Random(unsigned seed, unsigned purpose) {
        std::seed_seq sequence{seed, purpose};
        engine_.seed(sequence);
    }

    int below(size_t limit) { return static_cast<int>(engine_() % limit); }
    bool percent(int chance) { return below(100) < chance; }
    template <typename T>
    T one_of(const std::vector<T> &choices) {
        return choices[below(choices.size())];
    }

private:
    std::mt19937 engine_;
};

} // namespace peer
