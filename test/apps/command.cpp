// tools/app, run as its users run it.
#include "support/c_program.h"
#include "workload.h"

#include <heddle/image_io.h>

using namespace heddle;

namespace {

struct Command : test::CProgram {
    std::string run(const std::string &arguments) const {
        const auto program = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../apps/heddle_app";
        return shell("HEDDLE_TARGET=host '" + program.string() + "' " + arguments);
    }
};

} // namespace

TEST_CASE_METHOD(Command, "Every app takes a picture and writes one") {
    constexpr int grey = 100;
    Buffer<uint8_t> flat(45, 20, 3);
    flat.fill(grey);
    Tools::save_image(flat, path("in.png"));
    for (const apps::Workload &app : apps::portable_workloads()) {
        INFO(app.name);
        REQUIRE(run(app.name + " in.png out.png").empty());
        const Buffer<float> out = Tools::load_and_convert_image(path("out.png"));
        CHECK(out.width() == static_cast<int>(45 / app.shrinks_by));
        const std::set<std::string> changes_grey{"harris", "equalize", "stencil_chain", "conv_layer"};
        if (!changes_grey.contains(app.name)) CHECK(std::abs(out.data()[0] * 255 - grey) < 2);
    }
}

TEST_CASE_METHOD(Command, "The apps' command says what is wrong with its arguments") {
    using Catch::Matchers::ContainsSubstring;
    CHECK_THAT(run("smudge in.png out.png"), ContainsSubstring("one of: blur unsharp"));
    CHECK_THAT(run("blur absent.png out.png"), ContainsSubstring("absent.png"));
    CHECK_FALSE(std::filesystem::exists(path("out.png")));
}
