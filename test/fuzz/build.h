// A case's pipeline, made through the public API.
#pragma once

#include "fuzz/case.h"

#include <heddle/pipeline.h>

#include <map>

namespace heddle::fuzz {

class BuiltCase {
public:
    /// Defines the Funcs, with no schedule.
    explicit BuiltCase(const Case &c);

    /// `bounds` is what bound() is to say, by Func.
    void schedule(const std::vector<Box> &bounds);
    void autoschedule(const Pipeline &pipeline, const Target &target);
    void bind(const Run &run, const std::vector<Buffer<>> &inputs);
    std::vector<Func> outputs() const;

private:
    void define(int func, int stage);
    Expr build(const Term &term);
    std::vector<Expr> build(const std::vector<Term> &terms);
    VarOrRVar loop(const std::string &name) const;

    const Case &case_;
    std::vector<bool> live_;
    Param<int32_t> offset_{"offset"}, count_{"count"};
    Param<int32_t> version_{"version"}; ///< Stands for the inputs in the keys of memoized Funcs.
    Param<uint8_t> byte_{"byte"};
    Param<float> real_{"real"};
    std::vector<ImageParam> inputs_;
    std::vector<Func> extended_inputs_; ///< With their boundary conditions.
    std::vector<Func> funcs_;
    std::map<std::string, RVar> reduction_variables_;
    int func_ = 0, stage_ = 0; ///< What is being defined.
};

} // namespace heddle::fuzz
