// print_loop_nest and the lowered code that users read.
#include "correctness/checks.h"

#include <filesystem>
#include <fstream>
#include <iostream>
#include <unistd.h>

namespace heddle::test {
namespace {

std::string loop_nest(Func f) {
    const std::unique_ptr<FILE, int (*)(FILE *)> capture(std::tmpfile(), std::fclose);
    const auto send_output_to = [](int descriptor) {
        std::cout.flush();
        std::fflush(stdout);
        dup2(descriptor, STDOUT_FILENO);
    };
    const int original = dup(STDOUT_FILENO);
    send_output_to(fileno(capture.get()));
    {
        const std::shared_ptr<void> restore(nullptr, [&](void *) { send_output_to(original); });
        f.print_loop_nest();
    }
    close(original);
    REQUIRE(std::fseek(capture.get(), 0, SEEK_SET) == 0);
    std::string text(1 << 12, ' ');
    text.resize(std::fread(text.data(), 1, text.size(), capture.get()));
    return text;
}

/// Requires lines that match `patterns`, in that order, and gives their indentation.
std::vector<size_t> depths(const std::string &text, const std::vector<std::string> &patterns) {
    INFO(text);
    std::vector<size_t> found;
    std::istringstream lines(text);
    for (std::string line; found.size() < patterns.size() && std::getline(lines, line);) {
        if (has_match(line, patterns[found.size()])) found.push_back(line.find_first_not_of(' '));
    }
    REQUIRE(found.size() == patterns.size());
    return found;
}

bool each_is_deeper(const std::vector<size_t> &depths) {
    return std::ranges::adjacent_find(depths, std::greater_equal()) == depths.end();
}

TEST_CASE("the loop nest shows loops, their kinds and their producers") {
    Func producer("producer"), consumer("consumer");
    producer(x, y) = x + y;
    consumer(x, y) = producer(x, y) + producer(x, y + 1);
    consumer.split(y, yo, yi, 8).parallel(yo).split(x, xo, xi, 4).vectorize(xi);
    producer.store_at(consumer, yo).compute_at(consumer, yi).unroll(x, 2);
    const std::string text = loop_nest(consumer);
    CHECK(each_is_deeper(depths(text, {"produce consumer", "parallel .*yo", "store producer", "for .*yi",
                                       "produce producer", "unrolled", R"(producer.*\(.*=)"})));
    CHECK(each_is_deeper(depths(text, {"for .*yi", "for .*xo", "vectorized .*xi", R"(consumer.*\(.*=)"})));
}

TEST_CASE("the loop nest shows GPU loops with no GPU target") {
    Func f("f");
    f(x) = x;
    f.gpu_tile(x, xo, xi, 32);
    CHECK(each_is_deeper(depths(loop_nest(f), {"gpu_block .*xo", "gpu_thread .*xi"})));
}

TEST_CASE("an inlined Func is not in the loop nest") {
    Func hidden("hidden"), f("f");
    hidden(x) = x;
    f(x) = hidden(x);
    CHECK_FALSE(has_match(loop_nest(f), "hidden"));
}

TEST_CASE("lowered code uses the program's names, and is the same each time") {
    ImageParam photo(UInt(8), 1, "photo");
    Func doubled("doubled"), f("f");
    doubled(x) = photo(x) * 2;
    f(x) = doubled(x) + doubled(x + 1);
    doubled.compute_root();
    const auto lowered = [&] {
        const auto path = std::filesystem::temp_directory_path() / ("heddle_lowered_" + std::to_string(getpid()));
        f.compile_to_lowered_stmt(path, {photo}, Text, host());
        std::ifstream file(path);
        std::string text(std::istreambuf_iterator<char>(file), {});
        std::filesystem::remove(path);
        return text;
    };
    CHECK(each_is_deeper(depths(lowered(), {"allocate.*doubled", R"(doubled.*\[.*=)"})));
    CHECK(lowered() == lowered());
}

} // namespace
} // namespace heddle::test
