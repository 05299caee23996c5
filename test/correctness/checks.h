// What the correctness tests share: running a pipeline against the evaluator, and asking what its schedule did.
#pragma once

#include "ir/walk.h"
#include "support/catch.h"
#include "support/execution.h"
#include "support/guarded_buffer.h"
#include "support/targets.h"

#include <heddle/heddle.h>
#include <heddle/pipeline.h>

#include <optional>
#include <set>

namespace heddle::test {

inline const Var x{"x"}, y{"y"}, z{"z"}, xo{"xo"}, yo{"yo"}, xi{"xi"}, yi{"yi"}, fused{"fused"};

/// These run the test case once for each target.
Target each_target();
Target each_gpu_target();

/// On a GPU target, gives each thread one iteration of `loop`, whose name goes to the thread loop. Blocks have four.
void spread(Stage stage, const Var &loop, const Target &target);

/// (min, extent) for each dimension.
using Box = std::vector<std::pair<int, int>>;

/// Fills a buffer with values that are the same in every run. Those of an int32 or a float are within 1000 of 0.
void fill_with_noise(const Buffer<> &buffer);
Buffer<> noise(Type type, const Box &box);

/// A run that agreed with the evaluator.
class Verified {
public:
    Verified(Pipeline pipeline, const Target &target, const Realization &outputs, int ulps);

    /// Of the variant that ran.
    ir::Module module() const;
    std::string ptx() const;
    /// PTX for a GPU target.
    std::string assembly() const;
    /// What the variant did, for the inputs that are bound now.
    Execution execution() const;
    bool was_fast() const { return variant_ == 0; }

private:
    Pipeline pipeline_;
    Target target_;
    std::vector<Binding> outputs_;
    uint64_t variant_;
};

/// Realizes `pipeline` over `box`, between guard pages, and requires the evaluator's values (floats within `ulps`) and
/// that nothing else was written. Any kernels go through ptxas.
Verified verify(const Pipeline &pipeline, const Target &target, const Box &box, int ulps = 0);
Verified verify_into(const Pipeline &pipeline, const Target &target, const Realization &outputs);

/// Requires `action` to throw an Error, of `kind` if one is given, that has all of `words`, and a remedy.
Error require_error(std::optional<ErrorKind> kind, const std::vector<std::string> &words,
                    const std::function<void()> &action);

template <typename Form>
std::vector<Form> find_all(const ir::Module &module) {
    std::vector<Form> found;
    ir::for_each_stmt(module.body, [&](const ir::Stmt &stmt) {
        if (const Form *form = ir::as<Form>(stmt)) found.push_back(*form);
    });
    return found;
}

/// Where the Func called `name` is kept; nothing if it has no storage.
std::optional<ir::Memory> memory_of(const ir::Module &module, const std::string &name);

/// The number of lanes of each vectorized loop.
std::set<int64_t> vector_widths(const ir::Module &module);

/// The most writes to the Func called `name` that one loop's body has, outside any inner loop.
int most_writes_per_iteration(const ir::Module &module, const std::string &name);

bool has_match(const std::string &text, const std::string &regex);

} // namespace heddle::test
