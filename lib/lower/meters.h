// Gives each Instance of a profiled pipeline a meter, and says what each production adds to it. See runtime/profile.h.
#pragma once

#include "lower/storage.h"

namespace heddle::lower {

class Meters {
public:
    /// Lists them in the module, if the request asks for a profile.
    Meters(plan::Plan &plan, const StorageMap &storage);

    /// Funcs that share loops cannot be timed apart, so only the first of them `is_timed`.
    ir::Produce production(const plan::Instance &instance, bool is_timed, ir::Stmt body) const;
    ir::Stmt pipeline(ir::Stmt body) const;

private:
    ir::Expr points_in(const plan::Region &region) const;
    ir::Expr most_points_in_kernel(const plan::Instance &instance) const;

    plan::Plan &plan_;
    const StorageMap &storage_;
    llvm::DenseMap<const plan::Instance *, int> numbers_;
};

} // namespace heddle::lower
