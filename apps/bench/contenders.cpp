#include "bench/contenders.h"

#include "bench/halide_library.h"
#include "common/cuda_driver.h"

#include <dlfcn.h>
#include <heddle/runtime.h>

#include <array>
#include <memory>

namespace apps {

namespace {

uint64_t device_address(Halide::Buffer<> &array, bool writes = false) {
    return array.get()->device_address(heddle_cuda_interface(), writes);
}

template <typename Function>
Function *library_function(const std::string &path, const std::string &symbol) {
    void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void *function = library ? dlsym(library, symbol.c_str()) : nullptr;
    if (!function) throw std::runtime_error(dlerror());
    return reinterpret_cast<Function *>(function);
}

struct Addresses {
    uint64_t input, output;
};

/// Of each data set's first input and its output.
std::vector<Addresses> device_addresses(Trial &trial) {
    std::vector<Addresses> addresses(trial.sets.size());
    for (size_t i = 0; i < addresses.size(); i++)
        addresses[i] = {device_address(trial.sets[i].arrays()[0]), device_address(trial.sets[i].output())};
    return addresses;
}

Contender halide_peer(Trial &trial, const std::string &library, const Variant &variant) {
    auto *pipeline =
        library_function<int(void **)>(library, halide_symbol(trial.workload, trial.cuda, variant) + "_argv");
    auto *wrap = library_function<decltype(peer_wrap)>(library, "peer_wrap");
    auto *unwrap = library_function<decltype(peer_unwrap)>(library, "peer_unwrap");
    if (trial.cuda)
        library_function<decltype(peer_use_cuda_context)>(library, "peer_use_cuda_context")(cuda::context());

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
Contender copy_peer(Trial &trial) {
    size_t bytes = trial.sets[0].output().size_in_bytes();
    if (!trial.cuda || trial.sets[0].arrays()[0].size_in_bytes() < bytes)
        throw std::logic_error("the peer `copy` needs a GPU, and a first input as large as the output");
    std::vector<Addresses> addresses = device_addresses(trial);
    return {"copy", [=](size_t set) { cuda::copy(addresses[set].output, addresses[set].input, bytes); }, false};
}

Contender cub_peer(Trial &trial) {
    auto *algorithm =
        library_function<int(uint64_t, uint64_t, int)>(trial.options.cub_library, "cub_" + trial.workload.name);
    std::vector<Addresses> addresses = device_addresses(trial);
    return {"cub", [=, count = trial.setting().inputs[0].extents[0]](size_t set) {
                if (int status = algorithm(addresses[set].input, addresses[set].output, count))
                    throw std::runtime_error("CUB gave CUDA error " + std::to_string(status));
            }};
}

/// The workload `launch`, with nothing between the caller and cuLaunchKernel.
Contender driver_peer(Trial &trial) {
    constexpr const char *ptx = R"(
        .version 7.0
        .target sm_50
        .address_size 64
        .visible .entry increment(.param .u64 input, .param .u64 output) {
            .reg .u32 thread;
            .reg .u64 from, to;
            .reg .f32 value;
            ld.param.u64 from, [input];
            ld.param.u64 to, [output];
            mov.u32 thread, %tid.x;
            mad.wide.u32 from, thread, 4, from;
            mad.wide.u32 to, thread, 4, to;
            ld.global.f32 value, [from];
            add.f32 value, value, 1.0;
            st.global.f32 [to], value;
            ret;
        })";
    void *kernel = cuda::load_kernel(ptx, "increment");
    unsigned threads = trial.setting().output.extents[0];
    return {"driver", [=, addresses = device_addresses(trial)](size_t set) mutable {
                std::array<void *, 2> arguments = {&addresses[set].input, &addresses[set].output};
                cuda::launch(kernel, threads, arguments.data());
            }};
}

/// Empty if there is none.
std::string cublas_library() {
    for (const char *name : {"/usr/local/cuda/lib64/libcublas.so", "libcublas.so.13", "libcublas.so.12"})
        if (dlopen(name, RTLD_NOW | RTLD_LOCAL)) return name;
    return "";
}

/// BLAS's matrices go down their columns, so it is asked for the transposed product.
Contender cublas_peer(Trial &trial) {
    constexpr int plain = 0, float_type = 0, half_type = 2, in_float = 68, any_algorithm = -1;
    using Gemm = int(void *, int, int, int, int, int, const float *, uint64_t, int, int, uint64_t, int, int,
                     const float *, uint64_t, int, int, int, int);
    auto *multiply = library_function<Gemm>(cublas_library(), "cublasGemmEx");
    void *handle = nullptr;
    if (library_function<int(void **)>(cublas_library(), "cublasCreate_v2")(&handle))
        throw std::runtime_error("cuBLAS did not start");
    std::vector<uint64_t> rights;
    for (DataSet &set : trial.sets) rights.push_back(device_address(set.arrays()[1]));
    const Shape &output = trial.setting().output;
    const int size = output.extents[0], type = output.type.bits() == 16 ? half_type : float_type;
    return {"cublas", [=, addresses = device_addresses(trial)](size_t set) {
                const float one = 1, zero = 0;
                if (multiply(handle, plain, plain, size, size, size, &one, rights[set], type, size,
                             addresses[set].input, type, size, &zero, addresses[set].output, type, size, in_float,
                             any_algorithm))
                    throw std::runtime_error("cuBLAS failed");
            }};
}

Contender openblas_peer(Trial &trial) {
    constexpr int row_major = 101, plain = 111;
    setenv("OPENBLAS_THREAD_TIMEOUT", "22", 0); // Or its threads would spin through the next contender's turn.
    using Gemm = void(int, int, int, int, int, int, float, const void *, int, const void *, int, float, void *, int);
    auto *multiply = library_function<Gemm>(trial.options.openblas_library, "scipy_cblas_sgemm");
    return {"openblas", [=, &trial, size = trial.setting().output.extents[0]](size_t set) {
                std::vector<Halide::Buffer<>> &arrays = trial.sets[set].arrays();
                multiply(row_major, plain, plain, size, size, size, 1, arrays[0].data(), size, arrays[1].data(), size,
                         0, arrays[2].data(), size);
            }};
}

Contender compiled_with(const std::string &features, const std::string &name, Trial &trial, const Variant &variant) {
    const Halide::Target target((trial.cuda ? "host-cuda" : "host") + features);
    Program program = variant.build(target);
    Halide::Callable callable = program.output.compile_to_callable(program.inputs, target);
    return {name, [&trial, callable](size_t set) { trial.sets[set].run(callable); }};
}

} // namespace

Contender heddle_contender(Trial &trial, const Variant &variant, bool fast_math) {
    return compiled_with(fast_math ? "-fast_math" : "", fast_math ? "heddle with fast_math" : "heddle", trial, variant);
}

std::optional<Contender> peer_contender(const std::string &peer, Trial &trial, const Variant &variant) {
    if (peer == "profiled") return compiled_with("-fast_math-profile", peer, trial, variant);
    if (peer == "hand") return compiled_with("-fast_math", peer, trial, variant);
    if (peer == "copy") return copy_peer(trial);
    if (peer == "driver") return driver_peer(trial);
    if (peer == "cub" && !trial.options.cub_library.empty()) return cub_peer(trial);
    if (peer == "cublas" && !cublas_library().empty()) return cublas_peer(trial);
    if (peer == "openblas" && !trial.options.openblas_library.empty()) return openblas_peer(trial);
    if (peer == "halide" && !trial.options.halide_library.empty() && !variant.heddle_only)
        return halide_peer(trial, trial.options.halide_library, variant);
    if (peer == "adams2019") return halide_peer(trial, trial.options.adams_library, trial.setting().variants[0]);
    return std::nullopt;
}

void verify(const Contender &contender, Trial &trial, const Expected &expected) {
    DataSet &set = trial.sets[0];
    // Peers write through raw addresses, so this also says beforehand that the result will be on the device.
    if (trial.cuda)
        cuda::fill(device_address(set.output(), true), DataSet::poison, set.output().size_in_bytes());
    else
        set.poison_output();
    contender.run(0);
    if (trial.cuda) cuda::synchronize();
    if (auto fault = set.mismatch(expected, trial.workload.tolerance))
        throw std::runtime_error(contender.name + " is wrong: " + *fault);
}

} // namespace apps
