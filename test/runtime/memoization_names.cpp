// The cache of memoized values, through Halide's names.
#include "runtime/routines.h"
#include "support/catch.h"

#include <HalideRuntime.h>

namespace {

/// Calls a routine about one byte with no dimensions, whose key is its eviction key. Returns the first word.
int64_t about(heddle_rt_routine routine, int64_t key) {
    uint8_t value = 0;
    const int64_t type = halide_type_of<uint8_t>().as_u32();
    int64_t words[] = {1, key, 1, 1, key, reinterpret_cast<intptr_t>(&value), type, 0};
    REQUIRE(routine(nullptr, words, nullptr) == 0);
    return words[0];
}

std::string kept() {
    std::string keys;
    for (int key = 1; key <= 3; ++key)
        if (about(heddle_rt_memo_fetch, key)) keys += std::to_string(key);
    return keys;
}

} // namespace

TEST_CASE("Halide's names control the memoization cache") {
    for (int key = 1; key <= 3; ++key) about(heddle_rt_memo_keep, key);
    halide_memoization_cache_evict(nullptr, 2);
    CHECK(kept() == "13");
    halide_memoization_cache_set_size(1);
    CHECK(kept() == "3");
    halide_memoization_cache_cleanup();
    CHECK(kept().empty());
    halide_memoization_cache_set_size(0);
}
