// A pipeline's arguments: their symbols, what is assumed of them, and the checks of the user's constraints.
#pragma once

#include "plan/assumptions.h"
#include "plan/request.h"

namespace heddle::plan {

/// `parts` surround `values`, and the text starts with the user's line.
ir::Stmt assertion(ir::Expr condition, ErrorKind kind, SourceLocation where, std::vector<std::string> parts,
                   std::vector<ir::Expr> values = {});

class Signature {
public:
    /// Fills in the module's arguments. `gpu_vector` is the widest vector that a kernel uses, or 1. Outputs usually
    /// start at multiples of `output_grid` in all dimensions.
    Signature(const Request &request, ir::Module &module, Assumptions &assumptions, int gpu_vector, int output_grid);

    /// A scalar parameter's value.
    ir::Expr value_of(const lang::Parameter &parameter);
    /// A BufferMin, BufferExtent or BufferStride, as an index: the constraint if there is one.
    ir::Expr field_of(const lang::Parameter &parameter, ir::Op field, int dimension);
    int argument_of(const lang::Parameter &parameter) const;
    ir::Buffer *buffer_of(int argument) const { return buffers_[argument]; }
    const lang::Parameter &parameter_of(int argument) const { return *parameters_[argument]; }

    /// Once the required regions are known.
    void answer_queries();

    /// Adds an assertion() to the module's checks.
    void require(ir::Expr condition, ErrorKind kind, SourceLocation where, std::vector<std::string> parts,
                 std::vector<ir::Expr> values = {});
    void add_check(ir::Stmt check) { checks_.push_back(std::move(check)); }
    void declare_external(const std::string &name, SourceLocation where);
    std::vector<ir::Stmt> take_checks() { return std::move(checks_); }

    ir::Arena &arena() const { return *module_.arena; }

private:
    void add_scalar(const lang::Parameter &parameter);
    void add_buffer(const lang::Parameter &parameter, ir::ArgumentKind kind, const std::string &name, int gpu_vector,
                    int grid);
    /// The field as it is after a bounds query.
    ir::Expr answered_field(int argument, ir::Op field, int dimension);
    ir::Field new_field(const std::string &name, ir::Range possible, ir::Range assumed, int multiple, int buffer,
                        Assumed multiple_bit);

    ir::Module &module_;
    Assumptions &assumptions_;
    std::vector<const lang::Parameter *> parameters_;
    std::vector<ir::Buffer *> buffers_;
    llvm::DenseMap<const lang::Parameter *, int> arguments_;
    llvm::DenseMap<const ir::Symbol *, ir::Expr> constrained_, answered_;
    bool is_answering_ = false; ///< Makes field_of() give answered_field().
    std::vector<ir::Stmt> checks_;
};

} // namespace heddle::plan
