// The statements that report a traced Func's events. Each gives nothing, or its body as it is, for one that is not.
#pragma once

#include "lower/flatten.h"

namespace heddle::lower {

class Tracer {
public:
    explicit Tracer(plan::Plan &plan);

    ir::Stmt pipeline(ir::Stmt body);
    ir::Stmt realization(const plan::Instance &instance, ir::Stmt body);
    ir::Stmt production(const plan::Instance &instance, ir::Stmt body);
    ir::Stmt consumption(const plan::Instance &instance, ir::Stmt body);

    /// The stage's loads: with `early` those of its predicate, and otherwise the rest.
    ir::Stmt loads(const plan::Nest &nest, Flattener &flatten, bool early);
    ir::Stmt stores(const plan::Nest &nest, Flattener &flatten, llvm::ArrayRef<ir::Expr> coordinates,
                    llvm::ArrayRef<ir::Expr> values);

private:
    /// What the handler returned for the events that others are inside.
    struct Ids {
        const ir::Symbol *realization, *production, *consumption;
    };

    ir::Invoke event(int code, const std::string &name, ir::Expr parent, llvm::ArrayRef<ir::Expr> coordinates = {},
                     ir::Expr value = {}, int64_t element = 0, const std::string &tag = "");
    ir::Stmt span(int code, const plan::Instance &instance, const plan::Region &region, ir::Expr parent,
                  const ir::Symbol *id, ir::Stmt body);
    ir::Expr id_of(const plan::Instance &instance, const ir::Symbol *Ids::*which) const;

    plan::Plan &plan_;
    const ir::Symbol *pipeline_id_ = nullptr; ///< Null if nothing is traced.
    llvm::DenseMap<const plan::Instance *, Ids> ids_;
};

} // namespace heddle::lower
