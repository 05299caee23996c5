#include "bench/contenders.h"

#include "bench/halide_library.h"
#include "common/cuda_driver.h"

#include <dlfcn.h>
#include <heddle/runtime.h>

#include <map>
#include <memory>

namespace apps {

namespace {

uint64_t device_address(Halide::Buffer<> &array, bool writes = false) {
    return array.get()->device_address(heddle_cuda_interface(), writes);
}

template <typename Function>
Function *halide_function(const Trial &trial, const std::string &symbol) {
    if (trial.halide_library.empty()) throw std::runtime_error("the peer `halide` needs --halide LIBRARY");
    void *library = dlopen(trial.halide_library.c_str(), RTLD_NOW | RTLD_LOCAL);
    void *function = library ? dlsym(library, symbol.c_str()) : nullptr;
    if (!function) throw std::runtime_error(dlerror());
    return reinterpret_cast<Function *>(function);
}

Contender halide_peer(Trial &trial, const Variant &variant) {
    auto *pipeline = halide_function<int(void **)>(trial, halide_symbol(trial.workload, trial.cuda, variant) + "_argv");
    auto *wrap = halide_function<decltype(peer_wrap)>(trial, "peer_wrap");
    auto *unwrap = halide_function<decltype(peer_unwrap)>(trial, "peer_unwrap");
    if (trial.cuda) halide_function<decltype(peer_use_cuda_context)>(trial, "peer_use_cuda_context")(cuda::context());

    std::vector<std::shared_ptr<void>> owners;
    std::vector<std::vector<void *>> arguments;
    for (DataSet &set : trial.sets) {
        arguments.emplace_back();
        for (Halide::Buffer<> &array : set.arrays()) {
            const halide_buffer_t &view = *array.raw_buffer();
            std::vector<int> extents;
            for (int i = 0; i < view.dimensions; i++) extents.push_back(view.dim[i].extent);
            void *buffer = wrap(view.type.code, view.type.bits, view.dimensions, extents.data(), view.host,
                                trial.cuda ? device_address(array) : 0);
            owners.emplace_back(buffer, unwrap);
            arguments.back().push_back(buffer);
        }
    }
    return {"halide", [pipeline, arguments, owners](size_t set) mutable {
                if (pipeline(arguments[set].data()) != 0) throw std::runtime_error("Halide's pipeline failed");
            }};
}

/// The floor for a workload that reads and writes as many bytes as its output has.
Contender copy_peer(Trial &trial, const Variant &) {
    size_t bytes = trial.sets[0].output().size_in_bytes();
    if (!trial.cuda || trial.sets[0].arrays()[0].size_in_bytes() < bytes)
        throw std::logic_error("the peer `copy` needs a GPU, and a first input as large as the output");
    std::vector<std::pair<uint64_t, uint64_t>> addresses;
    for (DataSet &set : trial.sets)
        addresses.emplace_back(device_address(set.output()), device_address(set.arrays()[0]));
    return {"copy", [=](size_t set) { cuda::copy(addresses[set].first, addresses[set].second, bytes); }, false};
}

} // namespace

Contender heddle_contender(Trial &trial, const Variant &variant, bool fast_math) {
    Halide::Target target(trial.cuda ? "host-cuda" : "host");
    target.set_feature(Halide::Target::FastMath, fast_math);
    Program program = variant.build(target);
    Halide::Callable callable = program.output.compile_to_callable(program.arguments(), target);
    return {fast_math ? "heddle with fast_math" : "heddle",
            [&trial, callable](size_t set) { trial.sets[set].run(callable); }};
}

Contender peer_contender(const std::string &peer, Trial &trial, const Variant &variant) {
    static const std::map<std::string, Contender (*)(Trial &, const Variant &)> peers = {
        {"halide", halide_peer},
        {"copy", copy_peer},
    };
    if (!peers.contains(peer)) throw std::logic_error("no peer is named " + peer);
    return peers.at(peer)(trial, variant);
}

void verify(const Contender &contender, Trial &trial, const std::vector<double> &expected) {
    DataSet &set = trial.sets[0];
    set.poison_output();
    // Peers write through raw addresses, so say beforehand that the result will be on the device.
    if (trial.cuda) device_address(set.output(), true);
    contender.run(0);
    if (trial.cuda) cuda::synchronize();
    if (auto fault = set.mismatch(expected, trial.workload.tolerance))
        throw std::runtime_error(contender.name + " is wrong: " + *fault);
}

} // namespace apps
