#include "autoschedule/results_file.h"
#include "lang/handles.h"
#include "lang/walk.h"

#include <fmt/core.h>
#include <heddle/runtime.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/TargetParser/Host.h>

#include <dlfcn.h>

namespace heddle::autoschedule {

using namespace lang;

namespace {

constexpr size_t digest_bytes = 16;

/// Results files hold what this gives, so it must give the same in every release.
class Fingerprint {
public:
    std::string of(const plan::Request &request) {
        for (const Function *function : reachable_functions(request)) add(*function);
        for (const auto &output : request.outputs) {
            write("output {};", numbers_.lookup(output.get()));
            for (const Estimate &estimate : output->estimates) add({estimate.min, estimate.extent});
            for (const auto &buffer : output->output_buffers) number_of(*buffer);
        }
        // Estimates may mention further parameters.
        for (size_t done = 0; done < parameters_.size();) add(*parameters_[done++]);
        return llvm::toHex(hash_.final<digest_bytes>(), /*LowerCase=*/true);
    }

private:
    template <typename... Values>
    void write(fmt::format_string<Values...> format, Values &&...values) {
        hash_.update(fmt::format(format, std::forward<Values>(values)...));
    }

    int number_of(const lang::Parameter &parameter) {
        const auto [known, is_new] = numbers_.try_emplace(&parameter, int(numbers_.size()));
        if (is_new) parameters_.push_back(&parameter);
        return known->second;
    }

    void add(const std::vector<Node> &roots, const Function *owner = nullptr) {
        Fold<int> numbering;
        int count = 0;
        auto add_node = [&](const Node &node, const std::vector<int> &operands) {
            write("{} {} {}", ir::to_string(node->op), ir::to_string(node->type), node->value);
            for (const int operand : operands) write(" {}", operand);
            if (node->op == ir::Op::Var && owner)
                write(" v{}", llvm::find(owner->variables, node->name) - owner->variables.begin());
            if (node->op == ir::Op::Text) write(" {}:{}", node->name.size(), node->name);
            if (node->function && owner) write(" f{}", numbers_.lookup(resolve_call(*owner, *node->function)));
            if (node->parameter) write(" p{}", number_of(*node->parameter));
            write(";");
            return ++count;
        };
        for (const Node &root : roots) write("={};", numbering(root, add_node));
    }

    void add(const Function &function) {
        numbers_.try_emplace(&function, int(numbers_.size()));
        const auto &level = function.schedule.compute;
        write("func {};", !level                             ? "free"
                          : level->kind == Level::Kind::Root ? "root"
                          : level->kind == Level::Kind::Loop ? "loop"
                                                             : "inline");
        for (const DimensionSchedule &dimension : function.schedule.dimensions)
            add({dimension.bound_min, dimension.bound_extent});
        for (const Definition &stage : function.stages) {
            write("stage {} {};", stage.schedule.touched, stage.schedule.loops.size());
            add(expressions_of(stage), &function);
            if (!stage.domain) continue;
            for (const DomainVariable &variable : stage.domain->variables) add({variable.min, variable.extent});
        }
    }

    void add(const lang::Parameter &parameter) {
        write("parameter {};", ir::to_string(parameter.type));
        add({parameter.estimate});
        const Buffer<> bound = Handles::bound_buffer(parameter);
        for (const auto [d, dimension] : llvm::enumerate(parameter.dimensions)) {
            add({dimension.estimate.min, dimension.estimate.extent, dimension.min, dimension.extent});
            if (!dimension.estimate.extent && bound.defined()) write("{};", bound.dim(int(d)).extent());
        }
    }

    llvm::BLAKE3 hash_;
    llvm::DenseMap<const void *, int> numbers_;
    std::vector<const lang::Parameter *> parameters_;
};

/// Of the first device. Empty without a driver.
std::string gpu_name() {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!driver) return "";
    auto *start = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
    auto *get_device = reinterpret_cast<int (*)(int *, int)>(dlsym(driver, "cuDeviceGet"));
    auto *get_name = reinterpret_cast<int (*)(char *, int, int)>(dlsym(driver, "cuDeviceGetName"));
    std::array<char, 256> name{};
    int device = 0;
    const bool is_known = start && get_device && get_name && start(0) == 0 && get_device(&device, 0) == 0 &&
                          get_name(name.data(), name.size() - 1, device) == 0;
    return is_known ? name.data() : "";
}

} // namespace

std::string fingerprint(const plan::Request &request) {
    return Fingerprint().of(request);
}

std::string describe_device(const Target &target) {
    // These change how a pipeline is called, and not what runs.
    const Target plain =
        target.without_feature(Target::JIT).without_feature(Target::NoRuntime).without_feature(Target::UserContext);
    std::string text = fmt::format("{}, {} threads, {}", std::string_view(llvm::sys::getHostCPUName()),
                                   heddle_get_num_threads(), plain.to_string());
    return target.has_gpu_feature() ? text + ", " + gpu_name() : text;
}

} // namespace heddle::autoschedule
