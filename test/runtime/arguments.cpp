// The checks at a pipeline's entry, bounds queries, and allocation.
#include "runtime/pipeline_support.h"
#include "support/catch.h"

#include <heddle/error.h>

using Catch::Matchers::ContainsSubstring;

namespace {

constexpr heddle_type uint16_type{HEDDLE_TYPE_UINT, 16, 1};

/// out = f(scale, in), over two dimensions of uint16.
struct Call {
    std::vector<uint16_t> memory = std::vector<uint16_t>(4096);
    heddle_rt_argument arguments[3] = {{"scale", nullptr, nullptr, 0, HEDDLE_RT_SCALAR, uint16_type, 0},
                                       {"in", "Func \"blur\"", "app.cpp", 12, HEDDLE_RT_INPUT, uint16_type, 2},
                                       {"out", nullptr, nullptr, 0, HEDDLE_RT_OUTPUT, uint16_type, 2}};
    heddle_rt_signature signature{"f", arguments, 3, 0};
    uint16_t scale = 1;
    heddle_dimension in_shape[2] = {{0, 8, 1}, {0, 4, 8}}, out_shape[2] = {{0, 8, 1}, {0, 4, 8}};
    heddle_buffer in{memory.data(), nullptr, 0, uint16_type, 2, in_shape};
    heddle_buffer out{&memory[2048], nullptr, 0, uint16_type, 2, out_shape};
    void *args[3] = {&scale, &in, &out};
    heddle_rt_facts facts[3] = {};

    int check() { return heddle_rt_check_arguments(nullptr, &signature, args, facts); }
    std::string error() { return check() == HEDDLE_ERROR_ARGUMENT ? heddle_last_error() : "no error"; }
};

std::multimap<const uint16_t *, std::pair<int, int>> addresses(const heddle_buffer &view) {
    std::multimap<const uint16_t *, std::pair<int, int>> result;
    for (int y = 0; y < view.dim[1].extent; ++y)
        for (int x = 0; x < view.dim[0].extent; ++x)
            result.insert({static_cast<uint16_t *>(view.host) + x * view.dim[0].stride + y * view.dim[1].stride,
                           {view.dim[0].min + x, view.dim[1].min + y}});
    return result;
}

} // namespace

TEST_CASE_METHOD(Call, "A bad argument is named") {
    CHECK(check() == HEDDLE_OK);
    std::string expected;
    SECTION("null") {
        args[0] = nullptr;
        expected = R"(Parameter "scale" of "f" is null)";
    }
    SECTION("type") {
        in.type = {HEDDLE_TYPE_FLOAT, 32, 1};
        expected = R"(app.cpp:12: Input buffer "in" of "f" must have type uint16, but has type float32)";
    }
    SECTION("dimensions") {
        out.dimensions = 1;
        expected = "must have 2 dimensions, but has 1";
    }
    SECTION("extent") {
        in_shape[1].extent = -1;
        expected = "negative extent -1 in dimension 1";
    }
    SECTION("coordinates") {
        in_shape[0].min = INT32_MAX - 7;
        CHECK(check() == HEDDLE_OK);
        ++in_shape[0].min;
        expected = "overflow int32";
    }
    SECTION("strides") {
        in_shape[1].stride = INT64_MIN;
        expected = "strides so large";
    }
    SECTION("alignment") {
        in.host = static_cast<char *>(in.host) + 1;
        expected = "not aligned";
    }
    CHECK_THAT(error(), ContainsSubstring(expected));
}

