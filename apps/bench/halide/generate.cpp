// generate FOLDER TARGET: Halide compiles every variant that names it as a peer, and its runtime, into FOLDER.
#include "workload.h"

#include <algorithm>
#include <iostream>

int main(int argc, char **argv) try {
    using Halide::Target;
    if (argc != 3) throw std::invalid_argument("usage: generate FOLDER TARGET");
    std::string folder = std::string(argv[1]) + "/";
    Target cpu(argv[2]);
    // The driver compiles this PTX for any later device, Hopper included.
    Target gpu = cpu.with_feature(Target::CUDA).with_feature(Target::CUDACapability80);

    Halide::compile_standalone_runtime(folder + "runtime.o", gpu);
    for (const apps::Workload &workload : apps::portable_workloads()) {
        for (bool cuda : {false, true}) {
            const apps::Setting &setting = cuda ? workload.cuda : workload.cpu;
            if (std::count(setting.peers.begin(), setting.peers.end(), "halide") == 0) continue;
            Target target = (cuda ? gpu : cpu).with_feature(Target::NoRuntime);
            for (const apps::Variant &variant : setting.variants) {
                if (variant.heddle_only) continue;
                apps::Program program = variant.build(target);
                std::string symbol = apps::halide_symbol(workload, cuda, variant);
                program.output.compile_to_object(folder + symbol + ".o", program.arguments(), symbol, target);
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
