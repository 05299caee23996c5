#include "common/data.h"
#include "kernels/kernels.h"
#include "support/catch.h"

using namespace heddle;

namespace {

/// With `first_only`, just each app's own schedule.
void check_variants(const std::vector<apps::Workload> &workloads, bool cuda, const Target &target,
                    bool first_only = false) {
    for (const apps::Workload &workload : workloads) {
        const auto sizes = (target.has_feature(Target::Emulate) ? workload : apps::Workload()).emulated_sizes;
        for (const apps::Variant &variant : (cuda ? workload.cuda : workload.cpu).variants) {
            INFO(workload.name << '/' << variant.name);
            apps::Program program = variant.build(target);
            Callable callable = program.output.compile_to_callable(program.inputs, target);
            for (auto [width, height] : sizes) {
                CAPTURE(width, height);
                apps::Setting setting = workload.sized(width, height);
                apps::DataSet data(setting, width);
                apps::Expected expected = workload.reference(setting, data.input_data());
                data.poison_output();
                REQUIRE(data.mismatch(expected, workload.tolerance));
                data.run(callable);
                CHECK(data.mismatch(expected, workload.tolerance).value_or("right") == "right");
            }
            if (first_only) break;
        }
    }
}

/// With schedules that are made for the benchmark's sizes.
std::vector<apps::Workload> autoscheduled_apps() {
    std::vector<apps::Workload> workloads = apps::automatic_workloads();
    for (apps::Workload &app : workloads) {
        const apps::Variant variant{"auto", [app](const Target &target) {
                                        return apps::autoscheduled(app, target.has_gpu_feature() ? app.cuda : app.cpu,
                                                                   target, {"Heddle"});
                                    }};
        app.cpu.variants = app.cuda.variants = {variant};
    }
    return workloads;
}

Target real_gpu() {
    Target target("host-cuda");
    if (!host_supports_target_device(target)) SKIP("no CUDA device");
    return target;
}

} // namespace

TEST_CASE("Every app, autoscheduled for the CPU, matches its reference at other sizes") {
    check_variants(autoscheduled_apps(), false, Target("host"));
}

TEST_CASE("Every app, autoscheduled for a GPU, matches its reference on the emulator") {
    check_variants(autoscheduled_apps(), true, Target("host-cuda-emulate"));
}

TEST_CASE("Every CPU schedule of every app matches its reference") {
    check_variants(apps::all_workloads(), false, Target("host"));
}

TEST_CASE("Every GPU schedule of every image app matches its reference on the emulator") {
    check_variants(apps::automatic_workloads(), true, Target("host-cuda-emulate"));
}

TEST_CASE("The schedule of every kernel app matches its reference on the emulator") {
    check_variants(apps::kernel_workloads(), true, Target("host-cuda-emulate"), true);
}

TEST_CASE("Every GPU schedule of every image app matches its reference on a GPU") {
    check_variants(apps::automatic_workloads(), true, real_gpu());
}

TEST_CASE("Every schedule of every kernel app matches its reference on a GPU") {
    check_variants(apps::kernel_workloads(), true, real_gpu());
}

TEST_CASE("Every app, autoscheduled for a GPU, matches its reference on one") {
    check_variants(autoscheduled_apps(), true, real_gpu());
}
