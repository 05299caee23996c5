// generate FOLDER TARGET [PLUGIN]: Halide compiles every variant that names it as a peer, and its runtime, into FOLDER.
// With Adams2019's plug-in, it instead schedules each app for this machine's CPU, in place of the first variant.
#include "workload.h"

#include <algorithm>
#include <iostream>
#include <thread>

namespace {

using namespace Halide;

apps::Program by_adams(const apps::Workload &workload, const Target &target) {
    AutoschedulerParams adams{"Adams2019", {{"parallelism", std::to_string(std::thread::hardware_concurrency())}}};
    // With its usual beam of 32, the search of such deep pipelines takes gigabytes and many minutes.
    if (workload.name == "local_laplacian" || workload.name == "stencil_chain") adams.extra["beam_size"] = "4";
    return apps::autoscheduled(workload, workload.cpu, target, adams);
}

} // namespace

int main(int argc, char **argv) try {
    if (argc != 3 && argc != 4) throw std::invalid_argument("usage: generate FOLDER TARGET [PLUGIN]");
    std::string folder = std::string(argv[1]) + "/";
    const bool autoschedules = argc == 4;
    if (autoschedules) load_plugin(argv[3]);
    Target cpu(argv[2]);
    // The driver compiles this PTX for any later device, Hopper included.
    Target gpu = cpu.with_feature(Target::CUDA).with_feature(Target::CUDACapability80);

    compile_standalone_runtime(folder + "runtime.o", gpu);
    for (const apps::Workload &workload : apps::automatic_workloads()) {
        for (bool cuda : {false, true}) {
            const apps::Setting &setting = cuda ? workload.cuda : workload.cpu;
            if (std::count(setting.peers.begin(), setting.peers.end(), "halide") == 0) continue;
            Target target = (cuda ? gpu : cpu).with_feature(Target::NoRuntime);
            for (const apps::Variant &variant : setting.variants) {
                if (variant.heddle_only || (autoschedules && (cuda || &variant != setting.variants.data()))) continue;
                std::string symbol = apps::halide_symbol(workload, cuda, variant);
                try {
                    apps::Program program = autoschedules ? by_adams(workload, target) : variant.build(target);
                    program.output.compile_to_object(folder + symbol + ".o", program.inputs, symbol, target);
                } catch (const Halide::Error &error) { // The benchmark fails when it looks for this one.
                    std::cerr << symbol << ": " << error.what() << '\n';
                }
            }
        }
    }
} catch (const Halide::Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
