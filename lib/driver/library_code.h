// The code of a Module: each pipeline's fastest and general variants, behind its C entry points.
#pragma once

#include "codegen/codegen.h"
#include "driver/c_interface.h"

namespace heddle::driver {

/// Optimised LLVM IR, from which each form is made when it is asked for. None of them holds the runtime.
class LibraryCode {
public:
    /// Refuses a function whose name the code uses for something else. With `choices`, the entry points run the first
    /// of those that can run, in place of the pipeline.
    LibraryCode(const ExportedPipelines &pipelines, const std::vector<TargetChoice> &choices,
                const codegen::Options &options, SourceLocation where);
    ~LibraryCode();

    std::string object() const;
    std::string assembly() const;
    std::string llvm_assembly() const;
    std::string bitcode() const;
    /// Of the fastest variants. Empty if there is no kernel.
    const std::string &ptx() const { return ptx_; }

private:
    std::unique_ptr<llvm::Module> emit(const ExportedPipeline &pipeline, SourceLocation where);
    std::unique_ptr<llvm::Module> emit_dispatch(const ExportedPipeline &pipeline,
                                                const std::vector<TargetChoice> &choices, SourceLocation where);
    std::unique_ptr<llvm::Module> for_other_tools() const;

    codegen::Options options_;
    codegen::HostCompiler compiler_;
    std::unique_ptr<llvm::LLVMContext> context_;
    std::unique_ptr<llvm::Module> module_;
    std::string ptx_;
};

} // namespace heddle::driver
