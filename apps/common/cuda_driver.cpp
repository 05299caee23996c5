#include "common/cuda_driver.h"

#include <dlfcn.h>

#include <array>
#include <stdexcept>

namespace apps::cuda {

namespace {

template <typename... Arguments>
class DriverFunction {
public:
    explicit DriverFunction(const char *name) : name_(name) {
        // Global, so that Halide's runtime finds it: that looks only for libcuda.so, which a driver need not have.
        static void *const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL);
        function_ = reinterpret_cast<int (*)(Arguments...)>(driver ? dlsym(driver, name) : nullptr);
        if (!function_) throw std::runtime_error(std::string("no CUDA driver with ") + name);
    }

    void operator()(Arguments... arguments) const {
        if (int status = function_(arguments...))
            throw std::runtime_error(std::string(name_) + " gave CUDA error " + std::to_string(status));
    }

private:
    const char *name_;
    int (*function_)(Arguments...);
};

int device() {
    int first = 0;
    DriverFunction<unsigned>("cuInit")(0);
    DriverFunction<int *, int>("cuDeviceGet")(&first, 0);
    return first;
}

} // namespace

void *context() {
    static void *primary = nullptr;
    if (!primary) DriverFunction<void **, int>("cuDevicePrimaryCtxRetain")(&primary, device());
    DriverFunction<void *>("cuCtxSetCurrent")(primary);
    return primary;
}

std::string device_name() {
    std::array<char, 256> name{};
    DriverFunction<char *, int, int>("cuDeviceGetName")(name.data(), name.size() - 1, device());
    return name.data();
}

void synchronize() {
    static const DriverFunction<> wait("cuCtxSynchronize");
    wait();
}

void copy(uint64_t to, uint64_t from, size_t bytes) {
    static const DriverFunction<uint64_t, uint64_t, size_t, void *> enqueue("cuMemcpyDtoDAsync_v2");
    enqueue(to, from, bytes, nullptr);
}

void fill(uint64_t address, uint8_t byte, size_t bytes) {
    DriverFunction<uint64_t, uint8_t, size_t>("cuMemsetD8_v2")(address, byte, bytes);
}

void *load_kernel(const char *ptx, const char *name) {
    void *module = nullptr, *kernel = nullptr;
    DriverFunction<void **, const void *>("cuModuleLoadData")(&module, ptx);
    DriverFunction<void **, void *, const char *>("cuModuleGetFunction")(&kernel, module, name);
    return kernel;
}

void launch(void *kernel, unsigned threads, void **arguments) {
    using U = unsigned;
    static const DriverFunction<void *, U, U, U, U, U, U, U, void *, void **, void **> enqueue("cuLaunchKernel");
    enqueue(kernel, 1, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr);
}

} // namespace apps::cuda