TEST_CASE_METHOD(Call, "Overlaps agree with a count of addresses") {
    std::mt19937 random(1); // NOLINT(cert-msc51-cpp)
    const auto draw = [&](int low, int high) { return std::uniform_int_distribution<int>(low, high)(random); };
    int seen[3] = {};
    for (int trial = 0; trial < 10000; ++trial) {
        for (heddle_dimension *shape : {in_shape, out_shape})
            for (int d = 0; d < 2; ++d) shape[d] = {draw(0, 1), draw(0, 4), d ? draw(-12, 12) : draw(-3, 3)};
        if (trial % 2)
            for (int d = 0; d < 2; ++d) out_shape[d].stride = in_shape[d].stride;
        in.host = &memory[1000 + draw(0, 3)];
        out.host = &memory[1000 + draw(0, 3)];
        bool shared = false, moved = false;
        const auto outputs = addresses(out);
        for (const auto &[address, position] : addresses(in))
            for (auto [other, end] = outputs.equal_range(address); other != end; ++other) {
                shared = true;
                moved |= other->second != position;
            }
        REQUIRE(check() == HEDDLE_OK);
        REQUIRE((facts[1].overlap != HEDDLE_RT_OVERLAP_NONE) == shared);
        if (moved) REQUIRE(facts[1].overlap == HEDDLE_RT_OVERLAP_OTHER);
        ++seen[facts[1].overlap];
    }
    CHECK(std::min({seen[0], seen[1], seen[2]}) > 50);
}

TEST_CASE_METHOD(Call, "Large crops and channels of one allocation are told apart") {
    const auto overlap = [&](heddle_dimension in_x, heddle_dimension out_x, int out_offset) {
        in_shape[0] = in_x;
        out_shape[0] = out_x;
        in_shape[1] = out_shape[1] = {0, 50000, 60000};
        out.host = &memory[out_offset];
        return check() == HEDDLE_OK ? facts[1].overlap : -1;
    };
    CHECK(overlap({0, 3000, 1}, {3000, 57000, 1}, 3000) == HEDDLE_RT_OVERLAP_NONE);
    CHECK(overlap({0, 20000, 3}, {0, 20000, 3}, 2) == HEDDLE_RT_OVERLAP_NONE);
    CHECK(overlap({0, 30000, 2}, {0, 15000, 4}, 1) == HEDDLE_RT_OVERLAP_NONE);
    CHECK(overlap({0, 3001, 1}, {3000, 57000, 1}, 3000) == HEDDLE_RT_OVERLAP_SAME_POSITIONS);
    CHECK(overlap({0, 3001, 1}, {0, 57000, 1}, 3000) == HEDDLE_RT_OVERLAP_OTHER);
    CHECK(facts[2].overlap == HEDDLE_RT_OVERLAP_NONE);
}

TEST_CASE_METHOD(Call, "Device misalignment is known before there is device memory") {
    signature.uses_device = 1;
    REQUIRE(heddle_buffer_wrap_host(nullptr, &in) == HEDDLE_OK);
    in.offset = 18;
    REQUIRE(heddle_buffer_wrap_device(nullptr, &out, 0x1006) == HEDDLE_OK);
    CHECK(check() == HEDDLE_OK);
    CHECK(facts[1].misalignment == 2);
    CHECK(facts[2].misalignment == 6);
    heddle_storage_release(in.storage);
    heddle_storage_release(out.storage);
}

TEST_CASE_METHOD(Call, "Regions are checked, and queries answered") {
    int64_t regions[] = {1, 0, 7, -1, 4, 1, 0, 7, 0, 3};
    CHECK(heddle_rt_check_regions(nullptr, &signature, args, regions) == HEDDLE_ERROR_BOUNDS);
    CHECK_THAT(heddle_last_error(), ContainsSubstring("dimension 1, Func \"blur\" needs [-1, 4], but it has [0, 3]"));

    SECTION("unused or empty") {
        regions[GENERATE(0, 1)] = 0;
        regions[2] = regions[0] ? -1 : 7;
        CHECK(heddle_rt_check_regions(nullptr, &signature, args, regions) == HEDDLE_OK);
    }
    SECTION("query") {
        in.host = nullptr;
        CHECK(check() == HEDDLE_RT_BOUNDS_QUERY);
        CHECK(heddle_rt_answer_query(nullptr, &signature, args, regions, nullptr) == HEDDLE_OK);
        CHECK(std::tuple(in_shape[1].min, in_shape[1].extent, in_shape[1].stride) == std::tuple(-1, 6, 8));
        regions[3] = INT32_MIN;
        CHECK(heddle_rt_answer_query(nullptr, &signature, args, regions, nullptr) == HEDDLE_ERROR_BOUNDS);
    }
}

