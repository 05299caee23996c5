// Writes each app's lowered code, for a CPU and a GPU. As it stands, it autoschedules them, and also writes those
// schedules to pasted.inc. With PASTED defined, it includes that file instead.
#include "workload.h"

#include <fstream>
#include <iostream>

using namespace Halide;

int main() try {
    std::map<std::string, void (*)(Pipeline)> schedules;
#ifdef PASTED
#include "pasted.inc"
#else
    std::ofstream pasted("pasted.inc");
#endif
    for (const apps::Workload &app : apps::automatic_workloads()) {
        for (const Target target : {Target("host"), Target("host-cuda-cuda_capability_90")}) {
            const std::string name = app.name + (target.has_gpu_feature() ? "_cuda" : "_cpu");
#ifdef PASTED
            apps::Program program = apps::build_program(
                *Internal::GeneratorRegistry::create(app.name, GeneratorContext(target, {"Heddle"})));
            schedules.at(name)(program.output);
            program.output.compile_to_lowered_stmt("pasted/" + name, program.inputs, Text, target);
#else
            std::string source;
            apps::Program program =
                apps::autoscheduled(app, target.has_gpu_feature() ? app.cuda : app.cpu, target, {"Heddle"}, &source);
            pasted << "schedules[\"" << name << "\"] = [](Pipeline pipeline) {\n" << source << "};\n";
            program.output.compile_to_lowered_stmt("chosen/" + name, program.inputs, Text, target);
#endif
        }
    }
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
