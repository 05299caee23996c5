// The demo, run as its users run it.
#include "support/catch.h"

#include <heddle/heddle.h>
#include <heddle/image_io.h>

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

using namespace heddle;
using namespace heddle::Tools;
using Catch::Matchers::ContainsSubstring;
namespace fs = std::filesystem;

namespace {

/// Works in a folder of its own. The demo is in ../apps from this program, in a build and in a pack.
class Demo {
public:
    Demo() {
        std::string pattern = fs::temp_directory_path() / "heddle-demo-XXXXXX";
        REQUIRE(mkdtemp(pattern.data()));
        folder_ = pattern;
        fs::current_path(folder_);
        fs::create_symlink(fs::read_symlink("/proc/self/exe").parent_path() / "../apps/heddle_demo", "demo");
    }
    ~Demo() {
        std::error_code ignored;
        fs::current_path(previous_, ignored);
        fs::remove_all(folder_, ignored);
    }

    int run(const std::string &arguments) {
        int status = std::system(("./demo " + arguments + " >out 2>err").c_str()); // NOLINT(bugprone-command-processor)
        return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    }

    static std::string text(const char *path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }

private:
    fs::path previous_ = fs::current_path(), folder_;
};

/// Sharpening an upright edge darkens its dark side, brightens its bright side, and changes nothing far from it.
template <typename T>
void check_edge(int channels) {
    constexpr int dark = std::numeric_limits<T>::max() / 4, bright = 2 * dark;
    int colours = channels < 3 ? 1 : 3;
    Demo demo;
    Buffer<T> input(20, 3, channels);
    input.for_each_element([&](int x, int y, int c) {
        input(x, y, c) = c == colours ? x * y : x < 10 ? dark : bright;
    });
    save_image(input, "in.png");
    REQUIRE(demo.run("in.png out.png") == 0);

    Buffer<T> output = load_image("out.png");
    REQUIRE(output.number_of_elements() == input.number_of_elements());
    auto at = [&](int x, int c) -> int { return output.dimensions() == 2 ? output(x, 2) : output(x, 2, c); };
    for (int c = 0; c < colours; c++) {
        CHECK(at(0, c) == dark);
        CHECK(at(9, c) < dark * 0.7);
        CHECK(at(10, c) > bright * 1.15);
        CHECK(at(19, c) == bright);
    }
    for (int x = 0; x < 20 && channels > colours; x++) CHECK(at(x, colours) == 2 * x);
}

} // namespace

TEST_CASE("The demo sharpens a test picture and names its device") {
    Demo demo;
    REQUIRE(demo.run("") == 0);
    bool has_gpu = host_supports_target_device(Target("host-cuda"));
    CHECK_THAT(Demo::text("out"), ContainsSubstring("All three agree"));
    CHECK((Demo::text("out").find("emulated") == std::string::npos) == has_gpu);
    Buffer<uint8_t> result = load_image("sharpened.png");
    CHECK(result.channels() == 3);
}

TEST_CASE("The demo sharpens every kind of PNG and keeps alpha") {
    int channels = GENERATE(1, 2, 3, 4);
    CAPTURE(channels);
    check_edge<uint8_t>(channels);
    check_edge<uint16_t>(channels);
}

TEST_CASE("The demo takes a black JPEG of one pixel") {
    Demo demo;
    Buffer<uint8_t> input(1, 1, 3);
    input.fill(0);
    save_image(input, "in.jpg");
    REQUIRE(demo.run("in.jpg out.png") == 0);
    Buffer<uint8_t> output = load_image("out.png");
    CHECK(output.number_of_elements() == 3);
    CHECK(output.all_equal(0));
}

TEST_CASE("The demo refuses bad input in one line and keeps the old result") {
    auto [arguments, cause] = GENERATE(table<std::string, std::string>({
        {"missing.png old.png", "missing.png"},
        {"damaged.png old.png", "damaged.png"},
        {"good.png old.jpg", "old.jpg"},
        {"good.png nowhere/new.png", "nowhere/new.png"},
        {"good.png old.png more.png", "usage"},
    }));
    Demo demo;
    std::ofstream("damaged.png") << "\x89PNG\r\n\x1a\n and no more";
    std::ofstream("old.png") << "old";
    Buffer<uint8_t> good(2, 2);
    good.fill(9);
    save_image(good, "good.png");

    CHECK(demo.run(arguments) == 1);
    CHECK_THAT(Demo::text("err"), ContainsSubstring(cause));
    CHECK(std::ranges::count(Demo::text("err"), '\n') == 1);
    CHECK(Demo::text("old.png") == "old");
}
