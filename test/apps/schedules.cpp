#include "common/data.h"
#include "support/catch.h"

using namespace heddle;

namespace {

void check_variants(bool cuda, const Target &target) {
    const std::vector<std::pair<int, int>> sizes = {{1, 1}, {5, 3}, {256, 32}, {301, 70}};
    for (const apps::Workload &workload : apps::workloads()) {
        for (const apps::Variant &variant : (cuda ? workload.cuda : workload.cpu).variants) {
            INFO(workload.name << '/' << variant.name);
            apps::Program program = variant.build(target);
            Callable callable = program.output.compile_to_callable(program.arguments(), target);
            for (auto [width, height] : sizes) {
                CAPTURE(width, height);
                apps::Setting setting = workload.sized(width, height);
                apps::DataSet data(setting, width);
                std::vector<double> expected = workload.reference(setting, data.input_data());
                data.poison_output();
                REQUIRE(data.mismatch(expected, workload.tolerance));
                data.run(callable);
                CHECK(data.mismatch(expected, workload.tolerance).value_or("right") == "right");
            }
        }
    }
}

} // namespace

TEST_CASE("Every CPU schedule of every app matches its reference") {
    check_variants(false, Target("host"));
}

TEST_CASE("Every GPU schedule of every app matches its reference on the emulator") {
    check_variants(true, Target("host-cuda-emulate"));
}

TEST_CASE("Every GPU schedule of every app matches its reference on a GPU") {
    Target target("host-cuda");
    if (!host_supports_target_device(target)) SKIP("no CUDA device");
    check_variants(true, target);
}