TEST_CASE("An assertion reaches the handler, and a failed assumption does not") {
    std::string heard;
    heddle_context context{.user = &heard, .on_error = [](heddle_context *self, int, const char *message) {
                               *static_cast<std::string *>(self->user) += message;
                           }};
    const char *parts[] = {"100%s is ", " not ", "."};
    const int64_t values[] = {-5, int64_t{1} << 40};
    CHECK(heddle_rt_assert_failed(&context, static_cast<int>(heddle::ErrorKind::Resource), parts, values, 2) ==
          HEDDLE_ERROR_RESOURCE);
    CHECK(heddle_rt_assumptions_failed(~0ULL) == HEDDLE_RT_ASSUMPTIONS_FAILED);
    CHECK(heddle_rt_failed_assumptions() == ~0ULL);
    CHECK(heard == "100%s is -5 not 1099511627776.");
    CHECK(heddle_rt_find_symbol("heddle_rt_launch") == reinterpret_cast<void *>(heddle_rt_launch));
}

TEST_CASE("A large block serves a smaller request, and each call gets the blocks of the first") {
    auto call = [] {
        std::vector<void *> blocks;
        auto take = [&](int64_t megabytes) {
            REQUIRE(heddle_rt_allocate_heap(nullptr, "f", 1 << 20, &megabytes, 1, &blocks.emplace_back()) == HEDDLE_OK);
        };
        take(10);
        heddle_rt_free_heap(nullptr, blocks[0]);
        take(4);
        take(5);
        heddle_rt_free_heap(nullptr, blocks[1]);
        take(10);
        for (const int i : {2, 3}) heddle_rt_free_heap(nullptr, blocks[i]);
        return blocks;
    };
    const std::vector<void *> first = call();
    CHECK(first[1] == first[0]);
    CHECK(call() == first);
}

TEST_CASE("Heap memory is aligned, reused and checked for overflow") {
    for (const int64_t size : {0, 1, 1000, 100000, 50000000}) {
        void *first = nullptr, *second = nullptr;
        REQUIRE(heddle_rt_allocate_heap(nullptr, "f", 1, &size, 1, &first) == HEDDLE_OK);
        CHECK(reinterpret_cast<uintptr_t>(first) % 128 == 0);
        static_cast<char *>(first)[size / 2] = 77; // New pages would hold zeros.
        heddle_rt_free_heap(nullptr, first);
        REQUIRE(heddle_rt_allocate_heap(nullptr, "f", 1, &size, 1, &second) == HEDDLE_OK);
        CHECK(first == second);
        CHECK(static_cast<char *>(second)[size / 2] == 77);
        heddle_rt_free_heap(nullptr, second);
    }
    CHECK(heddle_release_unused_memory(nullptr) == HEDDLE_OK);

    const int64_t extents[] = {int64_t{1} << 32, int64_t{1} << 32, 0};
    char unset = 0;
    void *memory = &unset;
    CHECK(heddle_rt_allocate_heap(nullptr, "wide", 4, extents, 2, &memory) == HEDDLE_ERROR_RESOURCE);
    CHECK_THAT(heddle_last_error(), ContainsSubstring("\"wide\""));
    CHECK(memory == nullptr);

    heddle_context refusing{.allocate = [](heddle_context *, size_t) -> void * { return nullptr; }};
    CHECK(heddle_rt_allocate_heap(&refusing, "f", 4, extents, 3, &memory) == HEDDLE_ERROR_RESOURCE);
    CHECK_THAT(heddle_last_error(), ContainsSubstring("Out of memory: \"f\" needs 0 bytes"));
}
